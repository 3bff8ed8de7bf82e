// The classes and cases of single characters.
import { characters } from "../../objects";
import { VALUE } from "../parameters";
import { family, leaf, type Shim, type Shims } from "../shim";
import { MAX_CODE_POINT } from "../text";

type Test = (point: number) => boolean;

const test = (holds: Test): Shim => leaf([VALUE], (_, point) => point <= MAX_CODE_POINT && holds(point));
const between = (first: number, last: number): Shim => test((point) => point >= first && point <= last);
const computed = (compute: (point: number) => number): Shim => leaf([VALUE], (_, point) => compute(point));

/** Of a mapping to several characters, these give the first. */
function mapped(map: (point: number) => Iterable<number>): Shim {
  return computed((point) => (point > MAX_CODE_POINT ? point : ([...map(point)][0] ?? point)));
}

const UNICODE_TESTS: Readonly<Record<string, Test>> = {
  SPACE: characters.isSpace,
  LOWER: characters.isLower,
  UPPER: characters.isUpper,
  TITLE: characters.isTitle,
  LINEBREAK: characters.isLineBreak,
  DECIMAL: characters.isDecimal,
  DIGIT: characters.isDigit,
  NUMERIC: characters.isNumeric,
  PRINTABLE: characters.isPrintable,
  ALPHA: characters.isAlpha,
  ALNUM: characters.isAlphanumeric,
};

/** Each is true by its bits in CPython's table, which C may print. */
const ASCII_TESTS: Readonly<Record<string, readonly (readonly [RegExp, bit: number])[]>> = {
  LOWER: [[/[a-z]/, 1]],
  UPPER: [[/[A-Z]/, 2]],
  ALPHA: [
    [/[a-z]/, 1],
    [/[A-Z]/, 2],
  ],
  DIGIT: [[/\d/, 4]],
  ALNUM: [
    [/[a-z]/, 1],
    [/[A-Z]/, 2],
    [/\d/, 4],
  ],
  SPACE: [[/[ \t-\r]/, 8]],
  XDIGIT: [[/[\da-fA-F]/, 16]],
};

export const CHARACTERS: Shims = {
  ...family("Py_UNICODE_IS*", UNICODE_TESTS, test),
  ...family(
    "Py_UNICODE_TO*",
    { LOWER: characters.toLower, UPPER: characters.toUpper, TITLE: characters.toTitle },
    mapped,
  ),
  Py_UNICODE_TODECIMAL: computed((point) =>
    point <= MAX_CODE_POINT && characters.isDecimal(point) ? characters.decimalValue(point) : -1,
  ),
  Py_UNICODE_IS_SURROGATE: between(0xd800, 0xdfff),
  Py_UNICODE_IS_HIGH_SURROGATE: between(0xd800, 0xdbff),
  Py_UNICODE_IS_LOW_SURROGATE: between(0xdc00, 0xdfff),
  Py_UNICODE_HIGH_SURROGATE: computed((point) => 0xd800 + ((point - 0x10000) >> 10)),
  Py_UNICODE_LOW_SURROGATE: computed((point) => 0xdc00 + (point & 0x3ff)),
  Py_UNICODE_JOIN_SURROGATES: leaf(
    [VALUE, VALUE],
    (_, high, low) => 0x10000 + (((high & 0x3ff) << 10) | (low & 0x3ff)),
  ),
  ...family("Py_IS*", ASCII_TESTS, (classes) =>
    computed((byte) => classes.find(([members]) => members.test(String.fromCharCode(byte)))?.[1] ?? 0),
  ),
  Py_TOLOWER: computed((byte) => (byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte)),
  Py_TOUPPER: computed((byte) => (byte >= 0x61 && byte <= 0x7a ? byte - 0x20 : byte)),
};
