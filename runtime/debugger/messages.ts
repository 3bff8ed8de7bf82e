// What a debugger and its front end say to each other. All of it is plain data, as it crosses from a worker.
import type { Finding, Location } from "../report";

export interface BreakpointRequest {
  readonly line: number;
  /** An expression in the language of the line. */
  readonly condition?: string;
  /** `3` stops at the third hit alone; `>= 3` and `% 3` are understood too. */
  readonly hitCondition?: string;
  /** Printed in place of stopping, with each `{expression}` worked out. */
  readonly logMessage?: string;
}

export type PlacedBreakpoint = { readonly id: number } & ({ readonly at: Location } | { readonly refused: string });

/** What stops the run beside breakpoints. */
export type Trigger = "findings" | "uncaught" | "raised";

export type StepKind = "in" | "over" | "out";

export interface Halt {
  readonly reason: "entry" | "step" | "pause" | "breakpoint" | "problem";
  readonly thread: number;
  readonly breakpoints?: readonly number[];
  /** A finding, an exception, a limit or something that is not modelled. `name` is the rule, or the exception's class. */
  readonly problem?: { readonly name: string; readonly message: string; readonly finding?: Finding };
}

export type DebugEvent =
  | { readonly kind: "halted"; readonly halt: Halt }
  | { readonly kind: "finding"; readonly finding: Finding }
  | { readonly kind: "log"; readonly text: string; readonly at: Location };

export interface ThreadView {
  readonly id: number;
  readonly name: string;
}

export interface FrameView {
  readonly id: number;
  readonly name: string;
  /** `step`: a step of a finding's story, which is a place but no call. `heading`: the title above those steps. */
  readonly kind: "call" | "step" | "heading";
  readonly at?: Location;
}

export interface VariableView {
  readonly name: string;
  readonly text: string;
  readonly type: string;
  /** For asking after its parts, until the run goes on; 0 if it has none. */
  readonly reference: number;
  readonly items?: number;
  readonly isRemark?: boolean;
  readonly at?: Location;
}

export interface Page {
  readonly filter?: "indexed" | "named";
  readonly start?: number;
  readonly count?: number;
}

/** A call that cannot be answered throws a `Refusal`. */
export interface DebugControl {
  /** Replaces those of the file. */
  setBreakpoints(file: string, requests: readonly BreakpointRequest[]): PlacedBreakpoint[];
  /** Replaces those that stop at the first statement of each function of a name. */
  setFunctionBreakpoints(requests: readonly (Omit<BreakpointRequest, "line"> & { name: string })[]): PlacedBreakpoint[];
  setTriggers(triggers: readonly Trigger[]): void;
  start(stopOnEntry: boolean): void;
  resume(step?: { readonly kind: StepKind; readonly thread: number }): void;
  pause(): void;
  threads(): ThreadView[];
  stack(thread: number): FrameView[];
  scopes(frame: number): VariableView[];
  variables(reference: number, page: Page): VariableView[];
  /** With no frame, in the innermost of the thread that stopped. */
  evaluate(expression: string, frame: number | undefined): VariableView;
}
