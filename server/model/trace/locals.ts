import type { Variable } from "../../../runtime/c";
import { ANYTHING, type Meaning, union } from "../meaning";

/** What each local may be; undefined where no path leads. Branches share it, since most assign nothing. */
export type State = ReadonlyMap<Variable, readonly Meaning[]> | undefined;

export function joined(left: State, right: State): State {
  if (!left || !right || left === right) return left ?? right;
  const state = new Map(left);
  right.forEach((meanings, variable) => {
    const own = left.get(variable);
    if (own !== meanings) state.set(variable, union(own ?? [], meanings));
  });
  return state;
}

/** The locals of one call, at the point that its walk has reached. */
export class Locals {
  #meanings: State = new Map();
  /** The same map, while nothing else holds it, so that it can be changed in place. */
  #unshared: Map<Variable, readonly Meaning[]> | undefined;
  /** Locals whose address is taken, and so may change behind the walk's back. */
  readonly #exposed = new Set<Variable>();

  get reachable(): boolean {
    return this.#meanings !== undefined;
  }

  expose(variable: Variable): void {
    this.#exposed.add(variable);
  }

  get(variable: Variable): readonly Meaning[] | undefined {
    return this.#meanings?.get(variable);
  }

  get state(): State {
    this.#unshared = undefined;
    return this.#meanings;
  }

  set state(state: State) {
    this.#unshared = undefined;
    this.#meanings = state;
  }

  set(variable: Variable, meanings: readonly Meaning[]): void {
    const value = this.#exposed.has(variable) ? union(meanings, ANYTHING) : meanings;
    if (!this.#meanings || this.#meanings.get(variable) === value) return;
    this.#unshared ??= new Map(this.#meanings);
    this.#meanings = this.#unshared.set(variable, value);
  }

  /** Runs the branches that a condition allows, each from the present state. */
  branch(truth: boolean | undefined, whenTrue: () => void, whenFalse: () => void): void {
    const before = this.state;
    this.state = truth === false ? undefined : before;
    whenTrue();
    const after = this.state;
    this.state = truth === true ? undefined : before;
    whenFalse();
    this.state = joined(after, this.state);
  }
}
