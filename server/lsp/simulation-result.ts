import type { Aim, Exploration, Location, RunFinding, TraceEvent } from "../../runtime/report";
import type { LineCoverage, Moment, Reproduction, Run, Step, Story, StoryEvent } from "../protocol";
import { GENERATED_SCENARIO, type LifeStory, lifeStories, type Simulation } from "../workspace";
import { END_OF_LINE, nameOf, type Uris } from "./places";
import { presentTimeline } from "./timeline";

/** Past these, a view is slow to draw and no one reads it. `portwright run --format json` has everything. */
const MAX_STORIES = 200;
const MAX_EVENTS = 100;
export const MAX_OUTPUT_CHARACTERS = 100_000;

/** A run, cut down to what a view can show, with every location made a link. */
export function presentSimulation(simulation: Simulation, uris: Uris): Omit<Run, "python" | "seed" | "failures"> {
  const { outcome, runtime, stdout, stderr, stop, events, otherRuns = [], scenario, skipped, exploration } = simulation;
  const timelines = [simulation, ...otherRuns].map((run) => presentTimeline(run, uris));
  const momentOf = ({ run = -1, step: at }: RunFinding): Moment | undefined => {
    const event = timelines[run + 1]?.events.findIndex((each) => at !== undefined && each.step === at) ?? -1;
    return event < 0 ? undefined : { timeline: run + 1, event };
  };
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
    runtime,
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
    findings: simulation.diagnostics.map((finding) => ({
      ...step(finding.message, finding),
      rule: finding.rule,
      severity: finding.severity,
      chain: finding.related.map((note) => step(note.message, note)),
      moment: momentOf(finding),
    })),
    timelines,
    reach: exploration && reachOf(exploration, uris),
    stories: stories.slice(0, MAX_STORIES).map(story),
    objects: stories.length,
  };
}

export function presentReproduction(
  { reproduction, diagnostics }: Simulation,
  { rule, file, line }: Aim,
  uris: Uris,
): Reproduction {
  const shown = reproduction?.finding;
  const index = diagnostics.findIndex(
    (each) => each.rule === shown?.rule && each.file === shown.file && each.line === shown.line,
  );
  return {
    rule,
    place: uris.place({ file, line, column: 1, endLine: line, endColumn: 1 }),
    happened: reproduction?.happened ?? false,
    finding: index < 0 ? undefined : index,
    // The view shows the finding itself just below.
    message: reproduction?.message.replace(`: ${shown?.message}`, ".") ?? "The simulator gave no answer.",
  };
}

function reachOf({ lines, linesReached, unreached }: Exploration, uris: Uris): LineCoverage {
  const ranges = unreached.map(({ file, function: name, line, endLine }) => {
    const place = uris.place({ file, line, column: 1, endLine, endColumn: END_OF_LINE });
    return { function: name, place: endLine > line ? { ...place, label: `${place.label}–${endLine}` } : place };
  });
  return { lines, reached: linesReached, unreached: ranges };
}

function shortened(output: string): string {
  const extra = output.length - MAX_OUTPUT_CHARACTERS;
  if (extra <= 0) return output;
  const half = MAX_OUTPUT_CHARACTERS / 2;
  return `${output.slice(0, half)}\n… ${extra} characters are left out …\n${output.slice(-half)}`;
}
