// A runtime that takes the liberties which HPy allows: objects die at a collection, survivors move, destroy runs elsewhere.
import type { HpyRuntime, InstancePolicy } from "../../hpy";
import { type Address, type Machine, nested, type RaceDetector, type Task } from "../../machine";
import { type LifetimePolicy, type PyAny, PyType, type Python } from "../../objects";
import { Destroyers } from "./destroyers";

/** This many unreachable objects start a collection of their own, which does not look for cycles. */
const NURSERY = 32;
/** So does the making of this many objects of any type. */
const ALLOCATIONS_BETWEEN_COLLECTIONS = 500;

export class MovingGc implements LifetimePolicy, InstancePolicy {
  readonly #py: Python;
  readonly #destroyers: Destroyers;
  /** Their count reached zero. Each has one reference, which the next collection drops. */
  readonly #unreachable = new Set<PyAny>();
  /** Those that nothing touches between then and their destroy, which therefore might have started at once. */
  readonly #untouched = new WeakSet<PyAny>();
  /** Those whose structs C has seen since they last moved. */
  readonly #seen = new Set<PyAny>();
  #collections = 0;
  /** How many objects had been made when there was first something to collect or to move. */
  #madeBefore = 0;

  constructor(
    private readonly machine: Machine,
    private readonly hpy: HpyRuntime,
    private readonly races: RaceDetector,
  ) {
    this.#py = hpy.py;
    this.#destroyers = new Destroyers(machine, races);
    hpy.py.heap.policy = this;
    hpy.types.policy = this;
  }

  get due(): boolean {
    if (this.#collections > 0 || this.#isIdle) return false;
    return this.#py.heap.objectsMade - this.#madeBefore > ALLOCATIONS_BETWEEN_COLLECTIONS;
  }

  structBase(object: PyAny): Address {
    const { type } = object;
    // A legacy struct is a `PyObject`, and an exported buffer may lie in the struct.
    const isFixed =
      object instanceof PyType || this.hpy.types.shapeOf(type) === "Legacy" || type.slotPointer("bf_getbuffer") !== 0;
    if (isFixed) return object.address;
    if (this.#isIdle) this.#madeBefore = this.#py.heap.objectsMade;
    this.#seen.add(object);
    return this.machine.memory.movableAddress(object.address);
  }

  destroyLater(object: PyAny, destroy: Task<void>, bury: Task<void>): void {
    if (!this.#untouched.has(object)) this.#allowDestroy(object);
    this.#destroyers.add({ object, destroy, bury });
  }

  postponeDeath(object: PyAny): Task<void> | undefined {
    if (this.#unreachable.has(object)) throw this.#py.heap.overReleased(object.address);
    if (this.#collections > 0 || object instanceof PyType || this.hpy.types.chain(object.type).length === 0)
      return undefined;
    return this.#postpone(object);
  }

  *aroundCollection<T>(findCycles: Task<T> | undefined): Task<T | undefined> {
    const py = this.#py;
    const { thread } = py;
    const { pending, unwinding } = thread;
    thread.pending = undefined;
    thread.unwinding = undefined;
    this.#collections++;
    for (const object of this.#unreachable) {
      this.#unreachable.delete(object);
      object.pins--;
      if (object.refcount > 1) this.#untouched.delete(object);
      yield* object.decref();
    }
    const found = findCycles && (yield* nested(findCycles));
    // An outer collection may be in the middle of a traverse.
    if (this.#collections === 1) this.#moveSurvivors();
    yield* this.#destroyers.run(false);
    this.#collections--;
    this.#madeBefore = py.heap.objectsMade;
    yield* py.scope(() => void py.takePending());
    thread.pending = pending;
    thread.unwinding = unwinding;
    return found;
  }

  /** Waits for every destroy function that is still to run. */
  *finish(): Task<void> {
    yield* this.aroundCollection(undefined);
    yield* this.#destroyers.run(true);
  }

  get #isIdle(): boolean {
    return this.#seen.size + this.#unreachable.size === 0;
  }

  *#postpone(object: PyAny): Task<void> {
    const { type } = object;
    object.incref();
    object.pins++;
    if (this.#isIdle) this.#madeBefore = this.#py.heap.objectsMade;
    this.#unreachable.add(object);
    this.#py.trace.record("released", object, "nothing holds it, and it waits for a collection", 0);
    const chain = this.hpy.types.chain(type);
    const onlyDestroys =
      this.hpy.types.shapeOf(type) !== "Legacy" &&
      type.slotPointer("tp_finalize") === 0 &&
      !object.weakReferences &&
      chain.every(({ traverse }) => traverse === undefined);
    if (onlyDestroys && chain.some(({ destroy }) => destroy !== undefined)) {
      this.#untouched.add(object);
      this.#allowDestroy(object);
    }
    if (this.#unreachable.size >= NURSERY) yield* this.aroundCollection(undefined);
  }

  /** From here on its destroy may be running, as far as races go. */
  #allowDestroy(object: PyAny): void {
    this.machine.observer = this.races;
    this.races.release(object);
  }

  /** A struct stays where it is for as long as a handle to its object is open. */
  #moveSurvivors(): void {
    if (this.#seen.size === 0) return;
    const pinned = this.hpy.handles.openObjects();
    for (const object of this.#seen) {
      if (pinned.has(object)) continue;
      this.#seen.delete(object);
      if (!object.alive || object.refcount === 0) continue;
      this.machine.memory.move(object.address);
      this.#py.trace.record("collection", object, "the collector moves it");
    }
  }
}
