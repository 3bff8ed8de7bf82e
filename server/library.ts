// The entry point of dist/library.js: `check` and `run` as the command line has them, and the object layer.
import { resolve } from "node:path";
import type { HpyAbi, PythonVersion, RuntimeName } from "../runtime/api";
import {
  type AvailableFix,
  type Finding,
  isAvailable,
  type RuleId,
  type RunResult,
  type Target,
} from "../runtime/report";
import type { FileCoverage } from "./rules";
import {
  commandLineOptions,
  FileError,
  InputError,
  type Notice,
  prepareSimulation,
  readLayer,
  SETTING_KEYS,
  type SimulationJob,
  Simulator,
  uniqueBy,
  unsuppressed,
  verifiedFixes,
  Workspace,
} from "./workspace";

export { Fault, LimitReached, Unsupported } from "../runtime/machine/stop";
export type { Extracted, Keywords, Ok, PyResult, Raised, Value } from "../runtime/objects/library";
export {
  Borrowed,
  Bound,
  Misuse,
  Py,
  PyAny,
  PyBool,
  PyBytes,
  PyDict,
  PyException,
  PyFloat,
  PyInt,
  PyList,
  PyModule,
  PySet,
  PyStr,
  PyTuple,
  PyType,
  Python,
  PythonError,
  Reference,
} from "../runtime/objects/library";
export type { AvailableFix, Finding, RuleId, RunResult, TraceEvent } from "../runtime/report";
export { Interpreter, type InterpreterOptions } from "../runtime/simulation/interpreter";
export { InputError } from "./workspace";

/** The settings, under the names that they have in `portwright.toml`, whose values they override. */
export interface Options {
  /** What relative paths start from. */
  readonly cwd?: string;
  readonly python?: PythonVersion;
  readonly abi?: HpyAbi;
  readonly include?: readonly string[];
  readonly define?: readonly string[];
}

export interface CheckOptions extends Options {
  readonly target?: readonly (Target | "none")[];
  readonly select?: readonly RuleId[];
  readonly ignore?: readonly RuleId[];
}

export interface RunOptions extends Options {
  /** A Python file. Without one, a scenario is made from the module. */
  readonly scenario?: string;
  readonly path?: readonly string[];
  readonly runtime?: RuntimeName;
  readonly seed?: number;
  /** Repeat the run with each fallible call failing in turn. */
  readonly failEach?: boolean;
  readonly signal?: AbortSignal;
}

export interface CheckResult {
  readonly diagnostics: readonly (Finding & { readonly fixes: readonly AvailableFix[] })[];
  readonly files: readonly FileCoverage[];
}

function open(names: readonly string[], options: Options): { workspace: Workspace; paths: string[]; cwd: string } {
  const cwd = resolve(options.cwd ?? ".");
  const settings = Object.entries(options).filter(([key]) => SETTING_KEYS.some((known) => known === key));
  const { layer, problems } = readLayer(Object.fromEntries(settings), cwd);
  const [problem] = problems;
  if (problem) throw new InputError(`${problem.key}: ${problem.message}`);
  const paths = [...new Set(names.map((name) => resolve(cwd, name)))];
  return { workspace: new Workspace(commandLineOptions(paths, cwd, layer)), paths, cwd };
}

function refusal({ file, line, message }: Omit<Notice, "level">): InputError {
  return new InputError(`${file}${line === undefined ? "" : `:${line}`}: ${message}`);
}

function throwIfFailure(notice: Notice): void {
  if (notice.level === "failure") throw refusal(notice);
}

/** Checks files and folders. It changes nothing: each fix comes as edits. Throws an `InputError` for what it cannot read. */
export function check(names: readonly string[], options: CheckOptions = {}): CheckResult {
  const { workspace, paths } = open(names, options);
  const { requests, notices } = workspace.select(paths);
  [...notices, ...requests.flatMap(({ path }) => workspace.contextOf(path).notices)].forEach(throwIfFailure);
  const diagnostics: CheckResult["diagnostics"][number][] = [];
  const files: FileCoverage[] = [];
  for (const checked of workspace.checks(requests, throwIfFailure)) {
    checked.notices.forEach(throwIfFailure);
    for (const [{ mayHaveFixes: _, ...finding }, fixes] of verifiedFixes(checked, checked.findings))
      diagnostics.push({ ...finding, fixes: fixes.filter(isAvailable) });
    files.push(...checked.coverage);
  }
  // A header that several extensions include is reported once.
  return {
    diagnostics: uniqueBy(diagnostics, ({ file, line, column, rule, message }) =>
      [file, line, column, rule, message].join("\0"),
    ),
    files: uniqueBy(files, ({ file }) => file),
  };
}

/** Simulates a module or a snippet, in a worker. */
export async function run(names: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  const { workspace, paths, cwd } = open(names, options);
  const scenario = options.scenario === undefined ? undefined : resolve(cwd, options.scenario);
  let job: SimulationJob;
  try {
    job = prepareSimulation(workspace, {
      files: paths,
      scenario,
      runtime: options.runtime,
      seed: options.seed,
      failEach: options.failEach,
    });
  } catch (error) {
    throw error instanceof FileError ? refusal(error) : error;
  }
  const simulator = new Simulator(__dirname);
  const simulation = await simulator.run(job, { signal: options.signal }).finally(() => simulator.dispose());
  const { outcome, stdout, stderr, events, stop, skipped, exploration } = simulation;
  return {
    outcome,
    stdout,
    stderr,
    events,
    diagnostics: unsuppressed(workspace, simulation),
    ...(stop && { stop }),
    ...(skipped && { skipped }),
    ...(exploration && { exploration }),
  };
}
