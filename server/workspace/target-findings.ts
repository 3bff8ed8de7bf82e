import { freeThreadedVersion, type PythonVersion } from "../../runtime/api";
import { type Finding, isRuleId, RULE_TARGETS, type Target } from "../../runtime/report";
import { checkUnits } from "../rules";
import type { Check } from "./check";

/** What blocks one target, whether or not the project's settings name it. Ignored and silenced findings stay out. */
export function targetFindings(
  check: Check,
  target: Target,
): { python: PythonVersion; findings: readonly Finding[]; skipped: number } {
  const { configuration, settings } = check.context;
  const python = target === "free-threaded" ? freeThreadedVersion(configuration.python) : configuration.python;
  const blocks = (rule: string): boolean => isRuleId(rule) && RULE_TARGETS[rule].some((each) => each === target);
  const { findings, files } = checkUnits(check.unitsFor(python), {
    configuration: { ...configuration, python },
    targets: [target],
    targetsNamed: true,
    enabled: (rule) => blocks(rule) && (settings.rules?.some((each) => each === rule) ?? true),
  });
  return {
    python,
    findings: findings.filter((finding) => !check.suppressionsOf(finding.file).silences(finding)),
    skipped: files.reduce((sum, { skipped }) => sum + skipped.length, 0),
  };
}
