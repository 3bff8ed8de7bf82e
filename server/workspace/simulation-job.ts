import type { RuntimeName } from "../../runtime/api";
import type { SourceText } from "../../runtime/c";
import type { Aim, Focus, Progress, RunResult, WorksheetStatement } from "../../runtime/report";
import type { WorkspaceOptions } from "./environment";

/** The path of a scenario that was made from the module. */
export const GENERATED_SCENARIO = "<generated scenario>";

/** What to do beyond one plain run. */
export interface SimulationExtras {
  readonly failEach?: boolean;
  /** For a generated scenario. A type goes by its name, with or without its module's. */
  readonly focus?: Focus;
  /** Chooses the scenario, the runtimes and the failures for itself, and answers in `reproduction`. */
  readonly aim?: Aim;
  /** Gives each event its `changes`, and keeps the `otherRuns`. It costs a scan of the heap at each event. */
  readonly holders?: boolean;
  /** Writes the generated scenario and runs nothing. */
  readonly scriptOnly?: boolean;
  /** Replaces the usual limit on steps. */
  readonly steps?: number;
}

/** All that the worker needs for one run. */
export interface SimulationJob extends SimulationExtras {
  readonly options: WorkspaceOptions;
  readonly buffers: readonly (readonly [path: string, text: string])[];
  readonly sources: readonly SourceText[];
  readonly snippet: boolean;
  readonly scenario: SourceText | undefined;
  readonly runtime: RuntimeName;
  readonly seed: number | undefined;
}

export interface Simulation extends RunResult {
  /** The script that ran: the user's, or the generated one. A snippet needs none. */
  readonly scenario: SourceText | undefined;
  /** The one asked for, unless an `aim` chose another. */
  readonly runtime: RuntimeName;
  /** The text of each of the user's files that the run read. */
  readonly read: ReadonlyMap<string, string>;
  /** For a snippet, what each statement came to. */
  readonly statements?: readonly WorksheetStatement[];
}

export type Stream = "stdout" | "stderr";

export type WorkerMessage =
  | { readonly kind: "output"; readonly chunks: readonly (readonly [Stream, string])[] }
  | { readonly kind: "progress"; readonly progress: Progress }
  | { readonly kind: "done"; readonly simulation: Simulation }
  | { readonly kind: "failed"; readonly message: string; readonly isInputError: boolean };
