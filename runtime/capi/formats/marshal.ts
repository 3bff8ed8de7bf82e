// The format of `marshal`, for every kind of value but code.
import { nested, type Task, Unsupported } from "../../machine";
import {
  bufferBytes,
  call,
  collect,
  decodeBytes,
  encodeStr,
  formatDouble,
  hasBuffer,
  newComplex,
  type PyAny,
  PyComplex,
  PyDict,
  PyFloat,
  PyInt,
  PySequence,
  PySet,
  PyStr,
  type Python,
  parseDouble,
} from "../../objects";
import { latin1, utf8 } from "../c-memory";

/** Set in a type code if later data may refer back to the value. */
const REFERRED = 0x80;
const DIGIT_BITS = 15n;
const MAX_DEPTH = 2000;

function singletons(py: Python): Record<string, PyAny> {
  return { N: py.None, F: py.False, T: py.True, ".": py.Ellipsis, S: py.exceptionType("StopIteration") };
}

export function littleEndian(value: number, size: 2 | 4): Uint8Array {
  return new Uint8Array(Int32Array.of(value).buffer, 0, size);
}

export class MarshalWriter {
  readonly #bytes: number[] = [];
  readonly #indexes = new Map<PyAny, number>();

  constructor(
    private readonly py: Python,
    private readonly version: number,
  ) {}

  *dump(value: PyAny): Task<Uint8Array> {
    yield* this.#write(value, 0);
    return Uint8Array.from(this.#bytes);
  }

  #put(...parts: (string | number | Uint8Array)[]): void {
    for (const part of parts) {
      const bytes = typeof part === "string" ? utf8(part) : typeof part === "number" ? littleEndian(part, 4) : part;
      for (const byte of bytes) this.#bytes.push(byte);
    }
  }

  *#write(value: PyAny, depth: number): Task<void> {
    const { py } = this;
    if (depth >= MAX_DEPTH) throw py.error("ValueError", "object too deeply nested to marshal");
    const singleton = Object.entries(singletons(py)).find(([, each]) => each === value);
    if (singleton) return this.#put(singleton[0]);
    const index = this.#indexes.get(value);
    if (index !== undefined) return this.#put("r", index);
    const start = this.#bytes.length;
    const isShared = this.version >= 3 && value.refcount - py.timesHeld(value) > 1;
    if (isShared) this.#indexes.set(value, this.#indexes.size);
    if (!this.#writeScalar(value)) yield* this.#writeOther(value, depth + 1);
    if (isShared) this.#bytes[start] = (this.#bytes[start] ?? 0) | REFERRED;
  }

  #writeScalar(value: PyAny): boolean {
    const { types } = this.py;
    if (value instanceof PyInt && value.type === types.int) this.#writeInt(value.value);
    else if (value instanceof PyStr && value.type === types.str) this.#writeStr(value);
    else if (value instanceof PyFloat && value.type === types.float) this.#writeFloats("fg", [value.value]);
    else if (value instanceof PyComplex && value.type === types.complex)
      this.#writeFloats("xy", [value.value.real, value.value.imag]);
    else return false;
    return true;
  }

  #writeInt(value: bigint): void {
    const digits: Uint8Array[] = [];
    for (let rest = value < 0n ? -value : value; rest > 0n; rest >>= DIGIT_BITS)
      digits.push(littleEndian(Number(BigInt.asUintN(Number(DIGIT_BITS), rest)), 2));
    if (BigInt.asIntN(32, value) === value) this.#put("i", Number(value));
    else this.#put("l", value < 0n ? -digits.length : digits.length, ...digits);
  }

  /** `codes` are for the form in text, and the binary one. */
  #writeFloats(codes: string, parts: readonly number[]): void {
    const texts = parts.map((part) => formatDouble(part, { type: "g", precision: 17 }));
    if (this.version > 1) this.#put(codes.charAt(1), new Uint8Array(Float64Array.from(parts).buffer));
    else this.#put(codes.charAt(0), ...texts.flatMap((text) => [Uint8Array.of(text.length), text]));
  }

  #writeStr(text: PyStr): void {
    const bytes = encodeStr(text, "utf-8", "surrogatepass");
    const interned = this.version >= 3 && this.py.isInterned(text);
    if (this.version < 4 || !text.isAscii) this.#put(interned ? "t" : "u", bytes.length, bytes);
    else if (bytes.length < 256) this.#put(interned ? "Z" : "z", Uint8Array.of(bytes.length), bytes);
    else this.#put(interned ? "A" : "a", bytes.length, bytes);
  }

  *#writeOther(value: PyAny, depth: number): Task<void> {
    const { py } = this;
    const { types } = py;
    let items: readonly PyAny[] = [];
    if (value instanceof PySequence && (value.type === types.tuple || value.type === types.list)) {
      items = value.items();
      const isShort = value.type === types.tuple && this.version >= 4 && items.length < 256;
      if (isShort) this.#put(")", Uint8Array.of(items.length));
      else this.#put(value.type === types.tuple ? "(" : "[", items.length);
    } else if (value instanceof PyDict && value.type === types.dict) {
      const values = value.values();
      items = value.keys().flatMap((key, index) => [key, values[index] as PyAny]);
      this.#put("{");
    } else if (value instanceof PySet && (value.type === types.set || value.type === types.frozenset)) {
      items = yield* this.#membersInOrder(value);
      this.#put(value.type === types.set ? "<" : ">", items.length);
    } else if (hasBuffer(value)) {
      const bytes = yield* bufferBytes(value);
      this.#put("s", bytes.length, bytes);
    } else if (/^(code|slice|frozendict)$/.test(value.typeName)) {
      throw new Unsupported(`marshalling a \`${value.typeName}\` is not modelled`);
    } else throw py.error("ValueError", "unmarshallable object");
    for (const item of items) yield* nested(this.#write(item, depth));
    if (value instanceof PyDict) this.#put("0");
  }

  /** From 3.11, by their own marshalled bytes, so that the result does not depend on hashes. */
  *#membersInOrder(set: PySet): Task<PyAny[]> {
    const members = yield* collect(set);
    if (this.py.minor < 11) return members;
    const keyed: [string, PyAny][] = [];
    for (const member of members)
      keyed.push([latin1(yield* new MarshalWriter(this.py, this.version).dump(member)), member]);
    return keyed.sort(([a], [b]) => (a < b ? -1 : 1)).map(([, member]) => member);
  }
}

