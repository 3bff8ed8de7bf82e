// Edits of statements, tables and the order of items.
import {
  type CSymbol,
  calleeOf,
  childrenOf,
  constantValue,
  descendants,
  type Expression,
  type FunctionDefinition,
  type InitializerList,
  type Item,
  isEvaluated,
  type Node,
  type Statement,
  spanOf,
  type Token,
  type TranslationUnit,
  textOf,
  type Variable,
  withoutCasts,
} from "../../runtime/c";
import type { Table } from "../model";
import type { Editor } from "./editor";
import { refuse } from "./refusal";
import { indentationAt, layOut, lineStart, startOfCommentsAbove, startsLine } from "./style";

const PURE_CALLS = new Set(["HPy_IsNull", "HPyField_IsNull", "Py_TYPE", "Py_SIZE", "__builtin_expect"]);

/** Whether running the code changes nothing. */
export function isPure(root: Node): boolean {
  return descendants(root, isEvaluated).every((node) =>
    node.kind === "call"
      ? PURE_CALLS.has(calleeOf(node)?.name ?? "")
      : node.kind !== "assignment" && node.kind !== "increment",
  );
}

/** The locals and parameters that the code names. */
export function localsIn(root: Node): ReadonlySet<Variable> {
  const named = descendants(root).flatMap((node) =>
    node.kind === "name" && node.symbol.kind === "variable" ? [node.symbol] : [],
  );
  return new Set(named.filter((variable) => variable.linkage === "none"));
}

export function parentsIn(fn: FunctionDefinition): ReadonlyMap<Node, Node> {
  return new Map(descendants(fn.body).flatMap((parent) => childrenOf(parent).map((child) => [child, parent] as const)));
}

/** The statement that does nothing but evaluate the expression, and perhaps keep its result in a local. */
export function statementOf(fn: FunctionDefinition, expression: Expression): Statement | undefined {
  for (const node of descendants(fn.body)) {
    const [only, another] = node.kind === "declaration" ? node.declarators : [];
    if (node.kind === "declaration" && !another && only?.initializer === expression) return node;
    if (node.kind !== "expression") continue;
    const value = withoutCasts(node.expression);
    const stored = value.kind === "assignment" && value.target.kind === "name" ? withoutCasts(value.value) : undefined;
    if (value === expression || stored === expression) return node;
  }
  return undefined;
}

/**
 * Deletes statements, with the `if`s and loops that they leave empty and the locals that they leave unused. Those in
 * `gone` have been cut out by the caller.
 */
export function removeStatements(
  editor: Editor,
  fn: FunctionDefinition,
  statements: readonly Statement[],
  gone: readonly Statement[] = [],
): void {
  const unit = editor.program.unitOf(fn);
  const parents = parentsIn(fn);
  const dead = new Set<Node>([...statements, ...gone]);
  const usedBefore = localsIn(fn.body);
  const alive = (): readonly Node[] =>
    descendants(fn.body, (node) => !dead.has(node)).filter((node) => !dead.has(node));
  for (let size = -1; size !== dead.size; ) {
    size = dead.size;
    const nodes = alive();
    const used = new Set(nodes.flatMap((node) => (node.kind === "name" ? [node.symbol] : [])));
    for (const node of nodes) {
      const symbols = node.kind === "declaration" ? node.declarators.map(({ symbol }) => symbol) : [];
      const orphaned =
        symbols.length > 0 &&
        symbols.every((symbol) => symbol.kind === "variable" && usedBefore.has(symbol) && !used.has(symbol));
      if (orphaned ? parents.get(node)?.kind === "block" && isPure(node) : node !== fn.body && isEmptied(node, dead))
        dead.add(node);
    }
  }
  const stillUsed = new Set<CSymbol>(alive().flatMap((node) => (node.kind === "name" ? [node.symbol] : [])));
  for (const node of descendants(fn.body, (inner) => !dead.has(inner))) {
    if (!dead.has(node)) continue;
    const needed =
      node.kind === "declaration" ? node.declarators.find(({ symbol }) => stillUsed.has(symbol)) : undefined;
    if (needed) refuse(`\`${needed.name.text}\` is still used by code that stays in \`${fn.symbol.name}\``);
    if (gone.some((statement) => statement === node)) continue;
    if (parents.get(node)?.kind === "block") editor.remove(unit, node);
    else editor.replace(unit, node, "{}");
  }
}

function isEmptied(node: Node, dead: ReadonlySet<Node>): boolean {
  switch (node.kind) {
    case "block":
      return (
        node.statements.some((inner) => dead.has(inner)) &&
        node.statements.every((inner) => dead.has(inner) || inner.kind === "empty")
      );
    case "if":
      return dead.has(node.whenTrue) && (!node.whenFalse || dead.has(node.whenFalse)) && isPure(node.condition);
    case "do":
      return dead.has(node.body) && constantValue(node.condition) === 0n;
    case "for":
      return (
        dead.has(node.body) &&
        node.setup?.kind === "declaration" &&
        node.step?.kind === "increment" &&
        node.step.operand.kind === "name"
      );
    default:
      return false;
  }
}

export function comesBefore(unit: TranslationUnit, earlier: Token, later: Token): boolean {
  return unit.tokens.indexOf(earlier) < unit.tokens.indexOf(later);
}

/** The top-level declaration or function that holds a token. */
export function itemAt(unit: TranslationUnit, token: Token): Item {
  const position = unit.tokens.indexOf(token);
  let cursor = 0;
  for (const item of unit.items) {
    cursor = Math.max(cursor, unit.tokens.indexOf(item.last, cursor));
    if (position >= 0 && cursor >= position) return item;
  }
  return refuse(`\`${token.text}\` is not written in \`${unit.main.path}\` or its headers`);
}

/** Adds a last row to a table, before its terminator, laid out as the others are. Returns the table's braces. */
export function addRow(editor: Editor, unit: TranslationUnit, table: Table | undefined, row: string): InitializerList {
  const { list, variable } = table ?? {};
  const terminator = table?.terminated ? list?.entries.at(-1)?.value : undefined;
  if (!list || !terminator || terminator.kind === "list" || constantValue(terminator) !== 0n) {
    refuse(`the table${variable ? ` \`${variable.name}\`` : ""} is not a plain list that ends in \`NULL\``);
  }
  if (variable && /\[\s*[^\]\s][^\]]*\]\s*=/.test(textOf({ first: variable.token, last: list.first }))) {
    refuse(`\`${variable.name}\` has a fixed length`);
  }
  const span = editor.span(unit, terminator);
  const { file, start } = span;
  if (startsLine(span)) {
    const text = layOut(editor.style(unit, file), [`${row},`], indentationAt(file, start));
    editor.insert(file, startOfCommentsAbove(file, lineStart(file, start)), text);
  } else editor.insert(file, spanOf(terminator).start, `${row}, `);
  return list;
}

/** Refuses unless the whole of each function was understood. */
export function requireParsed(functions: Iterable<FunctionDefinition>): void {
  for (const fn of functions)
    if (fn.errors.length > 0) refuse(`\`${fn.symbol.name}\` has code that was not understood`);
}
