// Puts statements round one, or in its place, adding braces where it stands alone under an `if` or a loop.
import type { Statement } from "../../../runtime/c";
import { spanText } from "../../../runtime/report";
import { Bindings, type Site } from "../../flow";
import type { Model } from "../../model";
import type { Editor } from "../editor";
import { endsLine, indentationAt, layOut, lineEnd, startsLine, unindented } from "../style";

export interface Surroundings {
  readonly before?: readonly string[];
  readonly instead?: readonly string[];
  readonly after?: readonly string[];
}

export function surround(
  editor: Editor,
  model: Model,
  site: Site<Statement>,
  { before = [], instead, after = [] }: Surroundings,
): void {
  const unit = model.program.unitOf(site.fn);
  const span = editor.span(unit, site.node);
  const { file, start, end } = span;
  const style = editor.style(unit, file);
  const margin = indentationAt(file, start);
  const inBlock = Bindings.of(model).parentOf(site)?.kind === "block";
  const ownLine = startsLine(span);
  if (inBlock && !instead) {
    const joined = (lines: readonly string[]): string => lines.map((line) => line.trim()).join(" ");
    if (before.length > 0)
      editor.insert(file, start, ownLine ? layOut(style, before, margin).trimStart() + margin : `${joined(before)} `);
    if (after.length > 0 && ownLine && endsLine(span))
      editor.insert(file, lineEnd(file, end), layOut(style, after, margin));
    else if (after.length > 0) editor.insert(file, end, ` ${joined(after)}`);
    return;
  }
  const lines = [...before, ...(instead ?? unindented(spanText(span), margin)), ...after];
  if (inBlock || (lines.length === 1 && !lines[0]?.startsWith("if"))) {
    editor.replaceSpan(span, layOut(style, lines, margin).trim());
    return;
  }
  // The brace goes on the line of the `if`, and the closing one under it.
  const gapStart = file.text.slice(0, start).trimEnd().length;
  const outer = indentationAt(file, gapStart);
  const afterComment = file.lineText(file.position(gapStart).line).includes("//") && ownLine;
  const body = layOut(style, [...lines.map((line) => `\t${line}`), "}"], outer).trimEnd();
  const opening = afterComment ? `${style.newline}${outer}{` : " {";
  editor.replaceSpan({ file, start: gapStart, end }, opening + style.newline + body);
}
