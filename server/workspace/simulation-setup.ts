import { basename, dirname, extname, join } from "node:path";
import { isFreeThreaded, RUNTIMES } from "../../runtime/api";
import type { SourceText } from "../../runtime/c";
import { type RunFinding, SourceFile } from "../../runtime/report";
import { isOnDisk, kindOf, NOT_C, nearestFirst } from "./paths";
import { FileError, InputError } from "./problems";
import { GENERATED_SCENARIO, type Simulation, type SimulationExtras, type SimulationJob } from "./simulation-job";
import { Suppressions } from "./suppression";
import type { Workspace } from "./workspace";

export interface SimulationChoice extends SimulationExtras {
  /** One file stands for its whole module; several are taken as they are. */
  readonly files: readonly string[];
  /** Offsets into the first file: run this much of it, as a snippet. */
  readonly selection?: { readonly start: number; readonly end: number };
  readonly scenario?: string;
  /** One of `RUNTIMES`. */
  readonly runtime?: string;
  readonly seed?: number;
}

/** Reads what a run needs. Throws an `InputError` if it cannot be run. */
export function prepareSimulation(
  workspace: Workspace,
  { files, selection, scenario, runtime: runtimeName = "cpython", seed, ...extras }: SimulationChoice,
): SimulationJob {
  const runtime = RUNTIMES.find((name) => name === runtimeName);
  if (!runtime) throw new InputError(`\`${runtimeName}\` is not a runtime; choose from ${RUNTIMES.join(", ")}`);
  const read = (path: string): SourceText => {
    try {
      return { path, text: workspace.documents.read(path) };
    } catch (error) {
      throw error instanceof InputError ? new FileError(path, `cannot be read: ${error.message}`) : error;
    }
  };
  const named = files.map(read);
  for (const { path } of named) {
    if (kindOf(path) === "c++") throw new FileError(path, "cannot be run: Portwright reads C, not C++");
    if (extname(path) === ".py") throw new FileError(path, "is a script, not C; give it as the scenario");
    if (!kindOf(path) && !selection && !workspace.isIncluded(path))
      throw new FileError(path, `cannot be run: ${NOT_C}`);
    if (kindOf(path) === "snippet" && files.length > 1) throw new FileError(path, "is a snippet, which runs by itself");
  }
  const [first] = named;
  if (!first) throw new InputError("there is no file to run");
  const failure = workspace.contextOf(first.path).notices.find(({ level }) => level === "failure");
  if (failure) throw new FileError(failure.file, failure.message, failure.line);
  const { python } = workspace.contextOf(first.path).configuration;
  if (runtime === "moving-gc" && isFreeThreaded(python))
    throw new InputError(`the \`moving-gc\` runtime has a GIL, so it cannot go with Python ${python}`);

  const snippet = selection !== undefined || kindOf(first.path) === "snippet";
  if ((extras.focus || extras.scriptOnly) && (snippet || scenario !== undefined)) {
    const other = snippet ? "a snippet runs its own statements" : "this run has a script of its own";
    throw new InputError(
      `only the scenario made from a module can be ${extras.focus ? "narrowed" : "printed"}, and ${other}`,
    );
  }

  let sources = named;
  if (selection) sources = [{ path: first.path, text: isolate(first.text, selection) }];
  else if (files.length === 1) sources = workspace.moduleFilesOf(first.path).map(read);
  return {
    options: workspace.options,
    buffers: [...workspace.documents.buffers],
    sources,
    snippet,
    scenario: scenario === undefined ? undefined : read(scenario),
    runtime,
    seed,
    ...extras,
  };
}

/** What precedes the selection becomes blank, so that every line and column stays the file's own. */
function isolate(text: string, { start, end }: { readonly start: number; readonly end: number }): string {
  return text.slice(0, start).replace(/[^\r\n]/g, " ") + text.slice(start, end);
}

/** `point.scenario.py` or `point.py`, for `point.c` or any other file of its module. */
export function scenarioBeside(workspace: Workspace, path: string): string | undefined {
  if (kindOf(path) === "snippet") return undefined;
  const { project } = workspace.contextOf(path);
  return [path, ...workspace.moduleFilesOf(path)]
    .map((file) => join(dirname(file), basename(file, extname(file))))
    .flatMap((stem) => [`${stem}.scenario.py`, `${stem}.py`])
    .find((script) => workspace.documents.exists(script) && project.contains(script));
}

/** The C file that a scenario is for: its namesake, else the nearest that defines a module which it imports. */
export function moduleFor(workspace: Workspace, scenario: string): string | undefined {
  if (!isOnDisk(scenario)) return undefined;
  const { documents } = workspace;
  const namesake = `${scenario.replace(/(\.scenario)?\.py$/, "")}.c`;
  if (documents.exists(namesake)) return namesake;
  const imports = (documents.tryRead(scenario) ?? "").match(/^[ \t]*(?:import|from)\s.*/gm) ?? [];
  const imported = new Set(imports.join(" ").match(/\w+/g));
  const sources = workspace.contextOf(scenario).project.files.filter((file) => kindOf(file) === "source");
  return nearestFirst(scenario, sources).find((file) => {
    const names = (documents.tryRead(file) ?? "").matchAll(/\b(?:PyInit_|HPy_MODINIT\s*\(\s*)(\w+)/g);
    return [...names].some(([, name]) => imported.has(name ?? ""));
  });
}

/** A comment silences a run's findings too, but never the fault that stopped it. */
export function unsuppressed(workspace: Workspace, { outcome, diagnostics }: Simulation): readonly RunFinding[] {
  if (outcome === "fault") return diagnostics;
  return diagnostics.filter((finding) => {
    const text = workspace.documents.tryRead(finding.file) ?? "";
    return !new Suppressions(finding.file, text).silences(finding);
  });
}

/** The text behind a location of a run. */
export function sourceOf(workspace: Workspace, { scenario }: Simulation, path: string): SourceFile | undefined {
  const text = path === GENERATED_SCENARIO ? scenario?.text : workspace.documents.tryRead(path);
  return text === undefined ? undefined : new SourceFile(path, text);
}
