import type { SourceFile } from "../../runtime/report";
import type { Diagnosis, FileCoverage, Notice } from "../workspace";

export type { Diagnosis };

/** What the output formats are made from. */
export interface Report {
  readonly diagnoses: readonly Diagnosis[];
  readonly files: readonly FileCoverage[];
  /** What was said on standard error about files: that one, or a part of one, was not checked, and why. */
  readonly notices?: readonly Notice[];
  source(path: string): SourceFile | undefined;
  /** A path as the user would write it. */
  show(path: string): string;
}

export function failsTheRun(diagnoses: readonly Diagnosis[]): boolean {
  return diagnoses.some(({ finding }) => finding.severity !== "info");
}
