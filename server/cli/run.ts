import { resolve } from "node:path";
import { ENDINGS, type Focus, type Outcome, plural } from "../../runtime/report";
import {
  InputError,
  lifeStories,
  prepareSimulation,
  type Simulation,
  Simulator,
  type Stream,
  sourceOf,
  unsuppressed,
} from "../workspace";
import { explorationText } from "./formats/exploration";
import { runJson } from "./formats/json";
import { storiesText } from "./formats/story";
import { findingsText, tally } from "./formats/text";
import { worksheetText } from "./formats/worksheet";
import { openInputs, type SettingFlags } from "./inputs";
import { failsTheRun, type Report } from "./report";
import { type Channel, Exit, type ExitCode, printable, type Terminal } from "./terminal";

export interface RunFlags extends SettingFlags {
  readonly format: "text" | "json";
  readonly scenario?: string;
  readonly runtime: string;
  readonly seed?: number;
  readonly failEach?: boolean;
  readonly function?: string;
  readonly type?: string;
  readonly printScenario?: boolean;
}

const EXITS: Record<Outcome, ExitCode> = {
  ok: Exit.clean,
  fault: Exit.findings,
  exception: Exit.findings,
  unsupported: Exit.unsupported,
  limit: Exit.unsupported,
};

export async function run(terminal: Terminal, names: readonly string[], flags: RunFlags): Promise<ExitCode> {
  const simulator = new Simulator(terminal.host.dist);
  simulator.warmUp();
  try {
    return await runOn(simulator, terminal, names, flags);
  } finally {
    await simulator.dispose();
  }
}

async function runOn(
  simulator: Simulator,
  terminal: Terminal,
  names: readonly string[],
  flags: RunFlags,
): Promise<ExitCode> {
  const { workspace, paths } = await openInputs(terminal, names, flags);
  const scenario = flags.scenario === undefined ? undefined : resolve(terminal.host.cwd, flags.scenario);
  const job = prepareSimulation(workspace, {
    files: paths,
    scenario,
    runtime: flags.runtime,
    seed: flags.seed,
    failEach: flags.failEach,
    focus: focusOf(flags),
    scriptOnly: flags.printScenario,
  });
  const added = job.sources.map(({ path }) => path).filter((path) => !paths.includes(path));
  if (added.length > 0) terminal.say("note", `the module also takes in ${added.map(terminal.show).join(", ")}`);

  const channels = { stdout: terminal.out, stderr: terminal.err };
  const printed = { stdout: 0, stderr: 0 };
  const print = (stream: Stream, text: string): void => {
    printed[stream] += text.length;
    channels[stream].write(channels[stream].isTerminal ? printable(text) : text);
  };
  const simulation = await simulator.run(job, { onOutput: flags.format === "text" ? print : undefined });

  if (flags.printScenario) {
    print("stdout", simulation.scenario?.text ?? "");
    return Exit.clean;
  }

  const report: Report = {
    diagnoses: unsuppressed(workspace, simulation).map((finding) => ({ finding, fixes: [] })),
    files: [],
    source: (path) => sourceOf(workspace, simulation, path),
    show: terminal.show,
  };
  if (flags.format === "json") {
    terminal.out.write(runJson(simulation, report));
  } else {
    for (const stream of ["stdout", "stderr"] as const) print(stream, simulation[stream].slice(printed[stream]));
    if (scenario) writeProblems(terminal.err, simulation, report);
    else writeStory(terminal.out, simulation, report);
  }
  return simulation.outcome === "ok" && failsTheRun(report.diagnoses) ? Exit.findings : EXITS[simulation.outcome];
}

function focusOf({ function: name, type }: RunFlags): Focus | undefined {
  if (name !== undefined && type !== undefined) throw new InputError("give `--function` or `--type`, not both");
  if (name !== undefined) return { function: name };
  return type === undefined ? undefined : { type };
}

/** Standard output is the script's alone, and a clean run adds nothing to what Python would print. */
function writeProblems(channel: Channel, simulation: Simulation, report: Report): void {
  channel.write(findingsText(report, channel.colours));
  channel.write(explorationText(simulation, report));
  const tracebackSaysAll = simulation.outcome === "exception" && simulation.stderr !== "";
  if (report.diagnoses.length > 0 || (simulation.outcome !== "ok" && !tracebackSaysAll)) {
    channel.line(ending(simulation, report));
  }
}

function writeStory(channel: Channel, simulation: Simulation, report: Report): void {
  if (simulation.stdout) channel.write(simulation.stdout.endsWith("\n") ? "\n" : "\n\n");
  channel.write(worksheetText(simulation.statements ?? [], report, channel.colours));
  channel.write(storiesText(simulation.events, channel.colours));
  channel.write(findingsText(report, channel.colours));
  channel.write(explorationText(simulation, report));
  const stories = lifeStories(simulation.events);
  const freed = stories.filter((story) => story.freed).length;
  if (stories.length > 0) channel.line(`Followed ${plural(stories.length, "object")}; ${freed} freed.`);
  channel.line(channel.colours.bold(ending(simulation, report)));
}

function ending({ outcome, stop }: Simulation, { diagnoses, show }: Report): string {
  const found = tally(diagnoses);
  if (outcome === "ok" || outcome === "fault" || !stop) return `${ENDINGS[outcome]}: ${found ?? "no findings"}.`;
  const place = stop.at ? `, at ${show(stop.at.file)}:${stop.at.line}:${stop.at.column}` : "";
  return printable(`${ENDINGS[outcome]}${place}: ${stop.message}${found ? `\nUp to there: ${found}.` : ""}`);
}
