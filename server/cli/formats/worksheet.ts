import type { WorksheetStatement } from "../../../runtime/report";
import { groupBy } from "../../workspace";
import type { Report } from "../report";
import { type Colours, printable } from "../terminal";
import { widthOf } from "./width";

/** A longer line has its value right after it, and does not push all the others' away. */
const WIDEST_ALIGNED = 60;

/** Each statement that has something to show, with that beside its last line. */
export function worksheetText(statements: readonly WorksheetStatement[], { source }: Report, colours: Colours): string {
  const rows = [...groupBy(statements, ({ file, endLine }) => `${endLine} ${file}`).values()].flatMap((onLine) => {
    const { file, line, endLine } = onLine[0] as WorksheetStatement;
    const codeAt = (number: number): string =>
      printable((source(file)?.lineText(number) ?? "").replaceAll("\t", "    ").trimEnd());
    return [{ line, endLine, codeAt, summary: printable(onLine.map(({ summary }) => summary).join(" · ")) }];
  });
  const summaries = new Map(rows.map(({ endLine, summary }) => [endLine, summary]));
  const code = new Map(
    rows.flatMap(({ line, endLine, codeAt }) =>
      Array.from({ length: endLine - line + 1 }, (_, index) => [line + index, codeAt(line + index)] as const),
    ),
  );
  const numbers = [...code.keys()].sort((one, other) => one - other);
  const widths = rows.map(({ endLine }) => widthOf(code.get(endLine) ?? ""));
  const column = widths.reduce((widest, width) => (width <= WIDEST_ALIGNED ? Math.max(widest, width) : widest), 0);
  const lines = numbers.map((number) => {
    const [text = "", summary] = [code.get(number), summaries.get(number)];
    const margin = colours.dim(`${String(number).padStart(String(numbers.at(-1)).length)} |`);
    const beside = summary && `${" ".repeat(Math.max(column - widthOf(text), 0))}  ${colours.cyan(`⇒ ${summary}`)}`;
    return `${margin} ${text}${beside ?? ""}\n`;
  });
  return lines.length > 0 ? `${lines.join("")}\n` : "";
}
