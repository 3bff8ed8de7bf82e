// The operations on floating numbers that have one right answer, for any of the three formats.
import {
  absolute,
  add,
  aligned,
  compareExact,
  type Exact,
  exact,
  type FloatSize,
  FORMATS,
  hasSignBit,
  magnitudeOf,
  multiply,
  negate,
  orderOf,
  roundAt,
  roundTo,
  scaled,
  shift,
  squareRoot,
  standIn,
  subtract,
  truncate,
} from "../c/exact";

export const isNaNValue = (x: Exact): boolean => Number.isNaN(x);
export const isFiniteValue = (x: Exact): boolean => typeof x !== "number" || x === 0;

export function withSign(x: Exact, from: Exact): Exact {
  return hasSignBit(x) === hasSignBit(from) ? x : negate(x);
}

export function isSubnormal(x: Exact, size: FloatSize): boolean {
  return typeof x !== "number" && orderOf(x) < FORMATS[size].least + FORMATS[size].precision - 1;
}

function trunc(x: Exact): Exact {
  return typeof x === "number" ? x : withSign(exact(truncate(x)), x);
}

function floor(x: Exact): Exact {
  const whole = trunc(x);
  return compareExact(x, whole) < 0 ? subtract(whole, exact(1)) : whole;
}

const rint = (x: Exact): Exact => (typeof x === "number" ? x : roundAt(x, 0));

/** The quotient, rounded toward zero or to the nearest, and what it leaves. */
export function divideWhole(x: Exact, y: Exact, toNearest: boolean): { quotient: bigint; rest: Exact } {
  if (typeof x === "number" || typeof y === "number")
    return { quotient: 0n, rest: isFiniteValue(x) && y !== 0 && !isNaNValue(y) ? x : Number.NaN };
  const [dividend, divisor, exponent] = aligned(x, y);
  let quotient = dividend / divisor;
  const excess = 2n * magnitudeOf(dividend % divisor) - magnitudeOf(divisor);
  if (toNearest && (excess > 0n || (excess === 0n && quotient % 2n !== 0n)))
    quotient += BigInt(standIn(x) * standIn(y));
  return { quotient, rest: scaled(dividend - quotient * divisor, exponent) || withSign(0, x) };
}

export function nextAfter(from: Exact, toward: Exact, size: FloatSize): Exact {
  const order = compareExact(toward, from);
  const { least, precision, limit } = FORMATS[size];
  if (Math.abs(order) !== 1) return order === 0 ? toward : Number.NaN;
  if (from === 0) return scaled(BigInt(order), least);
  if (typeof from === "number") return scaled(BigInt(-order) * ((1n << BigInt(precision)) - 1n), limit - precision);
  // Toward zero from a power of two, the values lie twice as close.
  const step = (exponent: number): Exact => add(from, scaled(BigInt(order), Math.max(exponent, least)));
  const half = step(orderOf(from) - precision);
  const next = compareExact(roundTo(half, size), half) === 0 ? half : step(orderOf(from) - precision + 1);
  return withSign(next, from);
}

const pick =
  (wanted: number) =>
  (x: Exact, y: Exact): Exact =>
    isNaNValue(x) || compareExact(y, x) === wanted ? y : x;

export const EXACT_FUNCTIONS = {
  fabs: absolute,
  trunc,
  floor,
  ceil: (x) => negate(floor(negate(x))),
  round: (x) => withSign(trunc(add(absolute(x), exact(0.5))), x),
  rint,
  nearbyint: rint,
  sqrt: squareRoot,
  hypot: (x, y) =>
    [x, y].some((each) => absolute(each) === Infinity) ? Infinity : squareRoot(add(multiply(x, x), multiply(y, y))),
  fmod: (x, y) => divideWhole(x, y, false).rest,
  remainder: (x, y) => divideWhole(x, y, true).rest,
  fma: (x, y, z) => add(multiply(x, y), z),
  fmin: pick(-1),
  fmax: pick(1),
  fdim: (x, y) => (compareExact(x, y) <= 0 ? 0 : subtract(x, y)),
  copysign: withSign,
  ...Object.fromEntries(["ldexp", "scalbn", "scalbln"].map((name) => [name, scale])),
  logb: (x) => (typeof x === "number" ? Math.log(Math.abs(x)) : exact(orderOf(x))),
} satisfies Record<string, (x: Exact, y: Exact, z: Exact) => Exact>;

function scale(x: Exact, power: Exact): Exact {
  const reach = 2 * FORMATS[16].limit + 128;
  return typeof power === "number" ? x : shift(x, Math.max(Math.min(Number(truncate(power)), reach), -reach));
}
