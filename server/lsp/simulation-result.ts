import type { Finding, Location, TraceEvent } from "../../runtime/report";
import type { SimulateResult, Step, Story, StoryEvent } from "../protocol";
import { GENERATED_SCENARIO, type LifeStory, lifeStories, type Simulation } from "../workspace";
import { nameOf, type Uris } from "./places";

/** Past these, a view is slow to draw and no one reads it. `portwright run --format json` has everything. */
const MAX_STORIES = 200;
const MAX_EVENTS = 100;
export const MAX_OUTPUT_CHARACTERS = 100_000;

/** A run, cut down to what a view can show, with every location made a link. */
export function presentSimulation(
  { outcome, stdout, stderr, stop, events, scenario, skipped }: Simulation,
  findings: readonly Finding[],
  uris: Uris,
): Omit<SimulateResult, "subject" | "python" | "stale"> {
  const step = (message: string, at: Location | undefined): Step => ({ message, place: at && uris.place(at) });
  const event = ({ message, at, count }: TraceEvent): StoryEvent => ({ ...step(message, at), count });
  const story = ({ events: all, ...rest }: LifeStory): Story => {
    if (all.length <= MAX_EVENTS) return { ...rest, events: all.map(event) };
    const half = MAX_EVENTS / 2;
    const omitted = { after: half, count: all.length - MAX_EVENTS };
    return { ...rest, events: [...all.slice(0, half), ...all.slice(-half)].map(event), omitted };
  };
  const stories = lifeStories(events);
  return {
    outcome,
    scenario: scenario && {
      place: {
        ...uris.place({ file: scenario.path, line: 1, column: 1, endLine: 1, endColumn: 1 }),
        label: nameOf(scenario.path),
      },
      text: scenario.path === GENERATED_SCENARIO ? scenario.text : undefined,
    },
    stdout: shortened(stdout),
    stderr: shortened(stderr),
    stop: stop && outcome !== "fault" ? step(stop.message, stop.at) : undefined,
    skipped: skipped?.map(({ step: name, reason, at }) => step(`\`${name}\`: ${reason}`, at)),
    findings: findings.map((finding) => ({
      ...step(finding.message, finding),
      rule: finding.rule,
      severity: finding.severity,
      chain: finding.related.map((note) => step(note.message, note)),
    })),
    stories: stories.slice(0, MAX_STORIES).map(story),
    objects: stories.length,
  };
}

function shortened(output: string): string {
  const extra = output.length - MAX_OUTPUT_CHARACTERS;
  if (extra <= 0) return output;
  const half = MAX_OUTPUT_CHARACTERS / 2;
  return `${output.slice(0, half)}\n… ${extra} characters are left out …\n${output.slice(-half)}`;
}
