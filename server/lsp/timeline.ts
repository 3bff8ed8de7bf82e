import type { Holder, OtherRun, Timeline as Trace, TraceEvent } from "../../runtime/report";
import { plural } from "../../runtime/report";
import type { ObjectState, Step, Timeline, TimelineEvent } from "../protocol";
import { lifeStories } from "../workspace";
import type { Uris } from "./places";

/** A longer run keeps this many events at each end, and some round each finding; a page with more is slow to draw. */
const KEPT_AT_ENDS = 600;
const KEPT_BEFORE_FINDING = 60;
const KEPT_AFTER_FINDING = 10;

/** A run's events as a view shows them. */
export function presentTimeline(trace: Trace | OtherRun, uris: Uris): Timeline {
  const holder = ({ label, times = 1, at }: Holder): Step => ({
    message: times > 1 ? `${label}, ${times} times` : label,
    place: at && uris.place(at),
  });
  const kept = keptEvents(trace.events);
  const states = new Map<number, ObjectState>();
  const changed = new Map<number, ObjectState>();
  const events: TimelineEvent[] = [];
  const push = (event: Omit<TimelineEvent, "changes">): void => {
    events.push({ ...event, changes: [...changed.values()] });
    changed.clear();
  };
  const change = (state: ObjectState): void => {
    for (const each of [states, changed]) each.set(state.object, state);
  };

  let skipped = 0;
  for (const [index, { step, thread, kind, object, count, message, at, changes = [] }] of trace.events.entries()) {
    if (object !== undefined && count !== undefined && kind !== "finding")
      change({ object, count, holders: states.get(object)?.holders ?? [], freed: false });
    for (const each of changes)
      change({ object: each.object, count: each.count, holders: each.holders.map(holder), freed: false });
    if (object !== undefined && kind === "freed") change({ object, holders: [], freed: true });

    if (kept(index)) push({ step, thread, kind, object, message, place: at && uris.place(at) });
    else if (!kept(index + 1)) skipped++;
    else {
      push({ kind: "gap", thread, message: `… ${plural(skipped + 1, "event")} left out` });
      skipped = 0;
    }
  }
  const { omittedEvents, threads = [] } = trace;
  const last = events.at(-1);
  if (omittedEvents && last)
    push({ kind: "gap", thread: last.thread, message: `… ${plural(omittedEvents, "event")} of this run not recorded` });

  const ids = [...new Set(events.map(({ thread }) => thread))].sort((one, other) => one - other);
  return {
    cause: "title" in trace ? trace.title : undefined,
    threads: ids.map((id) => {
      // Findings call a thread by its number.
      const numbered = id === 0 ? "main" : `thread ${id}`;
      const name = threads.find((thread) => thread.id === id)?.name ?? numbered;
      return { id, name: name === numbered ? name : `${numbered} · ${name}` };
    }),
    names: namesOf(trace.events),
    events,
  };
}

function keptEvents(events: readonly TraceEvent[]): (index: number) => boolean {
  const findings = events.flatMap(({ kind }, index) => (kind === "finding" ? [index] : []));
  return (index) =>
    index < KEPT_AT_ENDS ||
    index >= events.length - KEPT_AT_ENDS ||
    findings.some((at) => at - KEPT_BEFORE_FINDING <= index && index <= at + KEPT_AFTER_FINDING);
}

/** As in the life stories, but without the module's name, which would fill a narrow list. */
function namesOf(events: readonly TraceEvent[]): Record<number, string> {
  const short = (type: string): string => type.slice(type.lastIndexOf(".") + 1);
  return Object.fromEntries([
    ...events.flatMap(({ changes = [] }) => changes.map(({ object, type }) => [object, short(type)])),
    ...lifeStories(events).map(({ type, number, events: [first] }) => [first?.object, `${short(type)} #${number}`]),
  ]);
}
