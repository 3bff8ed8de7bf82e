import { findRow } from "./catalogue";
import type { PythonVersion } from "./configuration";

export interface FieldLayout {
  readonly offset: number;
  /** 0 for a flexible array. For a bit-field, the bytes that it touches. */
  readonly size: number;
  /** Bits `shift` to `shift + width` of the little-endian integer at `offset`. */
  readonly bitField?: { readonly shift: number; readonly width: number };
}

export interface StructLayout {
  readonly size: number;
  readonly alignment: number;
  /** In order. Members of an anonymous member are listed as the struct's own; those of an unnamed type as `state.kind`. */
  readonly fields: ReadonlyMap<string, FieldLayout>;
}

/** The tables bound how many there are. */
const LAYOUTS = new Map<string, StructLayout>();

/** A C API or HPy struct, by its typedef name, as gcc lays it out. */
export function structLayout(python: PythonVersion, name: string): StructLayout | undefined {
  const row = findRow(python, name, "l");
  if (!row) return undefined;
  const layout = LAYOUTS.get(row.text) ?? readLayout(row.text);
  LAYOUTS.set(row.text, layout);
  return layout;
}

function readLayout(text: string): StructLayout {
  const [size, alignment, ...members] = text.split(" ");
  const fields = new Map<string, FieldLayout>();
  for (const member of members) {
    const [field = "", ...numbers] = member.split(":");
    const [offset = 0, bytes = 0, shift = 0, width] = numbers.map(Number);
    fields.set(
      field,
      width === undefined ? { offset, size: bytes } : { offset, size: bytes, bitField: { shift, width } },
    );
  }
  return { size: Number(size), alignment: Number(alignment), fields };
}

export function structSize(python: PythonVersion, name: string): number {
  const row = findRow(python, name, "l");
  if (!row) throw new Error(`Python ${python} has no struct ${name}`);
  return Number.parseInt(row.text, 10);
}

export function fieldOffset(python: PythonVersion, name: string, field: string): number {
  const found = structLayout(python, name)?.fields.get(field);
  if (!found) throw new Error(`Python ${python} has no field ${name}.${field}`);
  return found.offset;
}
