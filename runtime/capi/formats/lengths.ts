import type { Task } from "../../machine";
import { type FormatArguments, warn } from "../../objects";
import type { Caller } from "../shim";

/** The size of the length that goes with a `#` unit. Before 3.13 it depends on `PY_SSIZE_T_CLEAN`. */
export function lengthSize({ py, state, name }: Caller): 4 | 8 {
  return py.minor >= 13 || name.endsWith("_SizeT") || state.callerDefines("PY_SSIZE_T_CLEAN") ? 8 : 4;
}

/** An `int` length is deprecated in 3.9, and refused from 3.10. */
export function* refuseIntLength({ py }: Caller, values: FormatArguments): Task<void> {
  values.mismatch("a `#` unit is used without `PY_SSIZE_T_CLEAN`");
  if (py.minor >= 10) throw py.error("SystemError", "PY_SSIZE_T_CLEAN macro must be defined for '#' formats");
  yield* warn(py, "DeprecationWarning", "PY_SSIZE_T_CLEAN will be required for '#' formats");
}
