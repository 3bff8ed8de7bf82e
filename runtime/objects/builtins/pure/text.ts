import type { Test } from "./characters";
import { fail } from "./failure";
import { checkSize, concat, join, NO_UNITS, repeat, type Units } from "./units";

function matchesAt(units: Units, part: Units, offset: number): boolean {
  if (offset < 0 || offset + part.length > units.length) return false;
  for (let index = 0; index < part.length; index++) if (units[offset + index] !== part[index]) return false;
  return true;
}

/** A start past the end is kept, so that even an empty part is not found there. */
function searchRange(length: number, start: number, end: number): [number, number] {
  return [start < 0 ? Math.max(0, start + length) : start, end < 0 ? Math.max(0, end + length) : Math.min(end, length)];
}

export function find(units: Units, part: Units, start = 0, end = units.length): number {
  const [from, to] = searchRange(units.length, start, end);
  for (let offset = from; offset + part.length <= to; offset++) if (matchesAt(units, part, offset)) return offset;
  return -1;
}

export function findLast(units: Units, part: Units, start = 0, end = units.length): number {
  const [from, to] = searchRange(units.length, start, end);
  for (let offset = to - part.length; offset >= from; offset--) if (matchesAt(units, part, offset)) return offset;
  return -1;
}

export function count(units: Units, part: Units, start = 0, end = units.length): number {
  let total = 0;
  const step = Math.max(1, part.length);
  for (let at = find(units, part, start, end); at >= 0; at = find(units, part, at + step, end)) total++;
  return total;
}

export function startsWith(units: Units, part: Units, start = 0, end = units.length): boolean {
  const [from, to] = searchRange(units.length, start, end);
  return from + part.length <= to && matchesAt(units, part, from);
}

export function endsWith(units: Units, part: Units, start = 0, end = units.length): boolean {
  const [from, to] = searchRange(units.length, start, end);
  return from + part.length <= to && matchesAt(units, part, to - part.length);
}

export type Side = "left" | "right" | "both";

export function strip(units: Units, unwanted: Test, side: Side): Units {
  let start = 0;
  let end = units.length;
  if (side !== "right") while (start < end && unwanted(units[start] ?? 0)) start++;
  if (side !== "left") while (start < end && unwanted(units[end - 1] ?? 0)) end--;
  return units.subarray(start, end);
}

/** A test as the separator splits at runs of what it accepts. A negative limit is none. */
export function split(units: Units, separator: Units | Test, limit: number): Units[] {
  const parts: Units[] = [];
  if (typeof separator === "function") {
    for (let rest = strip(units, separator, "left"); rest.length > 0; ) {
      const end = parts.length === limit ? -1 : rest.findIndex(separator);
      parts.push(end < 0 ? rest : rest.subarray(0, end));
      rest = end < 0 ? NO_UNITS : strip(rest.subarray(end), separator, "left");
    }
    return parts;
  }
  if (separator.length === 0) fail("ValueError", "empty separator");
  let start = 0;
  for (let at = find(units, separator); at >= 0 && parts.length !== limit; at = find(units, separator, start)) {
    parts.push(units.subarray(start, at));
    start = at + separator.length;
  }
  parts.push(units.subarray(start));
  return parts;
}

export function splitFromRight(units: Units, separator: Units | Test, limit: number): Units[] {
  const mirrored = typeof separator === "function" ? separator : separator.toReversed();
  return split(units.toReversed(), mirrored, limit)
    .map((part) => part.toReversed())
    .reverse();
}

export function splitLines(units: Units, isLineBreak: Test, keepEnds: boolean): Units[] {
  const lines: Units[] = [];
  for (let rest = units; rest.length > 0; ) {
    const found = rest.findIndex(isLineBreak);
    const end = found < 0 ? rest.length : found;
    const next = end + (rest[end] === 13 && rest[end + 1] === 10 ? 2 : 1);
    lines.push(rest.subarray(0, keepEnds ? next : end));
    rest = rest.subarray(next);
  }
  return lines;
}

export function partition(units: Units, separator: Units, side: "left" | "right"): Units[] {
  if (separator.length === 0) fail("ValueError", "empty separator");
  const at = (side === "left" ? find : findLast)(units, separator);
  if (at >= 0) return [units.subarray(0, at), separator, units.subarray(at + separator.length)];
  return side === "left" ? [units, NO_UNITS, NO_UNITS] : [NO_UNITS, NO_UNITS, units];
}

export function replace(units: Units, old: Units, replacement: Units, limit: number): Units {
  if (old.length > 0) return join(replacement, split(units, old, limit));
  const places = limit < 0 ? units.length + 1 : Math.min(limit, units.length + 1);
  const parts: Units[] = [];
  for (let index = 0; index < places; index++) parts.push(replacement, units.subarray(index, index + 1));
  return concat([...parts, units.subarray(places)]);
}

export function pad(units: Units, left: number, right: number, fill: number): Units {
  const filler = fill < 256 ? Uint8Array.of(fill) : Uint32Array.of(fill);
  return concat([repeat(filler, left), units, repeat(filler, right)]);
}

export const JUSTIFICATIONS = {
  ljust: (units, width, fill) => pad(units, 0, width - units.length, fill),
  rjust: (units, width, fill) => pad(units, width - units.length, 0, fill),
  center(units, width, fill) {
    const margin = Math.max(0, width - units.length);
    const left = Math.floor(margin / 2) + (margin & width & 1);
    return pad(units, left, margin - left, fill);
  },
} satisfies Record<string, (units: Units, width: number, fill: number) => Units>;

export function zeroFill(units: Units, width: number): Units {
  const sign = units[0] === 0x2b || units[0] === 0x2d ? 1 : 0;
  return concat([units.subarray(0, sign), pad(units.subarray(sign), width - units.length, 0, 0x30)]);
}

export function expandTabs(units: Units, tabSize: number): Units {
  const result: number[] = [];
  let column = 0;
  for (const point of units) {
    const width = point !== 9 ? 1 : tabSize > 0 ? tabSize - (column % tabSize) : 0;
    checkSize(result.length + width);
    for (let index = 0; index < width; index++) result.push(point === 9 ? 32 : point);
    column = point === 10 || point === 13 ? 0 : column + width;
  }
  return new Uint32Array(result);
}
