import { magnitudeOf } from "../../../c/exact";
import { decimalValue } from "./characters";
import type { Complex } from "./complex";
import { fail } from "./failure";
import { type FloatStyle, formatDouble } from "./float-text";
import { integerToFloat } from "./integer";
import { reprInteger } from "./number-text";
import { pad } from "./text";
import { checkSize, concat, textOf, type Units, unitsOf } from "./units";

interface Spec {
  readonly fill: number;
  readonly align: string;
  readonly sign: string;
  readonly noNegativeZero: boolean;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const SPEC = /^(?:(.)?([<>=^]))?([-+ ])?(z)?(#)?(0)?(\p{Nd}*)(,_|_,|[,_])?(?:\.(\p{Nd}*))?(.*)$/su;
const INTEGER_BASES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16, d: 10, n: 10 };

export function parseCount(digits: Units): number {
  const value = Array.from(digits).reduce((total, digit) => total * 10n + BigInt(decimalValue(digit)), 0n);
  return value >= 1n << 63n ? fail("ValueError", "Too many decimal digits in format string") : Number(value);
}

export function showCode(code: string): string {
  const point = code.codePointAt(0) ?? 0;
  return point > 32 && point < 128 ? code : `\\x${point.toString(16)}`;
}

function parseSpec(units: Units, typeName: string, defaultType: string, defaultAlign: string): Spec {
  const text = textOf(units);
  const [, fill, align, sign = "", z, hash, zero, width = "", grouping = "", precision, rest = ""] =
    SPEC.exec(text) ?? [];
  const count = parseCount(unitsOf(width));
  if (grouping.length > 1) fail("ValueError", "Cannot specify both ',' and '_'.");
  if (precision === "") fail("ValueError", "Format specifier missing precision");
  if ([...rest].length > 1) fail("ValueError", `Invalid format specifier '${text}' for object of type '${typeName}'`);
  const type = rest || defaultType;
  if (grouping && !(grouping === "_" ? "deEfFgG%boxX" : "deEfFgG%").includes(type)) {
    fail("ValueError", `Cannot specify '${grouping}' with '${showCode(type)}'.`);
  }
  const zeroPadded = zero !== undefined && fill === undefined;
  return {
    fill: fill?.codePointAt(0) ?? (zeroPadded ? 0x30 : 0x20),
    align: align ?? (zeroPadded && defaultAlign === ">" ? "=" : defaultAlign),
    sign,
    noNegativeZero: z !== undefined,
    alternate: hash !== undefined,
    width: count,
    grouping,
    precision: precision === undefined ? undefined : parseCount(unitsOf(precision)),
    type,
  };
}

function unknownCode(spec: Spec, typeName: string): never {
  fail("ValueError", `Unknown format code '${showCode(spec.type)}' for object of type '${typeName}'`);
}

function aligned(body: Units, { width, align, fill }: Spec): Units {
  const margin = Math.max(0, width - body.length);
  const left = align === "<" ? 0 : align === "^" ? Math.floor(margin / 2) : margin;
  return pad(body, left, margin - left, fill);
}

/** Padding zeros are grouped too, and never start with a separator. */
function grouped(digits: string, { grouping, type }: Spec, width: number): string {
  if (!grouping || !digits) return digits;
  const size = "boxX".includes(type) && type !== "" ? 4 : 3;
  const padded = digits.padStart(checkSize(width) - Math.floor((width - 1) / (size + 1)), "0");
  const groups: string[] = [];
  for (let end = padded.length; end > 0; end -= size) groups.push(padded.slice(Math.max(0, end - size), end));
  return groups.reverse().join(grouping);
}

function layOutNumber(negative: boolean, prefix: string, digits: string, tail: string, spec: Spec): Units {
  const head = unitsOf((negative ? "-" : spec.sign.replace("-", "")) + prefix);
  const room = spec.width - head.length;
  const zeros = spec.align === "=" && spec.fill === 0x30 ? Math.max(1, room - tail.length) : 1;
  const body = unitsOf(grouped(digits, spec, zeros) + tail);
  if (spec.align !== "=") return aligned(concat([head, body]), spec);
  return concat([head, pad(body, room - body.length, 0, spec.fill)]);
}

export function formatText(text: Units, specText: Units, typeName = "str"): Units {
  const spec = parseSpec(specText, typeName, "s", "<");
  const refuse = (what: string): never => fail("ValueError", `${what} not allowed in string format specifier`);
  if (spec.type !== "s") unknownCode(spec, typeName);
  if (spec.sign) refuse(spec.sign === " " ? "Space" : "Sign");
  if (spec.noNegativeZero) refuse("Negative zero coercion (z)");
  if (spec.alternate) refuse("Alternate form (#)");
  if (spec.align === "=") refuse("'=' alignment");
  return aligned(text.subarray(0, spec.precision), spec);
}

export function formatInteger(value: bigint, specText: Units, typeName = "int"): Units {
  const spec = parseSpec(specText, typeName, "d", ">");
  if ("eEfFgG%".includes(spec.type)) return layOutFloat(integerToFloat(value), spec, true);
  const base = INTEGER_BASES[spec.type];
  if (base === undefined && spec.type !== "c") unknownCode(spec, typeName);
  if (spec.precision !== undefined) fail("ValueError", "Precision not allowed in integer format specifier");
  if (spec.noNegativeZero) fail("ValueError", "Negative zero coercion (z) not allowed in integer format specifier");
  if (base === undefined) {
    if (spec.sign) fail("ValueError", "Sign not allowed with integer format specifier 'c'");
    if (spec.alternate) fail("ValueError", "Alternate form (#) not allowed with integer format specifier 'c'");
    if (BigInt.asIntN(64, value) !== value) fail("OverflowError", "Python int too large to convert to C long");
    if (value < 0n || value > 0x10ffffn) fail("OverflowError", "%c arg not in range(0x110000)");
    return aligned(Uint32Array.of(Number(value)), spec);
  }
  const digits = base === 10 ? reprInteger(magnitudeOf(value)) : magnitudeOf(value).toString(base);
  const prefix = spec.alternate && base !== 10 ? `0${spec.type}` : "";
  return layOutNumber(value < 0n, prefix, spec.type === "X" ? digits.toUpperCase() : digits, "", spec);
}

function floatStyle({ type, precision, alternate }: Spec, dotZero: boolean): FloatStyle {
  if (precision !== undefined && precision >= 2 ** 31) fail("ValueError", "precision too big");
  if (type === "") return { type: precision === undefined ? "r" : "g", precision: precision ?? 0, alternate, dotZero };
  return { type: { n: "g", "%": "f" }[type] ?? type, precision: precision ?? 6, alternate };
}

function layOutFloat(value: number, spec: Spec, dotZero: boolean): Units {
  const percent = spec.type === "%";
  const text = formatDouble(percent ? value * 100 : value, floatStyle(spec, dotZero));
  const [, minus, digits = "", tail = ""] = /^(-?)(\d*)(.*)$/.exec(text) ?? [];
  const negative = minus === "-" && !(spec.noNegativeZero && Number(text) === 0);
  return layOutNumber(negative, "", digits, percent ? `${tail}%` : tail, spec);
}

export function formatFloat(value: number, specText: Units, typeName = "float"): Units {
  const spec = parseSpec(specText, typeName, "", ">");
  return "eEfFgGn%".includes(spec.type) ? layOutFloat(value, spec, true) : unknownCode(spec, typeName);
}

export function formatComplex({ real, imag }: Complex, specText: Units, typeName = "complex"): Units {
  const spec = parseSpec(specText, typeName, "", ">");
  if (!"eEfFgGn".includes(spec.type)) unknownCode(spec, typeName);
  if (spec.fill === 0x30) fail("ValueError", "Zero padding is not allowed in complex format specifier");
  if (spec.align === "=") fail("ValueError", "'=' alignment flag is not allowed in complex format specifier");
  const part = (value: number, sign: string): string => textOf(layOutFloat(value, { ...spec, width: 0, sign }, false));
  if (spec.type === "" && Object.is(real, 0)) return aligned(unitsOf(`${part(imag, spec.sign)}j`), spec);
  const text = `${part(real, spec.sign)}${part(imag, "+")}j`;
  return aligned(unitsOf(spec.type === "" ? `(${text})` : text), spec);
}
