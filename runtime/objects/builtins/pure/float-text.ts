import { bitLength } from "../../../c/exact";
import { fail } from "./failure";
import { decompose, isNegative, scaledDigits } from "./float";
import { ratioToFloat } from "./integer";
import { checkSize } from "./units";

/** The value is `0.digits * 10 ** point`. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

/** No double has more digits than this, before or after its point. */
const EXACT_DIGITS = 1100;

function shortest(magnitude: number): Decimal {
  const [mantissa = "", exponent] = magnitude.toExponential().split("e");
  return { digits: mantissa.replace(".", ""), point: Number(exponent) + 1 };
}

function significant(magnitude: number, count: number): Decimal {
  if (magnitude === 0) return { digits: "0", point: 1 };
  // Forty digits never round up to the next power of ten, as the shortest form of 1e23 does.
  const point = Number(magnitude.toExponential(40).split("e")[1]) + 1;
  const kept = Math.min(count, EXACT_DIGITS);
  const digits = scaledDigits(magnitude, kept - point).toString();
  return { digits: digits.replace(/0+$/, ""), point: point + digits.length - kept };
}

function positional({ digits, point }: Decimal, places: number, keepPoint: boolean): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = (point > 0 ? digits.slice(point) : "0".repeat(-point) + digits).padEnd(places, "0");
  return fraction !== "" || keepPoint ? `${whole}.${fraction}` : whole;
}

function scientific({ digits, point }: Decimal, places: number, keepPoint: boolean): string {
  const exponent = String(Math.abs(point - 1)).padStart(2, "0");
  return `${positional({ digits, point: 1 }, places, keepPoint)}e${point < 1 ? "-" : "+"}${exponent}`;
}

export interface FloatStyle {
  /** One of `eEfFgG`, or `r` for the shortest text that reads back the same. */
  readonly type: string;
  readonly precision: number;
  /** The `#` flag. */
  readonly alternate?: boolean;
  /** A whole number ends in `.0`. */
  readonly dotZero?: boolean;
}

function formatMagnitude(magnitude: number, style: FloatStyle): string {
  const { precision, alternate = false, dotZero = false } = style;
  const type = style.type.toLowerCase();
  if (!Number.isFinite(magnitude)) return Number.isNaN(magnitude) ? "nan" : "inf";
  checkSize(precision);
  if (type === "e") return scientific(significant(magnitude, precision + 1), precision, alternate);
  if (type === "f") {
    const places = Math.min(precision, EXACT_DIGITS);
    const digits = scaledDigits(magnitude, places).toString();
    return positional({ digits, point: digits.length - places }, precision, alternate);
  }
  const count = Math.max(precision, 1);
  const decimal = type === "r" ? shortest(magnitude) : significant(magnitude, count);
  const widest = type === "r" ? 16 : count - (dotZero ? 1 : 0);
  const shown = alternate && type !== "r" ? count : 0;
  if (decimal.point <= -4 || decimal.point > widest) return scientific(decimal, shown - 1, alternate);
  return positional(decimal, Math.max(shown > 0 ? shown - decimal.point : 0, dotZero ? 1 : 0), alternate);
}

export function formatDouble(value: number, style: FloatStyle): string {
  const text = (isNegative(value) ? "-" : "") + formatMagnitude(Math.abs(value), style);
  return "EFG".includes(style.type) ? text.toUpperCase() : text;
}

export function reprFloat(value: number): string {
  return formatDouble(value, { type: "r", precision: 0, dotZero: true });
}

export function floatToHex(value: number): string {
  if (!Number.isFinite(value)) return reprFloat(value);
  const sign = isNegative(value) ? "-" : "";
  if (value === 0) return `${sign}0x0.0p+0`;
  const { mantissa, exponent } = decompose(Math.abs(value));
  const digits = mantissa.toString(16).padStart(14, "0");
  return `${sign}0x${digits.charAt(0)}.${digits.slice(1)}p${exponent >= -52 ? "+" : ""}${exponent + 52}`;
}

/** Reads `inf`, `infinity` and `nan`, with a sign, in any case. */
export function parseNonFinite(text: string): number | undefined {
  if (/^[+-]?nan$/i.test(text)) return Number.NaN;
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return undefined;
}

export function floatFromHex(source: string): number {
  const text = source.replace(/^[ \t-\r]+|[ \t-\r]+$/g, "");
  const special = parseNonFinite(text);
  if (special !== undefined) return special;
  const [, sign, whole = "", fraction = "", power = "0", junk] =
    /^([+-]?)(?:0x)?([\da-f]*)(?:\.([\da-f]*))?(?:p([+-]?\d+))?(.*)$/is.exec(text) ?? [];
  const reject = (): never => fail("ValueError", "invalid hexadecimal floating-point string");
  if (whole + fraction === "" || (power === "0" && /^p/i.test(junk ?? ""))) reject();
  const mantissa = BigInt(`0x${whole}${fraction}`);
  const exponent = Math.max(-1100 - bitLength(mantissa), Math.min(1100, Number(power) - 4 * fraction.length));
  const shift = BigInt(Math.abs(exponent));
  const magnitude =
    mantissa === 0n ? 0 : exponent >= 0 ? ratioToFloat(mantissa << shift, 1n) : ratioToFloat(mantissa, 1n << shift);
  if (magnitude === Infinity) fail("OverflowError", "hexadecimal value too large to represent as a float");
  if (junk) reject();
  return sign === "-" ? -magnitude : magnitude;
}
