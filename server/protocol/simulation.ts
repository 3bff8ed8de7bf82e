import type { Focus, Outcome, Severity } from "../../runtime/report";
import type { FindingKey } from "./findings";
import type { Place, Range, Step } from "./places";
import type { Moment, Timeline } from "./timeline";

/** A request from the client. It can be cancelled. */
export const SIMULATE = "portwright/simulate";

export const SIMULATION_RUNTIMES = ["cpython", "moving-gc", "free-threaded"] as const;
export type Runtime = (typeof SIMULATION_RUNTIMES)[number];

export type { Focus };

export interface SimulateOptions {
  /** One run on each. The default is `cpython` alone. */
  readonly runtimes?: readonly Runtime[];
  /** Repeat the run with each fallible call failing in turn. */
  readonly failEach?: boolean;
  readonly seed?: number;
}

export interface SimulateParams extends SimulateOptions {
  /** Chosen by the client; the notifications about this run carry it. */
  readonly run: number;
  /** A C file, a snippet, or a Python scenario. */
  readonly uri: string;
  /** Run only this, as a snippet. */
  readonly selection?: Range;
  readonly focus?: Focus;
  /** Try to make this happen. The server chooses the scenario and the options. */
  readonly finding?: FindingKey;
  /** For a scenario whose module cannot be told from its name or imports: the C file to use. */
  readonly lastSource?: string;
}

/** Where a scenario that was made from the module counts as being. */
export const GENERATED_SCENARIO_URI = "portwright-scenario:/generated-scenario.py";

export interface SimulationFinding extends Step {
  readonly rule: string;
  readonly severity: Severity;
  readonly chain: readonly Step[];
  readonly moment?: Moment;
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

/** How much of the user's C ran. Lines are those on which a statement starts. */
export interface LineCoverage {
  readonly lines: number;
  readonly reached: number;
  readonly unreached: readonly { readonly function: string; readonly place: Place }[];
}

/** What came of one scenario on one runtime. */
export interface Run {
  readonly outcome: Outcome;
  readonly runtime: Runtime;
  readonly python: string;
  readonly seed: number;
  /** In a sweep, how many calls were made to fail. */
  readonly failures?: number;
  /** `text` is there if it was generated. */
  readonly scenario?: { readonly place: Place; readonly text?: string };
  readonly stdout: string;
  readonly stderr: string;
  readonly stop?: Step;
  /** The steps of a generated scenario that could not be run. */
  readonly skipped?: readonly Step[];
  readonly findings: readonly SimulationFinding[];
  /** The ordinary run's comes first. */
  readonly timelines: readonly Timeline[];
  readonly reach?: LineCoverage;
  readonly stories: readonly Story[];
  /** How many objects were followed, which may be more than there are `stories`. */
  readonly objects: number;
}

/** A runtime that cannot go with the project's settings. */
export interface RefusedRun {
  readonly runtime: Runtime;
  readonly refused: string;
}

/** What came of trying to make one of the checker's findings happen. */
export interface Reproduction {
  readonly rule: string;
  readonly place: Place;
  readonly happened: boolean;
  /** The index, in the result's `findings`, of the one that shows it. */
  readonly finding?: number;
  /** What made it happen, or what was tried. */
  readonly message: string;
}

export interface SimulateResult extends Run {
  /** The name of the file that ran. */
  readonly subject: string;
  /** The C file that ran, even if a scenario was asked for. */
  readonly source: string;
  /** The runs on the second and later of `runtimes`. */
  readonly others?: readonly (Run | RefusedRun)[];
  readonly reproduction?: Reproduction;
  /** Something that the run read was edited while it ran. */
  readonly stale: boolean;
}

/** A notification from the server: a run has printed something. */
export const SIMULATION_OUTPUT = "portwright/simulationOutput";

export interface SimulationOutput {
  readonly run: number;
  readonly text: string;
}

/** A notification from the server: how far a long run has come. */
export const SIMULATION_PROGRESS = "portwright/simulationProgress";

export interface SimulationProgress {
  readonly run: number;
  readonly message: string;
  /** From 0 to 1, if it is known. */
  readonly fraction?: number;
}

/** A notification from the server: something that a finished run read has been edited. */
export const SIMULATION_STALE = "portwright/simulationStale";

export interface SimulationStale {
  readonly run: number;
}

/** A request from the client, with a `uri`: what an open document offers to simulate. */
export const SUBJECTS = "portwright/subjects";

export interface Subject {
  readonly kind: "module" | "function" | "type";
  readonly name: string;
  /** Its name in the source. */
  readonly at: Range;
  /** Wherever the cursor counts as being in it: for a type, its struct and its functions too. */
  readonly extent: readonly Range[];
  /** Python calls it, where a helper is called only by other C. */
  readonly isEntry: boolean;
}

/** A request from the client, with a `uri`: the text of the scenario that would be made from its module. */
export const GENERATE_SCENARIO = "portwright/generateScenario";
