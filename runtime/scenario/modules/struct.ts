// What `struct` is built on. It raises `ValueError` where the library raises `struct.error`.
import { LimitReached, type Task, Unsupported } from "../../machine";
import {
  asDouble,
  bufferBytes,
  hasIndex,
  index,
  isNumber,
  isTrue,
  type Method,
  oneArg,
  type PyAny,
  PyByteArray,
  PyBytes,
  PyTuple,
  type Python,
  positional,
} from "../../objects";
import { textOf } from "./define";
import { decodeScalar, encodeScalar, rangeOf, type Scalar, scalarOf } from "./scalars";

interface Item {
  readonly code: string;
  readonly offset: number;
  readonly size: number;
  readonly scalar: Scalar | undefined;
}

interface Format {
  readonly items: readonly Item[];
  readonly size: number;
  readonly bigEndian: boolean;
}

const MAX_SIZE = 2 ** 24;
const NATIVE_NAMES: Readonly<Record<string, string>> = { b: "byte", B: "ubyte", h: "short", H: "ushort" };

function parseFormat(source: PyAny): Format {
  const { py } = source;
  const text = source instanceof PyBytes ? new TextDecoder().decode(source.bytes()) : textOf(source, "a format");
  const order = /^[@=<>!]/.exec(text)?.[0] ?? "";
  const native = order === "" || order === "@";
  const items: Item[] = [];
  let offset = 0;
  for (const [, digits, code = ""] of text
    .slice(order.length)
    .trim()
    .matchAll(/\s*(\d*)(\D|$)/g)) {
    if (code === "" && digits) throw py.error("ValueError", "repeat count given without format specifier");
    if (code === "e" || code === "p") throw new Unsupported(`the \`struct\` format \`${code}\` is not modelled`);
    const scalar = scalarOf(code, native);
    if (!scalar && !"xsc?".includes(code)) throw py.error("ValueError", "bad char in struct format");
    const count = digits ? Number(digits) : 1;
    if (offset + count > MAX_SIZE) throw new LimitReached("A `struct` format is too large.");
    const size = code === "s" || code === "x" ? count : (scalar?.size ?? code.length);
    if (scalar && native) offset = Math.ceil(offset / size) * size;
    for (let left = "sx".includes(code) ? 1 : count; left > 0; left--, offset += size) {
      if (code !== "x" && code !== "") items.push({ code, offset, size, scalar });
    }
  }
  return { items, size: offset, bigEndian: order === ">" || order === "!" };
}

function* packNumber(py: Python, code: string, scalar: Scalar, value: PyAny): Task<Uint8Array> {
  if (scalar.kind === "float") {
    if (!isNumber(value)) throw py.error("ValueError", "required argument is not a float");
    return encodeScalar(scalar, yield* asDouble(value));
  }
  if (!hasIndex(value)) throw py.error("ValueError", "required argument is not an integer");
  const number = (yield* index(value)).value;
  const [min, max] = rangeOf(scalar);
  if (min <= number && number <= max) return encodeScalar(scalar, number);
  const name = (py.minor < 12 && NATIVE_NAMES[code]) || `'${code}'`;
  throw py.error("ValueError", `${name} format requires ${min} <= number <= ${max}`);
}

function* packItem({ code, size, scalar }: Item, value: PyAny, bigEndian: boolean): Task<Uint8Array> {
  const { py } = value;
  if (scalar) {
    const bytes = yield* packNumber(py, code, scalar, value);
    return bigEndian ? bytes.reverse() : bytes;
  }
  if (code === "?") return Uint8Array.of(Number(yield* isTrue(value)));
  const bytes = value instanceof PyBytes || value instanceof PyByteArray ? value.bytes() : undefined;
  if (code === "c" && bytes?.length !== 1)
    throw py.error("ValueError", "char format requires a bytes object of length 1");
  if (!bytes) throw py.error("ValueError", "argument for 's' must be a bytes object");
  return bytes.subarray(0, size);
}

export const STRUCT_FUNCTIONS: Readonly<Record<string, Method>> = {
  struct_size: oneArg((py, _module, format) => py.int(parseFormat(format).size)),
  struct_pack: positional(2, 2, function* (py, _module, [format, given]) {
    const { items, size, bigEndian } = parseFormat(format);
    const values = given.downcast(PyTuple)?.items() ?? [];
    if (values.length !== items.length) {
      throw py.error("ValueError", `pack expected ${items.length} items for packing (got ${values.length})`);
    }
    const packed = new Uint8Array(size);
    for (const [at, item] of items.entries())
      packed.set(yield* packItem(item, values[at] ?? py.None, bigEndian), item.offset);
    return py.bytes(packed);
  }),
  struct_unpack: positional(2, 2, function* (py, _module, [format, buffer]) {
    const { items, size, bigEndian } = parseFormat(format);
    const packed = yield* bufferBytes(buffer);
    if (packed.length !== size) throw py.error("ValueError", `unpack requires a buffer of ${size} bytes`);
    const values = items.map((item) => {
      const bytes = packed.slice(item.offset, item.offset + item.size);
      if (item.scalar) return decodeScalar(py, item.scalar, bigEndian ? bytes.reverse() : bytes);
      return item.code === "?" ? py.bool(bytes[0] !== 0) : py.bytes(bytes);
    });
    return py.tuple(values);
  }),
};
