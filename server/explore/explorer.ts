// Runs a module many times over: each part of a generated scenario, and each failure of a sweep.
import type { SourceText, TranslationUnit } from "../../runtime/c";
import type { StackEntry } from "../../runtime/machine";
import type { Note, RunResult, Severity, SkippedStep } from "../../runtime/report";
import {
  type FailurePoint,
  prepare,
  runTrial,
  type SimulationRequest,
  simulate,
  type Trial,
} from "../../runtime/simulation";
import { Coverage } from "./coverage";
import { MergedFindings, milder } from "./findings";
import { Outline } from "./outline";

export interface ExploreOptions {
  /** The request's scenario is `generateScenario`'s, so its steps can be run apart and left out. */
  readonly generated?: boolean;
  readonly failEach?: boolean;
}

/** An odd argument may ask for endless work, which is not worth the wait that an ordinary run gets. */
const MISUSE_STEPS = 20_000_000;

/** Some parts of the scenario, run together. */
interface Pass {
  /** The lines that it leaves out. */
  readonly omitted: readonly number[];
  readonly ceiling: Severity;
  readonly steps?: number;
}

/** Output and events are those of the ordinary run; findings are those of all. */
export function explore(asked: SimulationRequest, options: ExploreOptions): RunResult {
  if (!options.generated && !options.failEach) return simulate(asked);
  const { request, units } = prepare(asked);
  return new Explorer(request, units, options).run();
}

class Explorer {
  readonly #outline: Outline;
  readonly #findings = new MergedFindings();
  readonly #coverage = new Coverage();
  readonly #skipped: SkippedStep[] = [];
  readonly #failed = new Set<string>();
  /** The first run that a finding above information stopped. */
  #faulted: RunResult | undefined;

  constructor(
    private readonly request: SimulationRequest,
    private readonly units: readonly TranslationUnit[],
    private readonly options: ExploreOptions,
  ) {
    this.#outline = new Outline(request.scenario ?? { path: "", text: "" });
  }

  run(): RunResult {
    const { generated, failEach } = this.options;
    const uses = generated ? this.#outline.parts("use") : [];
    const misuses = generated ? this.#outline.parts("misuse") : [];
    const ordinary = this.#complete({ omitted: misuses, ceiling: "error" });
    const { result } = ordinary.trial;
    for (const stream of ["stdout", "stderr"] as const)
      if (result[stream]) this.request.onOutput?.(stream, result[stream]);

    const passes = [ordinary];
    // After a fault, more runs would mostly show its consequences.
    for (const part of result.outcome === "ok" ? misuses : []) {
      const omitted = [...uses, ...ordinary.pass.omitted.filter((line) => line !== part)];
      passes.push(this.#complete({ omitted, ceiling: "warning", steps: MISUSE_STEPS }));
    }
    for (const { pass, trial } of passes) for (const point of trial.points) this.#fail(pass, point);

    const { outcome, stop } = (result.outcome === "ok" && this.#faulted) || result;
    return {
      ...result,
      outcome,
      ...(stop && { stop }),
      diagnostics: this.#findings.all,
      ...(this.#skipped.length > 0 && { skipped: this.#skipped }),
      ...(failEach && { exploration: { failures: this.#failed.size, ...this.#coverage.summary(this.units) } }),
    };
  }

  /** C that stopped half way leaves nothing to trust, so the pass starts again without the step that stopped it. */
  #complete(pass: Pass): { pass: Pass; trial: Trial } {
    const trial = this.#try(pass, this.options.failEach ? "list" : undefined);
    this.#record(trial.result, pass.ceiling, []);
    const { outcome } = trial.result;
    if (outcome === "ok" || outcome === "fault") return { pass, trial };
    const line = this.options.generated ? this.#outline.stepAt(trial.stack) : undefined;
    if (line === undefined) {
      if (pass.ceiling !== "error") this.#skip("the end of a run with wrong arguments", trial.result);
      return { pass, trial };
    }
    this.#skip(this.#outline.textAt(line), trial.result);
    return this.#complete({ ...pass, omitted: [...pass.omitted, line] });
  }

  #fail(pass: Pass, point: FailurePoint): void {
    const { key, name, kind, stack } = point;
    const [site] = stack;
    if (!site || this.#failed.has(key)) return;
    this.#failed.add(key);
    const later = this.options.generated ? this.#outline.partsAfter(this.#outline.topLevelLine(stack)) : [];
    const { result } = this.#try({ ...pass, omitted: [...pass.omitted, ...later] }, point);
    const isRare = kind === "allocation" || this.#outline.isImporting(stack);
    this.#record(result, milder(pass.ceiling, isRare ? "info" : "warning"), notesOf(point, site));
    if (result.outcome === "unsupported" || result.outcome === "limit")
      this.#skip(`what follows a failure of ${name} in ${site.function}`, result);
  }

  #try({ omitted, steps }: Pass, failure: "list" | FailurePoint | undefined): Trial {
    const { request } = this;
    const scenario: SourceText | undefined = omitted.length > 0 ? this.#outline.without(omitted) : request.scenario;
    const limits = { ...(steps && { steps }), ...request.limits };
    const onLine = this.options.failEach ? (entry: StackEntry): void => this.#coverage.reach(entry) : undefined;
    return runTrial({ ...request, scenario, limits, onOutput: undefined }, this.units, { failure, onLine });
  }

  #record(result: RunResult, ceiling: Severity, notes: readonly Note[]): void {
    const tells = (note: Note): boolean => !(this.options.generated && this.#outline.isHelperFrame(note));
    const findings = result.diagnostics.map((finding) => ({ ...finding, related: finding.related.filter(tells) }));
    this.#findings.add(findings, { ceiling, notes });
    if (result.outcome === "fault" && ceiling !== "info") this.#faulted ??= result;
  }

  #skip(step: string, { stop }: RunResult): void {
    if (stop) this.#skipped.push({ step, reason: stop.message, ...(stop.at && { at: stop.at }) });
  }
}

function notesOf({ name, kind, stack }: FailurePoint, site: StackEntry): Note[] {
  const cause = kind === "allocation" ? "runs out of memory" : "raises an exception";
  const caller = stack[1]?.language === "c" ? `, with \`${site.function}\` called from \`${stack[1].function}\`` : "";
  return [{ ...site.at, message: `it happens when \`${name}\` fails here: it ${cause}${caller}` }];
}
