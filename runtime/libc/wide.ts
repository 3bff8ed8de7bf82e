// Wide strings, and their conversion to and from UTF-8, which is the encoding that Python sets the locale to.
import { type Address, Unsupported } from "../machine";
import { EILSEQ } from "./errno";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";

const UNIT = 4;
const INCOMPLETE = -2;
const UNLIMITED = Number.POSITIVE_INFINITY;

/** Up to, and without, the terminator. */
export function wideString(libc: Libc, address: Address, most: number = UNLIMITED): number[] {
  const codes: number[] = [];
  while (codes.length < most) {
    const code = libc.memory.readInt(address + codes.length * UNIT, UNIT, true);
    if (code === 0) break;
    codes.push(code);
  }
  libc.machine.charge(2 * codes.length);
  return codes;
}

export function writeWide({ memory }: Libc, address: Address, codes: readonly number[]): Address {
  memory.writeBytes(address, new Uint8Array(Int32Array.from(codes).buffer));
  return address;
}

/** Undefined for what is no character. */
export function multibyte(code: number): Uint8Array | undefined {
  const isCharacter = code >= 0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return isCharacter ? new TextEncoder().encode(String.fromCodePoint(code)) : undefined;
}

/** The size is -1 for bad bytes, and `INCOMPLETE` if more than `most` are needed. */
function nextCharacter(libc: Libc, address: Address, most: number): { code: number; size: number } {
  const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  for (let size = 1; size <= most; size++) {
    const byte = Uint8Array.of(libc.byte(address + size - 1));
    try {
      const code = decoder.decode(byte, { stream: true }).codePointAt(0);
      if (code !== undefined) return { code, size };
    } catch {
      return { code: 0, size: libc.fail(EILSEQ, -1) };
    }
  }
  return { code: 0, size: INCOMPLETE };
}

/** `mbtowc`, or with `restartable` `mbrtowc`. */
function decodeOne(libc: Libc, target: Address, source: Address, most: number, restartable: boolean): number {
  if (source === 0) return 0;
  const { code, size } = nextCharacter(libc, source, most < 0 ? UNLIMITED : most);
  if (size === INCOMPLETE && restartable && most > 0)
    throw new Unsupported("Converting a multibyte character that is split between calls is not modelled.");
  if (size < 0) return restartable ? size : -1;
  if (target !== 0) writeWide(libc, target, [code]);
  return code === 0 ? 0 : size;
}

const encodeOne = plain((libc, target, code) => {
  const bytes = multibyte(code);
  if (!bytes) return libc.fail(EILSEQ, -1);
  if (target !== 0) libc.memory.writeBytes(target, bytes);
  return bytes.length;
});

/** Converts until the terminator, or until `room` is used up. `rest` is null if the terminator was reached. */
type Conversion = (libc: Libc, target: Address, source: Address, room: number) => { count: number; rest: Address };

const decodeAll: Conversion = (libc, target, source, room) => {
  let [count, rest] = [0, source];
  for (; target === 0 || count < room; count++) {
    const { code, size } = nextCharacter(libc, rest, UNLIMITED);
    if (size < 0) return { count: -1, rest };
    if (target !== 0) writeWide(libc, target + count * UNIT, [code]);
    if (code === 0) return { count, rest: 0 };
    rest += size;
  }
  return { count, rest };
};

const encodeAll: Conversion = (libc, target, source, room) => {
  for (let [count, rest] = [0, source]; ; rest += UNIT) {
    const bytes = multibyte(libc.memory.readInt(rest, UNIT, true));
    if (!bytes) return { count: libc.fail(EILSEQ, -1), rest };
    if (target !== 0 && count + bytes.length > room) return { count, rest };
    if (target !== 0) libc.memory.writeBytes(target + count, bytes);
    if (bytes[0] === 0) return { count, rest: 0 };
    count += bytes.length;
  }
};

function restartable(convert: Conversion): LibcFunction {
  return plain((libc, target, cursor, room) => {
    const { count, rest } = convert(libc, target, libc.memory.readPointer(cursor), room);
    if (target !== 0) libc.memory.writePointer(cursor, rest);
    return count;
  });
}

function compare({ memory }: Libc, left: Address, right: Address, most: number, stopsAtZero: boolean): number {
  for (let offset = 0; offset < most * UNIT; offset += UNIT) {
    const [first, second] = [memory.readInt(left + offset, UNIT, true), memory.readInt(right + offset, UNIT, true)];
    if (first !== second || (first === 0 && stopsAtZero)) return Math.sign(first - second);
  }
  return 0;
}

