import type { TypeDefinition } from "../../model";

/** What to begin a new name with: what the type's own functions begin with, else its label. */
export function prefixOf(type: TypeDefinition): string {
  const prefixes = type.slots.flatMap(
    ({ definition }) =>
      /^(\w+?)_+(?:tp_)?(?:dealloc|new|init|traverse|repr)$/.exec(definition?.symbol.name ?? "")?.[1] ?? [],
  );
  return prefixes[0] ?? identifier(type.label);
}

export function identifier(text: string): string {
  return text.replace(/\W/g, "_").replace(/^\d/, "_$&");
}

/** The dotted name by which a type is followed from step to step. */
export function nameOf(type: TypeDefinition): string {
  return type.name?.value ?? "";
}
