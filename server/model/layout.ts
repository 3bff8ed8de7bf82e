import {
  type BaseLayout,
  type BuiltinLayout,
  builtinLayout,
  type LayoutSpec,
  layOutType,
  type PythonVersion,
  type TypeLayout,
} from "../../runtime/api";
import type { TypeDefinition } from "./definitions";
import { ownSlot, shapeOf } from "./hierarchy";

const ITEMS_AT_END = 1 << 23;

export interface KnownLayout {
  readonly layout: TypeLayout;
  /** The base that decides the layout, if the extension defines it. */
  readonly base: TypeDefinition | undefined;
  /** The built-in type at the root of that chain. */
  readonly builtin: BuiltinLayout;
}

/** Undefined if its size or shape is not known. */
export function layoutSpecOf(type: TypeDefinition): LayoutSpec | undefined {
  const [basicsize, itemsize] = [type.basicsize, type.itemsize].map((stated) => (stated ? stated.value : 0));
  const shape = type.api === "hpy" ? shapeOf(type) : undefined;
  if (basicsize === undefined || itemsize === undefined || (type.api === "hpy" && !shape)) return undefined;
  const itemsAtEnd = ((type.flags?.value ?? 0) & ITEMS_AT_END) !== 0;
  return { basicsize, itemsize, shape, itemsAtEnd, hasCallSlot: ownSlot(type, "tp_call")?.api === "hpy" };
}

/** Undefined if it, or a base, is not known well enough. Of several bases, the largest decides. */
export function layoutOf(
  type: TypeDefinition,
  python: PythonVersion,
  specOf: (type: TypeDefinition) => LayoutSpec | undefined = layoutSpecOf,
  derived: readonly TypeDefinition[] = [],
): KnownLayout | undefined {
  const spec = derived.includes(type) ? undefined : specOf(type);
  let best: (Omit<KnownLayout, "layout"> & { readonly inherited: BaseLayout }) | undefined;
  for (const base of type.bases.length > 0 ? type.bases : [{ kind: "builtin", name: "object" } as const]) {
    const defined = base.kind === "defined" ? base.type : undefined;
    const known = spec && defined && layoutOf(defined, python, specOf, [...derived, type]);
    const builtin = base.kind === "builtin" ? builtinLayout(python, base.name) : known?.builtin;
    if (!builtin) return undefined;
    const inherited = known?.layout ?? builtin;
    if (!best || inherited.basicsize > best.inherited.basicsize) best = { base: defined, builtin, inherited };
  }
  return spec && best && { layout: layOutType(python, spec, best.inherited), base: best.base, builtin: best.builtin };
}
