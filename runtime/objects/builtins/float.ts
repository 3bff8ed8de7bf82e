import {
  asSize,
  call,
  checkPositional,
  classMethod,
  FLOAT_LAYOUT,
  newFloat,
  noArgs,
  oneArg,
  ordered,
  type PyAny,
  PyFloat,
  PyInt,
  PyStr,
  type Python,
  positional,
} from "../core";
import { hashPart, newComplex } from "./complex";
import { toFloat } from "./conversions";
import { defineBuiltin, notModelled, since } from "./define";
import { binarySlots, formatMethod, signOfDifference } from "./numbers";
import { given } from "./operands";
import { complexPower } from "./pure/complex";
import { fail } from "./pure/failure";
import { floatDivmod, floatPower, floatToInteger, integerRatio, roundFloat, roundToInteger } from "./pure/float";
import { floatFromHex, floatToHex, reprFloat } from "./pure/float-text";
import { formatFloat } from "./pure/format-spec";
import { integerToFloat } from "./pure/integer";

const binary = binarySlots((value) => {
  if (value instanceof PyFloat) return value.value;
  return value instanceof PyInt ? integerToFloat(value.value) : undefined;
});

function divisor(value: number, complaint: string): number {
  return value === 0 ? fail("ZeroDivisionError", complaint) : value;
}

function exact(py: Python, self: PyFloat): PyFloat {
  return self.type === py.types.float ? self : py.float(self.value);
}

export function powerOfFloats(py: Python, base: number, exponent: number): PyAny {
  const result = floatPower(base, exponent);
  if (result !== undefined) return py.float(result);
  return newComplex(py, complexPower({ real: base, imag: 0 }, { real: exponent, imag: 0 }));
}

const power = binary(powerOfFloats);

export const FLOAT = defineBuiltin<PyFloat>({
  ...FLOAT_LAYOUT,
  slots: {
    *tp_new(py, type, values, keywords) {
      // A subclass with an `__init__` of its own may take keywords.
      const ownInit = type.slotPointer("tp_init") !== py.types.float.slotPointer("tp_init");
      checkPositional(py, "float", values, 0, 1, ownInit ? undefined : keywords);
      const result = values[0] ? yield* toFloat(values[0]) : py.float(0);
      return type === py.types.float ? result : newFloat(py, result.value, type);
    },
    tp_repr: (py, self) => py.str(reprFloat(self.value)),
    tp_hash: (_py, self) => hashPart(self, self.value),
    tp_richcompare(py, self, other, operator) {
      if (!(other instanceof PyFloat || other instanceof PyInt)) return py.NotImplemented;
      if (Number.isNaN(self.value) || Number.isNaN(other.value)) return py.bool(operator === "!=");
      return py.bool(ordered(operator, signOfDifference(self.value, other.value)));
    },
    nb_add: binary((py, left, right) => py.float(left + right)),
    nb_subtract: binary((py, left, right) => py.float(left - right)),
    nb_multiply: binary((py, left, right) => py.float(left * right)),
    nb_true_divide: binary((py, left, right) => py.float(left / divisor(right, "float division by zero"))),
    nb_floor_divide: binary((py, left, right) =>
      py.float(floatDivmod(left, divisor(right, "float floor division by zero"))[0]),
    ),
    nb_remainder: binary((py, left, right) => py.float(floatDivmod(left, divisor(right, "float modulo"))[1])),
    nb_divmod: binary((py, left, right) =>
      py.tuple(floatDivmod(left, divisor(right, "float divmod()")).map((part) => py.float(part))),
    ),
    nb_power(py, base, exponent, modulus) {
      if (given(modulus)) fail("TypeError", "pow() 3rd argument not allowed unless all arguments are integers");
      return power(py, base, exponent);
    },
    nb_negative: (py, self) => py.float(-self.value),
    nb_positive: exact,
    nb_absolute: (py, self) => py.float(Math.abs(self.value)),
    nb_bool: (_py, self) => self.value !== 0,
    nb_int: (py, self) => py.int(floatToInteger(self.value)),
    nb_float: exact,
  },
  methods: {
    conjugate: noArgs(exact),
    is_integer: noArgs((py, self) => py.bool(Number.isInteger(self.value))),
    as_integer_ratio: noArgs((py, self) => py.tuple(integerRatio(self.value).map((part) => py.int(part)))),
    hex: noArgs((py, self) => py.str(floatToHex(self.value))),
    fromhex: classMethod(
      oneArg((py, type, text) => {
        if (!(text instanceof PyStr)) fail("TypeError", "bad argument type for built-in operation");
        const result = py.float(floatFromHex(text.text));
        return type === py.types.float ? result : call(type, [result]);
      }),
    ),
    __trunc__: noArgs((py, self) => py.int(floatToInteger(self.value))),
    __floor__: noArgs((py, self) => py.int(floatToInteger(Math.floor(self.value)))),
    __ceil__: noArgs((py, self) => py.int(floatToInteger(Math.ceil(self.value)))),
    __round__: positional(0, 1, function* (py, self, [places]) {
      if (!given(places)) return py.int(roundToInteger(self.value));
      return py.float(roundFloat(self.value, yield* asSize(places, "clamp")));
    }),
    __format__: formatMethod(formatFloat),
    __getnewargs__: noArgs((py, self) => py.tuple([py.float(self.value)])),
    ...since(14, notModelled("float", "from_number")),
    ...notModelled("float", "__getformat__"),
  },
  getsets: { real: { get: exact }, imag: { get: (py) => py.float(0) } },
});
