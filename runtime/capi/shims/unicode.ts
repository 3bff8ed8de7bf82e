// `str`: making one, and reaching its characters.
import { type Address, Fault, Unsupported } from "../../machine";
import {
  badArgument,
  badInternalCall,
  blankStr,
  type PyAny,
  PyStr,
  type Python,
  strFromCodePoints,
} from "../../objects";
import { newPyMemString } from "../c-memory";
import { formatText } from "../formats/from-format";
import { A_STR } from "../kinds";
import {
  assumed,
  BYTES,
  OBJECT,
  type Parameter,
  POINTER,
  REFERENCE,
  REQUIRED,
  REST,
  SIZE_OUTPUT,
  STRING,
  tested,
  VA_LIST,
  VALUE,
} from "../parameters";
import { type Caller, family, leaf, named, type Shims, shim } from "../shim";
import { codePointsAt, MAX_CODE_POINT, strFromOrdinal, stringAt, utf8Of, wideBytes, wideStringAt } from "../text";

const STR = assumed(A_STR);
const ONLY_STR = tested(A_STR);
const TESTED_STR = tested(A_STR, badArgument);

const KIND: Parameter<1 | 2 | 4> = (caller, call, index) => {
  const kind = VALUE(caller, call, index);
  if (kind === 1 || kind === 2 || kind === 4) return kind;
  if (caller.facts.error === "never")
    throw new Fault("undefined-behaviour", `\`${caller.name}\` is given the kind ${kind}`);
  throw caller.py.error("SystemError", "invalid kind");
};

function maxChar({ isAscii, kind }: PyStr): number {
  return isAscii ? 0x7f : kind === 4 ? MAX_CODE_POINT : 2 ** (8 * kind) - 1;
}

function checkedIndex(string: PyStr, index: number, end: number = string.length): number {
  if (index >= 0 && index < end) return index;
  throw string.py.error("IndexError", "string index out of range");
}

/** Only a string that nobody else has seen may change. */
function overwrite(string: PyStr, start: number, points: ArrayLike<number>): void {
  const { py, data, kind } = string;
  const isHashed = py.memory.readInt(string.address + py.layout.str.hash, 8, true) !== -1;
  if (string.refcount !== 1 || isHashed || string.type !== py.types.str)
    throw py.error("SystemError", "Cannot modify a string currently used");
  string.cachedText = undefined;
  for (let index = 0; index < points.length; index++)
    py.memory.writeInt(data + (start + index) * kind, kind, points[index] ?? 0);
}

function copyCharacters({ py }: Caller, to: PyStr, at: number, from: PyStr, start: number, most: number): number {
  checkedIndex(from, start, from.length + 1);
  checkedIndex(to, at, to.length + 1);
  if (most < 0) throw py.error("SystemError", "how_many cannot be negative");
  const points = from.units().subarray(start, start + most);
  if (at + points.length > to.length)
    throw py.error(
      "SystemError",
      `Cannot write ${points.length} characters at ${at} in a string of ${to.length} characters`,
    );
  if (points.some((point) => point > maxChar(to))) {
    const form = ({ isAscii, kind }: PyStr): string => (isAscii ? "ascii" : kind === 1 ? "latin1" : `UCS${kind}`);
    throw py.error("SystemError", `Cannot copy ${form(from)} characters into a string of ${form(to)} characters`);
  }
  if (points.length > 0) overwrite(to, at, points);
  return points.length;
}

function utf8Data(string: PyStr, size?: (size: number) => void): Address {
  const { data, length } = utf8Of(string);
  size?.(length);
  return data;
}

function exactStr(py: Python, object: PyAny): PyAny {
  if (!(object instanceof PyStr))
    throw py.error("TypeError", `Can't convert '${object.typeName}' object to str implicitly`);
  return object.type === py.types.str ? object : strFromCodePoints(py, object.units());
}

