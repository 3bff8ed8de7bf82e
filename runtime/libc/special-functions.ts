// The error and gamma functions, by their series.
import {
  absolute,
  add,
  compareExact,
  divide,
  type Exact,
  exact,
  hasSignBit,
  multiply,
  negate,
  orderOf,
  roundAt,
  shift,
  squareRoot,
  subtract,
  toNumber,
} from "../c/exact";
import { ELEMENTARY, isWhole, ONE, PI } from "../objects/builtins/pure/elementary";

const { exp, log, sin } = ELEMENTARY;
const KEPT_BITS = 150;
const trimmed = (x: Exact): Exact => (typeof x === "number" ? x : roundAt(x, orderOf(x) - KEPT_BITS));
const gaussian = (x: Exact): Exact => divide(exp(negate(multiply(x, x))), squareRoot(PI));

/** Below this the series for `erf` is short, and above it the continued fraction for `erfc` is. */
const CROSSOVER = 4;

function erf(x: Exact): Exact {
  if (!(Math.abs(toNumber(x)) < CROSSOVER)) return subtract(ONE, erfc(x));
  const ratio = shift(multiply(x, x), 1);
  let sum = x;
  for (let [term, k] = [x, 3]; k < 240; k += 2) {
    term = trimmed(divide(multiply(term, ratio), exact(k)));
    sum = trimmed(add(sum, term));
  }
  return shift(multiply(sum, gaussian(x)), 1);
}

function erfc(x: Exact): Exact {
  if (Math.abs(toNumber(x)) < CROSSOVER) return subtract(ONE, erf(x));
  if (hasSignBit(x)) return subtract(exact(2), erfc(negate(x)));
  let denominator = x;
  for (let k = 80; k > 0; k--) denominator = trimmed(add(x, divide(exact(k / 2), denominator)));
  return divide(gaussian(x), denominator);
}

/** The coefficients of Stirling's series, as fractions. */
const STIRLING = [
  [1, 12],
  [-1, 360],
  [1, 1260],
  [-1, 1680],
  [1, 1188],
  [-691, 360360],
  [1, 156],
  [-3617, 122400],
] as const;
const STIRLING_FROM = 64;

function lgamma(x: Exact): Exact {
  if (typeof x === "number") return Number.isNaN(x) ? x : Infinity;
  if (hasSignBit(x))
    return isWhole(x) ? Infinity : subtract(log(divide(PI, absolute(sinePi(x)))), lgamma(subtract(ONE, x)));
  if (compareExact(x, ONE) === 0 || compareExact(x, exact(2)) === 0) return 0;
  let [z, skipped]: [Exact, Exact] = [x, ONE];
  for (; toNumber(z) < STIRLING_FROM; z = add(z, ONE)) skipped = trimmed(multiply(skipped, z));
  let sum = add(subtract(multiply(subtract(z, exact(0.5)), log(z)), z), shift(log(shift(PI, 1)), -1));
  let power = z;
  for (const [numerator, denominator] of STIRLING) {
    sum = add(sum, divide(exact(numerator), multiply(exact(denominator), power)));
    power = trimmed(multiply(power, multiply(z, z)));
  }
  return subtract(sum, log(skipped));
}

const sinePi = (x: Exact): Exact => sin(multiply(PI, x));

function tgamma(x: Exact): Exact {
  if (typeof x === "number") return x === 0 ? 1 / x : x + Infinity;
  if (!hasSignBit(x)) return exp(lgamma(x));
  return isWhole(x) ? Number.NaN : divide(PI, multiply(sinePi(x), tgamma(subtract(ONE, x))));
}

export const SPECIAL_FUNCTIONS = { erf, erfc, lgamma, tgamma };
