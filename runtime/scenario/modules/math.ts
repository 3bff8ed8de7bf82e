import { LimitReached, type Task } from "../../machine";
import {
  addFunctions,
  asDouble,
  asSize,
  binaryOp,
  bitLength,
  call,
  collect,
  floatToInteger,
  index,
  LIBRARY_MATH,
  lookupSpecial,
  type Method,
  oneArg,
  type PyAny,
  PyInt,
  type Python,
  positional,
  raising,
  withKeywords,
} from "../../objects";
import { addValues, mapValues, type NativeModule } from "./define";

type RealFunction = (...operands: number[]) => number;

const TRANSCENDENTAL = [
  "acos",
  "acosh",
  "asin",
  "asinh",
  "atan",
  "atanh",
  "cos",
  "cosh",
  "sin",
  "sinh",
  "tan",
  "tanh",
  "exp",
  "expm1",
  "log1p",
  "log2",
  "log10",
] as const;

const UNARY: Readonly<Record<string, RealFunction>> = {
  ...Object.fromEntries(TRANSCENDENTAL.map((name) => [name, (x: number) => LIBRARY_MATH[name](x, 0)])),
  sqrt: Math.sqrt,
  fabs: Math.abs,
  ulp: (x) =>
    Math.abs(x) === Number.MAX_VALUE
      ? 2 ** 971
      : Number.isFinite(x)
        ? nextAfter(Math.abs(x), Number.MAX_VALUE) - Math.abs(x)
        : Math.abs(x),
  degrees: (x) => x * (180 / Math.PI),
  radians: (x) => x * (Math.PI / 180),
};

function nextAfter(from: number, towards: number): number {
  if (Number.isNaN(from) || Number.isNaN(towards)) return Number.NaN;
  if (from === towards) return towards;
  if (from === 0) return Math.sign(towards) * Number.MIN_VALUE;
  const value = Float64Array.of(from);
  const bits = new BigInt64Array(value.buffer);
  bits[0] = (bits[0] ?? 0n) + (towards > from === from > 0 ? 1n : -1n);
  return value[0] ?? from;
}

/** What is left after the nearest multiple; a tie goes to the even one. */
function remainder(x: number, y: number): number {
  const [step, left] = [Math.abs(y), Math.abs(x % y)];
  const overshoots = left > step - left || (left === step - left && Math.abs(x) % (2 * step) > step);
  return (x < 0 || Object.is(x, -0) ? -1 : 1) * (overshoots ? left - step : left);
}

const BINARY: Readonly<Record<string, RealFunction>> = {
  atan2: LIBRARY_MATH.atan2,
  fmod: (x, y) => x % y,
  pow: (x, y) => (x === 1 || (x === -1 && Math.abs(y) === Number.POSITIVE_INFINITY) ? 1 : LIBRARY_MATH.pow(x, y)),
  nextafter: nextAfter,
  remainder,
  copysign: (x, y) => (y < 0 || Object.is(y, -0) ? -Math.abs(x) : Math.abs(x)),
};
/** These become infinite at a pole, which is an error of domain and not of range. */
const WITH_POLES: ReadonlySet<string> = new Set(["atanh", "log", "log1p", "log2", "log10"]);
const PREDICATES = {
  isnan: Number.isNaN,
  isfinite: Number.isFinite,
  isinf: (x: number) => Math.abs(x) === Number.POSITIVE_INFINITY,
};
const ROUNDINGS = { floor: Math.floor, ceil: Math.ceil, trunc: Math.trunc };

function* reals(values: readonly (PyAny | undefined)[]): Task<number[]> {
  const numbers = [];
  for (const value of values) if (value) numbers.push(yield* asDouble(value));
  return numbers;
}

function* integers(values: readonly (PyAny | undefined)[]): Task<bigint[]> {
  const numbers = [];
  for (const value of values) if (value) numbers.push((yield* index(value)).value);
  return numbers;
}

