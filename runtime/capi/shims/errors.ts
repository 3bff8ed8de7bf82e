// The error indicator. An exception is made when it is set, as CPython does from 3.12.
import { errnoAddress, errorText } from "../../libc";
import { Fault, type Task } from "../../machine";
import {
  badArgument,
  badInternalCall,
  call,
  callMethod,
  describeException,
  exceptionMatches,
  type FormatArguments,
  getAttr,
  importModule,
  isExceptionClass,
  makeException,
  Py,
  type PyAny,
  PyError,
  PyException,
  PyInt,
  type PyStr,
  type Python,
  settle,
  strText,
  writeUnraisable,
} from "../../objects";
import { utf8 } from "../c-memory";
import { exitFromC } from "../exit";
import { formatText } from "../formats/from-format";
import { AN_EXCEPTION } from "../kinds";
import {
  assume,
  assumed,
  BYTES,
  OBJECT,
  OPTIONAL,
  OPTIONAL_TEXT,
  OUTPUT,
  type Output,
  type Parameter,
  REFERENCE,
  REST,
  STRING,
  TEXT,
  VA_LIST,
  VALUE,
} from "../parameters";
import { type Caller, leaf, named, type Shim, type Shims, shim } from "../shim";

/** A null class clears the indicator; so it goes with an exception variable that was never assigned. */
function* raise({ py }: Caller, type: PyAny | undefined, value?: PyAny): Task<undefined> {
  py.takePending();
  if (type) throw py.raise(yield* makeException(type, value));
  return undefined;
}

function raiseFormatted(rest: Parameter<FormatArguments>): Shim {
  return shim([OPTIONAL, BYTES, rest], function* (caller, type, format, values) {
    caller.py.takePending();
    yield* raise(caller, type, yield* formatText(caller, format, values));
  });
}

function* raiseFromErrno(caller: Caller, type: PyAny, filename?: PyAny, other?: PyAny): Task<void> {
  const { py } = caller;
  const errno = py.memory.readInt(errnoAddress(py.machine), 4, true);
  const files = filename ? (other ? [filename, py.int(0), other] : [filename]) : [];
  py.takePending();
  const exception = yield* call(type, [py.int(errno), py.str(errno === 0 ? "Error" : errorText(errno)), ...files]);
  yield* raise(caller, exception.type, exception);
}

function* raiseImportError(caller: Caller, type: PyAny, message?: PyAny, name?: PyAny, path?: PyAny): Task<void> {
  const { py } = caller;
  if (!exceptionMatches(type, py.exceptionType("ImportError")))
    throw py.error("TypeError", "expected a subclass of ImportError");
  if (!message) throw py.error("TypeError", "expected a message argument");
  const keywords = new Map([
    ["name", name ?? py.None],
    ["path", path ?? py.None],
  ]);
  yield* raise(caller, type, yield* call(type, [message], keywords));
}

function* fromTriple(
  py: Python,
  type: PyAny,
  value: PyAny | undefined,
  traceback: PyAny | undefined,
): Task<PyException> {
  // From 3.12 an instance of a subclass is not the exception, but its argument.
  const wraps = py.minor >= 12 && value instanceof PyException && value.type !== type;
  const exception = yield* makeException(type, wraps ? py.tuple([value]) : value);
  if (traceback && traceback !== py.None) exception.traceback = traceback;
  return exception;
}

function writeTriple(exception: PyException | undefined, type: Output, value: Output, traceback: Output): void {
  type(exception?.type);
  value(exception);
  traceback(exception?.traceback);
}

/** What C says is being handled replaces the innermost entry, which the script's `except` block then pops. */
function setHandled({ py, state }: Caller, object: PyAny | undefined): void {
  const { handling } = py.thread;
  const owned = state.part(handledByC);
  const old = handling.pop();
  owned.get(old)?.drop();
  owned.delete(old);
  if (!(object instanceof PyException)) return;
  handling.push(object);
  if (!owned.has(object)) owned.set(object, new Py(object));
}

const handledByC = (): Map<PyAny | undefined, Py> => new Map();

