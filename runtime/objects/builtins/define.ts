import { Unsupported } from "../../machine/stop";
import type { Task } from "../../machine/task";
import {
  defineType,
  isTask,
  type Method,
  type PyAny,
  type Python,
  type Slots,
  strFromCodePoints,
  type TypeDefinition,
  variadic,
} from "../core";
import { CodecFailure, Failure } from "./pure/failure";
import { OUT_OF_RANGE } from "./pure/float";
import { bytesOf } from "./pure/units";
import { wordedFor } from "./wording";

const ERANGE = 34;

function unicodeError(py: Python, failure: CodecFailure): unknown {
  const { type, object } = failure;
  const attributes = {
    encoding: py.str(failure.encoding),
    object: type === "UnicodeEncodeError" ? strFromCodePoints(py, object) : py.bytes(bytesOf(object)),
    start: py.int(failure.start),
    end: py.int(failure.end),
    reason: py.str(failure.reason),
  };
  const error = py.error(type);
  error.exception.args = py.tuple(Object.values(attributes));
  for (const [name, value] of Object.entries(attributes)) error.exception.setAttribute(name, value);
  return error;
}

function translate(py: Python, thrown: unknown): unknown {
  if (thrown instanceof CodecFailure) return unicodeError(py, thrown);
  if (!(thrown instanceof Failure)) return thrown;
  const error = py.error(thrown.type, wordedFor(py.minor, thrown.message) || undefined);
  if (thrown.message === OUT_OF_RANGE) error.exception.args = py.tuple([py.int(ERANGE), py.str(OUT_OF_RANGE)]);
  return error;
}

function* raisingTask(py: Python, task: Task<unknown>): Task<unknown> {
  try {
    return yield* task;
  } catch (thrown) {
    throw translate(py, thrown);
  }
}

/** Runs a pure algorithm, or a task that uses one, and raises its failure as a Python exception. */
export function raising<T>(py: Python, work: () => T): T {
  try {
    const result = work();
    return isTask<unknown>(result) ? (raisingTask(py, result) as T) : result;
  } catch (thrown) {
    throw translate(py, thrown);
  }
}

export function tabulate<V, R>(
  table: Readonly<Record<string, V>>,
  make: (value: V, name: string) => R,
): Record<string, R> {
  return Object.fromEntries(Object.entries(table).map(([name, value]) => [name, make(value, name)]));
}

function guard<A extends unknown[], R>(body: (py: Python, ...rest: A) => R): (py: Python, ...rest: A) => R {
  return (py, ...rest) => raising(py, () => body(py, ...rest));
}

type AnySlots = Record<string, (py: Python, ...rest: never[]) => unknown>;

/** `defineType`, for a type whose slots and methods may `fail`. */
export function defineBuiltin<S extends PyAny>(definition: TypeDefinition<S>): TypeDefinition<S> & TypeDefinition {
  const { slots = {}, methods = {} } = definition;
  return defineType({
    ...definition,
    slots: tabulate(slots as AnySlots, guard) as Slots<S>,
    methods: tabulate(methods, (method) => ({ ...method, call: guard(method.call) })),
  });
}

/** Methods that came with Python 3.`minor`. */
export function since<S>(minor: number, methods: Record<string, Method<S>>): Record<string, Method<S>> {
  return tabulate(methods, (method) => ({ ...method, since: minor }));
}

const CLASS_METHODS = ["__class_getitem__", "__getformat__", "from_number", "_from_flags"];

/** Methods that the real type has, so that calling one is no `AttributeError`. */
export function notModelled(typeName: string, ...names: readonly string[]): Record<string, Method> {
  const refuse = (name: string): Method => {
    const method = variadic(() => {
      throw new Unsupported(`\`${typeName}.${name}\` is not modelled`);
    });
    return CLASS_METHODS.includes(name) ? { ...method, binding: "class" } : method;
  };
  return Object.fromEntries(names.map((name) => [name, refuse(name)]));
}
