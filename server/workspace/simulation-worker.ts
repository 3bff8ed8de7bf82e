// The entry point of dist/simulator.js. Only this bundle holds the simulator, so checking never pays to load it.
import { dirname, resolve } from "node:path";
import { parentPort } from "node:worker_threads";
import { freeThreadedVersion } from "../../runtime/api";
import type { SourceText } from "../../runtime/c";
import { explore, generateScenario } from "../explore";
import { realPath } from "./disk";
import { Documents } from "./documents";
import { Environment } from "./environment";
import { MODULE_INIT } from "./outline";
import { isInside, isOnDisk } from "./paths";
import { InputError } from "./problems";
import {
  GENERATED_SCENARIO,
  type Simulation,
  type SimulationJob,
  type Stream,
  type WorkerMessage,
} from "./simulation-job";
import { parseFile } from "./units";

/** Output is passed on as it is printed, until a script turns out to print a great deal; then it goes in batches. */
const UNBATCHED_MESSAGES = 500;
const BATCH_CHUNKS = 2000;

function send(message: WorkerMessage): void {
  parentPort?.postMessage(message);
}

function runJob({
  options,
  buffers,
  sources,
  snippet,
  scenario: script,
  runtime,
  seed,
  failEach,
  scriptOnly,
}: SimulationJob): Simulation {
  const documents = new Documents([...buffers, ...sources.map(({ path, text }) => [path, text] as const)]);
  const environment = new Environment(options, documents);
  const { configuration, includes, settings } = environment.contextOf(sources[0]?.path ?? "");
  const read = new Map([...sources, ...(script ? [script] : [])].map(({ path, text }) => [path, text]));
  const readFile = (path: string): string | undefined => {
    const text = documents.tryRead(path);
    if (text !== undefined) read.set(path, text);
    return text;
  };
  const generated = (): SourceText => {
    const python = runtime === "free-threaded" ? freeThreadedVersion(configuration.python) : configuration.python;
    const units = sources.map(({ path }) => parseFile(environment, path, undefined, python));
    if (!units.some(({ functions }) => functions.some(({ symbol }) => MODULE_INIT.test(symbol.name)))) {
      throw new InputError(
        "there is no module to import: no `PyInit_` function and no `HPy_MODINIT`. Loose code runs as a snippet, from an .hpy file or a selection",
      );
    }
    return { path: GENERATED_SCENARIO, text: generateScenario(units, { ...configuration, python }) };
  };
  const scenario = script ?? (snippet ? undefined : generated());
  if (scriptOnly)
    return { outcome: "ok", stdout: "", stderr: "", diagnostics: [], events: [], scenario, runtime, read };

  // As in Python, a script can import the modules beside it.
  const folders = [...(script && isOnDisk(script.path) ? [dirname(script.path)] : []), ...settings.pythonPath];
  const pythonSource = (relativePath: string): SourceText | undefined => {
    for (const folder of folders) {
      const path = resolve(folder, relativePath);
      const text = isInside(realPath(folder), realPath(path)) ? readFile(path) : undefined;
      if (text !== undefined) return { path, text };
    }
    return undefined;
  };

  let chunks: [Stream, string][] = [];
  let sent = 0;
  const flush = (): void => {
    send({ kind: "output", chunks });
    chunks = [];
    sent++;
  };
  const onOutput = (stream: Stream, text: string): void => {
    chunks.push([stream, text]);
    if (sent < UNBATCHED_MESSAGES || chunks.length >= BATCH_CHUNKS) flush();
  };
  const request = {
    sources,
    snippet,
    scenario,
    configuration,
    includes: includes.resolver(readFile),
    pythonSource,
    runtime,
    seed,
    onOutput,
  };
  const result = explore(request, { generated: !script && !snippet, failEach });
  flush();
  return { ...result, scenario, runtime, read };
}

parentPort?.on("message", (job: SimulationJob) => {
  try {
    send({ kind: "done", simulation: runJob(job) });
  } catch (error) {
    const isInputError = error instanceof InputError;
    const message =
      error instanceof Error ? (isInputError ? error.message : (error.stack ?? error.message)) : String(error);
    send({ kind: "failed", message, isInputError });
  }
});