function chainTo(py: Python, earlier: PyException | undefined): void {
  if (!earlier) return;
  if (py.thread.pending) py.thread.pending.context = earlier;
  else py.restorePending(earlier);
}

function* display(exception: PyException): Task<void> {
  const { py } = exception;
  const text = yield* settle(py.hooks.formatException?.(exception) ?? describeException(exception));
  yield* writeToStream(py, "stderr", py.str(text.endsWith("\n") ? text : `${text}\n`));
}

/** Writes to `sys.stdout` or `sys.stderr`, whatever the script has made of it. A pending exception stays. */
export function* writeToStream(py: Python, name: "stdout" | "stderr", text: PyStr): Task<void> {
  const pending = py.takePending();
  try {
    yield* callMethod(yield* getAttr(yield* importModule(py, "sys"), name), "write", [text]);
  } catch (error) {
    py.caught(error);
    py.machine.write(name, utf8(text.text));
  }
  py.restorePending(pending);
}

export function* printPending({ py }: Caller): Task<void> {
  const exception = py.takePending();
  if (!exception) return;
  if (!exceptionMatches(exception, py.exceptionType("SystemExit"))) return yield* display(exception);
  const code = yield* getAttr(exception, "code");
  if (code instanceof PyInt || code === py.None)
    return yield* exitFromC(py, code instanceof PyInt ? Number(code.value) : 0);
  yield* writeToStream(py, "stderr", py.str(`${yield* strText(code)}\n`));
  yield* exitFromC(py, 1);
}

function* reportUnraisable(py: Python, object: PyAny | undefined, message?: string): Task<void> {
  const exception = py.takePending();
  if (exception) yield* writeUnraisable(exception, object, message);
}

