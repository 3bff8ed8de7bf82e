import type { Task } from "../../machine/task";
import {
  checkPositional,
  collect,
  type Method,
  type MethodResult,
  noArgs,
  oneArg,
  ordered,
  type PyAny,
  type Python,
  reprText,
  type TypeDefinition,
} from "../core";
import { CLASS_GETITEM } from "../types/generic-alias";
import { objectState } from "../types/reduce";
import { defineBuiltin } from "./define";
import { defineIterator } from "./iterator";
import { hashUnordered } from "./pure/hash";
import * as algebra from "./set-algebra";
import { PySet } from "./set-storage";

const setIterator = defineIterator("set_iterator");

/** The sets whose repr is being made, since an element's repr may lead back to its set. */
const beingShown = new WeakSet<PySet>();

function iterate(py: Python, self: PySet): PyAny {
  let expectedSize = self.size;
  let left = self.size;
  let position = 0;
  return setIterator(py, self, {
    next() {
      if (self.size !== expectedSize) {
        expectedSize = -1;
        throw py.error("RuntimeError", "Set changed size during iteration");
      }
      const found = self.entryFrom(position);
      if (!found) return undefined;
      position = found.next;
      left--;
      return found.entry.key;
    },
    remaining: () => (self.size === expectedSize ? left : 0),
  });
}

function* show(py: Python, self: PySet): Task<PyAny> {
  if (beingShown.has(self)) return py.str(`${self.typeName}(...)`);
  if (self.size === 0) return py.str(`${self.typeName}()`);
  beingShown.add(self);
  try {
    const items = (yield* reprText(py.list(self.entries().map(({ key }) => key)))).slice(1, -1);
    return py.str(self.type === py.types.set ? `{${items}}` : `${self.typeName}({${items}})`);
  } finally {
    beingShown.delete(self);
  }
}

/** A mutable set is looked up as the frozenset that equals it. */
function* asKey(key: PyAny): Task<PyAny> {
  const { py } = key;
  const unhashable = key instanceof PySet && key.type.lookup("__hash__") === py.None;
  return unhashable ? yield* algebra.newSet(py, key, py.types.frozenset) : key;
}

function* contains(_py: Python, self: PySet, key: PyAny): Task<boolean> {
  return yield* self.has(yield* asKey(key));
}

const operator = (operate: (left: PySet, right: PySet) => Task<PySet>) => (py: Python, left: PyAny, right: PyAny) =>
  left instanceof PySet && right instanceof PySet ? operate(left, right) : py.NotImplemented;

const inPlace = (change: (self: PySet, other: PySet) => Task<void>) =>
  function* (py: Python, self: PyAny, other: PyAny): Task<PyAny> {
    if (!(self instanceof PySet && other instanceof PySet)) return py.NotImplemented;
    yield* change(self, other);
    return self;
  };

function anyNumber(body: (py: Python, self: PySet, others: readonly PyAny[]) => MethodResult): Method<PySet> {
  return { accepts: "positional", call: body };
}

function* intersectAll(self: PySet, others: readonly PyAny[]): Task<PySet> {
  let result = others.length === 0 ? yield* algebra.setLike(self, self) : self;
  for (const other of others) result = yield* algebra.intersection(result, other);
  return result;
}

