import { Unsupported } from "../../../machine/stop";
import { isSurrogate } from "./characters";
import { CodecFailure, fail } from "./failure";
import { escapePoint } from "./repr";
import { type Units, unitsOf } from "./units";

/** A character and its size in bytes, or the size of what is wrong and why. */
type Step = { readonly size: number } & ({ readonly point: number } | { readonly reason: string });

interface Codec {
  readonly name: string;
  readonly unitSize: 1 | 2 | 4;
  /** Code points from here up cannot be encoded. */
  readonly limit: number;
  /** For an encoding that starts with a byte order mark: the codec to go on with after each mark. */
  readonly marks?: readonly Codec[];
  readonly write: (point: number, output: number[]) => void;
  readonly read: (bytes: Uint8Array, at: number, allowSurrogates: boolean) => Step;
}

const ALL_POINTS = 0x110000;
const BYTE_ORDER_MARK = 0xfeff;

function singleByte(name: string, limit: number): Codec {
  return {
    name,
    unitSize: 1,
    limit,
    write: (point, output) => output.push(point),
    read(bytes, at) {
      const point = bytes[at] ?? 0;
      return point < limit ? { size: 1, point } : { size: 1, reason: `ordinal not in range(${limit})` };
    },
  };
}

const UTF_8: Codec = {
  name: "utf-8",
  unitSize: 1,
  limit: ALL_POINTS,
  write(point, output) {
    const following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    output.push(following === 0 ? point : ((0xff80 >> following) & 0xff) | (point >> (6 * following)));
    for (let index = following - 1; index >= 0; index--) output.push(0x80 | ((point >> (6 * index)) & 0x3f));
  },
  read(bytes, at, allowSurrogates) {
    const first = bytes[at] ?? 0;
    if (first < 0x80) return { size: 1, point: first };
    if (first < 0xc2 || first > 0xf4) return { size: 1, reason: "invalid start byte" };
    const size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    // The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF.
    let low = first === 0xe0 ? 0xa0 : first === 0xf0 ? 0x90 : 0x80;
    let high = first === 0xed && !allowSurrogates ? 0x9f : first === 0xf4 ? 0x8f : 0xbf;
    let point = first & (0x7f >> size);
    for (let index = 1; index < size; index++, low = 0x80, high = 0xbf) {
      const byte = bytes[at + index];
      if (byte === undefined) return { size: index, reason: "unexpected end of data" };
      if (byte < low || byte > high) return { size: index, reason: "invalid continuation byte" };
      point = (point << 6) | (byte & 0x3f);
    }
    return { size, point };
  },
};

function words(size: number, littleEndian: boolean) {
  const shifts = Array.from({ length: size }, (_, index) => 8 * (littleEndian ? index : size - 1 - index));
  return {
    put: (word: number, output: number[]): number => output.push(...shifts.map((shift) => (word >> shift) & 0xff)),
    get: (bytes: Uint8Array, at: number): number =>
      shifts.reduce((word, shift, index) => word + (bytes[at + index] ?? 0) * 2 ** shift, 0),
  };
}

function utf16(order: "le" | "be"): Codec {
  const { put, get } = words(2, order === "le");
  return {
    name: `utf-16-${order}`,
    unitSize: 2,
    limit: ALL_POINTS,
    write(point, output) {
      if (point > 0xffff) put(0xd7c0 + (point >> 10), output);
      put(point > 0xffff ? 0xdc00 | (point & 0x3ff) : point, output);
    },
    read(bytes, at, allowSurrogates) {
      const left = bytes.length - at;
      if (left < 2) return { size: left, reason: "truncated data" };
      const [first, second] = [get(bytes, at), left < 4 ? 0 : get(bytes, at + 2)];
      if (first >> 10 === 0x36 && second >> 10 === 0x37) {
        return { size: 4, point: ((first - 0xd7c0) << 10) | (second & 0x3ff) };
      }
      if (!isSurrogate(first) || allowSurrogates) return { size: 2, point: first };
      if (first >= 0xdc00) return { size: 2, reason: "illegal encoding" };
      return left < 4
        ? { size: left, reason: "unexpected end of data" }
        : { size: 2, reason: "illegal UTF-16 surrogate" };
    },
  };
}

