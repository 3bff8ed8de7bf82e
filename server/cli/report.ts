import type { Finding, Fix, SourceFile } from "../../runtime/report";
import type { FileCoverage } from "../workspace";

export interface Diagnosis {
  readonly finding: Finding;
  readonly fixes: readonly Fix[];
  /** It may have fixes, but they were not worked out. */
  readonly fixesDeferred?: boolean;
}

/** What the output formats are made from. */
export interface Report {
  readonly diagnoses: readonly Diagnosis[];
  readonly files: readonly FileCoverage[];
  source(path: string): SourceFile | undefined;
  /** A path as the user would write it. */
  show(path: string): string;
}

export function failsTheRun(diagnoses: readonly Diagnosis[]): boolean {
  return diagnoses.some(({ finding }) => finding.severity !== "info");
}
