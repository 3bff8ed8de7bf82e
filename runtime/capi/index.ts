// The C API, as a host for the machine.
import type { TranslationUnit } from "../c";
import type { Address, Host, HostFunction } from "../machine";
import { type Python, runtimeFunction } from "../objects";
import { bind } from "./shim";
import { SHIMS } from "./shims";
import { exportDateTime } from "./shims/datetime";
import { CapiState } from "./state";
import { variableAddress } from "./variables";

export { finishWithCapi } from "./exit";
export { loadCModule } from "./modules";
export { CAPI_NAMES } from "./shims";

export function capiHost(py: Python, units: readonly TranslationUnit[] = []): Host {
  const state = CapiState.of(py);
  const variables = new Map<string, Address | undefined>();
  state.units = units;
  py.hooks.loaded = (name, module) => (name === "datetime" ? exportDateTime(module) : undefined);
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
