// The script's frames and code, as far as Python itself can see them.
import { Fault, type Task, Unsupported } from "../../machine";
import {
  badInternalCall,
  callMethod,
  currentFrame,
  getAttr,
  newException,
  type PyAny,
  PyBuiltinFunction,
  PyInt,
  PyMethod,
  settle,
  strText,
} from "../../objects";
import { OBJECT, OPTIONAL, type Parameter } from "../parameters";
import { type Caller, family, leaf, named, type Shims, shim } from "../shim";

const FRAME: Parameter<PyAny> = (caller, call, index) => {
  const frame = OBJECT(caller, call, index);
  if (frame.type.definition?.name === "frame") return frame;
  throw new Fault(
    "unchecked-downcast",
    `\`${caller.name}\` needs a frame, and is given an object of type \`${frame.typeName}\``,
  );
};

function isFunction(object: PyAny): boolean {
  return object instanceof PyBuiltinFunction || object.type.definition?.name === "function";
}

/** The frames are those of a stand-in exception's report, without the last line, which names its class. */
function* printTraceback({ py }: Caller, traceback: PyAny, file: PyAny | undefined): Task<void> {
  if (traceback.type.definition?.name !== "traceback") throw badInternalCall(py);
  if (!file) throw py.error("SystemError", "null file for PyFile_WriteString");
  const standIn = newException(py, "Exception", []);
  standIn.traceback = traceback;
  const report = yield* settle(py.hooks.formatException?.(standIn) ?? "");
  yield* callMethod(file, "write", [py.str(report.replace(/Exception\n$/, ""))]);
}

const PARTS = { Code: "f_code", Back: "f_back", Globals: "f_globals", Locals: "f_locals" };

export const FRAMES: Shims = {
  ...named(
    "PyEval_GetFrame PyThreadState_GetFrame",
    shim([], ({ py }) => currentFrame(py)),
  ),
  PyEval_GetFuncName: shim([OBJECT], function* ({ py }, callable) {
    const func = callable instanceof PyMethod ? callable.func.value : callable;
    if (!isFunction(func)) return func.type.pointerField("tp_name");
    return py.cString(yield* strText(yield* getAttr(func, "__name__")));
  }),
  PyEval_GetFuncDesc: leaf([OBJECT], ({ py }, callable) =>
    py.cString(callable instanceof PyMethod || isFunction(callable) ? "()" : " object"),
  ),
  PyEval_GetFrameLocals: shim([], function* (caller) {
    const frame = yield* currentFrame(caller.py);
    if (!frame) throw caller.py.error("SystemError", "frame does not exist");
    return yield* getAttr(frame, "f_locals");
  }),
  ...family("PyFrame_Get*", PARTS, (attribute) =>
    shim([FRAME], function* ({ py }, frame) {
      const part = yield* getAttr(frame, attribute);
      return part === py.None ? undefined : part;
    }),
  ),
  PyTraceBack_Here: shim([FRAME], ({ py, name }, frame) => {
    const { pending } = py.thread;
    if (!pending || !py.hooks.extendTraceback)
      throw new Unsupported(`\`${name}\` with no exception set is not modelled`);
    py.hooks.extendTraceback(pending, frame);
  }),
  PyTraceBack_Print: shim(
    [OPTIONAL, OPTIONAL],
    (caller, traceback, file) => traceback && printTraceback(caller, traceback, file),
  ),
  PyFrame_GetLineNumber: shim([FRAME], function* (_, frame) {
    return (yield* getAttr(frame, "f_lineno")).downcast(PyInt)?.value;
  }),
};
