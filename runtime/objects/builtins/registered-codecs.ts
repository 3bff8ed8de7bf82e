// A codec or an error handler that is not built in may have been registered with the module `codecs`.
import type { Task } from "../../machine";
import { callMethod, type PyAny, type Python } from "../core";

/** Tries the built-in codecs; if a name is unknown to them, lets `codecs` do the work. */
export function* orRegistered<T extends PyAny>(
  py: Python,
  direction: "encode" | "decode",
  [encoding = "utf-8", errors = "strict"]: readonly (string | undefined)[],
  builtIn: () => T,
  input: () => PyAny,
): Task<T> {
  try {
    return builtIn();
  } catch (error) {
    const codecs = py.modules.getString("codecs");
    if (!codecs) throw error;
    py.caught(error, "LookupError");
    // It has checked the type of what it returns.
    const result: PyAny = yield* callMethod(codecs, `_${direction}_text`, [input(), py.str(encoding), py.str(errors)]);
    return result as T;
  }
}
