import { resolve } from "node:path";
import type { Finding, Location } from "../../runtime/report";
import type { Comparison, ModuleVerdict, TargetVerdict } from "../protocol";
import {
  applyEdits,
  type FileChange,
  InputError,
  type Notice,
  readText,
  replaceFiles,
  Simulator,
  STANDARD_INPUT,
  type Workspace,
} from "../workspace";
import { type ModulePort, portsIn } from "../workspace/port";
import { buildChangeFor } from "../workspace/port-build";
import { comparePort } from "../workspace/port-check";
import { targetVerdicts } from "../workspace/target-findings";
import { writePatch } from "./formats/patch";
import { PORT_FORMATS, type PortReport } from "./formats/port";
import { openInputs, type SettingFlags } from "./inputs";
import { uninterrupted } from "./signals";
import { Exit, type ExitCode, type Terminal } from "./terminal";

export interface PortFlags extends SettingFlags {
  readonly format: keyof typeof PORT_FORMATS;
  readonly write?: boolean;
  readonly diff?: boolean;
  readonly force?: boolean;
  readonly scenario?: readonly string[];
}

interface ComparedPort extends ModulePort {
  readonly comparisons: readonly Comparison[];
}

export async function port(terminal: Terminal, names: readonly string[], flags: PortFlags): Promise<ExitCode> {
  if (flags.write && flags.diff) throw new InputError("--write and --diff cannot be used together");
  if (flags.force && !flags.write) throw new InputError("--force goes with --write");
  const { workspace, paths } = await openInputs(terminal, names, flags);
  if (paths.includes(STANDARD_INPUT) && (flags.write || flags.diff))
    throw new InputError("standard input cannot be ported in place; give a file");
  const { requests, notices } = workspace.select(paths);
  const problems: Notice[] = [...notices, ...requests.flatMap(({ path }) => workspace.contextOf(path).notices)];
  const planned: ModulePort[] = [];
  const targets: TargetVerdict<Finding>[] = [];
  for (const check of workspace.checks(requests, (notice) => problems.push(notice))) {
    const ports = portsIn(check);
    planned.push(...ports);
    // An edit would outdate the places, and an HPy module has no use for these targets.
    if (ports.length > 0 && !flags.write && !flags.diff) targets.push(...targetVerdicts(check));
  }
  for (const notice of problems) terminal.notice(notice);
  if (problems.some(({ level }) => level === "failure")) return Exit.badInput;
  if (planned.length === 0)
    throw new InputError(`found no \`PyInit_\` function and no \`HPy_MODINIT\` in ${names.join(", ")}`);
  if (flags.scenario && planned.length > 1)
    throw new InputError("--scenario goes with one module, and there are several");

  const compares = flags.write || flags.diff || flags.scenario;
  const ports: readonly ComparedPort[] = compares
    ? await compareAll(terminal, workspace, planned, flags)
    : planned.map((each) => ({ ...each, comparisons: [] }));
  const accepted = ports.filter((each) => each.edits.length > 0 && (!flags.write || flags.force || !differs(each)));
  const build = buildChangeFor(
    workspace,
    accepted.map(({ verdict }) => verdict),
  );
  const edited = applyEdits([...accepted.flatMap(({ edits }) => edits), ...build.edits], (path) =>
    workspace.documents.read(path),
  );
  const changes = [...edited].map(
    ([path, after]): FileChange => ({ path, before: workspace.documents.read(path), after }),
  );
  if (flags.write) await uninterrupted(() => replaceFiles(changes));
  if (flags.diff)
    for (const change of changes)
      writePatch(terminal.out, terminal.show(change.path), change, readText(change.path).encoding);

  const report: PortReport = {
    modules: ports.map((each) => ({
      ...shown(terminal, each.verdict),
      comparisons: each.comparisons.map((comparison) => ({
        ...comparison,
        scenario: terminal.show(comparison.scenario),
      })),
      written: flags.write === true && accepted.includes(each),
    })),
    targets: shownTargets(terminal, targets),
    mode: flags.write ? "write" : flags.diff ? "diff" : "verdict",
    files: changes.map(({ path }) => terminal.show(path)),
    build: build.advice,
  };
  // With --diff, standard output is the patch alone.
  const channel = flags.diff ? terminal.err : terminal.out;
  channel.write(PORT_FORMATS[flags.format](report, channel.colours));
  return ports.some((each) => differs(each) && !flags.force) ? Exit.findings : Exit.clean;
}

/** Where a scenario shows a loss that the universal ABI called for, the port that stays hybrid is taken instead. */
async function compareAll(
  terminal: Terminal,
  workspace: Workspace,
  planned: readonly ModulePort[],
  flags: PortFlags,
): Promise<readonly ComparedPort[]> {
  const scenarios = flags.scenario?.map((name) => resolve(terminal.host.cwd, name));
  const simulator = new Simulator(terminal.host.dist);
  const compared = async (each: ModulePort): Promise<ComparedPort> => {
    terminal.progress(`Comparing ${each.verdict.name} before and after`);
    const comparisons =
      each.edits.length > 0
        ? await comparePort(workspace, simulator, each.verdict.file, each.edits, { scenarios })
        : [];
    return { ...each, comparisons };
  };
  const ports: ComparedPort[] = [];
  try {
    for (const each of planned) {
      const bold = await compared(each);
      const cautious = differs(bold) && !flags.force && each.cautious ? await compared(each.cautious()) : undefined;
      if (cautious && !differs(cautious)) {
        const detail = bold.comparisons.find(({ result }) => result === "different")?.detail;
        terminal.say(
          "note",
          `\`${each.verdict.name}\` stays hybrid, as its universal port behaves differently (${detail}); --force writes that one`,
        );
      }
      ports.push(cautious && !differs(cautious) ? cautious : bold);
    }
  } finally {
    terminal.progress(undefined);
    await simulator.dispose();
  }
  return ports;
}

function differs({ comparisons }: ComparedPort): boolean {
  return comparisons.some(({ result }) => result === "different");
}

/** With each path as the terminal shows it. */
function shown({ show }: Terminal, verdict: ModuleVerdict<Location>): ModuleVerdict<Location> {
  return JSON.parse(JSON.stringify(verdict, (key, value) => (key === "file" ? show(value) : value)));
}

/** One for each target and Python, however many extensions there are. */
function shownTargets({ show }: Terminal, verdicts: readonly TargetVerdict<Finding>[]): PortReport["targets"] {
  const merged = new Map<string, PortReport["targets"][number]>();
  for (const { target, python, findings, skipped } of verdicts) {
    const earlier = merged.get(target + python);
    const own = findings.map(({ rule, message, file, line, column, endLine, endColumn }) => ({
      rule,
      message,
      at: { file: show(file), line, column, endLine, endColumn },
    }));
    merged.set(target + python, {
      target,
      python,
      findings: [...(earlier?.findings ?? []), ...own],
      skipped: (earlier?.skipped ?? 0) + skipped,
    });
  }
  return [...merged.values()];
}
