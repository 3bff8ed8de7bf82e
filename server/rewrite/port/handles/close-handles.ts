// Writes the `HPy_Dup` and `HPy_Close` calls that a translated function needs.
import {
  calleeOf,
  descendants,
  type FunctionDefinition,
  type Node,
  type Return,
  type Statement,
  spanOf,
  tokenRange,
  typeText,
  unqualified,
  type Variable,
} from "../../../../runtime/c";
import { spanText } from "../../../../runtime/report";
import { applyEdits, type Editor } from "../../editor";
import { refuse } from "../../refusal";
import { comesBefore } from "../../syntax";
import { LocalNames } from "../naming";
import type { UnitIndex } from "../references";
import { StatementEdits } from "../statement-edits";
import type { Point } from "./graph";
import { isHandle, releaserOf } from "./lifetimes";
import { decideOwnership } from "./ownership";

export function closeHandles(
  editor: Editor,
  index: UnitIndex,
  fn: FunctionDefinition,
  context: string,
  replaceHandle: string,
): void {
  const { unit } = index;
  const { closes, duplicated, droppedReleases, keptReleases, replacing, adoptions, nulled } = decideOwnership(
    fn,
    index,
  );
  const edits = new StatementEdits(editor, index, fn);
  const names = new LocalNames(index, fn);
  const reset = (variable: Variable): readonly string[] =>
    nulled.has(variable) ? [`${variable.name} = HPy_NULL;`] : [];
  const closing = (point: Point, variables: readonly Variable[]): readonly string[] =>
    variables.flatMap((variable) => {
      requireVisible(index, variable, point.statement);
      const releaser = releaserOf(variable);
      const isLast = point.role === "exit" || point.statement.kind === "return";
      return [
        releaser === "free" ? `free(${variable.name});` : `${releaser}(${context}, ${variable.name});`,
        ...(isLast ? [] : reset(variable)),
      ];
    });
  const duplicatesIn = (root: Node): readonly { start: number; end: number; text: string }[] =>
    descendants(root)
      .filter((node) => [...duplicated].some((each) => each === node))
      .flatMap((node) => {
        duplicated.delete(node as never);
        const { start, end } = editor.span(unit, node);
        return [
          { start, end: start, text: `HPy_Dup(${context}, ` },
          { start: end, end, text: ")" },
        ];
      });

  /** The result is computed first, as it may use what is closed. */
  const closeAfterResult = (statement: Return, lines: readonly string[]): void => {
    const { value } = statement;
    const isPlain = value?.kind === "name" && !duplicated.has(value);
    if (!value || isPlain) {
      edits.before(statement, lines);
      return;
    }
    const span = editor.span(unit, value);
    const inserts = duplicatesIn(value).map((edit) => ({
      ...edit,
      start: edit.start - span.start,
      end: edit.end - span.start,
    }));
    const result = names.fresh("result", statement);
    const declared = typeText(unqualified(fn.type.result), result);
    edits.replace(statement, [`${declared} = ${applyEdits(spanText(span), inserts)};`, ...lines, `return ${result};`]);
  };

  for (const [statement, variables] of adoptions) {
    const lines = variables.map(({ name }) => `${name} = HPy_Dup(${context}, ${name});`);
    if (statement) edits.after(statement, lines);
    else if (lines.length > 0) editor.prepend(unit, fn.body, fn.body.statements[0], lines);
  }
  const replacedInline = new Map<Node, Variable>();
  for (const { node, variable, value } of replacing) {
    const statement = index.parentOf(node);
    if (statement?.kind !== "expression" || index.parentOf(statement)?.kind === "for") {
      replacedInline.set(value, variable);
      continue;
    }
    const old = names.fresh(`old_${variable.name}`, statement);
    edits.before(statement, [`HPy ${old} = ${variable.name};`]);
    edits.after(statement, [`HPy_Close(${context}, ${old});`]);
  }
  for (const statement of droppedReleases) edits.replace(statement, []);
  for (const [statement, variable] of keptReleases) {
    if (!isOverwrittenOrLeft(index, statement, variable)) edits.after(statement, reset(variable));
  }
  for (const [point, variables] of closes) {
    const { role, statement } = point;
    const lines = closing(point, variables);
    if (role === "exit" && statement.kind === "return") closeAfterResult(statement, lines);
    else if (role === "next" || role === "exit" || (role === "repeat" && statement.kind !== "continue"))
      edits.after(unlabelled(statement), lines);
    else edits.before(statement, lines);
  }
  const { file } = spanOf(fn);
  for (const [value, { name }] of replacedInline)
    editor.insert(file, editor.span(unit, value).start, `${replaceHandle}(${context}, ${name}, `);
  for (const { start, text } of duplicatesIn(fn.body)) editor.insert(file, start, text);
  for (const value of replacedInline.keys()) editor.insert(file, editor.span(unit, value).end, ")");
  for (const declaration of descendants(fn.body).filter((node) => node.kind === "declaration")) {
    for (const { symbol, initializer, name } of declaration.declarators) {
      if (symbol.kind === "variable" && nulled.has(symbol) && !initializer && isHandle(symbol.type))
        editor.insert(file, editor.span(unit, tokenRange(name)).end, " = HPy_NULL");
    }
  }
  edits.finish();
}

function unlabelled(statement: Statement): Statement {
  return statement.kind === "label" || statement.kind === "case" ? unlabelled(statement.statement) : statement;
}

/** Whether, after more releases, the block assigns the variable or returns. */
function isOverwrittenOrLeft(index: UnitIndex, release: Statement, variable: Variable): boolean {
  const block = index.ancestorsOf(release).find(({ kind }) => kind !== "label" && kind !== "case");
  if (block?.kind !== "block") return false;
  const next = block.statements.slice(block.statements.findIndex(({ last }) => last === release.last) + 1)[0];
  const expression = next?.kind === "expression" ? next.expression : undefined;
  if (expression?.kind === "call" && calleeOf(expression)?.name === "HPy_Close") return false;
  return (
    expression?.kind === "assignment" && expression.target.kind === "name" && expression.target.symbol === variable
  );
}

function requireVisible(index: UnitIndex, variable: Variable, statement: Statement): void {
  const inner = unlabelled(statement);
  for (const scope of index.ancestorsOf(inner)) {
    const declarations =
      scope.kind === "block" ? scope.statements : scope.kind === "for" && scope.setup ? [scope.setup] : [];
    const found = declarations
      .map(unlabelled)
      .flatMap((each) => (each.kind === "declaration" ? each.declarators : []))
      .find(({ name }) => name.text === variable.name && !comesBefore(index.unit, inner.last, name));
    if (found?.symbol === variable) return;
    if (found) refuse(`\`${variable.name}\` must be closed where another variable hides it`);
  }
  if (variable.storage !== "parameter") refuse(`what was read from \`${variable.name}\` would outlive its handle`);
}
