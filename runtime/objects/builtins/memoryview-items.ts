// Indexing, slicing, casting and comparing a memoryview.
import { Unsupported } from "../../machine/stop";
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import {
  asSize,
  compare,
  hasBuffer,
  hasIndex,
  type PyAny,
  PyInt,
  PyList,
  PySlice,
  PyTuple,
  type Python,
  sliceIndices,
} from "../core";
import { byteLength, contentsOf, type Geometry, isContiguous, itemAddresses, packedStrides, product } from "./geometry";
import { isByteFormat, nativeFormat, requireFormat } from "./item-formats";
import { memoryViewOf, type PyMemoryView } from "./memoryview-storage";
import { fail } from "./pure/failure";

const NO_DIMENSIONS = "invalid indexing of 0-dim memory";

function locate({ start, shape, strides }: Geometry, indices: readonly number[]): Address {
  return indices.reduce((address, index, axis) => {
    const size = shape[axis] ?? 0;
    if (index < -size || index >= size) fail("IndexError", `index out of bounds on dimension ${axis + 1}`);
    return address + (index < 0 ? index + size : index) * (strides[axis] ?? 0);
  }, start);
}

export function itemAt(py: Python, self: PyMemoryView, index: number): PyAny {
  const { geometry } = self;
  const format = requireFormat(py, geometry.format);
  if (geometry.shape.length === 0) fail("TypeError", NO_DIMENSIONS);
  if (geometry.shape.length > 1)
    throw py.error("NotImplementedError", "multi-dimensional sub-views are not implemented");
  return format.read(py, locate(geometry, [index]));
}

function* locateTuple(self: PyMemoryView, key: PyTuple): Task<Address> {
  const dimensions = self.geometry.shape.length;
  if (key.length < dimensions) throw self.py.error("NotImplementedError", "sub-views are not implemented");
  if (key.length > dimensions) {
    fail("TypeError", `cannot index ${dimensions}-dimension view with ${key.length}-element tuple`);
  }
  const indices: number[] = [];
  for (const index of key.items()) indices.push(yield* asSize(index, "IndexError"));
  return locate(self.geometry, indices);
}

function* sliced(self: PyMemoryView, key: PySlice): Task<Geometry> {
  const [size = 0, ...sizes] = self.geometry.shape;
  const [stride = 0, ...strides] = self.geometry.strides;
  const { start, step, count } = yield* sliceIndices(key, size);
  const { geometry } = self;
  return {
    ...geometry,
    start: geometry.start + start * stride,
    shape: [count, ...sizes],
    strides: [stride * step, ...strides],
  };
}

const isIndexTuple = (key: PyAny): key is PyTuple => key instanceof PyTuple && key.items().every(hasIndex);
const isSliceTuple = (key: PyAny): boolean =>
  key instanceof PyTuple && key.items().every((each) => each instanceof PySlice);
const isWhole = (key: PyAny): boolean => key === key.py.Ellipsis || (key instanceof PyTuple && key.length === 0);

export function* subscript(py: Python, self: PyMemoryView, key: PyAny): Task<PyAny> {
  const { shape, format } = self.geometry;
  if (shape.length === 0 && !isWhole(key)) fail("TypeError", NO_DIMENSIONS);
  if (shape.length === 0 && key === py.Ellipsis) return self;
  if (hasIndex(key)) return itemAt(py, self, yield* asSize(key, "IndexError"));
  if (key instanceof PySlice) return self.derive(yield* sliced(self, key));
  if (isIndexTuple(key)) return requireFormat(py, format).read(py, yield* locateTuple(self, key));
  if (isSliceTuple(key)) throw py.error("NotImplementedError", "multi-dimensional slicing is not implemented");
  return fail("TypeError", "memoryview: invalid slice key");
}

function* assignSlice(py: Python, self: PyMemoryView, key: PySlice, value: PyAny): Task<void> {
  if (!hasBuffer(value)) fail("TypeError", `a bytes-like object is required, not '${value.typeName}'`);
  const source = (yield* memoryViewOf(value)).geometry;
  const target = yield* sliced(self, key);
  const structure = ({ format, itemSize, shape }: Geometry): string =>
    `${format.replace(/^@/, "")} ${itemSize} ${shape}`;
  if (structure(source) !== structure(target)) {
    fail("ValueError", "memoryview assignment: lvalue and rvalue have different structures");
  }
  const bytes = contentsOf(py, source);
  for (const [index, at] of itemAddresses(target).entries()) {
    py.memory.writeBytes(at, bytes.subarray(index * target.itemSize, (index + 1) * target.itemSize));
  }
}

