// What a struct would be if its type were pure, or legacy: without the built-in's struct at its start, or with it.
import { type CType, layOutRecord, type Member, type RecordDefinition } from "../../runtime/c";
import { hasObjectHeader, recordOf } from "../model";

export function withoutHeader(record: RecordDefinition): RecordDefinition {
  const [first, ...rest] = record.members ?? [];
  const inner = recordOf(first?.type);
  if (record.builtin) return rebuilt(record, []);
  if (!first || !inner || !hasObjectHeader(first.type)) return record;
  return rebuilt(record, inner.builtin ? rest : [retyped(first, withoutHeader(inner)), ...rest]);
}

/** The header goes into the innermost of the `bases` that the struct starts with. */
export function withHeader(
  record: RecordDefinition,
  header: CType,
  bases: readonly RecordDefinition[],
): RecordDefinition {
  const [first, ...rest] = record.members ?? [];
  const inner = recordOf(first?.type);
  if (!first || hasObjectHeader(first.type)) return record;
  if (inner && bases.includes(inner))
    return rebuilt(record, [retyped(first, withHeader(inner, header, bases)), ...rest]);
  return rebuilt(record, [{ ...first, name: "ob_base", type: header, bitField: undefined }, first, ...rest]);
}

function retyped(member: Member, record: RecordDefinition): Member {
  return { ...member, type: { kind: "record", record, aliases: member.type.aliases } };
}

function rebuilt(record: RecordDefinition, members: readonly Member[]): RecordDefinition {
  const shapes = members.map(({ type, name, bitField }) => ({
    type,
    named: name !== undefined,
    width: bitField?.width,
    alignment: undefined,
    packed: false,
  }));
  const union = record.keyword === "union";
  const { places, size, alignment } = layOutRecord({ union, alignment: undefined, maxAlignment: undefined }, shapes);
  return { ...record, size, alignment, members: members.map((member, index) => ({ ...member, ...places[index] })) };
}
