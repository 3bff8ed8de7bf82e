import type { Moment, Place, RefusedRun, Run, SimulateResult } from "../../server/protocol";

/** What the extension tells the page. */
export type ViewState = {
  /** Changes with each simulation, and with nothing else. */
  readonly id: number;
  readonly title: string;
} & (
  | { readonly kind: "running"; readonly output: string; readonly progress?: Progress }
  | { readonly kind: "cancelled"; readonly output: string }
  | { readonly kind: "failed"; readonly message: string }
  | { readonly kind: "finished"; readonly result: SimulateResult }
);

export interface Progress {
  readonly message: string;
  readonly fraction?: number;
}

/** What the page tells the extension: that it has loaded, or the line of the event that was chosen. */
export type PageMessage = "ready" | { readonly follow: Place };

/** Where the user is in a result. */
export interface Selection extends Moment {
  /** An index into `runsOf`. */
  readonly run: number;
  /** List only this object's events. */
  readonly object?: number;
}

export function runsOf(result: SimulateResult): readonly (Run | RefusedRun)[] {
  return [result, ...(result.others ?? [])];
}

export function runAt(result: SimulateResult, index: number): Run {
  const run = runsOf(result)[index];
  return run && "outcome" in run ? run : result;
}

/** More events than this are not read through. */
const SHORT_RUN = 60;

/** In a long run, a finding is shown in the life of the object that it is about. */
export function viewOf({ timelines }: Run, moment: Moment): Omit<Selection, "run"> {
  const events = timelines[moment.timeline]?.events ?? [];
  return { ...moment, object: events.length > SHORT_RUN ? events[moment.event]?.object : undefined };
}

/** A run opens at its finding, else where most is alive. Of several, the first that found something opens. */
export function firstSelection(result: SimulateResult, chosen?: number): Selection {
  const telling = runsOf(result).findIndex((run) => "findings" in run && run.findings.length > 0);
  const index = chosen ?? Math.max(telling, 0);
  const { findings, timelines } = runAt(result, index);
  const moment = findings[result.reproduction?.finding ?? 0]?.moment;
  if (moment) return { run: index, ...viewOf(runAt(result, index), moment) };
  const alive = new Set<number>();
  let busiest = { event: 0, size: 0 };
  for (const [event, { changes }] of (timelines[0]?.events ?? []).entries()) {
    for (const { object, freed } of changes) alive[freed ? "delete" : "add"](object);
    if (alive.size > busiest.size) busiest = { event, size: alive.size };
  }
  return { run: index, timeline: 0, event: busiest.event };
}
