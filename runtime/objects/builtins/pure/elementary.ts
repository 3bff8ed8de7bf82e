// The elementary functions to far more bits than any format has, so that one rounding gives the nearest value.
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
  type Scaled,
  scaled,
  shift,
  squareRoot,
  standIn,
  subtract,
  toNumber,
  truncate,
} from "../../../c/exact";

/** Sums are taken in fixed point, with this many bits after the point. */
const BITS = 160;
const POINT = BigInt(BITS);
const UNIT = 1n << POINT;
/** Below this power of two, a function that starts as `x` is `x`. */
const NEGLIGIBLE = -72;
export const ONE: Exact = exact(1);

const toFixed = (x: Exact, bits: number = BITS): bigint =>
  typeof x === "number" ? 0n : truncate({ mantissa: x.mantissa, exponent: x.exponent + bits });
const fromFixed = (value: bigint): Exact => scaled(value, -BITS);
const isTiny = (x: Exact): boolean => (typeof x === "number" ? x === 0 : orderOf(x) < NEGLIGIBLE);

/** `atan(1 / n)`, or with a `sign` of 1 `atanh(1 / n)`. */
function inverseTangent(n: bigint, sign: bigint, bits: number): bigint {
  let sum = 0n;
  for (let [power, k] = [(1n << BigInt(bits + 16)) / n, 1n]; power !== 0n; power /= sign * n * n, k += 2n)
    sum += power / k;
  return sum >> 16n;
}

const piTo = (bits: number): bigint => 16n * inverseTangent(5n, -1n, bits) - 4n * inverseTangent(239n, -1n, bits);
const GUARD = 32;
const PI_FIXED = piTo(BITS + GUARD);
const LN2_FIXED = 2n * inverseTangent(3n, 1n, BITS);
export const PI: Exact = scaled(PI_FIXED, -BITS - GUARD);
const LN2 = fromFixed(LN2_FIXED);

function exp(x: Exact): Exact {
  if (typeof x === "number" || orderOf(x) > 15) return exact(Math.exp(standIn(x) * (x === 0 ? 0 : Infinity)));
  const halvings = 8;
  const twos = Math.round(toNumber(x) / Math.LN2);
  const rest = (toFixed(x) - BigInt(twos) * LN2_FIXED) >> BigInt(halvings);
  let sum = UNIT;
  for (let [term, k] = [rest, 2n]; term !== 0n; term = ((term * rest) >> POINT) / k++) sum += term;
  for (let left = halvings; left > 0; left--) sum = (sum * sum) >> POINT;
  return scaled(sum, twos - BITS);
}

/** JavaScript's result, corrected by the series for what is left. */
function log(x: Exact): Exact {
  if (typeof x === "number" || x.mantissa < 0n) return Math.log(standIn(x));
  const twos = Math.abs(orderOf(x)) < 2 ? 0 : orderOf(x);
  const near = shift(x, -twos);
  const guess = exact(Math.log(toNumber(near)));
  const error = toFixed(multiply(near, exp(negate(guess)))) - UNIT;
  return fromFixed(BigInt(twos) * LN2_FIXED + toFixed(guess) + error - ((error * error) >> (POINT + 1n)));
}

function sineAndCosine(x: Exact): [sine: Exact, cosine: Exact] {
  if (isTiny(x)) return [x, ONE];
  if (typeof x === "number") return [Number.NaN, Number.NaN];
  const extra = Math.max(orderOf(x) + 8, GUARD);
  const quarter = (extra === GUARD ? PI_FIXED : piTo(BITS + extra)) >> 1n;
  const angle = toFixed(absolute(x), BITS + extra);
  const quarters = (angle + quarter / 2n) / quarter;
  const rest = (angle - quarters * quarter) >> BigInt(extra);
  // The terms of `exp(i * rest)`, by their powers of `i`.
  const sums = [0n, 0n, 0n, 0n];
  for (
    let [term, k, turn] = [UNIT, 1n, Number(quarters % 4n)];
    term !== 0n;
    term = ((term * rest) >> POINT) / k++, turn++
  )
    sums[turn % 4] = (sums[turn % 4] ?? 0n) + term;
  const [real = 0n, up = 0n, back = 0n, down = 0n] = sums;
  return [fromFixed(hasSignBit(x) ? down - up : up - down), fromFixed(real - back)];
}

