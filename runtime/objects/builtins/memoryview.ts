import type { Task } from "../../machine/task";
import {
  BufferFlag,
  type BufferView,
  bindArguments,
  type GetSet,
  hasBuffer,
  hash,
  noArgs,
  type PyAny,
  type Python,
  positional,
  withKeywords,
} from "../core";
import { hexMethod } from "./byte-strings";
import { defineBuiltin, notModelled, since } from "./define";
import { byteLength, contentsOf, type Geometry, isContiguous, type Order } from "./geometry";
import { isByteFormat, requireFormat } from "./item-formats";
import { defineIterator, indexCursor } from "./iterator";
import { assign, cast, itemAt, sameItems, subscript, toList } from "./memoryview-items";
import { memoryViewOf, PyMemoryView } from "./memoryview-storage";
import { given, strArgument } from "./operands";
import { fail } from "./pure/failure";

const memoryIterator = defineIterator("memory_iterator");

const isEitherOrder = (geometry: Geometry): boolean => isContiguous(geometry, "C") || isContiguous(geometry, "F");

function exportView(py: Python, self: PyMemoryView, view: BufferView, flags: number): void {
  const { geometry } = self;
  const wants = (flag: keyof typeof BufferFlag): boolean => (flags & BufferFlag[flag]) === BufferFlag[flag];
  const refusals: readonly (readonly [boolean, string])[] = [
    [wants("WRITABLE") && geometry.readOnly, "underlying buffer is not writable"],
    [
      (wants("C_CONTIGUOUS") || !wants("STRIDES")) && !isContiguous(geometry, "C"),
      "underlying buffer is not C-contiguous",
    ],
    [wants("F_CONTIGUOUS") && !isContiguous(geometry, "F"), "underlying buffer is not Fortran contiguous"],
    [wants("ANY_CONTIGUOUS") && !isEitherOrder(geometry), "underlying buffer is not contiguous"],
    [wants("FORMAT") && !wants("ND"), "cannot cast to unsigned bytes if the format flag is present"],
  ];
  py.memory.copy(view.address, self.view.address, py.layout.sizeOf("Py_buffer"));
  view.set("obj", 0);
  for (const [refused, why] of refusals) if (refused) throw py.error("BufferError", `memoryview: ${why}`);
  if (!wants("FORMAT")) view.set("format", 0);
  if (!wants("STRIDES")) view.set("strides", 0);
  if (!wants("ND")) {
    view.set("shape", 0);
    view.set("ndim", 1);
  }
  py.store(view.fieldAddress("obj"), self);
  self.exports++;
}

function length(py: Python, self: PyMemoryView): number {
  return self.geometry.shape[0] ?? (py.minor >= 12 ? fail("TypeError", "0-dim memory has no length") : 1);
}

function* hashView(py: Python, self: PyMemoryView): Task<bigint> {
  if (self.cachedHash !== undefined) return self.cachedHash;
  const { geometry } = self;
  if (!geometry.readOnly) fail("ValueError", "cannot hash writable memoryview object");
  if (!isByteFormat(geometry.format))
    fail("ValueError", "memoryview: hashing is restricted to formats 'B', 'b' or 'c'");
  yield* hash(self.managed.get()?.exporter ?? py.None);
  self.cachedHash = py.bytes(contentsOf(py, self.geometry)).hash();
  return self.cachedHash;
}

function orderOf(geometry: Geometry, value: PyAny | undefined): Order {
  const order = given(value) ? strArgument(value, "tobytes() argument 'order'").text : "C";
  if (order === "A") return isContiguous(geometry, "F") ? "F" : "C";
  return order === "C" || order === "F" ? order : fail("ValueError", "order must be 'C', 'F' or 'A'");
}

function property(read: (py: Python, geometry: Geometry, self: PyMemoryView) => PyAny): GetSet<PyMemoryView> {
  return { get: (py, self) => read(py, self.geometry, self) };
}

