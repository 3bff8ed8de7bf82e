// `bytes` and `bytearray`.
import type { Address, Task } from "../../machine";
import {
  badInternalCall,
  blankBytes,
  bufferBytes,
  bytesFromObject,
  call,
  callMethod,
  hasBuffer,
  newByteArray,
  type PyAny,
  PyBytes,
  type Python,
  repr,
} from "../../objects";
import { formatBytes } from "../formats/from-format";
import { A_BYTEARRAY, A_BYTES } from "../kinds";
import {
  assumed,
  BYTES,
  bytesAt,
  FLAG,
  OBJECT,
  OPTIONAL,
  type Output,
  POINTER,
  REFERENCE,
  REQUIRED,
  REST,
  tested,
  VA_LIST,
  VALUE,
} from "../parameters";
import { type Caller, family, leaf, named, type Shims, shim } from "../shim";

const TESTED_BYTES = tested(A_BYTES, (py, { typeName }) => py.error("TypeError", `expected bytes, ${typeName} found`));
const BYTEARRAY = assumed(A_BYTEARRAY);

function checkSize({ py, name }: Caller, size: number): void {
  if (size < 0) throw py.error("SystemError", `Negative size passed to ${name}`);
}

/** It is copied with its initialisation, since C may pass a struct with padding. */
function bytesFrom(py: Python, data: Address, size: number): PyBytes {
  if (size === 0 || (size === 1 && data !== 0)) return py.bytes(bytesAt(py, data, size));
  const bytes = blankBytes(py, size);
  if (data !== 0) py.memory.writeBytes(bytes.data, py.memory.peekBytes(data, size));
  return bytes;
}

function* joined(left: PyAny, right: PyAny): Task<Uint8Array> {
  if (!hasBuffer(left) || !hasBuffer(right))
    throw left.py.error("TypeError", `can't concat ${right.typeName} to ${left.typeName}`);
  const [first, second] = [yield* bufferBytes(left), yield* bufferBytes(right)];
  const bytes = new Uint8Array(first.length + second.length);
  bytes.set(first);
  bytes.set(second, first.length);
  return bytes;
}

function resize({ py }: Caller, [old, replace]: readonly [PyAny | undefined, Output], size: number): void {
  if (!(old instanceof PyBytes) || size < 0) throw badInternalCall(py);
  if (size === old.length) return void replace(old);
  if (old.length > 0 && old.refcount !== 1 && py.minor < 13) throw badInternalCall(py);
  const resized = bytesFrom(py, 0, size);
  if (size > 0 && old.length > 0) py.memory.copy(resized.data, old.data, Math.min(size, old.length));
  replace(resized);
}

export const BYTE_STRINGS: Shims = {
  PyBytes_FromString: shim([BYTES], ({ py }, bytes) => py.bytes(bytes)),
  PyBytes_FromStringAndSize: shim([VALUE, VALUE], (caller, data, size) => {
    checkSize(caller, size);
    return bytesFrom(caller.py, data, size);
  }),
  ...family("PyBytes_FromFormat*", { "": REST, V: VA_LIST }, (rest) =>
    shim([BYTES, rest], (caller, format, values) => caller.py.bytes(formatBytes(caller, format, values))),
  ),
  PyBytes_FromObject: shim([REQUIRED], (_, object) => bytesFromObject(object)),
  PyBytes_Size: shim([TESTED_BYTES], (_, bytes) => bytes.length),
  PyBytes_AsString: shim([TESTED_BYTES], (_, bytes) => bytes.data),
  PyBytes_AsStringAndSize: shim([TESTED_BYTES, POINTER, VALUE], ({ py }, bytes, data, size) => {
    py.memory.writePointer(data, bytes.data);
    if (size !== 0) py.memory.writeInt(size, 8, bytes.length);
    else if (bytes.bytes().includes(0)) throw py.error("ValueError", "embedded null byte");
  }),
  PyBytes_GET_SIZE: leaf([assumed(A_BYTES)], (_, bytes) => bytes.length),
  PyBytes_AS_STRING: leaf([assumed(A_BYTES)], (_, bytes) => bytes.data),
  ...named(
    "PyBytes_Concat PyBytes_ConcatAndDel",
    shim([REFERENCE, OPTIONAL], function* ({ py }, [left, replace], right) {
      if (left && right) replace(py.bytes(yield* joined(left, right)));
    }),
  ),
  _PyBytes_Resize: shim([REFERENCE, VALUE], resize),
  ...named(
    "PyBytes_Join _PyBytes_Join",
    shim([REQUIRED, OBJECT], ({ py }, separator, parts) => {
      if (!(separator instanceof PyBytes))
        throw py.error("TypeError", `sep: expected bytes, got ${separator.typeName}`);
      return callMethod(py.types.bytes, "join", [separator, parts]);
    }),
  ),
  PyBytes_Repr: shim([assumed(A_BYTES), FLAG], function* ({ py }, bytes, smartQuotes) {
    const { text } = yield* repr(py.bytes(bytes.bytes()));
    return py.str(smartQuotes || text[1] === "'" ? text : `b'${text.slice(2, -1).replaceAll("'", "\\'")}'`);
  }),

  PyByteArray_FromStringAndSize: shim([VALUE, VALUE], (caller, data, size) => {
    const { py } = caller;
    checkSize(caller, size);
    const array = newByteArray(py, data === 0 || size === 0 ? new Uint8Array() : py.memory.peekBytes(data, size));
    array.resize(size);
    return array;
  }),
  PyByteArray_FromObject: shim([OPTIONAL], ({ py }, source) => call(py.types.bytearray, source ? [source] : [])),
  PyByteArray_Concat: shim([OBJECT, OBJECT], function* ({ py }, left, right) {
    return newByteArray(py, yield* joined(left, right));
  }),
  ...named(
    "PyByteArray_Size PyByteArray_GET_SIZE",
    leaf([BYTEARRAY], (_, array) => array.length),
  ),
  ...named(
    "PyByteArray_AsString PyByteArray_AS_STRING",
    leaf([BYTEARRAY], ({ py }, array) => array.data || py.cString("")),
  ),
  PyByteArray_Resize: shim([BYTEARRAY, VALUE], ({ py }, array, size) => {
    if (size < 0) throw py.error("ValueError", `Can only resize to positive sizes, got ${size}`);
    array.resize(size);
  }),
};
