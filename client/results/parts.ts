import type { Place, Step } from "../../server/protocol";
import { commandUri } from "../view/links";
import { type Content, html, type Markup, prose } from "../view/markup";
import type { Selection } from "./state";

/** The page's links are these commands, and no other is allowed. */
export const VIEW_COMMANDS = {
  reveal: "portwright.reveal",
  again: "portwright.simulateAgain",
  cancel: "portwright.cancelSimulation",
  editScenario: "portwright.editScenario",
} as const;

export type Tone = "good" | "info" | "warning" | "error";

export function link(place: Place, label: string = place.label): Markup {
  return html`<a class="place" href="${commandUri(VIEW_COMMANDS.reveal, place)}" title="Go to ${place.label}">${label}</a>`;
}

export function step({ message, place }: Step): Content {
  return [place && [link(place), " "], prose(message)];
}

/** A button that changes part of the selection. Unless it names an object, it lists all events again. */
export function chooser(change: Partial<Selection>, label: Content, pressed?: boolean): Markup {
  return html`<button type="button" data-select="${JSON.stringify(change)}"${pressed !== undefined && html` aria-pressed="${String(pressed)}"`}>${label}</button>`;
}

export function verdict(tone: Tone, words: string, details?: Content): Markup {
  return html`<div class="verdict ${tone}" role="status"><strong>${words}.</strong>${details}</div>`;
}
