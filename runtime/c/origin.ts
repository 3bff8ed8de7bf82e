// Where tokens and nodes stand in the text that the user wrote, macros considered.
import { contains, type Span, spanText } from "../report";
import type { Expansion, Macro, Token, TokenRange } from "./token";
import type { TranslationUnit } from "./unit";

export function tokenRange(token: Token): TokenRange {
  return { first: token, last: token };
}

/** The token before it was passed as an argument to any macro. */
function unpassed(token: Token): Token {
  let original = token;
  while (original.argument) original = original.argument;
  return original;
}

/** The name of the macro use, in ordinary text, that the token came out of; else the token itself. */
export function outermostName(token: Token): Token {
  let name = token;
  while (name.expansion) name = name.expansion.first;
  return name;
}

/** The macro use whose body supplied the token; undefined if the user wrote it in place, or in an argument. */
export function producerOf(token: Token): Expansion | undefined {
  return unpassed(token).expansion;
}

/** The macro uses whose bodies produced the token, innermost first. The last is written in ordinary text. */
export function macrosOf(token: Token): readonly Expansion[] {
  const chain: Expansion[] = [];
  for (let use = producerOf(token); use; use = producerOf(use.first)) chain.push(use);
  return chain;
}

function edge(token: Token, side: "first" | "last"): Span {
  let original = unpassed(token);
  while (original.expansion) original = unpassed(original.expansion[side]);
  return original.spelling;
}

function cover(left: Span, right: Span): Span {
  if (left.file !== right.file) return left;
  return { file: left.file, start: Math.min(left.start, right.start), end: Math.max(left.end, right.end) };
}

function writtenSpan({ first, last }: TokenRange): Span {
  if (!first.expansion && !last.expansion) return cover(first.spelling, last.spelling);
  return cover(cover(edge(first, "first"), edge(first, "last")), cover(edge(last, "first"), edge(last, "last")));
}

function enclosingUses(token: Token, uses: Set<Expansion> = new Set()): Set<Expansion> {
  for (let layer: Token | undefined = token; layer?.expansion; layer = layer.argument) {
    if (uses.has(layer.expansion)) continue;
    uses.add(layer.expansion);
    enclosingUses(layer.expansion.first, uses);
  }
  return uses;
}

/** The smallest ordinary text that produces the range: its own, or the macro use whose body holds it. */
export function spanOf(range: TokenRange): Span {
  let span = writtenSpan(range);
  if (range.first === range.last || (!range.first.expansion && !range.last.expansion)) return span;
  const opening = enclosingUses(range.first);
  const closing = enclosingUses(range.last);
  // A use that holds one end only must be taken whole, or the span would cut through its parentheses.
  for (const use of opening) if (!closing.has(use)) span = cover(span, writtenSpan(use));
  for (const use of closing) if (!opening.has(use)) span = cover(span, writtenSpan(use));
  return span;
}

/** The text at `spanOf`, on one line. */
export function textOf(range: TokenRange): string {
  return spanText(spanOf(range)).replace(/\s*[\r\n]\s*/g, " ");
}

/** The preprocessed tokens of a range; empty if it is not the unit's own, such as a built-in declaration. */
export function tokensIn(unit: TranslationUnit, range: TokenRange): readonly Token[] {
  const start = unit.tokens.indexOf(range.first);
  return start < 0 ? [] : unit.tokens.slice(start, unit.tokens.indexOf(range.last, start) + 1);
}

/** Each use of a macro that left a token in the unit. */
export function expansionsOf(unit: TranslationUnit, macro: Macro): readonly Expansion[] {
  const uses = new Set<Expansion>();
  for (const token of unit.tokens) if (token.expansion) enclosingUses(token, uses);
  return [...uses].filter((use) => use.macro === macro);
}

/**
 * Where the range is written in the body of one of the user's macros. An edit there changes every use of the macro
 * (see `expansionsOf`). An end that is an argument stands for the parameter's name.
 */
export function macroBodySpan(range: TokenRange): { readonly span: Span; readonly use: Expansion } | undefined {
  for (const use of [...macrosOf(range.first), ...macrosOf(range.last)]) {
    if (use.macro.builtin) continue;
    const [start, end] = [placeInBody(range.first, use, "first"), placeInBody(range.last, use, "last")];
    if (start && end) return { span: cover(start, end), use };
  }
  return undefined;
}

function placeInBody(token: Token, use: Expansion, side: "first" | "last"): Span | undefined {
  for (let layer: Token | undefined = token; layer?.expansion; layer = layer.argument) {
    if (layer.expansion === use) return layer.argument ? layer.parameter : layer.spelling;
  }
  const producer = producerOf(token);
  return producer && placeInBody(producer[side], use, side);
}

/**
 * The text whose replacement changes this range and nothing else, or the reason that there is none: the range is
 * only part of what a macro writes, or is an argument that the macro uses more than once.
 */
export function editableSpan(unit: TranslationUnit, range: TokenRange): Span | { readonly refused: string } {
  const span = spanOf(range);
  const start = unit.tokens.indexOf(range.first);
  if (span.file.builtin || start < 0) return { refused: "it is declared in a built-in header" };
  if (unit.inclusions.some(({ resolved, repeated }) => resolved === span.file && repeated)) {
    return { refused: `\`${span.file.path}\` is included more than once` };
  }
  const end = unit.tokens.indexOf(range.last, start);
  const inSpan = (token: Token): boolean => contains(span, writtenSpan(tokenRange(token)));
  const blame = (token: Token): string => (macrosOf(token).at(-1) ?? token.expansion)?.macro.name ?? "";

  for (let index = start; index <= end; index++) {
    const token = unit.tokens[index] as Token;
    if (!inSpan(token)) return { refused: `part of it is written by the macro \`${blame(token)}\`` };
    if (token.synthetic && (index === start || index === end) && token.argument && !wholeUse(span, token)) {
      return { refused: `the macro \`${blame(token)}\` builds a name from it` };
    }
  }
  // What one macro use writes is contiguous, so the search can stop at the first ordinary token on each side.
  for (const [from, step] of [
    [start - 1, -1],
    [end + 1, 1],
  ] as const) {
    for (let index = from, token = unit.tokens[index]; token?.expansion; index += step, token = unit.tokens[index]) {
      if (!inSpan(token) || isWrappingParenthesis(token, unit.tokens[start + end - index])) continue;
      // `assert` quotes its argument for a message, which may change with it.
      if (token.synthetic && token.kind === "string") continue;
      const problem = producerOf(token) ? "writes more than this" : "uses this argument more than once";
      return { refused: `the macro \`${blame(token)}\` ${problem}` };
    }
  }
  return span;
}

function wholeUse(span: Span, token: Token): boolean {
  return token.expansion !== undefined && contains(span, writtenSpan(token.expansion));
}

/** A macro such as `#define FIRST(t) (t->first)` writes only its expression, though the parentheses lie outside the node. */
function isWrappingParenthesis(token: Token, mirror: Token | undefined): boolean {
  return mirror !== undefined && (token.text + mirror.text === "()" || token.text + mirror.text === ")(");
}
