// `tuple` and `list`, and what they share.

import type { Task } from "../../machine/task";
import { checkPositional } from "../classes/arguments";
import { defineType, type Method, noArgs, oneArg, positional, withKeywords } from "../classes/definition";
import { TypeFlag } from "../classes/flags";
import { genericNew } from "../classes/runtime-functions";
import type { CompareOp, Slots } from "../classes/slots";
import { type PyAny, PyError } from "../object";
import { compare, hash, isTrue, ordered, richCompare } from "../protocols/compare";
import { collect, forEach, isIterable } from "../protocols/iterate";
import { asSize, hasIndex, MAX_SIZE } from "../protocols/number";
import { sortItems } from "../protocols/sort";
import { containerRepr, joinReprs, reprText } from "../protocols/text";
import type { Python } from "../python";
import { hashTuple } from "../storage/hashing";
import { blankList, blankTuple, newTuple, PyList, type PySequence, PyTuple } from "../storage/sequence";
import { adjustSlice, PySlice, type SliceIndices, sliceIndex, unpackSlice } from "../storage/slice";
import { CLASS_GETITEM } from "./generic-alias";
import { iterateOver, LIST_ITERATOR, LIST_REVERSE_ITERATOR, TUPLE_ITERATOR } from "./iterators";

function kindOf(self: PySequence): "list" | "tuple" {
  return self instanceof PyList ? "list" : "tuple";
}

function like(self: PySequence, items: readonly PyAny[]): PyAny {
  return self.py[kindOf(self)](items);
}

function positionsOf({ start, step, count }: SliceIndices): number[] {
  return Array.from({ length: count }, (_, i) => start + i * step);
}

function itemAt(py: Python, self: PySequence, position: number): PyAny {
  if (position < 0 || position >= self.length) throw py.error("IndexError", `${kindOf(self)} index out of range`);
  return self.at(position);
}

function* positionFor(self: PySequence, key: PyAny): Task<number> {
  if (!hasIndex(key))
    throw self.py.error("TypeError", `${kindOf(self)} indices must be integers or slices, not ${key.typeName}`);
  const position = yield* asSize(key, "IndexError");
  return position < 0 ? position + self.length : position;
}

/** The length is read afresh each time, because a comparison may change a list. */
function* find(self: PySequence, item: PyAny, start: number = 0, stop: number = MAX_SIZE): Task<number> {
  for (let i = start; i < stop && i < self.length; i++) {
    const candidate = self.py.hold(self.at(i));
    const equal = yield* compare(candidate, item, "==");
    yield* self.py.release(candidate);
    if (equal) return i;
  }
  return -1;
}

function* compareSequences(py: Python, self: PySequence, other: PyAny, op: CompareOp): Task<PyAny> {
  const right = self instanceof PyList ? other.downcast(PyList) : other.downcast(PyTuple);
  if (!right) return py.NotImplemented;
  const isEquality = op === "==" || op === "!=";
  if (isEquality && self instanceof PyList && self.length !== right.length) return py.bool(op === "!=");
  for (let i = 0; i < self.length && i < right.length; i++) {
    const [ours, theirs] = [py.hold(self.at(i)), py.hold(right.at(i))];
    if (!(yield* compare(ours, theirs, "==")))
      return isEquality ? py.bool(op === "!=") : yield* richCompare(ours, theirs, op);
  }
  return py.bool(ordered(op, self.length - right.length));
}

function repeated(py: Python, self: PySequence, times: number): PySequence {
  const items = self.items();
  const length = items.length * Math.max(times, 0);
  const result = self instanceof PyList ? blankList(py, length) : blankTuple(py, length);
  for (let i = 0; i < length; i++) result.set(i, items[i % items.length]);
  return result;
}

const SEQUENCE_SLOTS: Slots<PySequence> = {
  sq_length: (_py, self) => self.length,
  mp_length: (_py, self) => self.length,
  sq_item: itemAt,
  sq_repeat: repeated,
  tp_richcompare: compareSequences,
  *sq_contains(_py, self, item) {
    return (yield* find(self, item)) >= 0;
  },
  sq_concat(py, self, other) {
    const kind = kindOf(self);
    const right = self instanceof PyList ? other.downcast(PyList) : other.downcast(PyTuple);
    if (!right) throw py.error("TypeError", `can only concatenate ${kind} (not "${other.typeName}") to ${kind}`);
    return like(self, [...self.items(), ...right.items()]);
  },
  *mp_subscript(py, self, key) {
    if (!(key instanceof PySlice)) return itemAt(py, self, yield* positionFor(self, key));
    const indices = adjustSlice(yield* unpackSlice(key), self.length);
    if (self.type === py.types.tuple && indices.step === 1 && indices.count === self.length) return self;
    return like(
      self,
      positionsOf(indices).map((position) => self.at(position)),
    );
  },
};

