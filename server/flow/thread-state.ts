// What the lock analysis knows at one point of a function.
import { joined, UNKNOWN, type Value } from "./locations";
import type { Held } from "./lock-calls";

export interface ThreadState {
  readonly registers: Map<number, Value>;
  /** The locals that live in memory, the callers' included, by their location's key. */
  readonly cells: Map<string, Value>;
  /** Those held on some path, since code such as `if (lock) acquire(lock)` means to hold it on all that matter. */
  readonly locks: Map<string, Held>;
  /** The globals that were zero when tested, on every path. */
  readonly unset: Set<string>;
  /** The counts in heap blocks that have been decremented, and those of them that a branch has followed. */
  readonly decremented: Set<string>;
  readonly lastOwner: Set<string>;
}

export function emptyState(): ThreadState {
  return {
    registers: new Map(),
    cells: new Map(),
    locks: new Map(),
    unset: new Set(),
    decremented: new Set(),
    lastOwner: new Set(),
  };
}

export function copyState(state: ThreadState): ThreadState {
  return {
    registers: new Map(state.registers),
    cells: new Map(state.cells),
    locks: new Map(state.locks),
    unset: new Set(state.unset),
    decremented: new Set(state.decremented),
    lastOwner: new Set(state.lastOwner),
  };
}

/** Equal for states that a callee cannot tell apart. */
export function stateKey({ cells, locks, unset, decremented, lastOwner }: ThreadState): string {
  return JSON.stringify([
    [...cells].map(([key, value]) => [key, value.map((atom) => atom.key)]),
    [...locks].map(([key, { shared }]) => [key, shared]),
    [...unset],
    [...decremented],
    [...lastOwner],
  ]);
}

export function mergeStates(into: ThreadState, other: ThreadState): boolean {
  const size = (): number => into.locks.size + into.decremented.size + into.lastOwner.size - into.unset.size;
  const before = size();
  for (const [key, lock] of other.locks) if (!into.locks.has(key)) into.locks.set(key, lock);
  for (const key of other.decremented) into.decremented.add(key);
  for (const key of other.lastOwner) into.lastOwner.add(key);
  for (const key of into.unset) if (!other.unset.has(key)) into.unset.delete(key);
  const changes = [mergeValues(into.registers, other.registers, []), mergeValues(into.cells, other.cells, UNKNOWN)];
  return changes.includes(true) || size() !== before;
}

/** `absent` is what a key stands for on the side that lacks it. */
function mergeValues<Key>(into: Map<Key, Value>, other: ReadonlyMap<Key, Value>, absent: Value): boolean {
  let changed = false;
  for (const key of new Set([...into.keys(), ...other.keys()])) {
    const known = into.get(key);
    const value = joined(known ?? absent, other.get(key) ?? absent);
    changed ||= value !== known;
    into.set(key, value);
  }
  return changed;
}
