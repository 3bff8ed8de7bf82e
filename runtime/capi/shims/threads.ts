// Attaching and detaching, thread states, and thread-local storage.
import { createLibc } from "../../libc";
import { type Address, callPointer, Fault, type Task, type Thread, Unsupported } from "../../machine";
import { type PyAny, type PyDict, type Python, settle, type ThreadState } from "../../objects";
import { Struct } from "../c-memory";
import { CALL, OPTIONAL, POINTER, VALUE } from "../parameters";
import { type Caller, leaf, named, type Shims, shim } from "../shim";

/** `PyGILState_STATE`. */
const WAS_ATTACHED = 0;
const WAS_DETACHED = 1;

const SMALLEST_STACK = 0x8000;

/** The threads from `PyThread_start_new_thread`. Their stack size is only remembered. */
const started = () => ({ threads: new Set<Thread>(), stackSize: 0 });
const threadStates = (): Map<ThreadState, Address> => new Map();
/** How many thread states there have been, and which of them `PyThreadState_New` made. */
const history = (): { count: number; madeByC: Set<Address> } => ({ count: 0, madeByC: new Set() });
const dictionaries = (): Map<unknown, PyDict> => new Map();
const interpreterState = (py: Python): Address =>
  py.memory.allocate(1, "runtime", "the opaque `PyInterpreterState`", false);

/** As `threading.get_ident()` gives it. */
const identOf = ({ id }: Thread): number => id + 1;

/** Of its fields, only `interp` and the two ids are filled in. */
function threadState({ py, state }: Caller): Address {
  const known = state.part(threadStates).get(py.thread);
  if (known) return known;
  const made = new Struct(
    py,
    "PyThreadState",
    py.memory.allocate(py.layout.sizeOf("PyThreadState"), "runtime", "a `PyThreadState`", true),
  );
  made.setWord("interp", state.part(interpreterState));
  made.setWord("thread_id", identOf(py.machine.thread));
  made.setWord("id", ++state.part(history).count);
  state.part(threadStates).set(py.thread, made.address);
  return made.address;
}

function attach(caller: Caller, given: Address): Task<void> {
  if (given === threadState(caller)) return caller.py.attach();
  throw new Fault("attach-imbalance", `\`${caller.name}\` is given a thread state that is not this thread's`);
}

function detach(caller: Caller): Address {
  caller.py.detach();
  return threadState(caller);
}

/** A thread has one state at most, which it makes, uses and deletes itself. */
function newThreadState(caller: Caller): Address {
  const { py, state } = caller;
  if (py.thread.attached || state.part(threadStates).has(py.thread))
    throw new Unsupported("`PyThreadState_New` on a thread that has had a state is not modelled");
  const made = threadState(caller);
  state.part(history).madeByC.add(made);
  return made;
}

function requireOwn({ py, state, name }: Caller, given: Address): void {
  if (given !== state.part(threadStates).get(py.thread) || !state.part(history).madeByC.has(given))
    throw new Unsupported(`\`${name}\` of a state that this thread did not make is not modelled`);
}

function deleteThreadState(caller: Caller, given: Address): void {
  const { py, state, name } = caller;
  requireOwn(caller, given);
  if (py.thread.attached) throw new Fault("attach-imbalance", `\`${name}\` is given the state that is attached`);
  state.part(threadStates).delete(py.thread);
  state.part(history).madeByC.delete(given);
  py.memory.free(given);
}

function dictionaryOf({ py, state }: Caller, owner: unknown): PyAny {
  const dict = state.part(dictionaries).get(owner) ?? state.keep(py.dict());
  state.part(dictionaries).set(owner, dict);
  return dict;
}

function* runThread(routine: Address, argument: Address): Task<void> {
  yield* callPointer(routine, argument);
}

/** For each key, where each thread's value is. They are in memory, so that what they point to counts as reachable. */
const storage = (): Map<Address, Map<unknown, Address>> => new Map();

/** The keys of the older interface are small numbers, which no address is. */
const numberedKeys = (): { last: number } => ({ last: 0 });

function storageCell({ py, state, name }: Caller, key: Address): Address {
  const cells = state.part(storage).get(key);
  if (!cells)
    throw new Fault("undefined-behaviour", `\`${name}\` is given a key that \`PyThread_tss_create\` has not set up`);
  const cell = cells.get(py.thread) ?? py.memory.allocate(8, "runtime", "a thread's value for a key", true);
  cells.set(py.thread, cell);
  return cell;
}

