// A coroutine is a generator that is awaited and not iterated.
import type { Task } from "../../machine";
import {
  type Borrowed,
  callMethod,
  defineType,
  noArgs,
  oneArg,
  Py,
  PyAny,
  type Python,
  settle,
  type Visitor,
  variadic,
  warn,
  writeUnraisable,
} from "../../objects";
import { hexAddress } from "./function";
import { finalize, PyGenerator, resumingMethods, stateAttributes } from "./generator";

/** The iterator that `__await__` gives. */
class PyCoroutineWrapper extends PyAny {
  coroutine: Py<PyAny> | undefined;

  override traverse(visit: Visitor): void {
    visit(this.coroutine?.borrow());
  }

  override clear(): void {
    this.coroutine?.drop();
    this.coroutine = undefined;
  }

  forward(method: string, args: readonly Borrowed[]): Task<PyAny> {
    return callMethod(this.coroutine?.borrow() ?? this.py.None, method, args);
  }
}

const WRAPPER = defineType<PyCoroutineWrapper>({
  name: "coroutine_wrapper",
  storage: PyCoroutineWrapper,
  gc: true,
  slots: {
    tp_iter: (_py, self) => self,
    tp_iternext: (py, self) => self.forward("send", [py.None]),
  },
  methods: {
    send: oneArg((_py, self, value) => self.forward("send", [value])),
    close: noArgs((_py, self) => self.forward("close", [])),
    throw: variadic((_py, self, args) => self.forward("throw", args)),
  },
});

function* warnOfNeglect(py: Python, self: PyGenerator): Task<void> {
  try {
    yield* warn(py, "RuntimeWarning", `coroutine '${self.qualifiedName}' was never awaited`);
  } catch (error) {
    yield* writeUnraisable(py.caught(error), self);
  }
}

export const COROUTINE = defineType<PyGenerator>({
  name: "coroutine",
  storage: PyGenerator,
  gc: true,
  weakrefs: true,
  slots: {
    tp_repr: (py, self) => py.str(`<coroutine object ${self.qualifiedName} at ${hexAddress(self)}>`),
    tp_finalize: (py, self) => (self.frame.state === "fresh" ? warnOfNeglect(py, self) : finalize(py, self)),
    am_await(py, self) {
      const wrapper = py.create(WRAPPER);
      wrapper.coroutine = new Py(self);
      return wrapper;
    },
  },
  methods: resumingMethods(),
  getsets: stateAttributes("cr", "await"),
});

function isCoroutine(object: Borrowed): object is PyGenerator {
  return object instanceof PyGenerator && object.frame.code.isCoroutine;
}

/** What `await` delegates to. `source` is the special method that gave the object, if one did. */
export function* awaitedIterator(object: PyAny, source: string | undefined): Task<PyAny> {
  const { py, typeName } = object;
  const slot = object.type.slot("am_await");
  if (!slot) throw py.error("TypeError", notAwaitable(py, typeName, source));
  if (isCoroutine(object)) {
    if (object.frame.state === "suspended") throw py.error("RuntimeError", "coroutine is being awaited already");
    return object;
  }
  const iterator: PyAny = yield* settle(slot(py, object));
  if (iterator.type === py.typeOf(COROUTINE)) throw py.error("TypeError", "__await__() returned a coroutine");
  if (iterator.type.slot("tp_iternext")) return iterator;
  throw py.error("TypeError", `__await__() returned non-iterator of type '${iterator.typeName}'`);
}

function notAwaitable(py: Python, type: string, source: string | undefined): string {
  if (source === "__anext__") return `'async for' received an invalid object from __anext__: ${type}`;
  if (source) return `'async with' received an object from ${source} that does not implement __await__: ${type}`;
  return py.minor >= 14 ? `'${type}' object can't be awaited` : `object ${type} can't be used in 'await' expression`;
}

/** The first step of `async for`. */
export function* asyncIterator(object: PyAny): Task<PyAny> {
  const { py } = object;
  const slot = object.type.slot("am_aiter");
  if (!slot)
    throw py.error("TypeError", `'async for' requires an object with __aiter__ method, got ${object.typeName}`);
  const iterator = yield* settle(slot(py, object));
  if (iterator.type.slot("am_anext")) return iterator;
  const message = `'async for' received an object from __aiter__ that does not implement __anext__: ${iterator.typeName}`;
  throw py.error("TypeError", message);
}

export function* nextAwaitable(iterator: PyAny): Task<PyAny> {
  const { py, typeName } = iterator;
  const slot = iterator.type.slot("am_anext");
  if (!slot) throw py.error("TypeError", `'async for' requires an iterator with __anext__ method, got ${typeName}`);
  return yield* settle(slot(py, iterator));
}
