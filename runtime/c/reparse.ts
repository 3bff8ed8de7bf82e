// An edit inside one function's body is lexed, expanded and parsed alone, against the macros and the scope that held
// at its `{`. Wherever that could differ from a fresh parse, nothing is changed and the caller parses afresh.
// But a later `__LINE__` keeps its value, unless that is asked for: each `assert` holds one, and no check depends on it.
import { commonEnds, contains, type SourceFile, type Span } from "../report";
import { tokenize } from "./lexer";
import { TooLarge } from "./limits";
import { spanOf, tokenRange } from "./origin";
import { parseFunctionBody } from "./parse/functions";
import { Parser } from "./parse/parser";
import { bodyExtent } from "./parse/recovery";
import { ParsedUnit, type UnitEntry } from "./parsed-unit";
import { BodyDefinitions } from "./preprocess/body-definitions";
import { Expander, ExpansionState, lineOf } from "./preprocess/expander";
import { FileReader, type ReaderHost } from "./preprocess/file-reader";
import { isPragmaOperator, readPragmaOperand } from "./preprocess/pragmas";
import type { ReadFile } from "./preprocess/preprocessor";
import { replaceUnread } from "./reparse-unread";
import type { Token } from "./token";
import { replaced, shift } from "./token-edits";
import type { FunctionDefinition } from "./tree";
import type { InactiveRegion, TranslationUnit } from "./unit";
import { descendants } from "./walk";

/** Puts a unit back as it was, with the very same nodes and tokens. Later edits must be undone first. */
export type Undo = () => void;

/** Updates the unit in place for a file's new text. False, with the unit untouched, if it must be parsed afresh. */
export function reparseBody(unit: TranslationUnit, path: string, text: string): boolean {
  return tryBody(unit, path, text) !== undefined;
}

/** Each costs a pass over the unit's tokens, so past this many a fresh parse is quicker. */
const MOST_RENUMBERED_BODIES = 40;

/** `reparseBody`, which also reads again the bodies whose `__LINE__` has moved. After false, the unit is of no more use. */
export function reparseExactly(unit: TranslationUnit, path: string, text: string): boolean {
  if (!(unit instanceof ParsedUnit) || !reparseBody(unit, path, text)) return false;
  const { state, files } = unit.preprocessor;
  for (let bodies = 0; bodies <= MOST_RENUMBERED_BODIES; bodies++) {
    const moved = state.lines.find(({ token, line }) => lineOf(token) !== line);
    if (!moved) return true;
    const read = files.get(path);
    const body = bodyRound(unit, spanOf(tokenRange(moved.token)));
    if (!read || !body || !replaceBody(unit, read, body.old, body.time, 0)) return false;
  }
  return false;
}

/** `reparseBody`, for an edit that may be taken back. */
export function tryBody(unit: TranslationUnit, path: string, text: string): Undo | undefined {
  if (!(unit instanceof ParsedUnit) || unit.snippet || unit.incomplete || unit.preprocessor.pragmas.packs)
    return undefined;
  // The room that a macro use is given depends on those that were refused before it.
  if (unit.preprocessor.state.budget.refusals.size > 0) return undefined;
  const read = unit.preprocessor.files.get(path);
  if (read?.readings !== 1) return undefined;
  const { file } = read;
  const oldText = file.text;
  if (text === oldText) return () => undefined;

  const changed = changedSpan(file, text);
  const body = bodyRound(unit, changed);
  const growth = text.length - oldText.length;
  file.replaceText(text);
  const undo = body ? replaceBody(unit, read, body.old, body.time, growth) : replaceUnread(unit, read, changed, growth);
  if (!undo) return void file.replaceText(oldText);
  return () => {
    undo();
    file.replaceText(oldText);
  };
}

/** The function whose body holds the span, if that can be parsed alone, and the macro table's time at its `{`. */
function bodyRound(unit: ParsedUnit, span: Span): { old: FunctionDefinition; time: number } | undefined {
  const { file } = span;
  const old = unit.functions.find(({ body: { first, last } }) => {
    if (last.expansion || first.spelling.file !== file || last.spelling.file !== file) return false;
    return contains({ file, start: first.spelling.end, end: last.spelling.start }, span);
  });
  const time = old && unit.preprocessor.braceTimes.get(old.body.first);
  return old && time !== undefined && standsAlone(unit, old) ? { old, time } : undefined;
}

function changedSpan(file: SourceFile, text: string): Span {
  const { head, tail } = commonEnds(file.text, text);
  return { file, start: head, end: file.text.length - tail };
}

/** Its braces matched, and it declared nothing that the rest of the file can see. */
function standsAlone(unit: ParsedUnit, definition: FunctionDefinition): boolean {
  const { state } = unit.preprocessor;
  if (definition.symbol.definition !== definition || state.counter > 0 || state.ranOut) return false;
  const parser = new Parser(unit.tokens, unit.context);
  parser.index = unit.tokens.indexOf(definition.body.first);
  if (bodyExtent(parser).problem || !parser.atMargin(unit.tokens.indexOf(definition.last) - parser.index)) return false;
  // A function above that lacks a brace ends wherever the braces below it happen to say.
  if (unit.functions.some(({ errors }) => errors.some(({ message }) => message.includes("`}`")))) return false;
  return !declaresLinkedNames(definition);
}

function declaresLinkedNames(definition: FunctionDefinition): boolean {
  return descendants(definition).some(
    (node) =>
      node.kind === "declaration" &&
      node.declarators.some(({ symbol }) => "linkage" in symbol && symbol.linkage !== "none"),
  );
}

