import type { ConcreteType } from "./types";

const PARENTS: Partial<Record<ConcreteType, ConcreteType>> = {
  list: "fast-sequence",
  tuple: "fast-sequence",
  set: "any-set",
  frozenset: "any-set",
  bool: "int",
  datetime: "date",
};

/** Whether an object of type `actual` will do where `wanted` is expected. */
export function isKindOf(actual: ConcreteType, wanted: ConcreteType): boolean {
  return actual === wanted || PARENTS[actual] === wanted;
}
