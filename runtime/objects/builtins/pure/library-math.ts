// glibc's results for doubles. Where it nearly always rounds correctly, so do these, by working in pairs of doubles.
import { exact, subtract, toNumber } from "../../../c/exact";
import { ELEMENTARY, PI } from "./elementary";

/** The unevaluated sum of a double and a much smaller one: about 106 bits. */
type Pair = readonly [high: number, low: number];

const SPLITTER = 2 ** 27 + 1;

function normal(high: number, low: number): Pair {
  const sum = high + low;
  return [sum, low - (sum - high)];
}

function plus(x: Pair, y: Pair): Pair {
  const sum = x[0] + y[0];
  const moved = sum - x[0];
  return normal(sum, x[0] - (sum - moved) + (y[0] - moved) + x[1] + y[1]);
}

/** Dekker's product. */
function times(x: Pair, y: Pair): Pair {
  const xHigh = SPLITTER * x[0] - (SPLITTER * x[0] - x[0]);
  const yHigh = SPLITTER * y[0] - (SPLITTER * y[0] - y[0]);
  const xLow = x[0] - xHigh;
  const yLow = y[0] - yHigh;
  const product = x[0] * y[0];
  const error = xHigh * yHigh - product + xHigh * yLow + xLow * yHigh + xLow * yLow;
  return normal(product, error + x[0] * y[1] + x[1] * y[0]);
}

const minus = (x: Pair, y: Pair): Pair => plus(x, [-y[0], -y[1]]);

function over(x: Pair, y: Pair): Pair {
  const first = x[0] / y[0];
  return normal(first, minus(x, times(y, [first, 0]))[0] / y[0]);
}

function pairOf(value: ReturnType<typeof exact>): Pair {
  const high = toNumber(value);
  return [high, toNumber(subtract(value, exact(high)))];
}

const ONE: Pair = [1, 0];
const LN2 = pairOf(ELEMENTARY.log(exact(2)));
const QUARTER_TURN = times(pairOf(PI), [0.5, 0]);
const INVERSE_FACTORIALS: Pair[] = [ONE];
for (let k = 1; k < 26; k++) INVERSE_FACTORIALS.push(over(INVERSE_FACTORIALS[k - 1] as Pair, [k, 0]));

/** The sum of `x ** j / k!`, for `k` from `first` to `last` in steps of `stride`, and `j` from 0 in steps of 1. */
function series(x: Pair, first: number, last: number, stride: number): Pair {
  let sum = INVERSE_FACTORIALS[last] as Pair;
  for (let k = last - stride; k >= first; k -= stride) sum = plus(times(sum, x), INVERSE_FACTORIALS[k] as Pair);
  return sum;
}

function exp(x: Pair): Pair {
  if (!(Math.abs(x[0]) < 600)) return [Number.NaN, 0];
  const twos = Math.round(x[0] / Math.LN2);
  let power = series(times(minus(x, times(LN2, [twos, 0])), [1 / 16, 0]), 0, 12, 1);
  for (let left = 4; left > 0; left--) power = times(power, power);
  return times(power, [2 ** twos, 0]);
}

function log(x: number): Pair {
  // Near 1, too few of the bits that are left would be right.
  if (Math.abs(x - 1) < 2 ** -16) return [Number.NaN, 0];
  const guess = Math.log(x);
  return plus([guess, 0], minus(times([x, 0], exp([-guess, 0])), ONE));
}

/** The sine, after `turned` more quarter turns. */
function sine(x: number, turned: number): Pair {
  const quarters = Math.round(x / QUARTER_TURN[0]);
  const rest = minus([x, 0], times(QUARTER_TURN, [quarters, 0]));
  if (!(Math.abs(rest[0]) > Math.abs(x) * 2 ** -30)) return [Number.NaN, 0];
  const square = times(rest, [-rest[0], -rest[1]]);
  const value = (quarters + turned) & 1 ? series(square, 0, 24, 2) : times(rest, series(square, 1, 25, 2));
  return (quarters + turned) & 2 ? [-value[0], -value[1]] : value;
}