const SEQUENCE_METHODS: Readonly<Record<string, Method<PySequence>>> = {
  count: oneArg(function* (py, self, item) {
    let count = 0;
    for (let at = yield* find(self, item); at >= 0; at = yield* find(self, item, at + 1)) count++;
    return py.int(count);
  }),
  index: positional(1, 3, function* (py, self, [item, from, to]) {
    if ([from, to].some((bound) => bound && !hasIndex(bound))) {
      throw py.error("TypeError", "slice indices must be integers or have an __index__ method");
    }
    const bounds = [yield* sliceIndex(from, 0), yield* sliceIndex(to, MAX_SIZE)];
    const position = yield* find(
      self,
      item,
      ...bounds.map((bound) => (bound < 0 ? Math.max(bound + self.length, 0) : bound)),
    );
    if (position >= 0) return py.int(position);
    const kind = kindOf(self);
    const named = kind === "list" && py.minor < 14;
    throw py.error(
      "ValueError",
      named ? `${yield* reprText(item)} is not in list` : `${kind}.index(x): x not in ${kind}`,
    );
  }),
};

export const TUPLE = defineType<PyTuple>({
  name: "tuple",
  storage: PyTuple,
  basicsize: (py) => py.layout.tupleItems,
  itemsize: 8,
  flags: TypeFlag.TUPLE_SUBCLASS | TypeFlag.SEQUENCE,
  gc: true,
  subclassable: true,
  slots: {
    ...SEQUENCE_SLOTS,
    tp_clear: undefined,
    tp_iter: (_py, self) => iterateOver(TUPLE_ITERATOR, self),
    tp_repr: (_py, self) =>
      containerRepr(self, "(...)", function* () {
        return `(${yield* joinReprs(self.items())}${self.length === 1 ? "," : ""})`;
      }),
    *tp_hash(_py, self) {
      const hashes: bigint[] = [];
      for (const item of self.items()) hashes.push(yield* hash(item));
      return hashTuple(hashes);
    },
    *tp_new(py, type, args, kwargs) {
      const ownInit = type.slotPointer("tp_init") !== py.types.tuple.slotPointer("tp_init");
      const [source] = checkPositional(py, "tuple", args, 0, 1, ownInit ? undefined : kwargs);
      if (type === py.types.tuple && source?.type === type) return source;
      return newTuple(py, source ? yield* collect(source) : [], type);
    },
  },
  methods: {
    ...SEQUENCE_METHODS,
    __class_getitem__: CLASS_GETITEM,
    __getnewargs__: noArgs((py, self) => py.tuple([py.tuple(self.items())])),
  },
});

export function* extendList(list: PyList, source: PyAny): Task<void> {
  const { types } = list.py;
  if (source === list || source.type === types.list || source.type === types.tuple) {
    list.appendAll((source as PySequence).items());
  } else if (source.type.definition && (source.type.slot("sq_length") ?? source.type.slot("mp_length"))) {
    list.appendAll(yield* collect(source));
  } else {
    yield* forEach(source, (item) => list.append(item), true);
  }
}

function assignItem(py: Python, self: PyList, position: number, value: PyAny | undefined): void {
  if (position < 0 || position >= self.length) throw py.error("IndexError", "list assignment index out of range");
  if (value) self.set(position, value);
  else self.splice(position, 1);
}

function* assignSlice(py: Python, self: PyList, slice: PySlice, value: PyAny | undefined): Task<void> {
  const bounds = yield* unpackSlice(slice);
  const { step } = bounds;
  if (value && !isIterable(value)) {
    throw py.error(
      "TypeError",
      step === 1 && py.minor < 13 ? "can only assign an iterable" : "must assign iterable to extended slice",
    );
  }
  const items = value ? yield* collect(value) : [];
  const indices = adjustSlice(bounds, self.length);
  if (step === 1) return self.splice(indices.start, indices.count, items);
  const positions = positionsOf(indices);
  if (value && items.length !== positions.length) {
    throw py.error(
      "ValueError",
      `attempt to assign sequence of size ${items.length} to extended slice of size ${positions.length}`,
    );
  }
  if (value) for (const [i, position] of positions.entries()) self.set(position, items[i]);
  else for (const position of step > 0 ? positions.reverse() : positions) self.splice(position, 1);
}

