// The cycle collector. Every collection is a full one, and takes CPython's steps in CPython's order.
import { Fault } from "../../machine/stop";
import type { Task } from "../../machine/task";
import { siteOf } from "../boundary";
import { TypeFlag } from "../classes/flags";
import type { Referents } from "../classes/slots";
import { withoutRaising } from "../errors";
import { type Borrowed, type PyAny, settle } from "../object";
import type { Python } from "../python";
import { PyDict } from "../storage/dict";
import { PyTuple } from "../storage/sequence";
import { PyType } from "../storage/type";
import { detachWeakRefs, PyWeakRef, runWeakCallbacks } from "../storage/weakref";
import { mergeQueued } from "./biased";
import { callFinalizer } from "./dealloc";
import { TrackedObjects } from "./tracked";

/** What `tp_traverse` visits. */
export function* referentsOf(object: Borrowed): Task<Referents> {
  if (object instanceof PyType && !object.hasFlag(TypeFlag.HEAPTYPE)) return [];
  return yield* settle(object.type.slot("tp_traverse")?.(object.py, object) ?? []);
}

interface Partition {
  readonly reachable: PyAny[];
  readonly unreachable: Set<PyAny>;
}

export class Collector {
  enabled = true;
  /** The growth in tracked objects that makes a collection due, while the heap is small. */
  threshold = 700;
  /** Called as each collection starts, so that `gc.callbacks` cannot be passed over. */
  onCollection: (() => void) | undefined;
  /** Called as it reads the counts of these objects, with every attached thread stopped. */
  onCounting: ((objects: readonly PyAny[]) => void) | undefined;
  /** Called with what each object visited. */
  onTraversed: ((referents: ReadonlyMap<PyAny, Referents>) => void) | undefined;
  readonly #tracked = new TrackedObjects();
  #survivors = 0;
  #collecting = false;

  constructor(private readonly py: Python) {}

  track(object: Borrowed): void {
    this.#tracked.add(object);
  }

  untrack(object: Borrowed): void {
    this.#tracked.delete(object);
  }

  isTracked(object: Borrowed): boolean {
    return this.#tracked.has(object);
  }

  objects(): Borrowed[] {
    return this.#tracked.toArray();
  }

  /** Tracks a dictionary that now holds something which could lead back to it. */
  trackHolderOf(holder: PyDict, item: Borrowed): void {
    if (!this.#tracked.has(holder) && this.#mayBeInCycle(item)) this.#tracked.add(holder);
  }

  /** Whether there is work for `collectDue`: a collection, or releases that were queued for this thread. */
  get due(): boolean {
    const { layout, heap, thread } = this.py;
    return (
      this.#cyclesDue ||
      (this.enabled && heap.policy?.due === true) ||
      (layout.isBiased && thread.queuedReleases.length > 0)
    );
  }

  /** Waiting for the heap to double keeps the cost of full collections in proportion to allocation. */
  get #cyclesDue(): boolean {
    const growth = this.#tracked.size - this.#survivors;
    return this.enabled && this.threshold > 0 && !this.#collecting && growth > this.threshold + this.#survivors;
  }

