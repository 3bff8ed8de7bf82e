// Which value of one state stands for which of another, when the two are joined.
import type { Context } from "./context";
import { IdMap } from "./id-map";
import { isZero } from "./ranges";
import type { State } from "./state";
import type { Facts, Id } from "./values";

/** Two ids make one number, since no function has this many values. */
const ID_RANGE = 2 ** 26;
const ANY_NULL = ID_RANGE / 2 - 1;

export class Pairing {
  /** The values of the joint state, and what each side knows of them. */
  readonly ids: Id[] = [];
  readonly owns: Facts[] = [];
  readonly others: Facts[] = [];
  /** For each value of the left side that keeps its id, the right side's. */
  readonly partners = new IdMap<Id>();
  hasNewIds = false;
  /** The pairs that `partners` does not find again. */
  #unlisted: Map<number, Id> | undefined = undefined;

  constructor(
    private readonly context: Context,
    readonly left: State,
    readonly right: State,
  ) {}

  pairRoots({ facts: { keys } }: State): void {
    for (let position = 0; position < keys.length; position++) {
      const id = keys[position] as Id;
      if (id < 0) this.pair(id, id);
    }
  }

  /** The joint value's id. */
  pair(left: Id, right: Id): Id {
    const partner = this.partners.get(left);
    if (partner === right) return left;
    const own = this.left.of(left);
    const other = this.right.of(right);
    // One null is as good as another, so `x ? x : NULL` is still `x`.
    const isOneNull = own !== other && isZero(own) !== isZero(other);
    const keepsId = left < 0 ? left === right : partner === undefined;
    let id = left;
    if (isOneNull || !keepsId) {
      const key = !isOneNull
        ? left * ID_RANGE + right
        : isZero(own)
          ? ANY_NULL * ID_RANGE + right
          : left * ID_RANGE + ANY_NULL;
      this.#unlisted ??= new Map();
      const known = this.#unlisted.get(key);
      if (known !== undefined && !(left < 0 && keepsId)) return known;
      if (!keepsId) id = this.context.fresh();
      this.#unlisted.set(key, id);
    }
    if (keepsId) this.partners.add(left, right);
    else this.hasNewIds = true;
    this.ids.push(id);
    this.owns.push(own);
    this.others.push(other);
    return id;
  }

  /** For a value that others only refer to: it survives if both sides mean the same by it. */
  same(left: Id | undefined, right: Id | undefined): boolean {
    if (left === undefined || right === undefined || left < 0) return left === right;
    return (this.partners.get(left) ?? right) === right && this.pair(left, right) === left;
  }

  isShared(id: Id | undefined): boolean {
    return this.same(id, id);
  }

  counterpart(id: Id): Id | undefined {
    return id < 0 ? id : this.partners.get(id);
  }
}
