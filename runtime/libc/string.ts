import type { Address } from "../machine";
import { allocate } from "./allocator";
import { toLower } from "./ctype";
import { type FunctionTable, fromBytes, type Libc, plain } from "./library";

class Tokenizer {
  rest: Address = 0;
}

function copy(libc: Libc, to: Address, from: Address, length: number): Address {
  libc.memory.copy(to, from, length);
  libc.machine.charge(length / 32);
  return to;
}

/** The run goes on as if it were `memmove`, which is what glibc often makes of it. */
function copyApart(libc: Libc, to: Address, from: Address, length: number): Address {
  copy(libc, to, from, length);
  reportOverlap(libc, to, from, length);
  return to;
}

function reportOverlap({ machine }: Libc, to: Address, from: Address, length: number): void {
  if (to === from || Math.abs(to - from) >= length) return;
  const message = `This copies ${length} bytes between ranges that overlap, which only \`memmove\` may do.`;
  machine.report({ rule: "undefined-behaviour", message });
}

function fill(libc: Libc, address: Address, byte: number, length: number): Address {
  libc.memory.fill(address, byte, length);
  libc.machine.charge(length / 32);
  return address;
}

/** Both ranges must exist whole, but only the bytes up to the first difference must be initialised. */
function compareMemory(libc: Libc, left: Address, right: Address, length: number): number {
  const [first, second] = [libc.memory.peekBytes(left, length), libc.memory.peekBytes(right, length)];
  let index = 0;
  while (index < length && first[index] === second[index]) index++;
  const used = Math.min(index + 1, length);
  for (const address of [left, right]) {
    if (!libc.memory.isInitialised(address, used)) libc.memory.readBytes(address, used);
  }
  libc.machine.charge(length / 2);
  return (first[index] ?? 0) - (second[index] ?? 0);
}

function compareStrings(libc: Libc, left: Address, right: Address, max: number, foldCase: boolean): number {
  for (let index = 0; index < max; index++) {
    const [first, second] = [libc.byte(left + index), libc.byte(right + index)];
    const difference = foldCase ? toLower(first) - toLower(second) : first - second;
    if (difference !== 0 || first === 0) return difference;
  }
  return 0;
}

/** The first byte that passes the test, or the terminator. */
function scan(libc: Libc, start: Address, test: (byte: number) => boolean): Address {
  let address = start;
  for (let byte = libc.byte(address); byte !== 0 && !test(byte); byte = libc.byte(address)) address++;
  return address;
}

function scanSet(libc: Libc, start: Address, set: Address, member: boolean): Address {
  const bytes = libc.string(set);
  return scan(libc, start, (byte) => bytes.includes(byte) === member);
}

function offsetOrNull(base: Address, index: number): Address {
  return index < 0 ? 0 : base + index;
}

/** Gives the address of the terminator. */
function copyString(libc: Libc, to: Address, from: Address, max?: number): Address {
  const bytes = libc.string(from, max);
  libc.writeString(to, bytes);
  reportOverlap(libc, to, from, bytes.length);
  return to + bytes.length;
}

function copyPadded(libc: Libc, to: Address, from: Address, size: number): Address {
  const bytes = libc.string(from, size);
  fill(libc, to, 0, size);
  libc.memory.writeBytes(to, bytes);
  return to + bytes.length;
}

export function duplicate(libc: Libc, caller: string, bytes: Uint8Array): Address {
  const address = allocate(libc, "malloc", caller, bytes.length + 1, false);
  libc.writeString(address, bytes);
  return address;
}

/** Ends the token that starts at `start`, and gives where the rest begins; null if the string ended. */
function cutToken(libc: Libc, start: Address, separators: Address): Address {
  const end = scanSet(libc, start, separators, true);
  if (libc.byte(end) === 0) return 0;
  libc.memory.writeInt(end, 1, 0);
  return end + 1;
}

function nextToken(libc: Libc, from: Address, separators: Address): { token: Address; rest: Address } {
  const start = scanSet(libc, from, separators, false);
  if (libc.byte(start) === 0) return { token: 0, rest: start };
  return { token: start, rest: cutToken(libc, start, separators) || start + libc.string(start).length };
}

const lower = (text: string): string => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
const strcmp = plain((libc, left, right) => compareStrings(libc, left, right, Number.POSITIVE_INFINITY, false));
const bzero = plain((libc, address, length) => fill(libc, address, 0, length));

