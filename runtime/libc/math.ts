// `math.h`, in `float`, `double` and `long double`.
import {
  compareExact,
  decodeFloat,
  type Exact,
  encodeFloat,
  exact,
  type FloatSize,
  hasSignBit,
  orderOf,
  roundTo,
  shift,
  standIn,
  subtract,
  toNumber,
  truncate,
} from "../c/exact";
import { isSoftwareFloat } from "../c/software-floats";
import { type Address, type CValue, type HostCall, Unsupported } from "../machine";
import { ELEMENTARY } from "../objects/builtins/pure/elementary";
import { LIBRARY_MATH } from "../objects/builtins/pure/library-math";
import { EDOM, ERANGE } from "./errno";
import { divideWhole, EXACT_FUNCTIONS, isFiniteValue, isNaNValue, isSubnormal, nextAfter, withSign } from "./floats";
import type { FunctionTable, Libc, LibcFunction } from "./library";
import { SPECIAL_FUNCTIONS } from "./special-functions";

type Compute<T> = (x: T, y: T, z: T) => T;

export const SUFFIXES: Readonly<Record<FloatSize, string>> = { 4: "f", 8: "", 16: "l" };
export const FLOAT_SIZES: readonly FloatSize[] = [4, 8, 16];
/** In steps. */
const COST = { double: 60, software: 400 };

function operand(call: HostCall, index: number): Exact {
  const [value, type] = [call.arguments[index] as number | bigint, call.types[index]];
  return type && isSoftwareFloat(type) ? decodeFloat(BigInt(value), type.size) : exact(value ?? 0);
}

/** As the machine takes a floating result. */
export function floatResult(value: Exact, size: FloatSize): CValue {
  return size === 16 ? encodeFloat(value, size) : toNumber(value, size);
}

export function writeFloat({ memory }: Libc, address: Address, value: Exact, size: FloatSize): void {
  const bits = encodeFloat(value, size);
  memory.writeInt(address, size === 4 ? 4 : 8, BigInt.asIntN(64, bits));
  if (size === 16) memory.writeInt(address + 8, 8, bits >> 64n);
}

/** What JavaScript computes for a `float` or a `double`, much faster. */
const QUICK: Readonly<Record<string, Compute<number>>> = {
  ...LIBRARY_MATH,
  fabs: Math.abs,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: (x) => Math.sign(x) * Math.round(Math.abs(x)),
  sqrt: Math.sqrt,
  fmod: (x, y) => x % y,
  fmin: (x, y) => (Number.isNaN(x) || y < x ? y : x),
  fmax: (x, y) => (Number.isNaN(x) || y > x ? y : x),
};

/** Those whose result is zero only by underflow, unless their first argument is zero. */
const UNDERFLOWING = /^(exp2?|pow|ldexp|scalbl?n|erfc|tgamma)$/;

/** The numbers need only be of the right class: zero, finite, infinite or NaN. */
function setErrno(libc: Libc, name: string, result: number, values: readonly number[]): void {
  if (Number.isNaN(result)) {
    if (!values.some(Number.isNaN)) libc.fail(EDOM, 0);
    return;
  }
  const outOfRange = result === 0 ? values[0] !== 0 && UNDERFLOWING.test(name) : !Number.isFinite(result);
  if (outOfRange && values.every(Number.isFinite)) libc.fail(ERANGE, 0);
}

function real(name: string, compute: Compute<Exact>, size: FloatSize): LibcFunction {
  const quick = size === 16 ? undefined : QUICK[name];
  return (libc, call) => {
    libc.machine.charge(quick ? COST.double : COST.software);
    if (quick) {
      const values = call.arguments.map(Number) as [number, number, number];
      const result = size === 4 ? Math.fround(quick(...values)) : quick(...values);
      setErrno(libc, name, result, values);
      return result;
    }
    const values = call.arguments.map((_, index) => operand(call, index)) as [Exact, Exact, Exact];
    const result = roundTo(compute(...values), size);
    setErrno(libc, name, standIn(result), values.map(standIn));
    return floatResult(result, size);
  };
}

function ofOne(body: (x: Exact, libc: Libc, pointer: Address) => CValue | boolean): LibcFunction {
  return (libc, call) => {
    const result = body(operand(call, 0), libc, Number(call.arguments[1]));
    return typeof result === "boolean" ? Number(result) : result;
  };
}

