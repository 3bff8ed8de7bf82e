// The built-in iterator classes.
import type { Task } from "../../machine";
import {
  bindArguments,
  call,
  checkPositional,
  defineType,
  index,
  isSequence,
  isTrue,
  iter,
  length,
  lookupSpecial,
  next,
  noArgs,
  PyAny,
  type PyError,
  type PyTuple,
  type PyType,
  type Python,
  type Slots,
  sequenceItem,
  type TypeDefinition,
} from "../../objects";
import { given } from "./define";

class PyAdapter extends PyAny {
  readonly source = this.field<PyAny>();
  readonly sources = this.field<PyTuple>();
  readonly function = this.field<PyAny>();
  position = 0n;
  strict = false;
}

function adapter(
  name: string,
  slots: Slots<PyAdapter>,
  methods?: TypeDefinition<PyAdapter>["methods"],
): TypeDefinition<PyAdapter> & TypeDefinition {
  return defineType<PyAdapter>({
    name,
    storage: PyAdapter,
    gc: true,
    subclassable: true,
    slots: { tp_iter: (_py, self) => self, ...slots },
    methods,
  });
}

function create(py: Python, type: PyType): PyAdapter {
  return py.heap.create(PyAdapter, type);
}

function* iterators(py: Python, iterables: readonly PyAny[]): Task<PyTuple> {
  const made = [];
  for (const iterable of iterables) made.push(yield* iter(iterable));
  return py.tuple(made);
}

/** One item from each, or as many as there were before one ran out. */
function* nextOfEach(sources: readonly PyAny[]): Task<PyAny[]> {
  const items = [];
  for (const source of sources) {
    const item = yield* next(source);
    if (!item) break;
    items.push(item);
  }
  return items;
}

function* requireEven(py: Python, sources: readonly PyAny[], ended: number): Task<void> {
  const uneven = (at: number, how: string): PyError =>
    py.error("ValueError", `zip() argument ${at + 1} is ${how} than argument${at === 1 ? " 1" : `s 1-${at}`}`);
  if (ended > 0) throw uneven(ended, "shorter");
  for (const [at, source] of sources.entries()) if (at > 0 && (yield* next(source))) throw uneven(at, "longer");
}

const ENUMERATE = adapter("enumerate", {
  *tp_new(py, type, args, kwargs) {
    const [iterable, first] = bindArguments(py, "enumerate", ["iterable", "start"], 1, args, kwargs);
    const self = create(py, type);
    self.position = first ? (yield* index(first)).value : 0n;
    self.source.set(yield* iter(iterable));
    return self;
  },
  *tp_iternext(py, self) {
    const item = yield* next(self.source.value);
    return item && py.tuple([py.int(self.position++), item]);
  },
});

const ZIP = adapter("zip", {
  *tp_new(py, type, args, kwargs) {
    const [strict] = bindArguments(py, "zip", ["*", "strict"], 0, [], kwargs);
    const self = create(py, type);
    self.strict = strict !== undefined && (yield* isTrue(strict));
    self.sources.set(yield* iterators(py, args));
    return self;
  },
  *tp_iternext(py, self) {
    const sources = self.sources.value.items();
    const items = yield* nextOfEach(sources);
    if (items.length > 0 && items.length === sources.length) return py.tuple(items);
    if (self.strict) yield* requireEven(py, sources, items.length);
    return undefined;
  },
});

const MAP = adapter("map", {
  *tp_new(py, type, args, kwargs) {
    if (args.length < 2) throw py.error("TypeError", "map() must have at least two arguments.");
    const self = create(py, type);
    self.function.set(checkPositional(py, "map", args, 2, args.length, kwargs)[0]);
    self.sources.set(yield* iterators(py, args.slice(1)));
    return self;
  },
  *tp_iternext(_py, self) {
    const items = yield* nextOfEach(self.sources.value.items());
    return items.length === self.sources.value.length ? yield* call(self.function.value, items) : undefined;
  },
});

function* nextAccepted(self: PyAdapter): Task<PyAny | undefined | false> {
  const item = yield* next(self.source.value);
  const test = self.function.get();
  return item && (yield* isTrue(test ? yield* call(test, [item]) : item)) && item;
}

const FILTER = adapter("filter", {
  *tp_new(py, type, args, kwargs) {
    const [test, iterable] = checkPositional(py, "filter", args, 2, 2, kwargs);
    const self = create(py, type);
    self.function.set(given(test));
    self.source.set(yield* iter(iterable));
    return self;
  },
  *tp_iternext(py, self) {
    for (;;) {
      const item = yield* py.scope(() => nextAccepted(self));
      if (item !== false) return item;
    }
  },
});

const REVERSED = adapter(
  "reversed",
  {
    *tp_new(py, type, args, kwargs) {
      const [sequence] = checkPositional(py, "reversed", args, 1, 1, kwargs);
      const own = yield* lookupSpecial(sequence, "__reversed__");
      if (own && own !== py.None) return yield* call(own, []);
      if (own || !isSequence(sequence)) throw py.error("TypeError", `'${sequence.typeName}' object is not reversible`);
      const self = create(py, type);
      self.position = BigInt(yield* length(sequence));
      self.source.set(sequence);
      return self;
    },
    *tp_iternext(py, self) {
      try {
        if (self.position > 0n) return yield* sequenceItem(self.source.value, Number(--self.position));
      } catch (error) {
        py.caught(error, "IndexError");
      }
      self.position = 0n;
      self.source.set(undefined);
      return undefined;
    },
  },
  { __length_hint__: noArgs((py, self) => py.int(self.position)) },
);

export const ITERATOR_TYPES = { enumerate: ENUMERATE, zip: ZIP, map: MAP, filter: FILTER, reversed: REVERSED };
