// Gives a type that asks for the collector the traverse that it lacks.
import { calleeOf, descendants, isNamed, type RecordDefinition, recordName, type Variable } from "../../../runtime/c";
import { type Field, leavesOf, type Model, ownSlot, pathText, type TypeDefinition } from "../../model";
import type { Editor } from "../editor";
import { appendEntries, insertRow } from "../port/rows";
import { refuse } from "../refusal";
import { functionLines } from "../style";
import { addRow, comesBefore, itemAt } from "../syntax";

export function handleFields(struct: RecordDefinition): readonly Field[] {
  return leavesOf(struct).filter(({ member: { type } }) =>
    isNamed(type.kind === "array" ? type.element : type, "HPyField"),
  );
}

/** A traverse in the type's file that no table lists, and that works on this struct. */
function unlistedTraverse(
  { program }: Model,
  { unit }: TypeDefinition,
  struct: RecordDefinition,
): Variable | undefined {
  const nodes = unit.items.flatMap((item) => descendants(item));
  return unit.globals.find((variable) => {
    if (!isNamed(variable.type, "HPyDef") || !variable.initializer) return false;
    const named = descendants(variable.initializer).flatMap((node) => (node.kind === "name" ? [node.symbol] : []));
    const fn = named.find((symbol) => symbol.kind === "function")?.definition;
    return (
      named.some(({ name }) => name === "HPy_tp_traverse") &&
      !nodes.some((node) => node.kind === "name" && node.symbol === variable) &&
      !!fn &&
      program.nodesOf(fn).some((node) => node.kind === "member" && node.path[0]?.owner === struct)
    );
  });
}

export function addTraverse(editor: Editor, model: Model, type: TypeDefinition, struct: RecordDefinition): undefined {
  const { unit } = type;
  const table = type.tables.find(({ role }) => role === "defines");
  const anchor = table?.list ?? type.list ?? refuse(`the spec of \`${type.label}\` has no initialiser`);
  const existing = unlistedTraverse(model, type, struct);
  if (existing && !comesBefore(unit, existing.token, anchor.first))
    refuse(`\`${existing.name}\` is defined after the table`);
  const name = existing?.name ?? editor.freshName(unit, `${type.label.replace(/\W/g, "_")}_traverse`);
  const lines: string[] = [];
  if (!existing) {
    const visits = handleFields(struct).flatMap(({ path, member: { type: held } }) => {
      const field = `self->${pathText(path)}`;
      if (path.some(({ owner }) => owner.keyword === "union")) refuse(`\`${pathText(path)}\` is in a union`);
      if (held.kind !== "array") return [`HPy_VISIT(&${field});`];
      if (!held.length || type.itemsize?.value) refuse(`the length of \`${pathText(path)}\` is not known`);
      return [`for (size_t i = 0; i < sizeof ${field} / sizeof(HPyField); i++)`, `\tHPy_VISIT(&${field}[i]);`];
    });
    const style = editor.style(unit, anchor.first.spelling.file);
    const head = `${name}_impl(void *object, HPyFunc_visitproc visit, void *arg)`;
    const body = [`${recordName(struct)} *self = object;`, ...visits, "return 0;"];
    lines.push(`HPyDef_SLOT(${name}, HPy_tp_traverse)`, ...functionLines(style, "static int", head, body));
  }
  if (table) addRow(editor, unit, table, `&${name}`);
  else {
    const defines = editor.freshName(unit, name.replace(/(_traverse)?$/, "_defines"));
    lines.push(...(existing ? [] : [""]), `static HPyDef *${defines}[] = { &${name}, NULL };`);
    appendEntries(editor, unit, anchor, [`.defines = ${defines}`]);
  }
  if (lines.length > 0) editor.insertAbove(unit, itemAt(unit, anchor.first), lines);
  return undefined;
}

/** For a C API type with no base of its own; `fields` are its object pointers. */
export function addLegacyTraverse(editor: Editor, model: Model, type: TypeDefinition, fields: readonly Field[]): void {
  const { unit, list } = type;
  const table = type.tables.find(({ role }) => role === "slots")?.list;
  const anchor =
    (type.form === "static" ? list : table) ?? refuse(`the slots of \`${type.label}\` have no initialiser`);
  if (type.bases.length > 0) refuse("it would have to call its base's traverse");
  // Visiting a reference that the object does not own corrupts the collector's counts.
  const dealloc = ownSlot(type, "tp_dealloc")?.definition;
  const releases = (dealloc ? [...model.calls.reachableFrom(dealloc)] : [])
    .flatMap((fn) => model.program.nodesOf(fn))
    .filter((node) => node.kind === "call" && /^Py_(X?DECREF|CLEAR)$/.test(calleeOf(node)?.name ?? ""))
    .flatMap((call) => descendants(call));
  const owned = fields.filter(({ member }) =>
    releases.some((node) => node.kind === "member" && node.path.includes(member)),
  );
  const struct = type.struct?.name ?? "PyObject";
  const name = editor.freshName(unit, `${type.label.replace(/\W/g, "_")}_traverse`);
  const body = [
    ...(type.form === "static" ? [] : ["Py_VISIT(Py_TYPE(self));"]),
    ...owned.map(({ path }) => `Py_VISIT(self->${pathText(path)});`),
    "return 0;",
  ];
  const style = editor.style(unit, anchor.first.spelling.file);
  editor.insertAbove(
    unit,
    itemAt(unit, anchor.first),
    functionLines(style, "static int", `${name}(${struct} *self, visitproc visit, void *arg)`, body),
  );
  const zero = anchor.entries.find(({ member }) => member?.name === "tp_traverse")?.value;
  if (table) insertRow(editor, unit, table, `{Py_tp_traverse, ${name}}`);
  else if (zero) editor.replace(unit, zero, `(traverseproc)${name}`);
  else appendEntries(editor, unit, anchor, [`.tp_traverse = (traverseproc)${name}`]);
}
