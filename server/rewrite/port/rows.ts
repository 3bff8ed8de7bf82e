// Reading and editing the rows of tables and the entries of struct initialisers.
import {
  type Initializer,
  type InitializerList,
  isNullConstant,
  spanOf,
  type TokenRange,
  type TranslationUnit,
  textOf,
  tokenRange,
} from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { indentationAt, layOut, lineEnd, lineStart, startsLine } from "../style";

export function isZero(value: Initializer): boolean {
  return value.kind === "list" ? value.entries.every((entry) => isZero(entry.value)) : isNullConstant(value);
}

/** The value that a row gives a member, unless that is zero. */
export function entryOf(list: InitializerList | undefined, member: string): Initializer | undefined {
  const value = list?.entries.find((entry) => entry.member?.name === member)?.value;
  return value && !isZero(value) ? value : undefined;
}

/** Code as it is written, for use in another place. */
export function codeOf(editor: Editor, unit: TranslationUnit, range: TokenRange): string {
  const text = spanText(editor.span(unit, range));
  return text.includes("//") ? text : textOf(range);
}

/** With the comma that follows it, if there is one. */
function withComma(unit: TranslationUnit, range: TokenRange): TokenRange {
  const next = unit.tokens[unit.tokens.indexOf(range.last) + 1];
  return { first: range.first, last: next?.text === "," ? next : range.last };
}

export function removeRow(editor: Editor, unit: TranslationUnit, row: InitializerList | undefined, what: string): void {
  if (!row?.braced) refuse(`${what} is not registered by a plain row of a table`);
  editor.remove(unit, withComma(unit, row));
}

/** Deletes a designated entry; a positional one becomes `NULL`, since the entries after it must not move. */
export function removeEntry(editor: Editor, unit: TranslationUnit, list: InitializerList, value: Initializer): void {
  const position = list.entries.findIndex((entry) => entry.value === value);
  const designator = list.entries[position]?.designator;
  const next = list.entries[position + 1];
  if (designator && (!next || next.designator))
    editor.remove(unit, withComma(unit, { first: designator, last: value.last }));
  else editor.replace(unit, value, "NULL");
}

/** Adds entries at the end of a braced list, on lines of their own if the last entry has one. */
export function appendEntries(
  editor: Editor,
  unit: TranslationUnit,
  list: InitializerList,
  entries: readonly string[],
): void {
  const closing = editor.span(unit, tokenRange(list.last));
  const before = unit.tokens[unit.tokens.indexOf(list.last) - 1] ?? list.first;
  const { file, end } = spanOf(tokenRange(before));
  const last = list.entries.at(-1);
  const needsComma = before.text !== "," && before !== list.first;
  if (!last || !startsLine(closing)) {
    editor.insert(file, end, `${needsComma ? "," : ""} ${entries.join(", ")}`);
    return;
  }
  if (needsComma) editor.insert(file, end, ",");
  const margin = indentationAt(file, spanOf(tokenRange(last.designator ?? last.value.first)).start);
  const lines = entries.map((entry) => `${entry},`);
  editor.insert(
    file,
    Math.max(lineStart(file, closing.start), lineEnd(file, end)),
    layOut(editor.style(unit, file), lines, margin),
  );
}

/** Adds a row before the one that ends a table. */
export function insertRow(
  editor: Editor,
  unit: TranslationUnit,
  table: InitializerList | undefined,
  row: string,
): void {
  const terminator = table?.entries.at(-1)?.value;
  if (!terminator || !isZero(terminator)) refuse("a table that needs a new row is not a plain list with a terminator");
  const span = editor.span(unit, terminator);
  const { file, start } = span;
  if (!startsLine(span)) editor.insert(file, start, `${row}, `);
  else
    editor.insert(
      file,
      lineStart(file, start),
      layOut(editor.style(unit, file), [`${row},`], indentationAt(file, start)),
    );
}

/** The lines of a new table or struct. */
export function initialisedLines(head: string, entries: readonly string[]): readonly string[] {
  return [`${head} = {`, ...entries.map((entry) => `\t${entry},`), "};"];
}
