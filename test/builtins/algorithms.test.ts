import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { magnitudeOf } from "../../runtime/c/exact";
import { CASE_CHANGES, CLASSIFICATIONS, casefold, isIdentifier } from "../../runtime/objects/builtins/pure/casing";
import { UNICODE } from "../../runtime/objects/builtins/pure/characters";
import { decode, encode } from "../../runtime/objects/builtins/pure/codecs";
import { complexMagnitude, parseComplex, reprComplex } from "../../runtime/objects/builtins/pure/complex";
import { CodecFailure, Failure } from "../../runtime/objects/builtins/pure/failure";
import { floatDivmod, floatPower, roundFloat } from "../../runtime/objects/builtins/pure/float";
import { floatFromHex, floatToHex, reprFloat } from "../../runtime/objects/builtins/pure/float-text";
import { formatComplex, formatFloat, formatInteger, formatText } from "../../runtime/objects/builtins/pure/format-spec";
import { hashComplexParts, hashUnordered } from "../../runtime/objects/builtins/pure/hash";
import * as integer from "../../runtime/objects/builtins/pure/integer";
import { numeralOf, parseDouble, parseInteger } from "../../runtime/objects/builtins/pure/number-text";
import { parsePercent, percentFloat, percentInteger } from "../../runtime/objects/builtins/pure/percent";
import { reprBytes, reprText } from "../../runtime/objects/builtins/pure/repr";
import { unitsOf } from "../../runtime/objects/builtins/pure/units";
import { hashFloat, hashInt } from "../../runtime/objects/storage/hashing";

const units = (text) => (typeof text === "string" ? unitsOf(text) : new Uint32Array(text));
const real = (text) => Number(text.replace("inf", "Infinity"));
const directive = (template) => [...parsePercent(units(template))][1];
const CASINGS = { ...CASE_CHANGES, ...CLASSIFICATIONS, casefold, isidentifier: isIdentifier };

const GROUPS = {
  reprFloat: (x) => real(x),
  formatFloat: (x, spec) => formatFloat(real(x), units(spec)),
  formatInteger: (x, spec) => formatInteger(BigInt(x), units(spec)),
  formatText: (x, spec) => formatText(units(x), units(spec)),
  formatComplex: (a, b, spec) => formatComplex({ real: real(a), imag: real(b) }, units(spec)),
  percentFloat: (template, x) => percentFloat(real(x), directive(template)),
  percentInteger: (template, x) => percentInteger(BigInt(x), directive(template)),
  roundFloat: (x, places) => roundFloat(real(x), Number(places)),
  floatPower: (a, b) => floatPower(Math.abs(real(a)), real(b)),
  floatDivmod: (a, b) => `(${floatDivmod(real(a), real(b)).map(reprFloat).join(", ")})`,
  floatToHex: (x) => floatToHex(real(x)),
  floatFromHex,
  hashFloat: (x) => hashFloat(real(x)),
  hashInteger: (x) => hashInt(BigInt(x)),
  hashComplex: (a, b) => hashComplexParts(hashFloat(real(a)), hashFloat(real(b))),
  hashFrozenSet: (a, b) => hashUnordered([BigInt(a), BigInt(a) + 1n + magnitudeOf(BigInt(b))].map(hashInt)),
  complexMagnitude: (a, b) => complexMagnitude({ real: real(a), imag: real(b) }),
  trueDivide: (a, b) => integer.trueDivide(BigInt(a), BigInt(b)),
  modularPower: (a, b, c) => integer.modularPower(BigInt(a), BigInt(b), BigInt(c)),
  roundInteger: (a, b) => integer.roundInteger(BigInt(a), BigInt(b)),
  integerToBytes: (x, length, signed) => integer.integerToBytes(BigInt(x), Number(length), true, signed === "1"),
  parseInteger: (text, base) => parseInteger(numeralOf(units(text)), Number(base)) ?? "refused",
  parseDouble: (text) => parseDouble(numeralOf(units(text))) ?? "refused",
  parseComplex: (text) => reprComplex(parseComplex(text)),
  reprText: (text) => reprText(units(text)),
  reprBytes: (bytes) => reprBytes(units(bytes)),
  casing: (text, name) => CASINGS[name](units(text), UNICODE),
  encode: (text, encoding, errors) => encode(units(text), encoding, errors),
  decode: (bytes, encoding, errors) => decode(new Uint8Array(bytes), encoding, errors),
};

function outcome(group, values) {
  try {
    const result = GROUPS[group](...values);
    if (typeof result === "boolean") return result ? "True" : "False";
    if (typeof result === "number") return reprFloat(result);
    return typeof result === "bigint" ? String(result) : result;
  } catch (error) {
    if (error instanceof Failure) return `${error.type}: ${error.message}`;
    if (!(error instanceof CodecFailure)) throw error;
    return `${error.type}: ${error.encoding} ${error.start} ${error.end} ${error.reason}`;
  }
}

/** Each code point is shown alone, so that a pair of surrogates differs from the character that it would encode. */
const shown = (text) => Array.from(units(text), (c) => (c < 127 ? String.fromCharCode(c) : `<${c}>`)).join("");

const cases = readFileSync(new URL("../fixtures/builtins/algorithms.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(Object.keys(GROUPS))("%s agrees with CPython", (group) => {
  const own = cases.filter(([name]) => name === group);
  const wrong = own
    .map(([, values, expected]) => [JSON.stringify(values), shown(expected), shown(outcome(group, values))])
    .filter(([, expected, actual]) => expected !== actual);
  expect(own.length).toBeGreaterThan(0);
  expect(wrong.slice(0, 6), `${wrong.length} of ${own.length} differ`).toEqual([]);
});
