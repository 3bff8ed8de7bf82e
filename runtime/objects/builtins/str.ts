import type { Task } from "../../machine/task";
import {
  bindArguments,
  bufferBytes,
  getItem,
  hasBuffer,
  keywordsToDict,
  noArgs,
  oneArg,
  ordered,
  type PyAny,
  type PyBytes,
  PyDict,
  PyInt,
  PyStr,
  type Python,
  positional,
  STR_LAYOUT,
  staticMethod,
  str,
  strFromCodePoints,
  variadic,
  withKeywords,
} from "../core";
import { defineBuiltin, raising } from "./define";
import { defineIterator, indexCursor } from "./iterator";
import { nameArgument, pointsOf, required, strArgument } from "./operands";
import { percentFormat } from "./percent-format";
import { casefold, isAll, isIdentifier } from "./pure/casing";
import { isDecimal, isNumeric, isPrintable, UNICODE } from "./pure/characters";
import { decode, encode } from "./pure/codecs";
import { fail } from "./pure/failure";
import { formatText } from "./pure/format-spec";
import { reprText } from "./pure/repr";
import { find } from "./pure/text";
import { compareUnits, concat, type Units } from "./pure/units";
import { orRegistered } from "./registered-codecs";
import { TemplateFiller } from "./str-format";
import { type Flavour, textMethods, textSlots } from "./text-methods";

const strIterator = defineIterator("str_iterator");
const asciiIterator = defineIterator("str_ascii_iterator");

function operand(value: PyAny, complaint: string): Units {
  return value instanceof PyStr ? pointsOf(value) : fail("TypeError", complaint);
}

const FLAVOUR: Flavour<PyStr> = {
  kind: "str",
  alphabet: UNICODE,
  units: (self) => pointsOf(self),
  length: (self) => self.length,
  item: (self, index) => strFromCodePoints(self.py, [self.codePointAt(index)]),
  make: (py, units) => strFromCodePoints(py, units),
  shareable: (self) => self.type === self.py.types.str,
  accepts: (value) => value instanceof PyStr,
  operand,
  needle: (value) => operand(value, `must be str, not ${value.typeName}`),
  fill(value) {
    const [point, extra] = operand(value, `The fill character must be a unicode character, not ${value.typeName}`);
    if (point !== undefined && extra === undefined) return point;
    return fail("TypeError", "The fill character must be exactly one character long");
  },
  outOfRange: "string index out of range",
  badIndex: (typeName) => `string indices must be integers, not '${typeName}'`,
  tooLong: "repeated string is too long",
};

/** Raises `UnicodeEncodeError` and its kin as Python exceptions. */
export function encodeStr(text: PyStr, encoding?: string, errors?: string): Uint8Array {
  return raising(text.py, () => encode(pointsOf(text), encoding, errors));
}

export function decodeBytes(py: Python, bytes: Uint8Array, encoding?: string, errors?: string): PyStr {
  return strFromCodePoints(
    py,
    raising(py, () => decode(bytes, encoding, errors)),
  );
}

/** As `encodeStr`, for names that the user chooses, which may be of a registered codec or error handler. */
export function encodeText(text: PyStr, ...names: [encoding?: string, errors?: string]): Task<PyBytes> {
  const { py } = text;
  return orRegistered(
    py,
    "encode",
    names,
    () => py.bytes(encodeStr(text, ...names)),
    () => text,
  );
}

export function decodeText(py: Python, bytes: Uint8Array, ...names: [encoding?: string, errors?: string]): Task<PyStr> {
  return orRegistered(
    py,
    "decode",
    names,
    () => decodeBytes(py, bytes, ...names),
    () => py.bytes(bytes),
  );
}

/** As `PyUnicode_FromEncodedObject`. */
export function* decodeObject(source: PyAny, encoding?: string, errors?: string): Task<PyStr> {
  const { py } = source;
  if (source instanceof PyStr) throw py.error("TypeError", "decoding str is not supported");
  if (!hasBuffer(source)) {
    throw py.error("TypeError", `decoding to str: need a bytes-like object, ${source.typeName} found`);
  }
  return yield* decodeText(py, yield* bufferBytes(source), encoding, errors);
}

function exact(py: Python, self: PyStr): PyStr {
  return self.type === py.types.str ? self : strFromCodePoints(py, pointsOf(self));
}

function* translatePoint(py: Python, table: PyAny, point: number): Task<Units> {
  let mapped: PyAny;
  try {
    mapped = yield* getItem(table, py.int(point));
  } catch (error) {
    py.caught(error, "LookupError");
    return Uint32Array.of(point);
  }
  if (mapped === py.None) return new Uint8Array();
  if (!(mapped instanceof PyInt)) return operand(mapped, "character mapping must return integer, None or str");
  if (mapped.value < 0n || mapped.value > 0x10ffffn) fail("ValueError", "character mapping must be in range(0x110000)");
  return Uint32Array.of(Number(mapped.value));
}

