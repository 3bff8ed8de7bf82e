// One run of units that are already parsed, watched as closely as a sweep of many runs needs.
import type { TranslationUnit } from "../c";
import type { Address, StackEntry } from "../machine";
import type { RunFinding, RunResult } from "../report";
import { FailureInjector, type FailurePoint } from "./failures/injector";
import { withMissingHeaders } from "./missing-headers";
import { refusalOf } from "./refusal";
import type { SimulationRequest } from "./request";
import { Run } from "./run";
import { Recorder, type RecorderOptions } from "./story/recorder";

export interface TrialOptions extends RecorderOptions {
  /** `list` finds the calls that could fail. Given one that it found, the same request runs with that call failing. */
  readonly failure?: "list" | FailurePoint;
  /** Called before each statement. */
  readonly onLine?: (entry: StackEntry) => void;
  /** Called before anything runs. */
  readonly watch?: (run: Run) => void;
}

/** A run that took longer is not made again for the sake of its findings' stories. */
const MAX_RETOLD_STEPS = 30_000_000;

export interface Trial {
  readonly result: RunResult;
  /** Where a fault, a limit or something unmodelled stopped it, innermost first. */
  readonly stack: readonly StackEntry[];
  readonly points: readonly FailurePoint[];
  /** The object or block that each finding is about, if any. */
  readonly subjects: ReadonlyMap<RunFinding, Address>;
  readonly steps: number;
}

export function runTrial(
  request: SimulationRequest,
  units: readonly TranslationUnit[],
  { failure, onLine, watch, holders, subjects }: TrialOptions = {},
): Trial {
  const refusal = refusalOf(units);
  if (refusal) {
    const result = { ...refusal, stdout: "", stderr: "", diagnostics: [], events: [] };
    return { result, stack: [], points: [], subjects: new Map(), steps: 0 };
  }

  const injector = failure && new FailureInjector(() => run.hpy, failure === "list" ? undefined : failure.ordinal);
  const reach = (entry: StackEntry): boolean => {
    onLine?.(entry);
    recorder.reach(entry);
    return false;
  };
  const run: Run = new Run(request, units, {
    interceptCall: injector && ((name, implementation) => injector.intercept(name, implementation)),
    onLine: onLine || holders || subjects ? reach : undefined,
  });
  const recorder = new Recorder(run, { holders, subjects });
  watch?.(run);
  const { machine } = run;
  const completion = machine.run(run.main());
  // An uncaught exception is the cause of whatever could not be done after it, but a fault outranks it.
  const uncaught = completion.outcome === "fault" ? undefined : run.failure;
  const outcome = uncaught?.outcome ?? completion.outcome;
  const stop = outcome === "ok" ? undefined : (uncaught ?? completion.stop);
  const lacksModule = !request.snippet && run.interpreter.options.extensions.size === 0;
  const isUnresolved = outcome === "unsupported" && (lacksModule || (!uncaught && completion.isUnresolved));
  const result = {
    outcome,
    stdout: machine.stdout,
    stderr: machine.stderr,
    diagnostics: recorder.findings,
    ...recorder.finish(),
    ...(stop && { stop: withMissingHeaders(stop, isUnresolved ? units : []) }),
  };
  return {
    result,
    stack: (!uncaught && completion.stop?.stack) || [],
    points: [...(injector?.points.values() ?? [])],
    subjects: recorder.subjects,
    steps: machine.steps,
  };
}

/**
 * The same run again, following from birth whatever these findings of it are about, so that each says who owned its
 * object. Nobody knows beforehand which objects matter, and following all would cost a scan of the heap at each line.
 */
export function retell(
  request: SimulationRequest,
  units: readonly TranslationUnit[],
  trial: Trial,
  findings: readonly RunFinding[],
  options: Pick<TrialOptions, "failure" | "holders">,
): RunResult {
  const subjects = new Set(findings.flatMap((finding) => trial.subjects.get(finding) ?? []));
  const lacksHolders = options.holders && !trial.result.events.some(({ changes }) => changes);
  if ((subjects.size === 0 && !lacksHolders) || trial.steps > MAX_RETOLD_STEPS) return trial.result;
  const { result } = runTrial({ ...request, onOutput: undefined }, units, { ...options, subjects });
  const rules = ({ diagnostics }: RunResult): string => diagnostics.map(({ rule, line }) => `${rule}:${line}`).join();
  return rules(result) === rules(trial.result) ? result : trial.result;
}