const sizes = (py: Python, values: readonly number[]): PyAny => py.tuple(values.map((value) => py.int(value)));

export const MEMORYVIEW = defineBuiltin<PyMemoryView>({
  name: "memoryview",
  storage: PyMemoryView,
  basicsize: (py) => py.layout.offset("PyMemoryViewObject", "ob_array"),
  itemsize: 8,
  gc: true,
  weakrefs: true,
  slots: {
    tp_new: (py, _type, values, keywords) =>
      memoryViewOf(bindArguments(py, "memoryview", ["object"], 1, values, keywords)[0]),
    tp_repr: (py, self) => py.str(`<${self.released ? "released " : ""}memory at 0x${self.address.toString(16)}>`),
    tp_hash: hashView,
    *tp_richcompare(py, self, other, operator) {
      if (operator !== "==" && operator !== "!=") return py.NotImplemented;
      const released = self.released || (other instanceof PyMemoryView && other.released);
      if (!released && !hasBuffer(other)) return py.NotImplemented;
      const equal = released
        ? self === other
        : yield* sameItems(py, (yield* memoryViewOf(other)).geometry, self.geometry);
      return py.bool(equal === (operator === "=="));
    },
    tp_iter(py, self) {
      const { shape, format } = self.geometry;
      if (shape.length === 0) fail("TypeError", "invalid indexing of 0-dim memory");
      if (shape.length > 1) throw py.error("NotImplementedError", "multi-dimensional sub-views are not implemented");
      requireFormat(py, format);
      const cursor = indexCursor(
        () => shape[0] ?? 0,
        (index) => itemAt(py, self, index),
      );
      return memoryIterator(py, self, cursor);
    },
    sq_length: length,
    mp_length: length,
    sq_item: itemAt,
    mp_subscript: subscript,
    mp_ass_subscript: assign,
    bf_getbuffer: exportView,
    bf_releasebuffer(_py, self) {
      self.exports--;
    },
  },
  methods: {
    tobytes: withKeywords(["order"], 0, (py, { geometry }, [order]) =>
      py.bytes(contentsOf(py, geometry, orderOf(geometry, order))),
    ),
    hex: hexMethod((self) => contentsOf(self.py, self.geometry)),
    tolist: noArgs((py, self) => toList(py, self.geometry)),
    cast: withKeywords(["format", "shape"], 1, (_py, self, [format, shape]) =>
      cast(self, strArgument(format, "cast() argument 'format'").text, shape),
    ),
    toreadonly: noArgs((_py, self) => self.derive({ readOnly: true })),
    release: noArgs((_py, self) => self.release()),
    ...since(12, notModelled("memoryview", "__buffer__", "__release_buffer__", "_from_flags")),
    ...since(14, notModelled("memoryview", "count", "index", "__class_getitem__")),
    __enter__: noArgs((_py, self) => self.geometry && self),
    __exit__: positional(0, Infinity, (_py, self) => self.release()),
  },
  getsets: {
    obj: property((py, _geometry, self) => self.managed.get()?.exporter ?? py.None),
    nbytes: property((py, geometry) => py.int(byteLength(geometry))),
    readonly: property((py, { readOnly }) => py.bool(readOnly)),
    itemsize: property((py, { itemSize }) => py.int(itemSize)),
    format: property((py, { format }) => py.str(format)),
    ndim: property((py, { shape }) => py.int(shape.length)),
    shape: property((py, { shape }) => sizes(py, shape)),
    strides: property((py, { strides }) => sizes(py, strides)),
    suboffsets: property((py) => py.tuple([])),
    c_contiguous: property((py, geometry) => py.bool(isContiguous(geometry, "C"))),
    f_contiguous: property((py, geometry) => py.bool(isContiguous(geometry, "F"))),
    contiguous: property((py, geometry) => py.bool(isEitherOrder(geometry))),
  },
});
