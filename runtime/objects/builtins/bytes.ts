import type { Task } from "../../machine/task";
import {
  BYTES_LAYOUT,
  fillBuffer,
  hasIndex,
  newBytes,
  noArgs,
  ordered,
  type PyAny,
  PyBytes,
  type Python,
} from "../core";
import { byteFlavour, byteMethods, byteSlots, readSource, zeros } from "./byte-strings";
import { bytesFromMethod, bytesFromObject } from "./conversions";
import { defineBuiltin, notModelled, since } from "./define";
import { defineIterator, indexCursor } from "./iterator";
import { reprBytes } from "./pure/repr";
import { bytesOf, compareUnits } from "./pure/units";

const bytesIterator = defineIterator("bytes_iterator");

const FLAVOUR = byteFlavour<PyBytes>({
  make: (py, units) => py.bytes(bytesOf(units)),
  shareable: (self) => self.type === self.py.types.bytes,
  outOfRange: "index out of range",
  badIndex: (typeName) => `byte indices must be integers or slices, not ${typeName}`,
  tooLong: "repeated bytes are too long",
});

function* construct(py: Python, source: Uint8Array | PyAny): Task<PyBytes> {
  if (source instanceof Uint8Array) return py.bytes(source);
  const converted = yield* bytesFromMethod(source);
  return converted ?? (hasIndex(source) ? py.bytes(yield* zeros(source)) : yield* bytesFromObject(source));
}

const show = (py: Python, self: PyBytes): PyAny => py.str(reprBytes(self.bytes()));
const exact = (py: Python, self: PyBytes): PyAny => (FLAVOUR.shareable(self) ? self : py.bytes(self.bytes()));

export const BYTES = defineBuiltin<PyBytes>({
  ...BYTES_LAYOUT,
  slots: {
    ...byteSlots(FLAVOUR, (value) => value instanceof PyBytes),
    *tp_new(py, type, values, keywords) {
      const result = yield* construct(py, readSource(py, "bytes", values, keywords));
      return type === py.types.bytes ? result : newBytes(py, result.bytes(), type);
    },
    tp_repr: show,
    tp_str: show,
    tp_hash: (_py, self) => self.hash(),
    tp_richcompare: (py, self, other, operator) =>
      other instanceof PyBytes
        ? py.bool(ordered(operator, compareUnits(self.bytes(), other.bytes())))
        : py.NotImplemented,
    tp_iter(py, self) {
      const cursor = indexCursor(
        () => self.length,
        (index) => FLAVOUR.item(self, index),
      );
      return bytesIterator(py, self, cursor);
    },
    bf_getbuffer: (_py, self, view, flags) => fillBuffer(view, self, self.data, self.length, true, flags),
  },
  methods: {
    ...byteMethods(FLAVOUR),
    ...since(11, { __bytes__: noArgs(exact) }),
    ...since(12, notModelled("bytes", "__buffer__")),
    __getnewargs__: noArgs((py, self) => py.tuple([exact(py, self)])),
  },
});