const COMMON = {
  storage: PySet,
  struct: "PySetObject",
  weakrefs: "weakreflist",
  gc: true,
  subclassable: true,
  slots: {
    tp_repr: show,
    tp_iter: iterate,
    *tp_richcompare(py, self, other, comparison) {
      if (!(other instanceof PySet)) return py.NotImplemented;
      const positive = comparison === "!=" ? "==" : comparison;
      const [inner, outer] = comparison.startsWith(">") ? [other, self] : [self, other];
      const holds = ordered(positive, self.size - other.size) && (yield* algebra.isSubset(inner, outer));
      return py.bool(holds === (positive === comparison));
    },
    sq_length: (_py, self) => self.size,
    sq_contains: contains,
    nb_or: operator(algebra.union),
    nb_and: operator(algebra.intersection),
    nb_subtract: operator(algebra.difference),
    nb_xor: operator(algebra.symmetricDifference),
  },
  methods: {
    copy: noArgs((py, self) => (self.type === py.types.frozenset ? self : algebra.setLike(self, self))),
    union: anyNumber((_py, self, others) => algebra.union(self, ...others)),
    intersection: anyNumber((_py, self, others) => intersectAll(self, others)),
    difference: anyNumber(function* (_py, self, [first, ...others]) {
      const result = yield* first ? algebra.difference(self, first) : algebra.setLike(self, self);
      for (const other of others) yield* algebra.differenceUpdate(result, other);
      return result;
    }),
    symmetric_difference: oneArg((_py, self, other) => algebra.symmetricDifference(self, other)),
    issubset: oneArg(function* (py, self, other) {
      return py.bool(yield* algebra.isSubset(self, other instanceof PySet ? other : yield* algebra.newSet(py, other)));
    }),
    issuperset: oneArg(function* (py, self, other) {
      return py.bool(
        yield* other instanceof PySet ? algebra.isSubset(other, self) : algebra.holdsEach(self, other, true),
      );
    }),
    isdisjoint: oneArg(function* (py, self, other) {
      return py.bool(yield* algebra.holdsEach(self, other, false));
    }),
    __class_getitem__: CLASS_GETITEM,
    __sizeof__: noArgs((py, self) => py.int(self.type.basicsize + self.outgrownBytes)),
    __reduce__: noArgs(function* (py, self) {
      return py.tuple([self.type, py.tuple([py.list(yield* collect(self))]), yield* objectState(self)]);
    }),
  },
} satisfies Omit<TypeDefinition<PySet>, "name">;

export const SET = defineBuiltin<PySet>({
  ...COMMON,
  name: "set",
  unhashable: true,
  slots: {
    ...COMMON.slots,
    tp_new: (py, type) => algebra.newSet(py, undefined, type),
    *tp_init(py, self, values, keywords) {
      if (keywords?.size) throw py.error("TypeError", "set() takes no keyword arguments");
      checkPositional(py, self.typeName, values, 0, 1);
      self.removeAll();
      if (values[0]) yield* self.update(values[0]);
    },
    nb_inplace_or: inPlace((self, other) => self.update(other)),
    nb_inplace_and: inPlace(algebra.intersectionUpdate),
    nb_inplace_subtract: inPlace(algebra.differenceUpdate),
    nb_inplace_xor: inPlace(algebra.symmetricDifferenceUpdate),
  },
  methods: {
    ...COMMON.methods,
    add: oneArg((_py, self, key) => self.add(key)),
    discard: oneArg(function* (_py, self, key) {
      yield* self.discard(yield* asKey(key));
    }),
    remove: oneArg(function* (py, self, key) {
      if (!(yield* self.discard(yield* asKey(key)))) throw py.error("KeyError", key);
    }),
    pop: noArgs((py, self) => {
      const key = self.pop();
      if (!key) throw py.error("KeyError", "pop from an empty set");
      return key;
    }),
    clear: noArgs((_py, self) => self.removeAll()),
    update: anyNumber(function* (_py, self, others) {
      for (const other of others) yield* self.update(other);
    }),
    intersection_update: anyNumber(function* (_py, self, others) {
      self.swapContents(yield* intersectAll(self, others));
    }),
    difference_update: anyNumber(function* (_py, self, others) {
      for (const other of others) yield* algebra.differenceUpdate(self, other);
    }),
    symmetric_difference_update: oneArg((_py, self, other) => algebra.symmetricDifferenceUpdate(self, other)),
  },
});

export const FROZENSET = defineBuiltin<PySet>({
  ...COMMON,
  name: "frozenset",
  slots: {
    ...COMMON.slots,
    tp_new(py, type, values, keywords) {
      const ownInit = type.slotPointer("tp_init") !== py.types.frozenset.slotPointer("tp_init");
      checkPositional(py, type.name, values, 0, 1, ownInit ? undefined : keywords);
      const [source] = values;
      return type === py.types.frozenset && source?.type === type ? source : algebra.newSet(py, source, type);
    },
    tp_hash(_py, self) {
      self.cachedHash ??= hashUnordered(self.entries().map((entry) => entry.hash));
      return self.cachedHash;
    },
  },
});
