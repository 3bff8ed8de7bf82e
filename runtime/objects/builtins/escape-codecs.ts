// The codecs that read and write backslash escapes. Malformed input is refused only in the strict manner.
import { type Task, Unsupported } from "../../machine";
import { makeException, type PyAny, type PyStr, type Python } from "../core";
import { textOf } from "./pure/units";

const MAX_CODE_POINT = 0x10ffff;

const SIMPLE: Readonly<Record<string, string>> = {
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const WRITTEN: Readonly<Record<string, string>> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

const DIALECTS = {
  bytes: /\\(?:x[\da-fA-F]{0,2}|[0-7]{1,3}|.|$)/gs,
  unicode: /\\(?:x[\da-fA-F]{0,2}|u[\da-fA-F]{0,4}|U[\da-fA-F]{0,8}|[0-7]{1,3}|.|$)/gs,
  raw: /\\(?:u[\da-fA-F]{0,4}|U[\da-fA-F]{0,8}|\\)/g,
};
const HEX_DIGITS: Readonly<Record<string, number>> = { x: 2, u: 4, U: 8 };

type Dialect = keyof typeof DIALECTS;

export function escaped(string: PyStr, raw: boolean): Uint8Array {
  const write = (point: number): string => {
    const character = String.fromCodePoint(point);
    const [letter, digits] = point < 0x100 ? ["x", 2] : point < 0x10000 ? ["u", 4] : ["U", 8];
    if (raw ? point < 0x100 : !WRITTEN[character] && point >= 0x20 && point < 0x7f) return character;
    return WRITTEN[character] ?? `\\${letter}${point.toString(16).padStart(digits, "0")}`;
  };
  return bytesOf(string.codePoints().map(write).join(""));
}

function bytesOf(text: string): Uint8Array {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

/** What is wrong with an escape, if anything. */
function problemOf(sequence: string, dialect: Dialect): string | undefined {
  const letter = sequence.charAt(1);
  const digits = dialect === "bytes" && letter !== "x" ? undefined : HEX_DIGITS[letter];
  if (letter === "") return "\\ at end of string";
  if (digits && sequence.length < digits + 2) return `truncated \\${letter}${"X".repeat(digits)} escape`;
  if (!digits || Number.parseInt(sequence.slice(2), 16) <= MAX_CODE_POINT) return undefined;
  return dialect === "raw" ? "\\Uxxxxxxxx out of range" : "illegal Unicode character";
}

function meaningOf(sequence: string, dialect: Dialect): string {
  const letter = sequence.charAt(1);
  if (sequence.length > 2 && HEX_DIGITS[letter]) return String.fromCodePoint(Number.parseInt(sequence.slice(2), 16));
  if (dialect === "raw") return sequence;
  if (/[0-7]/.test(letter)) return String.fromCodePoint(Number.parseInt(sequence.slice(1), 8));
  const simple = SIMPLE[letter];
  if (simple === undefined) throw new Unsupported(`decoding the escape \`${sequence}\` is not modelled`);
  return simple;
}

export function* unescaped(py: Python, bytes: Uint8Array, errors: string | undefined, dialect: Dialect): Task<PyAny> {
  const text = textOf(bytes);
  for (const { 0: sequence, index } of text.matchAll(DIALECTS[dialect])) {
    const problem = problemOf(sequence, dialect);
    if (!problem) continue;
    if (errors && errors !== "strict")
      throw new Unsupported(`the error handler \`${errors}\` is not modelled for escapes`);
    if (dialect === "bytes")
      throw py.error(
        "ValueError",
        sequence.length === 1 ? "Trailing \\ in string" : `invalid \\x escape at position ${index}`,
      );
    const details = [
      py.str(dialect === "raw" ? "rawunicodeescape" : "unicodeescape"),
      py.bytes(bytes),
      py.int(index),
      py.int(index + sequence.length),
      py.str(problem),
    ];
    throw py.raise(yield* makeException(py.exceptionType("UnicodeDecodeError"), py.tuple(details)));
  }
  const result = text.replace(DIALECTS[dialect], (sequence) => meaningOf(sequence, dialect));
  return dialect === "bytes" ? py.bytes(bytesOf(result)) : py.str(result);
}
