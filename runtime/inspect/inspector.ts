import { type RecordDefinition, type TranslationUnit, VOID_POINTER } from "../c";
import type { HpyRuntime } from "../hpy";
import { type Address, type Machine, Stop } from "../machine";
import { type PyAny, type Python, reprFloat } from "../objects";
import { reprText } from "../objects/builtins/pure/repr";
import { unitsOf } from "../objects/builtins/pure/units";
import type { Holder } from "../report";
import type { Run } from "../simulation";
import { datumAt } from "./c-data";
import { showC } from "./c-values";
import { integerText, showObject } from "./objects";
import { Structs } from "./structs";
import { type Computed, objectValue, Refusal, type Shown, type Value } from "./value";

/** Reads a run that stands still. Nothing that it does shows in the run: not in a count, the trace or the schedule. */
export class Inspector {
  readonly machine: Machine;
  readonly memory: Machine["memory"];
  readonly py: Python;
  readonly hpy: HpyRuntime;
  readonly structs: Structs;

  constructor(
    readonly run: Run,
    readonly units: readonly TranslationUnit[],
  ) {
    this.machine = run.machine;
    this.memory = run.machine.memory;
    this.py = run.py;
    this.hpy = run.hpy;
    this.structs = new Structs(run.hpy, units);
  }

  /** All reading goes inside this, or the race detector would take it for the running thread's. */
  unobserved<T>(read: () => T): T {
    const { memory } = this;
    const { scheduler } = this.machine;
    const [observer, fuel] = [memory.observer, scheduler.fuel];
    memory.observer = undefined;
    try {
      return read();
    } finally {
      memory.observer = observer;
      scheduler.fuel = fuel;
    }
  }

  /** Broken data is what a debugger is for, so a value that cannot be read says why. */
  show(value: Value, depth: number = 0): Shown {
    try {
      switch (value.kind) {
        case "c":
          return showC(this, value, depth);
        case "object":
          return this.showObject(value.object, depth);
        case "computed":
          return showComputed(value.value);
        case "shown":
          return value.shown;
      }
    } catch (error) {
      return { text: depth > 0 ? "?" : `cannot be read: ${reasonOf(error)}`, type: "" };
    }
  }

  /** Its text, as a piece of another value's. */
  brief(value: Value, depth: number): string {
    return this.show(value, depth).text;
  }

  showObject(object: PyAny, depth: number, seenAs?: RecordDefinition): Shown {
    return showObject(this, object, depth, seenAs);
  }

  /** A `PyObject *` in memory, which C may have left null or dangling. */
  objectPointerAt(address: Address): Value {
    const { memory, py } = this;
    const object = memory.isInitialised(address, 8) ? py.heap.find(memory.readPointer(address)) : undefined;
    return object ? objectValue(object) : datumAt(VOID_POINTER, address);
  }

  /** One entry for each way in which it is held. */
  ownersOf(object: PyAny): Pick<Holder, "label" | "at">[] {
    return this.run.census
      .holdersOf(object)
      .map(({ label, at, times }) => ({ label: times ? `${label} (${times} times)` : label, at }));
  }
}

/** Why a value could not be read. Any other error is a defect, and is thrown on. */
export function reasonOf(error: unknown): string {
  if (error instanceof Stop || error instanceof Refusal) return error.message;
  throw error;
}

function showComputed(value: Computed): Shown {
  switch (typeof value) {
    case "bigint":
      return { text: integerText(value), type: "int" };
    case "number":
      return { text: reprFloat(value), type: "float" };
    case "string":
      return { text: reprText(unitsOf(value)), type: "str" };
    default:
      return { text: value ? "True" : "False", type: "bool" };
  }
}
