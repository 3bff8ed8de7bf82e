import { checkPositional } from "../classes/arguments";
import { defineType, noArgs, oneArg } from "../classes/definition";
import type { PyAny } from "../object";
import { hash, hashNotImplemented, richCompare } from "../protocols/compare";
import { asSize } from "../protocols/number";
import { joinReprs } from "../protocols/text";
import { PySlice, sliceIndices } from "../storage/slice";

function partsOf({ start, stop, step }: PySlice): PyAny[] {
  return [start, stop, step];
}

export const SLICE = defineType<PySlice>({
  name: "slice",
  storage: PySlice,
  struct: "PySliceObject",
  gc: true,
  slots: {
    tp_new(py, _type, args, kwargs) {
      const [first, second, third] = checkPositional(py, "slice", args, 1, 3, kwargs);
      return second ? py.slice(first, second, third) : py.slice(undefined, first);
    },
    tp_hash: (py, self) => (py.minor < 12 ? hashNotImplemented(py, self) : hash(py.tuple(partsOf(self)))),
    tp_richcompare: (py, self, other, op) =>
      other instanceof PySlice ? richCompare(py.tuple(partsOf(self)), py.tuple(partsOf(other)), op) : py.NotImplemented,
    *tp_repr(py, self) {
      return py.str(`slice(${yield* joinReprs(partsOf(self))})`);
    },
  },
  methods: {
    __reduce__: noArgs((py, self) => py.tuple([self.type, py.tuple(partsOf(self))])),
    indices: oneArg(function* (py, self, size) {
      const length = yield* asSize(size);
      if (length < 0) throw py.error("ValueError", "length should not be negative");
      const { start, stop, step } = yield* sliceIndices(self, length);
      return py.tuple([start, stop, step].map((part) => py.int(part)));
    }),
  },
  getsets: {
    start: { get: (_py, self) => self.start },
    stop: { get: (_py, self) => self.stop },
    step: { get: (_py, self) => self.step },
  },
});
