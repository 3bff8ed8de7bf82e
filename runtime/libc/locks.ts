// Mutexes, condition variables, read-write locks, semaphores and barriers. Their state is kept by address.
import { type Address, type Awaited, Fault, type Task, type Thread, waitAtMost, waitUntil } from "../machine";
import { EAGAIN, EBUSY, EDEADLK, EPERM, ETIMEDOUT } from "./errno";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";
import { timeUntil } from "./time";

const MUTEX_BYTES = 40;
const KIND_OFFSET = 16;
const RECURSIVE = 1;
const ERROR_CHECKING = 2;

class LockState {
  owner: Thread | undefined;
  /** The owner's depth, a semaphore's value, or a barrier's size. */
  count = 0;
  readers = 0;
  waiters: { woken: boolean }[] = [];
}

class Locks {
  readonly states = new Map<Address, LockState>();
}

/** Also checks that the object is alive and was initialised. */
function stateAt(libc: Libc, address: Address): LockState {
  libc.memory.readInt(address, 4, true);
  const { states } = libc.part(Locks);
  const home = libc.memory.homeOf(address);
  const state = states.get(home) ?? new LockState();
  states.set(home, state);
  return state;
}

function initialise(libc: Libc, address: Address, size: number, count: number = 0): number {
  libc.memory.fill(address, 0, size);
  libc.part(Locks).states.delete(libc.memory.homeOf(address));
  stateAt(libc, address).count = count;
  return 0;
}

function describe(libc: Libc, what: string, address: Address): string {
  const block = libc.memory.allocationAt(address);
  const offset = block ? address - block.base : 0;
  const place = `${offset === 0 ? "in" : `at offset ${offset} of`} ${block?.label}`;
  return `the ${what} ${place}`;
}

/** Waits for ever if `deadline` is null. False if the time ran out. */
function* waitFor(libc: Libc, until: () => boolean, what: string | Awaited, deadline: Address): Task<boolean> {
  if (deadline !== 0) return yield* waitAtMost(until, what, timeUntil(libc, deadline));
  yield* waitUntil(until, what);
  return true;
}

export function initialiseMutex(libc: Libc, mutex: Address, kind: number): number {
  initialise(libc, mutex, MUTEX_BYTES);
  libc.memory.writeInt(mutex + KIND_OFFSET, 4, kind);
  return 0;
}

function mutexKind(libc: Libc, mutex: Address): number {
  return libc.memory.readInt(mutex + KIND_OFFSET, 4, true);
}

export function tryLock(libc: Libc, mutex: Address): number {
  const state = stateAt(libc, mutex);
  const { thread, observer } = libc.machine;
  if (state.owner && !(state.owner === thread && mutexKind(libc, mutex) === RECURSIVE)) return EBUSY;
  state.owner = thread;
  state.count++;
  libc.machine.locks.taken(state, describe(libc, "mutex", mutex));
  observer?.acquire(mutex);
  return 0;
}

export function* lock(libc: Libc, mutex: Address, deadline: Address = 0): Task<number> {
  if (tryLock(libc, mutex) === 0) return 0;
  const state = stateAt(libc, mutex);
  if (state.owner === libc.machine.thread && mutexKind(libc, mutex) === ERROR_CHECKING) return EDEADLK;
  const awaited = libc.machine.locks.awaited(describe(libc, "mutex", mutex), state);
  const free = yield* waitFor(libc, () => !state.owner, awaited, deadline);
  return free ? tryLock(libc, mutex) : ETIMEDOUT;
}

export function unlock(libc: Libc, mutex: Address): number {
  const state = stateAt(libc, mutex);
  if (state.owner !== libc.machine.thread) {
    if ([RECURSIVE, ERROR_CHECKING].includes(mutexKind(libc, mutex))) return EPERM;
    const message = `This unlocks ${describe(libc, "mutex", mutex)}, which this thread does not hold.`;
    libc.machine.report({ rule: "undefined-behaviour", message });
  }
  libc.machine.observer?.release(mutex);
  libc.machine.locks.released(state);
  state.count = Math.max(state.count - 1, 0);
  if (state.count === 0) state.owner = undefined;
  return 0;
}

export function destroy(libc: Libc, address: Address): number {
  const state = stateAt(libc, address);
  if (state.owner || state.readers > 0 || state.waiters.length > 0) return EBUSY;
  libc.part(Locks).states.delete(libc.memory.homeOf(address));
  return 0;
}

export function initialiseCondition(libc: Libc, condition: Address): number {
  return initialise(libc, condition, 48);
}

export function* waitOn(libc: Libc, condition: Address, mutex: Address, deadline: Address = 0): Task<number> {
  const state = stateAt(libc, condition);
  const failure = unlock(libc, mutex);
  if (failure !== 0) return failure;
  const waiter = { woken: false };
  state.waiters.push(waiter);
  yield* waitFor(libc, () => waiter.woken, describe(libc, "condition variable", condition), deadline);
  state.waiters = state.waiters.filter((other) => other !== waiter);
  yield* lock(libc, mutex);
  return waiter.woken ? 0 : ETIMEDOUT;
}

export function wake(libc: Libc, condition: Address, count: number): number {
  for (const waiter of stateAt(libc, condition).waiters.splice(0, count)) waiter.woken = true;
  return 0;
}

