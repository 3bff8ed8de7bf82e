// The codecs that only C reaches here: a caller's own table, and UTF-7.
import type { Task } from "../../machine";
import {
  badArgument,
  CodecFailure,
  decodeBytes,
  decodeUtf7,
  getItem,
  type PyAny,
  PyBytes,
  PyInt,
  PyStr,
  type Python,
  raising,
  replacementFor,
  strFromCodePoints,
  unless,
} from "../../objects";
import { A_STR } from "../kinds";
import { OPTIONAL, OPTIONAL_TEXT, tested, VALUE } from "../parameters";
import { type Shims, shim } from "../shim";
import { MAX_CODE_POINT } from "../text";
import { DATA } from "./codecs";

const UNDEFINED = 0xfffe;
const REASON = "character maps to <undefined>";

function* lookUp(mapping: PyAny, key: number): Task<PyAny | undefined> {
  const { py } = mapping;
  const found = yield* unless(py, "LookupError", getItem(mapping, py.int(key)));
  return found === py.None ? undefined : found;
}

function below(limit: number, spelled: string, { py, value }: PyInt): number {
  if (value < 0 || value >= limit) throw py.error("TypeError", `character mapping must be in range(${spelled})`);
  return Number(value);
}

function* pointsFor(mapping: PyAny, byte: number): Task<number[] | undefined> {
  const found = yield* lookUp(mapping, byte);
  if (!found) return undefined;
  if (!(found instanceof PyInt || found instanceof PyStr))
    throw mapping.py.error("TypeError", "character mapping must return integer, None or str");
  const points = found instanceof PyStr ? [...found.units()] : [below(MAX_CODE_POINT + 1, "0x110000", found)];
  return points.length === 1 && points[0] === UNDEFINED ? undefined : points;
}

function* bytesFor(mapping: PyAny, point: number): Task<Iterable<number> | undefined> {
  const found = yield* lookUp(mapping, point);
  if (!found) return undefined;
  if (found instanceof PyInt) return [below(256, "256", found)];
  if (found instanceof PyBytes) return found.bytes();
  throw mapping.py.error("TypeError", `character mapping must return integer, bytes or None, not ${found.typeName}`);
}

function* decodeWith(mapping: PyAny, bytes: Uint8Array, errors: string | undefined): Task<PyStr> {
  const points: number[] = [];
  for (const [at, byte] of bytes.entries()) {
    const mapped = yield* pointsFor(mapping, byte);
    points.push(...(mapped ?? replacementFor("charmap", bytes, at, at + 1, REASON, errors).points));
  }
  return strFromCodePoints(mapping.py, points);
}

function* encodeWith(mapping: PyAny, string: PyStr): Task<PyBytes> {
  const points = string.units().slice();
  const output: number[] = [];
  for (const [at, point] of points.entries()) {
    const mapped = yield* bytesFor(mapping, point);
    if (!mapped) {
      let end = at + 1;
      while (end < points.length && !(yield* bytesFor(mapping, points[end] ?? 0))) end++;
      throw new CodecFailure("UnicodeEncodeError", "charmap", points, at, end, REASON);
    }
    output.push(...mapped);
  }
  return mapping.py.bytes(new Uint8Array(output));
}

function fromUtf7(py: Python, bytes: Uint8Array, errors: string | undefined, consumedAt: number): PyStr {
  const { points, consumed } = raising(py, () => decodeUtf7(bytes, errors, consumedAt !== 0));
  if (consumedAt !== 0) py.memory.writeInt(consumedAt, 8, consumed);
  return strFromCodePoints(py, points);
}

export const CHARMAP: Shims = {
  PyUnicode_DecodeCharmap: shim([DATA, VALUE, OPTIONAL, OPTIONAL_TEXT], ({ py }, bytes, _size, mapping, errors) =>
    mapping ? raising(py, () => decodeWith(mapping, bytes, errors)) : decodeBytes(py, bytes, "latin-1"),
  ),
  PyUnicode_AsCharmapString: shim([tested(A_STR, badArgument), OPTIONAL], ({ py }, string, mapping) => {
    if (!mapping) throw badArgument(py);
    return raising(py, () => encodeWith(mapping, string));
  }),
  PyUnicode_BuildEncodingMap: shim([tested(A_STR, badArgument)], function* ({ py }, table) {
    if (table.length === 0) throw badArgument(py);
    const mapping = py.dict();
    for (const [byte, point] of [...table.units().subarray(0, 256)].entries())
      yield* mapping.set(py.int(point), py.int(byte));
    return mapping;
  }),
  PyUnicode_DecodeUTF7: shim([DATA, VALUE, OPTIONAL_TEXT], ({ py }, bytes, _size, errors) =>
    fromUtf7(py, bytes, errors, 0),
  ),
  PyUnicode_DecodeUTF7Stateful: shim([DATA, VALUE, OPTIONAL_TEXT, VALUE], ({ py }, bytes, _size, errors, consumed) =>
    fromUtf7(py, bytes, errors, consumed),
  ),
};
