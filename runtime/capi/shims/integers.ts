// `int` and `bool`.
import type { Address, Task } from "../../machine";
import {
  badInternalCall,
  bitLength,
  decodeBytes,
  exactInteger,
  fitted,
  floatToInteger,
  index,
  integerFromBytes,
  integerOperand,
  integerToFloat,
  intFromText,
  LONG,
  LONG_LONG,
  MASK,
  type PyAny,
  PyInt,
  type Python,
  raising,
  SIZE,
  SSIZE,
  toInteger,
  UNSIGNED_LONG,
  UNSIGNED_LONG_LONG,
} from "../../objects";
import { AN_INT } from "../kinds";
import { assumed, bytesAt, FLAG, OBJECT, OPTIONAL, POINTER, REQUIRED, tested, VALUE, WIDE } from "../parameters";
import { type Caller, family, leaf, named, type Shim, type Shims, shim } from "../shim";

const INT = assumed(AN_INT);
const TESTED_INT = tested(AN_INT, (py, { typeName }) => py.error("TypeError", `expected int, got ${typeName}`));
const COMPACT_LIMIT = 1n << 30n;

/** `Py_ASNATIVEBYTES_*`. The defaults, -1, are treated apart. */
const NativeBytes = {
  DEFAULTS: -1,
  LITTLE_OR_NATIVE: 3,
  UNSIGNED_BUFFER: 4,
  REJECT_NEGATIVE: 8,
  ALLOW_INDEX: 16,
} as const;

function* fixedWidth(object: PyAny, bits: number, signed: boolean, type: string): Task<bigint> {
  const { py } = object;
  const { value } = yield* integerOperand(object);
  if (!signed && value < 0n) throw py.error("ValueError", "Cannot convert negative int");
  if (value === (signed ? BigInt.asIntN : BigInt.asUintN)(bits, value)) return value;
  throw py.error("OverflowError", `Python int too large to convert to C ${type}`);
}

function asFixedWidth([bits, signed]: readonly [32 | 64, boolean]): Shim {
  return shim([OBJECT, POINTER], function* ({ py }, object, target) {
    const value = yield* fixedWidth(object, bits, signed, `${signed ? "" : "u"}int${bits}_t`);
    py.memory.writeInt(target, bits === 32 ? 4 : 8, value);
  });
}

function* asLongAndOverflow({ py }: Caller, object: PyAny | undefined, overflow: Address): Task<bigint> {
  py.memory.writeInt(overflow, 4, 0);
  if (!object) throw badInternalCall(py);
  const { value } = yield* integerOperand(object);
  if (value === BigInt.asIntN(64, value)) return value;
  py.memory.writeInt(overflow, 4, signOf(value));
  return -1n;
}

function signOf(value: bigint): number {
  return value > 0n ? 1 : value < 0n ? -1 : 0;
}

/** The low bytes of the two's complement. */
function writeLowBytes(py: Python, target: Address, value: bigint, size: number, littleEndian: boolean): void {
  if (size === 0) return;
  const digits = BigInt.asUintN(8 * size, value)
    .toString(16)
    .padStart(2 * size, "0");
  const bytes = Uint8Array.from({ length: size }, (_, at) => Number.parseInt(digits.slice(2 * at, 2 * at + 2), 16));
  py.memory.writeBytes(target, littleEndian ? bytes.reverse() : bytes);
}

function* asNativeBytes({ py }: Caller, object: PyAny, target: Address, size: number, flags: number): Task<number> {
  const has = (flag: number): boolean => flags !== NativeBytes.DEFAULTS && (flags & flag) !== 0;
  if (size < 0) throw badInternalCall(py);
  if (!(object instanceof PyInt) && !has(NativeBytes.ALLOW_INDEX))
    throw py.error("TypeError", `expect int, got ${object.typeName}`);
  const { value } = yield* index(object);
  if (value < 0n && has(NativeBytes.REJECT_NEGATIVE)) throw py.error("ValueError", "Cannot convert negative int");
  writeLowBytes(py, target, value, size, (flags & NativeBytes.LITTLE_OR_NATIVE) !== 0);
  const fits =
    size > 0 &&
    (value === BigInt.asIntN(8 * size, value) ||
      (value > 0n && (flags & NativeBytes.UNSIGNED_BUFFER) !== 0 && value === BigInt.asUintN(8 * size, value)));
  if (isCompact(value))
    return size > 0 && size <= 8 && fits
      ? size
      : size < 8 && size > 0 && value === BigInt.asUintN(8 * size, value)
        ? size + 1
        : 8;
  const needed = Math.floor(bitLength(value) / 8) + 1;
  return fits ? Math.min(needed, size) : needed;
}

function isCompact(value: bigint): boolean {
  return value < COMPACT_LIMIT && value > -COMPACT_LIMIT;
}

function fromNativeBytes(mayBeSigned: boolean): Shim {
  return shim([POINTER, VALUE, VALUE], ({ py }, source, size, flags) => {
    const signed = mayBeSigned && (flags === NativeBytes.DEFAULTS || !(flags & NativeBytes.UNSIGNED_BUFFER));
    return py.int(integerFromBytes(bytesAt(py, source, size), (flags & NativeBytes.LITTLE_OR_NATIVE) !== 0, signed));
  });
}

