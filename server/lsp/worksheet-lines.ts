// A worksheet's run, as one annotation for each line.
import type { WorksheetStatement, WorksheetValue } from "../../runtime/report";
import type { WorksheetLine, WorksheetResult } from "../protocol/worksheet";
import { groupBy, type Simulation } from "../workspace";

/** A line that has several things to say takes the look of the first of these. */
const KINDS = ["error", "warning", "note", "value"] as const;

export function worksheetLines(path: string, simulation: Simulation): Omit<WorksheetResult, "version"> {
  const { statements = [], diagnostics, outcome, stop } = simulation;
  const parts = statements
    .filter(({ file }) => file === path)
    .map(
      (statement): WorksheetLine => ({
        line: statement.endLine - 1,
        kind: statement.problem ? "note" : "value",
        text: statement.summary,
        detail: detailOf(statement),
      }),
    );
  for (const { file, line, severity, rule, message } of diagnostics) {
    // The diagnostic has the whole story, in the same hover.
    if (file === path)
      parts.push({
        line: line - 1,
        kind: severity === "info" ? "note" : severity,
        text: `${rule}: ${plain(message)}`,
        detail: "",
      });
  }
  const stoppedAt =
    outcome === "ok" || outcome === "exception" ? undefined : stop?.at?.file === path ? stop.at.line - 1 : 0;
  if (stop && stoppedAt !== undefined && outcome !== "fault")
    parts.push({
      line: stoppedAt,
      kind: "note",
      text: `stops here: ${plain(stop.message)}`,
      detail: plain(stop.message),
    });

  const lines = [...groupBy(parts, ({ line }) => line)].map(([line, here]) => ({
    line,
    kind: KINDS.find((kind) => here.some((part) => part.kind === kind)) ?? "value",
    text: here.map(({ text }) => text).join(" · "),
    detail: here
      .map(({ detail }) => detail)
      .filter(Boolean)
      .join("\n\n"),
  }));
  return { lines: lines.sort((one, other) => one.line - other.line), stoppedAt };
}

function detailOf({ values, changes, freed, output, raised }: WorksheetStatement): string {
  return [
    ...[...values, ...changes].flatMap(valueLines),
    ...(raised ? [`Raises ${raised}`] : []),
    ...freed.map((type) => `Frees the ${type}`),
    ...(output ? [`Prints:\n${output.trimEnd()}`] : []),
  ].join("\n");
}

function valueLines({ name, value, type, objectType, count, owners = [] }: WorksheetValue): string[] {
  return [
    `${name === undefined ? "" : `${name} = `}${value}`,
    `  type: ${type}${objectType ? `, naming an object of type ${objectType}` : ""}`,
    ...(count === undefined ? [] : [`  count: ${count === "shared" ? "shared by the whole interpreter" : count}`]),
    ...owners.map((owner) => `  held by ${plain(owner).replace(" in <snippet>", "")}`),
  ];
}

function plain(message: string): string {
  return message.replaceAll("`", "");
}
