import type { FunctionDefinition } from "../../runtime/c";
import type { Contents, Shape, Slot, TypeDefinition, TypeReference } from "./definitions";

/** The slot that the type or module itself sets. Of two, the later one wins. */
export function ownSlot(owner: Contents, name: string): Slot | undefined {
  return owner.slots.findLast((slot) => slot.name === name);
}

/** The bases that the extension defines, and theirs, nearest first. */
export function ancestorsOf(type: TypeDefinition): readonly TypeDefinition[] {
  const found = new Set([type]);
  for (const { bases } of found) for (const base of bases) if (base.kind === "defined") found.add(base.type);
  return [...found].slice(1);
}

/** The type's own slot, else the nearest ancestor's. */
export function inheritedSlot(type: TypeDefinition, name: string): Slot | undefined {
  return [type, ...ancestorsOf(type)].map((owner) => ownSlot(owner, name)).find((slot) => slot !== undefined);
}

/** Undefined if it is not known. A C API type has the legacy shape: its struct starts with the object header. */
export function shapeOf(type: TypeDefinition): Shape | undefined {
  if (type.api === "capi") return "Legacy";
  return type.shape ? type.shape.value : "Object";
}

/** Whether the type's `basicsize` is other than 0. */
export function hasStorage(type: TypeDefinition): boolean {
  return type.basicsize !== undefined && type.basicsize.value !== 0;
}

/** The bases that give a type's instances their layout: one that adds no storage stands for its own bases. */
export function layoutBases(
  type: TypeDefinition,
  seen: Set<TypeDefinition> = new Set([type]),
): readonly TypeReference[] {
  return type.bases.flatMap((base) => {
    if (base.kind !== "defined") return [base];
    if (seen.has(base.type)) return [];
    seen.add(base.type);
    if (hasStorage(base.type)) return [base];
    return layoutBases(base.type, seen).map((further) => ({ ...further, node: base.node, route: base.route }));
  });
}

/** Every function that Python can call on the type or module. */
export function functionsOf(owner: Contents): readonly FunctionDefinition[] {
  const references = [
    ...owner.slots,
    ...owner.methods,
    ...owner.getsets.flatMap(({ getter, setter }) => [getter, setter]),
  ];
  return [...new Set(references.flatMap((reference) => reference?.definition ?? []))];
}
