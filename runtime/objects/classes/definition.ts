// How a built-in type, and a function or method of any origin, is described in TypeScript.
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import type { Maybe, PyAny, Storage } from "../object";
import type { Python } from "../python";
import type { PyType } from "../storage/type";
import { bindArguments, checkPositional, type Parameters } from "./arguments";
import type { Arguments, Keywords, Slots } from "./slots";

/** Returning nothing returns `None`. */
// biome-ignore lint/suspicious/noConfusingVoidType: a body with no `return` has the type void
export type MethodResult = PyAny | void | Task<PyAny | void>;

/** The function object through which a method is called. */
export interface Callee {
  readonly name: string;
  /** The class that defines it, for `METH_METHOD`. */
  readonly owner: PyType | undefined;
  /** False if `self` is only `None` standing in for C's null. */
  readonly hasSelf: boolean;
}

/** A calling convention and a body. C's conventions and HPy's are methods like any other. */
export interface Method<S = PyAny> {
  /** What the caller checks, with CPython's messages, before `call`. */
  readonly accepts: "nothing" | "one" | "positional" | "anything";
  readonly binding?: "class" | "static";
  readonly doc?: string;
  /** The first minor version of Python 3 that has it. */
  readonly since?: number;
  /** A bound function keeps the defining class, to pass it to C. */
  readonly needsClass?: boolean;
  /** It is `METH_VARARGS`, which CPython words one message differently for. */
  readonly takesTuple?: boolean;
  /** The `PyMethodDef`, if C defines it. */
  readonly definition?: Address;
  call(py: Python, self: S, args: Arguments, kwargs: Keywords | undefined, callee: Callee): MethodResult;
}

export interface GetSet<S = PyAny> {
  readonly doc?: string;
  get?(py: Python, self: S): Maybe<PyAny>;
  set?(py: Python, self: S, value: PyAny | undefined): Maybe<void>;
}

export interface TypeDefinition<S extends PyAny = PyAny> {
  /** `tp_name`. */
  readonly name: string;
  readonly storage: Storage<S>;
  readonly base?: TypeDefinition;
  /** A second base, which adds no fields and has the same ancestors as the first. */
  readonly mixin?: TypeDefinition;
  readonly doc?: string;
  /** The C struct of an instance, which gives the basic size. */
  readonly struct?: string;
  readonly basicsize?: number | ((py: Python) => number);
  readonly itemsize?: number;
  readonly flags?: number;
  readonly gc?: boolean;
  readonly subclassable?: boolean;
  /** Whether instances have a `__dict__`; a string names the field of `struct` that holds it. */
  readonly dict?: boolean | string;
  /** Whether instances can be weakly referenced; a string names the field that heads the list. */
  readonly weakrefs?: boolean | string;
  readonly unhashable?: boolean;
  readonly slots?: Slots<S>;
  readonly methods?: Readonly<Record<string, Method<S>>>;
  readonly getsets?: Readonly<Record<string, GetSet<S>>>;
}

export interface Defined<S extends PyAny> extends TypeDefinition {
  readonly storage: Storage<S>;
}

/** Slots are only ever called on instances of their own type, so any definition may stand for a `TypeDefinition`. */
export function defineType<S extends PyAny>(definition: TypeDefinition<S>): Defined<S> {
  return definition as unknown as Defined<S>;
}

export function noArgs<S = PyAny>(body: (py: Python, self: S) => MethodResult): Method<S> {
  return { accepts: "nothing", call: (py, self) => body(py, self) };
}

export function oneArg<S = PyAny>(body: (py: Python, self: S, argument: PyAny) => MethodResult): Method<S> {
  return { accepts: "one", call: (py, self, args) => body(py, self, args[0] as PyAny) };
}

export function positional<S = PyAny, N extends number = number>(
  min: N,
  max: number,
  body: (py: Python, self: S, args: Parameters<N>) => MethodResult,
): Method<S> {
  return {
    accepts: "positional",
    call: (py, self, args, _kwargs, { name }) => body(py, self, checkPositional(py, name, args, min, max)),
  };
}

/** `parameters` may hold `/` and `*`, as in a `def`. The first `required` of them must be given. */
export function withKeywords<S = PyAny, N extends number = number>(
  parameters: readonly string[],
  required: N,
  body: (py: Python, self: S, args: Parameters<N>) => MethodResult,
): Method<S> {
  return {
    accepts: "anything",
    call: (py, self, args, kwargs, { name }) =>
      body(py, self, bindArguments(py, name, parameters, required, args, kwargs)),
  };
}

export function variadic<S = PyAny>(body: Method<S>["call"]): Method<S> {
  return { accepts: "anything", call: body };
}

export function classMethod(method: Method<PyType>): Method {
  return { ...(method as Method), binding: "class" };
}

/** Its `self` is `None`. */
export function staticMethod(method: Method): Method {
  return { ...method, binding: "static" };
}
