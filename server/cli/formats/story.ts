import { basename } from "node:path";
import type { TraceEvent } from "../../../runtime/report";
import { plural } from "../../../runtime/report";
import { GENERATED_SCENARIO, type LifeStory, lifeStories } from "../../workspace";
import { type Colours, printable } from "../terminal";

/** More than this is no longer read by a person; the JSON has everything. */
const MAX_STORIES = 25;
const MAX_EVENTS = 24;

/** Each object's life, one line for each thing that happened to it. */
export function storiesText(events: readonly TraceEvent[], colours: Colours): string {
  const stories = lifeStories(events);
  const blocks = stories.slice(0, MAX_STORIES).map((story) => storyLines(story, colours).join("\n"));
  if (stories.length > MAX_STORIES) {
    blocks.push(`… and ${plural(stories.length - MAX_STORIES, "more object")}; \`--format json\` lists every event.`);
  }
  return blocks.map((block) => `${block}\n\n`).join("");
}

function storyLines({ number, type, freed, events }: LifeStory, { bold, dim }: Colours): string[] {
  const hidden = events.length - MAX_EVENTS;
  const shown = hidden > 1 ? [...events.slice(0, MAX_EVENTS / 2), ...events.slice(-MAX_EVENTS / 2)] : events;
  const places = shown.map(placeOf);
  const width = Math.max(...places.map((place) => place.length));
  const lines = shown.map(({ message, count, thread }, index) => {
    const remarks = [...(count === undefined ? [] : [`count ${count}`]), ...(thread > 0 ? [`thread ${thread}`] : [])];
    const remark = remarks.length > 0 ? dim(` (${remarks.join(", ")})`) : "";
    return `  ${dim((places[index] ?? "").padEnd(width))}  ${printable(message)}${remark}`;
  });
  if (hidden > 1) lines.splice(MAX_EVENTS / 2, 0, dim(`  … ${hidden} more events`));
  return [`${bold(`${printable(type)} #${number}`)}${freed ? "" : dim(", alive at the end")}`, ...lines];
}

function placeOf({ at }: TraceEvent): string {
  if (!at) return "";
  return `${at.file === GENERATED_SCENARIO ? "scenario" : printable(basename(at.file))}:${at.line}`;
}
