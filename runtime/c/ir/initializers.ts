import type { Initializer, InitializerList, Node } from "../tree";
import { sizeOf } from "../types";
import { type Builder, constant } from "./builder";
import { lowerValue } from "./expressions";
import type { MemoryPlace, Operand } from "./instructions";
import { inside, type Place, unknownSize, write } from "./places";
import { isAggregate } from "./values";

export function initialise(builder: Builder, place: Place, initializer: Initializer, node: Node): void {
  if (place.kind === "register" || !isAggregate(place.type)) {
    initialiseScalar(builder, place, initializer, node);
    return;
  }
  const size = sizeOf(place.type);
  if (size === undefined) builder.opaque(unknownSize(place.type), node, undefined, [place.address]);
  else if (initializer.kind === "list" || initializer.kind === "string") {
    builder.emit({ kind: "zero-bytes", place, size, node });
  }
  fill(builder, place, initializer, node);
}

function initialiseScalar(builder: Builder, place: Place, initializer: Initializer, node: Node): void {
  if (initializer.kind !== "list") {
    write(builder, place, lowerValue(builder, initializer), node);
    return;
  }
  const [only, ...others] = initializer.entries;
  if (place.type.kind === "unknown" || others.length > 0) unknownList(builder, initializer, place);
  else if (only) initialiseScalar(builder, place, only.value, node);
  else write(builder, place, constant(place.type, 0), node);
}

/** Writes what the initialiser gives, over bytes that are already zero. */
function fill(builder: Builder, place: MemoryPlace, initializer: Initializer, node: Node): void {
  const type = place.type;
  if (initializer.kind === "string" && type.kind === "array") {
    const size = Math.min(sizeOf(type) ?? 0, sizeOf(initializer.type) ?? 0);
    builder.emit({ kind: "copy-bytes", place, source: lowerValue(builder, initializer), size, node });
  } else if (initializer.kind !== "list" || !isAggregate(type)) {
    initialiseScalar(builder, place, initializer, node);
  } else {
    const stride = type.kind === "array" ? sizeOf(type.element) : undefined;
    for (const { member, index, value } of initializer.entries) {
      if (member?.offset !== undefined)
        fill(builder, inside(place, member.offset, member.type, [member]), value, value);
      else if (type.kind === "array" && stride !== undefined) {
        fill(builder, inside(place, index * stride, type.element, []), value, value);
      } else builder.opaque(unknownSize(type), value, undefined, [place.address, ...valuesIn(builder, value)]);
    }
  }
}

function unknownList(builder: Builder, list: InitializerList, place: Place): void {
  write(builder, place, builder.opaque(unknownSize(place.type), list, place.type, valuesIn(builder, list)), list);
}

function valuesIn(builder: Builder, initializer: Initializer): Operand[] {
  if (initializer.kind !== "list") return [lowerValue(builder, initializer)];
  return initializer.entries.flatMap((entry) => valuesIn(builder, entry.value));
}
