// `PyThread_type_lock`, `PyMutex` and critical sections.
import { isFreeThreaded } from "../../api";
import { type Address, Fault, type Task, waitAtMost, waitUntil } from "../../machine";
import type { Python, ThreadState } from "../../objects";
import { FLAG, type Parameter, POINTER, VALUE } from "../parameters";
import { type Caller, leaf, named, type Shims } from "../shim";

/** Which locks are held, by their addresses. */
class Locks {
  readonly held = new Set<Address>();

  constructor(readonly py: Python) {}

  /** A negative timeout is none. */
  *acquire(lock: Address, what: string, microseconds: number = -1): Task<boolean> {
    const isFree = (): boolean => !this.held.has(lock);
    const { locks } = this.py.machine;
    if (microseconds < 0) yield* waitUntil(isFree, locks.awaited(what, lock));
    else if (microseconds > 0) yield* waitAtMost(isFree, what, microseconds * 1000);
    if (!isFree()) return false;
    this.held.add(lock);
    locks.taken(lock, what);
    this.py.machine.observer?.acquire(lock);
    return true;
  }

  release(lock: Address): void {
    this.py.machine.observer?.release(lock);
    this.py.machine.locks.released(lock);
    this.held.delete(lock);
  }

  /** A thread that has to wait for a `PyMutex` detaches while it does. */
  *acquireDetaching(lock: Address): Task<void> {
    const detaches = this.held.has(lock) && this.py.thread.attached;
    if (detaches) this.py.detach();
    yield* this.acquire(lock, "a `PyMutex`");
    if (detaches) yield* this.py.attach();
  }
}

const locks = (py: Python): Locks => new Locks(py);

interface Section {
  /** In the order of their addresses. */
  readonly mutexes: readonly Address[];
  active: boolean;
}

/** One thread's critical sections. All are let go when it detaches or would wait, and the innermost is then taken again. */
class Sections {
  readonly open: Section[] = [];

  constructor(private readonly locks: Locks) {}

  *begin(addresses: readonly Address[]): Task<void> {
    const mutexes = [...new Set(addresses)].sort((a, b) => a - b);
    this.open.push({ mutexes, active: false });
    yield* this.resume();
  }

  *end(): Task<void> {
    const section = this.open.pop();
    if (section) this.#leave(section);
    yield* this.resume();
  }

  suspend(): void {
    for (const section of this.open) this.#leave(section);
  }

  *resume(): Task<void> {
    const section = this.open.at(-1);
    if (!section || section.active) return;
    const isFree = (): boolean => !section.mutexes.some((mutex) => this.locks.held.has(mutex));
    if (!isFree()) {
      this.locks.py.detach();
      yield* waitUntil(isFree, this.locks.py.machine.locks.awaited("a critical section", ...section.mutexes));
      // Attaching comes back here.
      return yield* this.locks.py.attach();
    }
    for (const mutex of section.mutexes) yield* this.locks.acquire(mutex, "a critical section");
    section.active = true;
  }

  #leave(section: Section): void {
    if (section.active) for (const mutex of section.mutexes) this.locks.release(mutex);
    section.active = false;
  }
}

const sectionsByThread = (): Map<ThreadState, Sections> => new Map();

/** With a GIL, a critical section does nothing. */
function sectionsOf({ py, state }: Caller): Sections | undefined {
  if (!isFreeThreaded(py.version)) return undefined;
  const sections = state.part(sectionsByThread).get(py.thread) ?? new Sections(state.part(locks));
  state.part(sectionsByThread).set(py.thread, sections);
  py.thread.criticalSections = sections;
  return sections;
}

const LOCK: Parameter<Address> = (caller, call, index) => {
  const lock = POINTER(caller, call, index);
  // Reading it faults if it has been freed.
  caller.py.memory.peekBytes(lock, 1);
  return caller.py.memory.homeOf(lock);
};

export const LOCKS: Shims = {
  PyThread_allocate_lock: leaf([], ({ py }) =>
    py.memory.allocate(1, "raw", "the lock from `PyThread_allocate_lock`", true),
  ),
  PyThread_free_lock: leaf([VALUE], ({ py }, lock) => (lock === 0 ? undefined : py.memory.free(lock))),
  PyThread_acquire_lock: leaf([LOCK, FLAG], ({ state }, lock, waits) =>
    state.part(locks).acquire(lock, "a `PyThread` lock", waits ? -1 : 0),
  ),
  PyThread_acquire_lock_timed: leaf([LOCK, VALUE], ({ state }, lock, microseconds) =>
    state.part(locks).acquire(lock, "a `PyThread` lock", microseconds),
  ),
  PyThread_release_lock: leaf([LOCK], ({ state }, lock) => state.part(locks).release(lock)),

  PyMutex_Lock: leaf([LOCK], ({ state }, mutex) => state.part(locks).acquireDetaching(mutex)),
  PyMutex_Unlock: leaf([LOCK], ({ state }, mutex) => {
    if (!state.part(locks).held.has(mutex))
      throw new Fault("undefined-behaviour", "`PyMutex_Unlock` aborts the process: the mutex is not locked");
    state.part(locks).release(mutex);
  }),
  PyMutex_IsLocked: leaf([LOCK], ({ state }, mutex) => state.part(locks).held.has(mutex)),

  ...named(
    "Py_BEGIN_CRITICAL_SECTION Py_BEGIN_CRITICAL_SECTION_MUTEX",
    leaf([VALUE], (caller, mutex) => sectionsOf(caller)?.begin([mutex])),
  ),
  ...named(
    "Py_BEGIN_CRITICAL_SECTION2 Py_BEGIN_CRITICAL_SECTION2_MUTEX",
    leaf([VALUE, VALUE], (caller, ...mutexes) => sectionsOf(caller)?.begin(mutexes)),
  ),
  PyCriticalSection_Begin: leaf([VALUE, VALUE], (caller, _section, object) => sectionsOf(caller)?.begin([object])),
  PyCriticalSection2_Begin: leaf([VALUE, VALUE, VALUE], (caller, _section, ...objects) =>
    sectionsOf(caller)?.begin(objects),
  ),
  ...named(
    "Py_END_CRITICAL_SECTION Py_END_CRITICAL_SECTION2 PyCriticalSection_End PyCriticalSection2_End",
    leaf([], (caller) => sectionsOf(caller)?.end()),
  ),
};
