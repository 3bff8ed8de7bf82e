// The `%` operator of str, bytes and bytearray.
import type { Task } from "../../machine/task";
import {
  asDouble,
  BufferFlag,
  bufferBytes,
  getItem,
  hasBuffer,
  hasIndex,
  index,
  isMapping,
  type PyAny,
  PyBytes,
  PyInt,
  PyStr,
  PyTuple,
  strFromCodePoints,
} from "../core";
import { PyByteArray } from "./bytearray-storage";
import { bytesFromMethod, isNumber, toInt } from "./conversions";
import { intOr, pointsOf, sizeOr } from "./operands";
import { fail } from "./pure/failure";
import { type Conversion, parsePercent, percentFloat, percentInteger, percentPad } from "./pure/percent";
import { bytesOf, concat, type Units } from "./pure/units";
import { ascii, CONVERSIONS } from "./str-format";

type Kind = "str" | "bytes";

function* integerOperand(value: PyAny, type: string): Task<bigint> {
  const exact = "oxX".includes(type);
  try {
    if (value instanceof PyInt) return value.value;
    if (isNumber(value)) return (yield* exact ? index(value) : toInt(value)).value;
  } catch (error) {
    value.py.caught(error, "TypeError");
  }
  return fail(
    "TypeError",
    `%${type} format: ${exact ? "an integer" : "a real number"} is required, not ${value.typeName}`,
  );
}

function* floatOperand(value: PyAny, kind: Kind): Task<number> {
  try {
    return yield* asDouble(value);
  } catch (error) {
    if (kind === "str") throw error;
    value.py.caught(error);
    return fail("TypeError", `float argument required, not ${value.typeName}`);
  }
}

function* characterOperand(value: PyAny, kind: Kind): Task<Units> {
  if (kind === "str" && value instanceof PyStr && value.length === 1) return pointsOf(value);
  if (kind === "bytes" && (value instanceof PyBytes || value instanceof PyByteArray) && value.length === 1) {
    return value.bytes();
  }
  if (!hasIndex(value)) {
    fail("TypeError", `%c requires ${kind === "str" ? "int or char" : "an integer in range(256) or a single byte"}`);
  }
  const point = (yield* index(value)).value;
  if (point >= 0n && point < (kind === "str" ? 0x110000n : 256n)) return Uint32Array.of(Number(point));
  return fail("OverflowError", `%c arg not in range(${kind === "str" ? "0x110000" : "256"})`);
}

function* textOperand(value: PyAny, type: string, kind: Kind): Task<Units | undefined> {
  if (kind === "bytes" && "sb".includes(type)) {
    if (value instanceof PyBytes) return value.bytes();
    const converted = yield* bytesFromMethod(value);
    if (converted || hasBuffer(value)) return yield* bufferBytes(converted ?? value, BufferFlag.FULL_RO);
    fail(
      "TypeError",
      `%b requires a bytes-like object, or an object that implements __bytes__, not '${value.typeName}'`,
    );
  }
  const convert = CONVERSIONS[type];
  return convert && pointsOf(yield* (kind === "str" ? convert : ascii)(value));
}

/** Undefined for an unknown conversion. */
function* convert(value: PyAny, conversion: Conversion, kind: Kind): Task<Units | undefined> {
  const { type, precision } = conversion;
  if ("diuoxX".includes(type)) {
    return percentInteger(yield* integerOperand(value, kind === "bytes" && type === "i" ? "d" : type), conversion);
  }
  if ("eEfFgG".includes(type)) return percentFloat(yield* floatOperand(value, kind), conversion);
  if (type === "c") return percentPad(yield* characterOperand(value, kind), conversion);
  const text = yield* textOperand(value, type, kind);
  return text && percentPad(text.subarray(0, precision), conversion);
}

export function* percentFormat(template: Units, operand: PyAny, kind: Kind): Task<Units> {
  const { py } = operand;
  const ownKind = kind === "bytes" && (operand instanceof PyBytes || operand instanceof PyByteArray);
  const mapping = isMapping(operand) && !(operand instanceof PyTuple || operand instanceof PyStr || ownKind);
  let pending = operand instanceof PyTuple ? [...operand.items()] : [operand];
  const take = (): PyAny => pending.shift() ?? fail("TypeError", "not enough arguments for format string");
  const star = (): PyAny => (pending[0] && !(pending[0] instanceof PyInt) ? fail("TypeError", "* wants int") : take());
  const parts: Units[] = [];
  for (const piece of parsePercent(template)) {
    if (!("flags" in piece)) {
      parts.push(piece);
      continue;
    }
    const { key, type, typeIndex } = piece;
    if (key) {
      if (!mapping) fail("TypeError", "format requires a mapping");
      pending = [yield* getItem(operand, kind === "str" ? strFromCodePoints(py, key) : py.bytes(bytesOf(key)))];
    }
    const width = piece.width === "*" ? yield* sizeOr(star(), 0) : piece.width;
    const precision = piece.precision === "*" ? Math.max(0, yield* intOr(star(), 0)) : piece.precision;
    if (type === undefined) fail("ValueError", "incomplete format");
    const flags = width < 0 ? `${piece.flags}-` : piece.flags;
    const text = yield* convert(take(), { flags, width: Math.abs(width), precision, type }, kind);
    if (!text) {
      const point = type.codePointAt(0) ?? 0;
      const shown = kind === "bytes" || (point >= 31 && point <= 126) ? type : "?";
      fail("ValueError", `unsupported format character '${shown}' (0x${point.toString(16)}) at index ${typeIndex}`);
    }
    parts.push(text);
  }
  if (pending.length > 0 && !mapping) {
    fail("TypeError", `not all arguments converted during ${kind === "str" ? "string" : "bytes"} formatting`);
  }
  return concat(parts);
}