function atan2(y: Exact, x: Exact): Exact {
  if (typeof y === "number" || typeof x === "number") {
    const eighths = Math.round((4 * Math.atan2(standIn(y), standIn(x))) / Math.PI);
    return multiply(exact(eighths / 4), PI);
  }
  if (x.mantissa > 0n && isTiny(divide(y, x))) return divide(y, x);
  const order = Math.max(orderOf(x), orderOf(y));
  const guess = exact(Math.atan2(toNumber(shift(y, -order)), toNumber(shift(x, -order))));
  const [sine, cosine] = sineAndCosine(guess);
  const across = subtract(multiply(y, cosine), multiply(x, sine));
  return add(guess, divide(across, add(multiply(x, cosine), multiply(y, sine))));
}

export function isWhole(x: Exact): boolean {
  return typeof x === "number" ? x === 0 : compareExact(roundAt(x, 0), x) === 0;
}

function pow(x: Exact, y: Exact): Exact {
  if (y === 0 || compareExact(x, ONE) === 0) return ONE;
  if (typeof y === "number") {
    const size = compareExact(absolute(x), ONE);
    return size === 0 && !Number.isNaN(y) ? ONE : Math.exp(size * y);
  }
  const isOdd = isWhole(y) && truncate(y) % 2n !== 0n;
  if (typeof x === "number") return x ** (standIn(y) * (isOdd ? 1 : 2));
  if (x.mantissa < 0n && !isWhole(y)) return Number.NaN;
  // A small whole power may lie exactly between two values, which no series would show.
  const count = toNumber(y);
  if (Number.isInteger(count) && isWhole(y) && count > 0 && count <= 64)
    return scaled(x.mantissa ** BigInt(count), x.exponent * count);
  const magnitude = exp(multiply(y, log(absolute(x))));
  return x.mantissa < 0n && isOdd ? negate(magnitude) : magnitude;
}

/** A function that is odd and starts as `x`, given for positive values. At infinity it is `limit`. */
function odd(limit: number, positive: (x: Scaled) => Exact): (x: Exact) => Exact {
  return (x) => {
    if (isTiny(x) || Number.isNaN(x)) return x;
    const magnitude = absolute(x);
    const value = typeof magnitude === "number" ? exact(limit) : positive(magnitude);
    return hasSignBit(x) ? negate(value) : value;
  };
}

const square = (x: Exact): Exact => multiply(x, x);
const otherSide = (x: Exact): Exact => squareRoot(subtract(ONE, square(x)));

export const ELEMENTARY = {
  exp,
  exp2: (x) => pow(exact(2), x),
  expm1: (x) => (isTiny(x) ? x : subtract(exp(x), ONE)),
  log,
  log2: (x) => divide(log(x), LN2),
  log10: (x) => divide(log(x), log(exact(10))),
  log1p: (x) => (isTiny(x) ? x : log(add(x, ONE))),
  pow,
  cbrt: (x) => {
    const root = exp(divide(log(absolute(x)), exact(3)));
    return hasSignBit(x) ? negate(root) : root;
  },
  sin: (x) => sineAndCosine(x)[0],
  cos: (x) => sineAndCosine(x)[1],
  tan: (x) => divide(...sineAndCosine(x)),
  asin: (x) => atan2(x, otherSide(x)),
  acos: (x) => atan2(otherSide(x), x),
  atan: (x) => atan2(x, ONE),
  atan2,
  sinh: odd(Infinity, (x) => shift(subtract(exp(x), exp(negate(x))), -1)),
  cosh: (x) => shift(add(exp(x), exp(negate(x))), -1),
  tanh: odd(1, (x) => subtract(ONE, divide(exact(2), add(exp(shift(x, 1)), ONE)))),
  asinh: odd(Infinity, (x) => log(add(x, squareRoot(add(square(x), ONE))))),
  acosh: (x) => (hasSignBit(x) ? Number.NaN : log(add(x, squareRoot(subtract(square(x), ONE))))),
  atanh: odd(Number.NaN, (x) => shift(log(divide(add(ONE, x), subtract(ONE, x))), -1)),
} satisfies Record<string, (x: Exact, y: Exact) => Exact>;
