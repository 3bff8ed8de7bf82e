import { bitLength } from "../../c/exact";
import type { Task } from "../../machine/task";
import {
  asSize,
  BOOL_LAYOUT,
  bindArguments,
  call,
  checkPositional,
  classMethod,
  hashInt,
  INT_LAYOUT,
  index,
  isTrue,
  newInt,
  noArgs,
  ordered,
  type PyAny,
  PyBytes,
  PyInt,
  PyStr,
  type Python,
  positional,
  withKeywords,
} from "../core";
import { PyByteArray } from "./bytearray-storage";
import { bytesFromMethod, bytesFromObject, intFromText, toInt } from "./conversions";
import { defineBuiltin, since } from "./define";
import { powerOfFloats } from "./float";
import { binarySlots, formatMethod, signOfDifference } from "./numbers";
import { given, required, sizeOr, strArgument } from "./operands";
import { fail } from "./pure/failure";
import { formatInteger } from "./pure/format-spec";
import * as integer from "./pure/integer";
import { reprInteger } from "./pure/number-text";

const binary = binarySlots((value) => (value instanceof PyInt ? value.value : undefined));
const arithmetic = (operate: (left: bigint, right: bigint) => bigint) =>
  binary((py, left, right) => py.int(operate(left, right)));

function exact(py: Python, self: PyInt): PyInt {
  return self.type === py.types.int ? self : py.int(self.value);
}

function* construct(py: Python, source: PyAny | undefined, base: PyAny | undefined): Task<PyInt> {
  if (!source) return base ? fail("TypeError", "int() missing string argument") : py.int(0);
  if (!base) return yield* toInt(source);
  const radix = yield* asSize(base, "clamp");
  if (radix !== 0 && (radix < 2 || radix > 36)) fail("ValueError", "int() base must be >= 2 and <= 36, or 0");
  if (!(source instanceof PyStr || source instanceof PyBytes || source instanceof PyByteArray)) {
    fail("TypeError", "int() can't convert non-string with explicit base");
  }
  return yield* intFromText(source, radix);
}

function isLittleEndian(order: PyAny | undefined, method: string): boolean {
  const name = order ? strArgument(order, `${method}() argument 'byteorder'`).text : "big";
  if (name !== "little" && name !== "big") fail("ValueError", "byteorder must be either 'little' or 'big'");
  return name === "little";
}

