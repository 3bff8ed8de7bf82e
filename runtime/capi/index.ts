// The C API, as a host for the machine.
import type { TranslationUnit } from "../c";
import { type Address, callPointer, type Host, type HostFunction, type Task } from "../machine";
import { type Python, runtimeFunction } from "../objects";
import { bind } from "./shim";
import { SHIMS } from "./shims";
import { CapiState } from "./state";
import { variableAddress } from "./variables";

export { loadCModule } from "./modules";
export { CAPI_NAMES } from "./shims";

export function capiHost(py: Python, units: readonly TranslationUnit[] = []): Host {
  const state = CapiState.of(py);
  const variables = new Map<string, Address | undefined>();
  state.units = units;
  return {
    function(name): HostFunction | undefined {
      const shim = SHIMS.get(name);
      return shim ? bind(state, name, shim) : runtimeFunction(py, name);
    },
    variable(name) {
      if (!variables.has(name)) variables.set(name, variableAddress(py, name));
      return variables.get(name);
    },
  };
}

/** Ends the run as `Python.finish` does, with what the C API adds: its own references, and `Py_AtExit`. */
export function* finishWithCapi(py: Python): Task<void> {
  const state = CapiState.of(py);
  state.finalizing = true;
  yield* py.scope(() => state.dropKept());
  yield* py.finish();
  for (const target of state.exitFunctions.reverse()) yield* callPointer(target);
}
