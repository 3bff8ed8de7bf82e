// `PyUnicode_FromFormat` and `PyBytes_FromFormat`: two small dialects of `printf`.
import { textDialect } from "../../api";
import type { Task } from "../../machine";
import {
  ascii,
  type FormatArguments,
  getAttr,
  type Maybe,
  type PyAny,
  PyStr,
  PyType,
  type Python,
  repr,
  settle,
  str,
  TypeFlag,
} from "../../objects";
import { latin1 } from "../c-memory";
import { A_STR } from "../kinds";
import { assume, nullArgument } from "../parameters";
import type { Caller } from "../shim";
import { codePointsAt, MAX_CODE_POINT } from "../text";

interface Directive {
  readonly text: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly size: string;
  readonly conversion: string;
}

type Conversion = (caller: Caller, values: FormatArguments, directive: Directive) => Maybe<string>;

const DIRECTIVE = /%([-#0]*)(\d+|\*)?(?:\.(\d*|\*)(?![\d*]))?(ll|[lztj])?(.?)/sy;
const RADIXES: Readonly<Record<string, number>> = { x: 16, X: 16, o: 8 };

function digitsOf(values: FormatArguments, { text, size, conversion }: Directive): string {
  const digits = values.integer(text, size === "" ? 4 : 8, "di".includes(conversion)).toString(RADIXES[conversion]);
  return conversion === "X" ? digits.toUpperCase() : digits;
}

const integer: Conversion = ({ py }, values, directive) => {
  const { flags, width, precision = 0 } = directive;
  const digits = digitsOf(values, directive);
  const fillsWidth = flags.includes("0") && !flags.includes("-");
  // Before 3.12 the zeros go in front of the sign.
  const sign = py.minor >= 12 && digits.startsWith("-") ? "-" : "";
  const least = Math.max(precision, fillsWidth ? width - sign.length : 0);
  return padded(sign + digits.slice(sign.length).padStart(least, "0"), { ...directive, precision: undefined });
};

function padded(text: string, { flags, width, precision }: Directive): string {
  if (width === 0 && precision === undefined) return text;
  const characters = [...text].slice(0, precision);
  const padding = " ".repeat(Math.max(width - characters.length, 0));
  return flags.includes("-") ? characters.join("") + padding : padding + characters.join("");
}

function cString(caller: Caller, address: number, directive: Directive): string {
  const { py } = caller;
  if (address === 0) throw nullArgument(caller, `the argument of \`${directive.text}\``);
  if (directive.size === "l") return padded(String.fromCodePoint(...codePointsAt(py, address, -1, 4)), directive);
  const bytes = py.memory.readCString(address, directive.precision);
  // From 3.14, a character that the precision cuts is left out.
  const stream = py.minor >= 14 && bytes.length === directive.precision;
  return padded(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes, { stream }), directive);
}

function pointerText(address: number): string {
  return address === 0 ? "0x(nil)" : `0x${BigInt.asUintN(64, BigInt(address)).toString(16)}`;
}

function objectOf(caller: Caller, values: FormatArguments, { text }: Directive): PyAny {
  const object = caller.py.optionalAt(values.pointer(text));
  if (!object) throw nullArgument(caller, `the argument of \`${text}\``);
  return object;
}

function shown(show: (object: PyAny) => Task<PyStr>): Conversion {
  return function* ({ py }, values, directive) {
    const object = py.optionalAt(values.pointer(directive.text));
    return padded(object ? (yield* show(object)).text : "<NULL>", directive);
  };
}

export function* fullyQualifiedName(type: PyType, separator: string = "."): Task<string> {
  if (!type.hasFlag(TypeFlag.HEAPTYPE)) return type.name;
  const module = (yield* getAttr(type, "__module__")).downcast(PyStr)?.text;
  const isPlain = module === undefined || module === "builtins" || module === "__main__";
  return isPlain ? type.qualifiedName : `${module}${separator}${type.qualifiedName}`;
}

function* typeName(caller: Caller, values: FormatArguments, directive: Directive): Task<string> {
  const object = objectOf(caller, values, directive);
  const type = directive.conversion === "T" ? object.type : object;
  if (!(type instanceof PyType)) throw caller.py.error("TypeError", "%N argument must be a type");
  return padded(yield* fullyQualifiedName(type, directive.flags.includes("#") ? ":" : "."), directive);
}

const CONVERSIONS: Readonly<Record<string, Conversion>> = {
  ...Object.fromEntries([..."diuoxX"].map((letter) => [letter, integer])),
  "%": () => "%",
  c({ py }, values, { text }) {
    const point = Number(values.integer(text, 4, true));
    if (point < 0 || point > MAX_CODE_POINT)
      throw py.error("OverflowError", "character argument not in range(0x110000)");
    return String.fromCodePoint(point);
  },
  p: (_, values, { text }) => pointerText(values.pointer(text)),
  s: (caller, values, directive) => cString(caller, values.pointer(directive.text), directive),
  U: (caller, values, directive) => padded(assume(caller, objectOf(caller, values, directive), A_STR).text, directive),
  V(caller, values, directive) {
    const object = caller.py.optionalAt(values.pointer(directive.text));
    const fallback = values.pointer(directive.text);
    return object ? padded(assume(caller, object, A_STR).text, directive) : cString(caller, fallback, directive);
  },
  S: shown(str),
  R: shown(repr),
  A: shown(ascii),
  T: typeName,
  N: typeName,
};

function directiveAt(format: string, start: number, values: FormatArguments, dialect: RegExp): Directive | undefined {
  const pattern = new RegExp(DIRECTIVE);
  pattern.lastIndex = start;
  const [text = "", flags = "", width, precision, size = "", conversion = ""] = pattern.exec(format) ?? [];
  if (!dialect.test(text)) return undefined;
  const read = (digits: string | undefined): number =>
    digits === "*" ? Number(values.integer(text, 4, true)) : digits ? Number(digits) : -1;
  const wanted = width === undefined ? 0 : read(width);
  const most = read(precision);
  return {
    text,
    flags: wanted < 0 ? `-${flags}` : flags,
    width: Math.abs(wanted),
    precision: most < 0 ? undefined : most,
    size,
    conversion,
  };
}

function literal(py: Python, text: string): string {
  const stray = /[\x80-\xff]/.exec(text)?.[0];
  if (stray === undefined) return text;
  const byte = `0x${stray.charCodeAt(0).toString(16)}`;
  throw py.error(
    "ValueError",
    `PyUnicode_FromFormatV() expects an ASCII-encoded format string, got a non-ASCII byte: ${byte}`,
  );
}

export function* formatText(caller: Caller, bytes: Uint8Array, values: FormatArguments): Task<PyStr> {
  const { py } = caller;
  const format = latin1(bytes);
  const dialect = textDialect(py.minor);
  let result = "";
  let done = 0;
  for (let start = format.indexOf("%"); start >= 0; start = format.indexOf("%", done)) {
    result += literal(py, format.slice(done, start));
    const directive = directiveAt(format, start, values, dialect);
    const convert = directive && CONVERSIONS[directive.conversion];
    if (!convert) {
      const rest = format.slice(start);
      values.mismatch(`\`${/^%[^a-zA-Z]*[a-zA-Z]{0,2}/.exec(rest)?.[0]}\` is not a conversion of Python ${py.version}`);
      if (py.minor >= 12) throw py.error("SystemError", `invalid format string: ${rest}`);
      return py.str(result + rest);
    }
    result += yield* settle(convert(caller, values, directive));
    done = start + directive.text.length;
  }
  return py.str(result + literal(py, format.slice(done)));
}

/** Widths are ignored, and an unknown conversion ends the formatting. */
export function formatBytes(caller: Caller, bytes: Uint8Array, values: FormatArguments): Uint8Array {
  const { py } = caller;
  const convert = (text: string, precision: string | undefined, spelling: string | undefined): string => {
    const conversion = spelling?.at(-1);
    if (spelling === undefined || conversion === undefined) return text;
    if (conversion === "%") return "%";
    if (conversion === "p") return pointerText(values.pointer(text));
    if (conversion === "s") return latin1(py.memory.readCString(values.pointer(text), Number(precision) || undefined));
    const digits = digitsOf(values, {
      text,
      flags: "",
      width: 0,
      precision: undefined,
      size: spelling.slice(0, -1),
      conversion: conversion === "c" ? "d" : conversion,
    });
    if (conversion !== "c") return digits;
    if (Number(digits) >= 0 && Number(digits) <= 0xff) return String.fromCharCode(Number(digits));
    throw py.error("OverflowError", "PyBytes_FromFormatV(): %c format expects an integer in range [0; 255]");
  };
  const text = latin1(bytes).replace(/%\d*(?:\.(\d*))?[^a-zA-Z%]*([lz][du]|[cduixsp%])|%.*/gs, convert);
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}
