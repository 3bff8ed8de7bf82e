import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { type Borrowed, type Bound, PyAny, type Visitor } from "../object";
import { asSize, hasIndex, MAX_SIZE } from "../protocols/number";
import type { Python } from "../python";

export class PySlice extends PyAny {
  get start(): Borrowed {
    return this.#part(0);
  }

  get stop(): Borrowed {
    return this.#part(1);
  }

  get step(): Borrowed {
    return this.#part(2);
  }

  partAddress(index: number): Address {
    return this.address + this.py.layout.size + 8 * index;
  }

  override traverse(visit: Visitor): void {
    for (let i = 0; i < 3; i++) visit(this.py.load(this.partAddress(i)));
  }

  override clear(): void {
    for (const i of [2, 0, 1]) this.py.store(this.partAddress(i), undefined);
  }

  #part(index: number): PyAny {
    return this.py.load(this.partAddress(index)) ?? this.py.None;
  }
}

export function newSlice(py: Python, parts: readonly (Borrowed | undefined)[]): Bound<PySlice> {
  const slice = py.heap.create(PySlice, py.types.slice);
  for (let i = 0; i < 3; i++) py.store(slice.partAddress(i), parts[i] ?? py.None);
  return slice;
}

export interface SliceBounds {
  readonly start: number;
  readonly stop: number;
  readonly step: number;
}

export interface SliceIndices extends SliceBounds {
  readonly count: number;
}

/** A bound of a slice, or of a search such as `list.index`. */
export function* sliceIndex(value: Borrowed | undefined, fallback: number): Task<number> {
  if (!value || value === value.py.None) return fallback;
  if (hasIndex(value)) return yield* asSize(value, "clamp");
  const orNone = value.py.minor < 15 ? " or None" : "";
  throw value.py.error("TypeError", `slice indices must be integers${orNone} or have an __index__ method`);
}

export function* unpackSlice(slice: PySlice): Task<SliceBounds> {
  const step = yield* sliceIndex(slice.step, 1);
  if (step === 0) throw slice.py.error("ValueError", "slice step cannot be zero");
  const start = yield* sliceIndex(slice.start, step < 0 ? MAX_SIZE : 0);
  const stop = yield* sliceIndex(slice.stop, step < 0 ? -MAX_SIZE : MAX_SIZE);
  return { start, stop, step };
}

export function adjustSlice(bounds: SliceBounds, length: number): SliceIndices {
  const { step } = bounds;
  const [lowest, highest] = step < 0 ? [-1, length - 1] : [0, length];
  const clip = (index: number): number => (index < 0 ? Math.max(index + length, lowest) : Math.min(index, highest));
  const start = clip(bounds.start);
  const stop = clip(bounds.stop);
  return { start, stop, step, count: Math.max(0, Math.ceil((stop - start) / step)) };
}

export function* sliceIndices(slice: PySlice, length: number): Task<SliceIndices> {
  return adjustSlice(yield* unpackSlice(slice), length);
}
