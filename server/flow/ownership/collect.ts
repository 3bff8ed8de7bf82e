// Drops from a state what no later code can reach, and settles the references that go with it.
import type { Context } from "./context";
import { slotKey } from "./liveness";
import { settle } from "./references";
import { type Cell, NOTHING_KNOWN, type State } from "./state";
import { type Facts, type Id, matters } from "./values";

// A mark for each value, at twice its id, or one less than twice its size if it is a root. One array serves every
// collection, as none starts inside another, and raising the two levels clears it.
let marks = new Int32Array(1024);
/** How firmly this collection has found a value to be held. */
let byCell = 1;
let byRegister = 2;

function clearMarks({ idCount }: Context): void {
  if (2 * idCount >= marks.length || byCell > 2 ** 29) {
    marks = new Int32Array(4 * idCount + 4);
    byRegister = 0;
  }
  byCell = byRegister + 1;
  byRegister = byCell + 1;
}

function markOf(id: Id): number {
  return id < 0 ? -2 * id - 1 : 2 * id;
}

function hold(state: State, id: Id, level: number): void {
  const mark = id < 0 ? -2 * id - 1 : 2 * id;
  if ((marks[mark] as number) >= byCell) return;
  marks[mark] = level;
  const { address, test, within, itemOf, checks } = state.of(id);
  const subject = address?.base ?? within ?? checks?.subject;
  if (subject !== undefined) hold(state, subject, level);
  if (test) {
    hold(state, test.left, level);
    hold(state, test.right, level);
  } else if (itemOf) {
    hold(state, itemOf.container, level);
    hold(state, itemOf.index, level);
  }
}

export function collect(context: Context, state: State, live: ReadonlySet<number>): void {
  const watched = context.probe?.variable;
  const { registers, facts } = state;
  clearMarks(context);
  registers.retain((register, id) => {
    const isKept =
      live.has(register) || (watched !== undefined && context.ir.registers[register]?.variable === watched);
    if (isKept) hold(state, id, byRegister);
    return isKept;
  });
  if (state.cells.length > 0) collectCells(context, state, live);

  // Settling one value looks at those that are still there.
  const { keys, values } = facts;
  let isAllHeld = true;
  for (let position = 0; position < keys.length; position++) {
    const id = keys[position] as Id;
    if (id < 0 || (marks[2 * id] as number) >= byCell) continue;
    isAllHeld = false;
    if (!(values[position] as Facts).reference) continue;
    settle(context, state, id);
    values[position] = NOTHING_KNOWN;
  }
  if (!isAllHeld) facts.retain(isHeld);
}

function isHeld(id: Id): boolean {
  return id < 0 || (marks[2 * id] as number) >= byCell;
}

function isReachable(context: Context, live: ReadonlySet<number>, id: Id): boolean {
  if (id >= 0) return (marks[2 * id] as number) >= byCell;
  const slot = (marks[-2 * id - 1] as number) >= byCell ? undefined : context.slots.get(id);
  return !slot || live.has(slotKey(slot)) || (slot.variable !== undefined && slot.variable === context.probe?.variable);
}

function collectCells(context: Context, state: State, live: ReadonlySet<number>): void {
  const { cells } = state;
  const reached: Cell[] = [];
  let dropped = cells;
  for (let known = -1; known < reached.length && dropped.length > 0; ) {
    known = reached.length;
    const rest: Cell[] = [];
    for (let position = 0; position < dropped.length; position++) {
      const cell = dropped[position] as Cell;
      const { other } = cell;
      if (isReachable(context, live, cell.base) && (other === undefined || isReachable(context, live, other))) {
        hold(state, cell.value, byCell);
        reached.push(cell);
      } else rest.push(cell);
    }
    dropped = rest;
  }

  // A cell that says nothing is as good as none. Those that lead to one that says something come earlier.
  const idle = dropped as Cell[];
  for (let position = reached.length - 1; position >= 0; position--) {
    const cell = reached[position] as Cell;
    const { value, other } = cell;
    if (cell.stored || value < 0 || marks[2 * value] === byRegister || isInformative(state.of(value))) {
      marks[markOf(cell.base)] = byRegister;
      if (other !== undefined) marks[markOf(other)] = byRegister;
    } else idle.push(cell);
  }
  if (idle.length === 0) return;
  const gone = new Set(idle);
  state.cells = cells.filter((cell) => !gone.has(cell));
}

function isInformative(facts: Facts): boolean {
  const { low, high } = facts;
  const isUnbounded =
    (low === 0 && high === 1) || (low === Number.NEGATIVE_INFINITY && high === Number.POSITIVE_INFINITY);
  if (!isUnbounded || facts.nonZero || facts.type !== undefined || facts.tested || matters(facts)) return true;
  // That its type has been looked at is worth keeping, since reading it again would say that it has not.
  return facts.foreign === true && !facts.untyped;
}
