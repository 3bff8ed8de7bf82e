import type { EventKind } from "../../runtime/report";
import type { Step } from "./places";

/** An object as some event left it. */
export interface ObjectState {
  readonly object: number;
  readonly count?: number;
  readonly holders: readonly Step[];
  readonly freed: boolean;
}

export interface TimelineEvent extends Step {
  /** A `gap` stands for the events that were left out of a long run. */
  readonly kind: EventKind | "gap";
  /** As in the JSON of `portwright run`. A gap has none. */
  readonly step?: number;
  readonly thread: number;
  readonly object?: number;
  /** Applied in order from the first event, these give the objects that are alive at each. */
  readonly changes: readonly ObjectState[];
}

/** The events of one run, in the order in which they happened. */
export interface Timeline {
  /** What sets this run apart, if a sweep made it to expose a finding. */
  readonly cause?: string;
  readonly threads: readonly { readonly id: number; readonly name: string }[];
  /** What to call each object: `Link #2`. */
  readonly names: Readonly<Record<number, string>>;
  readonly events: readonly TimelineEvent[];
}

/** Indexes into a run's `timelines`, and into that one's `events`. */
export interface Moment {
  readonly timeline: number;
  readonly event: number;
}
