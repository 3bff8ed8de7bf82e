import { errnoAddress, errorText } from "../../libc";
import { Fault, type Task } from "../../machine";
import {
  badInternalCall,
  call,
  decodeBytes,
  exceptionMatches,
  makeException,
  type PyAny,
  PyDict,
  type PyStr,
  PyTuple,
  PyType,
  warn,
  writeUnraisable,
} from "../../objects";
import { assume, OBJECT, OPTIONAL, OPTIONAL_TEXT, STRING, VALUE } from "./parameters";
import { type Caller, leaf, type Shims, shim } from "./shim";
import { FILE_SYSTEM } from "./text";

/** Sets an exception in place of any that is set. With no type, none is left. */
export function* raise({ py }: Caller, type: PyAny | undefined, value: PyAny | undefined): Task<void> {
  py.takePending();
  if (type) throw py.raise(yield* makeException(type, value));
}

function raiseErrno(caller: Caller, type: PyAny, filename?: PyAny, second?: PyAny): Task<void> {
  const { py } = caller;
  const errno = py.memory.readInt(errnoAddress(py.machine), 4, true);
  const names = filename ? [filename, ...(second ? [py.int(0), second] : [])] : [];
  return raise(caller, type, py.tuple([py.int(errno), py.str(errno === 0 ? "Error" : errorText(errno)), ...names]));
}

function newExceptionClass({ py }: Caller, { text }: PyStr, doc?: string, base?: PyAny, given?: PyAny): Task<PyAny> {
  const dict = given ?? py.dict();
  if (!(dict instanceof PyDict)) throw badInternalCall(py);
  if (doc !== undefined) dict.setString("__doc__", py.str(doc));
  const dot = text.lastIndexOf(".");
  if (dot < 0) throw py.error("SystemError", "PyErr_NewException: name must be module.class");
  if (!dict.getString("__module__")) dict.setString("__module__", py.str(text.slice(0, dot)));
  const bases = base instanceof PyTuple ? base : py.tuple([base ?? py.exceptionType("Exception")]);
  return call(py.types.type, [py.str(text.slice(dot + 1)), bases, dict]);
}

export const ERRORS: Shims = {
  HPyErr_SetString: shim([OPTIONAL, STRING], raise),
  HPyErr_SetObject: shim([OPTIONAL, OPTIONAL], raise),
  HPyErr_NoMemory: shim([], ({ py }) => {
    throw py.error("MemoryError");
  }),
  HPyErr_SetFromErrno: shim([OBJECT], raiseErrno),
  HPyErr_SetFromErrnoWithFilename: shim([OBJECT, VALUE], (caller, type, name) => {
    const { py } = caller;
    return raiseErrno(
      caller,
      type,
      name === 0 ? undefined : decodeBytes(py, py.memory.readCString(name), ...FILE_SYSTEM),
    );
  }),
  HPyErr_SetFromErrnoWithFilenameObject: shim([OBJECT, OPTIONAL], raiseErrno),
  HPyErr_SetFromErrnoWithFilenameObjects: shim([OBJECT, OPTIONAL, OPTIONAL], raiseErrno),

  HPyErr_Occurred: leaf([], ({ py }) => py.thread.pending !== undefined),
  HPyErr_ExceptionMatches: leaf([OPTIONAL], ({ py }, wanted) => {
    const { pending } = py.thread;
    return pending !== undefined && wanted !== undefined && exceptionMatches(pending, wanted);
  }),
  HPyErr_Clear: shim([], ({ py }) => void py.takePending()),
  HPyErr_WriteUnraisable: shim([OPTIONAL], ({ py }, culprit) => {
    const pending = py.takePending();
    return pending && writeUnraisable(pending, culprit);
  }),
  HPyErr_WarnEx: shim([OPTIONAL, STRING, VALUE], (caller, category, message, level) =>
    warn(caller.py, category ? assume(caller, category, PyType, "type") : "RuntimeWarning", message.text, level),
  ),

  HPyErr_NewException: shim([STRING, OPTIONAL, OPTIONAL], (caller, name, base, dict) =>
    newExceptionClass(caller, name, undefined, base, dict),
  ),
  HPyErr_NewExceptionWithDoc: shim([STRING, OPTIONAL_TEXT, OPTIONAL, OPTIONAL], newExceptionClass),

  HPy_FatalError: shim([OPTIONAL_TEXT], (_, message) => {
    throw new Fault("undefined-behaviour", `\`HPy_FatalError\` aborts the process: ${message}`);
  }),
};
