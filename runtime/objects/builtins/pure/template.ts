import { isAll } from "./casing";
import { isDecimal } from "./characters";
import { fail } from "./failure";
import { parseCount } from "./format-spec";
import { NO_UNITS, type Units } from "./units";

export interface Field {
  readonly name: Units;
  /** The character after `!`. */
  readonly conversion: number | undefined;
  /** May hold fields of its own. */
  readonly spec: Units;
}

const [OPEN, CLOSE, OPEN_BRACKET, CLOSE_BRACKET, BANG, COLON, DOT] = [123, 125, 91, 93, 33, 58, 46];

function parseField(units: Units, start: number): { field: Field; end: number } {
  let at = start;
  for (; units[at] !== CLOSE && units[at] !== COLON && units[at] !== BANG; at++) {
    if (units[at] === OPEN) fail("ValueError", "unexpected '{' in field name");
    if (units[at] === OPEN_BRACKET) at = units.indexOf(CLOSE_BRACKET, at);
    if (at < 0 || at >= units.length) fail("ValueError", "expected '}' before end of string");
  }
  const name = units.subarray(start, at);
  let conversion: number | undefined;
  if (units[at] === BANG) {
    conversion = units[at + 1] ?? fail("ValueError", "end of string while looking for conversion specifier");
    at += 2;
    if (at < units.length && units[at] !== CLOSE && units[at] !== COLON) {
      fail("ValueError", "expected ':' after conversion specifier");
    }
  }
  if (units[at] === CLOSE) return { field: { name, conversion, spec: NO_UNITS }, end: at + 1 };
  for (let end = at + 1, depth = 1; end < units.length; end++) {
    if (units[end] === OPEN) depth++;
    if (units[end] === CLOSE && --depth === 0) {
      return { field: { name, conversion, spec: units.subarray(at + 1, end) }, end: end + 1 };
    }
  }
  return fail("ValueError", "unmatched '{' in format spec");
}

/** The pieces of a `str.format` template. Lazy, since a fault in an early field is reported before a late typo. */
export function* parseTemplate(units: Units): Generator<Units | Field> {
  let start = 0;
  for (let at = 0; at < units.length; ) {
    const point = units[at++];
    if (point !== OPEN && point !== CLOSE) continue;
    if (units[at] === point) {
      yield units.subarray(start, at++);
    } else {
      if (point === CLOSE) fail("ValueError", "Single '}' encountered in format string");
      if (at === units.length) fail("ValueError", "Single '{' encountered in format string");
      yield units.subarray(start, at - 1);
      const { field, end } = parseField(units, at);
      yield field;
      at = end;
    }
    start = at;
  }
  yield units.subarray(start);
}

export interface Access {
  readonly kind: "argument" | "attribute" | "item";
  readonly key: Units | number;
}

/** The steps of a field name such as `0.real[key]`; the first picks the argument. */
export function* parseFieldName(name: Units): Generator<Access> {
  const keyOf = (text: Units): Units | number => (isAll(text, isDecimal) ? parseCount(text) : text);
  const endOfName = (from: number): number => {
    const length = name.subarray(from).findIndex((point) => point === DOT || point === OPEN_BRACKET);
    return length < 0 ? name.length : from + length;
  };
  let at = endOfName(0);
  yield { kind: "argument", key: keyOf(name.subarray(0, at)) };
  while (at < name.length) {
    const attribute = name[at] === DOT;
    if (!attribute && name[at] !== OPEN_BRACKET) {
      fail("ValueError", "Only '.' or '[' may follow ']' in format field specifier");
    }
    const end = attribute ? endOfName(at + 1) : name.indexOf(CLOSE_BRACKET, at);
    if (end < 0) fail("ValueError", "Missing ']' in format string");
    const text = name.subarray(at + 1, end);
    if (text.length === 0) fail("ValueError", "Empty attribute in format string");
    yield attribute ? { kind: "attribute", key: text } : { kind: "item", key: keyOf(text) };
    at = attribute ? end : end + 1;
  }
}
