// Text to numbers: `strtol`, `strtod` and their kin.
import type { Address } from "../machine";
import { isSpace } from "./ctype";
import { EINVAL, ERANGE } from "./errno";
import { compose, LEAST_NORMAL } from "./floats";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";

export interface Parsed<T> {
  readonly value: T;
  /** How many characters it took; 0 if there is no number. */
  readonly length: number;
  readonly outOfRange: boolean;
}

const NOTHING = { length: 0, outOfRange: false };

/** `text` starts after any white space. The value is clamped to 64 bits. */
export function parseInteger(text: string, givenBase: number, signed: boolean): Parsed<bigint> {
  let index = /^[+-]/.test(text) ? 1 : 0;
  let base = givenBase;
  if ((base === 0 || base === 16) && /^0x[\da-f]/i.test(text.slice(index))) {
    index += 2;
    base = 16;
  } else if (base === 0) base = text[index] === "0" ? 8 : 10;
  const start = index;
  let magnitude = 0n;
  for (; index < text.length; index++) {
    const digit = Number.parseInt(text.charAt(index), base);
    if (Number.isNaN(digit)) break;
    if (magnitude < 1n << 64n) magnitude = magnitude * BigInt(base) + BigInt(digit);
  }
  if (index === start) return { value: 0n, ...NOTHING };
  const negative = text.startsWith("-");
  const most = signed ? (1n << 63n) - (negative ? 0n : 1n) : (1n << 64n) - 1n;
  if (magnitude > most) return { value: signed && negative ? -most : most, length: index, outOfRange: true };
  return { value: negative ? -magnitude : magnitude, length: index, outOfRange: false };
}

const FLOAT =
  /^([+-]?)(?:(inf(?:inity)?)|(nan(?:\(\w*\))?)|0x(?=\.?[\da-f])([\da-f]*)\.?([\da-f]*)(?:p([+-]?\d+))?|((\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))/i;

export function parseReal(text: string, size: 4 | 8): Parsed<number> {
  const match = FLOAT.exec(text);
  if (!match) return { value: 0, ...NOTHING };
  const [all, sign, infinity, nan, whole = "", fraction = "", power = "0", decimal, digits = ""] = match;
  if (nan) return { value: Number.NaN, length: all.length, outOfRange: false };
  let magnitude = Number.POSITIVE_INFINITY;
  if (decimal) magnitude = Number(decimal);
  else if (!infinity) magnitude = compose(BigInt(`0x${whole}${fraction}`), Number(power) - 4 * fraction.length);
  if (size === 4) magnitude = Math.fround(magnitude);
  const underflows = decimal ? magnitude < LEAST_NORMAL[size] : magnitude === 0;
  const outOfRange =
    !infinity && (magnitude === Infinity || (underflows && /[1-9a-f]/i.test(digits + whole + fraction)));
  return { value: sign === "-" ? -magnitude : magnitude, length: all.length, outOfRange };
}

/** Reads no further than a number could reach, since the text need not have a terminator. */
function parseAt<T>(libc: Libc, address: Address, end: Address, parse: (text: string) => Parsed<T>): T {
  let start = address;
  while (isSpace(libc.byte(start))) start++;
  let text = "";
  for (;;) {
    const character = String.fromCharCode(libc.byte(start + text.length));
    if (!/[\w.+\-()]/.test(character)) break;
    text += character;
    if (!hasByte(libc, start + text.length) && parse(text).length < text.length) break;
  }
  const { value, length, outOfRange } = parse(text);
  if (end !== 0) libc.memory.writePointer(end, length === 0 ? address : start + length);
  return outOfRange ? libc.fail(ERANGE, value) : value;
}

function hasByte({ memory }: Libc, address: Address): boolean {
  const block = memory.allocationAt(address);
  return block !== undefined && address < block.base + block.size && memory.isInitialised(address, 1);
}

function toInteger(signed: boolean): LibcFunction {
  return plain((libc, address, end = 0, base = 10) => {
    if (base < 0 || base === 1 || base > 36) return libc.fail(EINVAL, 0);
    return parseAt(libc, address, end, (text) => parseInteger(text, base, signed));
  });
}

function toReal(size: 4 | 8): LibcFunction {
  return plain((libc, address, end = 0) => parseAt(libc, address, end, (text) => parseReal(text, size)));
}

export const NUMBER_FUNCTIONS: FunctionTable = {
  ...Object.fromEntries(
    ["atoi", "atol", "atoll", "strtol", "strtoll", "strtoimax"].map((name) => [name, toInteger(true)]),
  ),
  ...Object.fromEntries(["strtoul", "strtoull", "strtoumax"].map((name) => [name, toInteger(false)])),
  atof: toReal(8),
  strtod: toReal(8),
  strtof: toReal(4),
};
