// What is no longer known of memory once other code can reach it.
import type { Context } from "./context";
import { isVariable } from "./memory";
import { amend, forget, referenceOf } from "./references";
import type { Cell, State, Status } from "./state";
import type { Holder, Id } from "./values";

function targetOf(state: State, pointer: Id): Id {
  const { address, within } = state.of(pointer);
  return address?.base ?? within ?? pointer;
}

/** The path may write through the pointer. */
export function noteWrite(context: Context, state: State, pointer: Id): void {
  const base = targetOf(state, pointer);
  const position = base < 0 && !context.entry ? context.parameters.indexOf(base) : -1;
  const written = state.status.written ?? 0;
  if (position >= 0 && !mayHaveWritten(state.status, position)) state.set({ written: written | (1 << position) });
}

export function mayHaveWritten({ written = 0 }: Status, position: number): boolean {
  return (written & (1 << position)) !== 0;
}

/** The address goes to code that may read or write through it. */
export function expose(context: Context, state: State, pointer: Id): void {
  const base = targetOf(state, pointer);
  if (base >= 0) return;
  context.opened.add(base);
  if (context.slots.has(base)) forgetContents(context, state, base);
  // The caller's flags, which this function only reads, are taken to stay as they are, or tests of them would not agree.
  else if (isVariable(context, base)) forgetContents(context, state, base, (cell) => isFlag(context, state, cell));
}

/** The address is kept somewhere, so from now on anything may read or write through it. */
export function publish(context: Context, state: State, pointer: Id): void {
  expose(context, state, pointer);
  const base = targetOf(state, pointer);
  if (context.slots.has(base)) context.escaped.add(base);
}

/** The memory is freed, so a new reference that the function has put in it is the function's again. */
export function reclaim(context: Context, state: State, base: Id): void {
  for (const cell of context.slots.has(base) ? [] : state.placesIn(base)) {
    const reference = cell.stored ? referenceOf(state, cell.value) : undefined;
    if (reference?.source !== "new" || reference.dead) continue;
    const { count, slack, given, origin } = reference;
    if (slack > 0) amend(state, cell.value, { slack: slack - 1 });
    else if (given?.how === "stored" && given.node === cell.storedAt && count === 0)
      amend(state, cell.value, { count: 1, given: undefined, acquired: [origin] });
    else continue;
    state.drop(cell);
  }
}

function isFlag(context: Context, state: State, { stored, value, holder }: Cell): boolean {
  return !stored && !state.of(value).reference && holder !== undefined && !context.writes.has(holder);
}

export function forgetContents(context: Context, state: State, base: Id, spares?: (cell: Cell) => boolean): void {
  noteWrite(context, state, base);
  for (const cell of state.placesIn(base)) {
    if (spares?.(cell)) continue;
    state.drop(cell);
    forget(context, state, cell.value);
    expose(context, state, cell.value);
  }
}

/** A field may have changed. One whose value has just been counted is kept, since the code expects to read it again. */
export function discard(context: Context, state: State, cell: Cell): void {
  const reference = referenceOf(state, cell.value);
  if (reference && reference.count > 0 && reference.source === "memory") return;
  if (reference && (reference.source === "memory" || reference.given?.how === "stored"))
    forget(context, state, cell.value);
  state.drop(cell);
}

/** After a call: drops what is known of the fields and globals that `changes` picks. */
export function invalidate(
  context: Context,
  state: State,
  changes: (holder: Holder | undefined, cell: Cell) => boolean,
): void {
  const { cells } = state;
  for (let position = 0; position < cells.length; position++) {
    const cell = cells[position] as Cell;
    if (typeof cell.key === "number" && changes(cell.holder, cell) && !isVariable(context, cell.base))
      discard(context, state, cell);
  }
}

/**
 * After code that cannot be seen. A flag or a null that this function stored may have been changed, which is what it
 * would read it again for. What it has only read is taken to be the same, or tests of it would not agree.
 */
export function invalidateStored(context: Context, state: State): void {
  invalidate(context, state, (_, { stored, value }) => stored === true && !referenceOf(state, value));
}