function utf32(order: "le" | "be"): Codec {
  const { put, get } = words(4, order === "le");
  return {
    name: `utf-32-${order}`,
    unitSize: 4,
    limit: ALL_POINTS,
    write: put,
    read(bytes, at, allowSurrogates) {
      if (bytes.length - at < 4) return { size: bytes.length - at, reason: "truncated data" };
      const point = get(bytes, at);
      if (point >= ALL_POINTS) return { size: 4, reason: "code point not in range(0x110000)" };
      if (!isSurrogate(point) || allowSurrogates) return { size: 4, point };
      return { size: 4, reason: "code point in surrogate code point range(0xd800, 0xe000)" };
    },
  };
}

function marked(name: string, native: Codec, ...others: Codec[]): Codec {
  return { ...native, name, marks: [native, ...others] };
}

const CODECS: readonly (readonly [RegExp, Codec])[] = [
  [/^(utf_?8|u8|utf|cp65001)$/, UTF_8],
  [/^utf_8_sig$/, marked("utf-8", UTF_8)],
  [/^((us_)?ascii|us|646)$/, singleByte("ascii", 128)],
  [/^(latin(_?1)?|l1|iso_?8859(_1)?|8859|cp819)$/, singleByte("latin-1", 256)],
  [/^(utf_?16|u16)$/, marked("utf-16", utf16("le"), utf16("be"))],
  [/^utf_16_?le$/, utf16("le")],
  [/^utf_16_?be$/, utf16("be")],
  [/^(utf_?32|u32)$/, marked("utf-32", utf32("le"), utf32("be"))],
  [/^utf_32_?le$/, utf32("le")],
  [/^utf_32_?be$/, utf32("be")],
];

/** How the names of the standard library's other codecs, and their aliases, begin. */
const OTHER_CODECS =
  /^(\d|ansi|arabic|asmo|base_?64|big5|bz2|charmap|chinese|cp|cs|cyrillic|ebcdic|ecma|elot|euc|gb|greek|hebrew|hex|hkscs|hp_|hz|ibm|idna|iso|jis|johab|koi8|korean|ks|kz|l\d|latin|mac|ms|palmos|pt|punycode|quo|r8|raw_unicode|rk1048|roman8|rot_?13|s_?jis|shift|strk|thai|tis|u7|u_?jis|uhc|undefined|unicode|utf_?7|utf8_|uu|windows|x_mac|zip|zlib)/;

function builtInCodec(encoding: string): Codec | undefined {
  const name = encoding
    .toLowerCase()
    .replace(/[^a-z\d.]+/g, "_")
    .replace(/^_|_$/g, "");
  const found = CODECS.find(([pattern]) => pattern.test(name));
  if (found) return found[1];
  if (OTHER_CODECS.test(name)) throw new Unsupported(`the codec '${encoding}'`);
  return undefined;
}

function findCodec(encoding: string): Codec {
  return builtInCodec(encoding) ?? fail("LookupError", `unknown encoding: ${encoding}`);
}

/** The one name of a built-in codec, given any of its aliases. */
export function builtInCodecName(encoding: string): string | undefined {
  const codec = builtInCodec(encoding);
  return codec?.marks && codec.unitSize === 1 ? `${codec.name}-sig` : codec?.name;
}

/** The text that each handler puts in place of a character that cannot be encoded. */
const SUBSTITUTES: ReadonlyMap<string, (point: number) => string> = new Map([
  ["ignore", () => ""],
  ["replace", () => "?"],
  ["backslashreplace", escapePoint],
  ["xmlcharrefreplace", (point: number) => `&#${point};`],
]);

