// Runs a module many times over: each part of a generated scenario, and each failure of a sweep.
import type { SourceText, TranslationUnit } from "../../runtime/c";
import type { StackEntry } from "../../runtime/machine";
import type { Note, OtherRun, Progress, RunFinding, RunResult, Severity, SkippedStep } from "../../runtime/report";
import {
  type FailurePoint,
  prepare,
  retell,
  runTrial,
  type SimulationRequest,
  simulate,
  type Trial,
} from "../../runtime/simulation";
import { Coverage } from "./coverage";
import { MergedFindings, milder, movedToC, placeOf } from "./findings";
import { Outline } from "./outline";

export interface ExploreOptions {
  /** The request's scenario is `generateScenario`'s, so its steps can be run apart and left out. */
  readonly generated?: boolean;
  readonly failEach?: boolean;
  /** Gives each event its `changes`, and keeps the `otherRuns`. */
  readonly holders?: boolean;
  readonly onProgress?: (progress: Progress) => void;
  /** Of a sweep's failures, tries only these. */
  readonly tries?: (point: FailurePoint) => boolean;
  /** Ends the exploration at the first run with such a finding. */
  readonly until?: (finding: RunFinding) => boolean;
}

/** An odd argument may ask for endless work, which is not worth the wait that an ordinary run gets. */
const MISUSE_STEPS = 20_000_000;
/** Each has up to some thousands of events. */
const MAX_OTHER_RUNS = 20;
/** For faults, over all passes. One mistake in a `tp_dealloc` may stop every step. */
const MAX_RESTARTS = 24;
const MAX_PARTS_SWEPT_TOGETHER = 3;
const ORDINARY = "the ordinary run";

/** Some parts of the scenario, run together. */
interface Pass {
  readonly title: string;
  /** The lines that it leaves out. */
  readonly omitted: readonly number[];
  readonly ceiling: Severity;
  readonly steps?: number;
  readonly failure?: FailurePoint;
}

interface Attempt {
  readonly pass: Pass;
  readonly trial: Trial;
}

/** Output and events are those of the ordinary run; findings are those of all. */
export function explore(asked: SimulationRequest, options: ExploreOptions): RunResult {
  if (!options.generated && !options.failEach) return simulate(asked, options);
  const { request, units } = prepare(asked);
  return new Explorer(request, units, options).run();
}

/** A generated scenario for one plain run: without its misuses, and without the steps that cannot be run. */
export function ordinaryScenario(asked: SimulationRequest): SourceText | undefined {
  const { request, units } = prepare(asked);
  return new Explorer(request, units, { generated: true }).ordinaryScenario();
}

class Explorer {
  readonly #outline: Outline;
  readonly #findings = new MergedFindings<Attempt>();
  readonly #coverage = new Coverage();
  readonly #skipped: SkippedStep[] = [];
  /** The first run that a finding above information stopped. */
  #faulted: RunResult | undefined;
  #isSatisfied = false;
  #restarts = 0;
  #done = 0;
  #total = 0;

  constructor(
    private readonly request: SimulationRequest,
    private readonly units: readonly TranslationUnit[],
    private readonly options: ExploreOptions,
  ) {
    this.#outline = new Outline(request.scenario ?? { path: "", text: "" });
  }

  ordinaryScenario(): SourceText | undefined {
    return this.#requestFor(this.#ordinary().pass).scenario;
  }

