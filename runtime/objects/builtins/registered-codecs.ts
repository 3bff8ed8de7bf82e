// A codec or an error handler that is not built in may have been registered with the module `codecs`.
import type { Task } from "../../machine";
import { callMethod, importModule, type PyAny, type Python } from "../core";

/** The standard codecs that `codecs` itself supplies. */
const IN_THE_MODULE = /^((raw[-_])?unicode[-_]escape|cp1252|windows[-_]1252)$/i;

/** Tries the built-in codecs; if a name is unknown to them, lets `codecs` do the work. */
export function* orRegistered<T extends PyAny>(
  py: Python,
  direction: "encode" | "decode",
  [encoding = "utf-8", errors = "strict"]: readonly (string | undefined)[],
  builtIn: () => T,
  input: () => PyAny,
): Task<T> {
  if (!IN_THE_MODULE.test(encoding)) {
    try {
      return builtIn();
    } catch (error) {
      if (!py.modules.getString("codecs")) throw error;
      py.caught(error, "LookupError");
    }
  }
  const codecs = yield* importModule(py, "codecs");
  const result: PyAny = yield* callMethod(codecs, `_${direction}_text`, [input(), py.str(encoding), py.str(errors)]);
  // It has checked the type of what it returns.
  return result as T;
}