function readWriteLock(writing: boolean, blocking: boolean): LibcFunction {
  return plain(function* (libc, address) {
    const state = stateAt(libc, address);
    const free = (): boolean => !state.owner && (!writing || state.readers === 0);
    if (!free() && !blocking) return EBUSY;
    if (state.owner === libc.machine.thread) return EDEADLK;
    const name = describe(libc, "read-write lock", address);
    yield* waitUntil(free, libc.machine.locks.awaited(name, state));
    libc.machine.locks.taken(state, name);
    if (writing) state.owner = libc.machine.thread;
    else state.readers++;
    // Readers release `state`, so that they are ordered with writers and not with each other.
    if (writing) libc.machine.observer?.acquire(state);
    libc.machine.observer?.acquire(address);
    return 0;
  });
}

function* takeSemaphore(libc: Libc, semaphore: Address, deadline: Address = 0): Task<number> {
  const state = stateAt(libc, semaphore);
  const taken = yield* waitFor(libc, () => state.count > 0, describe(libc, "semaphore", semaphore), deadline);
  if (!taken) return libc.fail(ETIMEDOUT, -1);
  state.count--;
  libc.machine.observer?.acquire(semaphore);
  return 0;
}

function* meetAtBarrier(libc: Libc, barrier: Address): Task<number> {
  const state = stateAt(libc, barrier);
  if (state.count === 0) throw new Fault("undefined-behaviour", "The barrier was not initialised.");
  const waiter = { woken: false };
  libc.machine.observer?.release(barrier);
  const last = state.waiters.push(waiter) === state.count;
  if (last) wake(libc, barrier, state.count);
  yield* waitUntil(() => waiter.woken, describe(libc, "barrier", barrier));
  libc.machine.observer?.acquire(barrier);
  return last ? -1 : 0;
}

/** An attribute object here is its first `int`: a mutex's kind, or a thread's detach state. */
export const setAttribute = plain(({ memory }, attribute, value = 0) => {
  memory.writeInt(attribute, 4, value);
  return 0;
});

export const ignoreAttribute = plain(({ memory }, attribute) => {
  memory.readInt(attribute, 4, true);
  return 0;
});

export const LOCK_FUNCTIONS: FunctionTable = {
  pthread_mutexattr_init: setAttribute,
  pthread_mutexattr_settype: setAttribute,
  pthread_mutexattr_destroy: ignoreAttribute,
  pthread_mutex_init: plain((libc, mutex, attribute) =>
    initialiseMutex(libc, mutex, attribute === 0 ? 0 : libc.memory.readInt(attribute, 4, true)),
  ),
  pthread_mutex_destroy: plain(destroy),
  pthread_mutex_lock: plain(lock),
  pthread_mutex_timedlock: plain(lock),
  pthread_mutex_trylock: plain(tryLock),
  pthread_mutex_unlock: plain(unlock),

  pthread_condattr_init: setAttribute,
  pthread_condattr_setclock: ignoreAttribute,
  pthread_condattr_destroy: ignoreAttribute,
  pthread_cond_init: plain(initialiseCondition),
  pthread_cond_destroy: plain(destroy),
  pthread_cond_wait: plain(waitOn),
  pthread_cond_timedwait: plain(waitOn),
  pthread_cond_signal: plain((libc, condition) => wake(libc, condition, 1)),
  pthread_cond_broadcast: plain((libc, condition) => wake(libc, condition, Number.POSITIVE_INFINITY)),

  pthread_rwlock_init: plain((libc, address) => initialise(libc, address, 56)),
  pthread_rwlock_destroy: plain(destroy),
  pthread_rwlock_rdlock: readWriteLock(false, true),
  pthread_rwlock_wrlock: readWriteLock(true, true),
  pthread_rwlock_tryrdlock: readWriteLock(false, false),
  pthread_rwlock_trywrlock: readWriteLock(true, false),
  pthread_rwlock_unlock: plain((libc, address) => {
    const state = stateAt(libc, address);
    const writing = state.owner === libc.machine.thread;
    if (writing) state.owner = undefined;
    else if (state.readers > 0) state.readers--;
    else throw new Fault("undefined-behaviour", "This unlocks a read-write lock that this thread does not hold.");
    libc.machine.observer?.release(writing ? address : state);
    libc.machine.locks.released(state);
    return 0;
  }),

  pthread_barrier_init: plain((libc, barrier, _attribute, count) => initialise(libc, barrier, 32, count)),
  pthread_barrier_destroy: plain(destroy),
  pthread_barrier_wait: plain(meetAtBarrier),

  sem_init: plain((libc, semaphore, _shared, value) => initialise(libc, semaphore, 32, value)),
  sem_destroy: plain(destroy),
  sem_wait: plain(takeSemaphore),
  sem_timedwait: plain(takeSemaphore),
  sem_trywait: plain((libc, semaphore) =>
    stateAt(libc, semaphore).count > 0 ? takeSemaphore(libc, semaphore) : libc.fail(EAGAIN, -1),
  ),
  sem_post: plain((libc, semaphore) => {
    stateAt(libc, semaphore).count++;
    libc.machine.observer?.release(semaphore);
    return 0;
  }),
  sem_getvalue: plain((libc, semaphore, result) => {
    libc.memory.writeInt(result, 4, stateAt(libc, semaphore).count);
    return 0;
  }),
};