  run(): RunResult {
    const ordinary = this.#ordinary();
    const { result } = ordinary.trial;
    for (const stream of ["stdout", "stderr"] as const)
      if (result[stream]) this.request.onOutput?.(stream, result[stream]);

    const completed = (passes: readonly Pass[]): Attempt[] =>
      this.#inTurn(passes, (pass) => this.#pastFaults(this.#complete(pass))).flat();
    const uses = this.#pastFaults(ordinary);
    const rest = uses.at(-1) ?? ordinary;
    // A module that fails as it is imported would fail so in every run.
    const goesOn =
      result.outcome === "ok" || (result.outcome === "fault" && !this.#outline.isImporting(ordinary.trial.stack));
    const misuses = goesOn ? completed(this.#apart("misuse", rest.pass)) : [];
    // A failure costs a run of all that comes before it, so a long scenario is swept one part at a time.
    const isLong = goesOn && this.options.failEach && this.#parts("use").length > MAX_PARTS_SWEPT_TOGETHER;
    const swept = [...(isLong ? completed(this.#apart("use", rest.pass)) : uses), ...misuses];
    const failures = this.#inTurn(this.#failingPasses(swept), (pass) => this.#fail(pass)).length;

    const { outcome, stop } = (result.outcome === "ok" && this.#faulted) || result;
    return {
      ...this.#tell(ordinary),
      outcome,
      ...(stop && { stop }),
      ...(this.#skipped.length > 0 && { skipped: this.#skipped }),
      exploration: { failures, ...this.#coverage.summary(this.units) },
    };
  }

  #parts(kind: "use" | "misuse"): number[] {
    return this.options.generated ? this.#outline.parts(kind) : [];
  }

  #ordinary(): Attempt {
    const pass = { title: ORDINARY, omitted: this.#parts("misuse"), ceiling: "error" } as const;
    this.#total = 1;
    this.#announce(pass);
    return this.#complete(pass);
  }

  /** A pass for each part of a kind, without the steps that an earlier pass had to leave out. */
  #apart(kind: "use" | "misuse", { omitted }: Pass): Pass[] {
    const parts = [...this.#parts("use"), ...this.#parts("misuse")];
    return this.#parts(kind)
      .filter((part) => kind === "misuse" || !omitted.includes(part))
      .map((part) => ({
        title: `\`${this.#outline.textAt(part)}\` of the scenario`,
        omitted: [...parts, ...omitted].filter((line) => line !== part),
        ...(kind === "misuse" ? { ceiling: "warning", steps: MISUSE_STEPS } : { ceiling: "error" }),
      }));
  }

  /** One fault must not hide the next, so the pass starts again without the step that met it. Gives every attempt. */
  #pastFaults(attempt: Attempt): Attempt[] {
    const { pass, trial } = attempt;
    const isWorthIt = this.options.generated && trial.result.outcome === "fault" && !this.#isSatisfied;
    const line = isWorthIt && this.#restarts++ < MAX_RESTARTS ? this.#outline.stepAt(trial.stack) : undefined;
    if (line === undefined) return [attempt];
    const title = pass.title === ORDINARY ? "the rest of the ordinary run" : pass.title;
    return [attempt, ...this.#pastFaults(this.#complete({ ...pass, title, omitted: [...pass.omitted, line] }))];
  }

  /** One for each call that could have failed in any of these runs. */
  #failingPasses(attempts: readonly Attempt[]): Pass[] {
    const { generated, tries = () => true } = this.options;
    const passes = new Map<string, Pass>();
    for (const { pass, trial } of attempts) {
      for (const failure of trial.points.filter((point) => !passes.has(point.key) && tries(point))) {
        const { key, name, kind, stack } = failure;
        const later = generated ? this.#outline.needlessAfter(stack) : [];
        const isRare = kind === "allocation" || this.#outline.isImporting(stack);
        passes.set(key, {
          ...pass,
          title: `\`${name}\` fails in \`${stack[0]?.function}\``,
          omitted: [...pass.omitted, ...later],
          ceiling: milder(pass.ceiling, isRare ? "info" : "warning"),
          failure,
        });
      }
    }
    return [...passes.values()];
  }

  #inTurn<T>(passes: readonly Pass[], run: (pass: Pass) => T): T[] {
    this.#total += passes.length;
    return passes.flatMap((pass) => {
      if (this.#isSatisfied) return [];
      this.#announce(pass);
      return [run(pass)];
    });
  }

  #announce({ title }: Pass): void {
    this.options.onProgress?.({ done: this.#done++, total: this.#total, what: title });
  }

  /** C that stopped half way leaves nothing to trust, so the pass starts again without the step that stopped it. */
  #complete(pass: Pass): Attempt {
    const attempt = this.#try(pass);
    const { result, stack } = attempt.trial;
    if (result.outcome === "ok" || result.outcome === "fault") return attempt;
    const line = this.options.generated ? this.#outline.stepAt(stack) : undefined;
    if (line === undefined) {
      if (pass.title !== ORDINARY) this.#skip(`the end of ${pass.title}`, result);
      return attempt;
    }
    this.#skip(this.#outline.textAt(line), result);
    return this.#complete({ ...pass, omitted: [...pass.omitted, line] });
  }

  #fail(pass: Pass): void {
    const { result } = this.#try(pass).trial;
    if (result.outcome === "unsupported" || result.outcome === "limit")
      this.#skip(`what follows when ${pass.title}`, result);
  }

  #requestFor({ omitted, steps }: Pass): SimulationRequest {
    const { request } = this;
    const scenario = omitted.length > 0 ? this.#outline.without(omitted) : request.scenario;
    return { ...request, scenario, limits: { ...(steps && { steps }), ...request.limits }, onOutput: undefined };
  }

  #try(pass: Pass): Attempt {
    const { failEach, holders, until } = this.options;
    const trial = runTrial(this.#requestFor(pass), this.units, {
      failure: pass.failure ?? (failEach ? "list" : undefined),
      holders: holders && pass.title === ORDINARY,
      onLine: (entry: StackEntry) => this.#coverage.reach(entry),
    });
    const attempt = { pass, trial };
    const { result } = trial;
    this.#findings.add(result.diagnostics, pass.ceiling, attempt, (finding) => this.#placed(finding));
    if (result.outcome === "fault" && pass.ceiling !== "info") this.#faulted ??= result;
    this.#isSatisfied ||= until !== undefined && result.diagnostics.some(until);
    return attempt;
  }

  /** The ordinary run, with the findings of all. Each run that has one of them is made again for its story. */
  #tell(ordinary: Attempt): RunResult {
    const merged = this.#findings.all;
    const otherRuns: OtherRun[] = [];
    const tellings = new Map<Attempt, { readonly result: RunResult; readonly run?: number }>();
    for (const attempt of new Set([ordinary, ...merged.map(({ source }) => source)])) {
      const { pass, trial } = attempt;
      const holders = this.options.holders && otherRuns.length < MAX_OTHER_RUNS;
      const own = merged.filter(({ source }) => source === attempt).map(({ finding }) => finding);
      const result = retell(this.#requestFor(pass), this.units, trial, own, { failure: pass.failure, holders });
      const { events, threads, omittedEvents } = result;
      const isKept = holders && attempt !== ordinary;
      const run = isKept ? otherRuns.push({ title: pass.title, events, threads, omittedEvents }) - 1 : undefined;
      tellings.set(attempt, { result, run });
    }
    const diagnostics = merged.map(({ finding, severity, source }): RunFinding => {
      const { result, run } = tellings.get(source) ?? {};
      const { step, object, ...told } = this.#placed(
        result?.diagnostics.find((each) => placeOf(each) === placeOf(finding)) ?? finding,
      );
      const related = [...causeOf(source.pass), ...this.#withoutHelpers(told.related)];
      return { ...told, severity, related, ...((source === ordinary || run !== undefined) && { step, object, run }) };
    });
    const { result = ordinary.trial.result } = tellings.get(ordinary) ?? {};
    return { ...result, diagnostics, ...(otherRuns.length > 0 && { otherRuns }) };
  }

  #placed(finding: RunFinding): RunFinding {
    return this.options.generated ? movedToC(finding, this.request.scenario?.path ?? "", this.units) : finding;
  }

  #withoutHelpers(notes: readonly Note[]): readonly Note[] {
    return this.options.generated ? notes.filter((note) => !this.#outline.isHelperFrame(note)) : notes;
  }

  #skip(step: string, { stop }: RunResult): void {
    if (stop && !this.#skipped.some((known) => known.step === step))
      this.#skipped.push({ step, reason: stop.message, ...(stop.at && { at: stop.at }) });
  }
}

function causeOf({ failure }: Pass): Note[] {
  const [site, caller] = failure?.stack ?? [];
  if (!failure || !site) return [];
  const cause = failure.kind === "allocation" ? "runs out of memory" : "raises an exception";
  const context = caller?.language === "c" ? `, with \`${site.function}\` called from \`${caller.function}\`` : "";
  return [{ ...site.at, message: `it happens when \`${failure.name}\` fails here: it ${cause}${context}` }];
}
