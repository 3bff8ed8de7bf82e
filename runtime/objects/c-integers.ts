// From `int` to C's integers. The conversions differ in what they accept, and in the words of their errors.
import type { Task } from "../machine";
import { index, type PyAny, PyInt } from "./core";

export interface Conversion {
  /** Whether it takes any object with `__index__`. */
  readonly indexes: boolean;
  /** Absent if it wraps round. */
  readonly tooLarge?: string;
  /** Present if it is unsigned. */
  readonly negative?: string;
}

const tooLargeFor = (type: string): string => `Python int too large to convert to C ${type}`;

export const LONG: Conversion = { indexes: true, tooLarge: tooLargeFor("long") };
export const LONG_LONG: Conversion = { indexes: true, tooLarge: "int too big to convert" };
export const SSIZE: Conversion = { indexes: false, tooLarge: tooLargeFor("ssize_t") };
export const MASK: Conversion = { indexes: true };
export const UNSIGNED_LONG: Conversion = {
  indexes: false,
  tooLarge: tooLargeFor("unsigned long"),
  negative: "can't convert negative value to unsigned int",
};
export const UNSIGNED_LONG_LONG: Conversion = {
  indexes: false,
  tooLarge: "int too big to convert",
  negative: "can't convert negative int to unsigned",
};
export const SIZE: Conversion = {
  indexes: false,
  tooLarge: tooLargeFor("size_t"),
  negative: "can't convert negative value to size_t",
};

export function exactInteger(object: PyAny): bigint {
  if (object instanceof PyInt) return object.value;
  throw object.py.error("TypeError", "an integer is required");
}

export function* toInteger(object: PyAny, { indexes, tooLarge, negative }: Conversion): Task<bigint> {
  const value = indexes && !(object instanceof PyInt) ? (yield* index(object)).value : exactInteger(object);
  if (!tooLarge) return BigInt.asUintN(64, value);
  if (negative && value < 0n) throw object.py.error("OverflowError", negative);
  if (value === (negative ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value))) return value;
  throw object.py.error("OverflowError", tooLarge);
}

export function* toInt32(object: PyAny): Task<bigint> {
  const value = yield* toInteger(object, LONG);
  if (value === BigInt.asIntN(32, value)) return value;
  throw object.py.error("OverflowError", tooLargeFor("int32_t"));
}

/** HPy takes any failure of the wider conversion for an overflow, and replaces its exception. */
export function toUInt32(object: PyAny): bigint {
  if (object instanceof PyInt && object.value === BigInt.asUintN(32, object.value)) return object.value;
  throw object.py.error("OverflowError", tooLargeFor("uint32_t"));
}
