// `str`: searching, splitting, joining and comparing.
import type { Task } from "../../machine";
import {
  callMethod,
  encodeStr,
  ordered,
  type PyAny,
  PyInt,
  PyStr,
  type Python,
  strFromCodePoints,
} from "../../objects";
import { latin1 } from "../c-memory";
import { A_STR } from "../kinds";
import {
  assumed,
  BYTES,
  bytesAt,
  CHECKED,
  FLAG,
  nullError,
  OBJECT,
  OPTIONAL,
  type Parameter,
  REFERENCE,
  REQUIRED,
  tested,
  VALUE,
  WIDE,
} from "../parameters";
import { type Caller, family, named, type Shims, shim } from "../shim";
import { MAX_CODE_POINT } from "../text";
import { OPERATOR } from "./objects";

const mustBeStr = (py: Python, { typeName }: PyAny) => py.error("TypeError", `must be str, not ${typeName}`);
const STR = tested(A_STR, mustBeStr);
const ASSUMED_STR = assumed(A_STR);

const SEPARATOR: Parameter<PyAny> = (caller, call, index) =>
  FLAG(caller, call, index) ? STR(caller, call, index) : caller.py.None;

/** `str`'s own method, whatever a subclass has made of it. */
function strMethod(name: string, self: PyAny, ...args: readonly (PyAny | bigint)[]): Task<PyAny> {
  const { py } = self;
  return callMethod(py.types.str, name, [
    self,
    ...args.map((value) => (typeof value === "bigint" ? py.int(value) : value)),
  ]);
}

function* strQuery(name: string, self: PyAny, ...args: readonly (PyAny | bigint)[]): Task<bigint | undefined> {
  return (yield* strMethod(name, self, ...args)).downcast(PyInt)?.value;
}

function order(left: ArrayLike<number>, right: ArrayLike<number>): number {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index++;
  return Math.sign((left[index] ?? -1) - (right[index] ?? -1));
}

function equalsUtf8(string: PyStr, bytes: Uint8Array): boolean {
  return !/\p{Cs}/u.test(string.text) && order(encodeStr(string), bytes) === 0;
}

function concatenate({ py }: Caller, left: PyStr, right: PyAny): PyAny {
  if (!(right instanceof PyStr))
    throw py.error("TypeError", `can only concatenate str (not "${right.typeName}") to str`);
  const whole = left.length === 0 ? right : right.length === 0 ? left : undefined;
  return whole?.type === py.types.str ? whole : strFromCodePoints(py, [...left.units(), ...right.units()]);
}

