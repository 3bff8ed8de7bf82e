// Where the items of a buffer lie.
import { Unsupported } from "../../machine/stop";
import type { Address } from "../../machine/value";
import type { Python } from "../core";
import { bytesOf, checkSize, concat, textOf } from "./pure/units";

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

export function bufferField(py: Python, view: Address, name: string): Address {
  return view + py.layout.offset("Py_buffer", name);
}

/** Reads a `Py_buffer`, and supplies what its exporter was free to leave out. */
export function readGeometry(py: Python, view: Address): Geometry {
  const { memory } = py;
  const pointer = (name: string): Address => memory.readPointer(bufferField(py, view, name));
  const integer = (name: string, size: 4 | 8): number => memory.readInt(bufferField(py, view, name), size, true);
  const dimensions = integer("ndim", 4);
  if (dimensions > 64) throw py.error("ValueError", "memoryview: number of dimensions must not exceed 64");
  const sizes = (at: Address): number[] =>
    Array.from({ length: dimensions }, (_, axis) => memory.readInt(at + 8 * axis, 8, true));
  if (pointer("suboffsets") !== 0) throw new Unsupported("a `memoryview` of a buffer with suboffsets is not modelled");
  const itemSize = integer("itemsize", 8);
  const flat = dimensions === 1 && pointer("shape") === 0;
  const shape = flat ? [Math.trunc(integer("len", 8) / itemSize)] : sizes(pointer("shape"));
  return {
    start: pointer("buf"),
    readOnly: integer("readonly", 4) !== 0,
    format: pointer("format") === 0 ? "B" : textOf(memory.readCString(pointer("format"))),
    itemSize,
    shape,
    strides: pointer("strides") === 0 ? packedStrides(shape, itemSize) : sizes(pointer("strides")),
  };
}
