import type { Exploration, LineRange, SkippedStep } from "../../../runtime/report";
import { plural } from "../../../runtime/report";
import type { Simulation } from "../../workspace";
import type { Report } from "../report";
import { printable } from "../terminal";

/** What the runs did not cover. Empty for one plain run that left nothing out. */
export function explorationText({ skipped, exploration }: Simulation, report: Report): string {
  const lines = [
    ...(skipped ? skippedLines(skipped, report) : []),
    ...(exploration ? sweepLines(exploration, report) : []),
  ];
  return lines.map((line) => `${printable(line)}\n`).join("");
}

function skippedLines(skipped: readonly SkippedStep[], { show }: Report): string[] {
  return [
    `${plural(skipped.length, "step")} could not be run:`,
    ...skipped.flatMap(({ step, reason, at }) => [
      `  ${step}`,
      `    ${at ? `${show(at.file)}:${at.line}: ` : ""}${reason}`,
    ]),
  ];
}

function sweepLines({ failures, lines, linesReached, unreached }: Exploration, { show }: Report): string[] {
  const place = ({ file, line, endLine }: LineRange): string =>
    `${show(file)}:${line}${endLine > line ? `-${endLine}` : ""}`;
  const sweep = failures > 0 ? `Made ${plural(failures, "call")} fail, one in each run. ` : "";
  return [
    `${sweep}Reached ${linesReached} of ${plural(lines, "line")} of C.`,
    ...(unreached.length > 0 ? ["No run reached:"] : []),
    ...unreached.map((range) => `  ${place(range)} in ${range.function}`),
  ];
}
