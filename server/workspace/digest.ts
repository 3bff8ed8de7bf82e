import { type Finding, type Fix, isAvailable } from "../../runtime/report";
import type { FileCoverage } from "../rules";
import type { Check, MissingHeader } from "./check";
import { type FixListing, listedFixes } from "./fix-listing";
import type { Notice } from "./problems";

export interface Diagnosis {
  readonly finding: Finding;
  readonly fixes: readonly Fix[];
  /** It may have fixes, but they were not worked out. */
  readonly fixesDeferred?: boolean;
}

/** All that a report needs of one check, as plain data: it can leave a worker, and holds no tree. */
export interface Digest {
  readonly diagnoses: readonly Diagnosis[];
  readonly coverage: readonly FileCoverage[];
  readonly shown: readonly string[];
  /** Of the files that the findings and fixes point into. */
  readonly texts: ReadonlyMap<string, string>;
  readonly missing: readonly MissingHeader[];
  readonly notices: readonly Notice[];
}

/** A header that several extensions include is reported once, so a finding is known by this. */
export function placeKey({ file, line, column, rule }: Finding): string {
  return [file, line, column, rule].join("\0");
}

/** Leaves out the findings whose keys are in `seen`, and adds the others' to it. */
export function digestOf(check: Check, listing: FixListing, seen: Set<string>): Digest {
  const fresh = check.findings.filter((finding) => !seen.has(placeKey(finding)));
  for (const finding of fresh) seen.add(placeKey(finding));
  const listed = listedFixes(check, fresh, listing);
  const diagnoses = fresh.map((checked): Diagnosis => {
    const { fixes: _, mayHaveFixes, ...finding } = checked;
    const fixes = listed.get(checked);
    return { finding, fixes: fixes ?? [], fixesDeferred: mayHaveFixes && !fixes };
  });
  const places = diagnoses.flatMap(({ finding, fixes }) => [
    finding,
    ...finding.related,
    ...fixes.filter(isAvailable).flatMap(({ edits }) => edits),
  ]);
  return {
    diagnoses,
    coverage: check.coverage,
    shown: [...check.shown],
    texts: new Map(places.map(({ file }) => [file, check.textOf(file)])),
    missing: check.usesApi ? check.missingHeaders : [],
    notices: check.notices,
  };
}
