// The compiler's own functions. Any other `__builtin_name` is the host's `name`, as `__builtin_memcpy` is.
import { encodeFloat } from "../../c/exact";
import type { Host, HostCall, HostFunction, MachineServices } from "../contract";
import { Fault } from "../stop";
import { ATOMIC_BUILTINS } from "./atomics";
import { INTEGER_BUILTINS } from "./integers";

export type Builtin = (machine: MachineServices, call: HostCall) => ReturnType<HostFunction>;

const VA_LIST_BYTES = 24;

const nothing: Builtin = () => undefined;
const infinity: Builtin = () => Number.POSITIVE_INFINITY;
const longInfinity: Builtin = () => encodeFloat(Number.POSITIVE_INFINITY, 16);

const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    ...ATOMIC_BUILTINS,
    ...INTEGER_BUILTINS,
    __builtin_va_end: nothing,
    __builtin_va_copy: ({ memory }, { arguments: [to, from] }) =>
      void memory.copy(Number(to), Number(from), VA_LIST_BYTES),
    __builtin_prefetch: nothing,
    __builtin_ia32_pause: nothing,
    __builtin_inf: infinity,
    __builtin_inff: infinity,
    __builtin_huge_val: infinity,
    __builtin_huge_valf: infinity,
    __builtin_infl: longInfinity,
    __builtin_huge_vall: longInfinity,
    __builtin_unreachable: () => {
      throw new Fault("undefined-behaviour", "Code that is marked as unreachable was reached.");
    },
    __builtin_trap: () => {
      throw new Fault("undefined-behaviour", "`__builtin_trap` kills the process.");
    },
  }),
);

export function compilerBuiltins(machine: MachineServices): Host {
  return {
    function: (name) => {
      const builtin = BUILTINS.get(name);
      return builtin && ((call) => builtin(machine, call));
    },
    variable: () => undefined,
  };
}
