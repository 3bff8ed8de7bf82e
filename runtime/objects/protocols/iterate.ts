import { CHECKPOINT, type Task } from "../../machine/task";
import type { Borrowed, Bound, Maybe, PyAny } from "../object";
import { PyCallIterator, PyIndexIterator } from "../storage/iterators";
import { PySequence } from "../storage/sequence";
import { isSequence, lengthHint } from "./container";

export function isIterable(object: Borrowed): boolean {
  return object.type.slotPointer("tp_iter") !== 0 || isSequence(object);
}

export function isIterator(object: Borrowed): boolean {
  return object.type.slotPointer("tp_iternext") !== 0;
}

export function* iter(object: Borrowed): Task<Bound> {
  const { py } = object;
  const slot = object.type.slot("tp_iter");
  if (!slot) {
    if (isSequence(object)) return newSequenceIterator(object);
    throw py.error("TypeError", `'${object.typeName}' object is not iterable`);
  }
  const iterator = yield* py.scope(() => slot(py, object));
  if (!isIterator(iterator)) throw py.error("TypeError", `iter() returned non-iterator of type '${iterator.typeName}'`);
  return iterator;
}

/** Iterates by `__getitem__`. */
export function newSequenceIterator(sequence: Borrowed): Bound {
  const { py } = sequence;
  const iterator = py.heap.create(PyIndexIterator, py.types.sequenceIterator);
  iterator.source.set(sequence);
  return iterator;
}

/** `iter(callable, sentinel)`. */
export function newCallIterator(callable: Borrowed, sentinel: Borrowed): Bound {
  const { py } = callable;
  const iterator = py.heap.create(PyCallIterator, py.types.callIterator);
  iterator.callable.set(callable);
  iterator.sentinel.set(sentinel);
  return iterator;
}

/** Undefined at the end, however the iterator signals it. */
export function* next(iterator: Borrowed): Task<Bound | undefined> {
  const { py } = iterator;
  const slot = iterator.type.slot("tp_iternext");
  if (!slot) throw py.error("TypeError", `'${iterator.typeName}' object is not an iterator`);
  try {
    return yield* py.scope(() => slot(py, iterator));
  } catch (error) {
    yield* py.release(py.caught(error, "StopIteration"));
    return undefined;
  }
}

// biome-ignore lint/suspicious/noConfusingVoidType: a body with no `return` has the type void
type Verdict = boolean | void;

/** Each item has a scope of its own. Returning false stops the loop. */
export function forEach(iterable: Borrowed, body: (item: Bound) => Maybe<Verdict>, presize = false): Task<void> {
  return iterable.py.scope(() => loop(iterable, body, presize));
}

/** CPython asks for a length before it fills a sequence. Only the user's own types can notice, or raise. */
export function* askLength(iterable: PyAny): Task<void> {
  const { py, type } = iterable;
  if (type.fromPython || type.fromExtension) yield* py.scope(() => lengthHint(iterable, 0));
}

function* loop(iterable: PyAny, body: (item: Bound) => Maybe<Verdict>, presize: boolean): Task<void> {
  const { py } = iterable;
  const iterator = yield* iter(iterable);
  if (presize) yield* askLength(iterable);
  for (let item = yield* next(iterator); item; item = yield* next(iterator)) {
    const current = item;
    const verdict = yield* py.scope(() => body(current));
    yield* py.release(current);
    if (verdict === false) return;
    yield CHECKPOINT;
  }
}

export function* collect(iterable: Borrowed, presize = true): Task<Bound[]> {
  const { py, type } = iterable;
  if (iterable instanceof PySequence && (type === py.types.list || type === py.types.tuple)) {
    return iterable.items().map((item) => py.hold(item));
  }
  const iterator = yield* iter(iterable);
  if (presize) yield* askLength(iterable);
  const items: Bound[] = [];
  for (let item = yield* next(iterator); item; item = yield* next(iterator)) {
    items.push(item);
    yield CHECKPOINT;
  }
  yield* py.release(iterator);
  return items;
}
