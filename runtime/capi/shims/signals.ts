// Signals, which only the process itself can send.
import { Signals } from "../../machine/signals";
import { SIGINT } from "../../objects";
import { VALUE } from "../parameters";
import { leaf, type Shims, shim } from "../shim";
import { sameAsLibc } from "./system";

export const SIGNALS: Shims = {
  PyErr_CheckSignals: shim([], ({ py }) => py.signals.check()),
  PyErr_SetInterrupt: leaf([], ({ py }) => py.signals.trip(SIGINT)),
  PyErr_SetInterruptEx: leaf([VALUE], ({ py }, signal) => (Signals.exists(signal) ? py.signals.trip(signal) : -1)),
  PyOS_InterruptOccurred: leaf([], ({ py }) => py.signals.take(SIGINT)),
  PyOS_getsig: leaf([VALUE], ({ py }, signal) =>
    Signals.exists(signal) ? Signals.of(py.machine).handler(signal) : -1,
  ),
  PyOS_setsig: sameAsLibc("signal"),
};
