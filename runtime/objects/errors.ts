// Making, matching and chaining exceptions; and the errors that cannot be raised: unraisable ones and warnings.
import type { Task } from "../machine/task";
import { TypeFlag } from "./classes/flags";
import { type Borrowed, type Bound, type Maybe, type PyAny, type PyError, settle } from "./object";
import { call } from "./protocols/call";
import { reprText, strText } from "./protocols/text";
import type { Python } from "./python";
import { PyException } from "./storage/exception";
import { PyTuple } from "./storage/sequence";
import { PyType } from "./storage/type";
import type { ExceptionName } from "./types/exception-names";

export function isExceptionClass(object: Borrowed): object is PyType {
  return object instanceof PyType && object.hasFlag(TypeFlag.BASE_EXC_SUBCLASS);
}

/** An instance of a built-in exception. It runs no user code, so that an error can be made anywhere. */
export function newException(py: Python, name: ExceptionName, args: readonly Borrowed[]): Bound<PyException> {
  const exception = py.heap.create(PyException, py.exceptionType(name));
  exception.args = py.tuple(args);
  // A codec error made from a bare message keeps just that; its constructor would want five arguments.
  if (args.length > 1 || !name.startsWith("Unicode")) exception.type.slot("tp_init")?.(py, exception, args, undefined);
  return exception;
}

/** `value` may be an instance already, a tuple of arguments, `None` for no arguments, or the one argument. */
export function* makeException(type: Borrowed, value: Borrowed | undefined): Task<Bound<PyException>> {
  const { py } = type;
  if (!isExceptionClass(type)) {
    const prefix = py.minor >= 10 ? "_PyErr_SetObject: " : "";
    const is = py.minor >= 10 ? "is not" : "not";
    throw py.error("SystemError", `${prefix}exception ${yield* reprText(type)} ${is} a BaseException subclass`);
  }
  if (value instanceof PyException && value.type.isSubtype(type)) return py.hold(value);
  const args = !value || value === py.None ? [] : value instanceof PyTuple ? value.items() : [value];
  const made = yield* call(type, args);
  const exception = made.downcast(PyException);
  if (exception) return exception;
  const what = `calling ${yield* reprText(type)} should have returned an instance of BaseException`;
  throw py.error("TypeError", `${what}, not ${made.typeName}`);
}

export function exceptionMatches(given: Borrowed, wanted: Borrowed): boolean {
  if (wanted instanceof PyTuple) return wanted.items().some((item) => exceptionMatches(given, item));
  const type = given instanceof PyException ? given.type : given;
  return isExceptionClass(type) && isExceptionClass(wanted) ? type.isSubtype(wanted) : type === wanted;
}

/** Sets `__context__`, first cutting any link that would close a loop. */
export function chainContext(exception: PyException, handled: PyException | undefined): void {
  if (!handled || handled === exception) return;
  const seen = new Set<PyException>();
  for (let link: PyException | undefined = handled; link && !seen.has(link); link = link.context) {
    seen.add(link);
    if (link.context === exception) link.context = undefined;
  }
  exception.context = handled;
}

/** The last line of a traceback. */
export function* describeException(exception: PyException): Task<string> {
  const name = exception.type.fullName.replace(/^__main__\./, "");
  const text = yield* textOr(exception.py, "<exception str() failed>", () => strText(exception));
  return text === "" ? name : `${name}: ${text}`;
}

function* textOr(py: Python, fallback: string, body: () => Task<string>): Task<string> {
  try {
    return yield* py.scope(body);
  } catch (error) {
    py.caught(error);
    return fallback;
  }
}

function writeError(py: Python, text: string): void {
  py.machine.write("stderr", new TextEncoder().encode(text));
}

export function* writeUnraisable(exception: PyException, object?: Borrowed, message?: string): Task<void> {
  const { py } = exception;
  if (yield* settle(py.hooks.unraisable?.(exception, object, message) ?? false)) return;
  const where = object && `: ${yield* textOr(py, "<object repr() failed>", () => reprText(object))}`;
  const heading = where || message ? `Exception ignored ${message ?? "in"}${where ?? ":"}\n` : "";
  const text = yield* settle(py.hooks.formatException?.(exception) ?? describeException(exception));
  const report = heading + (text.endsWith("\n") ? text : `${text}\n`);
  if (!(yield* settle(py.hooks.redirectedError?.(report) ?? false))) writeError(py, report);
}

/** Runs code that has nobody to raise to, such as a finalizer. An exception that was pending stays so. */
export function* withoutRaising(py: Python, culprit: Borrowed | undefined, body: () => Maybe<unknown>): Task<void> {
  const mark = py.mark();
  const saved = py.takePending();
  const { thread } = py;
  const { unwinding } = thread;
  thread.unwinding = undefined;
  let failure: PyException | undefined;
  try {
    yield* py.scope(body);
    failure = py.takePending();
  } catch (error) {
    failure = py.caught(error);
  }
  if (failure) yield* writeUnraisable(failure, culprit);
  thread.unwinding = unwinding;
  if (saved) py.restorePending(saved);
  yield* py.leave(mark);
}

const QUIET_BY_DEFAULT = ["PendingDeprecationWarning", "ImportWarning", "ResourceWarning"] as const;

export function* warn(py: Python, kind: PyType | ExceptionName, text: string, stackLevel: number = 1): Task<void> {
  const category = typeof kind === "string" ? py.exceptionType(kind) : kind;
  if (py.hooks.warn) yield* settle(py.hooks.warn(category, py.str(text), stackLevel));
  else if (!QUIET_BY_DEFAULT.some((name) => category.isSubtype(py.exceptionType(name))))
    showWarning(category, text, stackLevel);
}

/** Prints a warning, once for each place. */
function showWarning(category: PyType, text: string, stackLevel: number): void {
  const { py } = category;
  const at = py.machine.stack().filter((entry) => entry.language === "python")[Math.max(stackLevel, 1) - 1]?.at;
  const line = `${at ? `${at.file}:${at.line}` : "sys:1"}: ${category.shortName}: ${text}\n`;
  if (!py.warningsShown.has(line)) writeError(py, line);
  py.warningsShown.add(line);
}

/** For a special method that returned the wrong type. From 3.15 all of them complain in one way; `older` is how this one did. */
export function wrongResult(self: Borrowed, method: string, wanted: string, result: Borrowed, older: string): PyError {
  const message = `${self.typeName}.${method}() must return ${wanted}, not ${result.typeName}`;
  return self.py.error("TypeError", self.py.minor >= 15 ? message : older);
}

/** Catches one class of exception: the result is then undefined. */
export function* unless<T>(py: Python, name: ExceptionName, task: Task<T>): Task<T | undefined> {
  try {
    return yield* task;
  } catch (error) {
    const exception: PyAny = py.caught(error, name);
    yield* py.steal(exception).decref();
    return undefined;
  }
}
