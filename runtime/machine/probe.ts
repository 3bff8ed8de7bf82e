// How a debugger watches the machine. It is called inside the run and takes no steps, so it changes no schedule.
import type { FunctionDefinition } from "../c";
import type { Finding } from "../report";
import type { HostFrame, StackEntry } from "./contract";

export interface StopReason {
  readonly message: string;
  /** Innermost first. */
  readonly stack: readonly StackEntry[];
}

export interface Probe {
  /** Before each statement of the user's C. */
  statement(frame: HostFrame): void;
  /** As each new finding is made, while the stack that made it still stands. */
  finding?(finding: Finding, isFatal: boolean): void;
  /** Likewise, for a limit, something that is not modelled, or a call of `exit`. */
  stopped?(reason: StopReason): void;
  /** What to run in place of a snippet's top-level statements. */
  script?(written: FunctionDefinition): FunctionDefinition;
}
