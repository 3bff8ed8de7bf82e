import { callPointer, nested, type Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { nameOf, resultFromC, siteOf } from "../boundary";
import { TypeFlag } from "../classes/flags";
import type { Arguments, Keywords } from "../classes/slots";
import { type Borrowed, type Bound, type Maybe, type PyAny, PyError } from "../object";
import type { Python } from "../python";
import type { Kept } from "../scopes";
import { PyBuiltinFunction, PyDescriptor, PyMethodDescriptor } from "../storage/callables";
import type { PyDict } from "../storage/dict";
import { PyStr } from "../storage/str";
import { PyType } from "../storage/type";
import { bindDescriptor, getAttr } from "./attribute";
import { reprText } from "./text";

/** Stands in for the C stack. Python frames have their own, lower limit. */
const MAX_DEPTH = 10_000;
/** How many levels share JavaScript's stack before one goes through the machine's, which is slower but has no end. */
const LEVELS_PER_TASK = 4;

/** A scope for an operation that may recur without bound. */
export function* guarded<T>(py: Python, activity: string, body: () => Maybe<T>): Task<Kept<T>> {
  const { thread } = py;
  if (thread.depth >= MAX_DEPTH) throw py.error("RecursionError", `maximum recursion depth exceeded ${activity}`);
  try {
    return ++thread.depth % LEVELS_PER_TASK === 0 ? yield* nested(py.scope(body)) : yield* py.scope(body);
  } finally {
    thread.depth--;
  }
}

/** `guarded`, for a step into a nested value. Before 3.12 such steps count against Python's own recursion limit. */
export function* descending<T>(py: Python, activity: string, body: () => Maybe<T>): Task<Kept<T>> {
  const { thread } = py;
  if (py.minor < 12 && thread.descent >= py.threads.recursionLimit)
    throw py.error("RecursionError", `maximum recursion depth exceeded ${activity}`);
  thread.descent++;
  try {
    return yield* guarded(py, activity, body);
  } finally {
    thread.descent--;
  }
}

export function isCallable(object: Borrowed): boolean {
  return object.type.slotPointer("tp_call") !== 0;
}

export function* call(callable: Borrowed, args: Arguments = [], kwargs?: Keywords): Task<Bound> {
  const { py } = callable;
  const wasPending = py.thread.pending;
  let result: Bound;
  try {
    result = yield* guarded(py, "while calling a Python object", () => dispatch(callable, args, kwargs));
  } catch (error) {
    if (error instanceof PyError && error.unexplained) yield* explain(error, callable);
    throw error;
  }
  if (py.thread.pending && !wasPending) throw yield* resultWithError(callable);
  return result;
}

function dispatch(callable: PyAny, args: Arguments, kwargs: Keywords | undefined): Maybe<PyAny> {
  const { py, type } = callable;
  const vector = vectorcallOf(callable);
  if (vector !== 0) return vectorcall(vector, callable, args, kwargs);
  const slot = type.slot("tp_call");
  if (!slot) throw py.error("TypeError", `'${type.name}' object is not callable`);
  return slot(py, callable, args, kwargs);
}

function vectorcallOf(callable: PyAny): Address {
  const { py, type } = callable;
  if (type === py.types.type)
    return callable instanceof PyType && callable.fromExtension ? callable.pointerField("tp_vectorcall") : 0;
  if (!type.fromExtension || !type.hasFlag(TypeFlag.HAVE_VECTORCALL)) return 0;
  const offset = type.sizeField("tp_vectorcall_offset");
  return offset > 0 ? py.memory.readPointer(callable.address + offset) : 0;
}

/** Calls a C `vectorcallfunc`. */
export function* vectorcall(target: Address, callable: Borrowed, args: Arguments, kwargs?: Keywords): Task<Bound> {
  const { py } = callable;
  const { vector, names } = argumentVector(py, args, kwargs);
  const result = yield* callPointer(target, callable.address, vector, args.length, names);
  return resultFromC(py, Number(result ?? 0), target);
}

/** The array and the tuple of keyword names of the fast conventions. Both last as long as the current scope. */
export function argumentVector(py: Python, args: Arguments, kwargs?: Keywords): { vector: Address; names: Address } {
  const vector = py.tuple([...args, ...(kwargs?.values() ?? [])]).itemAddress(0);
  return { vector, names: kwargs?.size ? py.tuple([...kwargs.keys()].map((name) => py.intern(name))).address : 0 };
}

function errorNoun(py: Python): string {
  return py.minor >= 10 ? "an exception" : "an error";
}

function* explain(error: PyError, callable: PyAny): Task<void> {
  const { py } = callable;
  error.unexplained = false;
  if (
    ![PyBuiltinFunction, PyDescriptor, PyType].some((kind) => callable instanceof kind) &&
    !callable.type.fromExtension
  )
    return;
  error.exception.args = py.tuple([
    py.str(`${yield* reprText(callable)} returned NULL without setting ${errorNoun(py)}`),
  ]);
}

function* resultWithError(callable: PyAny): Task<PyError> {
  const { py } = callable;
  const cause = py.takePending();
  const target =
    (callable instanceof PyBuiltinFunction || callable instanceof PyMethodDescriptor) && callable.method.definition;
  const culprit = target
    ? py.memory.readPointer(target + py.layout.offset("PyMethodDef", "ml_meth"))
    : yield* reprText(callable);
  const message = `\`${nameOf(py, culprit)}\` returns a result while a \`${cause?.typeName}\` is still set`;
  const at = siteOf(py, culprit);
  if (cause !== py.thread.blamed) py.machine.report({ rule: "error-without-exception", message, at });
  const error = py.error("SystemError", `${yield* reprText(callable)} returned a result with ${errorNoun(py)} set`);
  error.exception.cause = cause;
  error.exception.context = cause;
  return error;
}

export function callMethod(
  object: Borrowed,
  name: string | PyStr,
  args: Arguments = [],
  kwargs?: Keywords,
): Task<Bound> {
  return object.py.scope(() => getAndCall(object, name, args, kwargs));
}

function* getAndCall(object: PyAny, name: string | PyStr, args: Arguments, kwargs?: Keywords): Task<PyAny> {
  return yield* call(yield* getAttr(object, name), args, kwargs);
}

/** Calls something found in the class of `self`, as its method. */
export function* callFound(found: Borrowed, self: Borrowed, args: Arguments = [], kwargs?: Keywords): Task<Bound> {
  self.py.hold(found);
  if (found.type.hasFlag(TypeFlag.METHOD_DESCRIPTOR)) return yield* call(found, [self, ...args], kwargs);
  return yield* call(yield* bindDescriptor(found, self, self.type), args, kwargs);
}

/** Undefined if the class of `self` has no such method. */
export function* callSpecial(self: Borrowed, name: string, args: Arguments = []): Task<Bound | undefined> {
  const found = self.type.lookup(name);
  return found && (yield* self.py.scope(() => callFound(found, self, args)));
}

/** The values are borrowed from the dictionary. */
export function keywordsOf(dict: Borrowed<PyDict> | undefined): Keywords | undefined {
  if (!dict?.size) return undefined;
  const keywords = new Map<string, PyAny>();
  for (const [key, value] of dict.entries()) {
    if (!(key instanceof PyStr)) throw dict.py.error("TypeError", "keywords must be strings");
    keywords.set(key.text, value);
  }
  return keywords;
}

export function keywordsToDict(py: Python, keywords: Keywords | undefined): Bound<PyDict> {
  const dict = py.dict();
  for (const [name, value] of keywords ?? []) dict.setString(name, value);
  return dict;
}
