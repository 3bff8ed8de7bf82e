import { TypeFlag } from "../classes/flags";
import { type Bound, PyAny } from "../object";
import type { Python } from "../python";
import type { PyType } from "./type";

const DIGIT_BITS = 30;
const DIGIT_SIZE = 4;
const DIGIT_BASE = 1n << BigInt(DIGIT_BITS);

/** An `int` or `bool`. Its sign and digits are also in memory, for C that looks. */
export class PyInt extends PyAny {
  value = 0n;
}

export class PyFloat extends PyAny {
  get value(): number {
    return this.py.memory.readFloat(this.address + this.py.layout.size, 8);
  }
}

function digitsOffset(py: Python): number {
  return py.layout.size + 8;
}

export const INT_LAYOUT = {
  name: "int",
  storage: PyInt,
  basicsize: digitsOffset,
  itemsize: DIGIT_SIZE,
  flags: TypeFlag.LONG_SUBCLASS,
  subclassable: true,
} as const;

export const BOOL_LAYOUT = {
  name: "bool",
  storage: PyInt,
  basicsize: (py: Python): number => digitsOffset(py) + (py.minor >= 12 ? 0 : 8),
  itemsize: DIGIT_SIZE,
} as const;

export const FLOAT_LAYOUT = { name: "float", storage: PyFloat, struct: "PyFloatObject", subclassable: true } as const;

function digitsOf(value: bigint): number[] {
  const magnitude = value < 0n ? -value : value;
  if (magnitude < DIGIT_BASE) return magnitude === 0n ? [] : [Number(magnitude)];
  // Through text, because shifting a large number for each digit would take quadratic time.
  const text = magnitude.toString(32);
  const width = DIGIT_BITS / 5;
  const digits: number[] = [];
  for (let end = text.length; end > 0; end -= width)
    digits.push(Number.parseInt(text.slice(Math.max(0, end - width), end), 32));
  return digits;
}

export function writeInt(int: PyInt, value: bigint, digits: readonly number[] = digitsOf(value)): void {
  const { memory, layout, minor } = int.py;
  const sign = value < 0n ? -1 : Math.sign(digits.length);
  int.value = value;
  memory.writeInt(int.address + layout.size, 8, minor >= 12 ? digits.length * 8 + 1 - sign : sign * digits.length);
  let address = int.address + digitsOffset(int.py);
  for (const digit of digits) {
    memory.writeInt(address, DIGIT_SIZE, digit);
    address += DIGIT_SIZE;
  }
}

/** Always a new object; `py.int` shares the small ones. */
export function newInt(py: Python, value: bigint, type: PyType = py.types.int): Bound<PyInt> {
  const digits = digitsOf(value);
  const int = type.isLeaf
    ? py.heap.createLeaf(PyInt, type, digitsOffset(py) + Math.max(digits.length, 1) * DIGIT_SIZE)
    : py.heap.create(PyInt, type, digits.length);
  writeInt(int, value, digits);
  return int;
}

export function newFloat(py: Python, value: number, type: PyType = py.types.float): Bound<PyFloat> {
  const float = type.isLeaf ? py.heap.createLeaf(PyFloat, type, py.layout.size + 8) : py.heap.create(PyFloat, type);
  py.memory.writeFloat(float.address + py.layout.size, 8, value);
  return float;
}
