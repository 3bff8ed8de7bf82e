import { CHECKPOINT, type Task } from "../../machine/task";
import type { Borrowed, PyAny } from "../object";
import type { Python } from "../python";
import { call } from "./call";
import { compare } from "./compare";

/** Below this length CPython sorts by one run and binary insertion, so the same pairs are compared here, in the same order. */
const MAX_INSERTION_SORT = 63;

interface Keyed {
  readonly key: PyAny;
  readonly item: PyAny;
}

/** A stable sort that uses only `<`. The caller keeps the items alive. */
export function* sortItems<T extends PyAny>(
  py: Python,
  items: readonly T[],
  key?: Borrowed,
  reverse: boolean = false,
): Task<T[]> {
  const keyed: Keyed[] = [];
  for (const item of items) keyed.push({ item, key: key && key !== py.None ? yield* call(key, [item]) : item });
  const sorted = yield* mergeSort(reverse ? keyed.reverse() : keyed);
  return (reverse ? sorted.reverse() : sorted).map(({ item }) => item as T);
}

function less(left: Keyed | undefined, right: Keyed | undefined): Task<boolean> {
  return compare((left as Keyed).key, (right as Keyed).key, "<");
}

function* mergeSort(items: Keyed[]): Task<Keyed[]> {
  if (items.length <= MAX_INSERTION_SORT) return yield* insertionSort(items);
  const middle = items.length >> 1;
  const left = yield* mergeSort(items.slice(0, middle));
  const right = yield* mergeSort(items.slice(middle));
  const merged: Keyed[] = [];
  let i = 0;
  let j = 0;
  while (i < left.length && j < right.length)
    merged.push(((yield* less(right[j], left[i])) ? right[j++] : left[i++]) as Keyed);
  yield CHECKPOINT;
  return merged.concat(left.slice(i), right.slice(j));
}

function* insertionSort(items: Keyed[]): Task<Keyed[]> {
  if (items.length < 2) return items;
  const descending = yield* less(items[1], items[0]);
  let run = 2;
  while (run < items.length && (yield* less(items[run], items[run - 1])) === descending) run++;
  const sorted = descending ? items.slice(0, run).reverse() : items.slice(0, run);
  for (const item of items.slice(run)) {
    let low = 0;
    let high = sorted.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (yield* less(item, sorted[middle])) high = middle;
      else low = middle + 1;
    }
    sorted.splice(low, 0, item);
  }
  return sorted;
}
