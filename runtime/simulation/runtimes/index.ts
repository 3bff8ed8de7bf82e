import { isFreeThreaded, type RuntimeName } from "../../api";
import type { HpyRuntime } from "../../hpy";
import { type Allocation, type Host, type Machine, RaceDetector, type Task } from "../../machine";
import { PyModule, PyType, type Python } from "../../objects";
import { FreeThreading } from "./free-threaded";
import { MovingGc } from "./moving-gc";

/** What differs between the runtimes, installed in one run's layers. All of them look for races. */
export class Runtime {
  readonly #movingGc: MovingGc | undefined;
  readonly #freeThreading: FreeThreading | undefined;

  constructor(name: RuntimeName, machine: Machine, hpy: HpyRuntime) {
    const { py } = hpy;
    const races = new RaceDetector(machine, {
      watches: (allocation) => isUsers(py, allocation),
      isExempt: () => this.#freeThreading?.isInterpreting ?? false,
      runningDestroy: () => {
        const call = hpy.calls.current;
        return call?.kind === "destroy" ? call.name : undefined;
      },
    });
    machine.observeThreads(races);
    if (isFreeThreaded(py.version))
      this.#freeThreading = new FreeThreading(machine, py, races, name === "free-threaded");
    if (name === "moving-gc") this.#movingGc = new MovingGc(machine, hpy, races);
  }

  /** The hosts of the C API and of HPy, as this runtime calls them. */
  interpreterHosts(...hosts: readonly Host[]): Host[] {
    return hosts.map((host) => this.#freeThreading?.guard(host) ?? host);
  }

  /** Runs what was put off, once the interpreter has shut down. */
  *finish(): Task<void> {
    if (this.#movingGc) yield* this.#movingGc.finish();
  }
}

function isUsers(py: Python, { kind, base }: Allocation): boolean {
  if (kind !== "runtime") return !(py.heap.find(base) instanceof PyType);
  return py.modules.values().some((module) => module instanceof PyModule && module.state === base);
}
