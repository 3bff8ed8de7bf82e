// Without a GIL, a count that is changed while detached does no harm at once. It races with the collector, which
// stops only attached threads, so the run goes on to let that be seen.
import type { Address, HostCall, HostFunction, Machine, RaceDetector, Task } from "../../machine";
import { BIASED_FIELDS, BiasedHeader, decrefFromC, increfFromC, type PyAny, type Python } from "../../objects";

const RETAINS = /^(Py_X?INCREF|Py_IncRef|Py_X?NewRef)$/;
const RELEASES = /^(Py_X?DECREF|Py_DecRef)$/;

export function changesCount(name: string): boolean {
  return RETAINS.test(name) || RELEASES.test(name);
}

export class DetachedCounts {
  constructor(
    private readonly machine: Machine,
    private readonly py: Python,
    private readonly races: RaceDetector,
  ) {
    py.collector.onCounting = (objects) => this.#collectorReads(objects);
  }

  /** Undefined if the call cannot be made while detached, since it would free its object or has none. */
  change({ name, arguments: values }: HostCall): ReturnType<HostFunction> | undefined {
    const { py, machine } = this;
    const address = Number(values[0]);
    const object = py.heap.find(address);
    const allocation = py.memory.allocationAt(address);
    const retains = RETAINS.test(name);
    if (!(object?.header instanceof BiasedHeader) || !allocation || (!retains && object.refcount <= 1))
      return undefined;
    const message = `\`${name}\` is called while the thread is detached`;
    machine.report({ rule: "detached-call", message, related: py.heap.story(address) });
    if (object.immortal) return address;
    const { local, shared, end } = BIASED_FIELDS;
    const [from, to] = object.header.isOwned ? [local, shared] : [shared, end];
    if (machine.observer) this.races.accessCount(allocation, address - allocation.base + from, to - from, "c");
    if (!retains) return this.#release(address);
    increfFromC(py, address);
    return address;
  }

  *#release(address: Address): Task<undefined> {
    yield* decrefFromC(this.py, address);
    return undefined;
  }

  #collectorReads(objects: readonly PyAny[]): void {
    const { py, machine } = this;
    // A thread of C's own may touch a count without ever having attached.
    const attached = new Set([...py.threads.all()].flatMap(({ attached, thread }) => (attached ? [thread] : [])));
    if (!machine.scheduler.threads.some((thread) => !attached.has(thread) && thread.here()?.language !== "python"))
      return;
    const { local, end } = BIASED_FIELDS;
    for (const { address } of objects) {
      const allocation = py.memory.allocationAt(address);
      if (allocation) this.races.accessCount(allocation, address - allocation.base + local, end - local, "collector");
    }
  }
}
