import { type AvailableFix, type Finding, type Fix, isAvailable, messageOf, RULE_TARGETS } from "../../runtime/report";
import type { CheckedFinding } from "../rules";
import type { Check, Survey } from "./check";
import { groupBy, remember } from "./collections";
import { applyEdits, overlaps, touches, withLineEndsOf } from "./edits";
import { isOnDisk } from "./paths";

/** One edit, and the findings that it claims to remove. */
export interface Candidate {
  readonly fix: AvailableFix;
  readonly findings: Finding[];
}

/**
 * The fixes of some of a check's findings. Each is tried on a copy of the text, and comes back disabled, with the
 * reason, unless it removes its finding, still parses and draws no new defect.
 */
export function verifiedFixes(check: Check, findings: readonly CheckedFinding[]): Map<CheckedFinding, Fix[]> {
  const candidates = new Map<string, Candidate>();
  const keyOf = ({ edits }: AvailableFix): string => JSON.stringify(edits);
  const proposed = findings.map((finding) => {
    const fixes = proposedFixes(check, finding);
    for (const fix of fixes.filter(isAvailable)) {
      remember(candidates, keyOf(fix), () => ({ fix, findings: [] })).findings.push(finding);
    }
    return [finding, fixes] as const;
  });

  const objections = new Map<string, string>();
  // Most fixes are sound, so they are tried together. A batch is split only if it cannot be told which ones fail.
  const verify = (batch: readonly Candidate[]): void => {
    const objection = objectionTo(check, batch);
    if (!objection) return;
    const culprits = objection.culprits ?? (batch.length === 1 ? batch : undefined);
    if (culprits) for (const { fix } of culprits) objections.set(keyOf(fix), objection.reason);
    else partsOf(batch, objection).forEach(verify);
  };
  for (let waiting = [...candidates.values()]; waiting.length > 0; ) {
    const batch = compatible(waiting);
    verify(batch);
    const done = new Set(batch);
    waiting = waiting.filter((candidate) => !done.has(candidate));
  }

  const judge = (fix: Fix): Fix => {
    const disabled = isAvailable(fix) && objections.get(keyOf(fix));
    return disabled ? { title: fix.title, disabled } : fix;
  };
  return new Map(proposed.map(([finding, fixes]) => [finding, fixes.map(judge)]));
}

/** The fixes in the function that has the new defect, and the rest; or else two halves. */
function partsOf(batch: readonly Candidate[], { drawn }: Objection): readonly (readonly Candidate[])[] {
  const near = batch.filter(({ findings }) =>
    findings.some((each) => each.file === drawn?.file && each.function === drawn.function),
  );
  const first = near.length > 0 && near.length < batch.length ? near : batch.slice(0, batch.length >> 1);
  return [first, batch.filter((candidate) => !first.includes(candidate))];
}

/** As many as can be made at once, in order. */
export function compatible(candidates: readonly Candidate[]): Candidate[] {
  const taken: Candidate[] = [];
  for (const candidate of candidates) {
    const clashes = ({ fix, findings }: Candidate): boolean =>
      findings.some((finding) => candidate.findings.includes(finding)) ||
      fix.edits.some((edit) => candidate.fix.edits.some((other) => touches(edit, other)));
    if (!taken.some(clashes)) taken.push(candidate);
  }
  return taken;
}

export function textsAfter(check: Check, batch: readonly Candidate[]): Map<string, string> {
  return applyEdits(
    batch.flatMap(({ fix }) => fix.edits),
    (path) => check.textOf(path),
  );
}

export interface Objection {
  readonly reason: string;
  /** The fixes at fault, if it is known that nothing speaks against the others. */
  readonly culprits?: readonly Candidate[];
  /** A defect that was not there before. */
  readonly drawn?: Finding;
}

/** Why these fixes, made together, cannot be trusted. */
export function objectionTo(check: Check, batch: readonly Candidate[]): Objection | undefined {
  const before = check.survey();
  let after: Survey;
  try {
    after = check.survey(batch.flatMap(({ fix }) => fix.edits));
  } catch (error) {
    return { reason: `the result could not be checked: ${messageOf(error)}` };
  }
  if (after.syntaxErrors > before.syntaxErrors) return { reason: "the result would not parse" };

  const claimed = batch.flatMap(({ findings }) => findings);
  const [was, is] = [before, after].map(({ findings }) => groupBy(findings, placeOf));
  const standing = [...groupBy(claimed, placeOf)]
    .filter(
      ([place, { length }]) => (is?.get(place)?.length ?? 0) > Math.max(0, (was?.get(place)?.length ?? 0) - length),
    )
    .map(([, findings]) => findings);
  const removed = claimed.filter((finding) => !standing.some((findings) => findings.includes(finding)));
  const drawn = newDefect(before, after, removed);
  if (standing.length === 0)
    return drawn && { reason: `it would draw a \`${drawn.rule}\` finding: ${drawn.message}`, drawn };
  const suspects = standing.map((left) => batch.filter(({ findings }) => findings.some((each) => left.includes(each))));
  const isClear = !drawn && suspects.every(({ length }) => length === 1);
  return { reason: "the finding would still stand afterwards", culprits: isClear ? suspects.flat() : undefined, drawn };
}

/** A defect of a rule that has more of them than removing some should leave. */
function newDefect(before: Survey, after: Survey, removed: readonly Finding[]): Finding | undefined {
  const isDefect = ({ rule, severity }: Finding): boolean => RULE_TARGETS[rule].length === 0 && severity !== "info";
  for (const [rule, found] of groupBy(after.findings.filter(isDefect), ({ rule }) => rule)) {
    const count = (findings: readonly Finding[]): number =>
      findings.filter((f) => f.rule === rule && isDefect(f)).length;
    if (found.length <= Math.max(0, count(before.findings) - count(removed))) continue;
    const known = new Set(before.findings.map(placeOf));
    return found.find((finding) => !known.has(placeOf(finding))) ?? found[0];
  }
  return undefined;
}

/** Lines move under an edit, so a finding is known by its rule and its function. */
function placeOf(finding: Finding): string {
  return [finding.rule, finding.file, finding.function].join("\0");
}

function proposedFixes(check: Check, finding: CheckedFinding): Fix[] {
  return finding.fixes().map((fix) => {
    if (!isAvailable(fix)) return fix;
    const { title, edits } = fix;
    const foreign = edits.find(
      ({ file }) =>
        !check.files.has(file) || (isOnDisk(file) && !check.context.project.contains(file) && !check.shown.has(file)),
    );
    if (foreign) return { title, disabled: `it would change ${foreign.file}, which is outside the workspace` };
    if (edits.some((edit, index) => edits.some((other, at) => at < index && overlaps(edit, other)))) {
      return { title, disabled: "internal error: its edits overlap" };
    }
    return { ...fix, edits: edits.map((edit) => withLineEndsOf(check.textOf(edit.file), edit)) };
  });
}
