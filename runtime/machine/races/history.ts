import type { StackEntry } from "../contract";
import type { Clock } from "./clock";

export interface Access {
  readonly actor: number;
  readonly time: number;
  /** The id of the thread, for messages. */
  readonly thread: number;
  readonly start: number;
  readonly end: number;
  readonly write: boolean;
  readonly atomic: boolean;
  readonly at: StackEntry;
  /** The name of the destroy function that was running. */
  readonly destroy: string | undefined;
  /** Set for an access to an object's count, by the collector or by C. */
  readonly counting?: "collector" | "c";
}

const CELL_SHIFT = 3;
/** A longer access, such as a `memcpy` or a `free`, is kept once and not in each cell. */
const SHORT_BYTES = 64;
const MAX_LONG_ACCESSES = 16;

/** The accesses to one allocation that a later one could still race with. */
export class History {
  readonly #cells = new Map<number, Access[]>();
  #long: Access[] = [];

  get size(): number {
    return this.#cells.size;
  }

  /** Records an access by the owner of `clock`, and gives an earlier one that races with it. */
  add(access: Access, clock: Clock): Access | undefined {
    const first = access.start >> CELL_SHIFT;
    const last = (access.end - 1) >> CELL_SHIFT;
    const isLong = access.end - access.start > SHORT_BYTES;
    let rival = rivalIn(this.#long, access, clock);
    if (isLong) this.#long = updated(this.#long, access, clock).slice(-MAX_LONG_ACCESSES);
    if (isLong && this.#cells.size < last - first) {
      for (const cell of this.#cells.values()) rival ??= rivalIn(cell, access, clock);
      return rival;
    }
    for (let index = first; index <= last; index++) {
      const cell = this.#cells.get(index);
      if (cell) rival ??= rivalIn(cell, access, clock);
      if (!isLong) this.#cells.set(index, cell ? updated(cell, access, clock) : [access]);
    }
    return rival;
  }
}

function rivalIn(earlier: readonly Access[], access: Access, clock: Clock): Access | undefined {
  for (const other of earlier) {
    if (other.time <= clock.at(other.actor) || other.end <= access.start || access.end <= other.start) continue;
    const isUsers = other.at.language === "c" || access.at.language === "c";
    if (isUsers && (other.write || access.write) && !(other.atomic && access.atomic)) return other;
  }
  return undefined;
}

/** An earlier access is dropped if whatever races with it must race with the new one too. */
function updated(earlier: Access[], access: Access, clock: Clock): Access[] {
  let kept = 0;
  for (const other of earlier) {
    const isCovered =
      other.time <= clock.at(other.actor) &&
      access.start <= other.start &&
      other.end <= access.end &&
      (access.write || !other.write) &&
      (other.atomic || !access.atomic);
    if (!isCovered) earlier[kept++] = other;
  }
  earlier[kept++] = access;
  if (earlier.length > kept) earlier.length = kept;
  return earlier;
}
