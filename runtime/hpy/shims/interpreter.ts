// Imports, compiled code, context variables, and leaving Python execution.
import { Fault, type Task } from "../../machine";
import { callMethod, importModule, newContextVar, type PyAny, PyContextVar, type Python } from "../../objects";
import { OBJECT, OPTIONAL, STRING, VALUE } from "./parameters";
import { leaf, type Shims, shim } from "./shim";

/** In the order of `HPy_SourceKind`. */
const SOURCE_KINDS = ["eval", "exec", "single"];

function contextVar(object: PyAny): PyContextVar {
  if (object instanceof PyContextVar) return object;
  throw object.py.error("TypeError", "an instance of ContextVar was expected");
}

function* callBuiltin(py: Python, name: string, args: readonly PyAny[]): Task<PyAny> {
  return yield* callMethod(yield* importModule(py, "builtins"), name, args);
}

/** The `HPyThreadState` of the running thread. */
function stateOf(py: Python): number {
  return py.machine.thread.id + 1;
}

export const INTERPRETER: Shims = {
  HPyImport_ImportModule: shim([STRING], ({ py }, { text }) => {
    if (text === "") throw py.error("ValueError", "Empty module name");
    return importModule(py, text);
  }),
  HPy_Compile_s: shim([STRING, STRING, VALUE], ({ py }, source, file, kind) => {
    const mode = SOURCE_KINDS[kind];
    if (!mode) throw py.error("SystemError", "invalid source kind");
    return callBuiltin(py, "compile", [source, file, py.str(mode)]);
  }),
  HPy_EvalCode: shim([OBJECT, OBJECT, OPTIONAL], ({ py }, code, globals, locals) =>
    callBuiltin(py, "eval", [code, globals, locals ?? globals]),
  ),

  HPyContextVar_New: shim([STRING, OPTIONAL], (_, name, fallback) => newContextVar(name, fallback)),
  HPyContextVar_Set: shim([OBJECT, OBJECT], (_, variable, value) => contextVar(variable).set(value)),
  HPyContextVar_Get: shim([OBJECT, OPTIONAL, VALUE], ({ hpy, py, name }, variable, fallback, resultAt) => {
    py.memory.writePointer(resultAt, 0);
    const value = contextVar(variable).get(fallback);
    if (value) py.memory.writePointer(resultAt, hpy.handles.open(value, name, 3));
  }),

  HPy_LeavePythonExecution: leaf([], ({ py }) => {
    py.detach();
    return stateOf(py);
  }),
  HPy_ReenterPythonExecution: shim([VALUE], ({ py, name }, state) => {
    if (state === stateOf(py)) return py.attach();
    throw new Fault("attach-imbalance", `\`${name}\` is given a state that this thread did not leave`);
  }),
};
