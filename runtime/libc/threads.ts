// POSIX and C11 threads, thread-specific storage and one-time initialisation.
import { type Address, callPointer, type Task, type Thread, Unsupported, waitUntil } from "../machine";
import { EBUSY, EDEADLK, EINVAL, ESRCH, ETIMEDOUT } from "./errno";
import { type FunctionTable, type Libc, type LibcFunction, plain } from "./library";
import {
  destroy,
  ignoreAttribute,
  initialiseCondition,
  initialiseMutex,
  lock,
  setAttribute,
  tryLock,
  unlock,
  waitOn,
  wake,
} from "./locks";

const MAX_KEYS = 1024;

interface Started {
  readonly thread: Thread;
  detached: boolean;
  result: number;
}

class Threads {
  /** Those that C started and nobody has joined, by handle. */
  readonly started = new Map<number, Started>();
  /** Each key's destructor, or null; undefined once deleted. */
  readonly destructors: (Address | undefined)[] = [];
  /** Each thread's values live in memory, where the leak scan sees them. */
  readonly values = new Map<Thread, Address>();
  readonly onces = new Map<Address, { done: boolean }>();
}

function handleOf(thread: Thread): number {
  return thread.id + 1;
}

function create(libc: Libc, handle: Address, routine: Address, argument: Address, detached: boolean): number {
  function* body(): Task<void> {
    libc.machine.observer?.acquire(started);
    started.result = Number((yield* callPointer(routine, argument)) ?? 0);
    yield* destroyValues(libc);
    libc.machine.observer?.release(started);
  }
  const started: Started = { thread: libc.machine.spawn(body()), detached, result: 0 };
  libc.part(Threads).started.set(handleOf(started.thread), started);
  libc.memory.writeInt(handle, 8, handleOf(started.thread));
  // The new thread may read its own handle.
  libc.machine.observer?.release(started);
  return 0;
}

function* join(libc: Libc, handle: number, result: Address, size: 4 | 8): Task<number> {
  if (handle === handleOf(libc.machine.thread)) return EDEADLK;
  const all = libc.part(Threads).started;
  const started = all.get(handle);
  if (!started || started.detached) return started ? EINVAL : ESRCH;
  yield* waitUntil(() => started.thread.finished, `thread ${started.thread.id} to finish`);
  libc.machine.observer?.acquire(started);
  all.delete(handle);
  if (result !== 0) libc.memory.writeInt(result, size, started.result);
  return 0;
}

function detach(libc: Libc, handle: number): number {
  const started = libc.part(Threads).started.get(handle);
  if (!started || started.detached) return started ? EINVAL : ESRCH;
  started.detached = true;
  return 0;
}

function* exit(libc: Libc, value: number): Task<undefined> {
  if (!libc.part(Threads).started.has(handleOf(libc.machine.thread))) {
    throw new Unsupported("Ending a thread that C did not start is not modelled.");
  }
  yield { kind: "unwind", value };
}

function valueAddress(libc: Libc, key: number): Address {
  const { values } = libc.part(Threads);
  const thread = libc.machine.thread;
  const table = values.get(thread) ?? libc.memory.allocate(MAX_KEYS * 8, "runtime", "thread-specific storage", true);
  values.set(thread, table);
  return table + key * 8;
}

function* destroyValues(libc: Libc): Task<void> {
  const { destructors, values } = libc.part(Threads);
  const table = values.get(libc.machine.thread);
  if (table === undefined) return;
  for (const [key, destructor] of destructors.entries()) {
    const value = libc.memory.readPointer(table + key * 8);
    libc.memory.writePointer(table + key * 8, 0);
    if (destructor && value !== 0) yield* callPointer(destructor, value);
  }
  values.delete(libc.machine.thread);
  libc.memory.free(table);
}

function createKey(libc: Libc, result: Address, destructor: Address): number {
  const { destructors } = libc.part(Threads);
  if (destructors.length === MAX_KEYS)
    throw new Unsupported(`More than ${MAX_KEYS} thread-specific keys are not modelled.`);
  libc.memory.writeInt(result, 4, destructors.push(destructor) - 1);
  return 0;
}