function toLong(round: (x: Exact) => Exact): LibcFunction {
  return ofOne((x) => {
    const whole = round(x);
    if (whole === 0) return 0;
    return typeof whole !== "number" && orderOf(whole) < 63 ? truncate(whole) : -(2n ** 63n);
  });
}

const isInfinite = ofOne((x) => (isFiniteValue(x) || isNaNValue(x) ? 0 : standIn(x) > 0 ? 1 : -1));

function functionsOfSize(size: FloatSize): [string, LibcFunction][] {
  const next: Compute<Exact> = (from, toward) => nextAfter(from, toward, size);
  const reals = { ...EXACT_FUNCTIONS, ...ELEMENTARY, ...SPECIAL_FUNCTIONS, nextafter: next, nexttoward: next };
  const table: FunctionTable = {
    ...Object.fromEntries(Object.entries(reals).map(([name, compute]) => [name, real(name, compute, size)])),
    lround: toLong(EXACT_FUNCTIONS.round),
    llround: toLong(EXACT_FUNCTIONS.round),
    lrint: toLong(EXACT_FUNCTIONS.rint),
    llrint: toLong(EXACT_FUNCTIONS.rint),
    nan: () => floatResult(Number.NaN, size),
    ilogb: ofOne((x) => (typeof x !== "number" ? orderOf(x) : Math.abs(x) === Infinity ? 2 ** 31 - 1 : -(2 ** 31))),
    frexp: ofOne((x, { memory }, power) => {
      const exponent = typeof x === "number" ? 0 : orderOf(x) + 1;
      memory.writeInt(power, 4, exponent);
      return floatResult(shift(x, -exponent), size);
    }),
    modf: ofOne((x, libc, address) => {
      const whole = EXACT_FUNCTIONS.trunc(x);
      writeFloat(libc, address, whole, size);
      return floatResult(withSign(isFiniteValue(x) || isNaNValue(x) ? subtract(x, whole) : 0, x), size);
    }),
    remquo({ memory }, call) {
      const { quotient, rest } = divideWhole(operand(call, 0), operand(call, 1), true);
      memory.writeInt(Number(call.arguments[2]), 4, quotient % 8n);
      return floatResult(rest, size);
    },
    isnan: ofOne(isNaNValue),
    isinf: isInfinite,
    finite: ofOne(isFiniteValue),
  };
  return Object.entries(table).map(([name, body]) => [name + SUFFIXES[size], body]);
}

const FP = { nan: 0, infinite: 1, zero: 2, subnormal: 3, normal: 4 } as const;

function classify(call: HostCall, index: number): number {
  const [x, type] = [operand(call, index), call.types[index]];
  if (typeof x === "number") return Number.isNaN(x) ? FP.nan : x === 0 ? FP.zero : FP.infinite;
  return isSubnormal(x, type?.kind === "float" && type.size !== 2 ? type.size : 8) ? FP.subnormal : FP.normal;
}

/** The order of the first five arguments of `__builtin_fpclassify`. */
const BUILTIN_CLASSES: readonly number[] = [FP.nan, FP.infinite, FP.normal, FP.subnormal, FP.zero];

function ordering(test: (order: number) => boolean): LibcFunction {
  return (_, call) => Number(test(compareExact(operand(call, 0), operand(call, 1))));
}

export const MATH_FUNCTIONS: FunctionTable = {
  ...Object.fromEntries(FLOAT_SIZES.flatMap(functionsOfSize)),
  isinf_sign: isInfinite,
  isfinite: ofOne(isFiniteValue),
  isnormal: (_, call) => Number(classify(call, 0) === FP.normal),
  signbit: ofOne(hasSignBit),
  fpclassify: (_, call) => classify(call, 0),
  __builtin_fpclassify: (_, call) => call.arguments[BUILTIN_CLASSES.indexOf(classify(call, 5))],
  isgreater: ordering((order) => order > 0),
  isgreaterequal: ordering((order) => order >= 0),
  isless: ordering((order) => order < 0),
  islessequal: ordering((order) => order <= 0),
  islessgreater: ordering((order) => order < 0 || order > 0),
  isunordered: ordering(Number.isNaN),
  // Rounding is always to the nearest.
  fegetround: () => 0,
  fesetround(_, { arguments: [mode] }) {
    if (mode !== 0) throw new Unsupported("Rounding other than to the nearest is not modelled.");
    return 0;
  },
};
