// The methods that str, bytes and bytearray have in common.
import type { Task } from "../../machine/task";
import {
  asSize,
  bindArguments,
  checkPositional,
  collect,
  hasIndex,
  isTrue,
  iter,
  type Maybe,
  type Method,
  noArgs,
  oneArg,
  type PyAny,
  PySlice,
  PyTuple,
  type Python,
  positional,
  settle,
  sliceIndices,
  variadic,
  withKeywords,
} from "../core";
import { tabulate } from "./define";
import { given, intOr, required, sizeOr, sliceBound, tupleArguments } from "./operands";
import { CASE_CHANGES, CLASSIFICATIONS } from "./pure/casing";
import type { Alphabet } from "./pure/characters";
import * as text from "./pure/text";
import { compareUnits, join, repeat, stride, type Units } from "./pure/units";

/** What a string type does its own way. Each `complaint` is str's; the bytes types have one for all. */
export interface Flavour<T extends PyAny> {
  readonly kind: "str" | "bytes";
  readonly alphabet: Alphabet;
  units(self: T): Units;
  length(self: T): number;
  item(self: T, index: number): PyAny;
  make(py: Python, units: Units): PyAny;
  /** Whether the object may stand for a result that equals it. */
  shareable(self: PyAny): boolean;
  accepts(value: PyAny): boolean;
  operand(value: PyAny, complaint: string): Maybe<Units>;
  /** What `find` and its kin look for. */
  needle(value: PyAny): Maybe<Units>;
  fill(value: PyAny, method: string): number;
  readonly outOfRange: string;
  badIndex(typeName: string): string;
  readonly tooLong: string | undefined;
}

export type Methods<T extends PyAny> = Record<string, Method<T>>;

/** For a result that can differ from its source only by being longer or shorter. */
function resized<T extends PyAny>(flavour: Flavour<T>, self: T, units: Units): PyAny {
  return units.length === flavour.length(self) && flavour.shareable(self) ? self : flavour.make(self.py, units);
}

function searchMethods<T extends PyAny>(flavour: Flavour<T>): Methods<T> {
  const searches = {
    find: text.find,
    rfind: text.findLast,
    index: text.find,
    rindex: text.findLast,
    count: text.count,
  };
  return tabulate(searches, (search, name) =>
    tupleArguments<T>(name, 1, 3, function* (py, self, [part, start, end]) {
      const [from, to] = [yield* sliceBound(start), yield* sliceBound(end)];
      const needle = yield* settle(flavour.needle(required(part)));
      const result = search(flavour.units(self), needle, from, to);
      if (result >= 0 || !name.endsWith("index")) return py.int(result);
      throw py.error("ValueError", flavour.kind === "str" ? "substring not found" : "subsection not found");
    }),
  );
}

function affixMethods<T extends PyAny>(flavour: Flavour<T>): Methods<T> {
  const { kind } = flavour;
  return {
    ...tabulate({ startswith: text.startsWith, endswith: text.endsWith }, (test, name) =>
      tupleArguments<T>(name, 1, 3, function* (py, self, [first, start, end]) {
        const affix = required(first);
        const [from, to] = [yield* sliceBound(start), yield* sliceBound(end)];
        if (!(affix instanceof PyTuple || flavour.accepts(affix))) {
          throw py.error("TypeError", `${name} first arg must be ${kind} or a tuple of ${kind}, not ${affix.typeName}`);
        }
        for (const each of affix instanceof PyTuple ? affix.items() : [affix]) {
          const complaint = `tuple for ${name} must only contain str, not ${each.typeName}`;
          if (test(flavour.units(self), yield* settle(flavour.operand(each, complaint)), from, to)) return py.True;
        }
        return py.False;
      }),
    ),
    ...tabulate({ removeprefix: text.startsWith, removesuffix: text.endsWith }, (test, name) =>
      oneArg<T>(function* (py, self, value) {
        const complaint = `${name}() argument must be str, not ${value === py.None ? "None" : value.typeName}`;
        const affix = yield* settle(flavour.operand(value, complaint));
        const units = flavour.units(self);
        const cut = test(units, affix) ? affix.length : 0;
        return resized(
          flavour,
          self,
          name === "removeprefix" ? units.subarray(cut) : units.subarray(0, units.length - cut),
        );
      }),
    ),
    ...tabulate({ strip: "both", lstrip: "left", rstrip: "right" } as const, (side, name) =>
      positional<T>(0, 1, function* (_py, self, [characters]) {
        const unwanted = given(characters)
          ? yield* settle(flavour.operand(characters, `${name} arg must be None or str`))
          : undefined;
        const test = unwanted ? (point: number) => unwanted.includes(point) : flavour.alphabet.isSpace;
        return resized(flavour, self, text.strip(flavour.units(self), test, side));
      }),
    ),
  };
}

function* joinItems<T extends PyAny>(flavour: Flavour<T>, separator: Units, iterable: PyAny): Task<PyAny> {
  const { py } = iterable;
  let iterator: PyAny;
  try {
    iterator = yield* iter(iterable);
  } catch (error) {
    py.caught(error, "TypeError");
    throw py.error("TypeError", "can only join an iterable");
  }
  const items = yield* collect(iterator);
  if (items.length === 1 && items[0] && flavour.shareable(items[0])) return items[0];
  const expected = flavour.kind === "str" ? "str instance" : "a bytes-like object";
  const parts: Units[] = [];
  for (const item of items) {
    if (!flavour.accepts(item)) {
      throw py.error("TypeError", `sequence item ${parts.length}: expected ${expected}, ${item.typeName} found`);
    }
    parts.push(yield* settle(flavour.operand(item, "")));
  }
  return flavour.make(py, join(separator, parts));
}

