import { commonEnds, type TextEdit } from "../../runtime/report";
import { groupBy } from "./collections";
import { lineEndOf } from "./encoding";

/** The new text of each file that the edits touch. Insertions at one place keep their order. */
export function applyEdits(edits: readonly TextEdit[], textOf: (path: string) => string): Map<string, string> {
  const edited = new Map<string, string>();
  for (const [path, own] of groupBy(edits, ({ file }) => file)) {
    const text = textOf(path);
    let result = "";
    let done = 0;
    for (const edit of own.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      result += text.slice(done, edit.start) + edit.text;
      done = edit.end;
    }
    edited.set(path, result + text.slice(done));
  }
  return edited;
}

/** New lines end as the file's do, and a last line with no end stays so. Mixed line ends are left to the edit. */
export function withLineEndsOf(text: string, proposed: TextEdit): TextEdit {
  const endsOpen = proposed.end === text.length && /[^\r\n]/.test(text.slice(-1));
  const edit = endsOpen ? { ...proposed, text: proposed.text.replace(/\r?\n$/, "") } : proposed;
  const lineEnd = lineEndOf(text);
  if (lineEnd === "\n" || /(?<!\r)\n/.test(text)) return edit;
  return { ...edit, text: edit.text.replace(/\r?\n/g, lineEnd) };
}

/** Edits of two fixes that touch, even at their ends, must wait for separate rounds. */
export function touches(a: TextEdit, b: TextEdit): boolean {
  return a.file === b.file && a.start <= b.end && b.start <= a.end;
}

export function overlaps(a: TextEdit, b: TextEdit): boolean {
  return a.file === b.file && a.start < b.end && b.start < a.end;
}

/** The whole lines of each text from the first difference between them to the last. */
export function changedLines(before: string, after: string): [string, string] {
  if (before === after) return ["", ""];
  const { head, tail } = commonEnds(before, after);
  const start = head === 0 ? 0 : before.lastIndexOf("\n", head - 1) + 1;
  const linesOf = (text: string): string => {
    const end = text.indexOf("\n", text.length - tail);
    return text.slice(start, end < 0 ? undefined : end);
  };
  return [linesOf(before), linesOf(after)];
}