function checked(py: Python, name: string, compute: RealFunction, operands: readonly number[]): number {
  const result = compute(...operands);
  const overflows = PREDICATES.isinf(result) && operands.every(Number.isFinite);
  const atPole = overflows && (WITH_POLES.has(name) || operands[0] === 0);
  if (atPole || (Number.isNaN(result) && !operands.some(Number.isNaN)))
    throw py.error("ValueError", "math domain error");
  if (overflows) throw py.error("OverflowError", "math range error");
  return result;
}

function real(name: string, compute: RealFunction, min: number, max: number = min): Method {
  return positional(min, max, function* (py, _module, args) {
    return py.float(checked(py, name, compute, yield* reals(args)));
  });
}

function whole(min: number, max: number, compute: (py: Python, ...operands: bigint[]) => bigint): Method {
  return positional(min, max, function* (py, _module, args) {
    return py.int(compute(py, ...(yield* integers(args))));
  });
}

function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
}

/** n × (n − 1) × …, with `k` factors. */
function falling(py: Python, n: bigint, k: bigint): bigint {
  if (n < 0n || k < 0n) throw py.error("ValueError", `${n < 0n ? "n" : "k"} must be a non-negative integer`);
  if (k > 20_000n) throw new LimitReached("A factorial has too many digits.");
  let product = 1n;
  for (let factor = 0n; factor < k; factor++) product *= n - factor;
  return product;
}

function squareRoot(py: Python, n: bigint = 0n): bigint {
  if (n < 0n) throw py.error("ValueError", "isqrt() argument must be nonnegative");
  let root = 1n << BigInt((bitLength(n) + 1) >> 1);
  while (root * root > n) root = (root + n / root) >> 1n;
  return root;
}

/** In two steps, since the factor alone may be out of range. */
function scale(x: number, exponent: number): number {
  const half = Math.trunc(Math.max(-2046, Math.min(2046, exponent)) / 2);
  return x === 0 ? x : x * 2 ** half * 2 ** (exponent - half);
}

function split(x: number): [fraction: number, exponent: number] {
  if (x === 0 || !Number.isFinite(x)) return [x, 0];
  const estimate = Math.floor(Math.log2(Math.abs(x)));
  const exponent = Math.abs(scale(x, -estimate)) < 1 ? estimate : estimate + 1;
  return [scale(x, -exponent), exponent];
}

/** Sums as whole multiples of the least double, so that only the result is rounded. */
function* exactSum(py: Python, terms: readonly number[]): Task<PyAny> {
  if (!terms.every(Number.isFinite)) return py.float(terms.reduce((total, term) => total + term));
  const units = terms.map(split).map(([fraction, exponent]) => BigInt(fraction * 2 ** 53) << BigInt(exponent + 1074));
  return yield* binaryOp("/", py.int(units.reduce((total, term) => total + term, 0n)), py.int(1n << 1127n));
}

function* logarithm(py: Python, value: PyAny): Task<number> {
  const excess = value instanceof PyInt && value.value > 0n ? Math.max(bitLength(value.value) - 1000, 0) : 0;
  const x = value instanceof PyInt && excess > 0 ? Number(value.value >> BigInt(excess)) : yield* asDouble(value);
  return checked(py, "log", (y) => LIBRARY_MATH.log(y), [x]) + excess * Math.LN2;
}

