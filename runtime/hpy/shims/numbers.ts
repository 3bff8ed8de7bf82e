import {
  asDouble,
  type BinaryOperator,
  badArgument,
  binaryOp,
  C_OPERATORS,
  type Conversion,
  exactInteger,
  index,
  inPlaceOp,
  integerToFloat,
  isNumber,
  LONG,
  LONG_LONG,
  MASK,
  PyInt,
  power,
  raising,
  SIZE,
  SSIZE,
  toFloat,
  toInt,
  toInt32,
  toInteger,
  toUInt32,
  UNSIGNED_LONG,
  UNSIGNED_LONG_LONG,
  type UnaryOperator,
  unaryOp,
} from "../../objects";
import { CHECKED, OBJECT, OPTIONAL, REQUIRED, VALUE, WIDE } from "./parameters";
import { leaf, named, type Shim, type Shims, shim } from "./shim";

const binary = (operator: BinaryOperator): Shim => shim([OBJECT, OBJECT], (_, a, b) => binaryOp(operator, a, b));
const inPlace = (operator: BinaryOperator): Shim => shim([OBJECT, OBJECT], (_, a, b) => inPlaceOp(operator, a, b));
const unary = (operator: UnaryOperator): Shim => shim([CHECKED], (_, operand) => unaryOp(operator, operand));
const converting = (conversion: Conversion): Shim => shim([REQUIRED], (_, object) => toInteger(object, conversion));

export const NUMBERS: Shims = {
  ...Object.fromEntries(
    Object.entries(C_OPERATORS).flatMap(([name, operator]) => [
      [`HPy_${name}`, binary(operator)],
      [`HPy_InPlace${name}`, inPlace(operator)],
    ]),
  ),
  HPy_Divmod: binary("divmod"),
  HPy_Power: shim([OBJECT, OBJECT, OBJECT], (_, base, exponent, modulus) => power(base, exponent, modulus)),
  HPy_InPlacePower: shim([OBJECT, OBJECT, OBJECT], (_, base, exponent, modulus) =>
    power(base, exponent, modulus, true),
  ),
  HPy_Negative: unary("-"),
  HPy_Positive: unary("+"),
  HPy_Absolute: unary("abs"),
  HPy_Invert: unary("~"),
  HPy_Index: shim([CHECKED], function* ({ py }, object) {
    const integer = yield* index(object);
    return py.minor >= 10 && integer.type !== py.types.int ? py.int(integer.value) : integer;
  }),
  HPy_Long: shim([CHECKED], (_, object) => toInt(object)),
  HPy_Float: shim([CHECKED], (_, object) => toFloat(object)),
  HPyNumber_Check: leaf([OPTIONAL], (_, object) => object !== undefined && isNumber(object)),

  ...named(
    "HPyBool_FromBool HPyBool_FromLong",
    leaf([VALUE], ({ py }, value) => (value === 0 ? py.False : py.True)),
  ),
  HPyFloat_FromDouble: shim([VALUE], ({ py }, value) => py.float(value)),
  HPyFloat_AsDouble: shim([OPTIONAL], ({ py }, object) => {
    if (!object) throw badArgument(py);
    return asDouble(object);
  }),

  ...named(
    "HPyLong_FromInt32_t HPyLong_FromUInt32_t HPyLong_FromInt64_t HPyLong_FromUInt64_t HPyLong_FromSize_t HPyLong_FromSsize_t",
    shim([WIDE], ({ py }, value) => py.int(value)),
  ),
  ...named(
    "HPyLong_FromLong HPyLong_FromUnsignedLong HPyLong_FromLongLong HPyLong_FromUnsignedLongLong",
    shim([WIDE], ({ py }, value) => py.int(value)),
  ),
  ...named("HPyLong_AsLong HPyLong_AsLongLong HPyLong_AsInt64_t", converting(LONG_LONG)),
  ...named("HPyLong_AsUnsignedLong HPyLong_AsUnsignedLongLong HPyLong_AsUInt64_t", converting(UNSIGNED_LONG_LONG)),
  ...named(
    "HPyLong_AsUnsignedLongMask HPyLong_AsUnsignedLongLongMask HPyLong_AsUInt64_tMask HPyLong_AsUInt32_tMask",
    converting(MASK),
  ),
  HPyLong_AsSize_t: converting(SIZE),
  HPyLong_AsSsize_t: converting(SSIZE),
  HPyLong_AsInt32_t: shim([REQUIRED], (_, object) => toInt32(object)),
  HPyLong_AsUInt32_t: shim([OPTIONAL], ({ py }, object) => toUInt32(object ?? py.None)),
  HPyLong_AsVoidPtr: shim([OBJECT], (_, object) =>
    toInteger(object, object instanceof PyInt && object.value < 0n ? LONG : UNSIGNED_LONG),
  ),
  HPyLong_AsDouble: shim([REQUIRED], ({ py }, object) => raising(py, () => integerToFloat(exactInteger(object)))),
};