/** How many characters at the start are in the set or, unless `member`, not in it. */
function span(libc: Libc, start: Address, set: Address, member: boolean): number {
  const [codes, wanted] = [wideString(libc, start), wideString(libc, set)];
  const end = codes.findIndex((code) => wanted.includes(code) !== member);
  return end < 0 ? codes.length : end;
}

const at = (start: Address, index: number): Address => (index < 0 ? 0 : start + index * UNIT);
const end = (libc: Libc, start: Address): Address => at(start, wideString(libc, start).length);
const wcscmp = plain((libc, left, right) => compare(libc, left, right, UNLIMITED, true));
const wcscat = plain(
  (libc, to, from, most = UNLIMITED) => writeWide(libc, end(libc, to), [...wideString(libc, from, most), 0]) && to,
);
const wmemmove = plain(({ memory }, to, from, count) => {
  memory.copy(to, from, count * UNIT);
  return to;
});

export const WIDE_FUNCTIONS: FunctionTable = {
  wcslen: plain((libc, start) => wideString(libc, start).length),
  wcsnlen: plain((libc, start, most) => wideString(libc, start, most).length),
  wcscpy: plain((libc, to, from) => writeWide(libc, to, [...wideString(libc, from), 0])),
  wcsncpy: plain((libc, to, from, size) => {
    const codes = wideString(libc, from, size);
    libc.memory.fill(to, 0, size * UNIT);
    return writeWide(libc, to, codes);
  }),
  wcscat,
  wcsncat: wcscat,
  wcscmp,
  wcscoll: wcscmp,
  wcsncmp: plain((libc, left, right, most) => compare(libc, left, right, most, true)),
  wcschr: plain((libc, start, code) => at(start, [...wideString(libc, start), 0].indexOf(code))),
  wcsrchr: plain((libc, start, code) => at(start, [...wideString(libc, start), 0].lastIndexOf(code))),
  wcsspn: plain((libc, start, set) => span(libc, start, set, true)),
  wcscspn: plain((libc, start, set) => span(libc, start, set, false)),
  wcspbrk: plain((libc, start, set) => {
    const found = at(start, span(libc, start, set, false));
    return found === end(libc, start) ? 0 : found;
  }),
  wcsstr: plain((libc, start, needle) => {
    const [codes, wanted] = [[...wideString(libc, start), 0], wideString(libc, needle)];
    return at(
      start,
      codes.findIndex((_, index) => wanted.every((code, offset) => codes[index + offset] === code)),
    );
  }),
  wcstok: plain((libc, given, separators, saved) => {
    const from = given || libc.memory.readPointer(saved);
    const token = from && at(from, span(libc, from, separators, true));
    const stop = token && at(token, span(libc, token, separators, false));
    libc.memory.writePointer(saved, stop === 0 || stop === end(libc, stop) ? 0 : writeWide(libc, stop, [0]) + UNIT);
    return stop === token ? 0 : token;
  }),
  wmemcpy: wmemmove,
  wmemmove,
  wmemcmp: plain((libc, left, right, count) => compare(libc, left, right, count, false)),
  wmemchr: plain(({ memory }, start, code, count) => {
    for (let index = 0; index < count; index++)
      if (memory.readInt(at(start, index), UNIT, true) === code) return at(start, index);
    return 0;
  }),
  wmemset: plain((libc, start, code, count) => {
    libc.memory.fill(start, 0, count * UNIT);
    return writeWide(libc, start, new Array<number>(count).fill(code));
  }),

  __ctype_get_mb_cur_max: () => 6,
  btowc: plain((_, byte) => (byte >= 0 && byte < 128 ? byte : -1)),
  wctob: plain((_, code) => (code < 128 ? code : -1)),
  mbsinit: () => 1,
  mblen: plain((libc, source, most) => decodeOne(libc, 0, source, most, false)),
  mbrlen: plain((libc, source, most) => decodeOne(libc, 0, source, most, true)),
  mbtowc: plain((libc, target, source, most) => decodeOne(libc, target, source, most, false)),
  ...Object.fromEntries(
    ["mbrtowc", "mbrtoc32"].map((name) => [
      name,
      plain((libc, target, source, most) => decodeOne(libc, target, source, most, true)),
    ]),
  ),
  wctomb: (libc, call) => (call.arguments[0] === 0 ? 0 : encodeOne(libc, call)),
  wcrtomb: encodeOne,
  c32rtomb: encodeOne,
  mbstowcs: plain((libc, target, source, room) => decodeAll(libc, target, source, room).count),
  wcstombs: plain((libc, target, source, room) => encodeAll(libc, target, source, room).count),
  mbsrtowcs: restartable(decodeAll),
  wcsrtombs: restartable(encodeAll),
};
