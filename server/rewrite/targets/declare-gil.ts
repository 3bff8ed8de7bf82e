// Says that a module runs without the GIL, under a guard that keeps it building on every version.
import { type Statement, spanOf, textOf, withoutCasts } from "../../../runtime/c";
import type { Span } from "../../../runtime/report";
import { Bindings, variableOf } from "../../flow";
import type { Model, ModuleDefinition } from "../../model";
import type { Editor } from "../editor";
import { appendEntries } from "../port/rows";
import { refuse } from "../refusal";
import { indentationAt, layOut, lineStart, startsLine } from "../style";
import { itemAt } from "../syntax";
import { sourceOf } from "../usage";

const ROW = "{Py_mod_gil, Py_MOD_GIL_NOT_USED},";

/** Puts lines under `#ifdef` above the code that starts at a span, on a line of its own. */
function insertGuarded(
  editor: Editor,
  { unit }: ModuleDefinition,
  at: Span,
  macro: string,
  lines: readonly string[],
): void {
  const style = editor.style(unit, at.file);
  const ownLine = startsLine(at);
  const margin = indentationAt(at.file, at.start) + (ownLine ? "" : style.indent);
  const text = `#ifdef ${macro}${style.newline}${layOut(style, lines, margin)}#endif${style.newline}`;
  if (ownLine) editor.insert(at.file, lineStart(at.file, at.start), text);
  else
    editor.replaceSpan(
      { ...at, start: at.file.text.slice(0, at.start).trimEnd().length, end: at.start },
      style.newline + text + margin,
    );
}

function addSlot(editor: Editor, module: ModuleDefinition): void {
  const { unit, list, variable } = module;
  const table = module.tables.find(({ role }) => role === "slots");
  if (table) {
    const terminator = table.terminated ? table.list?.entries.at(-1)?.value : undefined;
    if (!terminator) refuse("the module's slots are not a plain list with an end");
    insertGuarded(editor, module, editor.span(unit, terminator), "Py_mod_gil", [ROW]);
    return;
  }
  if (!list || !variable) refuse("the module's definition is not a plain initialiser");
  const name = editor.freshName(
    unit,
    `${variable.name.replace(/_?(?:module_?)?def(?:inition)?$/i, "") || "module"}_slots`,
  );
  const rows = ["#ifdef Py_mod_gil", `\t${ROW}`, "#endif", "\t{0, NULL}"];
  editor.insertAbove(unit, itemAt(unit, variable.token), [`static PyModuleDef_Slot ${name}[] = {`, ...rows, "};"]);
  const empty = list.entries.find(({ member }) => member?.name === "m_slots")?.value;
  if (empty) editor.replace(unit, empty, name);
  else appendEntries(editor, unit, list, [`.m_slots = ${name}`]);
}

function addCall(editor: Editor, model: Model, module: ModuleDefinition): void {
  const { unit, creation } = module;
  if (!creation) refuse("the call that creates the module was not found");
  const { call, function: fn } = creation;
  const bindings = Bindings.of(model);
  const around = bindings.ancestorsOf({ node: call, fn });
  const block = around.find((node) => node.kind === "block");
  const statement = around[around.indexOf(block ?? call) - 1] as Statement | undefined;
  if (block?.kind !== "block" || !statement) refuse("the module is not created in a statement of its own");
  const declare = (name: string): string => `PyUnstable_Module_SetGIL(${name}, Py_MOD_GIL_NOT_USED);`;
  if (statement.kind === "return" && statement.value && withoutCasts(statement.value) === call) {
    const name =
      fn.parameters.some((each) => each.name === "module") || unit.lookup("module")
        ? editor.freshName(unit, "created")
        : "module";
    const span = editor.span(unit, statement);
    const style = editor.style(unit, span.file);
    const margin = startsLine(span) ? indentationAt(span.file, span.start) : style.indent;
    const code = (...lines: string[]): string => layOut(style, lines, margin);
    const made = code(`PyObject *${name} = ${sourceOf(editor, unit, call)};`);
    const guarded = `#ifdef Py_GIL_DISABLED${style.newline}${code(`if (${name} != NULL)`, `\t${declare(name)}`)}#endif${style.newline}`;
    editor.replaceSpan(span, (made + guarded + code(`return ${name};`)).trim());
    return;
  }
  const user = bindings.userOf({ node: call, fn });
  const holder =
    user?.kind === "declaration"
      ? user.declarators.find(
          ({ initializer }) => initializer && initializer.kind !== "list" && withoutCasts(initializer) === call,
        )?.name.text
      : user?.kind === "assignment" && variableOf(user.target) && textOf(user.target);
  const rest = block.statements
    .slice(block.statements.indexOf(statement) + 1)
    .filter(({ kind }) => kind !== "declaration");
  const [next, afterTest] = rest;
  if (!holder || !next) refuse("the new module is not plainly stored");
  const testsIt = (test: Statement): boolean =>
    test.kind === "if" &&
    !test.whenFalse &&
    new RegExp(`^(?:!\\s*${holder}|${holder}\\s*==\\s*NULL)$`).test(textOf(test.condition));
  const isChecked = statement.kind === "if" || (testsIt(next) && afterTest !== undefined);
  const before = testsIt(next) && afterTest ? afterTest : next;
  const lines = isChecked ? [declare(holder)] : [`if (${holder} != NULL)`, `\t${declare(holder)}`];
  insertGuarded(editor, module, spanOf(before), "Py_GIL_DISABLED", lines);
}

export function declareGil(editor: Editor, model: Model, module: ModuleDefinition): void {
  if (module.form === "single-phase") addCall(editor, model, module);
  else addSlot(editor, module);
}
