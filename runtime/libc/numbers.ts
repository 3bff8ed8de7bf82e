// Text to numbers: `strtol`, `strtod` and their kin.

import { compareExact, type Exact, type FloatSize, negate, parseExact, roundTo } from "../c/exact";
import type { Address } from "../machine";
import { isSpace } from "./ctype";
import { EINVAL, ERANGE } from "./errno";
import { isSubnormal } from "./floats";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";
import { floatResult } from "./math";

export interface Parsed<T> {
  readonly value: T;
  /** How many characters it took; 0 if there is no number. */
  readonly length: number;
  readonly outOfRange: boolean;
}

/** The size of a character. */
type Unit = 1 | 4;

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
  /^([+-]?)(?:(inf(?:inity)?)|(nan(?:\(\w*\))?)|(0x(?=\.?[\da-f])[\da-f]*\.?[\da-f]*(?:p[+-]?\d+)?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?))/i;

export function parseReal(text: string, size: FloatSize): Parsed<Exact> {
  const match = FLOAT.exec(text);
  if (!match) return { value: 0, ...NOTHING };
  const [all, sign, , nan, digits] = match;
  const written = digits ? parseExact(digits) : nan ? Number.NaN : Number.POSITIVE_INFINITY;
  const magnitude = roundTo(written, size);
  const isExtreme = typeof magnitude === "number" || isSubnormal(magnitude, size);
  const outOfRange = !nan && isExtreme && compareExact(magnitude, written) !== 0;
  return { value: sign === "-" ? negate(magnitude) : magnitude, length: all.length, outOfRange };
}

/** Reads no further than a number could reach, since the text need not have a terminator. */
function parseAt<T>(libc: Libc, address: Address, end: Address, unit: Unit, parse: (text: string) => Parsed<T>): T {
  const codeAt = (at: Address): number => Math.min(libc.memory.readInt(at, unit, false), 128);
  let start = address;
  while (isSpace(codeAt(start))) start += unit;
  let text = "";
  for (;;) {
    const character = String.fromCharCode(codeAt(start + unit * text.length));
    if (!/[\w.+\-()]/.test(character)) break;
    text += character;
    if (!hasByte(libc, start + unit * text.length) && parse(text).length < text.length) break;
  }
  libc.machine.charge(2 * (start - address + text.length));
  const { value, length, outOfRange } = parse(text);
  if (end !== 0) libc.memory.writePointer(end, length === 0 ? address : start + unit * length);
  return outOfRange ? libc.fail(ERANGE, value) : value;
}

function hasByte({ memory }: Libc, address: Address): boolean {
  const block = memory.allocationAt(address);
  return block !== undefined && address < block.base + block.size && memory.isInitialised(address, 1);
}

function toInteger(signed: boolean, unit: Unit): LibcFunction {
  return plain((libc, address, end = 0, base = 10) => {
    if (base < 0 || base === 1 || base > 36) return libc.fail(EINVAL, 0);
    return parseAt(libc, address, end, unit, (text) => parseInteger(text, base, signed));
  });
}

function toReal(size: FloatSize, unit: Unit): LibcFunction {
  return plain((libc, address, end = 0) =>
    floatResult(
      parseAt(libc, address, end, unit, (text) => parseReal(text, size)),
      size,
    ),
  );
}

function conversions(prefix: string, unit: Unit): FunctionTable {
  const [signed, unsigned] = [toInteger(true, unit), toInteger(false, unit)];
  const table = {
    ...{ l: signed, ll: signed, imax: signed, ul: unsigned, ull: unsigned, umax: unsigned },
    ...{ f: toReal(4, unit), d: toReal(8, unit), ld: toReal(16, unit) },
  };
  return Object.fromEntries(Object.entries(table).map(([suffix, body]) => [prefix + suffix, body]));
}

export const NUMBER_FUNCTIONS: FunctionTable = {
  ...conversions("strto", 1),
  ...conversions("wcsto", 4),
  ...Object.fromEntries(["atoi", "atol", "atoll"].map((name) => [name, toInteger(true, 1)])),
  atof: toReal(8, 1),
};
