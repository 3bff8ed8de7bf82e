import type { Severity } from "../../../runtime/report";
import type { Report } from "../report";

const COMMANDS: Record<Severity, string> = { error: "error", warning: "warning", info: "notice" };

/** GitHub Actions' workflow commands, one line for each finding. */
export function github({ diagnoses, show }: Report): string {
  const lines = diagnoses.map(({ finding }) => {
    const { file, line, column, endLine, endColumn } = finding;
    // GitHub refuses columns on an annotation that spans lines.
    const columns = line === endLine ? { col: column, endColumn } : {};
    const properties = Object.entries({
      title: `Portwright (${finding.rule})`,
      file: show(file),
      line,
      endLine,
      ...columns,
    })
      .map(([key, value]) => `${key}=${escaped(String(value), /[%\r\n:,]/g)}`)
      .join(",");
    const chain = finding.related.map((note) => `${show(note.file)}:${note.line}: ${note.message}`);
    return `::${COMMANDS[finding.severity]} ${properties}::${escaped([finding.message, ...chain].join("\n"), /[%\r\n]/g)}\n`;
  });
  return lines.join("");
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, encodeURIComponent);
}
