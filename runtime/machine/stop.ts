import type { Note, RuleId } from "../report";
import type { StackEntry } from "./contract";

/** Ends the run. Host code throws it and never catches it; the machine adds the user's line. */
export abstract class Stop extends Error {
  /** The user's stack where it was thrown, innermost first. Set when it leaves a synchronous run. */
  frames: readonly StackEntry[] | undefined;
}

/** The program is wrong, and cannot go on. */
export class Fault extends Stop {
  constructor(
    readonly rule: RuleId,
    message: string,
    readonly related: readonly Note[] = [],
  ) {
    super(message);
  }
}

/** The program may be right, but does something that is not modelled. */
export class Unsupported extends Stop {}

/** The C could not be built as it is: a name, a type or a statement is not known. */
export class Unresolved extends Unsupported {}

/** The run used too many steps, frames or bytes. */
export class LimitReached extends Stop {}

/** The program called `exit`. */
export class Exit extends Stop {
  constructor(readonly status: number) {
    super(`The process exited with status ${status}.`);
  }
}
