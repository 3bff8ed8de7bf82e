// Makes a type add nothing to its base.
import { descendants, isNamed, recordName, sameRecord, textOf } from "../../../runtime/c";
import { type MemberDefinition, type Model, recordOf, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { removeItem } from "../port/references";
import { removeRow } from "../port/rows";
import { refuse } from "../refusal";
import { itemAt } from "../syntax";
import { setMember, unitWith } from "./spec";

function removeMember(editor: Editor, model: Model, type: TypeDefinition, member: MemberDefinition): void {
  const { list, listedAt, variable, name } = member;
  const sharer = model.types.find((other) => other !== type && other.members.some((row) => row.list === list));
  if (sharer) refuse(`\`${sharer.label}\` has the member \`${name}\` too`);
  if (!listedAt || !variable) {
    removeRow(editor, list ? unitWith(editor, list.first) : type.unit, list, `\`${name}\``);
    return;
  }
  const unit = unitWith(editor, listedAt.first);
  const comma = unit.tokens[unit.tokens.indexOf(listedAt.last) + 1];
  editor.remove(unit, { first: listedAt.first, last: comma?.text === "," ? comma : listedAt.last });
  removeItem(editor, unit, itemAt(unit, variable.token));
}

/** Refuses if anything but the `dropped` members uses the type's struct. */
export function dropStorage(
  editor: Editor,
  model: Model,
  type: TypeDefinition,
  dropped: readonly MemberDefinition[],
): void {
  const struct = type.struct?.record ?? refuse("it is not known what the storage is for");
  const excused = new Set<unknown>([type.struct?.node, ...dropped.map(({ offset }) => offset?.node)]);
  const { units } = model.program;
  const use = units
    .flatMap(({ items }) => items.flatMap((item) => descendants(item, (node) => !excused.has(node))))
    .find((node) => {
      const member = node.kind === "member" && !isNamed(node.type, "PyObject") ? node.path[0] : undefined;
      const record = node.kind === "sizeof" && !excused.has(node) ? recordOf(node.measured.type) : member?.owner;
      return record !== undefined && sameRecord(record, struct);
    });
  if (use) refuse(`\`${recordName(struct)}\` is used, in \`${textOf(use)}\``);
  if (type.members.length > dropped.length) refuse(`\`${type.label}\` has members, which need the storage`);
  editor.requireActive(
    units,
    (struct.members ?? []).flatMap(({ name }) => name ?? []),
  );
  for (const member of dropped) removeMember(editor, model, type, member);
  setMember(editor, model, type, "basicsize", "0");
}
