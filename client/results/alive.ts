import { plural } from "../../runtime/report";
import type { ObjectState, Timeline } from "../../server/protocol";
import { type Content, html, type Markup, prose } from "../view/markup";
import { chooser, link } from "./parts";
import type { Selection } from "./state";

const MAX_OBJECTS = 60;

/** The objects that are alive after an event, the most lately touched first. */
export function aliveAt({ events }: Timeline, event: number): ObjectState[] {
  const alive = new Map<number, ObjectState>();
  for (const state of events.slice(0, event + 1).flatMap(({ changes }) => changes)) {
    alive.delete(state.object);
    if (!state.freed) alive.set(state.object, state);
  }
  return [...alive.values()].reverse();
}

export function aliveObjects(timeline: Timeline, selection: Selection): Content {
  const alive = aliveAt(timeline, selection.event);
  const touched = timeline.events[selection.event]?.object;
  const rows = alive.slice(0, MAX_OBJECTS).map((state) => row(timeline, state, state.object === touched));
  return html`<h3>Alive at step ${selection.event + 1} <span class="context">of ${timeline.events.length}</span></h3>
<ul class="objects" tabindex="0" aria-label="Objects alive">${rows}
${alive.length === 0 && html`<li class="context">None of the objects that the C has touched.</li>`}
${alive.length > rows.length && html`<li class="context">and ${plural(alive.length - rows.length, "more object")}</li>`}</ul>`;
}

function row({ names }: Timeline, { object, count, holders }: ObjectState, touched: boolean): Markup {
  const held = holders.map(
    ({ message, place }) => html`<li class="holder"><span>${prose(message)}</span>${place && link(place)}</li>`,
  );
  return html`<li${touched && html` class="touched"`}><div>${chooser({ object }, names[object])}
${count !== undefined && html`<span class="count">count ${count}</span>`}</div><ul aria-label="Held by">${count === 0 ? html`<li class="holder"><span>nothing holds it</span></li>` : held}</ul></li>`;
}
