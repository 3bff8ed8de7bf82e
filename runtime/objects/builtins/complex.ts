import type { Task } from "../../machine/task";
import {
  bindArguments,
  hashAddress,
  hashFloat,
  noArgs,
  type PyAny,
  PyFloat,
  PyInt,
  PyStr,
  type PyType,
  type Python,
  reprText,
} from "../core";
import { PyComplex } from "./complex-storage";
import { complexFromMethod, isNumber, toFloat } from "./conversions";
import { defineBuiltin, notModelled, since } from "./define";
import { binarySlots, formatMethod, signOfDifference } from "./numbers";
import { given, pointsOf } from "./operands";
import {
  type Complex,
  complexMagnitude,
  complexPower,
  complexProduct,
  complexQuotient,
  parseComplex,
  reprComplex,
} from "./pure/complex";
import { fail } from "./pure/failure";
import { formatComplex } from "./pure/format-spec";
import { hashComplexParts } from "./pure/hash";
import { integerToFloat } from "./pure/integer";
import { numeralOf } from "./pure/number-text";

export function newComplex(py: Python, value: Complex, type?: PyType): PyComplex {
  const complex = py.create<PyComplex>(COMPLEX, type);
  complex.value = value;
  return complex;
}

/** From 3.10, a NaN hashes as the object that holds it. */
export function hashPart(owner: PyAny, value: number): bigint {
  return Number.isNaN(value) && owner.py.minor >= 10 ? hashAddress(owner.address) : hashFloat(value);
}

const binary = binarySlots((value): Complex | undefined => {
  if (value instanceof PyComplex) return value.value;
  if (value instanceof PyInt) return { real: integerToFloat(value.value), imag: 0 };
  return value instanceof PyFloat ? { real: value.value, imag: 0 } : undefined;
});
const arithmetic = (operate: (left: Complex, right: Complex) => Complex) =>
  binary((py, left, right) => newComplex(py, operate(left, right)));
const power = arithmetic(complexPower);

function exact(py: Python, self: PyComplex): PyComplex {
  return self.type === py.types.complex ? self : newComplex(py, self.value);
}

/** A real number has no imaginary part at all, so that adding it cannot change the sign of a zero. */
function* partsOf(value: PyAny): Task<{ real: number; imag?: number }> {
  return value instanceof PyComplex ? value.value : { real: (yield* toFloat(value)).value };
}

function* construct(first: PyAny, second: PyAny | undefined): Task<Complex> {
  if (first instanceof PyStr) {
    if (second) fail("TypeError", "complex() can't take second arg if first is a string");
    const parsed = parseComplex(numeralOf(pointsOf(first)));
    return parsed ?? fail("ValueError", `could not convert string to complex: ${yield* reprText(first)}`);
  }
  if (second instanceof PyStr) fail("TypeError", "complex() second arg can't be a string");
  const source = (yield* complexFromMethod(first)) ?? first;
  if (!isNumber(source)) {
    fail("TypeError", `complex() first argument must be a string or a number, not '${source.typeName}'`);
  }
  if (second && !isNumber(second)) {
    fail("TypeError", `complex() second argument must be a number, not '${second.typeName}'`);
  }
  const left = yield* partsOf(source);
  if (!second) return { real: left.real, imag: left.imag ?? 0 };
  const right = yield* partsOf(second);
  return { real: left.real - (right.imag ?? 0), imag: right.real + (left.imag ?? -0) };
}

export const COMPLEX = defineBuiltin<PyComplex>({
  name: "complex",
  storage: PyComplex,
  struct: "PyComplexObject",
  subclassable: true,
  slots: {
    *tp_new(py, type, values, keywords): Task<PyAny> {
      const [real, imag] = bindArguments(py, "complex", ["real", "imag"], 0, values, keywords);
      if (real?.type === type && type === py.types.complex && !imag) return real;
      return newComplex(py, yield* construct(real ?? py.int(0), imag), type);
    },
    tp_repr: (py, self) => py.str(reprComplex(self.value)),
    tp_hash: (_py, self) => hashComplexParts(hashPart(self, self.value.real), hashPart(self, self.value.imag)),
    tp_richcompare(py, self, other, operator) {
      if (operator !== "==" && operator !== "!=") return py.NotImplemented;
      const { real, imag } = self.value;
      const verdict = (equal: boolean): PyAny => py.bool(equal === (operator === "=="));
      if (other instanceof PyComplex) return verdict(real === other.value.real && imag === other.value.imag);
      if (other instanceof PyFloat) return verdict(imag === 0 && real === other.value);
      if (!(other instanceof PyInt)) return py.NotImplemented;
      return verdict(imag === 0 && !Number.isNaN(real) && signOfDifference(real, other.value) === 0);
    },
    nb_add: arithmetic((left, right) => ({ real: left.real + right.real, imag: left.imag + right.imag })),
    nb_subtract: arithmetic((left, right) => ({ real: left.real - right.real, imag: left.imag - right.imag })),
    nb_multiply: arithmetic(complexProduct),
    nb_true_divide: arithmetic(
      (left, right) => complexQuotient(left, right) ?? fail("ZeroDivisionError", "complex division by zero"),
    ),
    nb_power: (py, base, exponent, modulus) =>
      given(modulus) ? fail("ValueError", "complex modulo") : power(py, base, exponent),
    nb_negative: (py, { value }) => newComplex(py, { real: -value.real, imag: -value.imag }),
    nb_positive: exact,
    nb_absolute: (py, self) => py.float(complexMagnitude(self.value)),
    nb_bool: (_py, { value }) => value.real !== 0 || value.imag !== 0,
  },
  methods: {
    conjugate: noArgs((py, { value }) => newComplex(py, { real: value.real, imag: -value.imag })),
    ...since(11, { __complex__: noArgs(exact) }),
    ...since(14, notModelled("complex", "from_number")),
    __format__: formatMethod(formatComplex),
    __getnewargs__: noArgs((py, { value }) => py.tuple([py.float(value.real), py.float(value.imag)])),
  },
  getsets: {
    real: { get: (py, self) => py.float(self.value.real) },
    imag: { get: (py, self) => py.float(self.value.imag) },
  },
});