function* makeTranslation(py: Python, [first, second, third]: readonly (PyAny | undefined)[]): Task<PyAny> {
  const table = py.dict();
  const source = required(first);
  if (second) {
    const to = pointsOf(strArgument(second, "maketrans() argument 2"));
    const dropped = third ? pointsOf(strArgument(third, "maketrans() argument 3")) : [];
    const from = operand(source, "first maketrans argument must be a string if there is a second argument");
    if (from.length !== to.length) fail("ValueError", "the first two maketrans arguments must have equal length");
    for (const [at, point] of from.entries()) yield* table.set(py.int(point), py.int(to[at] ?? 0));
    for (const point of dropped) yield* table.set(py.int(point), py.None);
    return table;
  }
  if (!(source instanceof PyDict)) fail("TypeError", "if you give only one argument to maketrans it must be a dict");
  for (const [key, value] of source.entries()) {
    const points =
      key instanceof PyInt ? undefined : operand(key, "keys in translate table must be strings or integers");
    if (points && points.length !== 1) fail("ValueError", "string keys in translate table must be of length 1");
    yield* table.set(points ? py.int(points[0] ?? 0) : key, value);
  }
  return table;
}

export const STR = defineBuiltin<PyStr>({
  ...STR_LAYOUT,
  slots: {
    ...textSlots(FLAVOUR),
    *tp_new(py, type, values, keywords) {
      const [source, encoding, errors] = bindArguments(
        py,
        "str",
        ["object", "encoding", "errors"],
        0,
        values,
        keywords,
      );
      const codec = nameArgument(encoding, "str() argument 'encoding'");
      const handler = nameArgument(errors, "str() argument 'errors'");
      const text = source ? yield* encoding || errors ? decodeObject(source, codec, handler) : str(source) : py.str("");
      return type === py.types.str ? text : strFromCodePoints(py, pointsOf(text), type);
    },
    tp_repr: (py, self) => py.str(reprText(pointsOf(self))),
    tp_str: exact,
    tp_hash: (_py, self) => self.hash(),
    tp_richcompare: (py, self, other, operator) =>
      other instanceof PyStr
        ? py.bool(ordered(operator, compareUnits(pointsOf(self), pointsOf(other))))
        : py.NotImplemented,
    tp_iter(py, self) {
      const cursor = indexCursor(
        () => self.length,
        (index) => FLAVOUR.item(self, index),
      );
      return (self.isAscii && py.minor >= 11 ? asciiIterator : strIterator)(py, self, cursor);
    },
    sq_concat(py, self, other) {
      if (!(other instanceof PyStr)) fail("TypeError", `can only concatenate str (not "${other.typeName}") to str`);
      if (self.length === 0 || other.length === 0) return exact(py, self.length === 0 ? other : self);
      return strFromCodePoints(py, concat([pointsOf(self), pointsOf(other)]));
    },
    sq_contains: (_py, self, part) =>
      find(pointsOf(self), operand(part, `'in <string>' requires string as left operand, not ${part.typeName}`)) >= 0,
    *nb_remainder(py, template, values) {
      if (!(template instanceof PyStr)) return py.NotImplemented;
      return strFromCodePoints(py, yield* percentFormat(pointsOf(template), values, "str"));
    },
  },
  methods: {
    ...textMethods(FLAVOUR),
    casefold: noArgs((py, self) => strFromCodePoints(py, casefold(pointsOf(self)))),
    isdecimal: noArgs((py, self) => py.bool(isAll(pointsOf(self), isDecimal))),
    isnumeric: noArgs((py, self) => py.bool(isAll(pointsOf(self), isNumeric))),
    isidentifier: noArgs((py, self) => py.bool(isIdentifier(pointsOf(self)))),
    isprintable: noArgs((py, self) => py.bool(self.length === 0 || isAll(pointsOf(self), isPrintable))),
    encode: withKeywords(["encoding", "errors"], 0, (_, self, [encoding, errors]) => {
      const codec = nameArgument(encoding, "encode() argument 'encoding'");
      return encodeText(self, codec, nameArgument(errors, "encode() argument 'errors'"));
    }),
    format: variadic(function* (py, self, values, keywords) {
      const filler = new TemplateFiller(py, values, keywords ? keywordsToDict(py, keywords) : py.dict());
      return strFromCodePoints(py, yield* filler.fill(pointsOf(self)));
    }),
    format_map: oneArg(function* (py, self, mapping) {
      return strFromCodePoints(py, yield* new TemplateFiller(py, undefined, mapping).fill(pointsOf(self)));
    }),
    translate: oneArg(function* (py, self, table) {
      const parts: Units[] = [];
      for (const point of pointsOf(self)) parts.push(yield* translatePoint(py, table, point));
      return strFromCodePoints(py, concat(parts));
    }),
    maketrans: staticMethod(positional(1, 3, (py, _self, values) => makeTranslation(py, values))),
    __format__: oneArg((py, self, value) => {
      const spec = pointsOf(strArgument(value, "__format__() argument"));
      return spec.length === 0 ? str(self) : strFromCodePoints(py, formatText(pointsOf(self), spec, self.typeName));
    }),
    __getnewargs__: noArgs((py, self) => py.tuple([exact(py, self)])),
    // CPython also counts a copy in UTF-8, once C has asked for one.
    __sizeof__: noArgs((py, self) => {
      const widest = self.codePoints().reduce((most, point) => Math.max(most, point), 0);
      const header = py.layout.sizeOf(
        self.type !== py.types.str ? "PyUnicodeObject" : self.isAscii ? "PyASCIIObject" : "PyCompactUnicodeObject",
      );
      return py.int(header + (self.length + 1) * (widest < 0x100 ? 1 : widest < 0x10000 ? 2 : 4));
    }),
  },
});
