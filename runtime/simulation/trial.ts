// One run of units that are already parsed, watched as closely as a sweep of many runs needs.
import type { TranslationUnit } from "../c";
import type { StackEntry } from "../machine";
import type { RunResult } from "../report";
import { FailureInjector, type FailurePoint } from "./failures/injector";
import { refusalOf } from "./refusal";
import type { SimulationRequest } from "./request";
import { Run } from "./run";

export interface TrialOptions {
  /** `list` finds the calls that could fail. Given one that it found, the same request runs with that call failing. */
  readonly failure?: "list" | FailurePoint;
  /** Called before each statement. */
  readonly onLine?: (entry: StackEntry) => void;
}

export interface Trial {
  readonly result: RunResult;
  /** Where a fault, a limit or something unmodelled stopped it, innermost first. */
  readonly stack: readonly StackEntry[];
  readonly points: readonly FailurePoint[];
}

export function runTrial(
  request: SimulationRequest,
  units: readonly TranslationUnit[],
  { failure, onLine }: TrialOptions = {},
): Trial {
  const refusal = refusalOf(units);
  if (refusal)
    return { result: { ...refusal, stdout: "", stderr: "", diagnostics: [], events: [] }, stack: [], points: [] };

  const injector = failure && new FailureInjector(() => run.hpy, failure === "list" ? undefined : failure.ordinal);
  const run: Run = new Run(request, units, {
    interceptCall: injector && ((name, implementation) => injector.intercept(name, implementation)),
    onLine:
      onLine &&
      ((entry) => {
        onLine(entry);
        return false;
      }),
  });
  const { machine, py } = run;
  const completion = machine.run(run.main());
  // An uncaught exception is the cause of whatever could not be done after it, but a fault outranks it.
  const uncaught = completion.outcome === "fault" ? undefined : run.failure;
  const outcome = uncaught?.outcome ?? completion.outcome;
  const stop = outcome === "ok" ? undefined : (uncaught ?? completion.stop);
  const result = {
    outcome,
    stdout: machine.stdout,
    stderr: machine.stderr,
    diagnostics: completion.findings,
    events: py.trace.events,
    ...(stop && { stop: { message: stop.message, ...(stop.at && { at: stop.at }) } }),
  };
  return { result, stack: (!uncaught && completion.stop?.stack) || [], points: [...(injector?.points.values() ?? [])] };
}