export const ERRORS: Shims = {
  PyErr_Occurred: leaf([], ({ py }) => py.thread.pending?.type),
  PyErr_Clear: shim([], ({ py }) => void py.takePending()),
  PyErr_ExceptionMatches: leaf(
    [OPTIONAL],
    ({ py: { thread } }, wanted) => thread.pending && wanted && exceptionMatches(thread.pending, wanted),
  ),
  PyErr_GivenExceptionMatches: leaf(
    [OPTIONAL, OPTIONAL],
    (_, given, wanted) => given && wanted && exceptionMatches(given, wanted),
  ),

  PyErr_SetString: shim([OPTIONAL, STRING], raise),
  PyErr_SetObject: shim([OPTIONAL, OPTIONAL], raise),
  PyErr_SetNone: shim([OPTIONAL], raise),
  PyErr_Format: raiseFormatted(REST),
  PyErr_FormatV: raiseFormatted(VA_LIST),
  _PyErr_FormatFromCause: shim([OBJECT, BYTES, REST], function* (caller, type, format, values) {
    const cause = caller.py.takePending();
    const exception = yield* makeException(type, yield* formatText(caller, format, values));
    exception.cause = cause;
    exception.context = cause;
    throw new PyError(exception);
  }),
  _PyErr_SetKeyError: shim([OBJECT], ({ py }, key) => {
    throw py.error("KeyError", key);
  }),
  PyErr_NoMemory: shim([], ({ py }) => {
    throw py.error("MemoryError");
  }),
  PyErr_BadArgument: shim([], ({ py }) => {
    throw badArgument(py);
  }),
  PyErr_BadInternalCall: shim([], ({ py }) => {
    const at = py.machine.here()?.at;
    throw at
      ? py.error("SystemError", `${at.file}:${at.line}: bad argument to internal function`)
      : badInternalCall(py);
  }),
  PyErr_SetFromErrno: shim([OBJECT], raiseFromErrno),
  PyErr_SetFromErrnoWithFilename: shim([OBJECT, OPTIONAL_TEXT], (caller, type, filename) =>
    raiseFromErrno(caller, type, filename === undefined ? undefined : caller.py.str(filename)),
  ),
  PyErr_SetFromErrnoWithFilenameObject: shim([OBJECT, OPTIONAL], raiseFromErrno),
  PyErr_SetFromErrnoWithFilenameObjects: shim([OBJECT, OPTIONAL, OPTIONAL], raiseFromErrno),
  PyErr_SetImportError: shim([OPTIONAL, OPTIONAL, OPTIONAL], (caller, ...values) =>
    raiseImportError(caller, caller.py.exceptionType("ImportError"), ...values),
  ),
  PyErr_SetImportErrorSubclass: shim([OBJECT, OPTIONAL, OPTIONAL, OPTIONAL], raiseImportError),

  PyErr_Fetch: shim([OUTPUT, OUTPUT, OUTPUT], ({ py }, ...outputs) => writeTriple(py.takePending(), ...outputs)),
  PyErr_Restore: shim([OPTIONAL, OPTIONAL, OPTIONAL], function* ({ py }, type, value, traceback) {
    py.takePending();
    if (type) py.restorePending(yield* fromTriple(py, type, value, traceback));
  }),
  PyErr_NormalizeException: shim(
    [REFERENCE, REFERENCE, REFERENCE],
    function* ({ py }, [type, setType], [value, setValue], [traceback, setTraceback]) {
      setTraceback(traceback);
      let exception: PyException | undefined;
      try {
        if (type && isExceptionClass(type)) exception = yield* makeException(type, value);
      } catch (error) {
        exception = py.caught(error);
      }
      setType(exception?.type ?? type);
      setValue(exception ?? value ?? (type && py.None));
    },
  ),
  PyErr_GetRaisedException: shim([], ({ py }) => py.takePending()),
  PyErr_SetRaisedException: shim([OPTIONAL], (caller, object) =>
    caller.py.restorePending(object && assume(caller, object, AN_EXCEPTION)),
  ),
  _PyErr_ChainExceptions: shim([OPTIONAL, OPTIONAL, OPTIONAL], function* ({ py }, type, value, traceback) {
    chainTo(py, type && (yield* fromTriple(py, type, value, traceback)));
  }),
  _PyErr_ChainExceptions1: shim([OPTIONAL], (caller, object) =>
    chainTo(caller.py, object && assume(caller, object, AN_EXCEPTION)),
  ),

  PyErr_GetHandledException: leaf([], ({ py }) => py.thread.handling.at(-1)),
  PyErr_SetHandledException: shim([OPTIONAL], setHandled),
  PyErr_GetExcInfo: leaf([OUTPUT, OUTPUT, OUTPUT], ({ py }, type, value, traceback) => {
    const exception = py.thread.handling.at(-1);
    const nothing = py.minor >= 11 ? py.None : undefined;
    type(exception?.type ?? nothing);
    value(exception);
    traceback(exception?.traceback ?? nothing);
  }),
  PyErr_SetExcInfo: shim([OPTIONAL, OPTIONAL], (caller, _type, value) => setHandled(caller, value)),

  ...named("PyErr_Print PyErr_PrintEx", shim([], printPending)),
  PyErr_Display: shim([VALUE, assumed(AN_EXCEPTION)], (_caller, _type, exception) => display(exception)),
  PyErr_DisplayException: shim([assumed(AN_EXCEPTION)], (_, exception) => display(exception)),
  PyErr_WriteUnraisable: shim([OPTIONAL], ({ py }, object) => reportUnraisable(py, object)),
  _PyErr_WriteUnraisableMsg: shim([OPTIONAL_TEXT, OPTIONAL], ({ py }, message, object) =>
    reportUnraisable(py, object, message),
  ),
  PyErr_FormatUnraisable: shim([VALUE, REST], function* (caller, format, values) {
    const { py } = caller;
    const exception = py.takePending();
    const message = format === 0 ? undefined : yield* formatText(caller, py.memory.readCString(format), values);
    if (exception) yield* writeUnraisable(exception, undefined, message?.text.replace(/^Exception ignored |:$/g, ""));
  }),
  Py_FatalError: leaf([TEXT], (_, message) => {
    throw new Fault("undefined-behaviour", `\`Py_FatalError\` aborts the process: ${message}`);
  }),
};
