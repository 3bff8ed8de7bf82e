import { bitLength, magnitudeOf } from "../../../c/exact";
import { fail } from "./failure";
import { divideHalfEven, ratioToFloat } from "./integer";

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

export function copySign(magnitude: number, sign: number): number {
  return isNegative(sign) ? -Math.abs(magnitude) : Math.abs(magnitude);
}

/** A finite value is exactly `mantissa * 2 ** exponent`. */
export function decompose(value: number): { mantissa: bigint; exponent: number } {
  const bits = new BigUint64Array(Float64Array.of(value).buffer)[0] ?? 0n;
  const biased = Number((bits >> 52n) & 0x7ffn);
  const magnitude = BigInt.asUintN(52, bits) | (biased === 0 ? 0n : 1n << 52n);
  return { mantissa: value < 0 ? -magnitude : magnitude, exponent: Math.max(biased, 1) - 1075 };
}

export function integerRatio(value: number): [bigint, bigint] {
  if (Number.isNaN(value)) fail("ValueError", "cannot convert NaN to integer ratio");
  if (!Number.isFinite(value)) fail("OverflowError", "cannot convert Infinity to integer ratio");
  if (Number.isInteger(value)) return [BigInt(value), 1n];
  const { mantissa, exponent } = decompose(value);
  const zeros = bitLength(mantissa & -mantissa) - 1;
  return [mantissa >> BigInt(zeros), 1n << BigInt(-exponent - zeros)];
}

export function floatToInteger(value: number): bigint {
  if (Number.isNaN(value)) fail("ValueError", "cannot convert float NaN to integer");
  if (!Number.isFinite(value)) fail("OverflowError", "cannot convert float infinity to integer");
  return BigInt(Math.trunc(value));
}

/** `|value| * 10 ** places`, rounded half to even with no error on the way. */
export function scaledDigits(value: number, places: number): bigint {
  const [numerator, denominator] = integerRatio(value);
  const scale = 10n ** BigInt(Math.abs(places));
  return places >= 0
    ? divideHalfEven(magnitudeOf(numerator) * scale, denominator)
    : divideHalfEven(magnitudeOf(numerator), denominator * scale);
}

export function roundToInteger(value: number): bigint {
  return Number.isFinite(value) ? divideHalfEven(...integerRatio(value)) : floatToInteger(value);
}

export function roundFloat(value: number, places: number): number {
  if (!Number.isFinite(value) || places > 323) return value;
  if (places < -308) return 0 * value;
  const rounded = Number(`${scaledDigits(value, places)}e${-places}`);
  if (!Number.isFinite(rounded)) fail("OverflowError", "rounded value too large to represent");
  return copySign(rounded, value);
}

export function floatDivmod(left: number, right: number): [number, number] {
  let remainder = left % right;
  let quotient = (left - remainder) / right;
  if (remainder === 0) remainder = copySign(0, right);
  else if (right < 0 !== remainder < 0) {
    remainder += right;
    quotient -= 1;
  }
  if (quotient === 0) return [copySign(0, left / right), remainder];
  const floor = Math.floor(quotient);
  return [quotient - floor > 0.5 ? floor + 1 : floor, remainder];
}

const PRECISION = 160n;
const ONE = 1n << PRECISION;

/** The natural logarithm of a fixed-point number from 1 to 2, by the series of atanh. */
function fixedLogarithm(value: bigint): bigint {
  const ratio = ((value - ONE) << PRECISION) / (value + ONE);
  const square = (ratio * ratio) >> PRECISION;
  let sum = 0n;
  for (let term = ratio, odd = 1n; term > 0n; term = (term * square) >> PRECISION, odd += 2n) sum += term / odd;
  return 2n * sum;
}

const LN2 = fixedLogarithm(2n * ONE);

/** JavaScript's `**` is often a bit off the C library's, which nearly always rounds correctly. */
function roundedPower(base: number, power: number): number {
  if (Number.isInteger(power) && Math.abs(power) <= 64) {
    const [numerator, denominator] = integerRatio(base).map((part) => part ** BigInt(Math.abs(power)));
    return power > 0
      ? ratioToFloat(numerator ?? 1n, denominator ?? 1n)
      : ratioToFloat(denominator ?? 1n, numerator ?? 1n);
  }
  const { mantissa, exponent } = decompose(base);
  const top = bitLength(mantissa) - 1;
  const logarithm = fixedLogarithm(mantissa << (PRECISION - BigInt(top))) + BigInt(exponent + top) * LN2;
  const [numerator, denominator] = integerRatio(power);
  const product = (logarithm * numerator) / denominator;
  const twos = product / LN2;
  if (magnitudeOf(twos) > 1100n) return twos > 0n ? Infinity : 0;
  const rest = product - twos * LN2;
  let sum = 0n;
  for (let term = ONE, index = 1n; term !== 0n; term = (term * rest) / (index++ << PRECISION)) sum += term;
  return twos >= 0n ? ratioToFloat(sum << twos, ONE) : ratioToFloat(sum, ONE << -twos);
}

/** C's `pow`. */
export function libraryPower(base: number, power: number): number {
  if (base === 1 || power === 0 || (base === -1 && Math.abs(power) === Infinity)) return 1;
  if (base === 0 || !Number.isFinite(base) || !Number.isFinite(power)) return base ** power;
  if (base > 0) return roundedPower(base, power);
  return Number.isInteger(power) ? roundedPower(-base, power) * (power % 2 === 0 ? 1 : -1) : Number.NaN;
}

/** Undefined when the result is complex. */
export function floatPower(base: number, power: number): number | undefined {
  const finite = Number.isFinite(base) && Number.isFinite(power);
  if (finite && base === 0 && power < 0) fail("ZeroDivisionError", "0.0 cannot be raised to a negative power");
  if (finite && base < 0 && !Number.isInteger(power)) return undefined;
  const result = libraryPower(base, power);
  if (finite && !Number.isFinite(result)) fail("OverflowError", OUT_OF_RANGE);
  return result;
}

/** The text of `ERANGE`; the exception carries the number too. */
export const OUT_OF_RANGE = "Numerical result out of range";
