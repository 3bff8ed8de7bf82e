// Where references and errors cross between the object layer and the user's C.
import type { StackEntry } from "../machine/contract";
import { STEP_COST } from "../machine/limits";
import { nested, type Task } from "../machine/task";
import type { Address } from "../machine/value";
import { type Borrowed, type Bound, type Maybe, PyError } from "./object";
import type { Python } from "./python";

/** A C function: its address, or a name for messages. */
export type Callable = Address | string;

/** Runs host code for C, in a scope. An exception becomes the error indicator and `errorValue`. */
export function* boundary<T, E>(py: Python, errorValue: E, body: () => Maybe<T>): Task<T | E> {
  py.machine.charge(STEP_COST.scope);
  try {
    return (yield* py.scope(body)) as T;
  } catch (error) {
    if (!(error instanceof PyError)) throw error;
    const replaced = py.thread.pending;
    py.thread.pending = error.exception;
    py.hooks.raisedInC?.(error.exception);
    if (replaced) yield* replaced.decref();
    return errorValue;
  }
}

/** Gives C a new reference. */
export function toC(object: Borrowed): Address {
  const { py } = object;
  object.incref();
  const here = py.machine.here();
  py.ledgerOf(object).take(here);
  if (here?.language !== "c") return object.address;
  const count = object.refcount - py.timesHeld(object);
  const isNew = !object.traced && count === 1;
  py.trace.follow(object);
  if (isNew) py.trace.record("created", object, `\`${here.function}\` gets a new \`${object.typeName}\``, count);
  else if (object.traced && count > 1)
    py.trace.record("retained", object, `\`${here.function}\` gets a reference`, count);
  return object.address;
}

/** Takes over a reference that C owned, as when a function steals it, or `from` returns it. */
export function fromC(py: Python, address: Address, from?: Callable): Bound {
  const object = py.objectAt(address);
  py.ledgerOf(object).giveBack(from === undefined ? "released" : "returned", () => siteOf(py, from));
  return py.adopt(object);
}

export function increfFromC(py: Python, address: Address): void {
  const object = py.objectAt(address);
  const here = py.machine.here();
  object.incref();
  py.ledgerOf(object).take(here);
  py.trace.follow(object);
  if (object.traced) py.trace.record("retained", object, `\`${here?.function}\` takes a reference`);
}

export function* decrefFromC(py: Python, address: Address): Task<void> {
  py.machine.charge(STEP_COST.scope);
  if (!py.heap.find(address) && py.memory.allocationAt(address)?.staleRule) throw py.heap.overReleased(address);
  const object = py.objectAt(address);
  py.ledgerOf(object).giveBack("released", () => py.machine.here());
  if (object.traced && object.refcount > 0) {
    py.trace.record("released", object, `\`${py.machine.here()?.function}\` releases a reference`, object.refcount - 1);
  }
  if (object.dropCount()) yield* nested(py.heap.deallocate(object));
}

/** For C that has returned to the interpreter detached. Really the process dies here; the run goes on, to show more. */
export function reattach(py: Python, from: Callable): Task<void> {
  const message = `\`${nameOf(py, from)}\` returns to the interpreter while the thread is still detached`;
  py.machine.report({ rule: "attach-imbalance", message, at: py.machine.lastReturn });
  return py.attach();
}

/** What a C function returned as a new reference; null stands for the pending exception. */
export function resultFromC(py: Python, address: Address, from: Callable): Bound {
  if (address === 0) throw pendingError(py, from);
  return fromC(py, address, from);
}

/** What a C function returned as a count or status; a negative one stands for the pending exception. */
export function statusFromC(py: Python, status: number, from: Callable): number {
  if (status < 0) throw pendingError(py, from);
  return status;
}

/** Takes the exception that a C function's error value promises. */
export function pendingError(py: Python, from: Callable): PyError {
  const pending = py.takePending();
  if (pending) return new PyError(pending);
  const message = `\`${nameOf(py, from)}\` returns its error value with no exception set`;
  py.machine.report({ rule: "error-without-exception", message, at: siteOf(py, from) });
  return Object.assign(py.error("SystemError", "error return without exception set"), { unexplained: true });
}

export function nameOf(py: Python, callable: Callable): string {
  return typeof callable === "string" ? callable : (py.machine.functionAt(callable)?.name ?? "a C function");
}

/** A function that has returned is off the stack, so its definition is the nearest place. */
export function siteOf(py: Python, callable: Callable | undefined): StackEntry | undefined {
  const info = typeof callable === "number" ? py.machine.functionAt(callable) : undefined;
  return info?.definedAt ? { function: info.name, language: "c", at: info.definedAt } : py.machine.here();
}
