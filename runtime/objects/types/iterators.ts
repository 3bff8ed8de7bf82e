// The iterators of tuples, lists, plain sequences and callables.
import { type Defined, defineType, noArgs } from "../classes/definition";
import { selfIter } from "../classes/runtime-functions";
import { unless } from "../errors";
import type { PyAny } from "../object";
import { call } from "../protocols/call";
import { compare } from "../protocols/compare";
import { length, sequenceItem } from "../protocols/container";
import { PyCallIterator, PyIndexIterator } from "../storage/iterators";
import type { PySequence } from "../storage/sequence";

type SequenceIterator = Defined<PyIndexIterator<PySequence>>;

function directIterator(name: string, step: 1 | -1): SequenceIterator {
  return defineType<PyIndexIterator<PySequence>>({
    name,
    storage: PyIndexIterator,
    gc: true,
    slots: {
      tp_iter: selfIter,
      tp_iternext(_py, self) {
        const source = self.source.get();
        if (!source || self.position < 0 || self.position >= source.length) return void self.source.set(undefined);
        self.position += step;
        return source.at(self.position - step);
      },
    },
    methods: {
      __length_hint__: noArgs((py, { source, position }) => {
        const total = source.get()?.length ?? 0;
        return py.int(position >= total ? 0 : step > 0 ? total - position : position + 1);
      }),
    },
  });
}

export const TUPLE_ITERATOR = directIterator("tuple_iterator", 1);
export const LIST_ITERATOR = directIterator("list_iterator", 1);
export const LIST_REVERSE_ITERATOR = directIterator("list_reverseiterator", -1);

export function iterateOver(definition: SequenceIterator, source: PySequence, position: number = 0): PyAny {
  const iterator = source.py.create<PyIndexIterator<PySequence>>(definition);
  iterator.source.set(source);
  iterator.position = position;
  return iterator;
}

export const SEQUENCE_ITERATOR = defineType<PyIndexIterator>({
  name: "iterator",
  storage: PyIndexIterator,
  gc: true,
  slots: {
    tp_iter: selfIter,
    *tp_iternext(py, self) {
      const source = self.source.get();
      if (!source) return undefined;
      try {
        const item = yield* sequenceItem(source, self.position);
        self.position++;
        return item;
      } catch (error) {
        py.caught(error, "IndexError", "StopIteration");
        return void self.source.set(undefined);
      }
    },
  },
  methods: {
    __length_hint__: noArgs(function* (py, { source, position }) {
      const total = source.get() ? yield* unless(py, "TypeError", length(source.value)) : 0;
      return total === undefined ? py.NotImplemented : py.int(Math.max(total - position, 0));
    }),
  },
});

export const CALL_ITERATOR = defineType<PyCallIterator>({
  name: "callable_iterator",
  storage: PyCallIterator,
  gc: true,
  slots: {
    tp_iter: selfIter,
    *tp_iternext(py, self) {
      const callable = self.callable.get();
      const item = callable && (yield* unless(py, "StopIteration", call(callable)));
      const sentinel = self.sentinel.get();
      return item && sentinel && !(yield* compare(sentinel, item, "==")) ? item : void self.clear();
    },
  },
});
