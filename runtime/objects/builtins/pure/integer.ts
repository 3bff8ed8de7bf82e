import { bitLength, magnitudeOf } from "../../../c/exact";
import { LimitReached } from "../../../machine/stop";
import { fail } from "./failure";
import { checkSize } from "./units";

const MOST_BITS = 2 ** 26;

export function bitCount(value: bigint): number {
  return magnitudeOf(value).toString(2).replaceAll("0", "").length;
}

function checkBits(bits: number): void {
  if (bits > MOST_BITS) throw new LimitReached(`an integer of ${bits} bits is too large to simulate`);
}

export function multiply(left: bigint, right: bigint): bigint {
  if (BigInt.asIntN(64, left) !== left) checkBits(bitLength(left) + bitLength(right));
  return left * right;
}

export function floorDivmod(left: bigint, right: bigint): [bigint, bigint] {
  if (right === 0n) fail("ZeroDivisionError", "integer division or modulo by zero");
  const remainder = left % right;
  return remainder !== 0n && remainder < 0n !== right < 0n
    ? [left / right - 1n, remainder + right]
    : [left / right, remainder];
}

/** The divisor is positive. */
export function divideHalfEven(left: bigint, right: bigint): bigint {
  const [quotient, remainder] = floorDivmod(left, right);
  const twice = remainder * 2n;
  return twice > right || (twice === right && (quotient & 1n) === 1n) ? quotient + 1n : quotient;
}

/** The float nearest to the ratio of a natural number and a positive one; infinite if it is too large. */
export function ratioToFloat(numerator: bigint, denominator: bigint): number {
  let scale = bitLength(numerator) - bitLength(denominator);
  const scaled = (by: number): [bigint, bigint] =>
    by >= 0 ? [numerator, denominator << BigInt(by)] : [numerator << BigInt(-by), denominator];
  const [top, bottom] = scaled(scale);
  if (top >= bottom) scale++;
  const exponent = Math.max(scale - 53, -1074);
  if (exponent > 971) return Infinity;
  return Number(divideHalfEven(...scaled(exponent))) * powerOfTwo(exponent);
}

function powerOfTwo(exponent: number): number {
  const bits = exponent >= -1022 ? BigInt(exponent + 1023) << 52n : 1n << BigInt(exponent + 1074);
  return new Float64Array(BigUint64Array.of(bits).buffer)[0] ?? 0;
}

export function trueDivide(left: bigint, right: bigint): number {
  if (right === 0n) fail("ZeroDivisionError", "division by zero");
  const [dividend, divisor] = [Number(left), Number(right)];
  if (Number.isSafeInteger(dividend) && Number.isSafeInteger(divisor)) return dividend / divisor;
  const magnitude = ratioToFloat(magnitudeOf(left), magnitudeOf(right));
  if (magnitude === Infinity) fail("OverflowError", "integer division result too large for a float");
  return left < 0n !== right < 0n ? -magnitude : magnitude;
}

export function integerToFloat(value: bigint): number {
  const result = Number(value);
  return Number.isFinite(result) ? result : fail("OverflowError", "int too large to convert to float");
}

export function shiftLeft(value: bigint, count: bigint): bigint {
  if (count < 0n) fail("ValueError", "negative shift count");
  if (value === 0n) return 0n;
  if (count >= 30n << 61n) fail("OverflowError", "too many digits in integer");
  checkSize(Number(count / 8n));
  checkBits(Number(count));
  return value << count;
}

export function shiftRight(value: bigint, count: bigint): bigint {
  return count < 0n ? fail("ValueError", "negative shift count") : value >> count;
}

/** The exponent is not negative. */
export function integerPower(base: bigint, exponent: bigint): bigint {
  if (magnitudeOf(base) <= 1n) return exponent === 0n ? 1n : base ** (2n - (exponent & 1n));
  checkBits((bitLength(base) - 1) * Number(exponent));
  return base ** exponent;
}

function modularInverse(value: bigint, modulus: bigint): bigint {
  let [current, next, factor, nextFactor] = [value, modulus, 1n, 0n];
  while (next !== 0n) {
    const quotient = current / next;
    [current, next, factor, nextFactor] = [next, current % next, nextFactor, factor - quotient * nextFactor];
  }
  return current === 1n ? factor : fail("ValueError", "base is not invertible for the given modulus");
}

export function modularPower(base: bigint, exponent: bigint, modulus: bigint): bigint {
  if (modulus === 0n) fail("ValueError", "pow() 3rd argument cannot be 0");
  const size = magnitudeOf(modulus);
  let factor = floorDivmod(base, size)[1];
  if (exponent < 0n) factor = modularInverse(factor, size);
  let result = 1n;
  for (const bit of magnitudeOf(exponent).toString(2)) result = (result * result * (bit === "1" ? factor : 1n)) % size;
  return floorDivmod(result, modulus)[1];
}

export function roundInteger(value: bigint, places: bigint): bigint {
  if (places >= 0n) return value;
  const unit = integerPower(10n, -places);
  return divideHalfEven(value, unit) * unit;
}

export function integerToBytes(value: bigint, length: number, littleEndian: boolean, signed: boolean): Uint8Array {
  if (value < 0n && !signed) fail("OverflowError", "can't convert negative int to unsigned");
  const bits = checkSize(length) * 8;
  const kept = signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
  // CPython lets -1 fit in no bytes.
  if (kept !== value && !(length === 0 && value === -1n)) fail("OverflowError", "int too big to convert");
  const digits = BigInt.asUintN(bits, value)
    .toString(16)
    .padStart(length * 2, "0");
  const bytes = Uint8Array.from({ length }, (_, index) => Number.parseInt(digits.slice(index * 2, index * 2 + 2), 16));
  return littleEndian ? bytes.reverse() : bytes;
}

export function integerFromBytes(bytes: Uint8Array, littleEndian: boolean, signed: boolean): bigint {
  const digits = Array.from(littleEndian ? bytes.toReversed() : bytes, (byte) => byte.toString(16).padStart(2, "0"));
  const value = BigInt(`0x0${digits.join("")}`);
  return signed ? BigInt.asIntN(bytes.length * 8, value) : value;
}
