import type { SourceText } from "../../runtime/c";
import type { DebugControl, DebugEvent } from "../../runtime/debugger/messages";
import type { RunResult } from "../../runtime/report";
import type { SimulationJob, Stream } from "./simulation-job";

/** What a worker is started with when it is to debug one job. */
export interface DebuggeeData {
  readonly job: SimulationJob;
  /** Counts the calls sent. The worker never returns to its event loop, so it watches and sleeps on this. */
  readonly callsSent: Int32Array;
}

export interface DebugCall {
  readonly id: number;
  readonly method: keyof DebugControl;
  readonly values: readonly unknown[];
}

export type DebuggeeEvent =
  | DebugEvent
  | { readonly kind: "output"; readonly stream: Stream; readonly text: string }
  | { readonly kind: "ended"; readonly result: Pick<RunResult, "outcome" | "stop"> }
  | { readonly kind: "failed"; readonly message: string };

export type DebuggeeMessage =
  | DebuggeeEvent
  | { readonly kind: "ready"; readonly scenario: SourceText | undefined }
  | { readonly kind: "answer"; readonly id: number; readonly value: unknown }
  | { readonly kind: "refusal"; readonly id: number; readonly message: string };