function splitMethods<T extends PyAny>(flavour: Flavour<T>): Methods<T> {
  const pieces = (self: T, parts: readonly Units[]): PyAny[] => parts.map((part) => resized(flavour, self, part));
  return {
    ...tabulate({ split: text.split, rsplit: text.splitFromRight }, (split) =>
      withKeywords<T>(["sep", "maxsplit"], 0, function* (py, self, [sep, maxsplit]) {
        const limit = yield* sizeOr(maxsplit, -1);
        const separator = given(sep)
          ? yield* settle(flavour.operand(sep, `must be str or None, not ${sep.typeName}`))
          : flavour.alphabet.isSpace;
        return py.list(pieces(self, split(flavour.units(self), separator, limit)));
      }),
    ),
    ...tabulate({ partition: "left", rpartition: "right" } as const, (side) =>
      oneArg<T>(function* (py, self, sep) {
        const separator = yield* settle(flavour.operand(sep, `must be str, not ${sep.typeName}`));
        return py.tuple(pieces(self, text.partition(flavour.units(self), separator, side)));
      }),
    ),
    splitlines: withKeywords<T>(["keepends"], 0, function* (py, self, [keepends]) {
      const keep = py.minor >= 12 ? yield* isTrue(keepends ?? py.False) : (yield* intOr(keepends, 0)) !== 0;
      return py.list(pieces(self, text.splitLines(flavour.units(self), flavour.alphabet.isLineBreak, keep)));
    }),
    join: oneArg<T>((_py, self, iterable) => joinItems(flavour, flavour.units(self), iterable)),
    replace: variadic<T>(function* (py, self, values, keywords) {
      const takesKeywords = flavour.kind === "str" && py.minor >= 13;
      if (keywords?.size && !takesKeywords) {
        throw py.error("TypeError", `${self.type.shortName}.replace() takes no keyword arguments`);
      }
      const [first, second, count] = takesKeywords
        ? bindArguments(py, "replace", ["old", "new", "/", "count"], 2, values, keywords)
        : checkPositional(py, "replace", values, 2, 3);
      const operand = (value: PyAny, position: number): Task<Units> => {
        const found = value === py.None ? "None" : value.typeName;
        return settle(flavour.operand(value, `replace() argument ${position} must be str, not ${found}`));
      };
      const [old, replacement] = [yield* operand(first, 1), yield* operand(second, 2)];
      const limit = yield* sizeOr(count, -1);
      const units = flavour.units(self);
      const result = text.replace(units, old, replacement, limit);
      return compareUnits(result, units) === 0 ? resized(flavour, self, units) : flavour.make(py, result);
    }),
  };
}

export function textMethods<T extends PyAny>(flavour: Flavour<T>): Methods<T> {
  const { alphabet } = flavour;
  return {
    ...searchMethods(flavour),
    ...affixMethods(flavour),
    ...splitMethods(flavour),
    ...tabulate(CASE_CHANGES, (change) =>
      noArgs<T>((py, self) => flavour.make(py, change(flavour.units(self), alphabet))),
    ),
    ...tabulate(CLASSIFICATIONS, (test) => noArgs<T>((py, self) => py.bool(test(flavour.units(self), alphabet)))),
    ...tabulate(text.JUSTIFICATIONS, (justify, name) =>
      positional<T>(1, 2, function* (_py, self, [width, fill]) {
        const size = yield* sizeOr(width, 0);
        return resized(flavour, self, justify(flavour.units(self), size, fill ? flavour.fill(fill, name) : 32));
      }),
    ),
    zfill: oneArg<T>(function* (_py, self, width) {
      const size = yield* sizeOr(width, 0);
      return resized(flavour, self, text.zeroFill(flavour.units(self), size));
    }),
    expandtabs: withKeywords<T>(["tabsize"], 0, function* (py, self, [tabsize]) {
      const size = yield* intOr(tabsize, 8);
      return flavour.make(py, text.expandTabs(flavour.units(self), size));
    }),
  };
}

export function textSlots<T extends PyAny>(flavour: Flavour<T>) {
  const length = (_py: Python, self: T): number => flavour.length(self);
  const item = (py: Python, self: T, index: number): PyAny => {
    if (index < 0 || index >= flavour.length(self)) throw py.error("IndexError", flavour.outOfRange);
    return flavour.item(self, index);
  };
  return {
    sq_length: length,
    mp_length: length,
    sq_item: item,
    sq_repeat(py: Python, self: T, count: number): PyAny {
      if (flavour.tooLong && flavour.length(self) * count >= 2 ** 63) throw py.error("OverflowError", flavour.tooLong);
      return resized(flavour, self, repeat(flavour.units(self), count));
    },
    *mp_subscript(py: Python, self: T, key: PyAny): Task<PyAny> {
      if (hasIndex(key)) {
        const index = yield* asSize(key, "IndexError");
        return item(py, self, index < 0 ? index + flavour.length(self) : index);
      }
      if (!(key instanceof PySlice)) throw py.error("TypeError", flavour.badIndex(key.typeName));
      const { start, step, count } = yield* sliceIndices(key, flavour.length(self));
      const units = stride(flavour.units(self), start, step, count);
      return step === 1 ? resized(flavour, self, units) : flavour.make(py, units);
    },
  };
}
