// The digits that `printf` writes for a finite magnitude.
import { type Exact, FORMATS, orderOf, type Scaled } from "../c/exact";

/** `x * 10 ** tens`, rounded to an integer, and to an even one from halfway. */
function scaledDigits(x: Exact, tens: number): bigint {
  if (typeof x === "number") return 0n;
  const part = (twos: number, power: number): bigint =>
    (10n ** BigInt(Math.max(power, 0))) << BigInt(Math.max(twos, 0));
  const [numerator, denominator] = [x.mantissa * part(x.exponent, tens), part(-x.exponent, -tens)];
  const [whole, twice] = [numerator / denominator, 2n * (numerator % denominator)];
  return twice > denominator || (twice === denominator && whole % 2n === 1n) ? whole + 1n : whole;
}

function withPoint(digits: string, places: number, keepPoint: boolean): string {
  const all = digits.padStart(places + 1, "0");
  return places > 0 || keepPoint ? `${all.slice(0, all.length - places)}.${all.slice(all.length - places)}` : all;
}

/** The power of ten of the first digit, after rounding to `places` more. */
function decimalOrder(x: Scaled, places: number): number {
  let order = Math.floor(orderOf(x) * Math.log10(2)) - 1;
  while (scaledDigits(x, places - order).toString().length > places + 1) order++;
  return order;
}

/** For `%e`, `%f` and `%g`. */
export function decimalDigits(x: Exact, conversion: string, precision: number, keepPoint: boolean): string {
  const fixed = (places: number, tens: number): string =>
    withPoint(scaledDigits(x, tens).toString(), places, keepPoint);
  if (conversion === "f") return fixed(precision, precision);
  const places = conversion === "g" ? Math.max(precision - 1, 0) : precision;
  const order = typeof x === "number" ? 0 : decimalOrder(x, places);
  const isPlain = conversion === "g" && order >= -4 && order <= places;
  let digits = fixed(isPlain ? places - order : places, places - order);
  if (conversion === "g" && !keepPoint && digits.includes(".")) digits = digits.replace(/\.?0*$/, "");
  // glibc drops the zeros of `%#g`, against the standard, when rounding is what forces an exponent.
  if (conversion === "g" && order === places + 1 && scaledDigits(x, 20).toString().length <= order + 20)
    digits = keepPoint ? "1." : "1";
  return isPlain ? digits : `${digits}e${order < 0 ? "-" : "+"}${String(Math.abs(order)).padStart(2, "0")}`;
}

/** For `%a`, after the `0x`. A `double` has one bit before the point, and a `long double` four. */
export function hexadecimalDigits(x: Exact, size: 8 | 16, precision: number | undefined, keepPoint: boolean): string {
  const { precision: bits, least } = FORMATS[size];
  const all = size === 8 ? 13 : 15;
  const places = Math.min(precision ?? all, all);
  let power = typeof x === "number" ? 0 : Math.max(orderOf(x) - bits + 1, least) + 4 * all;
  const moved = typeof x === "number" ? x : { mantissa: x.mantissa, exponent: x.exponent - power + 4 * places };
  let digits = scaledDigits(moved, 0)
    .toString(16)
    .padStart(places + 1, "0");
  if (digits.length > places + 1) [digits, power] = [digits.slice(0, -1), power + 4];
  const fraction =
    precision === undefined ? digits.slice(1).replace(/0+$/, "") : digits.slice(1).padEnd(precision, "0");
  return `${digits.charAt(0)}${fraction || keepPoint ? "." : ""}${fraction}p${power < 0 ? "" : "+"}${power}`;
}
