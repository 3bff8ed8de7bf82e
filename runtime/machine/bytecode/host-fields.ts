// Members of built-in structs that are not in memory. A host supplies each as a function named `Struct.member`,
// which is given the struct's address.
import { pointerTo, VOID } from "../../c";
import type { MemoryPlace } from "../../c/ir";
import { Unsupported } from "../stop";
import type { Assembler } from "./assembler";
import { CallSite } from "./call-site";
import { Op } from "./opcodes";
import { INT64, POINTER, representationOf } from "./registers";

interface HostField {
  readonly name: string;
  readonly getter: number;
  /** From the place's address to the struct. */
  readonly offset: number;
}

function hostField({ processor }: Assembler, { path }: MemoryPlace): HostField | undefined {
  let offset = 0;
  for (const member of path) {
    const name = `${member.owner.typedefName ?? member.owner.tag}.${member.name}`;
    const getter = member.owner.builtin ? processor.linker.optionalHostFunction(name) : undefined;
    if (getter !== undefined) return { name, getter, offset };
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
  const site = new CallSite(
    assembler.constant(POINTER, field.getter),
    [{ register: struct, held: POINTER, type: pointerTo(VOID) }],
    { register: d, held: representationOf(place.type), type: place.type },
  );
  assembler.step((frame) => site.call(frame));
  return true;
}

export function requireMemory(assembler: Assembler, place: MemoryPlace, action: string): void {
  const field = hostField(assembler, place);
  if (field) throw new Unsupported(`${action} \`${field.name}\` is not modelled.`);
}