export const UNICODE_METHODS: Shims = {
  PyUnicode_Concat: shim([STR, OBJECT], concatenate),
  ...named(
    "PyUnicode_Append PyUnicode_AppendAndDel",
    shim([REFERENCE, OPTIONAL], (caller, [left, replace], right) => {
      if (!(left instanceof PyStr && right instanceof PyStr))
        throw nullError(caller.py, "bad argument to internal function");
      replace(concatenate(caller, left, right));
    }),
  ),
  PyUnicode_Substring: shim([ASSUMED_STR, VALUE, VALUE], ({ py }, string, start, end) => {
    if (start < 0 || end < 0) throw py.error("IndexError", "string index out of range");
    const isWhole = start === 0 && end >= string.length && string.type === py.types.str;
    return isWhole
      ? string
      : strFromCodePoints(
          py,
          Array.from({ length: Math.min(end, string.length) - start }, (_, index) => string.codePointAt(start + index)),
        );
  }),
  PyUnicode_Join: shim([OPTIONAL, CHECKED], ({ py }, separator = py.str(" "), parts) => {
    if (!(separator instanceof PyStr))
      throw py.error("TypeError", `separator: expected str instance, ${separator.typeName} found`);
    return strMethod("join", separator, parts);
  }),
  PyUnicode_Format: shim([tested(A_STR, mustBeStr, REQUIRED), REQUIRED], (_, format, args) =>
    strMethod("__mod__", format, args),
  ),
  PyUnicode_Replace: shim([STR, STR, STR, WIDE], (_, ...args) => strMethod("replace", ...args)),
  PyUnicode_Translate: shim([STR, OBJECT], (_, ...args) => strMethod("translate", ...args)),
  PyUnicode_Splitlines: shim([STR, WIDE], (_, ...args) => strMethod("splitlines", ...args)),
  ...family("PyUnicode_*", { Split: "split", RSplit: "rsplit" }, (name) =>
    shim([STR, SEPARATOR, WIDE], (_, ...args) => strMethod(name, ...args)),
  ),
  ...family("PyUnicode_*", { Partition: "partition", RPartition: "rpartition" }, (name) =>
    shim([STR, STR], (_, ...args) => strMethod(name, ...args)),
  ),

  PyUnicode_Count: shim([STR, STR, WIDE, WIDE], (_, ...args) => strQuery("count", ...args)),
  PyUnicode_Tailmatch: shim([STR, STR, WIDE, WIDE, VALUE], (_, string, part, start, end, direction) =>
    strQuery(direction > 0 ? "endswith" : "startswith", string, part, start, end),
  ),
  PyUnicode_Find: {
    ...shim([STR, STR, WIDE, WIDE, VALUE], (_, string, part, start, end, direction) =>
      strQuery(direction > 0 ? "find" : "rfind", string, part, start, end),
    ),
    errorValue: -2,
  },
  PyUnicode_FindChar: shim([ASSUMED_STR, VALUE, WIDE, WIDE, VALUE], ({ py }, string, point, start, end, direction) =>
    point > MAX_CODE_POINT
      ? -1
      : strQuery(direction > 0 ? "find" : "rfind", string, strFromCodePoints(py, [point]), start, end),
  ),
  PyUnicode_Contains: shim([STR, OBJECT], (_, ...args) => strQuery("__contains__", ...args)),
  PyUnicode_IsIdentifier: shim([ASSUMED_STR], (_, string) => strQuery("isidentifier", string)),

  PyUnicode_Compare: shim([OBJECT, OBJECT], ({ py }, left, right) => {
    if (left instanceof PyStr && right instanceof PyStr) return order(left.units(), right.units());
    throw py.error("TypeError", `Can't compare ${left.typeName} and ${right.typeName}`);
  }),
  PyUnicode_RichCompare: shim([OBJECT, OBJECT, OPERATOR], ({ py }, left, right, op) =>
    left instanceof PyStr && right instanceof PyStr
      ? py.bool(ordered(op, order(left.units(), right.units())))
      : py.NotImplemented,
  ),
  PyUnicode_Equal: shim([OBJECT, OBJECT], ({ py }, left, right) => {
    if (left instanceof PyStr && right instanceof PyStr) return left.equals(right);
    const [place, { typeName }] = left instanceof PyStr ? ["second", right] : ["first", left];
    throw py.error("TypeError", `${place} argument must be str, not ${typeName}`);
  }),
  PyUnicode_CompareWithASCIIString: shim([ASSUMED_STR, BYTES], (_, string, bytes) => order(string.units(), bytes)),
  ...named(
    "_PyUnicode_EQ _PyUnicode_Equal",
    shim([ASSUMED_STR, ASSUMED_STR], (_, left, right) => left.text === right.text),
  ),
  _PyUnicode_EqualToASCIIString: shim([ASSUMED_STR, BYTES], (_, string, bytes) => string.text === latin1(bytes)),
  PyUnicode_EqualToUTF8: shim([ASSUMED_STR, BYTES], (_, string, bytes) => equalsUtf8(string, bytes)),
  PyUnicode_EqualToUTF8AndSize: shim([ASSUMED_STR, VALUE, VALUE], ({ py }, string, data, size) =>
    equalsUtf8(string, bytesAt(py, data, size)),
  ),
};