export class MarshalReader {
  readonly #referred: (PyAny | undefined)[] = [];

  /** `take` gives the next bytes: fewer than asked for only at the end. */
  constructor(
    private readonly py: Python,
    private readonly take: (length: number) => Uint8Array,
    private readonly tooShort: string,
  ) {}

  integer(size: 2 | 4): number {
    const { buffer } = this.#bytes(size).slice();
    return (size === 2 ? new Int16Array(buffer) : new Int32Array(buffer))[0] ?? 0;
  }

  *load(container: string = "object", depth: number = 0): Task<PyAny> {
    const value = yield* this.#read(depth);
    if (!value) throw this.py.error("TypeError", `NULL object in marshal data for ${container}`);
    return value;
  }

  #bytes(length: number): Uint8Array {
    const bytes = this.take(length);
    if (bytes.length < length) throw this.py.error("EOFError", this.tooShort);
    return bytes;
  }

  #byte(): number {
    const [byte] = this.take(1);
    if (byte === undefined) throw this.py.error("EOFError", "EOF read where object expected");
    return byte;
  }

  #bad(problem: string): never {
    throw this.py.error("ValueError", `bad marshal data (${problem})`);
  }

  #size(what: string): number {
    const size = this.integer(4);
    return size < 0 ? this.#bad(`${what} size out of range`) : size;
  }

  #float(isText: boolean): number {
    if (!isText) return new Float64Array(this.#bytes(8).slice().buffer)[0] ?? 0;
    const text = latin1(this.#bytes(this.#byte()));
    const value = parseDouble(text);
    if (value === undefined) throw this.py.error("ValueError", `could not convert string to float: '${text}'`);
    return value;
  }

  #long(): bigint {
    const count = this.integer(4);
    let value = 0n;
    for (let index = 0; index < Math.abs(count); index++) {
      const digit = this.integer(2);
      if (digit < 0) this.#bad("digit out of range in long");
      if (digit === 0 && index === Math.abs(count) - 1) this.#bad("unnormalized long data");
      value |= BigInt(digit) << (DIGIT_BITS * BigInt(index));
    }
    return count < 0 ? -value : value;
  }

  #scalar(code: string): PyAny | undefined {
    const { py } = this;
    if (code === "i" || code === "l") return py.int(code === "i" ? this.integer(4) : this.#long());
    if (code === "f" || code === "g") return py.float(this.#float(code === "f"));
    if (code === "x" || code === "y")
      return newComplex(py, { real: this.#float(code === "x"), imag: this.#float(code === "x") });
    if (code === "s") return py.bytes(this.#bytes(this.#size("bytes object")));
    if (!"utaAzZ".includes(code)) return undefined;
    const bytes = this.#bytes("zZ".includes(code) ? this.#byte() : this.#size("string"));
    const text = decodeBytes(py, bytes, "ut".includes(code) ? "utf-8" : "latin-1", "surrogatepass");
    return "tAZ".includes(code) ? py.intern(text.text) : text;
  }

  /** Undefined for the code that ends a dictionary. */
  *#read(depth: number): Task<PyAny | undefined> {
    const { py } = this;
    if (depth >= MAX_DEPTH) throw py.error("ValueError", "recursion limit exceeded");
    const byte = this.#byte();
    const code = String.fromCharCode(byte & ~REFERRED);
    if (code === "0") return undefined;
    if (code === "r") return this.#referred[this.integer(4)] ?? this.#bad("invalid reference");
    const singleton = singletons(py)[code];
    if (singleton) return singleton;
    const index = byte & REFERRED ? this.#referred.push(undefined) - 1 : undefined;
    const note = <T extends PyAny>(value: T): T => {
      if (index !== undefined) this.#referred[index] = value;
      return value;
    };
    return note(this.#scalar(code) ?? (yield* nested(this.#container(code, note, depth + 1))));
  }

  /** A list or a dictionary is noted before it is filled, since it may contain itself. */
  *#container(code: string, note: <T extends PyAny>(value: T) => T, depth: number): Task<PyAny> {
    const { py } = this;
    if (code === "{") {
      const dict = note(py.dict());
      for (let key = yield* this.#read(depth); key; key = yield* this.#read(depth))
        yield* dict.set(key, yield* this.load("object", depth));
      return dict;
    }
    if ("c:".includes(code)) throw new Unsupported("unmarshalling code or a slice is not modelled");
    const kind = "()".includes(code) ? "tuple" : code === "[" ? "list" : "<>".includes(code) ? "set" : undefined;
    if (!kind) this.#bad("unknown type code");
    const list = kind === "list" ? note(py.list()) : py.list();
    for (let left = code === ")" ? this.#byte() : this.#size(kind); left > 0; left--)
      list.append(yield* this.load(kind, depth));
    if (kind === "set") return yield* call(code === "<" ? py.types.set : py.types.frozenset, [list]);
    return kind === "list" ? list : py.tuple(list.items());
  }
}
