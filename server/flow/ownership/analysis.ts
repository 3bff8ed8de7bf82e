// The ownership analysis of a whole extension: each function once, callees first, through their summaries.
import { type ApiFacts, type Configuration, minorVersion } from "../../../runtime/api";
import type { FunctionDefinition, FunctionSymbol } from "../../../runtime/c";
import { finish, type Steps } from "../../../runtime/report";
import { type CallSite, isGenerated, type Model } from "../../model";
import { type Agreement, agreementOf } from "./agreement";
import { blamed } from "./blame";
import { factsOf } from "./calls/dispatch";
import type { Probe, Surroundings } from "./context";
import { leavesInPlace } from "./custody";
import type { Defect, MistakeKind } from "./defects";
import { EntryPoints } from "./entry-points";
import { Fields } from "./fields";
import { analyseFunction, type FunctionResult } from "./function-analysis";
import { Remembered } from "./interview";
import { Sketches } from "./recursion";
import { Relevance } from "./relevance";
import { type Published, Publisher, renewed } from "./same-summary";
import { StatedContracts } from "./stated";
import type { Summary } from "./summary";
import { usagesIn } from "./usage";
import type { Holder } from "./values";

/** Callees this deep are treated as code that cannot be seen, which bounds the stack. */
const DEEPEST_CALL = 80;
/** So is a call through a pointer that may lead to more functions than this. */
const MOST_TARGETS = 12;

interface Result extends FunctionResult {
  readonly published: Published;
}

/** A definition outlives the edits to other bodies, and so does its result while what it rests on stands. */
const RESULTS = new Remembered<Result>();
const SUMMARIES = new Publisher();

function* freshResult(fn: FunctionDefinition, surroundings: Surroundings): Steps<Result> {
  const result = yield* analyseFunction(fn, surroundings);
  return { ...result, published: SUMMARIES.publish(fn, result.summary) };
}

export class OwnershipAnalysis {
  readonly entries: EntryPoints;
  readonly #immortals: boolean;
  readonly #fields: Fields;
  readonly #stated: StatedContracts;
  readonly #relevance: Relevance;
  readonly #results = new Map<FunctionDefinition, Result | undefined>();
  /** The functions whose analysis is under way. */
  readonly #open = new Set<FunctionDefinition>();
  readonly #sketches: Sketches;
  readonly #failures = new Map<FunctionDefinition, unknown>();
  #functions: readonly FunctionDefinition[] | undefined;
  #defects: readonly Defect[] | undefined;

  private constructor(
    readonly model: Model,
    readonly configuration: Configuration,
  ) {
    this.entries = new EntryPoints(model);
    this.#fields = new Fields(model, this.entries);
    this.#stated = new StatedContracts(model.program.units);
    this.#relevance = new Relevance(model);
    this.#sketches = new Sketches(model, this.#open, (fn) => this.#surroundingsOf(fn, true));
    this.#immortals = minorVersion(configuration.python) >= 12;
  }

  static of(model: Model, configuration: Configuration): OwnershipAnalysis {
    const shared = model.shared(nothingYet);
    shared.analysis ??= new OwnershipAnalysis(model, configuration);
    return shared.analysis;
  }

  /** The user's functions that were read whole and have to do with Python. */
  get functions(): readonly FunctionDefinition[] {
    this.#functions ??= this.model.program.units.flatMap(({ functions }) =>
      functions.filter((fn) => fn.errors.length === 0 && !isGenerated(fn) && this.#relevance.concernsPython(fn)),
    );
    return this.#functions;
  }

