// Turns a job into what the simulator takes. It runs in the worker, where the files are read again.
import { dirname, resolve } from "node:path";
import { freeThreadedVersion } from "../../runtime/api";
import type { SourceText } from "../../runtime/c";
import { type PreparedRequest, prepare, type SimulationRequest, withMissingHeaders } from "../../runtime/simulation";
import { generateScenario, UnknownFocus } from "../explore";
import { realPath } from "./disk";
import { Documents } from "./documents";
import { Environment } from "./environment";
import { MODULE_INIT } from "./outline";
import { isInside, isOnDisk } from "./paths";
import { InputError } from "./problems";
import type { SimulatedUnits } from "./simulated-units";
import { GENERATED_SCENARIO, type SimulationJob } from "./simulation-job";

export interface JobRequest {
  readonly request: SimulationRequest;
  /** Its scenario was made from the module. */
  readonly generated: boolean;
  /** The text of each of the user's files that was read. It grows as the request is run. */
  readonly read: ReadonlyMap<string, string>;
}

/** Throws an `InputError` if there is no scenario and none can be made. */
export function requestFor(job: SimulationJob, kept?: SimulatedUnits): JobRequest {
  const { options, buffers, sources, snippet, scenario: script, runtime, seed } = job;
  const documents = new Documents([...buffers, ...sources.map(({ path, text }) => [path, text] as const)]);
  const environment = new Environment(options, documents);
  const { configuration, includes, settings } = environment.contextOf(sources[0]?.path ?? "");
  const read = new Map([...sources, ...(script ? [script] : [])].map(({ path, text }) => [path, text]));
  const readFile = (path: string): string | undefined => {
    const text = documents.tryRead(path);
    if (text !== undefined) read.set(path, text);
    return text;
  };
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

  const request: PreparedRequest = {
    sources,
    snippet,
    configuration,
    includes: includes.resolver(readFile),
    flagsOf(path: string) {
      const own = environment.contextOf(path);
      return { defines: own.configuration.defines, includes: own.includes.resolver(readFile) };
    },
    pythonSource,
    runtime,
    seed,
    ...(job.steps && { limits: { steps: job.steps } }),
  };
  const parsed = kept && !snippet ? withUnits(request, kept) : request;
  const generated = !script && !snippet;
  return { request: generated ? withScenario(parsed, job) : { ...parsed, scenario: script }, generated, read };
}

function withUnits(request: SimulationRequest, kept: SimulatedUnits): PreparedRequest {
  const { configuration, runtime, sources, flagsOf } = request;
  const python = runtime === "free-threaded" ? freeThreadedVersion(configuration.python) : configuration.python;
  const files = sources.map((source) => {
    const { defines, includes } = flagsOf?.(source.path) ?? {};
    return { source, configuration: { ...configuration, python, defines }, includes };
  });
  return { ...request, parsed: { python, units: kept.of(files) } };
}

function withScenario(asked: SimulationRequest, { focus, runtime }: SimulationJob): PreparedRequest {
  const { request, units } = prepare(asked);
  if (!units.some(({ functions }) => functions.some(({ symbol }) => MODULE_INIT.test(symbol.name)))) {
    const message =
      "there is no module to import: no `PyInit_` function and no `HPy_MODINIT`. Loose code runs as a snippet, from an .hpy file or a selection";
    throw new InputError(withMissingHeaders({ message }, units).message);
  }
  try {
    const text = generateScenario(units, request.configuration, { focus, runtime });
    return { ...asked, parsed: request.parsed, scenario: { path: GENERATED_SCENARIO, text } };
  } catch (error) {
    throw error instanceof UnknownFocus ? new InputError(error.message) : error;
  }
}
