import { freeThreadedVersion, type PythonVersion, parseExtension } from "../api";
import type { TranslationUnit } from "../c";
import type { RunResult } from "../report";
import type { SimulationRequest } from "./request";
import { retell, runTrial, type TrialOptions } from "./trial";

export interface PreparedRequest extends SimulationRequest {
  /** Set by `prepare`, so that preparing its result again parses nothing. */
  readonly parsed?: { readonly python: PythonVersion; readonly units: TranslationUnit[] };
}

/** The request with the Python version that its runtime needs, and its C, parsed for any number of runs. */
export function prepare(asked: PreparedRequest): { request: PreparedRequest; units: TranslationUnit[] } {
  const python = freeThreadedVersion(asked.configuration.python);
  const request =
    asked.runtime === "free-threaded" ? { ...asked, configuration: { ...asked.configuration, python } } : asked;
  const { configuration, snippet, parsed } = request;
  if (parsed?.python === configuration.python) return { request, units: parsed.units };
  const units = request.sources.map((source) => {
    const { defines, includes } = request.flagsOf?.(source.path) ?? { ...configuration, includes: request.includes };
    return parseExtension({ source, configuration: { ...configuration, defines }, includes, snippet });
  });
  return { request: { ...request, parsed: { python: configuration.python, units } }, units };
}

/** Reads the C, runs the scenario or the snippet on it, and tears everything down to find what leaked. */
export function simulate(asked: SimulationRequest, { holders }: Pick<TrialOptions, "holders"> = {}): RunResult {
  const { request, units } = prepare(asked);
  const trial = runTrial(request, units, { holders });
  return retell(request, units, trial, trial.result.diagnostics, { holders });
}
