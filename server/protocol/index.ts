// The messages that Portwright adds to the Language Server Protocol. Positions are the protocol's: they count from 0.

export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

export interface Place {
  readonly uri: string;
  readonly range: Range;
  /** As a person would write it: `point.c:31`. */
  readonly label: string;
}

/** A request from the client. It can be cancelled. */
export const SIMULATE = "portwright/simulate";

export interface SimulateParams {
  /** Chosen by the client; the notifications about this run carry it. */
  readonly run: number;
  /** A C file, a snippet, or a Python scenario. */
  readonly uri: string;
  /** Run only this, as a snippet. */
  readonly selection?: Range;
  /** For a scenario whose module cannot be told from its name or imports: the C file to use. */
  readonly lastSource?: string;
}

/** Where a scenario that was made from the module counts as being. */
export const GENERATED_SCENARIO_URI = "portwright-scenario:/generated-scenario.py";

export interface Step {
  readonly message: string;
  readonly place?: Place;
}

export interface SimulationFinding extends Step {
  readonly rule: string;
  readonly severity: "error" | "warning" | "info";
  readonly chain: readonly Step[];
}

export interface StoryEvent extends Step {
  /** The reference count afterwards. */
  readonly count?: number;
}

export interface Story {
  /** Among the stories of its type. */
  readonly number: number;
  readonly type: string;
  readonly freed: boolean;
  readonly events: readonly StoryEvent[];
  /** Left out of the middle of a long story, after this many of `events`. */
  readonly omitted?: { readonly after: number; readonly count: number };
}

export interface SimulateResult {
  readonly outcome: "ok" | "fault" | "exception" | "unsupported" | "limit";
  /** The name of the file that ran. */
  readonly subject: string;
  readonly python: string;
  /** `text` is there if it was generated. */
  readonly scenario?: { readonly place: Place; readonly text?: string };
  readonly stdout: string;
  readonly stderr: string;
  readonly stop?: Step;
  /** The steps of a generated scenario that could not be run. */
  readonly skipped?: readonly Step[];
  readonly findings: readonly SimulationFinding[];
  readonly stories: readonly Story[];
  /** How many objects were followed, which may be more than there are `stories`. */
  readonly objects: number;
  /** Something that the run read was edited while it ran. */
  readonly stale: boolean;
}

/** A notification from the server: a run has printed something. */
export const SIMULATION_OUTPUT = "portwright/simulationOutput";

export interface SimulationOutput {
  readonly run: number;
  readonly text: string;
}

/** A notification from the server: something that a finished run read has been edited. */
export const SIMULATION_STALE = "portwright/simulationStale";

export interface SimulationStale {
  readonly run: number;
}

/** A notification from the server, after each check of an open document: what the check could not cover. */
export const COVERAGE = "portwright/coverage";

export interface Coverage {
  readonly uri: string;
  readonly version: number;
  /** `unrelated`: it is no part of a Python extension. `unchecked`: the remarks say why. */
  readonly state: "checked" | "unchecked" | "unrelated";
  readonly python: string;
  /** The skipped ones included. */
  readonly functions: number;
  readonly skipped: readonly { readonly name: string; readonly line: number; readonly reason: string }[];
  /** The branches of `#if` that were not taken. */
  readonly inactive: readonly Range[];
  readonly remarks: readonly { readonly message: string; readonly line?: number }[];
}

export const FIX_ALL_KIND = "source.fixAll.portwright";
export * from "./layout";