  *collectDue(): Task<void> {
    const { policy } = this.py.heap;
    yield* mergeQueued(this.py.thread);
    if (this.#cyclesDue) yield* this.collect();
    else if (policy && this.due) yield* policy.aroundCollection(undefined);
  }

  /** The number of unreachable objects found. */
  *collect(): Task<number> {
    this.onCollection?.();
    const { policy } = this.py.heap;
    return (yield* policy ? policy.aroundCollection(this.#collectCycles()) : this.#collectCycles()) ?? 0;
  }

  *#collectCycles(): Task<number> {
    if (this.#collecting) return 0;
    const { py } = this;
    this.#collecting = true;
    const mark = py.mark();
    const pending = py.takePending();
    for (const thread of py.threads.all()) yield* mergeQueued(thread);
    const { reachable, unreachable } = yield* py.threads.alone(this.#partition(() => this.objects()));
    // Traversal may have made or freed objects, which keep their place at the end or lose it.
    const ordered = new Set([...reachable, ...unreachable, ...this.objects()]);
    this.#tracked.reorder([...ordered].filter((object) => this.#tracked.has(object)));
    this.#untrackAtomic(reachable);
    if ([...unreachable].some((object) => object.traced)) {
      py.trace.record("collection", undefined, `the collector finds ${unreachable.size} objects that nothing reaches`);
    }

    yield* this.#clearWeakRefs(unreachable);
    for (const object of unreachable) {
      if (!this.#tracked.has(object) || object.finalized || object.type.slotPointer("tp_finalize") === 0) continue;
      yield* withoutRaising(py, object, () => callFinalizer(py.hold(object)));
    }

    const afterwards = yield* py.threads.alone(
      this.#partition(() => [...unreachable].filter((object) => this.#tracked.has(object))),
    );
    for (const object of afterwards.reachable)
      py.trace.record("resurrected", object, "a finalizer made it reachable again");
    const garbage = [...afterwards.unreachable];
    const count = garbage.filter((object) => !(object instanceof PyDict && object.inline)).length;
    for (const object of garbage) {
      const clear = this.#tracked.has(object) ? object.type.slot("tp_clear") : undefined;
      if (!clear) continue;
      py.trace.record("field-cleared", object, "the collector clears it, to break a cycle");
      yield* withoutRaising(py, undefined, () => clear(py, py.hold(object)));
    }

    if (pending) py.restorePending(pending);
    yield* py.leave(mark);
    this.#survivors = this.#tracked.size;
    this.#collecting = false;
    return count;
  }

  /** An object is reachable if references from outside the set account for some of its count, or such an object leads to it. */
  *#partition(candidates: () => PyAny[]): Task<Partition> {
    const objects = candidates();
    this.onCounting?.(objects);
    const outside = new Map<PyAny, number>();
    const referents = new Map<PyAny, Referents>();
    for (const object of objects) {
      if (object.refcount === 0) throw this.#stillTracked(object);
      // The collector cannot know a safe order for `tp_del`, so it leaves such objects alone.
      outside.set(object, object.refcount + Number(object.type.slotPointer("tp_del") !== 0));
    }
    for (const object of objects) {
      const visited = yield* referentsOf(object);
      referents.set(object, visited);
      for (const referent of visited) {
        const count = outside.get(referent);
        if (count !== undefined) outside.set(referent, count - 1);
      }
    }
    this.onTraversed?.(referents);
    const reachable: PyAny[] = [];
    const unreachable = new Set<PyAny>();
    for (const object of objects) {
      if (outside.get(object) === 0) {
        unreachable.add(object);
        continue;
      }
      reachable.push(object);
      for (const referent of referents.get(object) ?? []) {
        if (outside.get(referent) !== 0) continue;
        outside.set(referent, 1);
        if (unreachable.delete(referent)) objects.push(referent);
      }
    }
    return { reachable, unreachable };
  }

  /** Weak references die before any finalizer runs. One that is itself garbage never calls back. */
  #clearWeakRefs(unreachable: ReadonlySet<PyAny>): Task<void> {
    const callbacks: PyWeakRef[] = [];
    for (const object of unreachable) {
      if (object instanceof PyWeakRef) object.unlink();
      if (object.weakReferences)
        callbacks.push(...detachWeakRefs(object).filter((reference) => !unreachable.has(reference)));
    }
    return runWeakCallbacks(callbacks);
  }

  #untrackAtomic(objects: readonly PyAny[]): void {
    const { types, minor } = this.py;
    for (const object of objects) {
      if (object.type !== types.tuple && (object.type !== types.dict || minor >= 14)) continue;
      let atomic = true;
      object.traverse((item) => {
        atomic &&= item ? !this.#mayBeInCycle(item) : object instanceof PyDict;
      });
      if (atomic) this.#tracked.delete(object);
    }
  }

  #mayBeInCycle(object: PyAny): boolean {
    if (object instanceof PyType) return object.hasFlag(TypeFlag.HEAPTYPE);
    if (!object.type.hasFlag(TypeFlag.HAVE_GC)) return false;
    return !(object instanceof PyTuple && object.type === this.py.types.tuple) || this.#tracked.has(object);
  }

  #stillTracked(object: PyAny): Fault {
    const site = siteOf(this.py, object.type.slotPointer("tp_dealloc"));
    const notes = site ? [{ ...site.at, message: "call `PyObject_GC_UnTrack` first in here" }] : [];
    const message = `the collector meets a \`${object.typeName}\` that is being deallocated but is still tracked`;
    return new Fault("dealloc-missing-untrack", message, [...this.py.heap.story(object.address), ...notes]);
  }
}
