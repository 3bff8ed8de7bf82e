// The standard modules, for the shims whose work is one of their functions.
import type { Task } from "../machine";
import { callMethod, importModule, optionalAttr, type PyAny, PyDict, PyModule, PyStr, type Python } from "../objects";

export function* callIn(py: Python, module: string, name: string, ...args: readonly PyAny[]): Task<PyAny> {
  return yield* callMethod(yield* importModule(py, module), name, args);
}

/** An attribute of `sys`, which the script may have replaced or deleted. */
export function* systemValue(py: Python, name: string): Task<PyAny | undefined> {
  return yield* optionalAttr(yield* importModule(py, "sys"), name);
}

/** A variable that the scenario has put in `os.environ`. */
export function environmentValue(py: Python, name: string): string | undefined {
  const environ = py.modules.getString("os")?.downcast(PyModule)?.dict.getString("environ");
  return environ?.downcast(PyDict)?.getString(name)?.downcast(PyStr)?.text;
}