function isKey(libc: Libc, key: number): boolean {
  return libc.part(Threads).destructors[key] !== undefined;
}

function deleteKey(libc: Libc, key: number): number {
  if (!isKey(libc, key)) return EINVAL;
  libc.part(Threads).destructors[key] = undefined;
  return 0;
}

function setValue(libc: Libc, key: number, value: Address): number {
  if (!isKey(libc, key)) return EINVAL;
  libc.memory.writePointer(valueAddress(libc, key), value);
  return 0;
}

function* once(libc: Libc, flag: Address, routine: Address): Task<number> {
  libc.memory.readInt(flag, 4, true);
  const { onces } = libc.part(Threads);
  const running = onces.get(flag);
  if (running) {
    yield* waitUntil(() => running.done, "a one-time initialisation to finish");
    libc.machine.observer?.acquire(flag);
  } else {
    const state = { done: false };
    onces.set(flag, state);
    yield* callPointer(routine);
    libc.machine.observer?.release(flag);
    state.done = true;
  }
  return 0;
}

const getValue = plain((libc, key) => (isKey(libc, key) ? libc.memory.readPointer(valueAddress(libc, key)) : 0));
const self: LibcFunction = ({ machine }) => handleOf(machine.thread);
const equal = plain((_, first, second) => Number(first === second));

/** `thrd_success`, `thrd_busy` and `thrd_timedout`, by error number. Any other is `thrd_error`. */
const C11_RESULTS: Readonly<Record<number, number>> = { 0: 0, [EBUSY]: 1, [ETIMEDOUT]: 4 };

function c11(body: (libc: Libc, ...values: number[]) => number | Task<number>): LibcFunction {
  return plain(function* (libc, ...values) {
    const result = body(libc, ...values);
    return C11_RESULTS[typeof result === "number" ? result : yield* result] ?? 2;
  });
}

export const THREAD_FUNCTIONS: FunctionTable = {
  pthread_attr_init: setAttribute,
  pthread_attr_setdetachstate: setAttribute,
  pthread_attr_setstacksize: ignoreAttribute,
  pthread_attr_destroy: ignoreAttribute,
  pthread_create: plain((libc, handle, attribute, routine, argument) =>
    create(libc, handle, routine, argument, attribute !== 0 && libc.memory.readInt(attribute, 4, true) !== 0),
  ),
  pthread_join: plain((libc, handle, result) => join(libc, handle, result, 8)),
  pthread_detach: plain(detach),
  pthread_exit: plain(exit),
  pthread_self: self,
  pthread_equal: equal,
  pthread_once: plain(once),
  pthread_key_create: plain(createKey),
  pthread_key_delete: plain(deleteKey),
  pthread_getspecific: getValue,
  pthread_setspecific: plain(setValue),

  thrd_create: c11((libc, handle, routine, argument) => create(libc, handle, routine, argument, false)),
  thrd_join: c11((libc, handle, result) => join(libc, handle, result, 4)),
  thrd_detach: c11(detach),
  thrd_exit: plain(exit),
  thrd_current: self,
  thrd_equal: equal,
  call_once: plain(once),
  tss_create: c11(createKey),
  tss_delete: plain(deleteKey),
  tss_get: getValue,
  tss_set: c11(setValue),
  mtx_init: c11((libc, mutex, kind) => initialiseMutex(libc, mutex, kind & 1)),
  mtx_destroy: plain(destroy),
  mtx_lock: c11(lock),
  mtx_timedlock: c11(lock),
  mtx_trylock: c11(tryLock),
  mtx_unlock: c11(unlock),
  cnd_init: c11(initialiseCondition),
  cnd_destroy: plain(destroy),
  cnd_wait: c11(waitOn),
  cnd_timedwait: c11(waitOn),
  cnd_signal: c11((libc, condition) => wake(libc, condition, 1)),
  cnd_broadcast: c11((libc, condition) => wake(libc, condition, Number.POSITIVE_INFINITY)),
};