export const UNICODE: Shims = {
  PyUnicode_FromString: shim([STRING], (_, string) => string),
  PyUnicode_FromStringAndSize: shim([VALUE, VALUE], ({ py, name }, data, size) => {
    if (size < 0) throw py.error("SystemError", `Negative size passed to ${name}`);
    if (data !== 0 || size === 0) return stringAt(py, data, size);
    if (py.minor < 12)
      throw new Unsupported(`\`${name}\` with a null pointer makes a legacy string, which is not modelled`);
    throw py.error("SystemError", `NULL string with positive size with NULL passed to ${name}`);
  }),
  ...family("PyUnicode_FromFormat*", { "": REST, V: VA_LIST }, (rest) => shim([BYTES, rest], formatText)),
  PyUnicode_FromOrdinal: shim([VALUE], ({ py }, point) => strFromOrdinal(py, point)),
  PyUnicode_FromObject: shim([OBJECT], ({ py }, object) => exactStr(py, object)),
  PyUnicode_FromWideChar: shim([VALUE, VALUE], ({ py }, data, size) => {
    if (data === 0 && size !== 0) throw badInternalCall(py);
    return wideStringAt(py, data, size);
  }),
  PyUnicode_FromKindAndData: shim([KIND, VALUE, VALUE], ({ py }, kind, data, size) => {
    if (size < 0) throw py.error("ValueError", "size must be positive");
    return kind === 4 ? wideStringAt(py, data, size) : strFromCodePoints(py, codePointsAt(py, data, size, kind));
  }),
  PyUnicode_New: shim([VALUE, VALUE], ({ py }, size, widest) => {
    if (size !== 0 && widest > MAX_CODE_POINT)
      throw py.error("SystemError", "invalid maximum character passed to PyUnicode_New");
    if (size < 0) throw py.error("SystemError", "Negative size passed to PyUnicode_New");
    return blankStr(py, size, widest);
  }),
  PyUnicode_Resize: shim([REFERENCE, VALUE], ({ py }, [old, replace], length) => {
    if (!(old instanceof PyStr) || length < 0) {
      replace(old);
      throw badInternalCall(py);
    }
    const resized = blankStr(py, length, maxChar(old));
    if (length > 0) overwrite(resized, 0, old.units().subarray(0, length));
    replace(resized);
  }),
  PyUnicode_InternFromString: shim([STRING], ({ py }, { text }) => py.intern(text)),
  ...named(
    "PyUnicode_InternInPlace PyUnicode_InternImmortal",
    shim([REFERENCE], ({ py }, [old, replace]) => {
      replace(old instanceof PyStr && old.type === py.types.str ? py.intern(old.text) : old);
    }),
  ),
  PyUnicode_CHECK_INTERNED: leaf([STR], ({ py }, string) => py.isInterned(string)),

  PyUnicode_AsUTF8: shim([TESTED_STR], (_, string) => utf8Data(string)),
  PyUnicode_AsUTF8AndSize: shim([OBJECT, SIZE_OUTPUT], ({ py }, string, size) => {
    if (py.minor >= 13) size(-1);
    if (!(string instanceof PyStr)) throw badArgument(py);
    return utf8Data(string, size);
  }),
  PyUnicode_AsWideChar: shim([tested(A_STR, badArgument, REQUIRED), VALUE, VALUE], ({ py }, string, target, room) => {
    if (target === 0) return string.length + 1;
    py.memory.writeBytes(target, wideBytes(string).subarray(0, 4 * room));
    if (room > string.length) py.memory.writeInt(target + 4 * string.length, 4, 0);
    return Math.min(room, string.length);
  }),
  PyUnicode_AsWideCharString: shim([tested(A_STR, badArgument, REQUIRED), VALUE], (caller, string, size) => {
    if (size !== 0) caller.py.memory.writeInt(size, 8, string.length);
    else if (string.text.includes("\0")) throw caller.py.error("ValueError", "embedded null character");
    return newPyMemString(caller, wideBytes(string), 4);
  }),
  PyUnicode_AsUCS4Copy: shim([STR], (caller, string) => newPyMemString(caller, wideBytes(string), 4)),
  PyUnicode_AsUCS4: shim([STR, POINTER, VALUE, VALUE], ({ py }, string, target, room, terminate) => {
    if (room < string.length + Number(terminate !== 0))
      throw py.error("SystemError", "string is longer than the buffer");
    py.memory.writeBytes(target, wideBytes(string));
    if (terminate) py.memory.writeInt(target + 4 * string.length, 4, 0);
    return target;
  }),

  PyUnicode_GetLength: shim([TESTED_STR], (_, string) => string.length),
  PyUnicode_GetSize: shim([TESTED_STR], ({ py }, string) => {
    if (py.minor >= 12) throw py.error("RuntimeError", "PyUnicode_GetSize has been removed.");
    return string.length;
  }),
  PyUnicode_ReadChar: shim([TESTED_STR, VALUE], (_, string, index) => string.codePointAt(checkedIndex(string, index))),
  PyUnicode_WriteChar: shim([TESTED_STR, VALUE, VALUE], ({ py }, string, index, point) => {
    overwrite(string, checkedIndex(string, index), []);
    if (point > maxChar(string)) throw py.error("ValueError", "character out of range");
    overwrite(string, index, [point]);
  }),
  PyUnicode_Fill: shim([ONLY_STR, VALUE, VALUE, VALUE], ({ py }, string, start, most, point) => {
    overwrite(string, checkedIndex(string, start, Number.POSITIVE_INFINITY), []);
    if (point > maxChar(string))
      throw py.error("ValueError", "fill character is bigger than the string maximum character");
    const count = Math.max(Math.min(most, string.length - start), 0);
    overwrite(string, start, new Uint32Array(count).fill(point));
    return count;
  }),
  ...named(
    "PyUnicode_CopyCharacters _PyUnicode_FastCopyCharacters",
    shim([ONLY_STR, VALUE, ONLY_STR, VALUE, VALUE], copyCharacters),
  ),

  PyUnicode_GET_LENGTH: leaf([STR], (_, string) => string.length),
  PyUnicode_KIND: leaf([STR], (_, string) => string.kind),
  PyUnicode_DATA: leaf([STR], (_, string) => string.data),
  PyUnicode_IS_ASCII: leaf([STR], (_, string) => string.isAscii),
  PyUnicode_IS_COMPACT: leaf([STR], ({ py }, string) => string.type === py.types.str),
  PyUnicode_IS_COMPACT_ASCII: leaf([STR], ({ py }, string) => string.isAscii && string.type === py.types.str),
  PyUnicode_MAX_CHAR_VALUE: leaf([STR], (_, string) => maxChar(string)),
  PyUnicode_IS_READY: leaf([STR], () => true),
  PyUnicode_READY: leaf([POINTER], () => 0),
  PyUnicode_READ_CHAR: leaf([STR, VALUE], (_, string, index) => string.codePointAt(index)),
  PyUnicode_READ: leaf([KIND, VALUE, VALUE], ({ py }, kind, data, index) =>
    py.memory.readInt(data + index * kind, kind, false),
  ),
  PyUnicode_WRITE: leaf([KIND, VALUE, VALUE, VALUE], ({ py }, kind, data, index, point) =>
    py.memory.writeInt(data + index * kind, kind, point),
  ),
};
