// `str` and `bytes`.
import type { Address } from "../../machine";
import {
  badArgument,
  badInternalCall,
  decodeBytes,
  decodeObject,
  encodeStr,
  type PyAny,
  PyBytes,
  PyStr,
  type Python,
  strFromCodePoints,
} from "../../objects";
import type { HpyRuntime } from "../runtime";
import { assumed, BYTES, OBJECT, OPTIONAL_TEXT, type Parameter, REQUIRED, STRING, VALUE } from "./parameters";
import { leaf, type Shim, type Shims, shim } from "./shim";

const WCHAR_SIZE = 4;
const MAX_CODE_POINT = 0x10ffff;
/** The file system's encoding is UTF-8. */
export const FILE_SYSTEM = ["utf-8", "surrogateescape"] as const;

const STR: Parameter<PyStr> = (caller, call, index) => {
  const object = OBJECT(caller, call, index);
  if (object instanceof PyStr) return object;
  throw badArgument(caller.py);
};

const CHECKED_BYTES: Parameter<PyBytes> = (caller, call, index) => {
  const object = OBJECT(caller, call, index);
  if (object instanceof PyBytes) return object;
  throw caller.py.error("TypeError", `expected bytes, ${object.typeName} found`);
};

/** A handle together with its object, for a result that lives as long as the handle. */
export function withHandle<T extends PyAny>(parameter: Parameter<T>): Parameter<readonly [T, number]> {
  return (caller, call, index) => [parameter(caller, call, index), VALUE(caller, call, index)];
}

export function utf8Of(hpy: HpyRuntime, handle: number, text: PyStr): { address: Address; size: number } {
  const address = hpy.handles.buffer(handle, () => encodeStr(text), "the UTF-8 text of a handle");
  return { address, size: (hpy.py.memory.allocationAt(address)?.size ?? 1) - 1 };
}

function readSized(py: Python, address: Address, size: number): Uint8Array {
  if (size < 0) throw py.error("SystemError", "Negative size passed to PyUnicode_New");
  return size === 0 ? new Uint8Array() : py.memory.readBytes(address, size);
}

function fromWideChar(py: Python, address: Address, size: number): PyStr {
  if (address === 0 && size !== 0) throw badInternalCall(py);
  if (size < -1) throw py.error("SystemError", "Negative size passed to PyUnicode_New");
  const points: number[] = [];
  while (points.length !== size) {
    const point = py.memory.readInt(address + points.length * WCHAR_SIZE, WCHAR_SIZE, false);
    if (size === -1 && point === 0) break;
    if (point > MAX_CODE_POINT) {
      throw py.error("ValueError", `character U+${point.toString(16)} is not in range [U+0000; U+10ffff]`);
    }
    points.push(point);
  }
  return strFromCodePoints(py, points);
}

const encoding = (codec: string, errors?: string): Shim =>
  shim([STR], ({ py }, text) => py.bytes(encodeStr(text, codec, errors)));

const decoding = (codec: string): Shim =>
  shim([VALUE, VALUE, OPTIONAL_TEXT], ({ py }, address, size, errors) =>
    decodeBytes(py, readSized(py, address, size), codec, errors),
  );

const bytesData = (parameter: Parameter<PyBytes>): Shim =>
  shim([withHandle(parameter)], ({ hpy }, [bytes, handle]) =>
    hpy.handles.buffer(handle, () => bytes.bytes(), "the bytes of a handle"),
  );

export const TEXT: Shims = {
  HPyUnicode_Check: leaf([OBJECT], (_, object) => object instanceof PyStr),
  HPyUnicode_FromString: shim([STRING], (_, text) => text),
  HPyUnicode_FromWideChar: shim([VALUE, VALUE], ({ py }, address, size) => fromWideChar(py, address, size)),
  HPyUnicode_FromEncodedObject: shim([REQUIRED, OPTIONAL_TEXT, OPTIONAL_TEXT], (_, source, codec, errors) =>
    decodeObject(source, codec, errors),
  ),
  HPyUnicode_DecodeASCII: decoding("ascii"),
  HPyUnicode_DecodeLatin1: decoding("latin-1"),
  HPyUnicode_DecodeFSDefault: shim([BYTES], ({ py }, bytes) => decodeBytes(py, bytes, ...FILE_SYSTEM)),
  HPyUnicode_DecodeFSDefaultAndSize: shim([VALUE, VALUE], ({ py }, address, size) =>
    decodeBytes(py, readSized(py, address, size), ...FILE_SYSTEM),
  ),
  HPyUnicode_AsASCIIString: encoding("ascii"),
  HPyUnicode_AsLatin1String: encoding("latin-1"),
  HPyUnicode_AsUTF8String: encoding("utf-8"),
  HPyUnicode_EncodeFSDefault: encoding(...FILE_SYSTEM),
  HPyUnicode_AsUTF8AndSize: shim([withHandle(STR), VALUE], ({ hpy, py }, [text, handle], sizeAt) => {
    const { address, size } = utf8Of(hpy, handle, text);
    if (sizeAt !== 0) py.memory.writeInt(sizeAt, 8, size);
    return address;
  }),
  HPyUnicode_ReadChar: shim([STR, VALUE], ({ py }, text, index) => {
    if (index < 0 || index >= text.length) throw py.error("IndexError", "string index out of range");
    return text.codePointAt(index);
  }),
  HPyUnicode_Substring: shim([assumed(PyStr, "str"), VALUE, VALUE], ({ py }, text, start, end) => {
    if (start === 0 && end >= text.length && text.type === py.types.str) return text;
    if (start < 0 || end < 0) throw py.error("IndexError", "string index out of range");
    return strFromCodePoints(py, text.units().subarray(start, end));
  }),

  HPyBytes_Check: leaf([OBJECT], (_, object) => object instanceof PyBytes),
  HPyBytes_FromString: shim([BYTES], ({ py }, bytes) => py.bytes(bytes)),
  HPyBytes_FromStringAndSize: shim([VALUE, VALUE], ({ py }, address, size) => {
    if (address === 0) throw py.error("ValueError", "NULL char * passed to HPyBytes_FromStringAndSize");
    if (size < 0) throw py.error("SystemError", "Negative size passed to PyBytes_FromStringAndSize");
    return py.bytes(readSized(py, address, size));
  }),
  HPyBytes_Size: shim([CHECKED_BYTES], (_, bytes) => bytes.length),
  HPyBytes_GET_SIZE: leaf([assumed(PyBytes, "bytes")], (_, bytes) => bytes.length),
  HPyBytes_AsString: bytesData(CHECKED_BYTES),
  HPyBytes_AS_STRING: bytesData(assumed(PyBytes, "bytes")),
};
