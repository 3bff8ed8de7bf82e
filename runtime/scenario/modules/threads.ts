// What `threading` is built on.
import { type Awaited, type Task, waitAtMost, waitUntil } from "../../machine";
import {
  asDouble,
  call,
  defineType,
  isTrue,
  type Method,
  mergeQueued,
  noArgs,
  oneArg,
  Py,
  PyAny,
  PyList,
  type Python,
  positional,
  variadic,
  withKeywords,
  writeUnraisable,
} from "../../objects";
import { given, textOf } from "./define";

/** Waits detached. `then` runs at once, before any other thread can make `ready` false again. */
function* block(
  py: Python,
  ready: () => boolean,
  what: string | Awaited,
  seconds: number | undefined,
  then: () => void,
): Task<boolean> {
  const waits = !ready() && seconds !== 0;
  if (waits) {
    py.detach();
    yield* seconds === undefined ? waitUntil(ready, what) : waitAtMost(ready, what, seconds * 1e9);
  }
  const succeeded = ready();
  if (succeeded) then();
  if (waits) yield* py.attach();
  return succeeded;
}

const LOCK_NAME = "a `threading.Lock`";

class PyLock extends PyAny {
  locked = false;
}

const acquire = withKeywords<PyLock, 0>(["blocking", "timeout"], 0, function* (py, self, [blocking, timeout]) {
  const seconds = blocking && !(yield* isTrue(blocking)) ? 0 : timeout ? yield* asDouble(timeout) : -1;
  const take = (): void => {
    self.locked = true;
    py.machine.locks.taken(self, LOCK_NAME);
    py.machine.observer?.acquire(self);
  };
  const awaited = py.machine.locks.awaited(LOCK_NAME, self);
  return py.bool(yield* block(py, () => !self.locked, awaited, seconds < 0 ? undefined : seconds, take));
});

function release(py: Python, self: PyLock): void {
  if (!self.locked) throw py.error("RuntimeError", "release unlocked lock");
  py.machine.observer?.release(self);
  py.machine.locks.released(self);
  self.locked = false;
}

export const LOCK = defineType<PyLock>({
  name: "_thread.lock",
  storage: PyLock,
  weakrefs: true,
  slots: { tp_new: (py, type) => py.heap.create(PyLock, type) },
  methods: {
    acquire,
    __enter__: acquire,
    release: noArgs(release),
    __exit__: variadic((py, self) => release(py, self)),
    locked: noArgs((py, self) => py.bool(self.locked)),
  },
});

/** A flag is a list, and is raised when it has an item. */
function raiseFlag(flag: PyAny): void {
  flag.py.machine.observer?.release(flag);
  flag.downcast(PyList)?.append(flag.py.True);
}

/** The flag that the body returns is raised once the thread holds nothing more, so `join` sees all its releases. */
function* live(py: Python, body: Py): Task<void> {
  yield* py.attach();
  yield* py.scope(function* () {
    const flag = yield* py.scope(function* () {
      const target = body.bind(py);
      body.drop();
      try {
        return yield* call(target, []);
      } catch (error) {
        yield* writeUnraisable(py.caught(error), target);
        return py.None;
      }
    });
    py.thread.hasLeft = true;
    yield* mergeQueued(py.thread);
    raiseFlag(flag);
  });
  py.detach();
}

export const THREAD_FUNCTIONS: Readonly<Record<string, Method>> = {
  get_ident: noArgs((py) => py.int(py.machine.thread.id + 1)),
  start_thread: oneArg((py, _module, body) => void py.machine.spawn(live(py, new Py(body)))),
  raise_flag: oneArg((_py, _module, flag) => raiseFlag(flag)),
  wait_until: positional(3, 3, function* (py, _module, [flag, purpose, timeout]) {
    const seconds = given(timeout) && Math.max(yield* asDouble(timeout), 0);
    const raised = (): boolean => (flag.downcast(PyList)?.length ?? 0) > 0;
    return py.bool(
      yield* block(py, raised, textOf(purpose, "purpose"), seconds, () => py.machine.observer?.acquire(flag)),
    );
  }),
};
