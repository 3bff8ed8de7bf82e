import { parseExtension } from "../api";
import type { RunResult } from "../report";
import { refusalOf } from "./refusal";
import type { SimulationRequest } from "./request";
import { Run } from "./run";

/** Reads the C, runs the scenario or the snippet on it, and tears everything down to find what leaked. */
export function simulate(request: SimulationRequest): RunResult {
  const { configuration, includes, snippet } = request;
  const units = request.sources.map((source) => parseExtension({ source, configuration, includes, snippet }));
  const refusal = refusalOf(units);
  if (refusal) return { ...refusal, stdout: "", stderr: "", diagnostics: [], events: [] };

  const run = new Run(request, units);
  const { machine, py } = run;
  const completion = machine.run(run.main());
  // An uncaught exception is the cause of whatever could not be done after it, but a fault outranks it.
  const failure = completion.outcome === "fault" ? undefined : run.failure;
  const outcome = failure?.outcome ?? completion.outcome;
  const stop = outcome === "ok" ? undefined : (failure ?? completion.stop);
  return {
    outcome,
    stdout: machine.stdout,
    stderr: machine.stderr,
    diagnostics: completion.findings,
    events: py.trace.events,
    ...(stop && { stop: { message: stop.message, ...(stop.at && { at: stop.at }) } }),
  };
}
