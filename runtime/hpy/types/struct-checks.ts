// HPy sees only a struct's size. Where the spec's text names the struct, what HPy will assume of it can be checked.
import type { HpyShape } from "../../api";
import { type CType, isNamed, type RecordDefinition, sizeOf, typeText } from "../../c";
import { Fault } from "../../machine";
import type { PyMember, PyType } from "../../objects";
import type { CStruct } from "../c-struct";
import type { HpyRuntime } from "../runtime";
import { isObjectMember } from "./attributes";
import { headMissing } from "./layout";

interface Scalar {
  readonly name: string;
  readonly type: CType;
  /** Two scalars that agree in this can stand for each other: `integer 4`, `float 8`, `HPyField`. */
  readonly storage: string;
}

/** What each `HPyMember_*` kind reads, in order. Undefined where any bytes will do. */
export const MEMBER_STORAGE: readonly (string | undefined)[] = [
  ...["integer 2", "integer 4", "integer 8", "float 4", "float 8", "pointer 8", "HPyField", "integer 1", "integer 1"],
  ...["integer 1", "integer 2", "integer 4", "integer 8", undefined, "integer 1", undefined, "HPyField", "integer 8"],
  ...["integer 8", "integer 8"],
];

/** By offset. Arrays, unions and bit-fields may hold anything, and are left out. */
export function scalarsOf(
  record: RecordDefinition,
  start: number = 0,
  found = new Map<number, Scalar>(),
): Map<number, Scalar> {
  if (record.keyword === "union") return found;
  for (const { name = "", type, offset, bitField } of record.members ?? []) {
    if (offset === undefined || bitField || type.kind === "array" || type.kind === "unknown") continue;
    if (isNamed(type, "HPyField")) found.set(start + offset, { name, type, storage: "HPyField" });
    else if (isNamed(type, "HPy")) found.set(start + offset, { name, type, storage: "HPy" });
    else if (type.kind === "record") scalarsOf(type.record, start + offset, found);
    else found.set(start + offset, { name, type, storage: `${type.kind} ${sizeOf(type)}` });
  }
  return found;
}

/** The interpreter's struct that a struct starts with, however deeply. */
export function headerOf(record: RecordDefinition): string | undefined {
  const first = record.members?.[0]?.type;
  if (first?.kind !== "record") return undefined;
  return first.record.builtin ? /^Py\w*Object$/.exec(typeText(first))?.[0] : headerOf(first.record);
}

export function declaredStruct({ source }: HpyRuntime, spec: CStruct): RecordDefinition | undefined {
  const struct = source.structOfSpec(spec.variable);
  return struct && !struct.partial && struct.size === spec.int("basicsize") ? struct : undefined;
}

export interface DeclaredType {
  readonly name: string;
  readonly shape: HpyShape;
  readonly struct: RecordDefinition;
  readonly base: PyType;
  readonly members: readonly CStruct[];
  readonly legacyMembers: readonly PyMember[];
}

export function checkStruct(hpy: HpyRuntime, declared: DeclaredType): void {
  const { machine, layout } = hpy.py;
  const { name, shape, struct } = declared;
  const scalars = scalarsOf(struct);
  const header = headerOf(struct);
  const overType = scalars.get(layout.type);
  if (shape === "Legacy" && !header && overType && overType.type.kind !== "pointer") throw headMissing(name);
  if (shape !== "Legacy" && header) {
    const message = `the struct of the pure type \`${name}\` starts with a \`${header}\`, which HPy never fills in`;
    machine.report({ rule: "builtin-struct-embedded", message });
    return;
  }
  checkBase(hpy, declared, scalars);
  for (const member of declared.legacyMembers.filter(isObjectMember)) {
    if (scalars.get(member.offset)?.storage !== "HPyField") continue;
    const message = `the legacy member \`${member.name}\` exposes an \`HPyField\` as a \`PyObject *\`: use \`HPyDef_MEMBER\``;
    throw new Fault("field-misuse", message);
  }
  for (const member of declared.members) {
    const scalar = scalars.get(member.word("offset"));
    const wanted = MEMBER_STORAGE[member.int("type")];
    if (!scalar || !wanted || scalar.storage === wanted || member.text("name")?.startsWith("__")) continue;
    const message = `the kind of the member \`${member.text("name")}\` does not fit \`${typeText(scalar.type)} ${scalar.name}\``;
    machine.report({ rule: "member-type-mismatch", message, at: member.site });
  }
}

function checkBase(hpy: HpyRuntime, { name, shape, base }: DeclaredType, scalars: ReadonlyMap<number, Scalar>): void {
  const inherited = hpy.types.chain(base).find(({ layout }) => layout.payloadSize > 0);
  if (!inherited?.struct || inherited.shape !== shape) return;
  for (const [offset, theirs] of scalarsOf(inherited.struct)) {
    const ours = scalars.get(offset);
    if (!ours || ours.storage === theirs.storage) continue;
    const message = `the struct of \`${name}\` does not start with its base's: \`${ours.name}\` lies on \`${theirs.name}\``;
    hpy.py.machine.report({ rule: "base-not-embedded", message });
    return;
  }
}
