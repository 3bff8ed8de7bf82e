import type { Timeline, TimelineEvent } from "../../server/protocol";
import { type Content, html, type Markup, prose } from "../view/markup";
import { aliveObjects } from "./alive";
import { chooser, link } from "./parts";
import type { Selection } from "./state";

/** Each has a shape as well as a colour. Where marks would overlap, the later in this table is drawn. */
const MARKS = {
  other: { legend: "other", path: "M-1.5-4h3v8h-3z" },
  gain: { legend: "held", path: "M0-4 4.2 3.5h-8.4z" },
  loss: { legend: "released", path: "M0 4 4.2-3.5h-8.4z" },
  death: { legend: "dies", path: "M-3.4-3.4h6.8v6.8h-6.8z" },
  birth: { legend: "made", path: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0" },
  fault: { legend: "finding", path: "M0-6.5 6.5 0 0 6.5-6.5 0z" },
} as const;
type Mark = keyof typeof MARKS;

const LEGEND: readonly Mark[] = ["birth", "gain", "loss", "death", "fault"];
const PRECEDENCE = Object.keys(MARKS);

const MARK_OF: Partial<Record<TimelineEvent["kind"], Mark>> = {
  created: "birth",
  "type-created": "birth",
  retained: "gain",
  "field-stored": "gain",
  resurrected: "gain",
  released: "loss",
  "field-cleared": "loss",
  finalized: "death",
  deallocated: "death",
  destroyed: "death",
  freed: "death",
  finding: "fault",
};

/** About as many marks as fit across a lane. */
const MARKS_PER_LANE = 70;

const markOf = ({ kind }: TimelineEvent): Mark => MARK_OF[kind] ?? "other";

/** Where an event stands across the lanes. */
export function positionOf(event: number, { events }: Timeline): string {
  return `${(((event + 0.5) / events.length) * 100).toFixed(2)}%`;
}

/** The indexes of the events that are listed. */
export function listedEvents({ events }: Timeline, object: number | undefined): number[] {
  return events.flatMap((event, index) => (object === undefined || event.object === object ? [index] : []));
}

export function timelineSection(timelines: readonly Timeline[], selection: Selection): Content {
  const timeline = timelines[selection.timeline];
  if (!timeline || timeline.events.length === 0) return undefined;
  const { object } = selection;
  const listed = listedEvents(timeline, object);
  const legend = LEGEND.map((mark) => html`<span>${icon(mark)}${MARKS[mark].legend}</span>`);
  const ordinary = chooser({ timeline: 0, event: 0 }, "Show the ordinary run");
  return html`<section id="timeline"><header><h2>Timeline</h2><div class="legend context" aria-hidden="true">${legend}</div></header>
${timeline.cause && html`<p class="context">The run that exposes the finding: ${prose(timeline.cause)}. ${ordinary}</p>`}
<div class="lanes">${timeline.threads.map((thread) => lane(timeline, thread, listed, selection.event))}</div>
<div class="panes"><div class="pane">
<h3>${object === undefined ? html`Events <span class="context keys">↑ ↓ step · Enter opens the line</span>` : html`Life of ${timeline.names[object]} ${chooser({}, "Show all")}`}</h3>
<ol id="events" class="events" role="listbox" tabindex="0" aria-label="Events" aria-activedescendant="event-${selection.event}">${listed.map((index) => row(timeline, index, index === selection.event))}</ol>
</div><div class="pane" id="alive">${aliveObjects(timeline, selection)}</div></div></section>`;
}

function icon(mark: Mark): Markup {
  return html`<svg class="icon ${mark}" viewBox="-7 -7 14 14" aria-hidden="true"><path d="${MARKS[mark].path}"/></svg>`;
}

function lane(
  timeline: Timeline,
  { id, name }: Timeline["threads"][number],
  listed: readonly number[],
  chosen: number,
): Markup {
  const { events } = timeline;
  const slots = new Map<number, { readonly index: number; readonly mark: Mark }>();
  for (const index of listed) {
    const event = events[index];
    if (event?.thread !== id) continue;
    const slot = Math.floor((index / events.length) * MARKS_PER_LANE);
    const mark = markOf(event);
    if (PRECEDENCE.indexOf(mark) > PRECEDENCE.indexOf(slots.get(slot)?.mark ?? "")) slots.set(slot, { index, mark });
  }
  const marks = [...slots.values()].map(
    ({ index, mark }) =>
      html`<svg class="mark ${mark}" x="${positionOf(index, timeline)}" y="50%" data-event="${index}"><title>${events[index]?.message}</title><path d="${MARKS[mark].path}"/></svg>`,
  );
  const isOwn = ({ thread }: TimelineEvent): boolean => thread === id;
  const [from, to] = [events.findIndex(isOwn), events.findLastIndex(isOwn)].map((index) => positionOf(index, timeline));
  return html`<span class="thread" title="${name}">${name}</span><svg class="lane" aria-hidden="true">
<line class="life" x1="${from}" x2="${to}" y1="50%" y2="50%"/><rect class="cursor" x="${positionOf(chosen, timeline)}" width="2" height="100%"/>${marks}</svg>`;
}

function row({ events, names, threads }: Timeline, index: number, chosen: boolean): Content {
  const event = events[index];
  if (!event) return undefined;
  const { object, message, place, thread } = event;
  const mark = markOf(event);
  const switched = threads.length > 1 && thread !== events[index - 1]?.thread;
  return html`<li id="event-${index}" class="event ${mark}" role="option" aria-selected="${String(chosen)}" data-event="${index}">
${switched && html`<span class="switch">${threads.find(({ id }) => id === thread)?.name}</span>`}${icon(mark)}
<span class="what">${object !== undefined && html`<b>${names[object]}:</b> `}${prose(message)}</span>${place && link(place)}</li>`;
}