export const THREADS: Shims = {
  ...named("PyEval_SaveThread PyEval_ReleaseThread", leaf([], detach)),
  ...named("PyEval_RestoreThread PyEval_AcquireThread", leaf([POINTER], attach)),
  PyGILState_Ensure: leaf([], function* (caller) {
    if (caller.py.thread.attached) return WAS_ATTACHED;
    yield* attach(caller, threadState(caller));
    return WAS_DETACHED;
  }),
  PyGILState_Release: leaf([VALUE], ({ py }, before) => (before === WAS_ATTACHED ? undefined : py.detach())),
  // Only before 3.12 can it leave a thread with the GIL and no state.
  PyThreadState_Swap: leaf([VALUE], function* (caller, next) {
    if (caller.py.minor < 12) throw new Unsupported("`PyThreadState_Swap` is not modelled before Python 3.12");
    const old = caller.py.thread.attached ? detach(caller) : 0;
    if (next !== 0) yield* attach(caller, next);
    return old;
  }),
  PyGILState_Check: leaf([], ({ py }) => py.thread.attached),
  PyGILState_GetThisThreadState: leaf([], (caller) =>
    caller.py.thread.attached ? threadState(caller) : caller.state.part(threadStates).get(caller.py.thread),
  ),
  PyEval_InitThreads: leaf([], () => undefined),
  PyEval_ThreadsInitialized: leaf([], () => true),

  PyThreadState_New: leaf([POINTER], newThreadState),
  PyThreadState_Clear: shim([POINTER], (caller, given) => {
    requireOwn(caller, given);
    caller.py.takePending();
    caller.state.part(dictionaries).get(caller.py.thread)?.clear();
  }),
  PyThreadState_Delete: leaf([POINTER], deleteThreadState),
  PyThreadState_DeleteCurrent: leaf([], (caller) => deleteThreadState(caller, detach(caller))),
  Py_AddPendingCall: leaf([POINTER, VALUE], ({ py }, target, argument) =>
    py.pendingCalls.add(target, argument) ? 0 : -1,
  ),
  PyThreadState_SetAsyncExc: shim([VALUE, OPTIONAL], ({ py }, ident, exception) => {
    const found = [...py.threads.all()].find(({ thread }) => identOf(thread) === ident && !thread.finished);
    if (found) py.pendingCalls.interrupt(found.thread.id, exception);
    return found !== undefined;
  }),
  Py_MakePendingCalls: shim([], ({ py }) => py.pendingCalls.run()),

  PyThreadState_Get: leaf([], threadState),
  ...named(
    "PyThreadState_GetUnchecked _PyThreadState_UncheckedGet",
    leaf([], (caller) => caller.py.thread.attached && threadState(caller)),
  ),
  PyThreadState_GetID: leaf([POINTER], ({ py }, address) => new Struct(py, "PyThreadState", address).word("id")),
  PyThreadState_GetDict: shim([], (caller) => dictionaryOf(caller, caller.py.thread)),
  ...named(
    "PyInterpreterState_Get PyInterpreterState_Main PyInterpreterState_Head PyThreadState_GetInterpreter",
    leaf([], ({ state }) => state.part(interpreterState)),
  ),
  PyInterpreterState_GetID: leaf([POINTER], () => 0),
  PyInterpreterState_GetDict: shim([POINTER], dictionaryOf),

  PyThread_init_thread: leaf([], () => undefined),
  ...named(
    "PyThread_get_thread_ident PyThread_get_thread_native_id",
    leaf([], ({ py }) => identOf(py.machine.thread)),
  ),
  PyThread_start_new_thread: leaf([POINTER, VALUE], ({ py, state }, routine, argument) => {
    const thread = py.machine.spawn(runThread(routine, argument));
    state.part(started).threads.add(thread);
    return identOf(thread);
  }),
  PyThread_exit_thread: leaf([CALL], function* ({ py, state }, call) {
    if (state.part(started).threads.has(py.machine.thread)) yield { kind: "unwind", value: undefined };
    yield* settle(createLibc(py.machine).function("pthread_exit")?.({ ...call, arguments: [0] }));
  }),
  PyThread_get_stacksize: leaf([], ({ state }) => state.part(started).stackSize),
  PyThread_set_stacksize: leaf([VALUE], ({ state }, size) => {
    if (size !== 0 && size < SMALLEST_STACK) return -1;
    state.part(started).stackSize = size;
    return 0;
  }),

  PyThread_create_key: leaf([], ({ state }) => {
    const key = ++state.part(numberedKeys).last;
    state.part(storage).set(key, new Map());
    return key;
  }),
  PyThread_delete_key_value: leaf([VALUE], (caller, key) => caller.py.memory.writePointer(storageCell(caller, key), 0)),
  PyThread_tss_alloc: leaf([], ({ py }) =>
    py.memory.allocate(py.layout.sizeOf("Py_tss_t"), "raw", "a `Py_tss_t`", true),
  ),
  PyThread_tss_free: leaf([VALUE], ({ py, state }, key) => {
    state.part(storage).delete(key);
    if (key !== 0) py.memory.free(key);
  }),
  PyThread_tss_create: leaf([POINTER], ({ state }, key) => {
    if (!state.part(storage).has(key)) state.part(storage).set(key, new Map());
  }),
  ...named(
    "PyThread_tss_delete PyThread_delete_key",
    leaf([POINTER], ({ state }, key) => void state.part(storage).delete(key)),
  ),
  PyThread_tss_is_created: leaf([POINTER], ({ state }, key) => state.part(storage).has(key)),
  ...named(
    "PyThread_tss_get PyThread_get_key_value",
    leaf([POINTER], (caller, key) => caller.py.memory.readPointer(storageCell(caller, key))),
  ),
  ...named(
    "PyThread_tss_set PyThread_set_key_value",
    leaf([POINTER, VALUE], (caller, key, value) => caller.py.memory.writePointer(storageCell(caller, key), value)),
  ),
};