function replaceBody(
  unit: ParsedUnit,
  read: ReadFile,
  old: FunctionDefinition,
  time: number,
  growth: number,
): Undo | undefined {
  const { preprocessor } = unit;
  const { first: open, last: close } = old.body;
  const [from, to] = [read.tokens.indexOf(open), read.tokens.indexOf(close)];
  const closeStart = close.spelling.start + growth;
  const inside = tokenize(read.file, { start: open.spelling.end, end: closeStart + 1, detached: true });
  const newClose = inside.at(-1);
  if (newClose?.spelling.start !== closeStart || !newClose.startsLine || newClose.spaceBefore) return undefined;
  const written = from < 0 || to < 0 ? undefined : read.tokens.slice(from + 1, to + 1);
  const definitions = written && BodyDefinitions.between(preprocessor, time, written, inside);
  if (!definitions) return undefined;

  const state = new ExpansionState(definitions);
  const inactive: InactiveRegion[] = [];
  const expanded = expandBody([open, ...definitions.tokens], {
    run: (directive) => definitions.run(directive),
    state,
    inactive,
    missingGuards: preprocessor.missingGuardsAsOf(time),
  });
  if (expanded?.at(-1) !== newClose || state.ranOut || state.counter > 0 || !definitions.ranAsBefore) return undefined;

  const parser = new Parser(expanded, { ...unit.context, linked: new Map(unit.context.linked) });
  if (parser.closerAhead(0) !== expanded.length - 1 || mayDeclareLinkedNames(expanded)) return undefined;
  const position = unit.entries.findIndex(({ parsed }) => parsed?.item === old);
  const entry = unit.entries[position];
  const scopeAtBody = entry?.parsed?.scopeAtBody;
  if (!entry || !scopeAtBody) return undefined;
  const { body: _body, errors: _errors, last: _last, ...head } = old;
  const item = parseFunctionBody(parser, head, scopeAtBody());
  if (declaresLinkedNames(item)) {
    old.symbol.definition = old;
    return undefined;
  }

  const restore = snapshot(unit, read, position, old);
  const oldBody: Span = { file: read.file, start: open.spelling.end, end: close.spelling.end };
  const outside = (token: Token): boolean => !contains(oldBody, spanOf(tokenRange(token)));
  const { errors } = preprocessor.state;
  errors.splice(0, errors.length, ...errors.filter(({ token }) => outside(token)), ...state.errors);
  preprocessor.state.lines = [...preprocessor.state.lines.filter(({ token }) => outside(token)), ...state.lines];
  unit.inactive = [...unit.inactive.filter(({ span }) => !contains(oldBody, span)), ...inactive];
  const records = [...entry.products.records.filter(({ token }) => outside(token)), ...parser.products.records];
  unit.entries[position] = {
    parsed: { item, scopeAtBody },
    products: { ...parser.products, errors: entry.products.errors, records },
  };
  for (const [name, symbol] of parser.unit.linked) unit.context.linked.set(name, symbol);

  const before = read.tokens;
  shift(before, to + 1, growth);
  definitions.swapPlaces();
  read.tokens = replaced(before, from + 1, to + 1, definitions.tokens);
  const start = unit.tokens.indexOf(open);
  unit.tokens = replaced(unit.tokens, start, unit.tokens.indexOf(close, start) + 1, expanded);
  unit.gather();
  return () => {
    shift(before, to + 1, -growth);
    definitions.swapPlaces();
    restore();
  };
}

/** All that replacing a body changes, but for the text and the offsets. */
function snapshot(unit: ParsedUnit, read: ReadFile, position: number, definition: FunctionDefinition): Undo {
  const { errors, lines } = unit.preprocessor.state;
  const { linked } = unit.context;
  const { tokens, inactive } = unit;
  const [entry, written] = [unit.entries[position] as UnitEntry, read.tokens];
  const [oldErrors, linkedCount] = [[...errors], linked.size];
  return () => {
    errors.splice(0, errors.length, ...oldErrors);
    for (const name of [...linked.keys()].slice(linkedCount)) linked.delete(name);
    Object.assign(unit, { tokens, inactive });
    unit.preprocessor.state.lines = lines;
    unit.entries[position] = entry;
    read.tokens = written;
    definition.symbol.definition = definition;
    unit.gather();
  };
}

/** Parsing `extern` would change symbols that the rest of the unit shares, before the edit can be refused. */
function mayDeclareLinkedNames(tokens: readonly Token[]): boolean {
  return tokens.some(({ text }) => text === "extern");
}

function expandBody(tokens: readonly Token[], host: Omit<ReaderHost, "hasHeader">): Token[] | undefined {
  let needsFiles = false;
  const hasHeader = (): boolean => {
    needsFiles = true;
    return false;
  };
  const expander = new Expander(new FileReader(tokens, { ...host, hasHeader }), host.state);
  const output: Token[] = [];
  try {
    for (let token = expander.next(); token; token = expander.next()) {
      if (!isPragmaOperator(token)) output.push(token);
      else if (/^(pack|push_macro|pop_macro|once)$/.test(readPragmaOperand(expander)[0]?.text ?? "")) return undefined;
    }
  } catch (error) {
    if (error instanceof TooLarge) return undefined;
    throw error;
  }
  return needsFiles || host.state.budget.refusals.size > 0 ? undefined : output;
}
