// What it would take for the analysis of a function to be out of date.
import type { ApiFacts } from "../../../runtime/api";
import type { Call, FunctionDefinition, FunctionSymbol } from "../../../runtime/c";
import type { Steps } from "../../../runtime/report";
import type { Agreement } from "./agreement";
import type { Surroundings } from "./context";
import type { EntryPoint } from "./entry-points";
import type { Summary } from "./summary";
import type { Usage } from "./usage";
import type { Failure, Holder } from "./values";

/** A result for each definition, kept while its surroundings give the answers that it got. */
export class Remembered<Result> {
  readonly #known = new WeakMap<FunctionDefinition, { readonly interview: Interview; readonly result: Result }>();

  /** Undefined if there is none, or it is out of date. */
  recall(fn: FunctionDefinition, surroundings: Surroundings): Result | undefined {
    const known = this.#known.get(fn);
    return known?.interview.holdsIn(surroundings) ? known.result : undefined;
  }

  *compute(
    fn: FunctionDefinition,
    surroundings: Surroundings,
    work: (asked: Surroundings) => Steps<Result>,
  ): Steps<Result> {
    const interview = new Interview(surroundings);
    const result = yield* work(interview);
    interview.end();
    this.#known.set(fn, { interview, result });
    return result;
  }
}

/** Notes the answers that an analysis gets. */
class Interview implements Surroundings {
  readonly immortals: boolean;
  readonly entry: EntryPoint | undefined;
  readonly contract: ApiFacts | undefined;
  #surroundings: Surroundings | undefined;
  readonly #summaries = new Map<FunctionSymbol, Summary | undefined>();
  readonly #stated = new Map<FunctionSymbol, ApiFacts | undefined>();
  readonly #usages = new Map<string, Usage | undefined>();
  readonly #agreements = new Map<Call, Agreement | undefined>();
  readonly #canonical = new Map<Holder, Holder>();
  readonly #owning = new Map<Holder, boolean>();
  readonly #arbitrary = new Map<Holder, boolean>();
  readonly #empty = new Map<Holder, Failure | undefined>();
  readonly #inPlace = new Map<Holder | undefined, boolean>();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    ({ immortals: this.immortals, entry: this.entry, contract: this.contract } = surroundings);
  }

  /** Lets go of the model, which the next edit replaces. */
  end(): void {
    this.#surroundings = undefined;
  }

  holdsIn(now: Surroundings): boolean {
    const agree = <Key, Value>(
      answers: ReadonlyMap<Key, Value>,
      same: (key: Key, value: Value) => boolean,
    ): boolean => {
      if (answers.size > 0) for (const key of answers.keys()) if (!same(key, answers.get(key) as Value)) return false;
      return true;
    };
    return (
      this.immortals === now.immortals &&
      isSameData(this.entry, now.entry) &&
      isSameData(this.contract, now.contract) &&
      agree(this.#summaries, (symbol, summary) => now.summaryOf(symbol) === summary) &&
      agree(this.#stated, (symbol, facts) => isSameData(now.statedFacts(symbol), facts)) &&
      agree(this.#usages, (callee, usage) => isSameData(now.usageOf(callee), usage)) &&
      agree(this.#agreements, (call, agreement) => isSameData(now.agreementAt(call), agreement)) &&
      agree(this.#canonical, (holder, canonical) => now.canonical(holder) === canonical) &&
      agree(this.#owning, (holder, owns) => now.owns(holder) === owns) &&
      agree(this.#arbitrary, (holder, holds) => now.holdsArbitrary(holder) === holds) &&
      agree(this.#inPlace, (holder, leaves) => now.leavesInPlace(holder) === leaves) &&
      agree(this.#empty, (holder, failure) => now.emptiness(holder)?.node === failure?.node)
    );
  }

  summaryOf(symbol: FunctionSymbol): Summary | undefined {
    return this.#ask(this.#summaries, symbol, (now) => now.summaryOf(symbol));
  }

  statedFacts(symbol: FunctionSymbol): ApiFacts | undefined {
    return this.#ask(this.#stated, symbol, (now) => now.statedFacts(symbol));
  }

  usageOf(callee: string): Usage | undefined {
    return this.#ask(this.#usages, callee, (now) => now.usageOf(callee));
  }

  agreementAt(call: Call): Agreement | undefined {
    return this.#ask(this.#agreements, call, (now) => now.agreementAt(call));
  }

  canonical<T extends Holder>(holder: T): T {
    return this.#ask(this.#canonical, holder, (now) => now.canonical(holder)) as T;
  }

  owns(holder: Holder): boolean {
    return this.#ask(this.#owning, holder, (now) => now.owns(holder));
  }

  holdsArbitrary(holder: Holder): boolean {
    return this.#ask(this.#arbitrary, holder, (now) => now.holdsArbitrary(holder));
  }

  emptiness(holder: Holder): Failure | undefined {
    return this.#ask(this.#empty, holder, (now) => now.emptiness(holder));
  }

  leavesInPlace(holder: Holder | undefined): boolean {
    return this.#ask(this.#inPlace, holder, (now) => now.leavesInPlace(holder));
  }

  #ask<Key, Value>(answers: Map<Key, Value>, key: Key, question: (now: Surroundings) => Value): Value {
    const known = answers.get(key);
    if (known !== undefined) return known;
    if (!answers.has(key) && this.#surroundings) answers.set(key, question(this.#surroundings));
    return answers.get(key) as Value;
  }
}

function isSameData(left: unknown, right: unknown): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}
