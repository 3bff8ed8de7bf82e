// What each unit of `PyArg_ParseTuple` does with one argument.
import { apiConstant } from "../../api";
import { type Address, callPointer, Fault, type Task } from "../../machine";
import {
  asComplex,
  asDouble,
  BufferFlag,
  BufferView,
  type Conversion,
  encodeStr,
  type FormatArguments,
  fillBuffer,
  getBuffer,
  hasIndex,
  index,
  isTrue,
  LONG,
  LONG_LONG,
  MASK,
  type Maybe,
  type PyAny,
  PyByteArray,
  PyBytes,
  PyFloat,
  PyInt,
  PyStr,
  pendingError,
  releaseBuffer,
  SSIZE,
  toInteger,
  type UnitOutput,
} from "../../objects";
import { lendBuffer, noteHeldByC, takeBufferBack } from "../buffers";
import { complexToBytes, newPyMemString } from "../c-memory";
import type { Caller } from "../shim";
import { type Span, utf8Of } from "../text";
import { lengthSize, refuseIntLength } from "./lengths";

/** One call of a parsing function. */
export interface Parse {
  readonly caller: Caller;
  readonly values: FormatArguments;
  /** What to undo if a later argument fails. */
  readonly cleanups: (() => Maybe<unknown>)[];
}

/** An argument of the wrong kind. Whoever catches it knows which argument that was. */
export class Refusal {
  /** Where in nested tuples, outermost first. */
  readonly items: number[] = [];

  constructor(readonly problem: string) {}
}

export function mustBe(expected: string, argument: PyAny): Refusal {
  return new Refusal(
    `must be ${expected}, not ${argument === argument.py.None ? "None" : argument.typeName.slice(0, 50)}`,
  );
}

export interface Unit {
  /** How many C arguments it takes. */
  readonly arity: number;
  readonly convert: (parse: Parse, argument: PyAny, unit: string) => Maybe<void>;
}

const A_POINTER: UnitOutput = { kind: "pointer", size: 8 };

function unit(arity: number, convert: Unit["convert"]): Unit {
  return { arity, convert };
}

function storeInteger({ caller, values }: Parse, name: string, size: 1 | 2 | 4 | 8, value: number | bigint): void {
  caller.py.memory.writeInt(values.output(name, { kind: "integer", size }), size, value);
}

function storePointer({ caller, values }: Parse, name: string, value: Address): void {
  caller.py.memory.writePointer(values.output(name, A_POINTER), value);
}

function integer(
  size: 1 | 2 | 4 | 8,
  conversion: Conversion,
  range?: readonly [noun: string, least: number, most: number],
): Unit {
  return unit(1, function* (parse, argument, name) {
    const { py } = argument;
    const isInt = argument instanceof PyInt || (py.minor >= 14 && hasIndex(argument));
    if (!isInt && (name === "k" || name === "K")) throw mustBe("int", argument);
    if (py.minor < 10 && argument instanceof PyFloat)
      throw py.error("TypeError", "integer argument expected, got float");
    const value = yield* toInteger(name === "n" ? yield* index(argument) : argument, conversion);
    if (range && value < range[1]) throw py.error("OverflowError", `${range[0]} is less than minimum`);
    if (range && value > range[2]) throw py.error("OverflowError", `${range[0]} is greater than maximum`);
    storeInteger(parse, name, size, BigInt.asIntN(8 * size, value));
  });
}

function float(size: 4 | 8): Unit {
  return unit(1, function* ({ values }, argument, name) {
    const value = yield* asDouble(argument);
    argument.py.memory.writeFloat(values.output(name, { kind: "float", size }), size, value);
  });
}

function instance(expected: string, accepts: (argument: PyAny) => boolean): Unit {
  return unit(1, (parse, argument, name) => {
    if (!accepts(argument)) throw mustBe(expected, argument);
    storePointer(parse, name, argument.address);
  });
}