function checkBase(py: Python, base: number): number {
  if (base === 0 || (base >= 2 && base <= 36)) return base;
  throw py.error("ValueError", "int() arg 2 must be >= 2 and <= 36");
}

export const INTEGERS: Shims = {
  PyBool_FromLong: shim([FLAG], ({ py }, value) => py.bool(value)),
  ...named(
    `PyLong_FromLong PyLong_FromLongLong PyLong_FromSsize_t PyLong_FromInt32 PyLong_FromInt64 PyLong_FromUInt32`,
    shim([WIDE], ({ py }, value) => py.int(value)),
  ),
  ...named(
    `PyLong_FromUnsignedLong PyLong_FromUnsignedLongLong PyLong_FromSize_t PyLong_FromUInt64 PyLong_FromVoidPtr`,
    shim([WIDE], ({ py }, value) => py.int(BigInt.asUintN(64, value))),
  ),
  PyLong_FromDouble: shim([VALUE], ({ py }, value) => py.int(raising(py, () => floatToInteger(value)))),
  PyLong_FromString: shim([POINTER, VALUE, VALUE], function* ({ py }, start, end, base) {
    const bytes = py.memory.readCString(start);
    const value = yield* intFromText(decodeBytes(py, bytes), checkBase(py, base));
    if (end !== 0) py.memory.writePointer(end, start + bytes.length);
    return value;
  }),
  PyLong_FromUnicodeObject: shim([OBJECT, VALUE], ({ py }, text, base) => intFromText(text, checkBase(py, base))),
  PyLong_FromNativeBytes: fromNativeBytes(true),
  PyLong_FromUnsignedNativeBytes: fromNativeBytes(false),
  _PyLong_FromByteArray: shim([VALUE, VALUE, FLAG, FLAG], ({ py }, source, size, littleEndian, signed) =>
    py.int(integerFromBytes(bytesAt(py, source, size), littleEndian, signed)),
  ),
  _PyLong_Copy: shim([INT], ({ py }, { value }) => py.int(value)),

  ...family(
    "PyLong_As*",
    {
      Long: LONG,
      LongLong: LONG_LONG,
      Ssize_t: SSIZE,
      Size_t: SIZE,
      UnsignedLong: UNSIGNED_LONG,
      UnsignedLongLong: UNSIGNED_LONG_LONG,
      UnsignedLongMask: MASK,
      UnsignedLongLongMask: MASK,
    },
    (conversion) =>
      shim([REQUIRED], (_, object) =>
        object instanceof PyInt ? fitted(object, conversion) : toInteger(object, conversion),
      ),
  ),
  ...family(
    "PyLong_As*",
    { Int32: [32, true], Int64: [64, true], UInt32: [32, false], UInt64: [64, false] } as const,
    asFixedWidth,
  ),
  ...named(
    "PyLong_AsInt _PyLong_AsInt",
    shim([REQUIRED], (_, object) => fixedWidth(object, 32, true, "int")),
  ),
  ...named("PyLong_AsLongAndOverflow PyLong_AsLongLongAndOverflow", shim([OPTIONAL, POINTER], asLongAndOverflow)),
  PyLong_AsVoidPtr: shim([OBJECT], function* (_, object) {
    return BigInt.asIntN(64, yield* toInteger(object, exactInteger(object) < 0n ? LONG : UNSIGNED_LONG));
  }),
  PyLong_AsDouble: shim([REQUIRED], ({ py }, object) => raising(py, () => integerToFloat(exactInteger(object)))),
  PyLong_AsNativeBytes: shim([REQUIRED, VALUE, VALUE, VALUE], asNativeBytes),
  _PyLong_AsByteArray: shim(
    [INT, VALUE, VALUE, FLAG, FLAG],
    ({ py }, { value }, target, size, littleEndian, signed) => {
      if (value < 0n && !signed) throw py.error("OverflowError", "can't convert negative int to unsigned");
      writeLowBytes(py, target, value, size, littleEndian);
      if (value !== (signed ? BigInt.asIntN : BigInt.asUintN)(8 * size, value))
        throw py.error("OverflowError", "int too big to convert");
    },
  ),

  _PyLong_Sign: leaf([INT], (_, { value }) => signOf(value)),
  _PyLong_NumBits: leaf([INT], (_, { value }) => bitLength(value)),
  PyUnstable_Long_IsCompact: leaf([INT], (_, { value }) => isCompact(value)),
  PyUnstable_Long_CompactValue: leaf([INT], (_, { value }) => value % COMPACT_LIMIT),
  PyLong_GetSign: shim(
    [tested(AN_INT, (py, { typeName }) => py.error("TypeError", `expect int, got ${typeName}`)), POINTER],
    ({ py }, { value }, target) => py.memory.writeInt(target, 4, signOf(value)),
  ),
  ...family("PyLong_Is*", { Negative: -1, Zero: 0, Positive: 1 }, (sign) =>
    shim([TESTED_INT], (_, { value }) => signOf(value) === sign),
  ),
};
