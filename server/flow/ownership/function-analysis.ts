// The analysis of one function, and what it would take for the result to be out of date.
import type { ApiFacts } from "../../../runtime/api";
import { descendants, type FunctionDefinition, type FunctionSymbol, type Node } from "../../../runtime/c";
import { lowerFunction } from "../../../runtime/c/ir";
import { Context, type Point, type Probe, type Surroundings } from "./context";
import { outcomesOf } from "./conventions";
import type { Defect } from "./defects";
import type { EntryPoint } from "./entry-points";
import { followPaths } from "./paths";
import { type Summary, summarise } from "./summary";
import type { Usage } from "./usage";
import type { Failure, Holder } from "./values";

export interface FunctionResult {
  readonly defects: readonly Defect[];
  readonly summary: Summary | undefined;
  /** The places at which it gives away a reference of its own. */
  readonly paid: ReadonlySet<Node>;
  /** False if it has too many paths to follow. */
  readonly complete: boolean;
}

export function analyseFunction(fn: FunctionDefinition, surroundings: Surroundings, probe?: Probe): FunctionResult {
  const context = new Context(surroundings, lowerFunction(fn), probe);
  for (const point of probe?.points ?? []) markPoint(context, point);
  const exits = followPaths(context);
  if (!exits) return { defects: [], summary: undefined, paid: new Set(), complete: false };
  const summary = summarise(context, outcomesOf(context, exits));
  for (const decide of context.atEnd) decide();
  return {
    defects: context.defects.flatMap((defect) => confirmed(context, defect)),
    summary,
    paid: context.paid,
    complete: true,
  };
}

function markPoint({ ir: { blocks }, points }: Context, point: Point): void {
  const { node, after } = point;
  const mark = { kind: "statement", node } as const;
  points.set(mark, point);
  if (after) {
    const inside = new Set(descendants(node));
    const block = blocks.findLast(({ instructions }) => instructions.some((each) => inside.has(each.node)));
    block?.instructions.splice(block.instructions.findLastIndex((each) => inside.has(each.node)) + 1, 0, mark);
    return;
  }
  for (const { instructions, terminator } of blocks) {
    const start = instructions.findIndex((each) => each.kind === "statement" && each.node === node);
    if (start >= 0) instructions.splice(start, 0, mark);
    else if (terminator.kind === "return" && terminator.node === node && node.kind === "block") instructions.push(mark);
  }
}

/** Where the function cannot be sure that a reference is its own, a leak needs another path that treats it so. */
function confirmed({ spent, released, used }: Context, defect: Defect): readonly Defect[] {
  if (defect.kind !== "leak") return [defect];
  const { source, variable } = defect.reference;
  if (source === "presumed") return released.has(defect.node) ? [defect] : [];
  const everywhere = !spent.has(defect.node) && source !== "parameter";
  // A reference to what a field holds may be taken for a copy that was made out of sight.
  const mayBeCopied = (source === "unknown" || source === "memory") && !(variable && used.has(defect.node));
  return everywhere && mayBeCopied ? [] : [{ ...defect, everywhere }];
}

/** Remembers the answers that an analysis got. While the surroundings give the same ones, its result holds. */
export class Interview implements Surroundings {
  readonly immortals: boolean;
  readonly entry: EntryPoint | undefined;
  readonly contract: ApiFacts | undefined;
  #surroundings: Surroundings | undefined;
  readonly #summaries = new Map<FunctionSymbol, Summary | undefined>();
  readonly #stated = new Map<FunctionSymbol, ApiFacts | undefined>();
  readonly #usages = new Map<string, Usage | undefined>();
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
      for (const [key, value] of answers) if (!same(key, value)) return false;
      return true;
    };
    return (
      this.immortals === now.immortals &&
      isSameData([this.entry, this.contract], [now.entry, now.contract]) &&
      agree(this.#summaries, (symbol, summary) => now.summaryOf(symbol) === summary) &&
      agree(this.#stated, (symbol, facts) => isSameData(now.statedFacts(symbol), facts)) &&
      agree(this.#usages, (callee, usage) => isSameData(now.usageOf(callee), usage)) &&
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
    if (!answers.has(key) && this.#surroundings) answers.set(key, question(this.#surroundings));
    return answers.get(key) as Value;
  }
}

function isSameData(left: unknown, right: unknown): boolean {
  return left === right || JSON.stringify(left) === JSON.stringify(right);
}
