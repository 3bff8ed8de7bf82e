// Clears up after the steps that rewrite a function.
import {
  type Block,
  type CSymbol,
  constantValue,
  descendants,
  type FunctionDefinition,
  isNamed,
  type Node,
  spanOf,
  textOf,
  tokenRange,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import type { Editor } from "../editor";
import { commentsIn, indentationAt } from "../style";
import { removeStatements } from "../syntax";

const LONGEST_LINE = 120;

/** What a dropped release left of `if (x) Py_DECREF(x);`. */
export function removeEmptyBranches(editor: Editor, fn: FunctionDefinition): void {
  const empty = descendants(fn.body).flatMap((node) =>
    node.kind === "if" &&
    !node.whenFalse &&
    node.whenTrue.kind === "block" &&
    node.whenTrue.statements.length === 0 &&
    isNullTest(node.condition)
      ? [node]
      : [],
  );
  if (empty.length > 0) removeStatements(editor, fn, empty);
}

function isNullTest(condition: Node): boolean {
  return descendants(condition).every(
    (node) =>
      node.kind !== "assignment" &&
      node.kind !== "increment" &&
      (node.kind !== "call" || node.first.text === "HPy_IsNull"),
  );
}

/** A macro that was written out needs its `do { … } while (0)` no more. */
export function unwrapMacroBodies(editor: Editor, fn: FunctionDefinition): void {
  const isWrapper = (node: Node): boolean =>
    node.kind === "do" &&
    !node.first.expansion &&
    constantValue(node.condition) === 0n &&
    node.body.kind === "block" &&
    node.body.statements.length === 1 &&
    !/[\r\n]|\/[*/]/.test(spanText(spanOf(node))) &&
    !descendants(node.body).some(({ kind }) => ["break", "continue", "declaration"].includes(kind));
  for (const block of descendants(fn.body, (node) => !isWrapper(node)).filter((node) => node.kind === "block")) {
    for (const statement of block.statements) {
      const [inner] =
        statement.kind === "do" && statement.body.kind === "block" && isWrapper(statement)
          ? statement.body.statements
          : [];
      if (inner) editor.replaceSpan(spanOf(statement), spanText(spanOf(inner)));
    }
  }
}

/** The handles that nothing mentions any more. */
export function removeUnusedHandles(editor: Editor, fn: FunctionDefinition): void {
  const nodes = descendants(fn.body);
  const used = new Set<CSymbol>(nodes.flatMap((node) => (node.kind === "name" ? [node.symbol] : [])));
  const unit = editor.program.unitOf(fn);
  for (const declaration of nodes.filter((node) => node.kind === "declaration")) {
    const { declarators } = declaration;
    const kept = declarators.filter(
      ({ symbol, type, initializer }) =>
        used.has(symbol) || !isNamed(type, "HPy") || (initializer && initializer.kind !== "compound-literal"),
    );
    if (kept.length === declarators.length) continue;
    if (kept.length === 0) editor.remove(unit, declaration);
    else
      editor.replace(
        unit,
        declaration,
        `HPy ${kept.map(({ first, last, initializer }) => textOf({ first, last: initializer?.last ?? last })).join(", ")};`,
      );
  }
}

/** Breaks up the blocks that were written on one line and have outgrown it, and drops a blank line that opens the body. */
export function mendLayout(editor: Editor, fn: FunctionDefinition): void {
  const { file, end } = spanOf(tokenRange(fn.body.first));
  const { newline, indent } = editor.style(editor.program.unitOf(fn), file);
  const blank = /^[ \t]*(?:\r\n?|\n)((?:[ \t]*(?:\r\n?|\n))+)/.exec(file.text.slice(end, end + 200));
  if (blank?.[1])
    editor.replaceSpan({ file, start: end + blank[0].length - blank[1].length, end: end + blank[0].length }, "");

  const isCrowded = (node: Node): node is Block => {
    if (node.kind !== "block" || node.first.expansion || node.statements.length < 2) return false;
    const span = spanOf(node);
    const { line } = file.position(span.start);
    const text = file.text.slice(span.start, span.end);
    return !/[\r\n]/.test(text) && commentsIn(text).length === 0 && file.lineText(line).length > LONGEST_LINE;
  };
  for (const block of descendants(fn.body, (node) => !isCrowded(node)).filter(isCrowded)) {
    const margin = indentationAt(file, spanOf(block).start);
    const spans = [tokenRange(block.first), ...block.statements, tokenRange(block.last)].map(spanOf);
    for (const [at, { start }] of spans.entries()) {
      const previous = spans[at - 1];
      if (previous && previous.end <= start)
        editor.replaceSpan(
          { file, start: previous.end, end: start },
          newline + margin + (at < spans.length - 1 ? indent : ""),
        );
    }
  }
}
