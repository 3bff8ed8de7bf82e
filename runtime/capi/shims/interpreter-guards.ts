// Views and guards of the one interpreter, and attaching through them. Each is a block that C must give back.
import type { Address, Task } from "../../machine";
import { type Parameter, POINTER } from "../parameters";
import { type Caller, leaf, named, type Shims, shim } from "../shim";

const open = ({ py, name }: Caller, kind: string): Address =>
  py.memory.allocate(1, "raw", `the \`${kind}\` from \`${name}\``, true);

/** Reading it faults if it has been closed. */
const OPEN: Parameter<Address> = (caller, call, index) => {
  const handle = POINTER(caller, call, index);
  caller.py.memory.peekBytes(handle, 1);
  return handle;
};

/** The token's byte says whether the thread was attached before. */
function* ensure(caller: Caller): Task<Address> {
  const { py } = caller;
  const token = open(caller, "PyThreadStateToken");
  py.memory.writeInt(token, 1, Number(py.thread.attached));
  if (!py.thread.attached) yield* py.attach();
  return token;
}

export const INTERPRETER_GUARDS: Shims = {
  ...named(
    "PyInterpreterView_FromCurrent PyInterpreterView_FromMain",
    leaf([], (caller) => open(caller, "PyInterpreterView")),
  ),
  PyInterpreterGuard_FromCurrent: shim([], (caller) => {
    if (!caller.state.finalizing) return open(caller, "PyInterpreterGuard");
    throw caller.py.error("PythonFinalizationError", "cannot acquire finalization guard anymore");
  }),
  PyInterpreterGuard_FromView: leaf([OPEN], (caller) => !caller.state.finalizing && open(caller, "PyInterpreterGuard")),
  ...named(
    "PyInterpreterView_Close PyInterpreterGuard_Close",
    leaf([OPEN], ({ py }, handle) => py.memory.free(handle)),
  ),
  PyThreadState_Ensure: leaf([OPEN], ensure),
  PyThreadState_EnsureFromView: leaf([OPEN], (caller) => !caller.state.finalizing && ensure(caller)),
  PyThreadState_Release: leaf([OPEN], ({ py }, token) => {
    if (py.memory.readInt(token, 1, false) === 0) py.detach();
    py.memory.free(token);
  }),
};
