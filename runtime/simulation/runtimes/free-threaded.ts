// A build with no GIL. The user's C runs in parallel; the interpreter's own steps, which really take locks and use
// atomics, are each indivisible and ordered with one another. So two accesses race only if their C truly overlapped.
import type { Host, HostSections, Machine, RaceDetector, StackEntry, Task } from "../../machine";
import type { Python } from "../../objects";
import { changesCount, DetachedCounts } from "./detached-counts";

export class FreeThreading implements HostSections {
  readonly #counts: DetachedCounts;
  #depth = 0;

  constructor(
    private readonly machine: Machine,
    private readonly py: Python,
    races: RaceDetector,
    /** As under `-X gil=0`: no import turns the GIL on. */
    private readonly forced: boolean,
  ) {
    this.#counts = new DetachedCounts(machine, py, races);
    machine.hostSections = this;
    py.hooks.importedWithGil = (name, at) => this.#importedWithGil(name, at);
  }

  /** The interpreter guards its own accesses. */
  get isInterpreting(): boolean {
    return this.#depth > 0 && this.py.thread.attached;
  }

  enter(): void {
    this.#depth++;
    if (this.py.thread.attached) this.machine.observer?.acquire(this.py.threads);
  }

  leave(): void {
    this.#depth--;
    if (this.py.thread.attached) this.machine.observer?.release(this.py.threads);
  }

  /** Makes each of a host's functions a step of the interpreter. */
  guard(host: Host): Host {
    return {
      variable: (name) => host.variable(name),
      function: (name) => {
        const implementation = host.function(name);
        if (!implementation) return undefined;
        const counts = changesCount(name) ? this.#counts : undefined;
        return (call) => {
          this.enter();
          try {
            const isUnguarded = counts && !this.py.thread.attached && !this.py.threads.hasGil;
            return (isUnguarded ? counts.change(call) : undefined) ?? implementation(call);
          } finally {
            this.leave();
            this.machine.giveWay();
          }
        };
      },
    };
  }

  *#importedWithGil(name: string, at: StackEntry | undefined): Task<void> {
    const { machine, py, forced } = this;
    const outcome = forced ? "a real import turns the GIL on; this run keeps it off" : "importing it turns the GIL on";
    const message = `\`${name}\` does not declare \`Py_MOD_GIL_NOT_USED\`, so ${outcome}`;
    machine.report({ rule: "gil-not-declared", severity: "info", message, at });
    if (forced) return;
    yield* py.threads.enableGil();
    machine.hostSections = undefined;
  }
}
