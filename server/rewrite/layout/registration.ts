// Moves a base or a slot function to where it belongs.
import { calleeOf, constantNumber, type Initializer, type InitializerList, textOf } from "../../../runtime/c";
import type { Model, Slot, TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { appendEntries, entryOf, initialisedLines, removeEntry, removeRow } from "../port/rows";
import { refuse } from "../refusal";
import { comesBefore, itemAt } from "../syntax";
import { unitWith } from "./spec";

export interface BaseRow {
  readonly row: InitializerList;
  /** The tuple has this base already. */
  readonly listed: boolean;
  /** The row comes before the tuple's. */
  readonly first: boolean;
}

/** Takes the `Base` rows out of a parameter table, and adds their types to the tuple that holds `item`. */
export function mergeBases(editor: Editor, type: TypeDefinition, rows: readonly BaseRow[], item: Initializer): void {
  const unit = unitWith(editor, item.first);
  for (const { row } of rows) removeRow(editor, unitWith(editor, row.first), row, "the base");
  const moved = rows.filter(({ listed }) => !listed);
  if (moved.length === 0) return;
  const nodes = type.creation ? editor.program.nodesOf(type.creation.function) : [];
  const pack = nodes.find(
    (node) =>
      node.kind === "call" &&
      calleeOf(node)?.name === "HPyTuple_Pack" &&
      node.arguments.some((argument) => argument === item),
  );
  const count = pack?.kind === "call" ? pack.arguments[1] : undefined;
  const length = count && constantNumber(count);
  if (!pack || !count || length === undefined) refuse("the tuple is not made by `HPyTuple_Pack` in the same function");
  const texts = (first: boolean): readonly string[] =>
    moved
      .filter((base) => base.first === first)
      .map(({ row }) => {
        const object = entryOf(row, "object") ?? refuse("a base is null");
        const variable = object.kind === "name" && object.symbol.kind === "variable" ? object.symbol : undefined;
        const ready = variable
          ? (variable.initializer || variable.storage === "parameter") && comesBefore(unit, variable.token, pack.first)
          : object.kind === "member";
        return ready ? textOf(object) : refuse(`\`${textOf(object)}\` may not exist yet where the tuple is made`);
      });
  editor.replace(unit, count, [length + moved.length, ...texts(true)].join(", "));
  const { file, end } = editor.span(unit, pack);
  editor.insert(
    file,
    end - 1,
    texts(false)
      .map((text) => `, ${text}`)
      .join(""),
  );
}

const SUITES: Readonly<Record<string, readonly [string, string]>> = {
  sq: ["tp_as_sequence", "PySequenceMethods"],
  mp: ["tp_as_mapping", "PyMappingMethods"],
};

/** Registers a static type's slot function under another slot, in a new suite if the type has none for it. */
export function moveStaticSlot(editor: Editor, model: Model, slot: Slot, name: string): void {
  const type = model.types.find(({ slots }) => slots.includes(slot));
  const { list, symbol, node } = slot;
  if (!type?.list || !symbol || !list?.entries.some(({ value }) => value === node))
    refuse("it is not registered in an initialiser");
  if (type.slots.some((other) => other.name === name)) refuse(`\`${type.label}\` has a \`${name}\` already`);
  const { unit } = type;
  const entry = `.${name} = (${SLOT_TYPES[name]})${symbol.name}`;
  removeEntry(editor, unit, list, node);
  const [member, struct] = SUITES[name.slice(0, 2)] ?? [];
  const pointer = member && entryOf(type.list, member);
  const suite =
    pointer && pointer.kind === "address" && pointer.operand.kind === "name" ? pointer.operand.symbol : undefined;
  const target = member ? (suite?.kind === "variable" ? suite.initializer : undefined) : type.list;
  const fill = (within: InitializerList, key: string, text: string): void => {
    const zero = within.entries.find((other) => other.member?.name === key)?.value;
    if (zero) editor.replace(unit, zero, text.replace(/^.*? = /, ""));
    else appendEntries(editor, unit, within, [text]);
  };
  if (target?.kind === "list") fill(target, name, entry);
  else if (pointer || !member) refuse(`the \`${member}\` of \`${type.label}\` is not a plain struct`);
  else {
    const variable = editor.freshName(unit, `${type.label.replace(/\W/g, "_")}${member.slice(2)}`);
    editor.insertAbove(unit, itemAt(unit, type.list.first), initialisedLines(`static ${struct} ${variable}`, [entry]));
    fill(type.list, member, `.${member} = &${variable}`);
  }
}

const SLOT_TYPES: Readonly<Record<string, string>> = {
  sq_item: "ssizeargfunc",
  sq_ass_item: "ssizeobjargproc",
  mp_subscript: "binaryfunc",
  mp_ass_subscript: "objobjargproc",
  tp_getattr: "getattrfunc",
  tp_getattro: "getattrofunc",
  tp_setattr: "setattrfunc",
  tp_setattro: "setattrofunc",
};