/** Memory that stays valid with no view held on it. */
function* steadyBytes(argument: PyAny): Task<Span> {
  if (argument.type.slotPointer("bf_releasebuffer") !== 0 && !(argument instanceof PyBytes))
    throw mustBe("read-only bytes-like object", argument);
  const view = yield* getBuffer(argument, BufferFlag.SIMPLE);
  const span = { data: view.data, length: view.length };
  yield* releaseBuffer(view);
  return span;
}

function* spanOf(argument: PyAny, name: string): Task<Span> {
  if (name[0] === "z" && argument === argument.py.None) return { data: 0, length: 0 };
  if (name[0] !== "y" && argument instanceof PyStr) return utf8Of(argument);
  if (name === "s" || name === "z") throw mustBe(name === "z" ? "str or None" : "str", argument);
  return yield* steadyBytes(argument);
}

function* lengthOutput({ caller, values }: Parse, name: string): Task<readonly [address: Address, size: 4 | 8]> {
  const size = lengthSize(caller);
  if (size === 4) yield* refuseIntLength(caller, values);
  return [values.output(name, { kind: "integer", size }), size];
}

const terminated = unit(1, function* (parse, argument, name) {
  const { py } = argument;
  const { data, length } = yield* spanOf(argument, name);
  if (length > 0 && py.memory.readCString(data, length).length < length) {
    throw py.error("ValueError", name === "y" ? "embedded null byte" : "embedded null character");
  }
  storePointer(parse, name, data);
});

const counted = unit(2, function* (parse, argument, name) {
  const { memory } = argument.py;
  const target = parse.values.output(name, A_POINTER);
  const [count, size] = yield* lengthOutput(parse, name);
  const { data, length } = yield* spanOf(argument, name);
  memory.writePointer(target, data);
  memory.writeInt(count, size, length);
});

const viewed = unit(1, function* ({ values, cleanups }, argument, name) {
  const { py } = argument;
  const view = new BufferView(py, values.output(name, { kind: "record", size: py.layout.sizeOf("Py_buffer") }));
  if (name === "z*" && argument === py.None) {
    fillBuffer(view, undefined, 0, 0, true, 0);
  } else if ("sz".includes(name.charAt(0)) && argument instanceof PyStr) {
    const { data, length } = utf8Of(argument);
    fillBuffer(view, argument, data, length, true, 0);
    noteHeldByC(view);
  } else {
    try {
      yield* lendBuffer(argument, name === "w*" ? BufferFlag.WRITABLE : BufferFlag.SIMPLE, view.address);
    } catch (error) {
      if (name !== "w*") throw error;
      py.caught(error);
      throw mustBe("read-write bytes-like object", argument);
    }
  }
  cleanups.push(() => takeBufferBack(view));
});

function* encode(parse: Parse, argument: PyAny, name: string): Task<void> {
  const { caller, values, cleanups } = parse;
  const { py } = caller;
  const encoding = values.pointer(name);
  const target = values.output(name, A_POINTER);
  const keepsBytes = name[1] === "t";
  let bytes: Uint8Array;
  if (argument instanceof PyStr) bytes = encodeStr(argument, encoding === 0 ? undefined : py.readText(encoding));
  else if (keepsBytes && (argument instanceof PyBytes || argument instanceof PyByteArray)) bytes = argument.bytes();
  else throw mustBe(keepsBytes ? "str, bytes or bytearray" : "str", argument);

  const count = name.endsWith("#") ? yield* lengthOutput(parse, name) : undefined;
  if (!count && bytes.includes(0)) throw mustBe("encoded string without null bytes", argument);
  const given = count ? py.memory.readPointer(target) : 0;
  if (count && given !== 0) {
    const room = py.memory.readInt(...count, true) - 1;
    if (bytes.length > room)
      throw py.error("ValueError", `encoded string too long (${bytes.length}, maximum length ${room})`);
    py.memory.writeBytes(given, Uint8Array.from([...bytes, 0]));
  } else {
    const block = newPyMemString(caller, bytes);
    py.memory.writePointer(target, block);
    cleanups.push(() => {
      py.memory.free(block);
      py.memory.writePointer(target, 0);
    });
  }
  if (count) py.memory.writeInt(...count, bytes.length);
}

