// Keeps something open from one statement to a later one, and closes it on every way out.
import {
  type Block,
  descendants,
  type FunctionDefinition,
  type Node,
  type Statement,
  spanOf,
  textOf,
  typeText,
  type Variable,
} from "../../../runtime/c";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { endsLine, indentationAt, layOut, lineEnd } from "../style";
import { localsIn, parentsIn } from "../syntax";

/** The statement that holds a node and stands in a block. */
export function statementAround(
  fn: FunctionDefinition,
  node: Node,
): { readonly block: Block; readonly statement: Statement } {
  const parents = parentsIn(fn);
  for (let inner = node, outer = parents.get(node); outer; inner = outer, outer = parents.get(outer)) {
    const child = inner;
    const statement = outer.kind === "block" ? outer.statements.find((one) => one === child) : undefined;
    if (outer.kind === "block" && statement) return { block: outer, statement };
  }
  return refuse(`\`${textOf(node)}\` is not in a statement of \`${fn.symbol.name}\``);
}

export function insertAfter(
  editor: Editor,
  fn: FunctionDefinition,
  statement: Statement,
  lines: readonly string[],
): void {
  const unit = editor.program.unitOf(fn);
  const span = editor.span(unit, statement);
  const { file } = span;
  if (!endsLine(span)) editor.insert(file, span.end, ` ${lines.map((line) => line.trim()).join(" ")}`);
  else
    editor.insert(
      file,
      lineEnd(file, span.end),
      layOut(editor.style(unit, file), lines, indentationAt(file, span.start)),
    );
}

/** A name that nothing in the function, and nothing at file scope, has. */
export function localName(editor: Editor, fn: FunctionDefinition, wanted: string): string {
  const unit = editor.program.unitOf(fn);
  const { file, start, end } = spanOf(fn);
  const taken = (name: string): boolean =>
    new RegExp(`\\b${name}\\b`).test(file.text.slice(start, end)) || !!unit.lookup(name) || !!unit.macro(name);
  let name = wanted;
  for (let count = 2; taken(name); count++) name = `${wanted}${count}`;
  return name;
}

/** The statements of a block from `first` to the last that names one of the variables. */
export function statementsUsing(block: Block, first: Statement, variables: readonly Variable[]): readonly Statement[] {
  const rest = block.statements.slice(block.statements.indexOf(first));
  const last = rest.findLastIndex((statement) => variables.some((variable) => localsIn(statement).has(variable)));
  return rest.slice(0, Math.max(last, 0) + 1);
}

/** Runs `close` after the statements, and before each `return` among them: after its value, if `needs` says so. */
export function closeAfter(
  editor: Editor,
  fn: FunctionDefinition,
  statements: readonly Statement[],
  close: string,
  needs: (node: Node) => boolean,
): void {
  const unit = editor.program.unitOf(fn);
  const parents = parentsIn(fn);
  const nodes = statements.flatMap((statement) => descendants(statement));
  const loops = nodes.filter(({ kind }) => kind === "for" || kind === "while" || kind === "do" || kind === "switch");
  const looped = new Set(loops.flatMap((loop) => descendants(loop)));
  const jump = nodes.find(
    (node) =>
      node.kind === "goto" ||
      node.kind === "label" ||
      ((node.kind === "break" || node.kind === "continue") && !looped.has(node)),
  );
  if (jump) refuse(`\`${jump.first.text}\` would bypass \`${close}\``);

  for (const node of nodes) {
    if (node.kind !== "return") continue;
    const span = editor.span(unit, node);
    const { file } = span;
    const { newline, indent } = editor.style(unit, file);
    const inBlock = parents.get(node)?.kind === "block";
    const ownLine =
      file.text.slice(0, span.start).trimEnd().length < span.start - indentationAt(file, span.start).length;
    const margin = indentationAt(file, span.start);
    const gap = ownLine ? newline + margin : " ";
    if (!inBlock) {
      const before = unit.tokens[unit.tokens.indexOf(node.first) - 1] ?? node.first;
      editor.insert(file, editor.span(unit, { first: before, last: before }).end, " {");
    }
    if (node.value && descendants(node.value).some(needs)) {
      const result = localName(editor, fn, "result");
      editor.replace(unit, { first: node.first, last: node.first }, `${typeText(fn.type.result, result)} =`);
      editor.insert(file, span.end, `${gap}${close}${gap}return ${result};`);
    } else editor.insert(file, span.start, close + gap);
    const outdented = newline + margin.slice(0, Math.max(0, margin.length - indent.length));
    if (!inBlock) editor.insert(file, span.end, `${ownLine ? outdented : " "}}`);
  }
  const last = statements.at(-1);
  if (last && last.kind !== "return") insertAfter(editor, fn, last, [close]);
}
