import { structuredPatch } from "diff";
import type { FileChange } from "../../workspace";
import { type Colours, printable } from "../terminal";

/** A unified diff. Off a terminal it keeps every character, so that `git apply` and `patch -p1` take it. */
export function patchText(
  change: FileChange,
  name: string,
  { bold, cyan, red, green }: Colours,
  forTerminal: boolean,
): string {
  const path = name.replace(/^\//, "");
  // A tab tells `patch` where a name with spaces ends.
  const end = path.includes(" ") ? "\t" : "";
  const lines = [bold(`--- a/${path}${end}`), bold(`+++ b/${path}${end}`)];
  for (const hunk of structuredPatch("", "", change.before, change.after, "", "", { context: 3 }).hunks) {
    lines.push(cyan(`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`));
    for (const line of hunk.lines) {
      const paint = line.startsWith("-") ? red : line.startsWith("+") ? green : String;
      lines.push(paint(forTerminal ? printable(line.replace(/\r$/, "")) : line));
    }
  }
  return `${lines.join("\n")}\n`;
}
