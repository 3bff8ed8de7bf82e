import type { Task } from "../../machine/task";
import {
  asSize,
  bufferBytes,
  fillBuffer,
  hasBuffer,
  hasIndex,
  noArgs,
  oneArg,
  ordered,
  type PyAny,
  PySlice,
  PyStr,
  type Python,
  positional,
  sliceIndices,
} from "../core";
import { objectState } from "../types/reduce";
import { byteFlavour, byteMethods, byteSlots, readSource, zeros } from "./byte-strings";
import { PyByteArray } from "./bytearray-storage";
import { gatherBytes, isNumber } from "./conversions";
import { defineBuiltin, notModelled, since } from "./define";
import { defineIterator, indexCursor } from "./iterator";
import { byteValue, sizeOr } from "./operands";
import { fail } from "./pure/failure";
import { reprByteArray } from "./pure/repr";
import { bytesOf, compareUnits, NO_UNITS, repeat } from "./pure/units";

const byteArrayIterator = defineIterator("bytearray_iterator");

export function newByteArray(py: Python, contents: Uint8Array): PyByteArray {
  const array = py.create<PyByteArray>(BYTEARRAY);
  array.assign(contents);
  return array;
}

const FLAVOUR = byteFlavour<PyByteArray>({
  make: (py, units) => newByteArray(py, bytesOf(units)),
  shareable: () => false,
  outOfRange: "bytearray index out of range",
  badIndex: (typeName) => `bytearray indices must be integers or slices, not ${typeName}`,
  tooLong: undefined,
});

function* contentsOf(source: Uint8Array | PyAny): Task<Uint8Array> {
  if (source instanceof Uint8Array) return source;
  if (hasIndex(source)) return yield* zeros(source);
  return yield* gatherBytes(source, `cannot convert '${source.typeName}' object to bytearray`);
}

function* assignItem(self: PyByteArray, index: number, value: PyAny | undefined): Task<void> {
  const byte = value && (yield* byteValue(value));
  const position = index < 0 ? index + self.length : index;
  if (position < 0 || position >= self.length) fail("IndexError", FLAVOUR.outOfRange);
  if (byte === undefined) self.splice(position, 1, NO_UNITS);
  else self.py.memory.writeInt(self.data + position, 1, byte);
}

function* assignSlice(self: PyByteArray, slice: PySlice, value: PyAny | undefined): Task<void> {
  if (value && (value instanceof PyStr || isNumber(value))) {
    fail("TypeError", "can assign only bytes, buffers, or iterables of ints in range(0, 256)");
  }
  const bytes = value ? yield* contentsOf(value) : NO_UNITS;
  const { start, step, count } = yield* sliceIndices(slice, self.length);
  if (step === 1) return self.splice(start, count, bytes);
  if (bytes.length === 0) {
    const chosen = new Set(Array.from({ length: count }, (_, index) => start + index * step));
    return self.assign(self.bytes().filter((_, position) => !chosen.has(position)));
  }
  if (bytes.length !== count) {
    fail("ValueError", `attempt to assign bytes of size ${bytes.length} to extended slice of size ${count}`);
  }
  for (const [index, byte] of bytes.entries()) self.py.memory.writeInt(self.data + start + index * step, 1, byte);
}

const show = (py: Python, self: PyByteArray): PyAny => py.str(reprByteArray(self.type.shortName, self.bytes()));

function* reduce(self: PyByteArray, protocol: number): Task<PyAny> {
  const { py } = self;
  const args =
    protocol < 3
      ? [py.str(Array.from(self.bytes(), (byte) => String.fromCharCode(byte)).join("")), py.str("latin-1")]
      : [py.bytes(self.bytes())];
  return py.tuple([self.type, py.tuple(self.length === 0 ? [] : args), yield* objectState(self)]);
}

