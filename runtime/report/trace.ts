import type { Finding } from "./finding";
import type { RuleId } from "./rule-ids";
import type { Location } from "./source";

export type EventKind =
  | "import"
  | "type-created"
  | "created"
  | "retained"
  | "released"
  | "field-stored"
  | "field-cleared"
  | "finalized"
  | "resurrected"
  | "deallocated"
  | "destroyed"
  | "freed"
  | "collection"
  | "thread-started"
  | "thread-ended"
  | "attached"
  | "detached"
  | "locked"
  | "unlocked"
  | "waiting"
  /** A race is one of these, on the thread that came second. */
  | "finding";

/** What accounts for some of an object's count. */
export interface Holder {
  readonly kind: "variable" | "field" | "container" | "handle" | "global" | "interpreter";
  /** In the user's names: "the field `first` of a `m.Pair`". */
  readonly label: string;
  /** The object in which the reference lies, if it is one that is followed. */
  readonly object?: number;
  /** Where the reference was taken or stored. */
  readonly at?: Location;
  /** How many references, if more than one. */
  readonly times?: number;
}

export interface ObjectState {
  readonly object: number;
  readonly type: string;
  readonly count: number;
  readonly holders: readonly Holder[];
}

export interface ThreadLane {
  readonly id: number;
  /** `main`, or the first of the user's functions that it ran. */
  readonly name: string;
}

/** One step of a run. The events that share an `object` are that object's life story. */
export interface TraceEvent {
  readonly step: number;
  readonly thread: number;
  readonly kind: EventKind;
  /** Numbered in order of creation, and never reused. */
  readonly object?: number;
  /** The name of the object's type. */
  readonly type?: string;
  /** The reference count after the event. */
  readonly count?: number;
  /** What happened, in the user's names: "`Point_destroy` runs". */
  readonly message: string;
  /** The innermost line of the user's C or scenario. */
  readonly at?: Location;
  /** With `holders`: the objects whose counts or holders differ after this step. `objectsAt` adds them up. */
  readonly changes?: readonly ObjectState[];
}

/** The steps of one run. A long run keeps its beginning, and all that concerns its findings. */
export interface Timeline {
  readonly events: readonly TraceEvent[];
  readonly threads?: readonly ThreadLane[];
  /** How many events were left out for lack of room. */
  readonly omittedEvents?: number;
}

/** A run other than the ordinary one, kept because it exposes a finding. */
export interface OtherRun extends Timeline {
  /** What sets it apart: "`PyList_New` fails in `pairs`". */
  readonly title: string;
}

export interface RunFinding extends Finding {
  /** Its `finding` event. */
  readonly step?: number;
  /** The object that it is about, as that run's events number it. */
  readonly object?: number;
  /** Its place in `otherRuns`, if the ordinary run does not show it. */
  readonly run?: number;
}

/** The followed objects that are alive after a step, oldest first. */
export function objectsAt(events: readonly TraceEvent[], step: number): ObjectState[] {
  const alive = new Map<number, ObjectState>();
  for (const event of events) {
    if (event.step > step) break;
    const { kind, object, type, count, changes = [] } = event;
    if (object !== undefined && type !== undefined && count !== undefined && kind !== "finding")
      alive.set(object, { holders: [], ...alive.get(object), object, type, count });
    for (const state of changes) alive.set(state.object, state);
    if (kind === "freed" && object !== undefined) alive.delete(object);
  }
  return [...alive.values()].sort((one, other) => one.object - other.object);
}

/** `fault` means that a finding stopped the run; findings that let it go on leave it `ok`. */
export type Outcome = "ok" | "fault" | "exception" | "unsupported" | "limit";

/** How a report of each outcome begins. */
export const ENDINGS: Record<Outcome, string> = {
  ok: "The run finished",
  fault: "A fault stopped the run",
  exception: "An uncaught exception ended the run",
  unsupported: "The run met something that the simulator does not model",
  limit: "The run reached a limit",
};

/** Something that a generated scenario or a failure sweep could not run. */
export interface SkippedStep {
  readonly step: string;
  readonly reason: string;
  readonly at?: Location;
}

export interface LineRange {
  readonly file: string;
  readonly function: string;
  readonly line: number;
  readonly endLine: number;
}

/** How much a generated scenario or a failure sweep covered. Lines are those of the user's C on which a statement starts. */
export interface Exploration {
  /** How many calls were made to fail, each in a run of its own. */
  readonly failures: number;
  readonly lines: number;
  readonly linesReached: number;
  readonly unreached: readonly LineRange[];
}

/** Narrows a generated scenario: to all that reaches a C function, or to the life of a type's instances. */
export type Focus = { readonly function: string } | { readonly type: string };

/** A finding of `check`, for a simulation to bring about. */
export interface Aim {
  readonly rule: RuleId;
  readonly file: string;
  readonly line: number;
  readonly function: string | null;
  /** Its notes, which tell it from another finding of its rule in the same function. */
  readonly related?: readonly Pick<Location, "file" | "line">[];
}

/** How far a series of runs is. `total` grows as runs find more to try. */
export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly what: string;
}

/** Whether a finding of `check` could be made to happen. */
export interface Reproduction {
  readonly happened: boolean;
  /** One sentence: what made it happen, or what was tried and whether its line was reached. */
  readonly message: string;
  /** What the run reported, which may be a consequence under another rule. It is among the diagnostics too. */
  readonly finding?: RunFinding;
}

export interface RunResult extends Timeline {
  readonly outcome: Outcome;
  /** Exactly what the scenario and the C printed. */
  readonly stdout: string;
  /** What they wrote to standard error, with the traceback of an uncaught exception. */
  readonly stderr: string;
  readonly diagnostics: readonly RunFinding[];
  readonly otherRuns?: readonly OtherRun[];
  readonly reproduction?: Reproduction;
  readonly skipped?: readonly SkippedStep[];
  readonly exploration?: Exploration;
  /** Why a run ended as `exception`, `unsupported` or `limit`. */
  readonly stop?: { readonly message: string; readonly at?: Location };
}
