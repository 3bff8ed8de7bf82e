import type { RuleId } from "./rule-ids";
import type { Location } from "./source";

export type Severity = "error" | "warning" | "info";

/** One step of the chain that leads to a finding. */
export interface Note extends Location {
  readonly message: string;
}

/** What checking and simulation both produce. Plain data, so it can cross to and from a worker. */
export interface Finding extends Location {
  readonly rule: RuleId;
  readonly severity: Severity;
  readonly message: string;
  /** The function that holds the finding. */
  readonly function: string | null;
  readonly related: readonly Note[];
}

/** Replaces UTF-16 offsets `start` to `end` of the text that was checked. */
export interface TextEdit {
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface AvailableFix {
  readonly title: string;
  /** A safe fix keeps behaviour; an unsafe one restructures code, or needs a person to read it. */
  readonly safe: boolean;
  readonly edits: readonly TextEdit[];
  /** What the user must still do or know, such as a change to the build. */
  readonly advice?: string;
}

/** A fix that cannot be made right here. */
export interface DisabledFix {
  readonly title: string;
  readonly disabled: string;
}

export type Fix = AvailableFix | DisabledFix;

export function isAvailable(fix: Fix): fix is AvailableFix {
  return "edits" in fix;
}
