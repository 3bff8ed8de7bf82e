import type { Task } from "../../machine/task";
import { plural } from "../../report";
import {
  asSize,
  checkPositional,
  hasIndex,
  index,
  type Maybe,
  type Method,
  type PyAny,
  PyStr,
  type Python,
  variadic,
} from "../core";
import type { Units } from "./pure/units";

export function pointsOf(text: PyStr): Units {
  return text.kind === 1 ? text.py.memory.readBytes(text.data, text.length) : new Uint32Array(text.codePoints());
}

/** The name that argument errors give a value's type. */
export function describe(value: PyAny): string {
  return value === value.py.None ? "None" : value.typeName;
}

export function given(value: PyAny | undefined): value is PyAny {
  return value !== undefined && value !== value.py.None;
}

/** A required argument, which the calling convention has already counted. */
export function required(value: PyAny | undefined): PyAny {
  if (!value) throw new Error("a required argument was not bound");
  return value;
}

export function* sizeOr(value: PyAny | undefined, fallback: number): Task<number> {
  if (!value) return fallback;
  const size = (yield* index(value)).value;
  if (BigInt.asIntN(64, size) !== size) {
    throw value.py.error("OverflowError", "Python int too large to convert to C ssize_t");
  }
  return Number(size);
}

export function* intOr(value: PyAny | undefined, fallback: number): Task<number> {
  if (!value) return fallback;
  const number = (yield* index(value)).value;
  if (BigInt.asIntN(32, number) !== number) {
    throw value.py.error("OverflowError", "Python int too large to convert to C int");
  }
  return Number(number);
}

export function* sliceBound(value: PyAny | undefined): Task<number | undefined> {
  if (!given(value)) return undefined;
  if (!hasIndex(value)) {
    throw value.py.error("TypeError", "slice indices must be integers or None or have an __index__ method");
  }
  return yield* asSize(value, "clamp");
}

/** `what` is as in "encode() argument 'errors'". */
export function strArgument(value: PyAny, what: string): PyStr {
  if (value instanceof PyStr) return value;
  throw value.py.error("TypeError", `${what} must be str, not ${describe(value)}`);
}

export function nameArgument(value: PyAny | undefined, what: string): string | undefined {
  if (!value) return undefined;
  const { text } = strArgument(value, what);
  if (text.includes("\0")) throw value.py.error("ValueError", "embedded null character");
  return text;
}

export function* byteValue(value: PyAny, complaint = "byte must be in range(0, 256)"): Task<number> {
  const byte = (yield* index(value)).value;
  if (byte < 0n || byte > 255n) throw value.py.error("ValueError", complaint);
  return Number(byte);
}

/** A method that counts its arguments in the words of `PyArg_ParseTuple`. */
export function tupleArguments<T extends PyAny>(
  name: string,
  least: number,
  most: number,
  body: (py: Python, self: T, values: readonly PyAny[]) => Maybe<PyAny>,
): Method<T> {
  return variadic<T>((py, self, values, keywords) => {
    if (keywords?.size) throw py.error("TypeError", `${self.type.shortName}.${name}() takes no keyword arguments`);
    if (values.length >= least && values.length <= most) return body(py, self, values);
    if (py.minor >= 13) checkPositional(py, name, values, least, most);
    const [bound, count] = values.length < least ? ["at least", least] : ["at most", most];
    const expected = `${bound} ${plural(count, "argument")}`;
    throw py.error("TypeError", `${name}() takes ${expected} (${values.length} given)`);
  });
}
