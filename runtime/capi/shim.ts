// Turns a typed TypeScript function into one that C can call. What the call steals, who owns its result, its error
// value and its need for an attached thread all come from the API's facts, so a shim's body never counts.
import { type ApiFacts, apiFacts, type Ownership } from "../api";
import { type Address, type CValue, Fault, type HostCall, type HostFunction, type Task } from "../machine";
import { boundary, fromC, isTask, type Maybe, PyAny, PyError, type Python, toC } from "../objects";
import type { Parameter } from "./parameters";
import type { CapiState } from "./state";

/** An object becomes a reference of the kind that the facts promise; nothing becomes 0. */
// biome-ignore lint/suspicious/noConfusingVoidType: a body with no `return` has the type void
export type Result = PyAny | CValue | boolean | undefined | void;

/** What a shim is given beside its arguments. */
export interface Caller {
  readonly state: CapiState;
  readonly py: Python;
  /** The name that it was called by. */
  readonly name: string;
  readonly facts: ApiFacts;
}

export interface Shim {
  readonly parameters: readonly Parameter<unknown>[];
  /** It runs in no scope, so it must not raise, make an object, or displace a reference. */
  readonly isLeaf: boolean;
  /** For the few functions whose error value the facts have no word for. */
  readonly errorValue?: CValue;
  /** What it steals is stored in C's own memory, so it stays C's to release. */
  readonly keepsStolen?: boolean;
  readonly body: (caller: Caller, ...values: never[]) => Maybe<Result>;
}

export type Shims = Readonly<Record<string, Shim>>;

type Values<P> = { -readonly [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };

export function shim<const P extends readonly Parameter<unknown>[]>(
  parameters: P,
  body: (caller: Caller, ...values: Values<P>) => Maybe<Result>,
): Shim {
  return { parameters, isLeaf: false, body: body as Shim["body"] };
}

export function leaf<const P extends readonly Parameter<unknown>[]>(
  parameters: P,
  body: (caller: Caller, ...values: Values<P>) => Maybe<Result>,
): Shim {
  return { ...shim(parameters, body), isLeaf: true };
}

/** The same shim under each of several names. */
export function named(names: string, shared: Shim): Shims {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, shared]));
}

/** One shim for each row of a table, named by putting the row's key for the `*` in `pattern`. */
export function family<V>(pattern: string, rows: Readonly<Record<string, V>>, make: (row: V) => Shim): Shims {
  return Object.fromEntries(Object.entries(rows).map(([key, row]) => [pattern.replace("*", key), make(row)]));
}

const MINUS_ONE: readonly ApiFacts["error"][] = ["minus-one", "ambiguous-minus-one", "nonzero"];

export function giveToC(object: PyAny, ownership: Ownership): Address {
  return ownership.kind === "new" ? toC(object) : object.address;
}

export function bind(
  state: CapiState,
  name: string,
  { parameters, isLeaf, errorValue, keepsStolen, body }: Shim,
): HostFunction {
  const { py } = state;
  const facts = apiFacts(name);
  if (!facts) throw new Error(`\`${name}\` has a shim but is not in the API table`);
  const caller: Caller = { state, py, name, facts };
  const failure = errorValue ?? (MINUS_ONE.includes(facts.error) ? -1 : 0);
  const steals = keepsStolen ? [] : byValue(facts, facts.steals);
  const stealsOnSuccess = keepsStolen ? [] : byValue(facts, facts.stealsOnSuccess);

  const steal = (call: HostCall, indexes: readonly number[]): void => {
    for (const index of indexes) if (call.arguments[index]) fromC(py, Number(call.arguments[index]));
  };
  const encode = (call: HostCall, result: Result): CValue => {
    steal(call, stealsOnSuccess);
    if (result instanceof PyAny) return giveToC(result, facts.result);
    return typeof result === "boolean" ? Number(result) : (result ?? 0);
  };
  const perform = (call: HostCall): Maybe<CValue> => {
    steal(call, steals);
    const result = body(caller, ...(parameters.map((read, index) => read(caller, call, index)) as never[]));
    return isTask(result) ? finish(call, result, encode) : encode(call, result);
  };

  return (call) => {
    if (facts.needsThread && !py.thread.attached) calledWhileDetached(caller);
    return isLeaf ? perform(call) : inScope(py, failure, perform, call);
  };
}

function* finish(call: HostCall, task: Task<Result>, encode: (call: HostCall, result: Result) => CValue): Task<CValue> {
  return encode(call, yield* task);
}

/** `boundary`, without its generators for the many calls that run no user code, raise nothing and kill nothing. */
function inScope(
  py: Python,
  failure: CValue,
  perform: (call: HostCall) => Maybe<CValue>,
  call: HostCall,
): Maybe<CValue> {
  const { thread } = py;
  const { temporaries, floor } = thread;
  const mark = temporaries.length;
  let rest: () => Maybe<CValue>;
  thread.floor = mark;
  try {
    const result = perform(call);
    // With more than one, the same object may be there twice.
    const only = temporaries.length === mark + 1 ? temporaries[mark] : undefined;
    if (!isTask(result) && only && only.refcount > 1) temporaries.pop()?.dropCount();
    if (!isTask(result) && temporaries.length === mark) return result;
    rest = () => result;
  } catch (error) {
    if (!(error instanceof PyError)) throw error;
    rest = () => {
      throw error;
    };
  } finally {
    thread.floor = floor;
  }
  const made = temporaries.splice(mark);
  return boundary(py, failure, () => {
    for (const object of made) py.adopt(object);
    return rest();
  });
}

/** A reference that is passed by its address is taken by the `REFERENCE` parameter instead. */
function byValue({ outputs }: ApiFacts, indexes: readonly number[]): number[] {
  return indexes.filter((index) => !outputs.some(({ argument }) => argument === index));
}

/** Until 3.12 the allocators do not look for the thread, so a call that happens not to race goes on. */
function calledWhileDetached({ py, name, facts }: Caller): void {
  const message = `\`${name}\` is called while the thread is detached`;
  if (facts.allocator?.family !== "PyMem" || py.minor >= 12) throw new Fault("detached-call", message);
  py.machine.report({ rule: "detached-call", message });
}