const FUNCTIONS: Readonly<Record<string, Method>> = {
  ...mapValues(UNARY, (compute, name) => real(name, compute, 1)),
  ...mapValues(BINARY, (compute, name) => real(name, compute, 2)),
  ...mapValues(PREDICATES, (test) =>
    oneArg(function* (py, _module, x) {
      return py.bool(test(yield* asDouble(x)));
    }),
  ),
  ...mapValues(ROUNDINGS, (round, name) =>
    oneArg(function* (py, _module, x) {
      const own = yield* lookupSpecial(x, `__${name}__`);
      if (own) return yield* call(own, []);
      if (name === "trunc") throw py.error("TypeError", `type ${x.typeName} doesn't define __trunc__ method`);
      const rounded = round(yield* asDouble(x));
      return py.int(raising(py, () => floatToInteger(rounded)));
    }),
  ),
  hypot: real("hypot", Math.hypot, 0, Number.POSITIVE_INFINITY),
  gcd: whole(0, Number.POSITIVE_INFINITY, (_py, ...all) => all.reduce(gcd, 0n)),
  lcm: whole(0, Number.POSITIVE_INFINITY, (_py, ...all) => all.reduce((a, b) => a && gcd((a * b) / gcd(a, b), 0n), 1n)),
  isqrt: whole(1, 1, squareRoot),
  perm: whole(1, 2, (py, n = 0n, k = n) => falling(py, n, k)),
  comb: whole(2, 2, (py, n = 0n, k = 0n) => falling(py, n, k) / falling(py, k, k)),
  factorial: whole(1, 1, (py, n = 0n) => {
    if (n < 0n) throw py.error("ValueError", "factorial() not defined for negative values");
    return falling(py, n, n);
  }),
  log: positional(1, 2, function* (py, _module, [x, base]) {
    const natural = py.float(yield* logarithm(py, x));
    return base ? yield* binaryOp("/", natural, py.float(yield* logarithm(py, base))) : natural;
  }),
  ldexp: positional(2, 2, function* (py, _module, [x, exponent]) {
    return py.float(checked(py, "ldexp", scale, [yield* asDouble(x), yield* asSize(exponent, "clamp")]));
  }),
  frexp: oneArg(function* (py, _module, x) {
    const [fraction, exponent] = split(yield* asDouble(x));
    return py.tuple([py.float(fraction), py.int(exponent)]);
  }),
  modf: oneArg(function* (py, _module, number) {
    const x = yield* asDouble(number);
    return py.tuple([py.float(PREDICATES.isinf(x) ? 1 / x : x % 1), py.float(Math.trunc(x))]);
  }),
  dist: positional(2, 2, function* (py, _module, [p, q]) {
    const [from, to] = [yield* reals(yield* collect(p)), yield* reals(yield* collect(q))];
    if (from.length !== to.length) throw py.error("ValueError", "both points must have the same number of dimensions");
    return py.float(Math.hypot(...from.map((each, at) => each - (to[at] ?? 0))));
  }),
  fsum: oneArg(function* (py, _module, terms) {
    return yield* exactSum(py, yield* reals(yield* collect(terms, false)));
  }),
  prod: withKeywords(["iterable", "/", "*", "start"], 1, function* (py, _module, [factors, first]) {
    let product = first ?? py.int(1);
    for (const factor of yield* collect(factors, false)) product = yield* binaryOp("*", product, factor);
    return product;
  }),
  isclose: withKeywords(["a", "b", "*", "rel_tol", "abs_tol"], 2, function* (py, _module, [x, y, relative, absolute]) {
    const [a = 0, b = 0, ratio = 0, margin = 0] = yield* reals([x, y, relative ?? py.float(1e-9), absolute]);
    if (ratio < 0 || margin < 0) throw py.error("ValueError", "tolerances must be non-negative");
    const allowed = Math.max(ratio * Math.max(Math.abs(a), Math.abs(b)), margin);
    return py.bool(a === b || (Number.isFinite(a) && Number.isFinite(b) && Math.abs(a - b) <= allowed));
  }),
};

export const mathModule: NativeModule = (module) => {
  const constants = { pi: Math.PI, e: Math.E, tau: 2 * Math.PI, inf: Number.POSITIVE_INFINITY, nan: Number.NaN };
  addValues(
    module,
    mapValues(constants, (value) => module.py.float(value)),
  );
  addFunctions(module, FUNCTIONS);
  if (module.py.minor >= 11)
    addFunctions(module, { cbrt: real("cbrt", Math.cbrt, 1), exp2: real("exp2", LIBRARY_MATH.exp2, 1) });
};
