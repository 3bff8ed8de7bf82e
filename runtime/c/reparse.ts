// An edit inside one function's body is lexed, expanded and parsed alone, against the macros and the scope that held
// at its `{`. Wherever that could differ from a fresh parse, nothing is changed and the caller parses afresh.
import { contains, type SourceFile, type Span } from "../report";
import { tokenize } from "./lexer";
import { TooLarge } from "./limits";
import { spanOf, tokenRange } from "./origin";
import { parseFunctionBody } from "./parse/functions";
import { Parser } from "./parse/parser";
import { bodyExtent } from "./parse/recovery";
import { ParsedUnit } from "./parsed-unit";
import { Expander, ExpansionState } from "./preprocess/expander";
import { FileReader, isSelfContained, type ReaderHost } from "./preprocess/file-reader";
import { isPragmaOperator, readPragmaOperand } from "./preprocess/pragmas";
import type { ReadFile } from "./preprocess/preprocessor";
import type { Token } from "./token";
import type { FunctionDefinition } from "./tree";
import type { InactiveRegion, TranslationUnit } from "./unit";
import { descendants } from "./walk";

/** Updates the unit in place for a file's new text. False, with the unit untouched, if it must be parsed afresh. */
export function reparseBody(unit: TranslationUnit, path: string, text: string): boolean {
  if (!(unit instanceof ParsedUnit) || unit.snippet || unit.incomplete || unit.preprocessor.pragmas.packs) return false;
  const read = unit.preprocessor.files.get(path);
  if (read?.readings !== 1) return false;
  const { file } = read;
  const oldText = file.text;
  if (text === oldText) return true;

  const changed = changedSpan(file, text);
  const old = unit.functions.find(({ body }) => {
    const [open, close] = [body.first.spelling, body.last.spelling];
    return (
      !body.last.expansion && open.file === close.file && contains({ file, start: open.end, end: close.start }, changed)
    );
  });
  const time = old && unit.preprocessor.braceTimes.get(old.body.first);
  if (!old || time === undefined || time < unit.preprocessor.headersChangedAt) return false;
  if (!standsAlone(unit, old) || movesLineNumbers(unit, changed, text)) return false;

  file.replaceText(text);
  const done = replaceBody(unit, read, old, time, text.length - oldText.length);
  if (!done) file.replaceText(oldText);
  return done;
}

function changedSpan(file: SourceFile, text: string): Span {
  const old = file.text;
  const shorter = Math.min(old.length, text.length);
  let start = 0;
  while (start < shorter && old.charCodeAt(start) === text.charCodeAt(start)) start++;
  let kept = 0;
  while (kept < shorter - start && old.charCodeAt(old.length - kept - 1) === text.charCodeAt(text.length - kept - 1))
    kept++;
  return { file, start, end: old.length - kept };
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

function movesLineNumbers(unit: ParsedUnit, changed: Span, text: string): boolean {
  const lines = (whole: string): number => whole.match(/\r\n?|\n/g)?.length ?? 0;
  const later = unit.preprocessor.state.positional.some((use) => {
    const { file, start } = spanOf(tokenRange(use));
    return file === changed.file && start >= changed.start;
  });
  return later && lines(text) !== lines(changed.file.text);
}

function replaceBody(unit: ParsedUnit, read: ReadFile, old: FunctionDefinition, time: number, growth: number): boolean {
  const { preprocessor } = unit;
  const { first: open, last: close } = old.body;
  const [from, to] = [read.tokens.indexOf(open), read.tokens.indexOf(close)];
  const closeStart = close.spelling.start + growth;
  const inside = tokenize(read.file, { start: open.spelling.end, end: closeStart + 1 });
  const newClose = inside.at(-1);
  if (newClose?.spelling.start !== closeStart || !newClose.startsLine || newClose.spaceBefore) return false;
  if (from < 0 || to < 0 || !isSelfContained(read.tokens.slice(from, to)) || !isSelfContained(inside)) return false;

  const state = new ExpansionState(preprocessor.macros.asOf(time));
  const inactive: InactiveRegion[] = [];
  const expanded = expandBody([open, ...inside], { state, inactive, missingGuards: preprocessor.missingGuards });
  if (expanded?.at(-1) !== newClose || state.ranOut || state.counter > 0) return false;

  const parser = new Parser(expanded, { ...unit.context, linked: new Map(unit.context.linked) });
  if (parser.closerAhead(0) !== expanded.length - 1 || mayDeclareLinkedNames(expanded)) return false;
  const position = unit.entries.findIndex(({ parsed }) => parsed?.item === old);
  const entry = unit.entries[position];
  const scopeAtBody = entry?.parsed?.scopeAtBody;
  if (!entry || !scopeAtBody) return false;
  const { body: _body, errors: _errors, last: _last, ...head } = old;
  const item = parseFunctionBody(parser, head, scopeAtBody());
  if (declaresLinkedNames(item)) {
    old.symbol.definition = old;
    return false;
  }

  const oldBody: Span = { file: read.file, start: open.spelling.end, end: close.spelling.end };
  const outside = (token: Token): boolean => !contains(oldBody, spanOf(tokenRange(token)));
  const { errors, positional } = preprocessor.state;
  errors.splice(0, errors.length, ...errors.filter(({ token }) => outside(token)), ...state.errors);
  positional.splice(0, positional.length, ...positional.filter(outside), ...state.positional);
  unit.inactive = [...unit.inactive.filter(({ span }) => !contains(oldBody, span)), ...inactive];
  const records = [...entry.products.records.filter(({ token }) => outside(token)), ...parser.products.records];
  unit.entries[position] = {
    parsed: { item, scopeAtBody },
    products: { ...parser.products, errors: entry.products.errors, records },
  };
  for (const [name, symbol] of parser.unit.linked) unit.context.linked.set(name, symbol);

  for (let index = from + 1; index < to; index++) preprocessor.braceTimes.delete(read.tokens[index] as Token);
  for (let index = to + 1; index < read.tokens.length; index++) {
    const { spelling } = read.tokens[index] as Token;
    spelling.start += growth;
    spelling.end += growth;
  }
  read.tokens = read.tokens.slice(0, from + 1).concat(inside, read.tokens.slice(to + 1));
  const start = unit.tokens.indexOf(open);
  unit.tokens = unit.tokens.slice(0, start).concat(expanded, unit.tokens.slice(unit.tokens.indexOf(close, start) + 1));
  unit.gather();
  return true;
}

/** Parsing `extern` would change symbols that the rest of the unit shares, before the edit can be refused. */
function mayDeclareLinkedNames(tokens: readonly Token[]): boolean {
  return tokens.some(({ text }) => text === "extern");
}

function expandBody(tokens: readonly Token[], host: Omit<ReaderHost, "hasHeader" | "run">): Token[] | undefined {
  let needsFiles = false;
  const hasHeader = (): boolean => {
    needsFiles = true;
    return false;
  };
  const expander = new Expander(new FileReader(tokens, { ...host, hasHeader, run: () => undefined }), host.state);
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
  return needsFiles ? undefined : output;
}
