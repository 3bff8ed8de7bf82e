// The C API, as a host for the machine.
import type { TranslationUnit } from "../c";
import { inheritEnvironment } from "../libc";
import type { Address, Host, HostFunction } from "../machine";
import { type Python, runtimeFunction } from "../objects";
import { fieldReader } from "./fields";
import { environmentValue } from "./library";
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
  inheritEnvironment(py.machine, (name) => environmentValue(py, name));
  return {
    function(name): HostFunction | undefined {
      const shim = SHIMS.get(name);
      return shim ? bind(state, name, shim) : (runtimeFunction(py, name) ?? fieldReader(state, name));
    },
    variable(name) {
      if (!variables.has(name)) variables.set(name, variableAddress(py, name));
      return variables.get(name);
    },
  };
}
