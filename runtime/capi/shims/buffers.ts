// The buffer protocol, and `memoryview`.
import { type Address, type Task, Unsupported } from "../../machine";
import {
  BufferFlag,
  BufferView,
  bufferBytes,
  callMethod,
  fillBuffer,
  getBuffer,
  hasBuffer,
  importModule,
  memoryViewOf,
  memoryViewOfBuffer,
  memoryViewOfMemory,
  type PyAny,
  PyInt,
  releaseBuffer,
} from "../../objects";
import { lendBuffer, takeBufferBack } from "../buffers";
import { A_MEMORYVIEW } from "../kinds";
import { assumed, CHECKED, FLAG, OBJECT, OPTIONAL, type Parameter, POINTER, STRING, VALUE } from "../parameters";
import { type Caller, family, leaf, type Shims, shim } from "../shim";

const PYBUF_WRITE = 0x200;

const VIEW: Parameter<BufferView> = (caller, call, index) => new BufferView(caller.py, POINTER(caller, call, index));

/** `C`, `F` for Fortran's, or `A` for either. */
const ORDER: Parameter<string> = (caller, call, index) => String.fromCharCode(VALUE(caller, call, index));

function contiguousStrides(shape: readonly number[], itemsize: number, order: string): number[] {
  const product = (extents: readonly number[]): number => extents.reduce((total, extent) => total * extent, itemsize);
  return shape.map((_, axis) => product(order === "F" ? shape.slice(0, axis) : shape.slice(axis + 1)));
}

function geometryOf(view: BufferView): { shape: number[]; strides: number[]; itemsize: number } {
  if (view.dimensions("suboffsets")?.some((offset) => offset >= 0))
    throw new Unsupported("a buffer with suboffsets is not modelled");
  const itemsize = view.get("itemsize");
  const shape = view.dimensions("shape") ?? [view.length / itemsize];
  return { shape, itemsize, strides: view.dimensions("strides") ?? contiguousStrides(shape, itemsize, "C") };
}

function isContiguous(view: BufferView, order: string): boolean {
  if (order === "A") return isContiguous(view, "C") || isContiguous(view, "F");
  if (view.get("suboffsets") !== 0 || !"CF".includes(order)) return false;
  const { shape, strides, itemsize } = geometryOf(view);
  const wanted = contiguousStrides(shape, itemsize, order);
  return view.length === 0 || shape.every((extent, axis) => extent <= 1 || strides[axis] === wanted[axis]);
}

function itemAddresses(view: BufferView, order: string): Address[] {
  const { shape, strides } = geometryOf(view);
  const axes = [...shape.keys()];
  if (order === "F" || (order === "A" && isContiguous(view, "F"))) axes.reverse();
  const along = (axis: number, start: Address): Address[] =>
    Array.from({ length: shape[axis] ?? 0 }, (_, step) => start + step * (strides[axis] ?? 0));
  return axes.reduce((starts, axis) => starts.flatMap((start) => along(axis, start)), [view.data]);
}

function copyItems(view: BufferView, flat: Address, length: number, order: string, direction: "in" | "out"): void {
  const size = view.get("itemsize");
  for (const [index, item] of itemAddresses(view, order)
    .slice(0, length / size)
    .entries()) {
    if (direction === "in") view.py.memory.copy(item, flat + index * size, size);
    else view.py.memory.copy(flat + index * size, item, size);
  }
}

function* copyData({ py }: Caller, destination: PyAny, source: PyAny): Task<void> {
  if (!hasBuffer(destination) || !hasBuffer(source))
    throw py.error("TypeError", "both destination and source must be bytes-like objects");
  const bytes = py.bytes(yield* bufferBytes(source, BufferFlag.FULL_RO));
  const view = yield* getBuffer(destination, BufferFlag.FULL_RO | BufferFlag.WRITABLE);
  const fits = view.length >= bytes.length;
  if (fits) copyItems(view, bytes.data, bytes.length, "C", "in");
  yield* releaseBuffer(view);
  if (!fits) throw py.error("BufferError", "destination is too small to receive data from source");
}

function* contiguousView({ py }: Caller, object: PyAny, access: number, order: string): Task<PyAny> {
  const memory = yield* memoryViewOf(object);
  const { view } = memory;
  if (access === PYBUF_WRITE && view.readOnly) throw py.error("BufferError", "underlying buffer is not writable");
  if (isContiguous(view, order)) return memory;
  if (access === PYBUF_WRITE)
    throw py.error("BufferError", "writable contiguous buffer requested for a non-contiguous object.");
  if (view.get("ndim") > 1)
    throw new Unsupported("a contiguous copy of a buffer of several dimensions is not modelled");
  return yield* callMethod(yield* memoryViewOf(py.bytes(view.bytes())), "cast", [
    py.str(py.readText(view.get("format"))),
  ]);
}

