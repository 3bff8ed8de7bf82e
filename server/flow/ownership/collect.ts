// Drops from a state what no later code can reach, and settles the references that go with it.
import type { Context } from "./context";
import { slotKey } from "./liveness";
import { ANY, isZero, MAYBE_NULL, sameRange } from "./ranges";
import { settle } from "./references";
import type { Cell, State } from "./state";
import { type Facts, type Id, matters } from "./values";

export function collect(context: Context, state: State, live: ReadonlySet<number>): void {
  const watched = context.probe?.variable;
  const held = new Set<Id>();
  const hold = (id: Id | undefined): void => {
    if (id === undefined || held.has(id)) return;
    held.add(id);
    const { address, test, within, itemOf, checks } = state.of(id);
    hold(address?.base ?? within ?? checks?.subject);
    hold(test?.left ?? itemOf?.container);
    hold(test?.right ?? itemOf?.index);
  };
  for (const [register, id] of state.registers) {
    if (live.has(register) || (watched && context.ir.registers[register]?.variable === watched)) hold(id);
    else state.registers.delete(register);
  }
  const isReachable = (id: Id | undefined): boolean => {
    if (id === undefined || held.has(id)) return true;
    const slot = id < 0 ? context.slots.get(id) : undefined;
    return slot ? live.has(slotKey(slot)) || (watched !== undefined && slot.variable === watched) : id < 0;
  };
  const inRegisters = new Set(held);
  let unreached = [...state.cells.values()];
  const reached: Cell[] = [];
  for (let size = -1; size !== unreached.length; ) {
    size = unreached.length;
    unreached = unreached.filter((cell) => {
      if (!isReachable(cell.base) || !isReachable(cell.other)) return true;
      hold(cell.value);
      reached.push(cell);
      return false;
    });
  }
  for (const cell of unreached) state.drop(cell);

  // A cell that says nothing is as good as none. Those that lead to one that says something come earlier.
  for (const cell of reached.reverse()) {
    const facts = state.of(cell.value);
    if (cell.stored || cell.value < 0 || inRegisters.has(cell.value) || isInformative(facts)) {
      inRegisters.add(cell.base).add(cell.other ?? cell.base);
    } else state.drop(cell);
  }
  for (const id of state.facts.keys()) {
    if (id < 0 || held.has(id)) continue;
    settle(context, state, id);
    state.facts.delete(id);
  }
}

function isInformative(facts: Facts): boolean {
  if (isZero(facts) || matters(facts) || facts.type !== undefined || facts.tested) return true;
  // That its type has been looked at is worth keeping, since reading it again would say that it has not.
  if (facts.foreign && !facts.untyped) return true;
  return !sameRange(facts, ANY) && !sameRange(facts, MAYBE_NULL);
}
