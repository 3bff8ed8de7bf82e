// Calls from the interpreter into an extension's HPy functions, and what must hold when they return.

import { type Address, type CValue, callPointer, Fault, type StackEntry, type Task } from "../machine";
import {
  type Bound,
  nameOf,
  PyAny,
  type PyError,
  type PyException,
  type Python,
  pendingError,
  siteOf,
} from "../objects";
import type { HpyRuntime } from "./runtime";
import { an, notes } from "./wording";

/** An object or its absence becomes a handle; a list of them, a pointer to handles. */
export type Passed = PyAny | undefined | readonly PyAny[] | number | bigint;

/** `traverse`, `destroy` and `destructor` are given no context. */
export type CallKind = "function" | "import" | "finalize" | "traverse" | "destroy" | "destructor";

const HANDLE_SIZE = 8;

/** One activation of an HPy function. */
export class Call {
  ended = false;
  returnedAt: StackEntry | undefined = undefined;
  context: Address | undefined = undefined;
  /** What `visit` does, in a traverse. */
  visit: ((field: Address) => Task<void> | undefined) | undefined = undefined;
  /** The last API function that failed, to explain a null handle. */
  failure: { readonly name: string; readonly at: StackEntry | undefined } | undefined = undefined;
  readonly pendingAtEntry: PyException | undefined;

  constructor(
    private readonly py: Python,
    readonly target: Address,
    readonly kind: CallKind,
    readonly caller: Call | undefined,
  ) {
    this.pendingAtEntry = py.thread.pending;
  }

  get name(): string {
    return nameOf(this.py, this.target);
  }

  get definition(): StackEntry | undefined {
    return siteOf(this.py, this.target);
  }

  get duringImport(): boolean {
    return this.kind === "import";
  }

  parameterName(index: number): string | undefined {
    return this.py.machine.functionAt(this.target)?.type?.parameters[index]?.name?.text;
  }
}

export class Calls {
  readonly #current = new Map<unknown, Call | undefined>();
  /** The call that each context was last given to. */
  readonly #givenTo = new Map<Address, Call>();

  constructor(private readonly hpy: HpyRuntime) {}

  /** The innermost on this thread. */
  get current(): Call | undefined {
    return this.#current.get(this.hpy.py.machine.thread);
  }

  /** For a function that returns a new handle, or `HPy_NULL` with an exception. */
  forObject(target: Address, passed: readonly Passed[]): Task<Bound> {
    return this.run(target, passed, "function", (result, call) => {
      const value = Number(result);
      if (value === 0) throw this.failure(call);
      const object = this.hpy.handles.take(value, call.name);
      this.checkSuccess(call);
      return object;
    });
  }

  /** For a function whose result is negative, or just -1, when it fails. */
  forInteger(target: Address, passed: readonly Passed[], failure: "negative" | "minus-one" = "negative"): Task<bigint> {
    return this.run(target, passed, "function", (result, call) => {
      if (failure === "negative" ? result < 0n : result === -1n) throw this.failure(call);
      this.checkSuccess(call);
      return result;
    });
  }

