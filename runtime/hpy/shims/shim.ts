// Turns a typed TypeScript function into one that C can call. The checks and the error value come from the API's facts.

import { type ApiFacts, apiFacts } from "../../api";
import { type CValue, Fault, type HostCall, type HostFunction, type Task } from "../../machine";
import { isTask, type Maybe, PyAny, PyError, type Python } from "../../objects";
import type { HpyRuntime } from "../runtime";
import { an } from "../wording";
import type { Parameter } from "./parameters";

/** An object becomes a new handle; nothing becomes 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: a body with no `return` has the type void
export type Result = PyAny | number | bigint | boolean | undefined | void;

/** What a shim is given beside its arguments. */
export interface Caller {
  readonly hpy: HpyRuntime;
  readonly py: Python;
  /** The name that it was called by. */
  readonly name: string;
}

export interface Shim {
  /** Those after `ctx`. */
  readonly parameters: readonly Parameter<unknown>[];
  readonly takesContext: boolean;
  /** It cannot fail, makes no object and releases none, so it needs no scope. */
  readonly isLeaf: boolean;
  readonly body: (caller: Caller, ...values: never[]) => Maybe<Result>;
}

export type Shims = Readonly<Record<string, Shim>>;

type Values<P> = { -readonly [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };

export function shim<const P extends readonly Parameter<unknown>[]>(
  parameters: P,
  body: (caller: Caller, ...values: Values<P>) => Maybe<Result>,
): Shim {
  return { parameters, takesContext: true, isLeaf: false, body: body as Shim["body"] };
}

export function leaf<const P extends readonly Parameter<unknown>[]>(
  parameters: P,
  body: (caller: Caller, ...values: Values<P>) => Result,
): Shim {
  return { ...shim(parameters, body), isLeaf: true };
}

/** The same shim under each of several names. */
export function named(names: string, shared: Shim): Shims {
  return Object.fromEntries(names.split(" ").map((name) => [name, shared]));
}

const MINUS_ONE: readonly ApiFacts["error"][] = ["minus-one", "ambiguous-minus-one", "nonzero"];
/** The functions that certainly run Python code. Others do only for some arguments. */
const CALLS_PYTHON = /^HPy_Call|^HPy_EvalCode|^HPyErr_WarnEx|^HPyImport_/;

export function bind(hpy: HpyRuntime, name: string, { parameters, takesContext, isLeaf, body }: Shim): HostFunction {
  const { py, calls, handles } = hpy;
  const facts = apiFacts(name);
  if (!facts) throw new Error(`\`${name}\` has a shim but is not in the API table`);
  const caller: Caller = { hpy, py, name };
  const errorValue = MINUS_ONE.includes(facts.error) ? -1 : 0;
  const callsPython = CALLS_PYTHON.test(name);
  const first = takesContext ? 1 : 0;

  const start = (call: HostCall): Maybe<Result> =>
    body(caller, ...(parameters.map((read, index) => read(caller, call, first + index)) as never[]));
  const encode = (result: Result): CValue => {
    if (result instanceof PyAny) return handles.open(result, name);
    return typeof result === "boolean" ? Number(result) : (result ?? 0);
  };

  function* perform(call: HostCall): Task<CValue> {
    const result = start(call);
    return encode(isTask(result) ? yield* result : result);
  }

  function* scoped(call: HostCall): Task<CValue> {
    try {
      return yield* py.scope(() => perform(call));
    } catch (error) {
      if (!(error instanceof PyError)) throw error;
      const { current } = calls;
      const replaced = py.thread.pending;
      if (current && replaced !== error.exception) current.failure = { name, at: py.machine.here() };
      py.thread.pending = error.exception;
      py.hooks.raisedInC?.(error.exception);
      if (replaced) yield* replaced.decref();
      return errorValue;
    }
  }

  return (call) => {
    if (facts.needsThread && calls.current?.kind !== "destroy") py.requireAttached(name);
    if (takesContext) calls.checkContext(Number(call.arguments[0]), name);
    if (callsPython) checkFinalizer(caller);
    return isLeaf ? encode(start(call) as Result) : scoped(call);
  };
}

/** CPython then loses the exception, or crashes. */
function checkFinalizer({ hpy, py, name }: Caller): void {
  const { current } = hpy.calls;
  const { pending } = py.thread;
  if (current?.kind !== "finalize" || !pending || pending !== current.pendingAtEntry) return;
  const message = `\`${current.name}\` runs Python code through \`${name}\` while ${an(pending.typeName)} is pending`;
  throw new Fault("dealloc-clobbers-exception", message);
}