export const BUFFERS: Shims = {
  PyObject_GetBuffer: shim([OBJECT, POINTER, VALUE], (_, object, view, flags) => lendBuffer(object, flags, view)),
  PyBuffer_Release: shim([VIEW], (_, view) => takeBufferBack(view)),
  PyBuffer_FillInfo: shim([VALUE, OPTIONAL, VALUE, VALUE, FLAG, VALUE], ({ py }, view, ...rest) => {
    if (view === 0) throw py.error("BufferError", "PyBuffer_FillInfo: view==NULL argument is obsolete");
    fillBuffer(new BufferView(py, view), ...rest);
  }),
  PyBuffer_IsContiguous: leaf([VIEW, ORDER], (_, view, order) => isContiguous(view, order)),
  PyBuffer_GetPointer: leaf([VIEW, POINTER], ({ py }, view, indices) =>
    geometryOf(view).strides.reduce(
      (at, stride, axis) => at + stride * py.memory.readInt(indices + 8 * axis, 8, true),
      view.data,
    ),
  ),
  PyBuffer_FillContiguousStrides: leaf(
    [VALUE, VALUE, VALUE, VALUE, ORDER],
    ({ py: { memory } }, rank, shape, strides, itemsize, order) => {
      const extents = Array.from({ length: rank }, (_, axis) => memory.readInt(shape + 8 * axis, 8, true));
      for (const [axis, stride] of contiguousStrides(extents, itemsize, order).entries())
        memory.writeInt(strides + 8 * axis, 8, stride);
    },
  ),
  PyBuffer_ToContiguous: shim([VALUE, VIEW, VALUE, ORDER], ({ py }, flat, view, length, order) => {
    if (length !== view.length) throw py.error("ValueError", "PyBuffer_ToContiguous: len != view->len");
    copyItems(view, flat, length, order, "out");
  }),
  PyBuffer_FromContiguous: shim([VIEW, VALUE, VALUE, ORDER], (_, view, flat, length, order) =>
    copyItems(view, flat, length, order, "in"),
  ),
  PyBuffer_SizeFromFormat: shim([STRING], function* ({ py }, format) {
    return (yield* callMethod(yield* importModule(py, "struct"), "calcsize", [format])).downcast(PyInt)?.value;
  }),
  PyObject_CopyData: shim([OBJECT, OBJECT], copyData),
  PyObject_CheckReadBuffer: leaf([OBJECT], (_, object) => hasBuffer(object)),
  ...family(
    "PyObject_As*Buffer",
    { Read: BufferFlag.SIMPLE, Char: BufferFlag.SIMPLE, Write: BufferFlag.WRITABLE },
    (flags) =>
      shim([CHECKED, POINTER, POINTER], function* ({ py }, object, data, length) {
        let view: BufferView;
        try {
          view = yield* getBuffer(object, flags);
        } catch (error) {
          if (flags === BufferFlag.SIMPLE) throw error;
          py.caught(error);
          throw py.error("TypeError", "expected a writable bytes-like object");
        }
        py.memory.writePointer(data, view.data);
        py.memory.writeInt(length, 8, view.length);
        yield* releaseBuffer(view);
      }),
  ),

  PyMemoryView_FromObject: shim([OBJECT], (_, object) => memoryViewOf(object)),
  PyMemoryView_FromMemory: shim([VALUE, VALUE, VALUE], ({ py }, data, length, access) =>
    memoryViewOfMemory(py, data, length, access !== PYBUF_WRITE),
  ),
  PyMemoryView_FromBuffer: shim([VIEW], ({ py }, view) => {
    if (view.data === 0) throw py.error("ValueError", "PyMemoryView_FromBuffer(): info->buf must not be NULL");
    return memoryViewOfBuffer(py, view.address);
  }),
  PyMemoryView_GetContiguous: shim([OBJECT, VALUE, ORDER], contiguousView),
  PyMemoryView_GET_BUFFER: leaf([assumed(A_MEMORYVIEW)], (_, memory) => memory.view.address),
  PyMemoryView_GET_BASE: leaf([assumed(A_MEMORYVIEW)], (_, memory) => memory.view.owner),
};
