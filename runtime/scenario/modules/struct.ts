// What `struct` is built on. It raises `ValueError` where the library raises `struct.error`.
import { LimitReached, type Task } from "../../machine";
import {
  asDouble,
  bufferBytes,
  decodeHalf,
  encodeHalf,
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
  readonly native: boolean;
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
    const scalar = scalarOf(code, native);
    if (!scalar && !"xspec?".includes(code)) throw py.error("ValueError", "bad char in struct format");
    const count = digits ? Number(digits) : 1;
    if (offset + count > MAX_SIZE) throw new LimitReached("A `struct` format is too large.");
    const size = code && "spx".includes(code) ? count : code === "e" ? 2 : (scalar?.size ?? code.length);
    if ((scalar || code === "e") && native) offset = Math.ceil(offset / size) * size;
    for (let left = "spx".includes(code) ? 1 : count; left > 0; left--, offset += size) {
      if (code !== "x" && code !== "") items.push({ code, offset, size, scalar });
    }
  }
  return { items, size: offset, bigEndian: order === ">" || order === "!", native };
}

function* packFloat({ code, size }: Item, value: PyAny, native: boolean): Task<Uint8Array> {
  const { py } = value;
  if (!isNumber(value)) throw py.error("ValueError", "required argument is not a float");
  const number = yield* asDouble(value);
  const half = code === "e" ? encodeHalf(number) : 0;
  if (
    half === undefined ||
    (code === "f" && !native && Number.isFinite(number) && !Number.isFinite(Math.fround(number)))
  ) {
    throw py.error("OverflowError", `float too large to pack with ${code} format`);
  }
  return code === "e" ? Uint8Array.of(half, half >> 8) : encodeScalar({ kind: "float", size }, number);
}

/** Before 3.12, the wording depends on which of CPython's routines packs the number. */
function outOfRange(py: Python, code: string, scalar: Scalar, number: bigint, { bigEndian, native }: Format): string {
  const [min, max] = rangeOf(scalar);
  const [least, most] = rangeOf({ kind: scalar.kind, size: 8 });
  const usual = `'${code}' format requires ${min} <= number <= ${max}`;
  if (py.minor >= 12) return scalar.size === 8 && !native && bigEndian ? "int too large to convert" : usual;
  const name = (!bigEndian || scalar.size === 1) && NATIVE_NAMES[code];
  const fits = name ? BigInt.asIntN(64, number) === number : least <= number && number <= most;
  if (!fits) return scalar.size === 8 && bigEndian ? "int too large to convert" : "argument out of range";
  return name ? `${name} format requires ${min} <= number <= ${max}` : usual;
}

function* packInteger(code: string, scalar: Scalar, value: PyAny, format: Format): Task<Uint8Array> {
  const { py } = value;
  if (!hasIndex(value)) throw py.error("ValueError", "required argument is not an integer");
  const number = (yield* index(value)).value;
  const [min, max] = rangeOf(scalar);
  if (min <= number && number <= max) return encodeScalar(scalar, number);
  throw py.error("ValueError", outOfRange(py, code, scalar, number, format));
}

function* packItem(item: Item, value: PyAny, format: Format): Task<Uint8Array> {
  const { py } = value;
  const { code, size, scalar } = item;
  if (scalar || code === "e") {
    const bytes = yield* scalar && scalar.kind !== "float"
      ? packInteger(code, scalar, value, format)
      : packFloat(item, value, format.native);
    return format.bigEndian ? bytes.reverse() : bytes;
  }
  if (code === "?") return Uint8Array.of(Number(yield* isTrue(value)));
  const bytes = value instanceof PyBytes || value instanceof PyByteArray ? value.bytes() : undefined;
  if (code === "c" && bytes?.length !== 1)
    throw py.error("ValueError", "char format requires a bytes object of length 1");
  if (!bytes) throw py.error("ValueError", `argument for '${code}' must be a bytes object`);
  const length = Math.min(bytes.length, size - 1, 255);
  return (code === "p" ? Uint8Array.from([length, ...bytes]) : bytes).subarray(0, size);
}

export const STRUCT_FUNCTIONS: Readonly<Record<string, Method>> = {
  struct_size: oneArg((py, _module, format) => py.int(parseFormat(format).size)),
  struct_pack: positional(2, 2, function* (py, _module, [text, given]) {
    const format = parseFormat(text);
    const { items, size } = format;
    const values = given.downcast(PyTuple)?.items() ?? [];
    if (values.length !== items.length) {
      throw py.error("ValueError", `pack expected ${items.length} items for packing (got ${values.length})`);
    }
    const packed = new Uint8Array(size);
    for (const [at, item] of items.entries())
      packed.set(yield* packItem(item, values[at] ?? py.None, format), item.offset);
    return py.bytes(packed);
  }),
  struct_unpack: positional(2, 2, function* (py, _module, [format, buffer]) {
    const { items, size, bigEndian } = parseFormat(format);
    const packed = yield* bufferBytes(buffer);
    if (packed.length !== size) throw py.error("ValueError", `unpack requires a buffer of ${size} bytes`);
    const values = items.map((item) => {
      const bytes = packed.slice(item.offset, item.offset + item.size);
      if (item.scalar) return decodeScalar(py, item.scalar, bigEndian ? bytes.reverse() : bytes);
      if (item.code === "e") return py.float(decodeHalf(new DataView(bytes.buffer).getUint16(0, !bigEndian)));
      if (item.code === "p") return py.bytes(bytes.subarray(1, 1 + (bytes[0] ?? 0)));
      return item.code === "?" ? py.bool(bytes[0] !== 0) : py.bytes(bytes);
    });
    return py.tuple(values);
  }),
};
