import type { Address } from "../../machine/value";
import { TypeFlag } from "../classes/flags";
import { type Bound, PyAny } from "../object";
import type { Python } from "../python";
import { hashUnits } from "./hashing";
import type { PyType } from "./type";

const NOT_ASCII = /[\u0080-\uffff]/;
const SURROGATE = /[\ud800-\udfff]/;
const CHUNK = 4096;

type Units = Uint8Array | Uint16Array | Uint32Array;

/** A string. Its code points are in memory in CPython's one, two or four byte form; `text` is a cached copy. */
export class PyStr extends PyAny {
  /** Bytes to a code point. */
  kind: 1 | 2 | 4 = 1;
  isAscii = true;
  data: Address = 0;
  /** In code points. */
  length = 0;
  /** While C may still be filling it in, nothing is cached. */
  writable = false;
  cachedText: string | undefined = "";
  #hash: bigint | undefined = undefined;

  /** A lone high surrogate before a lone low one reads here as one character; `codePoints` keeps them apart. */
  get text(): string {
    if (this.cachedText !== undefined) return this.cachedText;
    const text = textOf(this.units());
    if (!this.writable) this.cachedText = text;
    return text;
  }

  codePointAt(index: number): number {
    return this.py.memory.readInt(this.data + index * this.kind, this.kind, false);
  }

  equals(other: PyStr): boolean {
    return this.length === other.length && this.text === other.text;
  }

  hash(): bigint {
    if (this.#hash === undefined) {
      this.writable = false;
      this.#hash = hashUnits(this.units());
      this.py.memory.writeInt(this.address + this.py.layout.offset("PyASCIIObject", "hash"), 8, this.#hash);
    }
    return this.#hash;
  }

  codePoints(): number[] {
    return Array.from(this.units());
  }

  /** A copy of the code points, as they are stored. */
  units(): Units {
    if (this.length === 0) return new Uint8Array();
    const bytes = this.py.memory.readBytes(this.data, this.length * this.kind);
    if (this.kind === 1) return bytes;
    return this.kind === 2 ? new Uint16Array(bytes.buffer) : new Uint32Array(bytes.buffer);
  }
}

export const STR_LAYOUT = {
  name: "str",
  storage: PyStr,
  struct: "PyUnicodeObject",
  flags: TypeFlag.UNICODE_SUBCLASS,
  subclassable: true,
} as const;

function textOf(units: Units): string {
  let text = "";
  for (let start = 0; start < units.length; start += CHUNK) {
    text += String.fromCodePoint(...units.subarray(start, start + CHUNK));
  }
  return text;
}

/** An exact `str` has its data after its header; an instance of a subclass has it in a block of its own. */
function allocateStr(py: Python, length: number, maxChar: number, type: PyType): Bound<PyStr> {
  const { memory, layout } = py;
  const kind = maxChar < 0x100 ? 1 : maxChar < 0x10000 ? 2 : 4;
  const isAscii = maxChar < 0x80;
  const compact = type === py.types.str;
  const dataSize = (length + 1) * kind;
  let string: Bound<PyStr>;
  if (compact) {
    const header = isAscii ? layout.str.asciiSize : layout.str.compactSize;
    string = py.heap.createLeaf(PyStr, type, header + dataSize);
    string.data = string.address + header;
  } else {
    string = py.heap.create(PyStr, type);
    string.data = string.ownBlock(memory.allocate(dataSize, "runtime", "the data of a string", true));
    memory.writePointer(string.address + layout.offset("PyUnicodeObject", "data"), string.data);
  }
  string.kind = kind;
  string.isAscii = isAscii;
  string.length = length;
  string.cachedText = undefined;
  const state = kind | (Number(compact) << 3) | (Number(isAscii) << 4) | (Number(py.minor < 12) << 5);
  memory.writeInt(string.address + layout.str.length, 8, length);
  memory.writeInt(string.address + layout.str.hash, 8, -1);
  memory.writeInt(string.address + layout.str.state, 4, state << layout.str.kindShift);
  return string;
}

function fromUnits(py: Python, points: ArrayLike<number>, type: PyType): Bound<PyStr> {
  let maxChar = 0;
  for (let i = 0; i < points.length; i++) maxChar = Math.max(maxChar, points[i] ?? 0);
  const string = allocateStr(py, points.length, maxChar, type);
  const units = new (string.kind === 1 ? Uint8Array : string.kind === 2 ? Uint16Array : Uint32Array)(points);
  py.memory.writeBytes(string.data, units instanceof Uint8Array ? units : new Uint8Array(units.buffer));
  return string;
}

/** Always a new object; `py.str` shares the empty string and single Latin-1 characters, as CPython does. */
export function newStr(py: Python, text: string, type: PyType = py.types.str): Bound<PyStr> {
  const string = NOT_ASCII.test(text) ? fromUnits(py, codePointsOf(text), type) : fromAscii(py, text, type);
  string.cachedText = text;
  return string;
}

function codePointsOf(text: string): number[] {
  const points: number[] = [];
  if (SURROGATE.test(text)) for (const character of text) points.push(character.codePointAt(0) ?? 0);
  else for (let i = 0; i < text.length; i++) points.push(text.charCodeAt(i));
  return points;
}

function fromAscii(py: Python, text: string, type: PyType): Bound<PyStr> {
  const string = allocateStr(py, text.length, 0, type);
  py.memory.writeAscii(string.data, text);
  return string;
}

export function strFromCodePoints(py: Python, points: ArrayLike<number>, type: PyType = py.types.str): Bound<PyStr> {
  if (type === py.types.str && points.length <= 1) return py.str(String.fromCodePoint(...Array.from(points)));
  return fromUnits(py, points, type);
}

/** For C to fill in, as after `PyUnicode_New`. */
export function blankStr(py: Python, length: number, maxChar: number): Bound<PyStr> {
  if (length === 0) return py.str("");
  const string = allocateStr(py, length, maxChar, py.types.str);
  string.writable = true;
  return string;
}
