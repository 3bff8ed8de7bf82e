// A file's own habits, and its lines. Generated code is written with `\n` and one tab a level, then put in that style.
import {
  commentsIn as commentSpans,
  type FunctionDefinition,
  spanOf,
  type TranslationUnit,
  tokenRange,
} from "../../runtime/c";
import { SourceFile, type Span, spanText } from "../../runtime/report";
import { isGenerated } from "../model";

export interface Style {
  readonly newline: string;
  readonly indent: string;
  /** Of a function definition. */
  readonly braceOnOwnLine: boolean;
  readonly resultOnOwnLine: boolean;
}

export function lineStart(file: SourceFile, offset: number): number {
  return file.offset(file.position(offset).line);
}

/** The start of the next line, or the end of the file. */
export function lineEnd(file: SourceFile, offset: number): number {
  return file.offset(file.position(offset).line + 1);
}

export function indentationAt(file: SourceFile, offset: number): string {
  return /^[ \t]*/.exec(file.lineText(file.position(offset).line))?.[0] ?? "";
}

export function startsLine({ file, start }: Span): boolean {
  return file.text.slice(lineStart(file, start), start).trim() === "";
}

/** Whether only comments follow the span on its line. */
export function endsLine({ file, end }: Span): boolean {
  return /^\s*(\/\*((?!\*\/).)*\*\/\s*)*(\/\/.*)?\s*$/.test(file.text.slice(end, lineEnd(file, end)));
}

/** The start of the comment lines directly above a line's start, or that start if there are none. */
export function startOfCommentsAbove(file: SourceFile, offset: number): number {
  let start = offset;
  while (start > 0) {
    const above = lineStart(file, start - 1);
    const line = file.text.slice(above, start).trim();
    const opening = line.endsWith("*/") ? file.text.lastIndexOf("/*", start - 2) : -1;
    if (line.startsWith("//")) start = above;
    else if (opening >= 0 && startsLine({ file, start: opening, end: opening })) start = lineStart(file, opening);
    else break;
  }
  return start;
}

/** The span's whole lines with the comments above and beside it; the span itself if it shares a line with other code. */
export function withComments(span: Span): Span {
  if (!startsLine(span) || !endsLine(span)) return span;
  const { file } = span;
  return { file, start: startOfCommentsAbove(file, lineStart(file, span.start)), end: lineEnd(file, span.end) };
}

/** The comments in a piece of C text. */
export function commentsIn(text: string): readonly string[] {
  return commentSpans(new SourceFile("", text)).map(spanText);
}

function commonest<T>(values: readonly T[], fallback: T): T {
  const counts = new Map<T, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((left, right) => right[1] - left[1])[0]?.[0] ?? fallback;
}

export function styleOf(unit: TranslationUnit, file: SourceFile): Style {
  const functions = unit.functions.filter((fn) => !isGenerated(fn) && spanOf(fn).file === file);
  const opensLine = (token: FunctionDefinition["name"]): boolean => startsLine(spanOf(tokenRange(token)));
  const indents = functions.flatMap(({ body: { statements } }) => {
    const first = statements[0] && spanOf(statements[0]);
    return first && startsLine(first) ? indentationAt(first.file, first.start) || [] : [];
  });
  const long = functions.filter((fn) => opensLine(fn.body.last));
  return {
    newline: commonest(file.text.match(/\r\n?|\n/g) ?? [], "\n"),
    indent: commonest(indents, /^[ \t]+(?=\w)/m.exec(file.text)?.[0] ?? "    "),
    braceOnOwnLine: commonest(
      long.map((fn) => opensLine(fn.body.first)),
      true,
    ),
    resultOnOwnLine: commonest(
      long.map((fn) => opensLine(fn.name)),
      false,
    ),
  };
}

/** Lines of generated code in the file's style, each ended. */
export function layOut(style: Style, lines: readonly string[], margin: string = ""): string {
  const indented = (line: string): string => margin + line.replace(/^\t+/, (tabs) => style.indent.repeat(tabs.length));
  return lines.map((line) => (line === "" ? "" : indented(line)) + style.newline).join("");
}

/** The lines of a function definition, for `layOut`. `head` is its name and parameter list. */
export function functionLines(style: Style, result: string, head: string, body: readonly string[]): readonly string[] {
  const signature = style.resultOnOwnLine ? [result, head] : [`${result}${result.endsWith("*") ? "" : " "}${head}`];
  const opening = style.braceOnOwnLine ? [...signature, "{"] : [...signature.slice(0, -1), `${signature.at(-1)} {`];
  return [...opening, ...body.map((line) => (line === "" ? "" : `\t${line}`)), "}"];
}

/** The user's text as lines for `layOut`, less the margin that it had. */
export function unindented(text: string, margin: string): readonly string[] {
  const lines = text.replace(/\s+$/, "").split(/\r\n?|\n/);
  return lines.map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line.trimStart()));
}
