import type { Range, Step } from "./places";

/** A client lists, in `initializationOptions.commands`, those of these that it has. Each is then offered on findings. */
export const FINDING_COMMANDS = {
  /** Takes a URI and a `FindingKey`. */
  simulate: "portwright.simulateFinding",
  /** Takes a `FindingPath`. */
  showPath: "portwright.showPath",
} as const;

/** Names one of the checker's findings in a document. */
export interface FindingKey {
  readonly rule: string;
  readonly range: Range;
  readonly function: string | null;
}

/** The steps that lead to a finding. One of them is at the finding itself. */
export interface FindingPath {
  readonly rule: string;
  readonly message: string;
  readonly steps: readonly Required<Step>[];
}