export const BYTEARRAY = defineBuiltin<PyByteArray>({
  name: "bytearray",
  storage: PyByteArray,
  struct: "PyByteArrayObject",
  subclassable: true,
  unhashable: true,
  slots: {
    ...byteSlots(FLAVOUR, (value) => value instanceof PyByteArray),
    tp_new: (py, type) => py.heap.create(PyByteArray, type),
    *tp_init(py, self, values, keywords) {
      self.resize(0);
      self.assign(yield* contentsOf(readSource(py, "bytearray", values, keywords)));
    },
    tp_repr: show,
    tp_str: show,
    *tp_richcompare(py, self, other, operator) {
      if (!hasBuffer(other)) return py.NotImplemented;
      return py.bool(ordered(operator, compareUnits(self.bytes(), yield* bufferBytes(other))));
    },
    tp_iter(py, self) {
      const cursor = indexCursor(
        () => self.length,
        (index) => FLAVOUR.item(self, index),
      );
      return byteArrayIterator(py, self, cursor);
    },
    sq_ass_item: (_py, self, index, value) => assignItem(self, index, value),
    *mp_ass_subscript(_py, self, key, value) {
      if (hasIndex(key)) return yield* assignItem(self, yield* asSize(key, "IndexError"), value);
      if (key instanceof PySlice) return yield* assignSlice(self, key, value);
      fail("TypeError", FLAVOUR.badIndex(key.typeName));
    },
    *sq_inplace_concat(_py, self, other) {
      if (!hasBuffer(other)) fail("TypeError", `can't concat ${other.typeName} to ${self.typeName}`);
      const bytes = yield* bufferBytes(other);
      self.splice(self.length, 0, bytes);
      return self;
    },
    sq_inplace_repeat(_py, self, count) {
      self.assign(bytesOf(repeat(self.bytes(), count)));
      return self;
    },
    bf_getbuffer(_py, self, view, flags) {
      fillBuffer(view, self, self.data, self.length, false, flags);
      self.exports++;
    },
    bf_releasebuffer(_py, self) {
      self.exports--;
    },
  },
  methods: {
    ...byteMethods(FLAVOUR),
    append: oneArg(function* (_py, self, value) {
      const byte = yield* byteValue(value);
      self.splice(self.length, 0, Uint8Array.of(byte));
    }),
    extend: oneArg(function* (_py, self, source) {
      const bytes = yield* gatherBytes(source, `can't extend bytearray with ${source.typeName}`);
      self.splice(self.length, 0, bytes);
    }),
    insert: positional(2, 2, function* (_py, self, [where, value]) {
      const [index, byte] = [yield* sizeOr(where, 0), yield* byteValue(value)];
      self.splice(index < 0 ? Math.max(0, index + self.length) : Math.min(index, self.length), 0, Uint8Array.of(byte));
    }),
    pop: positional(0, 1, function* (_py, self, [where]) {
      const index = yield* sizeOr(where, -1);
      const position = index < 0 ? index + self.length : index;
      if (self.length === 0) fail("IndexError", "pop from empty bytearray");
      if (position < 0 || position >= self.length) fail("IndexError", "pop index out of range");
      const item = FLAVOUR.item(self, position);
      self.splice(position, 1, NO_UNITS);
      return item;
    }),
    remove: oneArg(function* (_py, self, value) {
      const byte = yield* byteValue(value);
      const position = self.bytes().indexOf(byte);
      if (position < 0) fail("ValueError", "value not found in bytearray");
      self.splice(position, 1, NO_UNITS);
    }),
    reverse: noArgs((_py, self) => self.assign(self.bytes().reverse())),
    clear: noArgs((_py, self) => self.resize(0)),
    copy: noArgs((py, self): PyAny => newByteArray(py, self.bytes())),
    __alloc__: noArgs((py, self) => py.int(self.capacity)),
    ...since(12, notModelled("bytearray", "__buffer__", "__release_buffer__")),
    ...since(14, notModelled("bytearray", "resize")),
    ...since(15, notModelled("bytearray", "take_bytes")),
    __sizeof__: noArgs((py, self) => py.int(self.type.basicsize + self.capacity)),
    __reduce__: noArgs((_py, self) => reduce(self, 2)),
    __reduce_ex__: oneArg(function* (_py, self, protocol) {
      return yield* reduce(self, yield* asSize(protocol));
    }),
  },
});
