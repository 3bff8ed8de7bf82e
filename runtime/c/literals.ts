// The values and types of number, character and string tokens.
import type { FloatType, IntegerType } from "./ctype";
import * as types from "./types";

const INTEGER =
  /^(0[xX][0-9a-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)([uU]?(?:ll|LL|l|L|[iI](?:8|16|32|64))?|(?:ll|LL|l|L)[uU])$/;
const DECIMAL_FLOAT = /^((?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)([a-zA-Z]\w*)?$/;
const HEX_FLOAT = /^0[xX]([0-9a-fA-F]*)\.?([0-9a-fA-F]*)[pP]([+-]?\d+)([a-zA-Z]\w*)?$/;

/** Most literals, and all of most tables: a plain `int`. */
const SMALL_INTEGER = /^(?:0|[1-9]\d{0,8}|0[xX][\da-fA-F]{1,7})$/;

export function integerLiteral(text: string): { value: bigint; type: IntegerType } | undefined {
  if (SMALL_INTEGER.test(text)) return { value: BigInt(Number(text)), type: types.INT };
  const [, digits, suffix = ""] = INTEGER.exec(text) ?? [];
  if (digits === undefined) return undefined;
  const value = BigInt.asUintN(64, BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits));
  const unsigned = /u/i.test(suffix);
  const mayBeUnsigned = unsigned || digits.startsWith("0");
  const longLong = /ll|i64/i.test(suffix);
  if (!longLong && !/l/i.test(suffix)) {
    if (!unsigned && value < 2n ** 31n) return { value, type: types.INT };
    if (mayBeUnsigned && value < 2n ** 32n) return { value, type: types.UNSIGNED_INT };
  }
  return { value, type: types.integerType(longLong ? "long long" : "long", !unsigned && value < 2n ** 63n) };
}

export function floatLiteral(text: string): { value: number; type: FloatType } | undefined {
  const decimal = DECIMAL_FLOAT.exec(text);
  if (decimal) return withSuffix(Number(decimal[1]), decimal[2]);
  const [matched, whole = "", fraction = "", exponent, suffix] = HEX_FLOAT.exec(text) ?? [];
  if (!matched || whole + fraction === "") return undefined;
  const power = Number(exponent) - 4 * fraction.length;
  // In two steps, so that a subnormal result does not underflow on the way.
  const half = Math.trunc(power / 2);
  return withSuffix(Number(BigInt(`0x${whole}${fraction}`)) * 2 ** half * 2 ** (power - half), suffix);
}

function withSuffix(value: number, suffix: string = ""): { value: number; type: FloatType } | undefined {
  const size = FLOAT_SUFFIXES.get(suffix.toLowerCase().replace(/[ij]/, ""));
  if (size === undefined) return undefined;
  const type: FloatType = /[ij]/i.test(suffix) ? { kind: "float", size, complex: true } : { kind: "float", size };
  return { value: size === 4 ? Math.fround(value) : value, type };
}

const FLOAT_SUFFIXES = new Map<string, FloatType["size"]>([
  ["", 8],
  ["f", 4],
  ["l", 16],
  ["q", 16],
  ["f16", 2],
  ["f32", 4],
  ["f64", 8],
  ["f128", 16],
]);

const WIDE_ELEMENTS = new Map([
  ["L", types.INT],
  ["u", types.UNSIGNED_SHORT],
  ["U", types.UNSIGNED_INT],
]);

/** The element type that a literal's prefix asks for. */
export function elementType(literal: string): IntegerType {
  return (literal.startsWith("u8") ? undefined : WIDE_ELEMENTS.get(literal.charAt(0))) ?? types.CHAR;
}

export function characterLiteral(text: string): { value: bigint; type: IntegerType } {
  const element = elementType(text);
  const units = literalUnits(text, element.size);
  if (element.size > 1) return { value: BigInt(units.at(-1) ?? 0), type: element };
  const packed = units.reduce((value, unit) => (value << 8n) | BigInt(unit), 0n);
  return { value: BigInt.asIntN(units.length === 1 ? 8 : 32, packed), type: types.INT };
}

const ESCAPE = /\\(?:x([0-9a-fA-F]+)|([0-7]{1,3})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))/suy;
const SIMPLE_ESCAPES = new Map(Object.entries({ a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27, E: 27 }));
const ENCODER = new TextEncoder();
const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });

/** What stands between the quotes, as UTF-8, UTF-16 or UTF-32 units of `size` bytes, appended to `units`. */
export function literalUnits(literal: string, size: number, units: number[] = []): number[] {
  const addCodePoint = (code: number): void => {
    if (code < 128 || size === 4 || code > 0x10ffff) units.push(code);
    else if (size === 1) units.push(...ENCODER.encode(String.fromCodePoint(code)));
    else
      units.push(
        ...String.fromCodePoint(code)
          .split("")
          .map((half) => half.charCodeAt(0)),
      );
  };
  for (let position = literal.search(/["']/) + 1; position < literal.length - 1; ) {
    const code = literal.codePointAt(position) ?? 0;
    ESCAPE.lastIndex = position;
    const sequence = code === 92 ? ESCAPE.exec(literal) : null;
    position += sequence?.[0].length ?? (code > 0xffff ? 2 : 1);
    if (!sequence) {
      addCodePoint(code);
      continue;
    }
    const [, hex, octal, short, long, other = ""] = sequence;
    if (hex || octal) units.push(Number(BigInt.asUintN(size * 8, BigInt(hex ? `0x${hex}` : `0o${octal}`))));
    else if (short || long) addCodePoint(Number.parseInt(short ?? long ?? "", 16));
    else addCodePoint(SIMPLE_ESCAPES.get(other) ?? other.codePointAt(0) ?? 0);
  }
  return units;
}

export function unitsText(units: readonly number[], size: number): string {
  if (size === 1) return DECODER.decode(Uint8Array.from(units));
  return units.map((unit) => String.fromCodePoint(unit > 0x10ffff ? 0xfffd : unit)).join("");
}
