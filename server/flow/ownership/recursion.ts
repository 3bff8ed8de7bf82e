// A function that is called while it is being analysed gives a sketch: its summary over the paths that do not come round
// to it again. Those hold every way in which a recursion can end, and so every kind of result that it can pass up.
import type { FunctionDefinition, FunctionSymbol } from "../../../runtime/c";
import { finish, type Steps } from "../../../runtime/report";
import type { Model } from "../../model";
import type { Surroundings } from "./context";
import { analyseFunction } from "./function-analysis";
import { Remembered } from "./interview";
import { type Published, Publisher } from "./same-summary";
import type { Summary } from "./summary";

/** Round a longer cycle than this, the call counts as one that cannot be seen. */
const LONGEST_CYCLE = 6;

// An edit to one function of a cycle must not look like a change to the others, unless it changes the sketch.
const SKETCHES = new Remembered<Published>();
const PUBLISHER = new Publisher();
const ENDLESS = new WeakMap<FunctionSymbol, Summary>();

/** A call of it ends the path. */
function endless(definition: FunctionDefinition): Summary {
  const nothing = { outcomes: [], needs: [], pointees: [], opens: new Set<number>(), writes: new Set<never>() };
  const summary = ENDLESS.get(definition.symbol) ?? { definition, ...nothing, callsUnknown: false };
  ENDLESS.set(definition.symbol, summary);
  return summary;
}

function* sketched(fn: FunctionDefinition, surroundings: Surroundings): Steps<Published> {
  const { summary } = yield* analyseFunction(fn, surroundings);
  return PUBLISHER.publish(fn, summary?.outcomes.length ? summary : undefined);
}

export class Sketches {
  readonly #done = new Map<FunctionDefinition, Published>();
  readonly #sketching = new Set<FunctionDefinition>();

  constructor(
    private readonly model: Model,
    private readonly open: ReadonlySet<FunctionDefinition>,
    private readonly surroundingsOf: (fn: FunctionDefinition) => Surroundings,
  ) {}

  /** No final result may rest on a sketch that is half made, so within one, all that leads back is sketched too. */
  isNeededFor(fn: FunctionDefinition): boolean {
    if (this.open.has(fn)) return true;
    if (this.#sketching.size === 0) return false;
    const reached = this.model.calls.reachableFrom(fn);
    return [...this.open, ...this.#sketching].some((caller) => reached.has(caller));
  }

  get published(): Iterable<Published> {
    return this.#done.values();
  }

  of(fn: FunctionDefinition): Summary | undefined {
    if (this.#sketching.has(fn)) return endless(fn);
    if (this.#done.has(fn) || this.#sketching.size >= LONGEST_CYCLE) return this.#done.get(fn)?.summary;
    this.#sketching.add(fn);
    try {
      const surroundings = this.surroundingsOf(fn);
      const sketch =
        SKETCHES.recall(fn, surroundings) ?? finish(SKETCHES.compute(fn, surroundings, (asked) => sketched(fn, asked)));
      this.#done.set(fn, sketch);
    } finally {
      this.#sketching.delete(fn);
    }
    return this.#done.get(fn)?.summary;
  }
}
