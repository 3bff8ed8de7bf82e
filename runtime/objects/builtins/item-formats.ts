// The native one-character formats of `struct`, which are all that a memoryview can index.
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { asDouble, index, isTrue, type PyAny, PyBytes, type Python } from "../core";

export interface ItemFormat {
  readonly size: number;
  read(py: Python, at: Address): PyAny;
  /** Returns the store, so that the caller can check its view again after the user's conversion has run. */
  convert(value: PyAny, format: string): Task<(at: Address) => void>;
}

function refusal(value: PyAny, format: string, fault: "type" | "value"): unknown {
  const message = `memoryview: invalid ${fault} for format '${format.replace("@", "")}'`;
  return value.py.error(fault === "type" ? "TypeError" : "ValueError", message);
}

function* converted<T>(conversion: Task<T>, value: PyAny, format: string): Task<T> {
  try {
    return yield* conversion;
  } catch (error) {
    const { py } = value;
    const exception = py.caught(error);
    if (exception.type.isSubtype(py.exceptionType("TypeError"))) throw refusal(value, format, "type");
    if (exception.type.isSubtype(py.exceptionType("OverflowError"))) throw refusal(value, format, "value");
    throw py.raise(exception);
  }
}

function integer(size: 1 | 2 | 4 | 8, signed: boolean): ItemFormat {
  return {
    size,
    read: (py, at) => py.int(size === 8 ? py.memory.readBigInt(at, signed) : py.memory.readInt(at, size, signed)),
    *convert(value, format) {
      const number = (yield* converted(index(value), value, format)).value;
      if ((signed ? BigInt.asIntN : BigInt.asUintN)(8 * size, number) !== number) throw refusal(value, format, "value");
      return (at) => value.py.memory.writeInt(at, size, number);
    },
  };
}

function real(size: 4 | 8): ItemFormat {
  return {
    size,
    read: (py, at) => py.float(py.memory.readFloat(at, size)),
    *convert(value, format) {
      const number = yield* converted(asDouble(value), value, format);
      return (at) => value.py.memory.writeFloat(at, size, number);
    },
  };
}

const FORMATS: Readonly<Record<string, ItemFormat>> = {
  b: integer(1, true),
  B: integer(1, false),
  h: integer(2, true),
  H: integer(2, false),
  i: integer(4, true),
  I: integer(4, false),
  l: integer(8, true),
  L: integer(8, false),
  q: integer(8, true),
  Q: integer(8, false),
  n: integer(8, true),
  N: integer(8, false),
  P: integer(8, false),
  f: real(4),
  d: real(8),
  "?": {
    size: 1,
    read: (py, at) => py.bool(py.memory.readInt(at, 1, false) !== 0),
    *convert(value) {
      const truth = yield* isTrue(value);
      return (at) => value.py.memory.writeInt(at, 1, Number(truth));
    },
  },
  c: {
    size: 1,
    read: (py, at) => py.bytes(py.memory.readBytes(at, 1)),
    *convert(value, format) {
      if (!(value instanceof PyBytes)) throw refusal(value, format, "type");
      if (value.length !== 1) throw refusal(value, format, "value");
      return (at) => value.py.memory.writeBytes(at, value.bytes());
    },
  },
};

export function nativeFormat(format: string): ItemFormat | undefined {
  return /^@?.$/.test(format) ? FORMATS[format.slice(-1)] : undefined;
}

export function requireFormat(py: Python, format: string): ItemFormat {
  const found = nativeFormat(format);
  if (found) return found;
  const complaint = /^@?.$/.test(format) ? `format ${format.slice(-1)} not supported` : `unsupported format ${format}`;
  throw py.error("NotImplementedError", `memoryview: ${complaint}`);
}

export function isByteFormat(format: string): boolean {
  return /^@?[Bbc]$/.test(format);
}
