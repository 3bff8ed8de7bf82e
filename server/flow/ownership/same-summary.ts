// Most edits leave a function's summary as it was, but for its nodes. Its callers are then given the old summary, so
// their results stand, and the old nodes in their findings are exchanged for the new ones at the end.
import { descendants, type FunctionDefinition, type FunctionSymbol } from "../../../runtime/c";
import type { Summary } from "./summary";

/** The old definition and nodes, with what now stands for each. */
export type Successors = ReadonlyMap<object, object>;

export interface Published {
  /** What callers are given. */
  readonly summary: Summary | undefined;
  readonly successors?: Successors;
}

/**
 * An old summary keeps its old body in memory. Each time that this many functions have come to have one, all are given
 * up, at the cost of one slow check.
 */
const OLD_BODIES_PER_ROUND = 64;

/** The summaries of one kind that callers were last given. */
export class Publisher {
  /** A symbol outlives the edits to its own body too. */
  readonly #latest = new WeakMap<FunctionSymbol, Summary>();
  /** The round in which each summary first stood for a later body. */
  readonly #rounds = new WeakMap<Summary, number>();
  #oldBodies = 0;

  get #round(): number {
    return Math.floor(this.#oldBodies / OLD_BODIES_PER_ROUND);
  }

  /** Whether the function should be analysed and published anew. */
  isDue({ summary }: Published, fn: FunctionDefinition): boolean {
    return !!summary && summary.definition !== fn && (this.#rounds.get(summary) ?? this.#round) < this.#round;
  }

  publish(fn: FunctionDefinition, summary: Summary | undefined): Published {
    if (!summary) return { summary };
    const earlier = this.#latest.get(fn.symbol);
    const successors = earlier && !this.isDue({ summary: earlier }, fn) && match(earlier, summary);
    if (!successors) {
      this.#latest.set(fn.symbol, summary);
      return { summary };
    }
    if (earlier.definition !== fn && !this.#rounds.has(earlier)) {
      this.#oldBodies++;
      this.#rounds.set(earlier, this.#round);
    }
    return { summary: earlier, successors };
  }
}

/** Part of the program, which is known by its identity, as against the analysis's own data. */
function isEntity(value: object): boolean {
  return "first" in value || "token" in value;
}

/** Undefined unless the two differ only in the nodes of their own bodies. */
function match(earlier: Summary, later: Summary): Successors | undefined {
  const successors = new Map<object, object>();
  const [before, after] = [earlier, later].map(({ definition }) =>
    earlier.definition === later.definition ? undefined : new Set<object>(descendants(definition)),
  );
  const predecessors = new Map<object, object>();
  const same = (left: unknown, right: unknown): boolean => {
    if (left === right) return true;
    if (typeof left !== "object" || typeof right !== "object" || !left || !right) return false;
    if (isEntity(left) || isEntity(right)) {
      if (!before?.has(left) || !after?.has(right)) return false;
      const isConsistent = (successors.get(left) ?? right) === right && (predecessors.get(right) ?? left) === left;
      successors.set(left, right);
      predecessors.set(right, left);
      return isConsistent;
    }
    if (left instanceof Set) return right instanceof Set && same([...left], [...right]);
    const keys = new Set([...Object.keys(left), ...Object.keys(right)]);
    return [...keys].every((key) => same(Reflect.get(left, key), Reflect.get(right, key)));
  };
  return same(earlier, later) ? successors : undefined;
}

/** The data with the successors in place. What holds none of them is shared, not copied. */
export function renewed<T>(data: T, successors: Successors): T {
  const done = new Map<object, object>(successors);
  const renew = (value: unknown): unknown => {
    if (typeof value !== "object" || !value) return value;
    const known = done.get(value);
    if (known || isEntity(value)) return known ?? value;
    let result = value;
    // A trail holds only nodes of the finding's own function, and may be very long.
    for (const [key, part] of Object.entries(value).filter(([name]) => name !== "trail")) {
      const fresh = renew(part);
      if (fresh === part) continue;
      if (result === value) result = Array.isArray(value) ? [...value] : { ...value };
      Reflect.set(result, key, fresh);
    }
    done.set(value, result);
    return result;
  };
  return successors.size === 0 ? data : (renew(data) as T);
}
