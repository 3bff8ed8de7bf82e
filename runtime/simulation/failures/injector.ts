// Stands between the user's C and every built-in function. It lists the calls that could fail, or makes one of them fail.

import type { ApiFacts } from "../../api";
import { subjectOf } from "../../api";
import type { HpyRuntime } from "../../hpy";
import { errnoAddress } from "../../libc";
import type { CValue, HostCall, HostFunction, StackEntry, Task } from "../../machine";
import { boundary, fromC, isTask, type PyAny } from "../../objects";
import { type FailureKind, type Fallible, fallible } from "./fallible";

const ENOMEM = 12;
const MINUS_ONE: readonly ApiFacts["error"][] = ["minus-one", "ambiguous-minus-one", "nonzero"];
/** They consume what their facts cannot name (an `N` unit, a builder's items), so they run and their result is dropped. */
const CONSUMES = /BuildValue|Builder_Build$|Writer_Finish|^_?PyObject_Call(Function|Method)(_SizeT)?$/;
/** How many callers tell one calling context from another. It bounds what recursion adds. */
const CONTEXT_DEPTH = 4;

/** The first call that could have failed, of those from one place with the same C callers. */
export interface FailurePoint {
  /** Its place among the run's fallible calls. A run is deterministic, so another run can find it again. */
  readonly ordinal: number;
  /** Equal for the same site and context, in any run. */
  readonly key: string;
  readonly name: string;
  readonly kind: FailureKind;
  /** Innermost first. */
  readonly stack: readonly StackEntry[];
}

export class FailureInjector {
  readonly points = new Map<string, FailurePoint>();
  #calls = 0;

  /** Without a `target`, it only lists. The runtime is asked for late, as the machine is made before it. */
  constructor(
    private readonly runtime: () => HpyRuntime,
    private readonly target: number | undefined,
  ) {}

  intercept(name: string, implementation: HostFunction): HostFunction {
    // Every slot of every built-in type comes here, and C calls few of them.
    let known: { readonly way: Fallible | undefined } | undefined;
    return (call) => {
      known ??= { way: fallible(name) };
      const { way } = known;
      if (!way) return implementation(call);
      const ordinal = this.#calls++;
      if (this.target === undefined) return this.#observe(way, ordinal, call, implementation);
      return ordinal === this.target ? this.#fail(way, call, implementation) : implementation(call);
    };
  }

  #observe(way: Fallible, ordinal: number, call: HostCall, implementation: HostFunction): ReturnType<HostFunction> {
    const { facts, kind } = way;
    const stack = this.runtime().py.machine.stack();
    const key = [facts.name, ...contextOf(stack)].join(" ");
    if (stack[0]?.language !== "c" || this.points.has(key) || !this.#applies(way, call)) return implementation(call);
    const note = (result: CValue | undefined): CValue | undefined => {
      if (this.#couldHaveFailed(way, result) && !this.points.has(key))
        this.points.set(key, { ordinal, key, name: facts.name, kind, stack });
      return result;
    };
    function* later(task: Task<CValue | undefined>): Task<CValue | undefined> {
      return note(yield* task);
    }
    const result = implementation(call);
    return isTask(result) ? later(result) : note(result);
  }

  #applies({ facts, appliesTo }: Fallible, call: HostCall): boolean {
    const values = call.arguments.slice(subjectOf(facts));
    return appliesTo?.({ values, object: (index) => this.#objectOf(facts, values[index]) }) ?? true;
  }

  /** A call that failed by itself has shown its error path already. */
  #couldHaveFailed({ facts, needsNewResult }: Fallible, result: CValue | undefined): boolean {
    if (Number(result) === errorValueOf(facts)) return false;
    if (!needsNewResult) return true;
    const object = this.#objectOf(facts, result);
    return object !== undefined && object.refcount - object.py.timesHeld(object) === 1;
  }

  #objectOf({ family }: ApiFacts, value: CValue | undefined): PyAny | undefined {
    const { handles, py } = this.runtime();
    return family === "hpy" ? handles.optional(Number(value)) : py.heap.find(Number(value));
  }

  *#fail({ facts, kind }: Fallible, call: HostCall, implementation: HostFunction): Task<CValue> {
    const { py, handles, calls } = this.runtime();
    const value = errorValueOf(facts);
    const argument = (index: number): number => Number(call.arguments[index]);
    if (kind === "allocation") py.memory.writeInt(errnoAddress(py.machine), 4, ENOMEM);
    if (facts.name === "PyMem_Resize") py.memory.writePointer(argument(0), 0);
    if (facts.error === "silent-null") return value;

    const consumes = CONSUMES.test(facts.name);
    const started = consumes ? implementation(call) : undefined;
    const made = Number((isTask(started) ? yield* started : started) ?? 0);
    if (facts.family === "hpy" && calls.current) calls.current.failure = { name: facts.name, at: py.machine.here() };
    return yield* boundary(py, value, () => {
      const outputs = facts.outputs.map((output) => output.argument);
      if (made !== 0 && facts.family === "hpy") handles.take(made, facts.name);
      else if (made !== 0) fromC(py, made);
      for (const index of consumes ? [] : facts.steals) {
        const stolen = outputs.includes(index) ? py.memory.readPointer(argument(index)) : argument(index);
        if (stolen !== 0) fromC(py, stolen);
      }
      for (const index of outputs) if (argument(index) !== 0) py.memory.writePointer(argument(index), 0);
      throw kind === "allocation" ? py.error("MemoryError") : py.error("RuntimeError", "the call was made to fail");
    });
  }
}

function errorValueOf({ error }: ApiFacts): number {
  return MINUS_ONE.includes(error) ? -1 : 0;
}

function contextOf(stack: readonly StackEntry[]): string[] {
  const inner = stack.slice(0, 1 + CONTEXT_DEPTH);
  const python = inner.findIndex(({ language }) => language !== "c");
  return inner.slice(0, python < 0 ? undefined : python).map(({ at }) => `${at.file}:${at.line}:${at.column}`);
}
