// Where the items of a buffer lie.
import { Unsupported } from "../../machine/stop";
import type { Address } from "../../machine/value";
import type { BufferView, Python } from "../core";
import { bytesOf, checkSize, concat } from "./pure/units";

export interface Geometry {
  readonly start: Address;
  readonly readOnly: boolean;
  readonly format: string;
  readonly itemSize: number;
  readonly shape: readonly number[];
  readonly strides: readonly number[];
}

export type Order = "C" | "F";

export function product(sizes: readonly number[]): number {
  return sizes.reduce((total, size) => total * size, 1);
}

export function byteLength({ shape, itemSize }: Geometry): number {
  return product(shape) * itemSize;
}

export function packedStrides(shape: readonly number[], itemSize: number, order: Order = "C"): number[] {
  return shape.map((_, axis) => itemSize * product(order === "C" ? shape.slice(axis + 1) : shape.slice(0, axis)));
}

export function isContiguous(geometry: Geometry, order: Order): boolean {
  const { shape, strides, itemSize } = geometry;
  if (shape.length > 1 && byteLength(geometry) === 0) return true;
  return packedStrides(shape, itemSize, order).every((stride, axis) => shape[axis] === 1 || strides[axis] === stride);
}

export function itemAddresses({ start, shape, strides }: Geometry, order: Order = "C"): Address[] {
  const axes = shape.map((size, axis) => ({ size, stride: strides[axis] ?? 0 }));
  return (order === "C" ? axes : axes.reverse()).reduce(
    (bases, { size, stride }) => bases.flatMap((base) => Array.from({ length: size }, (_, at) => base + at * stride)),
    [start],
  );
}

export function contentsOf(py: Python, geometry: Geometry, order: Order = "C"): Uint8Array {
  const length = checkSize(byteLength(geometry));
  if (length === 0) return new Uint8Array();
  if (isContiguous(geometry, order)) return py.memory.readBytes(geometry.start, length);
  return bytesOf(concat(itemAddresses(geometry, order).map((at) => py.memory.readBytes(at, geometry.itemSize))));
}

/** Reads a `Py_buffer`, and supplies what its exporter was free to leave out. */
export function readGeometry(view: BufferView): Geometry {
  const { py } = view;
  if (view.get("ndim") > 64) throw py.error("ValueError", "memoryview: number of dimensions must not exceed 64");
  if (view.get("suboffsets") !== 0) throw new Unsupported("a `memoryview` of a buffer with suboffsets is not modelled");
  const itemSize = view.get("itemsize");
  const shape = view.dimensions("shape") ?? (view.get("ndim") === 0 ? [] : [Math.trunc(view.length / itemSize)]);
  return {
    start: view.data,
    readOnly: view.readOnly,
    format: view.get("format") === 0 ? "B" : py.readText(view.get("format")),
    itemSize,
    shape,
    strides: view.dimensions("strides") ?? packedStrides(shape, itemSize),
  };
}
