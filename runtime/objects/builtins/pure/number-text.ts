import { magnitudeOf } from "../../../c/exact";
import { decimalValue, isSpace } from "./characters";
import { fail } from "./failure";
import { parseNonFinite } from "./float-text";
import type { Units } from "./units";

const MOST_DIGITS = 4300;
const TOO_MANY_DIGITS = `Exceeds the limit (${MOST_DIGITS} digits) for integer string conversion`;
const RAISE_THE_LIMIT = "use sys.set_int_max_str_digits() to increase the limit";
const PREFIX_BASES: Readonly<Record<string, number>> = { "0x": 16, "0o": 8, "0b": 2 };

/** The ASCII that a str stands for as a number: any script's digits and spaces count. */
export function numeralOf(units: Units): string {
  return Array.from(units, (point) => {
    if (point < 127) return String.fromCharCode(point);
    if (isSpace(point)) return " ";
    return decimalValue(point) < 0 ? "?" : String(decimalValue(point));
  }).join("");
}

export function trimSpaces(text: string): string {
  return text.replace(/^[ \t-\r]+|[ \t-\r]+$/g, "");
}

export function reprInteger(value: bigint): string {
  const digits = magnitudeOf(value).toString();
  if (digits.length > MOST_DIGITS) fail("ValueError", `${TOO_MANY_DIGITS}; ${RAISE_THE_LIMIT}`);
  return value < 0n ? `-${digits}` : digits;
}

/** Base 0 reads the base from the prefix. Undefined when the text is no such number. */
export function parseInteger(source: string, requestedBase: number): bigint | undefined {
  const [, sign, unsigned = ""] = /^([+-]?)(\w+)$/.exec(trimSpaces(source)) ?? [];
  let text = unsigned.toLowerCase();
  const prefixed = PREFIX_BASES[text.slice(0, 2)];
  const base = requestedBase || (prefixed ?? 10);
  if (prefixed === base) text = text.replace(/^.._?/, "");
  else if (requestedBase === 0 && /^0.*[^0_]/.test(text)) return undefined;
  if (/^$|^_|_$|__/.test(text)) return undefined;
  const digits = Array.from(text.replaceAll("_", ""), (digit) => Number.parseInt(digit, base));
  if (digits.some(Number.isNaN)) return undefined;
  if (digits.length > MOST_DIGITS && (base & (base - 1)) !== 0) {
    fail("ValueError", `${TOO_MANY_DIGITS}: value has ${digits.length} digits; ${RAISE_THE_LIMIT}`);
  }
  const radix = BigInt(base);
  const magnitude = digits.reduce((total, digit) => total * radix + BigInt(digit), 0n);
  return sign === "-" ? -magnitude : magnitude;
}

/** Undefined when an underscore stands anywhere but between two digits. */
export function withoutUnderscores(text: string): string | undefined {
  return /(?<!\d)_|_(?!\d)/.test(text) ? undefined : text.replaceAll("_", "");
}

export const UNSIGNED_FLOAT = "(?:(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:e[+-]?\\d+)?|inf(?:inity)?|nan)";
const FLOAT = new RegExp(`^[+-]?${UNSIGNED_FLOAT}$`, "i");

export function parseDouble(source: string): number | undefined {
  const text = withoutUnderscores(trimSpaces(source)) ?? "";
  return FLOAT.test(text) ? (parseNonFinite(text) ?? Number(text)) : undefined;
}

/** What `bin`, `oct` and `hex` give. */
export function integerWithPrefix(value: bigint, base: 2 | 8 | 16): string {
  return `${value < 0n ? "-" : ""}${{ 2: "0b", 8: "0o", 16: "0x" }[base]}${magnitudeOf(value).toString(base)}`;
}
