// The views of a dictionary, and their iterators.
import type { Task } from "../../machine/task";
import { type Defined, defineType, type Method, noArgs, oneArg } from "../classes/definition";
import { selfIter } from "../classes/runtime-functions";
import type { CompareOp, Slots } from "../classes/slots";
import { type Field, PyAny } from "../object";
import { call, callMethod } from "../protocols/call";
import { compare, ordered } from "../protocols/compare";
import { contains, length } from "../protocols/container";
import { collect } from "../protocols/iterate";
import { containerRepr, joinReprs } from "../protocols/text";
import type { Python } from "../python";
import { newWrapper } from "../storage/callables";
import type { PyDict } from "../storage/dict";
import { PyTuple } from "../storage/sequence";

type Part = "keys" | "values" | "items";

class PyDictView extends PyAny {
  readonly dict: Field<PyDict> = this.field();
}

class PyDictIterator extends PyDictView {
  position = 0;
  expectedSize = 0;
  remaining = 0;
}

function iteratorType(part: Part, step: 1 | -1): Defined<PyDictIterator> {
  return defineType<PyDictIterator>({
    name: `dict_${step < 0 ? "reverse" : ""}${part.slice(0, -1)}iterator`,
    storage: PyDictIterator,
    gc: true,
    methods: {
      __length_hint__: noArgs((py, self) => py.int(self.dict.get()?.size === self.expectedSize ? self.remaining : 0)),
    },
    slots: {
      tp_iter: selfIter,
      tp_iternext(py, self) {
        const dict = self.dict.get();
        if (dict && dict.size !== self.expectedSize) {
          self.expectedSize = -1;
          throw py.error("RuntimeError", "dictionary changed size during iteration");
        }
        const entry = dict?.entryFrom(self.position, step);
        if (!entry) return void self.dict.set(undefined);
        if (self.remaining-- === 0) throw py.error("RuntimeError", "dictionary keys changed during iteration");
        self.position = entry.position + step;
        return part === "keys" ? entry.key : part === "values" ? entry.value : py.tuple([entry.key, entry.value]);
      },
    },
  });
}

const ITERATORS = {
  keys: [iteratorType("keys", 1), iteratorType("keys", -1)],
  values: [iteratorType("values", 1), iteratorType("values", -1)],
  items: [iteratorType("items", 1), iteratorType("items", -1)],
} as const;

export function iterateDict(dict: PyDict, part: Part, step: 1 | -1): PyAny {
  const iterator = dict.py.create<PyDictIterator>(ITERATORS[part][step > 0 ? 0 : 1]);
  iterator.dict.set(dict);
  iterator.position = step > 0 ? 0 : Number.MAX_SAFE_INTEGER;
  iterator.expectedSize = dict.size;
  iterator.remaining = dict.size;
  return iterator;
}

function setOperator(method: string): (py: Python, left: PyAny, right: PyAny) => Task<PyAny> {
  return function* (py, left, right) {
    const result = yield* call(py.types.set, [left]);
    yield* callMethod(result, method, [right]);
    return result;
  };
}

function* compareAsSets(py: Python, self: PyDictView, other: PyAny, op: CompareOp): Task<PyAny> {
  const { set, frozenset, dictKeys, dictItems } = py.types;
  if (![set, frozenset, dictKeys, dictItems].some((type) => other.type.isSubtype(type))) return py.NotImplemented;
  const [smaller, larger] = op.startsWith(">") ? [other, self] : [self, other];
  let holds = ordered(op === "!=" ? "==" : op, self.dict.value.size - (yield* length(other)));
  for (const item of holds ? yield* collect(smaller, false) : []) holds &&= yield* contains(larger, item);
  return py.bool(holds !== (op === "!="));
}

const SET_SLOTS: Slots<PyDictView> = {
  tp_richcompare: compareAsSets,
  nb_or: setOperator("update"),
  nb_and: setOperator("intersection_update"),
  nb_subtract: setOperator("difference_update"),
  nb_xor: setOperator("symmetric_difference_update"),
};

const IS_DISJOINT: Method<PyDictView> = oneArg(function* (py, self, other) {
  for (const item of yield* collect(other, false)) if (yield* contains(self, item)) return py.False;
  return py.True;
});

function viewType(part: Part, slots?: Slots<PyDictView>): Defined<PyDictView> {
  return defineType<PyDictView>({
    name: `dict_${part}`,
    storage: PyDictView,
    gc: true,
    slots: {
      ...slots,
      sq_length: (_py, self) => self.dict.value.size,
      tp_iter: (_py, self) => iterateDict(self.dict.value, part, 1),
      tp_repr: (_py, self) =>
        containerRepr(self, "...", function* () {
          return `dict_${part}([${yield* joinReprs(yield* collect(self))}])`;
        }),
    },
    methods: {
      __reversed__: noArgs((_py, self) => iterateDict(self.dict.value, part, -1)),
      ...(slots && { isdisjoint: IS_DISJOINT }),
    },
    getsets: { mapping: { get: (py, self) => newWrapper(py.types.mappingproxy, self.dict.value) } },
  });
}

export const DICT_VIEWS = {
  values: viewType("values"),
  keys: viewType("keys", {
    ...SET_SLOTS,
    *sq_contains(_py, self, key) {
      return (yield* self.dict.value.get(key)) !== undefined;
    },
  }),
  items: viewType("items", {
    ...SET_SLOTS,
    *sq_contains(py, self, item) {
      if (!(item instanceof PyTuple) || item.length !== 2) return false;
      const value = yield* self.dict.value.get(item.at(0));
      return value !== undefined && (yield* compare(py.hold(value), item.at(1), "=="));
    },
  }),
} as const;

export function viewOf(dict: PyDict, part: Part): PyAny {
  const view = dict.py.create<PyDictView>(DICT_VIEWS[part]);
  view.dict.set(dict);
  return view;
}
