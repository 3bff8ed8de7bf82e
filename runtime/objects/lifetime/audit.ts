// The check at the end of a run. A count is wrong if its holders do not add up to it; the ledger then says where C erred.
import type { StackEntry } from "../../machine/contract";
import type { Address } from "../../machine/value";
import type { PyAny } from "../object";
import type { Python } from "../python";
import { PyList } from "../storage/sequence";
import { visitKnownReferences, visitPointersInC } from "./references";

class Tally extends Map<PyAny, number> {
  readonly add = (object: PyAny | undefined): void => {
    if (object) this.set(object, (this.get(object) ?? 0) + 1);
  };
}

function liveObjects(py: Python): PyAny[] {
  return [...py.heap.objects()].filter((object) => py.memory.allocationAt(object.address)?.live && object.refcount > 0);
}

export interface CountsLeftToC {
  /** The part of its count that the runtime does not hold. */
  unexplained(object: PyAny): number;
  /** How many pointers to it lie in C's own memory. Any of them may be a reference. */
  stored(object: PyAny): number;
}

export function countsLeftToC(py: Python): CountsLeftToC {
  const objects = liveObjects(py);
  const held = heldByRuntime(py, objects);
  const stored = new Tally();
  const listItems = new Set(objects.filter((object) => object instanceof PyList).map((list) => list.itemAddress(0)));
  const store = (pointer: Address): void => stored.add(py.heap.find(pointer));
  for (const allocation of py.memory.liveAllocations())
    if (allocation.size > 0 && !listItems.has(allocation.base)) visitPointersInC(py, allocation, store);
  return {
    unexplained: (object) => object.refcount - object.pins - (held.get(object) ?? 0),
    stored: (object) => stored.get(object) ?? 0,
  };
}

export function auditReferences(py: Python): void {
  const suspects = liveObjects(py).filter(
    ({ ledger, immortal }) => !immortal && (ledger?.taken.length || ledger?.overdrawn),
  );
  if (suspects.length === 0) return;
  const counts = countsLeftToC(py);
  const leaks = new Map<string, { at: StackEntry; object: PyAny; count: number }>();
  for (const object of suspects) {
    const unexplained = counts.unexplained(object);
    if (unexplained < 0) reportOverdrawn(object);
    const leaked = unexplained - counts.stored(object);
    if (leaked <= 0 || isStatic(object)) continue;
    for (const at of object.ledger?.taken.filter((site) => site?.language === "c").slice(-leaked) ?? []) {
      if (!at) continue;
      const key = `${at.at.file}:${at.at.line}:${at.at.column}`;
      const leak = leaks.get(key) ?? { at, object, count: 0 };
      leak.count++;
      leaks.set(key, leak);
    }
  }
  for (const { at, object, count } of leaks.values()) {
    const times = count > 1 ? ` (${count} times in this run)` : "";
    const message = `\`${at.function}\` gets a reference to a \`${object.typeName}\` here that is never released${times}`;
    py.machine.report({ rule: "leak", severity: "warning", message, at, related: py.heap.story(object.address) });
  }
}

/** An extra reference to an object that never dies costs nothing, and a static type is given one on purpose. */
function isStatic(object: PyAny): boolean {
  const { py } = object;
  return py.heap.isPermanent(object) || py.memory.allocationAt(object.address)?.kind === "static";
}

function reportOverdrawn(object: PyAny): void {
  const overdrawn = object.ledger?.overdrawn;
  if (!overdrawn) return;
  const { at, how } = overdrawn;
  const what = object === object.py.None ? "`None`" : `a \`${object.typeName}\``;
  const message = `\`${at.function}\` ${how} a reference to ${what} that it did not own, so its count is too low`;
  const rule = how === "returned" ? "borrowed-return" : "borrowed-release";
  object.py.machine.report({ rule, message, at, related: object.py.heap.story(object.address) });
}

/** How many references to each object lie in built-in objects, Python instances and threads. */
export function heldByRuntime(py: Python, objects: readonly PyAny[]): ReadonlyMap<PyAny, number> {
  const held = new Tally();
  for (const object of objects) visitKnownReferences(object, held.add);
  for (const thread of py.threads.all()) for (const object of [thread.pending, ...thread.temporaries]) held.add(object);
  return held;
}
