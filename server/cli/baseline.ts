import { plural, RULE_TARGETS, type RuleId, type Target } from "../../runtime/report";
import type { Baseline, Workspace } from "../workspace";
import type { Report } from "./report";
import type { Terminal } from "./terminal";

/** The report without the findings that the baseline holds. With `update`, it is first made to hold them all. */
export function againstBaseline(
  terminal: Terminal,
  workspace: Workspace,
  report: Report,
  baseline: Baseline,
  update: boolean,
): Report {
  const sightings = report.diagnoses.map(({ finding }) => ({
    finding,
    lineText: report.source(finding.file)?.lineText(finding.line) ?? "",
  }));
  const checked = new Set(report.files.map(({ file }) => file));
  const scope = (path: string, rule: string): boolean => {
    if (!checked.has(path)) return false;
    const { rules, targets } = workspace.contextOf(path).settings;
    const needed: readonly Target[] = RULE_TARGETS[rule as RuleId] ?? [];
    return (
      (rules?.includes(rule as RuleId) ?? true) &&
      (needed.length === 0 || needed.some((each) => targets.includes(each)))
    );
  };
  const say = (message: string): void => terminal.notice({ level: "note", file: baseline.path, message });
  if (update) {
    baseline.update(sightings, scope);
    say(`recorded ${plural(sightings.length, "finding")}`);
    return { ...report, diagnoses: [] };
  }
  const { fresh, gone } = baseline.compare(sightings, scope);
  if (fresh.size < sightings.length) say(`left out ${plural(sightings.length - fresh.size, "known finding")}`);
  if (gone > 0)
    say(`holds ${plural(gone, "finding")} no longer there; --update-baseline drops ${gone === 1 ? "it" : "them"}`);
  return { ...report, diagnoses: report.diagnoses.filter(({ finding }) => fresh.has(finding)) };
}
