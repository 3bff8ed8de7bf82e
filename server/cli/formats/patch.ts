import { structuredPatch } from "diff";
import { type Encoding, encode, type FileChange } from "../../workspace";
import { type Channel, printable } from "../terminal";

/** A unified diff. Off a terminal its lines have the file's own bytes, so that `git apply` and `patch -p1` take it. */
export function writePatch(channel: Channel, name: string, change: FileChange, encoding: Encoding): void {
  const { bold, cyan, red, green } = channel.colours;
  const path = name.replace(/^\//, "");
  // A tab tells `patch` where a name with spaces ends.
  const end = path.includes(" ") ? "\t" : "";
  channel.line(bold(`--- a/${path}${end}\n+++ b/${path}${end}`));

  // No tool patches UTF-16, so that is shown as text.
  const asBytes = !channel.isTerminal && !encoding.charset.startsWith("utf-16");
  const saved = (text: string): string => (asBytes ? encode(text, encoding).toString("latin1") : text);
  const lines: string[] = [];
  for (const hunk of structuredPatch("", "", saved(change.before), saved(change.after), "", "", { context: 3 }).hunks) {
    lines.push(cyan(`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`));
    for (const line of hunk.lines) {
      const paint = line.startsWith("-") ? red : line.startsWith("+") ? green : String;
      lines.push(paint(channel.isTerminal ? printable(line.replace(/\r$/, "")) : line));
    }
  }
  channel.write(Buffer.from(`${lines.join("\n")}\n`, asBytes ? "latin1" : "utf8"));
}
