// The annotations of one worksheet, kept on their lines while the text is edited.
import type { WorksheetLine, WorksheetResult } from "../../server/protocol/worksheet";

export interface Mark extends WorksheetLine {
  /** It comes from an earlier text, and the run has not got this far since. */
  readonly isStale?: boolean;
}

export interface LineEdit {
  readonly range: {
    readonly start: { readonly line: number; readonly character: number };
    readonly end: { readonly line: number; readonly character: number };
  };
  readonly text: string;
}

/** Those below an edit move with their lines. An edited line loses its mark, unless the edit only splits off a new line. */
export function afterEdit(marks: readonly Mark[], { range: { start, end }, text }: LineEdit): Mark[] {
  const growth = (text.match(/\n/g)?.length ?? 0) - (end.line - start.line);
  const leavesLastWhole = end.character === 0 && (text.endsWith("\n") || (text === "" && start.character === 0));
  const leavesFirstWhole = start.line === end.line && /^\r?\n/.test(text);
  return marks.flatMap((mark) => {
    if (mark.line > end.line || (mark.line === end.line && leavesLastWhole))
      return [{ ...mark, line: mark.line + growth }];
    return mark.line < start.line || leavesFirstWhole ? [mark] : [];
  });
}

/** While one line is half typed, the values below it stay, dimmed, so that the page does not flicker. */
export function afterRun(marks: readonly Mark[], { lines, stoppedAt }: WorksheetResult): Mark[] {
  const isHalfTyped = lines.some(({ line, kind }) => line === stoppedAt && kind === "note");
  const isKept = ({ line, kind }: Mark): boolean =>
    isHalfTyped && kind === "value" && line > (stoppedAt ?? line) && !lines.some((fresh) => fresh.line === line);
  return [...lines, ...marks.filter(isKept).map((mark) => ({ ...mark, isStale: true }))];
}
