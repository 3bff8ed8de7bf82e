import { freeThreadedVersion } from "../../runtime/api";
import { type Finding, isRuleId, RULE_TARGETS } from "../../runtime/report";
import type { TargetVerdict } from "../protocol";
import { checkUnits } from "../rules";
import type { Check } from "./check";

/** What blocks each target other than HPy, whether or not the settings name it. Ignored and silenced findings stay out. */
export function targetVerdicts(check: Check): readonly TargetVerdict<Finding>[] {
  return (["limited-api", "free-threaded"] as const).map((target) => targetVerdict(check, target));
}

function targetVerdict(check: Check, target: TargetVerdict["target"]): TargetVerdict<Finding> {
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
    target,
    python,
    findings: findings
      .filter((finding) => !check.suppressionsOf(finding.file).silences(finding))
      .map(({ fixes: _, ...finding }) => finding),
    skipped: files.reduce((sum, { skipped }) => sum + skipped.length, 0),
  };
}
