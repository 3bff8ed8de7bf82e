// The entry point of dist/results.js, which runs inside the results view: it draws the page and moves the selection.
import type { Timeline } from "../../../server/protocol";
import { html } from "../../view/markup";
import { aliveObjects } from "../alive";
import { content } from "../page";
import { firstSelection, type PageMessage, runAt, type Selection, type ViewState } from "../state";
import { listedEvents, positionOf } from "../timeline";

/** Kept by the editor while the view is hidden, when the page itself is thrown away. */
interface Kept {
  readonly id: number;
  readonly selection: Selection;
}

declare function acquireVsCodeApi(): {
  postMessage(message: PageMessage): void;
  getState(): Kept | undefined;
  setState(state: Kept): void;
};

/** The editor polls for clicks in a view, so it can also miss one altogether. */
const CLICK_NOTICE_MS = 5000;
const PAGE = 10;
const STRIDES: Readonly<Record<string, number>> = {
  ArrowDown: 1,
  ArrowRight: 1,
  ArrowUp: -1,
  ArrowLeft: -1,
  PageDown: PAGE,
  PageUp: -PAGE,
  End: Number.POSITIVE_INFINITY,
  Home: Number.NEGATIVE_INFINITY,
};

const editor = acquireVsCodeApi();
let state: ViewState | undefined;
let selection: Selection | undefined;
let clickNoticedBy = 0;
let hasLostKeyboard = false;

const find = (selector: string): HTMLElement | null => document.querySelector(selector);

function shownTimeline(): Timeline | undefined {
  if (state?.kind !== "finished" || !selection) return undefined;
  return runAt(state.result, selection.run).timelines[selection.timeline];
}

function select(next: Selection): void {
  selection = next;
  if (state) editor.setState({ id: state.id, selection });
}

/** Draws the whole page, and leaves the keyboard on the control that had it. */
function draw(): void {
  const main = find("main");
  if (!state || !main) return;
  const focused = document.activeElement;
  const key = ["id", "href", "data-select"].find((name) => focused?.hasAttribute(name));
  const selector = key && `[${key}="${CSS.escape(focused?.getAttribute(key) ?? "")}"]`;
  main.innerHTML = content(state, selection);
  // A list is one stop for Tab, and Enter follows the link of its chosen row.
  for (const link of Array.from(document.querySelectorAll<HTMLElement>("#events a"))) link.tabIndex = -1;
  if (selector) (find(selector) ?? find("#events"))?.focus({ preventScroll: true });
  scrollToEvent("centre");
}

/** Scrolls the list alone; `scrollIntoView` would move the page too. */
function scrollToEvent(where: "centre" | "nearest"): void {
  const [list, row] = [find("#events"), find("#events [aria-selected=true]")];
  if (!list || !row) return;
  const [lowest, highest] = [row.offsetTop + row.offsetHeight - list.clientHeight, row.offsetTop];
  list.scrollTop = where === "centre" ? (lowest + highest) / 2 : Math.min(Math.max(list.scrollTop, lowest), highest);
}

/** Changes only what depends on the step, so that a held key keeps up in a long run. */
function moveTo(event: number | undefined, where: "centre" | "nearest"): void {
  const [timeline, alive] = [shownTimeline(), find("#alive")];
  if (!timeline || !selection || !alive || event === undefined) return;
  find(`#event-${selection.event}`)?.setAttribute("aria-selected", "false");
  select({ ...selection, event });
  find(`#event-${event}`)?.setAttribute("aria-selected", "true");
  find("#events")?.setAttribute("aria-activedescendant", `event-${event}`);
  for (const cursor of Array.from(document.querySelectorAll(".cursor")))
    cursor.setAttribute("x", positionOf(event, timeline));
  alive.innerHTML = html`${aliveObjects(timeline, selection)}`.source;
  scrollToEvent(where);
  const place = timeline.events[event]?.place;
  if (place) editor.postMessage({ follow: place });
}

function listed(): number[] {
  const timeline = shownTimeline();
  return timeline ? listedEvents(timeline, selection?.object) : [];
}

/** The listed event at or before an index, else the first. */
function nearest(event: number): number | undefined {
  const events = listed();
  return events.findLast((index) => index <= event) ?? events[0];
}

function choose({ object, ...change }: Partial<Selection>): void {
  if (state?.kind !== "finished" || !selection) return;
  if (change.run !== undefined) {
    select(firstSelection(state.result, change.run));
    draw();
    return;
  }
  select({ ...selection, ...change, object });
  draw();
  moveTo(nearest(selection.event), "centre");
  find("#events")?.focus({ preventScroll: true });
  find("#timeline")?.scrollIntoView({ block: "nearest" });
}

/**
 * Takes back the keyboard, which the editor hands to a page only once. Twice the news is too old to act on: a page that
 * was loading gets it late, and the editor notices a click late, when its link may have opened a file already.
 */
function noteViewState(isActive: boolean): void {
  if (isActive && hasLostKeyboard && performance.now() > clickNoticedBy) focus();
  clickNoticedBy = 0;
}

addEventListener("blur", () => {
  hasLostKeyboard = true;
});

addEventListener("pointerdown", () => {
  clickNoticedBy = performance.now() + CLICK_NOTICE_MS;
});

addEventListener("message", ({ data }: MessageEvent<ViewState | "active" | "inactive">) => {
  if (typeof data === "string") return noteViewState(data === "active");
  const isNew = data.id !== state?.id || data.kind !== state.kind;
  state = data;
  if (state.kind === "finished") {
    const kept = editor.getState();
    select(kept?.id === state.id ? kept.selection : firstSelection(state.result));
  }
  draw();
  if (isNew) scrollTo(0, 0);
});

addEventListener("click", ({ target, clientX }) => {
  if (!(target instanceof Element) || target.closest("#alive a")) return;
  const change = target.closest("[data-select]")?.getAttribute("data-select");
  const event = target.closest("[data-event]")?.getAttribute("data-event");
  const lane = target.closest(".lane")?.getBoundingClientRect();
  if (change) choose(JSON.parse(change));
  else if (event) moveTo(Number(event), lane ? "centre" : "nearest");
  else if (lane)
    moveTo(nearest(((clientX - lane.left) / lane.width) * (shownTimeline()?.events.length ?? 0)), "centre");
  if (lane) find("#events")?.focus({ preventScroll: true });
});

addEventListener("keydown", (press) => {
  if (press.target !== find("#events") || press.ctrlKey || press.metaKey || press.altKey) return;
  const stride = STRIDES[press.key];
  if (stride) {
    const events = listed();
    const at = events.indexOf(selection?.event ?? 0) + stride;
    moveTo(events[Math.min(Math.max(at, 0), events.length - 1)], "nearest");
    press.preventDefault();
  } else if (press.key === "Enter") {
    const link = find("#events [aria-selected=true] a");
    link?.click();
  }
});

editor.postMessage("ready");
