import type { RuntimeName } from "../../runtime/api";
import type { SourceText } from "../../runtime/c";
import type { RunResult } from "../../runtime/report";
import type { WorkspaceOptions } from "./environment";

/** The path of a scenario that was made from the module. */
export const GENERATED_SCENARIO = "<generated scenario>";

/** All that the worker needs for one run. */
export interface SimulationJob {
  readonly options: WorkspaceOptions;
  readonly buffers: readonly (readonly [path: string, text: string])[];
  readonly sources: readonly SourceText[];
  readonly snippet: boolean;
  readonly scenario: SourceText | undefined;
  readonly runtime: RuntimeName;
  readonly seed: number | undefined;
  readonly failEach?: boolean;
}

export interface Simulation extends RunResult {
  /** The script that ran: the user's, or the generated one. A snippet needs none. */
  readonly scenario: SourceText | undefined;
  /** The text of each of the user's files that the run read. */
  readonly read: ReadonlyMap<string, string>;
}

export type Stream = "stdout" | "stderr";

export type WorkerMessage =
  | { readonly kind: "output"; readonly chunks: readonly (readonly [Stream, string])[] }
  | { readonly kind: "done"; readonly simulation: Simulation }
  | { readonly kind: "failed"; readonly message: string; readonly isInputError: boolean };
