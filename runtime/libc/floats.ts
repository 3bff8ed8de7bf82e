// Exact operations on doubles, which JavaScript lacks.
import { bitLength, decompose, isNegative, ratioToFloat } from "../objects";

export const LEAST_NORMAL = { 4: 2 ** -126, 8: 2.2250738585072014e-308 } as const;

/** `mantissa * 2 ** exponent`, rounded once. */
export function compose(mantissa: bigint, exponent: number): number {
  if (mantissa <= 0n) return mantissa === 0n ? 0 : -compose(-mantissa, exponent);
  const shift = BigInt(Math.abs(Math.max(-1200 - bitLength(mantissa), Math.min(1200, exponent))));
  return exponent >= 0 ? ratioToFloat(mantissa << shift, 1n) : ratioToFloat(mantissa, 1n << shift);
}

export function scale(value: number, power: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  const { mantissa, exponent } = decompose(value);
  return compose(mantissa, exponent + power);
}

/** The power of two at or below a finite value's magnitude. */
export function binaryExponent(value: number): number {
  const { mantissa, exponent } = decompose(Math.abs(value));
  return bitLength(mantissa) - 1 + exponent;
}

/** The exact sum of products of finite doubles. */
function sumOfProducts(...pairs: readonly (readonly [number, number])[]): { mantissa: bigint; exponent: number } {
  const terms = pairs.map(([left, right]) => {
    const [a, b] = [decompose(left), decompose(right)];
    return { mantissa: a.mantissa * b.mantissa, exponent: a.exponent + b.exponent };
  });
  const exponent = Math.min(...terms.map((term) => term.exponent));
  return {
    mantissa: terms.reduce((sum, term) => sum + (term.mantissa << BigInt(term.exponent - exponent)), 0n),
    exponent,
  };
}

export function fusedMultiplyAdd(x: number, y: number, z: number): number {
  if (![x, y, z].every(Number.isFinite) || x === 0 || y === 0) return x * y + z;
  const { mantissa, exponent } = sumOfProducts([x, y], [z, 1]);
  return compose(mantissa, exponent);
}

/** Correctly rounded, as glibc's nearly always is and `Math.hypot` often is not. */
export function hypotenuse(x: number, y: number): number {
  if (!Number.isFinite(x) || !Number.isFinite(y) || x === 0 || y === 0) return Math.hypot(x, y);
  const { mantissa, exponent } = sumOfProducts([x, x], [y, y]);
  const square = mantissa << 128n;
  let root = 1n << BigInt((bitLength(square) + 1) >> 1);
  for (let next = (root + square / root) >> 1n; next < root; next = (root + square / root) >> 1n) root = next;
  return compose(root * root === square ? root : root | 1n, exponent / 2 - 64);
}

export function nextAfter(from: number, toward: number, size: 4 | 8): number {
  if (Number.isNaN(from + toward) && from !== -toward) return Number.NaN;
  if (from === toward) return toward;
  const start = from === 0 ? (toward < 0 ? -0 : 0) : from;
  const step = start < toward === isNegative(start) ? -1 : 1;
  const view = new DataView(new ArrayBuffer(8));
  if (size === 4) {
    view.setFloat32(0, start);
    view.setInt32(0, view.getInt32(0) + step);
    return view.getFloat32(0);
  }
  view.setFloat64(0, start);
  view.setBigInt64(0, view.getBigInt64(0) + BigInt(step));
  return view.getFloat64(0);
}

/** The digits of `%a`, after the `0x`. */
export function hexadecimalDigits(magnitude: number, precision: number | undefined, keepPoint: boolean): string {
  const { mantissa, exponent } = decompose(magnitude);
  const places = Math.min(precision ?? 13, 13);
  const dropped = BigInt(4 * (13 - places));
  const twice = 2n * BigInt.asUintN(Number(dropped), mantissa);
  let kept = mantissa >> dropped;
  if (twice > 1n << dropped || (twice === 1n << dropped && kept % 2n === 1n)) kept++;
  const digits = kept.toString(16).padStart(places + 1, "0");
  const fraction =
    precision === undefined ? digits.slice(1).replace(/0+$/, "") : digits.slice(1).padEnd(precision, "0");
  const power = magnitude === 0 ? 0 : exponent + 52;
  return `${digits.charAt(0)}${fraction || keepPoint ? "." : ""}${fraction}p${power < 0 ? "" : "+"}${power}`;
}
