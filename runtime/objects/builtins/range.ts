import type { Task } from "../../machine/task";
import {
  checkPositional,
  compare,
  forEach,
  hash,
  hasIndex,
  index,
  noArgs,
  oneArg,
  PyAny,
  type PyInt,
  PySlice,
  type Python,
  reprText,
} from "../core";
import { defineBuiltin } from "./define";
import { defineIterator } from "./iterator";
import { fail } from "./pure/failure";
import { reprInteger } from "./pure/number-text";

/** A long loop over a range is no endless one, so it is given steps of its own. */
const LONG_LOOP = { least: 10_000n, most: 2_000_000n, stepsEach: 2500 };

const rangeIterator = defineIterator("range_iterator");
const longRangeIterator = defineIterator("longrange_iterator");

export class PyRange extends PyAny {
  start = 0n;
  stop = 0n;
  step = 1n;

  get count(): bigint {
    const [distance, stride] =
      this.step > 0n ? [this.stop - this.start, this.step] : [this.start - this.stop, -this.step];
    return distance > 0n ? (distance - 1n) / stride + 1n : 0n;
  }

  at(position: bigint): bigint {
    return this.start + position * this.step;
  }

  /** Equal for ranges that yield the same numbers. */
  get identity(): (bigint | undefined)[] {
    const { count } = this;
    return [count, count > 0n ? this.start : undefined, count > 1n ? this.step : undefined];
  }
}

export function newRange(py: Python, start: bigint, stop: bigint, step: bigint): PyRange {
  return Object.assign(py.create<PyRange>(RANGE), { start, stop, step });
}

const fitsLong = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

function iterate(py: Python, start: bigint, step: bigint, count: bigint): PyAny {
  let done = 0n;
  const short = [start, step, count, start + step * count].every(fitsLong);
  return (short ? rangeIterator : longRangeIterator)(py, undefined, {
    next: () => (done < count ? py.int(start + step * done++) : undefined),
    remaining: () => count - done,
  });
}

function length(_py: Python, { count }: PyRange): number {
  return fitsLong(count) ? Number(count) : fail("OverflowError", "Python int too large to convert to C ssize_t");
}

function item(py: Python, self: PyRange, wanted: bigint): PyAny {
  const position = wanted < 0n ? wanted + self.count : wanted;
  if (position < 0n || position >= self.count) fail("IndexError", "range object index out of range");
  return py.int(self.at(position));
}

function* exactBound(value: PyAny): Task<bigint | undefined> {
  if (value === value.py.None) return undefined;
  if (!hasIndex(value)) fail("TypeError", "slice indices must be integers or None or have an __index__ method");
  return (yield* index(value)).value;
}

function* slice(py: Python, self: PyRange, key: PySlice): Task<PyAny> {
  const step = (yield* exactBound(key.step)) ?? 1n;
  if (step === 0n) fail("ValueError", "slice step cannot be zero");
  const [low, high] = step > 0n ? [0n, self.count] : [-1n, self.count - 1n];
  const clamp = (bound: bigint | undefined, fallback: bigint): bigint => {
    if (bound === undefined) return fallback;
    const position = bound < 0n ? bound + self.count : bound;
    return position < low ? low : position > high ? high : position;
  };
  const start = clamp(yield* exactBound(key.start), step > 0n ? low : high);
  const stop = clamp(yield* exactBound(key.stop), step > 0n ? high : low);
  return newRange(py, self.at(start), self.at(stop), self.step * step);
}

function isPlainInt(value: PyAny): value is PyInt {
  return value.type === value.py.types.int || value.type === value.py.types.bool;
}

/** Anything but a plain int may define its own equality, so it is compared with each number in turn. */
function* positionsOf(self: PyRange, value: PyAny, most: number): Task<bigint[]> {
  if (isPlainInt(value)) {
    const position = (value.value - self.start) / self.step;
    return position >= 0n && position < self.count && self.at(position) === value.value ? [position] : [];
  }
  const found: bigint[] = [];
  let position = 0n;
  yield* forEach(self, function* (each) {
    if (yield* compare(each, value, "==")) found.push(position);
    position++;
    return found.length < most;
  });
  return found;
}

export const RANGE = defineBuiltin<PyRange>({
  name: "range",
  storage: PyRange,
  basicsize: 48,
  slots: {
    *tp_new(py, _type, values, keywords): Task<PyAny> {
      checkPositional(py, "range", values, 1, 3, keywords);
      const bounds: bigint[] = values.length === 1 ? [0n] : [];
      for (const value of values) bounds.push((yield* index(value)).value);
      const [start = 0n, stop = 0n, step = 1n] = bounds;
      return step === 0n ? fail("ValueError", "range() arg 3 must not be zero") : newRange(py, start, stop, step);
    },
    tp_repr: (py, { start, stop, step }) =>
      py.str(`range(${(step === 1n ? [start, stop] : [start, stop, step]).map(reprInteger).join(", ")})`),
    tp_hash: (py, self) => hash(py.tuple(self.identity.map((part) => (part === undefined ? py.None : py.int(part))))),
    tp_richcompare(py, self, other, operator) {
      if (!(other instanceof PyRange) || (operator !== "==" && operator !== "!=")) return py.NotImplemented;
      return py.bool(self.identity.every((part, at) => part === other.identity[at]) === (operator === "=="));
    },
    tp_iter(py, self) {
      const { least, most, stepsEach } = LONG_LOOP;
      if (self.count >= least && self.count <= most) py.machine.allow(Number(self.count) * stepsEach);
      return iterate(py, self.start, self.step, self.count);
    },
    nb_bool: (_py, self) => self.count > 0n,
    sq_length: length,
    mp_length: length,
    sq_item: (py, self, position) => item(py, self, BigInt(position)),
    *sq_contains(_py, self, value) {
      return (yield* positionsOf(self, value, 1)).length > 0;
    },
    *mp_subscript(py, self, key) {
      if (hasIndex(key)) return item(py, self, (yield* index(key)).value);
      if (key instanceof PySlice) return yield* slice(py, self, key);
      return fail("TypeError", `range indices must be integers or slices, not ${key.typeName}`);
    },
  },
  methods: {
    count: oneArg(function* (py, self, value) {
      return py.int((yield* positionsOf(self, value, Infinity)).length);
    }),
    index: oneArg(function* (py, self, value) {
      const [position] = yield* positionsOf(self, value, 1);
      if (position !== undefined) return py.int(position);
      if (!isPlainInt(value)) fail("ValueError", "sequence.index(x): x not in sequence");
      return fail("ValueError", `${yield* reprText(value)} is not in range`);
    }),
    __reversed__: noArgs((py, self) => iterate(py, self.at(self.count - 1n), -self.step, self.count)),
    __reduce__: noArgs((py, self) =>
      py.tuple([self.type, py.tuple([self.start, self.stop, self.step].map((part) => py.int(part)))]),
    ),
  },
  getsets: {
    start: { get: (py, self) => py.int(self.start) },
    stop: { get: (py, self) => py.int(self.stop) },
    step: { get: (py, self) => py.int(self.step) },
  },
});
