// Moves a type's members out of the object's own struct, to where the interpreter puts them (PEP 697).
import {
  constantNumber,
  descendants,
  type Node,
  type RecordDefinition,
  recordName,
  sameRecord,
  textOf,
  tokenRange,
} from "../../../runtime/c";
import type { MemberDefinition } from "../../model";
import { type Model, recordOf, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { appendEntries } from "../port/rows";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { itemAt, parentsIn, requireParsed } from "../syntax";
import { insertAfter, statementAround } from "./held-handle";
import { replace, setMember } from "./spec";

export function addRelativeFlag(editor: Editor, type: TypeDefinition, { list, name }: MemberDefinition): void {
  if (!list?.braced) refuse(`the member \`${name}\` is not a plain row`);
  const flags = list.entries.find(({ member }) => member?.name === "flags")?.value;
  const positional = list.entries.length === 3 && !list.entries.some(({ designator }) => designator);
  if (!flags) appendEntries(editor, type.unit, list, [`${positional ? "" : ".flags = "}Py_RELATIVE_OFFSET`]);
  else
    replace(
      editor,
      flags,
      flags.kind !== "list" && constantNumber(flags) === 0
        ? "Py_RELATIVE_OFFSET"
        : `${textOf(flags)} | Py_RELATIVE_OFFSET`,
    );
}

/** Stores the new type in a global of its own, right after the statement that creates it. */
function keepType(editor: Editor, model: Model, type: TypeDefinition, holder: string, limited: boolean): void {
  const { creation } = type;
  if (!creation || model.types.some((other) => other !== type && other.creation?.call === creation.call)) {
    refuse(`\`${type.label}\` is not created by a call of its own`);
  }
  const { call, function: fn } = creation;
  const parents = parentsIn(fn);
  let value: Node = call;
  const passesOn = (outer: Node | undefined): boolean =>
    outer?.kind === "cast" || (outer?.kind === "conditional" && outer.condition !== value);
  while (passesOn(parents.get(value))) value = parents.get(value) ?? call;
  const parent = parents.get(value);
  const { statement } = statementAround(fn, call);
  const declared =
    parent?.kind === "declaration" && parent.declarators.find(({ initializer }) => initializer === value);
  const target = declared ? declared.name.text : parent?.kind === "assignment" && textOf(parent.target);
  if (!target || (statement.kind !== "declaration" && statement.kind !== "expression")) {
    refuse(`the result of \`${creation.api}\` is not plainly stored`);
  }
  // The limited API has no `Py_XSETREF`.
  const store = limited
    ? `${holder} = (PyTypeObject *)Py_XNewRef((PyObject *)${target});`
    : `Py_XSETREF(${holder}, (PyTypeObject *)Py_XNewRef(${target}));`;
  insertAfter(editor, fn, statement, [store]);
}

export function useTypeData(
  editor: Editor,
  model: Model,
  type: TypeDefinition,
  struct: RecordDefinition,
  limited: boolean = false,
): string {
  const { unit } = type;
  const [name, [header, ...members] = []] = [recordName(struct), struct.members];
  const item = itemAt(unit, struct.token);
  const typedef = item.kind === "declaration" && item.declarators.length === 1 ? item.declarators[0] : undefined;
  if (!header || !recordOf(header.type)?.builtin || typedef?.name.text !== name || struct.tag) {
    refuse(`\`${name}\` is not a plain \`typedef struct { PyObject_HEAD … }\``);
  }
  if (model.subtypesOf(type).length > 0) refuse(`\`${type.label}\` has subtypes, which would have to change too`);
  if (
    model.program.units.some((other) => other !== unit && other.records.some((record) => sameRecord(record, struct)))
  ) {
    refuse(`other files use \`${name}\` too`);
  }
  requireParsed(unit.functions);
  editor.requireActive([unit], [name, ...members.flatMap((member) => member.name ?? [])]);
  const stem = name.replace(/_?Object$/, "");
  const [data, accessor, holder] = [`${stem}Data`, `${stem}_data`, `${stem}_class`].map((wanted) =>
    editor.freshName(unit, wanted),
  );

  const offsets = new Set<Node | undefined>(type.members.map(({ offset }) => offset?.node));
  for (const node of unit.items.flatMap((one) => descendants(one, ({ kind }) => kind !== "offsetof"))) {
    if (node.kind === "offsetof" && recordOf(node.typeName.type) === struct) {
      if (!offsets.has(node)) refuse(`\`${textOf(node)}\` would no longer count from the start of the object`);
      replace(editor, node.typeName, `${data}`);
    } else if (node.kind === "sizeof" && recordOf(node.measured.type) === struct && node !== type.struct?.node) {
      refuse(`\`${textOf(node)}\` would no longer be the size of the object`);
    } else if (node.kind === "member" && node.path[0]?.owner === struct) {
      if (!node.arrow || node.path[0] === header) refuse(`\`${textOf(node)}\` needs the struct as it is`);
      const { object } = node;
      // Parentheses round a cast stay, as the call's.
      const wrapped = node.first !== object.first;
      editor.rename(
        node.first,
        `${accessor}${wrapped ? "" : "("}${node.first.text}${!wrapped && object.last === object.first ? ")" : ""}`,
      );
      if (!wrapped && object.last !== object.first) editor.rename(object.last, `${object.last.text})`);
    }
  }
  for (const member of type.members) {
    if (/^__\w+offset__$/.test(member.name ?? "")) refuse(`\`${member.name}\` cannot be relative before Python 3.14`);
    addRelativeFlag(editor, type, member);
  }
  editor.remove(unit, header.declaration);
  editor.replace(unit, tokenRange(typedef.name), `${data}`);
  const style = editor.style(unit, item.first.spelling.file);
  editor.insertBelow(unit, item, [
    `typedef PyObject ${name};`,
    `static PyTypeObject *${holder};`,
    "",
    ...functionLines(style, `static inline ${data} *`, `${accessor}(${name} *self)`, [
      `return PyObject_GetTypeData(self, ${holder});`,
    ]),
  ]);
  setMember(editor, model, type, "basicsize", `-(int)sizeof(${data})`);
  keepType(editor, model, type, `${holder}`, limited);
  return "This needs Python 3.12 or later. The type's own `tp_new`, `tp_dealloc` and `tp_traverse` must call the base's.";
}
