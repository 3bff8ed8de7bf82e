import type { HostCall } from "../machine";
import { copySign, isNegative, libraryPower } from "../objects";
import { EDOM, ERANGE } from "./errno";
import { binaryExponent, fusedMultiplyAdd, hypotenuse, LEAST_NORMAL, nextAfter, scale } from "./floats";
import { type FunctionTable, type LibcFunction, plain } from "./library";

type Real = (...values: number[]) => number;

function roundAway(x: number): number {
  return copySign(Math.round(Math.abs(x)), x);
}

function roundEven(x: number): number {
  return Math.abs(x % 1) === 0.5 ? copySign(2 * Math.round(x / 2), x) : Math.round(x);
}

function remainder(x: number, y: number): number {
  const divisor = Math.abs(y);
  let rest = Math.abs(x % (2 * divisor));
  if (rest > divisor / 2) {
    rest -= divisor;
    if (rest >= divisor / 2) rest -= divisor;
  }
  return isNegative(x) ? -rest : rest;
}

const ignoringNaN =
  (pick: Real): Real =>
  (x, y) =>
    Number.isNaN(x) ? y : Number.isNaN(y) ? x : pick(x, y);

/** Each also has a `float` form, whose name ends in `f`. */
const REAL_FUNCTIONS: Readonly<Record<string, Real>> = {
  fabs: Math.abs,
  floor: Math.floor,
  ceil: Math.ceil,
  trunc: Math.trunc,
  round: roundAway,
  rint: roundEven,
  nearbyint: roundEven,
  sqrt: Math.sqrt,
  cbrt: Math.cbrt,
  hypot: hypotenuse,
  pow: libraryPower,
  exp: (x) => (x === 1 ? Math.E : Math.exp(x)),
  exp2: (x) => libraryPower(2, x),
  expm1: Math.expm1,
  log: Math.log,
  log2: Math.log2,
  log10: Math.log10,
  log1p: Math.log1p,
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  asin: Math.asin,
  acos: Math.acos,
  atan: Math.atan,
  atan2: Math.atan2,
  sinh: Math.sinh,
  cosh: Math.cosh,
  tanh: Math.tanh,
  asinh: Math.asinh,
  acosh: Math.acosh,
  atanh: Math.atanh,
  fmod: (x, y) => x % y,
  remainder,
  fma: fusedMultiplyAdd,
  fmin: ignoringNaN(Math.min),
  fmax: ignoringNaN(Math.max),
  fdim: (x, y) => (x <= y ? 0 : x - y),
  copysign: copySign,
  ldexp: scale,
  scalbn: scale,
  logb: (x) => (x === 0 || !Number.isFinite(x) ? Math.log(Math.abs(x)) : binaryExponent(x)),
};

/** Those whose result is zero only by underflow, unless their first argument is zero. */
const UNDERFLOWING: ReadonlySet<string> = new Set(["exp", "exp2", "pow", "ldexp", "scalbn"]);

function real(name: string, compute: Real, round: Real): LibcFunction {
  return plain((libc, ...values) => {
    const result = round(compute(...values));
    if (Number.isNaN(result)) return values.some(Number.isNaN) ? result : libc.fail(EDOM, result);
    const outOfRange = result === 0 ? UNDERFLOWING.has(name) && values[0] !== 0 : !Number.isFinite(result);
    return outOfRange && values.every(Number.isFinite) ? libc.fail(ERANGE, result) : result;
  });
}

function toLong(round: Real): LibcFunction {
  return plain((_, x) => (Math.abs(x) < 2 ** 63 ? round(x) : -(2 ** 63)));
}

function functionsOfSize(size: 4 | 8): [string, LibcFunction][] {
  const round = size === 4 ? Math.fround : Number;
  const table: FunctionTable = {
    ...Object.fromEntries(Object.entries(REAL_FUNCTIONS).map(([name, compute]) => [name, real(name, compute, round)])),
    lround: toLong(roundAway),
    llround: toLong(roundAway),
    lrint: toLong(roundEven),
    llrint: toLong(roundEven),
    nan: () => Number.NaN,
    nextafter: plain((_, from, toward) => nextAfter(from, toward, size)),
    ilogb: plain((_, x) => (Math.abs(x) === Infinity ? 2 ** 31 - 1 : x ? binaryExponent(x) : -(2 ** 31))),
    frexp: plain(({ memory }, x, power) => {
      const exponent = x === 0 || !Number.isFinite(x) ? 0 : binaryExponent(x) + 1;
      memory.writeInt(power, 4, exponent);
      return scale(x, -exponent);
    }),
    modf: plain(({ memory }, x, whole) => {
      memory.writeFloat(whole, size, Math.trunc(x));
      return Math.abs(x) === Infinity ? copySign(0, x) : x % 1;
    }),
    isnan: plain((_, x) => Number(Number.isNaN(x))),
    isinf: plain((_, x) => (Math.abs(x) === Infinity ? Math.sign(x) : 0)),
    finite: plain((_, x) => Number(Number.isFinite(x))),
  };
  return Object.entries(table).map(([name, body]) => [size === 4 ? `${name}f` : name, body]);
}

const FP = { nan: 0, infinite: 1, zero: 2, subnormal: 3, normal: 4 } as const;

function classify(call: HostCall, index: number): number {
  const magnitude = Math.abs(Number(call.arguments[index]));
  const type = call.types[index];
  if (!Number.isFinite(magnitude)) return Number.isNaN(magnitude) ? FP.nan : FP.infinite;
  if (magnitude === 0) return FP.zero;
  return magnitude < LEAST_NORMAL[type?.kind === "float" && type.size === 4 ? 4 : 8] ? FP.subnormal : FP.normal;
}

/** The order of the first five arguments of `__builtin_fpclassify`. */
const BUILTIN_CLASSES: readonly number[] = [FP.nan, FP.infinite, FP.normal, FP.subnormal, FP.zero];

export const MATH_FUNCTIONS: FunctionTable = {
  ...Object.fromEntries([...functionsOfSize(8), ...functionsOfSize(4)]),
  isinf_sign: plain((_, x) => (Math.abs(x) === Infinity ? Math.sign(x) : 0)),
  isfinite: plain((_, x) => Number(Number.isFinite(x))),
  isnormal: (_, call) => Number(classify(call, 0) === FP.normal),
  signbit: plain((_, x) => Number(isNegative(x))),
  fpclassify: (_, call) => classify(call, 0),
  __builtin_fpclassify: (_, call) => call.arguments[BUILTIN_CLASSES.indexOf(classify(call, 5))],
  isgreater: plain((_, x, y) => Number(x > y)),
  isgreaterequal: plain((_, x, y) => Number(x >= y)),
  isless: plain((_, x, y) => Number(x < y)),
  islessequal: plain((_, x, y) => Number(x <= y)),
  islessgreater: plain((_, x, y) => Number(x < y || x > y)),
  isunordered: plain((_, x, y) => Number(Number.isNaN(x) || Number.isNaN(y))),
};
