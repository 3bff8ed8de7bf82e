import type { Finding } from "./finding";
import type { Location } from "./source";

export type EventKind =
  | "import"
  | "type-created"
  | "created"
  | "retained"
  | "released"
  | "field-stored"
  | "field-cleared"
  | "finalized"
  | "resurrected"
  | "deallocated"
  | "destroyed"
  | "freed"
  | "collection";

/** One step of a run. The events that share an `object` are that object's life story. */
export interface TraceEvent {
  readonly step: number;
  readonly thread: number;
  readonly kind: EventKind;
  /** Numbered in order of creation, and never reused. */
  readonly object?: number;
  /** The name of the object's type. */
  readonly type?: string;
  /** The reference count after the event. */
  readonly count?: number;
  /** What happened, in the user's names: "`Point_destroy` runs". */
  readonly message: string;
  /** The innermost line of the user's C or scenario. */
  readonly at?: Location;
}

/** `fault` means that a finding stopped the run; findings that let it go on leave it `ok`. */
export type Outcome = "ok" | "fault" | "exception" | "unsupported" | "limit";

/** Something that a generated scenario or a failure sweep could not run. */
export interface SkippedStep {
  readonly step: string;
  readonly reason: string;
  readonly at?: Location;
}

export interface LineRange {
  readonly file: string;
  readonly function: string;
  readonly line: number;
  readonly endLine: number;
}

/** How much a failure sweep covered. Lines are those of the user's C on which a statement starts. */
export interface Exploration {
  /** How many calls were made to fail, each in a run of its own. */
  readonly failures: number;
  readonly lines: number;
  readonly linesReached: number;
  readonly unreached: readonly LineRange[];
}

export interface RunResult {
  readonly outcome: Outcome;
  /** Exactly what the scenario and the C printed. */
  readonly stdout: string;
  /** What they wrote to standard error, with the traceback of an uncaught exception. */
  readonly stderr: string;
  readonly diagnostics: readonly Finding[];
  readonly events: readonly TraceEvent[];
  readonly skipped?: readonly SkippedStep[];
  readonly exploration?: Exploration;
  /** Why a run ended as `exception`, `unsupported` or `limit`. */
  readonly stop?: { readonly message: string; readonly at?: Location };
}
