// The end of the process.
import { runExitFunctions } from "../libc";
import { callPointer, Exit, type Task } from "../machine";
import type { Python } from "../objects";
import { CapiState } from "./state";

/** Ends the run as `Python.finish` does, with what C adds: the API's own references, `Py_AtExit` and `atexit`. */
export function* finishWithCapi(py: Python, audit: boolean = true): Task<void> {
  const state = CapiState.of(py);
  state.finalizing = true;
  yield* py.scope(() => state.dropKept());
  yield* py.finish(audit);
  for (const target of state.exitFunctions.splice(0).reverse()) yield* callPointer(target);
  yield* runExitFunctions(py.machine);
}

/** `Py_Exit`. The calls that led to it never return, so what they hold is no leak, and none is looked for. */
export function* exitFromC(py: Python, status: number): Task<never> {
  if (py.hooks.shutDown) yield* py.hooks.shutDown();
  yield* finishWithCapi(py, false);
  throw new Exit(status & 255);
}