/** The list is empty while it is sorted, so that nothing the comparisons do can lose an item. */
export function* sortList(list: PyList, key?: PyAny, reverse: boolean = false): Task<void> {
  const { py } = list;
  const items = list.items();
  list.clear();
  let sorted: PyAny[];
  try {
    sorted = yield* sortItems(py, items, key, reverse);
  } catch (error) {
    if (error instanceof PyError) list.splice(0, list.length, items);
    throw error;
  }
  const wasChanged = list.length > 0;
  list.splice(0, list.length, sorted);
  if (wasChanged) throw py.error("ValueError", "list modified during sort");
}

export const LIST = defineType<PyList>({
  name: "list",
  storage: PyList,
  struct: "PyListObject",
  flags: TypeFlag.LIST_SUBCLASS | TypeFlag.SEQUENCE,
  gc: true,
  subclassable: true,
  unhashable: true,
  slots: {
    ...SEQUENCE_SLOTS,
    tp_new: genericNew,
    tp_iter: (_py, self) => iterateOver(LIST_ITERATOR, self),
    sq_ass_item: assignItem,
    tp_repr: (_py, self) =>
      containerRepr(self, "[...]", function* () {
        const parts: string[] = [];
        for (let i = 0; i < self.length; i++) parts.push(yield* reprText(self.py.hold(self.at(i))));
        return `[${parts.join(", ")}]`;
      }),
    *tp_init(py, self, args, kwargs) {
      const [source] = checkPositional(
        py,
        "list",
        args,
        0,
        1,
        self.type.slot("tp_new") === genericNew ? kwargs : undefined,
      );
      self.clear();
      if (source) yield* extendList(self, source);
    },
    *mp_ass_subscript(py, self, key, value) {
      if (key instanceof PySlice) yield* assignSlice(py, self, key, value);
      else assignItem(py, self, yield* positionFor(self, key), value);
    },
    *sq_inplace_concat(_py, self, other) {
      yield* extendList(self, other);
      return self;
    },
    sq_inplace_repeat(py, self, times) {
      self.splice(0, self.length, repeated(py, self, times).items());
      return self;
    },
  },
  methods: {
    ...SEQUENCE_METHODS,
    __class_getitem__: CLASS_GETITEM,
    __sizeof__: noArgs((py, self) => py.int(self.type.basicsize + self.capacity * 8)),
    append: oneArg((_py, self, item) => self.append(item)),
    extend: oneArg((_py, self, source) => extendList(self, source)),
    clear: noArgs((_py, self) => self.clear()),
    copy: noArgs((py, self) => py.list(self.items())),
    reverse: noArgs((_py, self) => self.reorder(self.items().reverse())),
    __reversed__: noArgs((_py, self) => iterateOver(LIST_REVERSE_ITERATOR, self, self.length - 1)),
    insert: positional(2, 2, function* (_py, self, [where, item]) {
      const position = yield* asSize(where);
      self.splice(position < 0 ? Math.max(position + self.length, 0) : Math.min(position, self.length), 0, [item]);
    }),
    pop: positional(0, 1, function* (py, self, [where]) {
      const given = where ? yield* asSize(where) : -1;
      const position = given < 0 ? given + self.length : given;
      if (self.length === 0) throw py.error("IndexError", "pop from empty list");
      if (position < 0 || position >= self.length) throw py.error("IndexError", "pop index out of range");
      const item = self.at(position);
      self.splice(position, 1);
      return item;
    }),
    remove: oneArg(function* (py, self, item) {
      const position = yield* find(self, item);
      if (position < 0) throw py.error("ValueError", "list.remove(x): x not in list");
      if (position < self.length) self.splice(position, 1);
    }),
    sort: withKeywords(["*", "key", "reverse"], 0, function* (_py, self, [key, reverse]) {
      yield* sortList(self, key, reverse && (yield* isTrue(reverse)));
    }),
  },
});