  /** Analyses all the functions, which any question about defects would otherwise do at once. */
  *inSteps(): Steps<void> {
    if (this.#defects) return;
    for (const fn of this.functions) {
      yield;
      if (!this.#results.has(fn)) yield* this.#analyse(fn);
    }
  }

  defects<Kind extends MistakeKind>(...kinds: readonly Kind[]): readonly Defect<Kind>[] {
    if (!this.#defects) {
      const found = this.functions.flatMap((fn) => this.#resultOf(fn)?.defects ?? []);
      const published = [
        ...[...this.#results.values()].map((result) => result?.published),
        ...this.#sketches.published,
      ];
      const successors = published.filter((each) => each?.successors).flatMap((each) => [...(each?.successors ?? [])]);
      this.#defects = blamed(this, renewed(found, new Map(successors)));
    }
    const wanted: readonly MistakeKind[] = kinds;
    return this.#defects.filter((defect): defect is Defect & Defect<Kind> => wanted.includes(defect.kind));
  }

  get unanalysed(): readonly FunctionDefinition[] {
    return this.functions.filter((fn) => !this.#resultOf(fn)?.complete);
  }

  /** Throws what kept a function from being analysed. */
  fail(fn: FunctionDefinition): never {
    throw this.#failures.get(fn) ?? new Error("it has too many paths to follow");
  }

  summaryOf(fn: FunctionDefinition): Summary | undefined {
    if (fn.errors.length > 0 || (this.#open.size > DEEPEST_CALL && !this.#results.has(fn))) return undefined;
    if (!this.#relevance.isWorthFollowing(fn)) return this.#relevance.outlineOf(fn);
    const isFinished = this.#results.has(fn) && !this.#open.has(fn);
    return !isFinished && this.#sketches.isNeededFor(fn) ? this.#sketches.of(fn) : this.#resultOf(fn)?.summary;
  }

  /** Whether the caller gives away a reference of its own there. */
  pays({ call, caller }: CallSite): boolean {
    return this.#results.get(caller)?.paid.has(call) === true;
  }

  /** From the API's table, or from a comment. */
  factsOf(symbol: FunctionSymbol): ApiFacts | undefined {
    return factsOf(symbol) ?? this.#stated.factsOf(symbol);
  }

  /** As a probe that changes nothing would find them: before any is blamed on another function. */
  ownDefectsOf(fn: FunctionDefinition): readonly Defect[] {
    return this.#resultOf(fn)?.defects ?? [];
  }

  /** Analyses the function again, watching one variable. */
  probe(fn: FunctionDefinition, probe: Probe): FunctionResult {
    return finish(analyseFunction(fn, this.#surroundingsOf(fn, false), probe));
  }

  #resultOf(fn: FunctionDefinition): Result | undefined {
    if (!this.#results.has(fn)) finish(this.#analyse(fn));
    return this.#results.get(fn);
  }

  *#analyse(fn: FunctionDefinition): Steps<void> {
    this.#results.set(fn, undefined);
    this.#open.add(fn);
    try {
      const surroundings = this.#surroundingsOf(fn, true);
      const kept = RESULTS.recall(fn, surroundings);
      const stands = kept !== undefined && !SUMMARIES.isDue(kept.published, fn);
      const result = stands ? kept : yield* RESULTS.compute(fn, surroundings, (asked) => freshResult(fn, asked));
      this.#results.set(fn, result);
    } catch (error) {
      this.#failures.set(fn, error);
    } finally {
      this.#open.delete(fn);
    }
  }

  #agreementAt(site: CallSite): Agreement | undefined {
    const targets = [...new Set(this.model.calls.calleesAt(site).map(({ definition }) => definition))];
    if (targets.length === 0 || targets.length > MOST_TARGETS) return undefined;
    const summaries = targets.flatMap((target) => (target && this.summaryOf(target)) || []);
    return summaries.length === targets.length ? agreementOf(summaries) : undefined;
  }

  /** `published`: a callee's summary may be that of its body before an edit, if the edit did not change it. */
  #surroundingsOf(fn: FunctionDefinition, published: boolean): Surroundings {
    const { program } = this.model;
    const unit = program.unitOf(fn);
    return {
      immortals: this.#immortals,
      entry: this.entries.of(fn),
      contract: this.factsOf(fn.symbol),
      summaryOf: (symbol: FunctionSymbol) => {
        const callee = program.definitionOf(symbol, unit);
        const summary = callee && this.summaryOf(callee);
        return (published && callee && summary && this.#results.get(callee)?.published.summary) || summary;
      },
      statedFacts: (symbol) => this.#stated.factsOf(symbol),
      usageOf: (callee) => this.model.shared(usagesIn)(callee),
      agreementAt: (call) => this.#agreementAt({ call, caller: fn }),
      canonical: <T extends Holder>(holder: T): T => program.place(holder) as T,
      owns: (holder) => this.#fields.owns(holder),
      holdsArbitrary: (holder) => this.#fields.holdsArbitrary(holder),
      emptiness: (holder) => this.#fields.emptiness(fn, holder),
      leavesInPlace: (holder) => leavesInPlace(this.model, fn, holder),
    };
  }
}

function nothingYet(): { analysis?: OwnershipAnalysis } {
  return {};
}