const FUNCTIONS = {
  memcpy: plain(copyApart),
  memmove: plain(copy),
  mempcpy: plain((libc, to, from, length) => copyApart(libc, to, from, length) + length),
  bcopy: plain((libc, from, to, length) => copy(libc, to, from, length)),
  memset: plain(fill),
  bzero,
  explicit_bzero: bzero,
  memcmp: plain(compareMemory),
  bcmp: plain(compareMemory),
  memchr: plain((libc, start, byte, length) => {
    for (let index = 0; index < length; index++) if (libc.byte(start + index) === (byte & 255)) return start + index;
    return 0;
  }),
  memrchr: plain((libc, start, byte, length) => {
    for (let index = length - 1; index >= 0; index--)
      if (libc.byte(start + index) === (byte & 255)) return start + index;
    return 0;
  }),
  memmem: plain(({ memory }, start, length, needle, needleLength) => {
    const wanted = fromBytes(memory.readBytes(needle, needleLength));
    return offsetOrNull(start, fromBytes(memory.readBytes(start, length)).indexOf(wanted));
  }),

  strlen: plain((libc, address) => libc.string(address).length),
  strnlen: plain((libc, address, max) => libc.string(address, max).length),
  strcmp,
  strcoll: strcmp,
  strncmp: plain((libc, left, right, max) => compareStrings(libc, left, right, max, false)),
  strcasecmp: plain((libc, left, right) => compareStrings(libc, left, right, Number.POSITIVE_INFINITY, true)),
  strncasecmp: plain((libc, left, right, max) => compareStrings(libc, left, right, max, true)),
  stpcpy: plain(copyString),
  strcpy: plain((libc, to, from) => copyString(libc, to, from) && to),
  stpncpy: plain(copyPadded),
  strncpy: plain((libc, to, from, size) => copyPadded(libc, to, from, size) && to),
  strcat: plain((libc, to, from) => copyString(libc, to + libc.string(to).length, from) && to),
  strncat: plain((libc, to, from, max) => copyString(libc, to + libc.string(to).length, from, max) && to),
  strdup: plain((libc, address) => duplicate(libc, "strdup", libc.string(address))),
  strndup: plain((libc, address, max) => duplicate(libc, "strndup", libc.string(address, max))),

  strchr: plain((libc, start, wanted) => {
    const found = scan(libc, start, (byte) => byte === (wanted & 255));
    return libc.byte(found) === (wanted & 255) ? found : 0;
  }),
  strchrnul: plain((libc, start, wanted) => scan(libc, start, (byte) => byte === (wanted & 255))),
  strrchr: plain((libc, start, wanted) => {
    const bytes = libc.string(start);
    return offsetOrNull(start, (wanted & 255) === 0 ? bytes.length : bytes.lastIndexOf(wanted & 255));
  }),
  strstr: plain((libc, start, needle) => offsetOrNull(start, libc.text(start).indexOf(libc.text(needle)))),
  strcasestr: plain((libc, start, needle) =>
    offsetOrNull(start, lower(libc.text(start)).indexOf(lower(libc.text(needle)))),
  ),
  strspn: plain((libc, start, set) => scanSet(libc, start, set, false) - start),
  strcspn: plain((libc, start, set) => scanSet(libc, start, set, true) - start),
  strpbrk: plain((libc, start, set) => {
    const found = scanSet(libc, start, set, true);
    return libc.byte(found) === 0 ? 0 : found;
  }),
  strtok: plain((libc, start, separators) => {
    const state = libc.part(Tokenizer);
    const { token, rest } = nextToken(libc, start || state.rest, separators);
    state.rest = rest;
    return token;
  }),
  strtok_r: plain((libc, start, separators, saved) => {
    const { token, rest } = nextToken(libc, start || libc.memory.readPointer(saved), separators);
    libc.memory.writePointer(saved, rest);
    return token;
  }),
  strsep: plain((libc, cursor, separators) => {
    const token = libc.memory.readPointer(cursor);
    if (token !== 0) libc.memory.writePointer(cursor, cutToken(libc, token, separators));
    return token;
  }),
  strxfrm: plain((libc, to, from, size) => {
    const bytes = libc.string(from);
    if (bytes.length < size) libc.writeString(to, bytes);
    return bytes.length;
  }),
} satisfies FunctionTable;

export const STRING_FUNCTIONS: FunctionTable = { ...FUNCTIONS, index: FUNCTIONS.strchr, rindex: FUNCTIONS.strrchr };
