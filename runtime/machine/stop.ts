import type { Note, RuleId } from "../report";

/** Ends the run. Host code throws it and never catches it; the machine adds the user's line. */
export abstract class Stop extends Error {}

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

/** The run used too many steps, frames or bytes. */
export class LimitReached extends Stop {}