const converted = unit(2, function* ({ values, cleanups }, argument, name) {
  const { py } = argument;
  const converter = values.pointer(name);
  const target = values.pointer(name);
  if (!py.machine.functionAt(converter))
    throw new Fault("format-mismatch", "the first argument of `O&` is not a function");
  const status = Number(yield* callPointer(converter, argument.address, target));
  if (status === apiConstant(py.version, "Py_CLEANUP_SUPPORTED"))
    cleanups.push(() => callPointer(converter, 0, target));
  if (status !== 0) return;
  const error = pendingError(py, converter);
  if (!error.unexplained) throw error;
  py.caught(error);
  throw new Refusal("(unspecified)");
});

export const PARSE_UNITS: Readonly<Record<string, Unit>> = {
  b: integer(1, LONG, ["unsigned byte integer", 0, 0xff]),
  B: integer(1, MASK),
  h: integer(2, LONG, ["signed short integer", -0x8000, 0x7fff]),
  H: integer(2, MASK),
  i: integer(4, LONG, ["signed integer", -0x80000000, 0x7fffffff]),
  I: integer(4, MASK),
  n: integer(8, SSIZE),
  l: integer(8, LONG),
  k: integer(8, MASK),
  L: integer(8, LONG_LONG),
  K: integer(8, MASK),
  f: float(4),
  d: float(8),
  D: unit(1, function* ({ values }, argument, name) {
    const bytes = complexToBytes(yield* asComplex(argument));
    argument.py.memory.writeBytes(values.output(name, { kind: "record", size: 16 }), bytes);
  }),
  c: unit(1, (parse, argument, name) => {
    const expected = "a byte string of length 1";
    if (!(argument instanceof PyBytes || argument instanceof PyByteArray)) throw mustBe(expected, argument);
    if (argument.length === 1) return storeInteger(parse, name, 1, argument.bytes()[0] ?? 0);
    if (argument.py.minor < 14) throw mustBe(expected, argument);
    throw new Refusal(
      `must be ${expected}, not a ${argument instanceof PyBytes ? "bytes" : "bytearray"} object of length ${argument.length}`,
    );
  }),
  C: unit(1, (parse, argument, name) => {
    const expected = "a unicode character";
    if (argument instanceof PyStr && argument.length === 1)
      return storeInteger(parse, name, 4, argument.codePointAt(0));
    if (argument.py.minor < 14 || !(argument instanceof PyStr)) throw mustBe(expected, argument);
    throw new Refusal(`must be ${expected}, not a string of length ${argument.length}`);
  }),
  p: unit(1, function* (parse, argument, name) {
    storeInteger(parse, name, 4, Number(yield* isTrue(argument)));
  }),
  s: terminated,
  z: terminated,
  y: terminated,
  "s#": counted,
  "z#": counted,
  "y#": counted,
  "s*": viewed,
  "z*": viewed,
  "y*": viewed,
  "w*": viewed,
  es: unit(2, encode),
  et: unit(2, encode),
  "es#": unit(3, encode),
  "et#": unit(3, encode),
  S: instance("bytes", (argument) => argument instanceof PyBytes),
  Y: instance("bytearray", (argument) => argument instanceof PyByteArray),
  U: instance("str", (argument) => argument instanceof PyStr),
  O: instance("object", () => true),
  "O!": unit(2, (parse, argument, name) => {
    const type = argument.py.typeAt(parse.values.pointer(name));
    if (!argument.type.isSubtype(type)) throw mustBe(type.name, argument);
    storePointer(parse, name, argument.address);
  }),
  "O&": converted,
};
