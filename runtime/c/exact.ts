// Binary floating point in software, for `long double` and for results that must be rounded only once.

/** `mantissa * 2 ** exponent`. The mantissa has the sign, and is not zero. */
export interface Scaled {
  readonly mantissa: bigint;
  readonly exponent: number;
}
/** A plain number is a zero, an infinity or NaN. */
export type Exact = Scaled | number;

/** By size in bytes: the bits of the mantissa, the exponent of the least value, and that of the first too large. */
export const FORMATS = {
  4: { precision: 24, least: -149, limit: 128 },
  8: { precision: 53, least: -1074, limit: 1024 },
  16: { precision: 64, least: -16445, limit: 16384 },
} as const;
export type FloatSize = keyof typeof FORMATS;

/** An inexact result has this many bits and an odd last one, so that any format rounds it as it would the true one. */
const WORKING_BITS = 160;

export function magnitudeOf(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function bitLength(value: bigint): number {
  const digits = magnitudeOf(value).toString(16);
  return 4 * digits.length + 28 - Math.clz32(Number.parseInt(digits.charAt(0), 16));
}

export function scaled(mantissa: bigint, exponent: number): Exact {
  return mantissa === 0n ? 0 : { mantissa, exponent };
}

const view = new DataView(new ArrayBuffer(8));

export function exact(value: number | bigint): Exact {
  if (typeof value === "bigint") return scaled(value, 0);
  if (value === 0 || !Number.isFinite(value)) return value;
  view.setFloat64(0, value);
  const biased = (view.getUint16(0) >> 4) & 0x7ff;
  const magnitude = BigInt.asUintN(52, view.getBigUint64(0)) | (biased === 0 ? 0n : 1n << 52n);
  return { mantissa: value < 0 ? -magnitude : magnitude, exponent: Math.max(biased, 1) - 1075 };
}

/** 1 or -1 for a finite value that is not zero: it behaves the same beside a zero, an infinity or NaN. */
export function standIn(x: Exact): number {
  return typeof x === "number" ? x : x.mantissa < 0n ? -1 : 1;
}

export function hasSignBit(x: Exact): boolean {
  return standIn(x) < 0 || Object.is(x, -0);
}

/** The power of two at or below the magnitude. */
export function orderOf({ mantissa, exponent }: Scaled): number {
  return bitLength(mantissa) - 1 + exponent;
}

/** To the nearest multiple of `2 ** exponent`, and to an even one from halfway. */
export function roundAt(x: Scaled, exponent: number): Exact {
  if (x.exponent >= exponent) return x;
  if (orderOf(x) < exponent - 1) return 0 * standIn(x);
  const dropped = BigInt(exponent - x.exponent);
  const magnitude = magnitudeOf(x.mantissa);
  const kept = (magnitude + (1n << (dropped - 1n)) - 1n + ((magnitude >> dropped) & 1n)) >> dropped;
  return kept === 0n ? 0 * standIn(x) : { mantissa: x.mantissa < 0n ? -kept : kept, exponent };
}

export function roundTo(x: Exact, size: FloatSize): Exact {
  if (typeof x === "number") return x;
  const { precision, least, limit } = FORMATS[size];
  const rounded = roundAt(x, Math.max(orderOf(x) + 1 - precision, least));
  return typeof rounded !== "number" && orderOf(rounded) >= limit ? standIn(x) * Infinity : rounded;
}

export function toNumber(x: Exact, size: 4 | 8 = 8): number {
  const rounded = roundTo(x, size);
  if (typeof rounded === "number") return rounded;
  // In two steps, so that a subnormal result does not underflow on the way.
  const half = Math.trunc(rounded.exponent / 2);
  return Number(rounded.mantissa) * 2 ** half * 2 ** (rounded.exponent - half);
}

export function truncate({ mantissa, exponent }: Scaled): bigint {
  return exponent >= 0 ? mantissa << BigInt(exponent) : mantissa / (1n << BigInt(-exponent));
}

export function negate(x: Exact): Exact {
  return typeof x === "number" ? -x : { mantissa: -x.mantissa, exponent: x.exponent };
}

export function absolute(x: Exact): Exact {
  return hasSignBit(x) ? negate(x) : x;
}

export function shift(x: Exact, power: number): Exact {
  return typeof x === "number" ? x : { mantissa: x.mantissa, exponent: x.exponent + power };
}

/** Both mantissas, for the lesser of the exponents. */
export function aligned(x: Scaled, y: Scaled): [x: bigint, y: bigint, exponent: number] {
  const exponent = Math.min(x.exponent, y.exponent);
  return [x.mantissa << BigInt(x.exponent - exponent), y.mantissa << BigInt(y.exponent - exponent), exponent];
}

export function add(x: Exact, y: Exact): Exact {
  if (typeof x === "number") return x === 0 && typeof y !== "number" ? y : x + standIn(y);
  if (typeof y === "number") return y === 0 ? x : y;
  const [left, right, exponent] = aligned(x, y);
  return scaled(left + right, exponent);
}

export function subtract(x: Exact, y: Exact): Exact {
  return add(x, negate(y));
}

export function multiply(x: Exact, y: Exact): Exact {
  if (typeof x === "number" || typeof y === "number") return standIn(x) * standIn(y);
  return { mantissa: x.mantissa * y.mantissa, exponent: x.exponent + y.exponent };
}

export function divide(x: Exact, y: Exact): Exact {
  if (typeof x === "number" || typeof y === "number") return standIn(x) / standIn(y);
  const extra = Math.max(WORKING_BITS + bitLength(y.mantissa) - bitLength(x.mantissa), 0);
  const dividend = x.mantissa << BigInt(extra);
  const inexact = dividend % y.mantissa === 0n ? 0n : BigInt(standIn(x) * standIn(y));
  return { mantissa: 2n * (dividend / y.mantissa) + inexact, exponent: x.exponent - y.exponent - extra - 1 };
}

function integerRoot(square: bigint): bigint {
  let root = 1n << BigInt((bitLength(square) + 1) >> 1);
  for (let next = (root + square / root) >> 1n; next < root && next > 0n; next = (root + square / root) >> 1n)
    root = next;
  return square === 0n ? 0n : root;
}

export function squareRoot(x: Exact): Exact {
  if (typeof x === "number" || x.mantissa < 0n) return Math.sqrt(standIn(x));
  const extra = 2 * WORKING_BITS + (x.exponent & 1);
  const square = x.mantissa << BigInt(extra);
  const root = integerRoot(square);
  return { mantissa: root * root === square ? root : root | 1n, exponent: (x.exponent - extra) / 2 };
}

/** -1, 0 or 1; NaN if they are unordered. */
export function compareExact(x: Exact, y: Exact): number {
  return x === y ? 0 : Math.sign(standIn(subtract(x, y)));
}

/** A decimal or hexadecimal number with no sign, as C writes one. What follows it is ignored. */
export function parseExact(text: string): Exact {
  const hexadecimal = /^0x([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?/i.exec(text);
  const [, whole = "", fraction = "", power = "0"] = hexadecimal ?? /^(\d*)\.?(\d*)(?:e([+-]?\d+))?/i.exec(text) ?? [];
  const digits = BigInt(`${hexadecimal ? "0x" : ""}0${whole}${fraction}`);
  // Beyond this, every format has overflowed or underflowed.
  const reach = 20_000 + 4 * (whole.length + fraction.length);
  const exponent = Math.max(Math.min(Number(power), reach), -reach);
  if (hexadecimal) return scaled(digits, exponent - 4 * fraction.length);
  const tens = exponent - fraction.length;
  return (tens < 0 ? divide : multiply)(exact(digits), exact(10n ** BigInt(Math.abs(tens))));
}

/** The bits of a value in memory, after rounding. */
export function encodeFloat(value: Exact, size: FloatSize): bigint {
  if (size !== 16) {
    view[size === 4 ? "setFloat32" : "setFloat64"](0, toNumber(value, size));
    return size === 4 ? BigInt(view.getUint32(0)) : view.getBigUint64(0);
  }
  const x = roundTo(value, size);
  const sign = hasSignBit(x) ? 1n << 79n : 0n;
  if (typeof x === "number") return x === 0 ? sign : sign | ((Number.isNaN(x) ? 0x1ffffn : 0x1fffen) << 62n);
  const exponent = Math.max(orderOf(x) - 63, FORMATS[16].least);
  const mantissa = magnitudeOf(x.mantissa) << BigInt(x.exponent - exponent);
  const biased = mantissa >> 63n === 0n ? 0 : exponent - FORMATS[16].least + 1;
  return sign | (BigInt(biased) << 64n) | mantissa;
}

/** Bits beyond the format's own are ignored. */
export function decodeFloat(bits: bigint, size: FloatSize): Exact {
  if (size !== 16) {
    view.setBigUint64(0, bits << BigInt(64 - 8 * size));
    return exact(size === 4 ? view.getFloat32(0) : view.getFloat64(0));
  }
  const [mantissa, biased] = [BigInt.asUintN(64, bits), Number((bits >> 64n) & 0x7fffn)];
  let magnitude = scaled(mantissa, Math.max(biased, 1) - 1 + FORMATS[16].least);
  if (biased === 0x7fff) magnitude = mantissa === 1n << 63n ? Infinity : Number.NaN;
  return (bits >> 79n) & 1n ? negate(magnitude) : magnitude;
}
