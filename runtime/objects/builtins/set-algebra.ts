// Which operand each operation walks, and when it copies, follows CPython: the order of the result depends on it.
import type { Task } from "../../machine/task";
import { forEach, hash, type PyAny, PyDict, type PyType, type Python } from "../core";
import { PySet } from "./set-storage";

/** `type` is `py.types.set`, `py.types.frozenset` or a subclass. */
export function* newSet(py: Python, source?: PyAny, type: PyType = py.types.set): Task<PySet> {
  const set = py.heap.allocate(type, 0);
  if (!(set instanceof PySet)) throw py.error("TypeError", `${type.name} is not a set type`);
  if (source) yield* set.update(source);
  return set;
}

export function setLike(model: PySet, source?: PyAny): Task<PySet> {
  const { py } = model;
  return newSet(py, source, model.frozen ? py.types.frozenset : py.types.set);
}

const isPlainDict = (value: PyAny): value is PyDict => value instanceof PyDict && value.type === value.py.types.dict;

export function* intersection(self: PySet, other: PyAny): Task<PySet> {
  if (other === self) return yield* setLike(self, self);
  const result = yield* setLike(self);
  if (other instanceof PySet) {
    const [walked, probed] = other.size > self.size ? [self, other] : [other, self];
    for (const entry of walked.held())
      if (yield* probed.has(entry.key, entry.hash)) yield* result.add(entry.key, entry.hash);
    return result;
  }
  yield* forEach(other, function* (key) {
    const code = yield* hash(key);
    if (!(yield* self.has(key, code))) return true;
    yield* result.add(key, code);
    return result.size < self.size;
  });
  return result;
}

export function* intersectionUpdate(self: PySet, other: PyAny): Task<void> {
  self.swapContents(yield* intersection(self, other));
}

export function* differenceUpdate(self: PySet, other: PyAny): Task<void> {
  if (other === self) return self.removeAll();
  if (other instanceof PySet) {
    const unwanted = other.size >> 3 > self.size ? yield* intersection(self, other) : other;
    for (const entry of unwanted.held()) yield* self.discard(entry.key, entry.hash);
  } else {
    yield* forEach(other, function* (key) {
      yield* self.discard(key);
    });
  }
  self.compact();
}

export function* difference(self: PySet, other: PyAny): Task<PySet> {
  if (!(other instanceof PySet || isPlainDict(other)) || self.size >> 2 > other.size) {
    const copy = yield* setLike(self, self);
    yield* differenceUpdate(copy, other);
    return copy;
  }
  const result = yield* setLike(self);
  for (const entry of self.held()) {
    const present = other instanceof PySet ? yield* other.has(entry.key, entry.hash) : yield* other.get(entry.key);
    if (!present) yield* result.add(entry.key, entry.hash);
  }
  return result;
}

export function* symmetricDifferenceUpdate(self: PySet, other: PyAny): Task<void> {
  function* toggle(key: PyAny, code?: bigint): Task<void> {
    if (!(yield* self.discard(key, code))) yield* self.add(key, code);
  }
  if (other === self) return self.removeAll();
  if (isPlainDict(other)) return yield* forEach(other, (key) => toggle(key));
  const distinct = other instanceof PySet ? other : yield* setLike(self, other);
  for (const entry of distinct.held()) yield* toggle(entry.key, entry.hash);
}

export function* symmetricDifference(self: PySet, other: PyAny): Task<PySet> {
  const result = yield* setLike(self, other);
  yield* symmetricDifferenceUpdate(result, self);
  return result;
}

export function* union(self: PySet, ...others: readonly PyAny[]): Task<PySet> {
  const result = yield* setLike(self, self);
  for (const other of others) if (other !== self) yield* result.update(other);
  return result;
}

export function* isSubset(self: PySet, other: PySet): Task<boolean> {
  if (self.size > other.size) return false;
  for (const entry of self.held()) if (!(yield* other.has(entry.key, entry.hash))) return false;
  return true;
}

/** Whether every item of an iterable is in the set, or with `wanted` false, whether none is. */
export function* holdsEach(self: PySet, items: PyAny, wanted: boolean): Task<boolean> {
  let holds = true;
  yield* forEach(items, function* (key) {
    holds = (yield* self.has(key)) === wanted;
    return holds;
  });
  return holds;
}
