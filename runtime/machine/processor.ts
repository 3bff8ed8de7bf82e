import { VariadicLists } from "./bytecode/variadic";
import type { Host, MachineServices } from "./contract";
import { FunctionTable } from "./functions";
import type { Limits } from "./limits";
import { Linker } from "./link/linker";
import { CheckedMemory } from "./memory";
import type { Probe } from "./probe";
import { Scheduler, type SchedulerHooks } from "./scheduler";

/** The parts of a machine that running C needs. */
export class Processor {
  readonly memory: CheckedMemory;
  readonly scheduler: Scheduler;
  readonly functions: FunctionTable;
  readonly linker: Linker;
  readonly variadicLists: VariadicLists;
  /** Whether each statement reports its line. */
  readonly tracesLines: boolean;
  /** Only the functions that are compiled after it is set report to it. */
  probe: Probe | undefined = undefined;

  constructor(
    seed: number,
    limits: Limits,
    builtins: Host,
    onLine: SchedulerHooks["onLine"],
    readonly report: MachineServices["report"],
  ) {
    this.memory = new CheckedMemory(limits.memoryBytes, () => this.scheduler.current.here());
    this.functions = new FunctionTable(this.memory);
    this.scheduler = new Scheduler(seed, limits, {
      call: (thread, target, values) => this.functions.callee(target).callFromHost(thread, values),
      onLine,
    });
    this.linker = new Linker(this, builtins);
    this.variadicLists = new VariadicLists(this.memory);
    this.tracesLines = onLine !== undefined;
  }
}