export function* assign(py: Python, self: PyMemoryView, key: PyAny, value: PyAny | undefined): Task<void> {
  const { shape, format, readOnly, start } = self.geometry;
  const item = requireFormat(py, format);
  if (readOnly) fail("TypeError", "cannot modify read-only memory");
  if (!value) fail("TypeError", "cannot delete memory");
  let at: Address;
  if (shape.length === 0) at = isWhole(key) ? start : fail("TypeError", NO_DIMENSIONS);
  else if (key instanceof PySlice && shape.length === 1) return yield* assignSlice(py, self, key, value);
  else if (hasIndex(key)) at = yield* locateTuple(self, py.tuple([key]));
  else if (isIndexTuple(key)) at = yield* locateTuple(self, key);
  else if (key instanceof PySlice || isSliceTuple(key)) {
    throw py.error("NotImplementedError", "memoryview slice assignments are currently restricted to ndim = 1");
  } else fail("TypeError", "memoryview: invalid slice key");
  const store = yield* item.convert(value, format);
  if (self.geometry) store(at);
}

export function toList(py: Python, geometry: Geometry): PyAny {
  const format = requireFormat(py, geometry.format);
  const build = (at: Address, axis: number): PyAny => {
    const [length, stride = 0] = [geometry.shape[axis], geometry.strides[axis]];
    if (length === undefined) return format.read(py, at);
    return py.list(Array.from({ length }, (_, index) => build(at + index * stride, axis + 1)));
  };
  return build(geometry.start, 0);
}

function dimensionsOf(shape: PyList | PyTuple): number[] {
  return shape.items().map((size) => {
    if (!(size instanceof PyInt)) fail("TypeError", "memoryview.cast(): elements of shape must be integers");
    if (size.value <= 0n) fail("ValueError", "memoryview.cast(): elements of shape must be integers > 0");
    return Number(size.value);
  });
}

export function cast(self: PyMemoryView, format: string, wanted: PyAny | undefined): PyMemoryView {
  const { geometry } = self;
  const refuse = (why: string): never => fail("TypeError", `memoryview: ${why}`);
  if (!isContiguous(geometry, "C")) refuse("casts are restricted to C-contiguous views");
  if ((wanted || geometry.shape.length !== 1) && geometry.shape.includes(0)) {
    refuse("cannot cast view with zeros in shape or strides");
  }
  if (wanted && !(wanted instanceof PyList || wanted instanceof PyTuple))
    fail("TypeError", "shape must be a list or a tuple");
  if (wanted && wanted.length > 64) fail("ValueError", "memoryview: number of dimensions must not exceed 64");
  if (wanted && wanted.length !== 1 && geometry.shape.length !== 1) refuse("cast must be 1D -> ND or ND -> 1D");
  const expected = "a native single character format prefixed with an optional '@'";
  const { size } = nativeFormat(format) ?? fail("ValueError", `memoryview: destination format must be ${expected}`);
  if (!isByteFormat(format) && !isByteFormat(geometry.format)) refuse("cannot cast between two non-byte formats");
  const length = byteLength(geometry);
  if (length % size !== 0) refuse("length is not a multiple of itemsize");
  const shape = wanted ? dimensionsOf(wanted) : [length / size];
  if (product(shape) * size !== length) refuse("product(shape) * itemsize != buffer size");
  return self.derive({ format, itemSize: size, shape, strides: packedStrides(shape, size) });
}

/** Views are equal when their items are, whatever their formats. */
export function* sameItems(py: Python, left: Geometry, right: Geometry): Task<boolean> {
  if (String(left.shape) !== String(right.shape)) return false;
  for (const { format } of [left, right]) {
    if (!nativeFormat(format))
      throw new Unsupported(`comparing a \`memoryview\` of format '${format}' is not modelled`);
  }
  return yield* compare(toList(py, left), toList(py, right), "==");
}
