// Members of built-in structs that are not in memory. A host supplies each as a function named `Struct.member`,
// which is given the struct's address.
import { pointerTo, VOID } from "../../c";
import type { MemoryPlace } from "../../c/ir";
import { Unsupported } from "../stop";
import type { Assembler } from "./assembler";
import { emitCallSite } from "./calls";
import { Op } from "./opcodes";
import { INT64, POINTER, representationOf } from "./registers";

interface HostField {
  readonly name: string;
  /** The register that holds the function's address. */
  readonly getter: number;
  /** From the place's address to the struct. */
  readonly offset: number;
}

function hostField(assembler: Assembler, { path }: MemoryPlace): HostField | undefined {
  let offset = 0;
  for (const member of path) {
    const name = `${member.owner.typedefName ?? member.owner.tag}.${member.name}`;
    if (member.owner.builtin && assembler.isHosted(name))
      return { name, getter: assembler.linkedAddress(name, (linker) => linker.hostedAddress(name)), offset };
    offset += member.offset ?? 0;
  }
  return undefined;
}

/** False if the place is plain memory. */
export function emitHostFieldLoad(assembler: Assembler, place: MemoryPlace, d: number): boolean {
  const field = hostField(assembler, place);
  if (!field) return false;
  const struct = assembler.scratch();
  assembler.emit(Op.Add64, struct, assembler.operand(place.address), assembler.constant(INT64, field.offset));
  emitCallSite(assembler, field.getter, [{ register: struct, held: POINTER, type: pointerTo(VOID) }], {
    register: d,
    held: representationOf(place.type),
    type: place.type,
  });
  return true;
}

export function requireMemory(assembler: Assembler, place: MemoryPlace, action: string): void {
  const field = hostField(assembler, place);
  if (field) throw new Unsupported(`${action} \`${field.name}\` is not modelled.`);
}
