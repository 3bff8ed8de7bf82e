import type { FunctionDefinition } from "../c";
import type { HostFrame } from "./contract";

/** How a debugger watches the machine. It is called inside the run and takes no steps, so it changes no schedule. */
export interface Probe {
  /** Before each statement of the user's C. */
  statement(frame: HostFrame): void;
  /** A limit, or something that is not modelled, ends the run. The stack still stands. */
  stopped?(message: string): void;
  /** What to run in place of a snippet's top-level statements. */
  script?(written: FunctionDefinition): FunctionDefinition;
}
