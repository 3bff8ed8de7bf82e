// The fix of `global-not-registered`.
import { descendants, type Item, spanOf, type Variable } from "../../../runtime/c";
import type { Fix } from "../../../runtime/report";
import { spanText } from "../../../runtime/report";
import { Bindings } from "../../flow";
import type { Model, ModuleDefinition } from "../../model";
import { buildFix, type Editor } from "../editor";
import { appendEntries, initialisedLines, insertRow, isZero } from "../port/rows";
import { refuse } from "../refusal";
import { comesBefore, itemAt } from "../syntax";
import { declarationsOf, startOfDefinition } from "./declarations";

export interface Unregistered {
  readonly variable: Variable;
  /** The variable, or those of its elements and members that are missing, as C expressions. */
  readonly names: readonly string[];
}

export function registerGlobalsFix(model: Model, module: ModuleDefinition, missing: readonly Unregistered[]): Fix {
  const names = missing.flatMap((each) => each.names);
  const title = `Register ${names.length === 1 ? `\`${names[0]}\`` : `${names.length} globals`} in the module`;
  return buildFix(model.program, { title, safe: true }, (editor) => {
    registerGlobals(editor, model, module, missing);
    return undefined;
  });
}

export function registerGlobals(
  editor: Editor,
  model: Model,
  module: ModuleDefinition,
  missing: readonly Unregistered[],
): void {
  const { unit } = module;
  const definition = module.list ?? refuse("the module's definition is not a plain initialiser");
  const attached = module.tables.find(({ role }) => role === "globals");
  // A table may have been written, and only left out of the definition.
  const stray = attached ? undefined : unit.globals.find((variable) => isTableOfGlobals(model, variable));
  const list = attached?.list ?? (stray?.initializer?.kind === "list" ? stray.initializer : undefined);
  if (attached && !list) refuse("the module's table of globals is not a plain list");
  const anchor = itemAt(unit, (list ?? definition).first);
  const listed = (list?.entries ?? []).map(({ value }) => spanText(spanOf(value)).replace(/\s/g, ""));
  const rows = missing.flatMap(({ names }) => names.map((name) => `&${name}`)).filter((row) => !listed.includes(row));

  const declarations = missing.flatMap(({ variable }) => declareEarly(editor, model, module, variable, anchor));
  let name = stray?.name;
  if (list) {
    const { variable } = attached ?? { variable: stray };
    const length = variable?.type.kind === "array" ? (variable.type.length ?? 0) : 0;
    const fixed = variable && /\[\s*[^\]\s]/.test(spanText(spanOf({ first: variable.token, last: list.first })));
    if (fixed && length < list.entries.length + rows.length) refuse(`\`${variable.name}\` has a fixed length`);
    for (const row of rows) insertRow(editor, unit, list, row);
    if (declarations.length > 0) editor.insertAbove(unit, anchor, declarations);
    if (stray && !comesBefore(unit, stray.token, definition.first))
      refuse(`\`${stray.name}\` is defined after the module`);
  } else {
    name = editor.freshName(
      unit,
      `${module.variable?.name.replace(/_?(module)?_?def(inition)?$/i, "") || "module"}_globals`,
    );
    editor.insertAbove(unit, anchor, [
      ...declarations,
      ...initialisedLines(`static HPyGlobal *${name}[]`, [...rows, "NULL"]),
    ]);
  }
  if (!name) return;
  const entry = definition.entries.find(({ member }) => member?.name === "globals")?.value;
  if (entry && !isZero(entry)) refuse("the module's table of globals is not a plain list");
  if (entry) editor.replace(unit, entry, name);
  else appendEntries(editor, unit, definition, [`.globals = ${name}`]);
}

function isTableOfGlobals(model: Model, variable: Variable): boolean {
  const { type } = variable;
  const row = type.kind === "array" && type.element.kind === "pointer" ? type.element.target : undefined;
  const last = variable.initializer?.kind === "list" ? variable.initializer.entries.at(-1)?.value : undefined;
  const unused = Bindings.of(model).usesOf(variable).length === 0;
  return row?.aliases?.includes("HPyGlobal") === true && last !== undefined && isZero(last) && unused;
}

/** The declarations that the table needs above it to name the variable. */
function declareEarly(
  editor: Editor,
  model: Model,
  { unit }: ModuleDefinition,
  variable: Variable,
  anchor: Item,
): readonly string[] {
  const visible = unit.lookup(variable.name);
  const own = unit.items
    .flatMap((item) => (item.kind === "declaration" ? item.declarators : []))
    .find(({ symbol }) => symbol.kind === "variable" && model.program.variable(symbol) === variable);
  if (own && comesBefore(unit, own.name, anchor.first)) return [];
  if (variable.type.kind === "array" || !(variable.type.kind === "record" && variable.type.record.builtin))
    refuse(`\`${variable.name}\` is not declared before the module's table`);
  if (variable.linkage === "external") return [`extern HPyGlobal ${variable.name};`];
  if (model.program.unitOfGlobal(variable) !== unit) refuse(`\`${variable.name}\` is private to another file`);
  if (variable.linkage === "internal") return [`static HPyGlobal ${variable.name};`];

  // A static local moves out, to stand above its function.
  const [declared] = declarationsOf(model, variable);
  const fn = unit.functions.find(({ body }) => descendants(body).some((node) => node === declared?.whole));
  const twins = unit.globals.filter(({ name }) => name === variable.name);
  if (!declared || !fn || declared.items.length > 1 || visible || twins.length > 1)
    refuse(`\`${variable.name}\` cannot be moved out of its function`);
  editor.remove(unit, declared.whole);
  const line = `static HPyGlobal ${variable.name};`;
  if (comesBefore(unit, anchor.first, fn.first)) return [line];
  editor.insertAbove(unit, startOfDefinition(unit, fn), [line]);
  return [];
}
