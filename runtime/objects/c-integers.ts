// From `int` to C's integers. The conversions differ in what they accept, and in the words of their errors.

import type { Task } from "../machine";
import { toInt } from "./builtins";
import { index, type PyAny, PyInt, warn } from "./core";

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

/** By `__index__`; in 3.9, failing that, by `__int__`. */
export function* integerOperand(object: PyAny): Task<PyInt> {
  const { py, type } = object;
  if (py.minor >= 10 || type.slot("nb_index")) return yield* index(object);
  const problem = `an integer is required (got type ${type.name})`;
  if (!type.slot("nb_int")) throw py.error("TypeError", problem);
  const int = yield* toInt(object);
  const advice = "is deprecated, and may be removed in a future version of Python.";
  yield* warn(py, "DeprecationWarning", `${problem}.  Implicit conversion to integers using __int__ ${advice}`);
  return int;
}

export function* toInteger(object: PyAny, conversion: Conversion): Task<bigint> {
  return fitted(conversion.indexes && !(object instanceof PyInt) ? yield* integerOperand(object) : object, conversion);
}

/** The part of a conversion that runs no user code. */
export function fitted(object: PyAny, { tooLarge, negative }: Conversion): bigint {
  const value = exactInteger(object);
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
