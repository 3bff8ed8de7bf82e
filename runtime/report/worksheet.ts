import type { Location } from "./source";

export interface WorksheetValue {
  /** The variable; absent for the value of an expression. */
  readonly name?: string;
  readonly value: string;
  /** As C spells it. */
  readonly type: string;
  /** The Python type of the object that it names. */
  readonly objectType?: string;
  /** That object's reference count. A word if it lasts as long as the interpreter, so that its count says nothing. */
  readonly count?: number | "immortal" | "shared";
  readonly owners?: readonly string[];
}

/** What one statement of a worksheet came to, the last time that it ran. */
export interface WorksheetStatement extends Location {
  /** The variables that it declares, or the value of its expression. */
  readonly values: readonly WorksheetValue[];
  /** The other variables whose values or counts it changed. */
  readonly changes: readonly WorksheetValue[];
  /** The types of the objects, once named by a variable, that it freed. */
  readonly freed: readonly string[];
  readonly output: string;
  /** The exception that it left set. */
  readonly raised?: string;
  /** Why it was not understood, and so did not run. */
  readonly problem?: string;
  readonly times: number;
  /** Which of those times this describes, if it ran too often for the last to be kept. */
  readonly turn?: number;
  /** All of the above on one line. */
  readonly summary: string;
}