export const INT = defineBuiltin<PyInt>({
  ...INT_LAYOUT,
  slots: {
    *tp_new(py, type, values, keywords) {
      const [source, base] = bindArguments(py, "int", ["x", "/", "base"], 0, values, keywords);
      const result = yield* construct(py, source, base);
      return type === py.types.int ? result : newInt(py, result.value, type);
    },
    tp_repr: (py, self) => py.str(reprInteger(self.value)),
    tp_hash: (_py, self) => hashInt(self.value),
    tp_richcompare: (py, self, other, operator) =>
      other instanceof PyInt
        ? py.bool(ordered(operator, signOfDifference(self.value, other.value)))
        : py.NotImplemented,
    nb_add: arithmetic((left, right) => left + right),
    nb_subtract: arithmetic((left, right) => left - right),
    nb_multiply: arithmetic(integer.multiply),
    nb_floor_divide: arithmetic((left, right) => integer.floorDivmod(left, right)[0]),
    nb_remainder: arithmetic((left, right) =>
      right === 0n ? fail("ZeroDivisionError", "integer modulo by zero") : integer.floorDivmod(left, right)[1],
    ),
    nb_divmod: binary((py, left, right) => py.tuple(integer.floorDivmod(left, right).map((part) => py.int(part)))),
    nb_true_divide: binary((py, left, right) => py.float(integer.trueDivide(left, right))),
    nb_lshift: arithmetic(integer.shiftLeft),
    nb_rshift: arithmetic(integer.shiftRight),
    nb_and: arithmetic((left, right) => left & right),
    nb_or: arithmetic((left, right) => left | right),
    nb_xor: arithmetic((left, right) => left ^ right),
    nb_power(py, base, exponent, modulus) {
      if (!(base instanceof PyInt && exponent instanceof PyInt)) return py.NotImplemented;
      if (modulus instanceof PyInt) return py.int(integer.modularPower(base.value, exponent.value, modulus.value));
      if (given(modulus)) return py.NotImplemented;
      if (exponent.value >= 0n) return py.int(integer.integerPower(base.value, exponent.value));
      return powerOfFloats(py, integer.integerToFloat(base.value), integer.integerToFloat(exponent.value));
    },
    nb_negative: (py, self) => py.int(-self.value),
    nb_positive: exact,
    nb_absolute: (py, self) => (self.value < 0n ? py.int(-self.value) : exact(py, self)),
    nb_invert: (py, self) => py.int(~self.value),
    nb_bool: (_py, self) => self.value !== 0n,
    nb_int: exact,
    nb_index: exact,
    nb_float: (py, self) => py.float(integer.integerToFloat(self.value)),
  },
  methods: {
    bit_length: noArgs((py, self) => py.int(bitLength(self.value))),
    ...since<PyInt>(10, { bit_count: noArgs((py, self) => py.int(integer.bitCount(self.value))) }),
    ...since(12, { is_integer: noArgs((py) => py.True) }),
    conjugate: noArgs(exact),
    as_integer_ratio: noArgs((py, self) => py.tuple([exact(py, self), py.int(1)])),
    to_bytes: withKeywords(["length", "byteorder", "*", "signed"], 0, function* (py, self, [length, order, signed]) {
      const size = yield* sizeOr(length, 1);
      const littleEndian = isLittleEndian(order, "to_bytes");
      if (size < 0) fail("ValueError", "length argument must be non-negative");
      return py.bytes(integer.integerToBytes(self.value, size, littleEndian, yield* isTrue(signed ?? py.False)));
    }),
    from_bytes: classMethod(
      withKeywords(["bytes", "byteorder", "*", "signed"], 1, function* (py, type, [first, order, signed]) {
        const littleEndian = isLittleEndian(order, "from_bytes");
        const source = required(first);
        const bytes = ((yield* bytesFromMethod(source)) ?? (yield* bytesFromObject(source))).bytes();
        const result = py.int(integer.integerFromBytes(bytes, littleEndian, yield* isTrue(signed ?? py.False)));
        return type === py.types.int ? result : yield* call(type, [result]);
      }),
    ),
    __trunc__: noArgs(exact),
    __floor__: noArgs(exact),
    __ceil__: noArgs(exact),
    __round__: positional(0, 1, function* (py, self, [places]) {
      return places ? py.int(integer.roundInteger(self.value, (yield* index(places)).value)) : exact(py, self);
    }),
    __format__: formatMethod(formatInteger),
    __getnewargs__: noArgs((py, self) => py.tuple([exact(py, self)])),
    __sizeof__: noArgs((py, { value }) => {
      const digits = value === 0n && py.minor < 11 ? 0 : Math.ceil(value.toString(2).replace("-", "").length / 30);
      return py.int(py.types.object.basicsize + 8 + 4 * digits);
    }),
  },
  getsets: {
    real: { get: exact },
    imag: { get: (py) => py.int(0) },
    numerator: { get: exact },
    denominator: { get: (py) => py.int(1) },
  },
});

function logical(operate: (left: bigint, right: bigint) => bigint) {
  return (py: Python, left: PyAny, right: PyAny): PyAny => {
    if (!(left instanceof PyInt && right instanceof PyInt)) return py.NotImplemented;
    const result = operate(left.value, right.value);
    return left.type === py.types.bool && right.type === py.types.bool ? py.bool(result !== 0n) : py.int(result);
  };
}

export const BOOL = defineBuiltin<PyInt>({
  ...BOOL_LAYOUT,
  base: INT,
  slots: {
    *tp_new(py, _type, values, keywords) {
      checkPositional(py, "bool", values, 0, 1, keywords);
      return py.bool(yield* isTrue(values[0] ?? py.False));
    },
    tp_repr: (py, self) => py.intern(self.value === 0n ? "False" : "True"),
    nb_and: logical((left, right) => left & right),
    nb_or: logical((left, right) => left | right),
    nb_xor: logical((left, right) => left ^ right),
  },
});
