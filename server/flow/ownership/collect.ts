// Drops from a state what no later code can reach, and settles the references that go with it.
import type { Context } from "./context";
import { slotKey } from "./liveness";
import { ANY, isZero, MAYBE_NULL, sameRange } from "./ranges";
import { settle } from "./references";
import { type Cell, NOTHING_KNOWN, type State } from "./state";
import { type Facts, type Id, matters } from "./values";

/** How firmly a collection has found each value to be held. */
const [BY_CELL, BY_REGISTER] = [1, 2];

/** A mark for each id, all cleared at once. One serves every collection, as none starts inside another. */
class Marks {
  #marks = new Int32Array(1024);
  #floor = 0;

  clear(): void {
    this.#floor += BY_REGISTER;
    if (this.#floor < 2 ** 29) return;
    this.#floor = 0;
    this.#marks.fill(0);
  }

  /** Zero or less if it has none. */
  of(id: Id): number {
    const index = id < 0 ? -2 * id - 1 : 2 * id;
    return index < this.#marks.length ? (this.#marks[index] as number) - this.#floor : 0;
  }

  set(id: Id, mark: number): void {
    const index = id < 0 ? -2 * id - 1 : 2 * id;
    if (index >= this.#marks.length) {
      const grown = new Int32Array(2 * index);
      grown.set(this.#marks);
      this.#marks = grown;
    }
    this.#marks[index] = this.#floor + mark;
  }
}

const HELD = new Marks();

function hold(state: State, id: Id, mark: number): void {
  if (HELD.of(id) > 0) return;
  HELD.set(id, mark);
  const { address, test, within, itemOf, checks } = state.of(id);
  const subject = address?.base ?? within ?? checks?.subject;
  if (subject !== undefined) hold(state, subject, mark);
  if (test) {
    hold(state, test.left, mark);
    hold(state, test.right, mark);
  } else if (itemOf) {
    hold(state, itemOf.container, mark);
    hold(state, itemOf.index, mark);
  }
}

export function collect(context: Context, state: State, live: ReadonlySet<number>): void {
  const watched = context.probe?.variable;
  const { registers, facts } = state;
  HELD.clear();
  registers.retain((register, id) => {
    const isKept =
      live.has(register) || (watched !== undefined && context.ir.registers[register]?.variable === watched);
    if (isKept) hold(state, id, BY_REGISTER);
    return isKept;
  });
  if (state.cells.length > 0) collectCells(context, state, live);

  // Settling one value looks at those that are still there.
  for (let position = 0; position < facts.keys.length; position++) {
    const id = facts.keys[position] as Id;
    if (!(facts.values[position] as Facts).reference || isHeld(id)) continue;
    settle(context, state, id);
    facts.values[position] = NOTHING_KNOWN;
  }
  facts.retain(isHeld);
}

function isHeld(id: Id): boolean {
  return id < 0 || HELD.of(id) > 0;
}

function isReachable(context: Context, live: ReadonlySet<number>, id: Id): boolean {
  if (HELD.of(id) > 0) return true;
  const slot = id < 0 ? context.slots.get(id) : undefined;
  if (!slot) return id < 0;
  return live.has(slotKey(slot)) || (slot.variable !== undefined && slot.variable === context.probe?.variable);
}

function collectCells(context: Context, state: State, live: ReadonlySet<number>): void {
  const { cells } = state;
  const isKept = cells.map(() => false);
  const reached: number[] = [];
  for (let known = -1; known < reached.length && reached.length < cells.length; ) {
    known = reached.length;
    for (let position = 0; position < cells.length; position++) {
      if (isKept[position]) continue;
      const { base, other, value } = cells[position] as Cell;
      if (!isReachable(context, live, base) || (other !== undefined && !isReachable(context, live, other))) continue;
      hold(state, value, BY_CELL);
      isKept[position] = true;
      reached.push(position);
    }
  }

  // A cell that says nothing is as good as none. Those that lead to one that says something come earlier.
  let kept = 0;
  for (let position = reached.pop(); position !== undefined; position = reached.pop()) {
    const { base, other, value, stored } = cells[position] as Cell;
    if (stored || value < 0 || HELD.of(value) === BY_REGISTER || isInformative(state.of(value))) {
      HELD.set(base, BY_REGISTER);
      if (other !== undefined) HELD.set(other, BY_REGISTER);
      kept++;
    } else isKept[position] = false;
  }
  if (kept < cells.length) state.cells = cells.filter((_, position) => isKept[position]);
}

function isInformative(facts: Facts): boolean {
  if (isZero(facts) || matters(facts) || facts.type !== undefined || facts.tested) return true;
  // That its type has been looked at is worth keeping, since reading it again would say that it has not.
  if (facts.foreign && !facts.untyped) return true;
  return !sameRange(facts, ANY) && !sameRange(facts, MAYBE_NULL);
}
