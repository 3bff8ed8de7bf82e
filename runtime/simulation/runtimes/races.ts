import type { HpyRuntime } from "../../hpy";
import { type Allocation, type Machine, RaceDetector } from "../../machine";
import { PyModule, PyType, type Python } from "../../objects";

/** The detector starts with the second thread: all that was done until then happens before whatever follows. */
export function detectRaces(machine: Machine, hpy: HpyRuntime): RaceDetector {
  const detector = new RaceDetector(machine, {
    watches: (allocation) => isUsers(hpy.py, allocation),
    runningDestroy: () => {
      const call = hpy.calls.current;
      return call?.kind === "destroy" ? call.name : undefined;
    },
  });
  machine.observeThreads(detector);
  return detector;
}

function isUsers(py: Python, { kind, base }: Allocation): boolean {
  if (kind === "runtime")
    return py.modules.values().some((module) => module instanceof PyModule && module.state === base);
  return !(py.heap.find(base) instanceof PyType);
}
