import type { Configuration } from "../../runtime/api/configuration";
import type { Finding, Fix, RuleId, Target } from "../../runtime/report";
import type { Model } from "../model";

export interface CheckOptions {
  readonly configuration: Configuration;
  readonly targets: readonly Target[];
  /** The targets were asked for by name, which makes porting findings warnings in any file. */
  readonly targetsNamed: boolean;
  /** From `--select` and `--ignore`. */
  readonly enabled?: (rule: RuleId) => boolean;
  /** Is given what the other rules have found, before the ownership analysis starts, which takes the longest. */
  readonly onEarly?: (result: CheckResult) => void;
}

export interface CheckedFinding extends Finding {
  /** False if its rule has none to propose, which is known without computing any. */
  readonly mayHaveFixes: boolean;
  /** Computed on request, against the text that was checked. */
  fixes(): readonly Fix[];
}

export interface FileCoverage {
  readonly file: string;
  /** The definitions in the file's active code, the skipped ones included. */
  readonly functions: number;
  readonly skipped: readonly { readonly function: string; readonly line: number; readonly reason: string }[];
}

export interface CheckResult {
  /** Sorted by file and position, without repeats. Suppression comments are not applied yet. */
  readonly findings: readonly CheckedFinding[];
  /** One entry for each of the user's files that the units reached, headers included. */
  readonly files: readonly FileCoverage[];
  /** What the rules saw, with the analyses that they shared. Undefined if no unit concerns Python, or none could be modelled. */
  readonly model: Model | undefined;
}