  /** `finish` runs at the line that returned, while the argument handles are still open. */
  *run<T>(
    target: Address,
    passed: readonly Passed[],
    kind: CallKind,
    finish: (result: bigint, call: Call) => T,
  ): Task<T> {
    const { py, contexts, handles } = this.hpy;
    const call = this.#enter(target, kind);
    const context = contexts.acquire();
    call.context = context;
    this.#givenTo.set(context, call);
    const lent: number[] = [];
    const arrays: Address[] = [];
    const values = passed.map((value, index) => this.#encode(value, call, index + 1, lent, arrays));
    const result = yield* callPointer(target, context, ...values);
    const returnedAt = py.machine.lastReturn ?? call.definition;
    call.returnedAt = returnedAt;
    if (returnedAt) py.machine.pushFrame({ describe: () => returnedAt });
    let stopped = false;
    try {
      if (!py.thread.attached) {
        throw new Fault("attach-imbalance", `\`${call.name}\` returns without calling \`HPy_ReenterPythonExecution\``);
      }
      return finish(typeof result === "bigint" ? result : BigInt(Math.trunc(Number(result ?? 0))), call);
    } catch (error) {
      stopped = error instanceof Error;
      throw error;
    } finally {
      // A fault keeps the frame, which gives its line.
      if (!stopped) {
        for (const handle of lent) handles.expire(handle);
        for (const array of arrays) py.memory.free(array);
        if (returnedAt) py.machine.popFrame();
        // The context of an import is the one most often saved, so it is never used again.
        if (kind !== "import") contexts.release(context);
        this.#leave(call);
      }
    }
  }

  /** For the functions that are given no context and no handles. */
  *withoutContext(target: Address, values: readonly CValue[], kind: CallKind, visit?: Call["visit"]): Task<void> {
    const call = this.#enter(target, kind);
    call.visit = visit;
    yield* callPointer(target, ...values);
    this.#leave(call);
  }

  /** The exception that a function's error value promises. `unexplained` is the text of the `SystemError` if there is none. */
  failure(call: Call, unexplained?: string): PyError {
    const { py } = this.hpy;
    const error = pendingError(py, call.name);
    if (error.unexplained && unexplained) {
      error.unexplained = false;
      error.exception.args = py.tuple([py.str(unexplained)]);
    }
    return error;
  }

  /** A function that says it succeeded must not leave an exception of its own. */
  checkSuccess(call: Call): void {
    const { machine, thread } = this.hpy.py;
    if (!thread.pending || thread.pending === call.pendingAtEntry) return;
    thread.blamed = thread.pending;
    machine.report({
      rule: "error-without-exception",
      message: `\`${call.name}\` signals success with ${an(thread.pending.typeName)} still set`,
      related: notes([call.failure?.at, `\`${call.failure?.name}\` set it here`]),
    });
  }

  /** Faults unless `context` is the one that the running function was given. */
  checkContext(context: Address, operation: string): void {
    const { current } = this;
    const { contexts } = this.hpy;
    if (context === current?.context) return;
    if (current?.kind === "destroy") {
      const message = `\`${operation}\` is called from \`${current.name}\`, but a destroy function must not reach the interpreter`;
      throw new Fault("destroy-runtime-call", message, this.#origin(context));
    }
    if (context === contexts.root) return;
    if (!contexts.isContext(context)) {
      const given = context === 0 ? "a null context" : "something that is not an `HPyContext`";
      throw new Fault(context === 0 ? "unchecked-null" : "invalid-memory-access", `\`${operation}\` is given ${given}`);
    }
    const message = `\`${operation}\` is given a context that was saved in another call: pass the current \`ctx\` down instead`;
    throw new Fault("context-escape", message, this.#origin(context));
  }

  #origin(context: Address): ReturnType<typeof notes> {
    const call = this.#givenTo.get(context);
    return notes([call?.definition, `the context was lent to \`${call?.name}\`, for that call alone`]);
  }

  #enter(target: Address, kind: CallKind): Call {
    const { py } = this.hpy;
    const call = new Call(py, target, kind, this.current);
    this.#current.set(py.machine.thread, call);
    return call;
  }

  #leave(call: Call): void {
    call.ended = true;
    this.#current.set(this.hpy.py.machine.thread, call.caller);
  }

  #encode(value: Passed, call: Call, parameter: number, lent: number[], arrays: Address[]): CValue {
    if (typeof value !== "object") return value ?? 0;
    const { py, handles } = this.hpy;
    const lend = (object: PyAny, item?: number): number => {
      const handle = handles.lend(object, call, parameter, item);
      lent.push(handle);
      return handle;
    };
    if (value instanceof PyAny) return lend(value);
    const array = py.memory.allocate(value.length * HANDLE_SIZE, "runtime", "the array of arguments", false);
    for (const [item, object] of value.entries())
      py.memory.writePointer(array + item * HANDLE_SIZE, lend(object, item));
    arrays.push(array);
    return array;
  }
}
