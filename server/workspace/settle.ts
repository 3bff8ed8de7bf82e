import { type AvailableFix, type Finding, type Fix, isAvailable, RULE_TARGETS } from "../../runtime/report";
import type { Check } from "./check";
import { remember } from "./collections";
import { type Candidate, compatible, objectionTo, textsAfter, verifiedFixes } from "./fixes";

/** Each round makes at least one fix, and fixes that touch wait for the next. Real files need two or three. */
const MAX_ROUNDS = 100;

export interface FixPolicy {
  readonly unsafe: boolean;
  /** Set if the user has named the rules to fix. */
  readonly named?: boolean;
  /** Only this file's findings. Their fixes may still reach other files. */
  readonly file?: string;
}

export interface AppliedFix {
  readonly title: string;
  readonly advice: string | undefined;
  readonly findings: readonly Finding[];
}

export interface Settled {
  /** The final text of each file that changed. */
  readonly texts: ReadonlyMap<string, string>;
  readonly applied: readonly AppliedFix[];
  /** False if fixes were still left after the last round. */
  readonly settled: boolean;
}

/** Makes fixes round by round, on copies of the text, until none is left. */
export function settle(first: Check, policy: FixPolicy): Settled {
  const texts = new Map<string, string>();
  const applied: AppliedFix[] = [];
  let check = first;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const batch = nextBatch(check, policy);
    if (batch.length === 0) return { texts, applied, settled: true };
    for (const [path, text] of textsAfter(check, batch)) texts.set(path, text);
    applied.push(...batch.map(({ fix, findings }) => ({ title: fix.title, advice: fix.advice, findings })));
    check = check.after(texts);
  }
  return { texts, applied, settled: false };
}

/**
 * The fix that a finding gets when many are fixed at once. Information from a defect rule is about code that may be
 * right as it is, so it is restructured only when asked for by name.
 */
export function bulkFix(
  finding: Finding,
  fixes: readonly Fix[],
  { unsafe, named }: FixPolicy,
): AvailableFix | undefined {
  const available = fixes.filter(isAvailable);
  const isRemark = finding.severity === "info" && RULE_TARGETS[finding.rule].length === 0;
  return available.find(({ safe }) => safe) ?? (unsafe && (named || !isRemark) ? available[0] : undefined);
}

function nextBatch(check: Check, policy: FixPolicy): Candidate[] {
  const wanted = check.findings.filter(({ file }) => policy.file === undefined || file === policy.file);
  const candidates = new Map<string, Candidate>();
  for (const [finding, fixes] of verifiedFixes(check, wanted)) {
    const fix = bulkFix(finding, fixes, policy);
    if (fix) remember(candidates, JSON.stringify(fix.edits), () => ({ fix, findings: [] })).findings.push(finding);
  }
  const batch = compatible([...candidates.values()]);
  // Fixes that are sound one by one can still clash, as when both add a helper of one name.
  return batch.length > 1 && objectionTo(check, batch) ? batch.slice(0, 1) : batch;
}
