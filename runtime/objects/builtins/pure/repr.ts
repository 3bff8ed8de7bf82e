import { ASCII, isPrintable } from "./characters";
import { fail } from "./failure";
import { hex, type Units } from "./units";

const ESCAPES: Readonly<Record<number, string>> = { 9: "\\t", 10: "\\n", 13: "\\r", 92: "\\\\" };

export function escapePoint(point: number): string {
  if (point < 0x100) return `\\x${hex(point, 2)}`;
  return point < 0x10000 ? `\\u${hex(point, 4)}` : `\\U${hex(point, 8)}`;
}

function quoted(units: Units, shown: (point: number) => boolean, alwaysEscapeApostrophe = false): string {
  const quote = units.includes(39) && !units.includes(34) ? '"' : "'";
  let text = quote;
  for (const point of units) {
    if (point === 39 && (quote === "'" || alwaysEscapeApostrophe)) text += "\\'";
    else text += ESCAPES[point] ?? (shown(point) ? String.fromCodePoint(point) : escapePoint(point));
  }
  return text + quote;
}

const isPrintableAscii = (point: number): boolean => point >= 32 && point < 127;

export function reprText(units: Units): string {
  return quoted(units, isPrintable);
}

export function reprBytes(bytes: Units): string {
  return `b${quoted(bytes, isPrintableAscii)}`;
}

export function reprByteArray(typeName: string, bytes: Units): string {
  return `${typeName}(b${quoted(bytes, isPrintableAscii, true)})`;
}

/** What `ascii()` does to a repr. */
export function escapeNonAscii(units: Units): string {
  return Array.from(units, (point) => (point < 128 ? String.fromCharCode(point) : escapePoint(point))).join("");
}

/** A positive group size counts from the right, a negative one from the left. */
export function toHex(bytes: Units, separator = "", groupSize = 1): string {
  const startsGroup = (index: number): boolean => (groupSize > 0 ? bytes.length - index : index) % groupSize === 0;
  return Array.from(bytes, (byte, index) => (index > 0 && startsGroup(index) ? separator : "") + hex(byte, 2)).join("");
}

export function fromHex(units: Units): Uint8Array {
  const reject = (index: number): never =>
    fail("ValueError", `non-hexadecimal number found in fromhex() arg at position ${index}`);
  const digit = (index: number): number => {
    const value = Number.parseInt(String.fromCharCode(units[index] ?? 0), 16);
    return Number.isNaN(value) ? reject(index) : value;
  };
  const wide = units.findIndex((point) => point > 127);
  if (wide >= 0) reject(wide);
  const bytes: number[] = [];
  for (let index = 0; index < units.length; index++) {
    if (!ASCII.isSpace(units[index] ?? 0)) bytes.push(digit(index) * 16 + digit(++index));
  }
  return new Uint8Array(bytes);
}
