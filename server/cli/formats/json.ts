import { isAvailable, type Location, type RunFinding } from "../../../runtime/report";
import type { Simulation } from "../../workspace";
import type { Report } from "../report";

function diagnostics({ diagnoses, show }: Report): object[] {
  return diagnoses.map(({ finding, fixes, fixesDeferred }) => ({
    file: show(finding.file),
    line: finding.line,
    column: finding.column,
    endLine: finding.endLine,
    endColumn: finding.endColumn,
    rule: finding.rule,
    severity: finding.severity,
    message: finding.message,
    function: finding.function,
    related: finding.related.map(({ file, line, column, message }) => ({ file: show(file), line, column, message })),
    fixes: fixes.filter(isAvailable).map(({ title, safe }) => ({ title, safe })),
    ...(fixesDeferred && { fixesDeferred }),
  }));
}

export function checkJson(report: Report): string {
  const files = report.files.map(({ file, functions, skipped }) => ({ file: report.show(file), functions, skipped }));
  return `${JSON.stringify({ diagnostics: diagnostics(report), files }, null, 2)}\n`;
}

export function runJson(simulation: Simulation, report: Report): string {
  const { outcome, stdout, stderr, stop, events, skipped, exploration } = simulation;
  const shown = <T extends { readonly at?: Location }>(item: T): T =>
    item.at ? { ...item, at: { ...item.at, file: report.show(item.at.file) } } : item;
  const result = {
    outcome,
    stdout,
    stderr,
    stop: stop && shown(stop),
    diagnostics: diagnostics(report).map((diagnostic, at) => {
      const finding: RunFinding | undefined = report.diagnoses[at]?.finding;
      return { ...diagnostic, step: finding?.step, object: finding?.object };
    }),
    skipped: skipped?.map(shown),
    exploration: exploration && {
      ...exploration,
      unreached: exploration.unreached.map((range) => ({ ...range, file: report.show(range.file) })),
    },
    statements: simulation.statements?.map((statement) => ({ ...statement, file: report.show(statement.file) })),
    threads: simulation.threads,
    omittedEvents: simulation.omittedEvents,
    events: events.map(shown),
  };
  return `${JSON.stringify(result, null, 2)}\n`;
}
