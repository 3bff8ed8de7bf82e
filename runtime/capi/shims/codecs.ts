// Between `str` and bytes.

import { apiConstant } from "../../api";
import type { Address, Task } from "../../machine";
import {
  badArgument,
  callSpecial,
  decodeBytes,
  decodeObject,
  decodeText,
  decrefFromC,
  encodeStr,
  encodeText,
  getAttr,
  type PyAny,
  PyBytes,
  PyInt,
  PyStr,
  type Python,
  strFromCodePoints,
  strText,
} from "../../objects";
import { newPyMemString } from "../c-memory";
import { A_STR } from "../kinds";
import {
  BYTES,
  bytesAt,
  CALL,
  OBJECT,
  OPTIONAL,
  OPTIONAL_TEXT,
  OUTPUT,
  type Parameter,
  POINTER,
  REQUIRED,
  SIZE_OUTPUT,
  tested,
  VALUE,
} from "../parameters";
import { type Caller, family, leaf, type Shim, type Shims, shim } from "../shim";
import { wideBytes, wideStringAt } from "../text";

const STR = tested(A_STR, badArgument);
/** File names are UTF-8, and so is the locale. */
const FILE_ERRORS = "surrogateescape";

/** A pointer and the size that follows it. */
export const DATA: Parameter<Uint8Array> = (caller, call, index) =>
  bytesAt(caller.py, VALUE(caller, call, index), VALUE(caller, call, index + 1));
const SIZE = VALUE;

/** With `consumed`, an incomplete character at the end is left for the next call. */
function* decodePrefix(
  py: Python,
  bytes: Uint8Array,
  encoding: string,
  errors: string | undefined,
  consumed: Address,
): Task<PyStr> {
  let end = bytes.length;
  for (let cut = Math.max(end - 4, 0); consumed !== 0 && cut < bytes.length; cut++) {
    if (yield* isIncomplete(py, bytes.subarray(cut), encoding, cut)) {
      end = cut;
      break;
    }
  }
  const text = yield* decodeText(py, bytes.subarray(0, end), encoding, errors);
  if (consumed !== 0) py.memory.writeInt(consumed, 8, end);
  return text;
}

function* isIncomplete(py: Python, tail: Uint8Array, encoding: string, offset: number): Task<boolean> {
  if (offset % (Number(/16|32/.exec(encoding)?.[0] ?? 8) / 8) !== 0) return false;
  try {
    decodeBytes(py, tail, encoding);
    return false;
  } catch (error) {
    const failure = py.caught(error, "UnicodeDecodeError");
    const start = (yield* getAttr(failure, "start")).downcast(PyInt)?.value;
    return (
      start === 0n && /^(?:unexpected end of|truncated) data$/.test(yield* strText(yield* getAttr(failure, "reason")))
    );
  }
}

/** The byte order is -1 for little, 1 for big, or 0 to go by a leading mark, which is then reported. */
function decodeWide(bits: 16 | 32, stateful: boolean): Shim {
  const marks = bits === 16 ? ["255,254", "254,255"] : ["255,254,0,0", "0,0,254,255"];
  return shim([DATA, SIZE, OPTIONAL_TEXT, VALUE, VALUE], function* ({ py }, bytes, _size, errors, orderAt, consumed) {
    const given = orderAt === 0 ? 0 : py.memory.readInt(orderAt, 4, true);
    const mark = given === 0 ? marks.indexOf(bytes.subarray(0, bits / 8).join()) : -1;
    const order = mark < 0 ? given : 2 * mark - 1;
    if (orderAt !== 0) py.memory.writeInt(orderAt, 4, order);
    const text = yield* decodePrefix(
      py,
      bytes,
      `utf-${bits}-${order > 0 ? "be" : "le"}`,
      errors,
      stateful ? consumed : 0,
    );
    return mark < 0 ? text : strFromCodePoints(py, text.units().subarray(1));
  });
}

function* fileSystemPath(object: PyAny): Task<PyStr | PyBytes> {
  const isPath = (value: PyAny): value is PyStr | PyBytes => value instanceof PyStr || value instanceof PyBytes;
  const path = isPath(object) ? object : yield* callSpecial(object, "__fspath__");
  if (path && isPath(path)) return path;
  throw object.py.error(
    "TypeError",
    path
      ? `expected ${object.type.shortName}.__fspath__() to return str or bytes, not ${(path as PyAny).type.shortName}`
      : `expected str, bytes or os.PathLike object, not ${object.type.shortName}`,
  );
}

/** An `O&` converter. Called again with null, it releases what it made. */
function pathConverter(convert: (py: Python, path: PyStr | PyBytes) => PyAny): Shim {
  return shim([OPTIONAL, OUTPUT, CALL], function* ({ py }, object, result, call) {
    if (object) {
      result(convert(py, yield* fileSystemPath(object)));
      return apiConstant(py.version, "Py_CLEANUP_SUPPORTED");
    }
    yield* decrefFromC(py, py.memory.readPointer(Number(call.arguments[1])));
    result(undefined);
    return true;
  });
}

