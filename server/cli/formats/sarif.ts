import { pathToFileURL } from "node:url";
import { version } from "../../../package.json";
import { type AvailableFix, isAvailable, type Location, locate, type Severity } from "../../../runtime/report";
import { groupBy, isOnDisk, rulePage } from "../../workspace";
import type { Report } from "../report";

const LEVELS: Record<Severity, string> = { error: "error", warning: "warning", info: "note" };

/** SARIF 2.1.0, with each finding's chain and fixes, and what was not checked. */
export function sarif(report: Report): string {
  const artifact = (file: string): object => {
    const path = report.show(file);
    return { uri: isOnDisk(path) ? pathToFileURL(path).href : path.split("/").map(encodeURIComponent).join("/") };
  };
  const place = (at: Location): object => ({
    physicalLocation: { artifactLocation: artifact(at.file), region: region(at) },
  });
  const fixOf = ({ title, edits }: AvailableFix): object => ({
    description: plain(title),
    artifactChanges: [...groupBy(edits, ({ file }) => file)].map(([path, own]) => ({
      artifactLocation: artifact(path),
      replacements: own.flatMap(({ start, end, text }) => {
        const file = report.source(path);
        return file ? [{ deletedRegion: region(locate({ file, start, end })), insertedContent: { text } }] : [];
      }),
    })),
  });

  const ids = [...new Set(report.diagnoses.map(({ finding }) => finding.rule))].sort();
  const rules = ids.map((id) => {
    const page = rulePage(id);
    if (!page) return { id };
    return { id, shortDescription: { text: page.summary }, help: { text: page.markdown, markdown: page.markdown } };
  });
  const results = report.diagnoses.map(({ finding, fixes }) => {
    const steps = finding.related.map((note) => ({ ...place(note), message: plain(note.message) }));
    const available = fixes.filter(isAvailable);
    const logicalLocations = finding.function ? [{ name: finding.function, kind: "function" }] : undefined;
    return {
      ruleId: finding.rule,
      ruleIndex: ids.indexOf(finding.rule),
      level: LEVELS[finding.severity],
      message: plain(finding.message),
      locations: [{ ...place(finding), logicalLocations }],
      ...(steps.length > 0 && {
        relatedLocations: steps.map((step, index) => ({ id: index + 1, ...step })),
        codeFlows: [{ threadFlows: [{ locations: steps.map((location) => ({ location })) }] }],
      }),
      ...(available.length > 0 && { fixes: available.map(fixOf) }),
    };
  });
  const { notices = [] } = report;
  const toolExecutionNotifications = notices.map(({ level, file, line, message }) => ({
    level: level === "failure" ? "error" : level,
    message: plain(message),
    locations: [{ physicalLocation: { artifactLocation: artifact(file), region: line && { startLine: line } } }],
  }));
  const executionSuccessful = !notices.some(({ level }) => level === "failure");
  const run = {
    tool: { driver: { name: "Portwright", version, rules } },
    invocations: [{ executionSuccessful, toolExecutionNotifications }],
    columnKind: "utf16CodeUnits",
    newlineSequences: ["\r\n", "\n", "\r"],
    results,
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function region({ line, column, endLine, endColumn }: Location): object {
  return { startLine: line, startColumn: column, endLine, endColumn };
}

/** In a SARIF message, `[a](b)` is a link. */
function plain(text: string): { text: string } {
  return { text: text.replace(/\[([^\]]*)\](?=\()/g, "\\[$1\\]") };
}