/** JavaScript's angle, corrected by what is left after turning back through it. */
function angle(y: Pair, x: Pair): Pair {
  const guess = Math.atan2(y[0], x[0]);
  const [sin, cos] = [sine(guess, 0), sine(guess, 1)];
  return plus([guess, 0], [minus(times(y, cos), times(x, sin))[0] / (x[0] * cos[0] + y[0] * sin[0]), 0]);
}

function otherSide(x: number): Pair {
  const square = times(plus(ONE, [x, 0]), minus(ONE, [x, 0]));
  const root: Pair = [Math.sqrt(square[0]), 0];
  return normal(root[0], minus(square, times(root, root))[0] / (2 * root[0]));
}

const isModest = (x: number): boolean => Math.abs(x) > 1e-200 && Math.abs(x) < 1e200;

/** An extreme value, or one too near halfway between two doubles to tell, goes the slow way. */
function rounded(
  name: keyof typeof ELEMENTARY,
  fast: (x: number, y: number) => Pair,
): (x: number, y?: number) => number {
  return (x, y = 1) => {
    const [high, low] = fast(x, y);
    if (isModest(x) && isModest(y) && isModest(high) && high + low * (1 + 2 ** -16) === high) return high;
    return toNumber(ELEMENTARY[name](exact(x), exact(y)));
  };
}

const NEAREST = {
  exp: rounded("exp", (x) => exp([x, 0])),
  exp2: rounded("exp2", (x) => exp(times(LN2, [x, 0]))),
  log: rounded("log", log),
  log2: rounded("log2", (x) => over(log(x), LN2)),
  pow: rounded("pow", (x, y) => (y === 2 ? times([x, 0], [x, 0]) : exp(times(log(x), [y, 0])))),
  sin: rounded("sin", (x) => sine(x, 0)),
  cos: rounded("cos", (x) => sine(x, 1)),
  tan: rounded("tan", (x) => over(sine(x, 0), sine(x, 1))),
  asin: rounded("asin", (x) => angle([x, 0], otherSide(x))),
  acos: rounded("acos", (x) => angle(otherSide(x), [x, 0])),
  atan: rounded("atan", (x) => angle([x, 0], ONE)),
  atan2: rounded("atan2", (y, x) => angle([y, 0], [x, 0])),
};

/** The logarithm of 2 to base 10, in two parts, the first of which a small integer multiplies exactly. */
const LOG10_OF_2: Pair = [0.30102999566361177, 3.694239077158931e-13];

function log10(x: number): number {
  if (!(x > 0 && isModest(x))) return Math.log10(x);
  const estimate = Math.floor(Math.log2(x));
  const order = 2 ** estimate > x ? estimate - 1 : estimate;
  const twos = order < 0 ? order + 1 : order;
  return twos * LOG10_OF_2[1] + Math.LOG10E * NEAREST.log(x / 2 ** twos) + twos * LOG10_OF_2[0];
}

function cosh(x: number): number {
  if (!(Math.abs(x) > Math.LN2 / 2 && Math.abs(x) < 700)) return Math.cosh(x);
  const power = NEAREST.exp(Math.abs(x));
  return 0.5 * power + 0.5 / power;
}

/** The rest are built on those by the classic formulas, which JavaScript and glibc share. */
export const LIBRARY_MATH = {
  ...NEAREST,
  log10,
  cosh,
  acosh: (x) => (x > 2 && x < 2 ** 28 ? NEAREST.log(2 * x - 1 / (x + Math.sqrt(x * x - 1))) : Math.acosh(x)),
  asinh(x) {
    const size = Math.abs(x);
    if (!(size > 2 && size < 2 ** 28)) return Math.asinh(x);
    return Math.sign(x) * NEAREST.log(2 * size + 1 / (Math.sqrt(x * x + 1) + size));
  },
  atanh: Math.atanh,
  sinh: Math.sinh,
  tanh: Math.tanh,
  expm1: Math.expm1,
  log1p: Math.log1p,
  cbrt: Math.cbrt,
} satisfies Record<keyof typeof ELEMENTARY, (x: number, y: number) => number>;
