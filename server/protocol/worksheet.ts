/** A request from the client: evaluate a worksheet as it stands. It can be cancelled. */
export const WORKSHEET = "portwright/worksheet";

export interface WorksheetParams {
  readonly uri: string;
}

/** What stands at the end of one line. */
export interface WorksheetLine {
  /** From 0. */
  readonly line: number;
  readonly text: string;
  /** `note`: the run could not go on from here, which half-typed text makes common. */
  readonly kind: "value" | "error" | "warning" | "note";
  /** Plain text, with a line end between facts. */
  readonly detail: string;
}

export interface WorksheetResult {
  /** Of the document that was evaluated. */
  readonly version: number;
  readonly lines: readonly WorksheetLine[];
  /** The line at which the run stopped short. Nothing is known of those after it. */
  readonly stoppedAt?: number;
}