function checkHandler(errors: string): void {
  if (!SUBSTITUTES.has(errors) && !/^(strict|surrogateescape|surrogatepass|namereplace)$/.test(errors)) {
    fail("LookupError", `unknown error handler name '${errors}'`);
  }
}

function markOf(codec: Codec): number[] {
  const mark: number[] = [];
  codec.write(BYTE_ORDER_MARK, mark);
  return mark;
}

export function encode(text: Units, encoding = "utf-8", errors = "strict"): Uint8Array {
  const codec = findCodec(encoding);
  const unicode = codec.limit === ALL_POINTS;
  const output = codec.marks ? markOf(codec) : [];
  const refused = (point: number): boolean =>
    point >= codec.limit || (isSurrogate(point) && errors !== "surrogatepass");
  const substitute = SUBSTITUTES.get(errors);
  text.forEach((point, at) => {
    if (!refused(point)) codec.write(point, output);
    else if (substitute) for (const each of unitsOf(substitute(point))) codec.write(each, output);
    else if (errors === "surrogateescape" && codec.unitSize === 1 && point >> 7 === 0xdc80 >> 7) {
      output.push(point & 0xff);
    } else {
      checkHandler(errors);
      if (errors === "namereplace") throw new Unsupported("the error handler 'namereplace'");
      let end = at + 1;
      while (codec.unitSize === 1 && end < text.length && refused(text[end] ?? 0)) end++;
      const reason = unicode ? "surrogates not allowed" : `ordinal not in range(${codec.limit})`;
      throw new CodecFailure("UnicodeEncodeError", codec.name, text, at, end, reason);
    }
  });
  return new Uint8Array(output);
}

/** What stands for bytes that cannot be decoded, and how many of them it covers. */
function recover(bad: Uint8Array, errors: string): { points: Iterable<number>; size: number } | undefined {
  checkHandler(errors);
  if (errors === "ignore") return { points: [], size: bad.length };
  if (errors === "replace") return { points: [0xfffd], size: bad.length };
  if (errors === "backslashreplace")
    return { points: unitsOf(Array.from(bad, escapePoint).join("")), size: bad.length };
  if (errors === "xmlcharrefreplace" || errors === "namereplace") {
    fail("TypeError", "don't know how to handle UnicodeDecodeError in error callback");
  }
  const ascii = bad.findIndex((byte) => byte < 0x80);
  if (errors !== "surrogateescape" || ascii === 0) return undefined;
  const points = Array.from(ascii < 0 ? bad : bad.subarray(0, ascii), (byte) => 0xdc00 + byte);
  return { points, size: points.length };
}

/** The same, for the bytes from `start` to `end`; it fails if the handler offers nothing. */
export function replacementFor(
  codec: string,
  bytes: Uint8Array,
  start: number,
  end: number,
  reason: string,
  errors = "strict",
): { points: Iterable<number>; size: number } {
  const recovery = recover(bytes.subarray(start, end), errors);
  if (!recovery) throw new CodecFailure("UnicodeDecodeError", codec, bytes, start, end, reason);
  return recovery;
}

export function decode(bytes: Uint8Array, encoding = "utf-8", errors = "strict"): Units {
  if (bytes.length === 0) return bytes;
  const named = findCodec(encoding);
  const byMark = named.marks?.find((each) => markOf(each).every((byte, index) => bytes[index] === byte));
  const codec = byMark ?? named.marks?.[0] ?? named;
  const output: number[] = [];
  for (let at = byMark ? markOf(byMark).length : 0; at < bytes.length; ) {
    let step = codec.read(bytes, at, false);
    if ("reason" in step && errors === "surrogatepass") {
      const lenient = codec.read(bytes, at, true);
      if ("point" in lenient) step = lenient;
    }
    if ("point" in step) {
      output.push(step.point);
      at += step.size;
      continue;
    }
    const recovery = replacementFor(codec.name, bytes, at, at + step.size, step.reason, errors);
    output.push(...recovery.points);
    at += recovery.size;
  }
  return new Uint32Array(output);
}
