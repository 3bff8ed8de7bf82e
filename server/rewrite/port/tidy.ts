// Clears up after the steps that rewrite a function.
import {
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
import { commentsIn, indentationAt, startsLine } from "../style";
import { removeStatements } from "../syntax";
import type { UnitIndex } from "./references";

const LONGEST_LINE = 120;
const DEEPEST_HANG = 8;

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
    node.body.statements.length > 0 &&
    !/\/[*/]|^[ \t]*#/m.test(spanText(spanOf(node))) &&
    !descendants(node.body).some(({ kind }) => ["break", "continue", "declaration"].includes(kind));
  for (const block of descendants(fn.body, (node) => !isWrapper(node)).filter((node) => node.kind === "block")) {
    for (const [position, statement] of block.statements.entries()) {
      const inner =
        statement.kind === "do" && statement.body.kind === "block" && isWrapper(statement)
          ? statement.body.statements
          : [];
      const [first, last] = [inner[0], inner.at(-1)];
      const [span, next] = [spanOf(statement), block.statements[position + 1]];
      // The use had a semicolon of its own, beside the macro's.
      const stray =
        next?.kind === "empty" && !next.first.expansion && spanOf(next).start === span.end ? spanOf(next) : undefined;
      if (stray) editor.replaceSpan(stray, "");
      if (!first || !last) continue;
      const text = spanOf({ first: first.first, last: last.last });
      const [from, to] = [text, span].map(({ file, start }) => indentationAt(file, start));
      editor.replaceSpan(span, spanText(text).replace(new RegExp(`(?<=[\r\n])${from}`, "g"), to ?? ""));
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

  const isCrowded = (node: Node): boolean => {
    if (node.kind !== "block" || node.first.expansion || node.statements.length < 2) return false;
    const span = spanOf(node);
    const { line } = file.position(span.start);
    const text = file.text.slice(span.start, span.end);
    return !/[\r\n]/.test(text) && commentsIn(text).length === 0 && file.lineText(line).length > LONGEST_LINE;
  };
  const blocks = descendants(fn.body, (node) => !isCrowded(node)).filter((node) => node.kind === "block");
  for (const { statements } of blocks.filter((block) => !isCrowded(block) && !block.first.expansion)) {
    const spans = statements.map(spanOf);
    for (const [at, { start }] of spans.entries()) {
      const gap = { file, start: spans[at - 1]?.end ?? start, end: start };
      if (/^[ \t]+$/.test(spanText(gap)) && file.lineText(file.position(start).line).length > LONGEST_LINE)
        editor.replaceSpan(gap, newline + indentationAt(file, start));
    }
  }
  for (const block of blocks.filter(isCrowded)) {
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

/** Arguments and parameters that stood under the first of their list stand under it again. */
export function realignLists(editor: Editor, index: UnitIndex, fn: FunctionDefinition): void {
  const headers = [fn, ...index.declarationsOf(fn.symbol).map(({ declarator }) => declarator)].map(({ type }) =>
    type.kind === "function" ? type.parameters.flatMap(({ range }) => range ?? []) : [],
  );
  const calls = descendants(fn.body).flatMap((node) =>
    node.kind === "call" && !node.first.expansion ? [node.arguments] : [],
  );
  for (const list of [...headers, ...calls]) {
    const [first, ...others] = list.map(spanOf);
    if (!first || startsLine(first) || [first, ...others].some((span) => /[\r\n]/.test(spanText(span)))) continue;
    const { file } = first;
    const margin = indentationAt(file, first.start);
    const column = file.position(first.start).column - 1;
    for (const { start } of others.filter(startsLine)) {
      const own = indentationAt(file, start);
      // A hanging indent is the author's own.
      const isAligned = !own.includes("\t") && !margin.includes("\t") && own.length > margin.length + DEEPEST_HANG;
      if (isAligned && own.length !== column)
        editor.replaceSpan({ file, start: start - own.length, end: start }, " ".repeat(column));
    }
  }
}
