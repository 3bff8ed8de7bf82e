import type { Location, SourceFile } from "../../../runtime/report";
import { printable } from "../terminal";
import { widthOf } from "./width";

const TAB_WIDTH = 4;
/** A longer line is cut down to the part round the mark. */
const MAX_LINE = 160;
const LEAD_IN = 40;

export interface Excerpt {
  readonly text: string;
  /** Where the mark starts and how wide it is, in terminal cells. */
  readonly indent: number;
  readonly width: number;
}

/** The first line of a location, ready for a terminal. */
export function excerptOf(source: SourceFile, { line, column, endLine, endColumn }: Location): Excerpt {
  const whole = source.lineText(line).trimEnd();
  const from = whole.length > MAX_LINE ? Math.max(0, column - 1 - LEAD_IN) : 0;
  const to = from + MAX_LINE;
  const upTo = (offset: number): string => (from > 0 ? "…" : "") + displayed(whole.slice(from, Math.min(offset, to)));
  const indent = widthOf(upTo(column - 1));
  const end = widthOf(upTo(endLine === line ? endColumn - 1 : whole.length));
  return { text: upTo(to) + (whole.length > to ? "…" : ""), indent, width: Math.max(1, end - indent) };
}

export function displayed(line: string): string {
  return printable(line.replaceAll("\f", " "))
    .split("\t")
    .reduce((text, part) => text + " ".repeat(TAB_WIDTH - (widthOf(text) % TAB_WIDTH)) + part);
}