function encodeLocale({ py }: Caller, string: PyStr, errors: string | undefined): PyBytes {
  if (string.text.includes("\0")) throw py.error("ValueError", "embedded null character");
  return py.bytes(encodeStr(string, "utf-8", errors));
}

function decodeLocale(py: Python, bytes: Uint8Array, errors: string | undefined): PyStr {
  if (bytes.includes(0)) throw py.error("ValueError", "embedded null byte");
  return decodeBytes(py, bytes, "utf-8", errors);
}

export const CODECS: Shims = {
  ...family(
    "PyUnicode_As*String",
    { UTF8: "utf-8", ASCII: "ascii", Latin1: "latin-1", UTF16: "utf-16", UTF32: "utf-32" },
    (encoding) => shim([STR], ({ py }, string) => py.bytes(encodeStr(string, encoding))),
  ),
  PyUnicode_AsEncodedString: shim([STR, OPTIONAL_TEXT, OPTIONAL_TEXT], (_, ...args) => encodeText(...args)),
  ...family("PyUnicode_Decode*", { UTF8: "utf-8", ASCII: "ascii", Latin1: "latin-1" }, (encoding) =>
    shim([DATA, SIZE, OPTIONAL_TEXT], ({ py }, bytes, _size, errors) => decodeText(py, bytes, encoding, errors)),
  ),
  PyUnicode_Decode: shim([DATA, SIZE, OPTIONAL_TEXT, OPTIONAL_TEXT], ({ py }, bytes, _size, encoding, errors) =>
    decodeText(py, bytes, encoding, errors),
  ),
  PyUnicode_DecodeUTF8Stateful: shim([DATA, SIZE, OPTIONAL_TEXT, VALUE], ({ py }, bytes, _size, errors, consumed) =>
    decodePrefix(py, bytes, "utf-8", errors, consumed),
  ),
  ...family("PyUnicode_DecodeUTF*", { 16: 16, 32: 32 } as const, (bits) => decodeWide(bits, false)),
  ...family("PyUnicode_DecodeUTF*Stateful", { 16: 16, 32: 32 } as const, (bits) => decodeWide(bits, true)),
  PyUnicode_FromEncodedObject: shim([REQUIRED, OPTIONAL_TEXT, OPTIONAL_TEXT], (_, ...args) => decodeObject(...args)),
  PyUnicode_GetDefaultEncoding: leaf([], ({ py }) => py.cString("utf-8")),

  PyUnicode_EncodeFSDefault: shim([STR], ({ py }, string) => py.bytes(encodeStr(string, "utf-8", FILE_ERRORS))),
  PyUnicode_DecodeFSDefault: shim([BYTES], ({ py }, bytes) => decodeBytes(py, bytes, "utf-8", FILE_ERRORS)),
  PyUnicode_DecodeFSDefaultAndSize: shim([DATA], ({ py }, bytes) => decodeBytes(py, bytes, "utf-8", FILE_ERRORS)),
  PyUnicode_EncodeLocale: shim([STR, OPTIONAL_TEXT], encodeLocale),
  PyUnicode_DecodeLocale: shim([BYTES, OPTIONAL_TEXT], ({ py }, bytes, errors) => decodeLocale(py, bytes, errors)),
  PyUnicode_DecodeLocaleAndSize: shim([DATA, SIZE, OPTIONAL_TEXT], ({ py }, bytes, _size, errors) =>
    decodeLocale(py, bytes, errors),
  ),
  Py_DecodeLocale: shim([BYTES, SIZE_OUTPUT], (caller, bytes, size) => {
    const string = decodeBytes(caller.py, bytes, "utf-8", FILE_ERRORS);
    size(string.length);
    return newPyMemString(caller, wideBytes(string), 4, "raw");
  }),
  Py_EncodeLocale: shim([POINTER, SIZE_OUTPUT], (caller, wide, errorPosition) => {
    errorPosition(-1);
    return newPyMemString(caller, encodeStr(wideStringAt(caller.py, wide, -1), "utf-8", FILE_ERRORS));
  }),
  PyOS_FSPath: shim([OBJECT], (_, object) => fileSystemPath(object)),
  PyUnicode_FSConverter: pathConverter((py, path) => {
    const bytes = path instanceof PyStr ? py.bytes(encodeStr(path, "utf-8", FILE_ERRORS)) : path;
    if (bytes.bytes().includes(0)) throw py.error("ValueError", "embedded null byte");
    return bytes;
  }),
  PyUnicode_FSDecoder: pathConverter((py, path) => {
    const string = path instanceof PyStr ? path : decodeBytes(py, path.bytes(), "utf-8", FILE_ERRORS);
    if (string.text.includes("\0")) throw py.error("ValueError", "embedded null character");
    return string;
  }),
};
