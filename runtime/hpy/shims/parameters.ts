// How each kind of C argument reaches a shim.

import { type Address, Fault, type HostCall } from "../../machine";
import { badInternalCall, decodeBytes, type PyAny, PyError, type PyStr, PyType, type Storage } from "../../objects";
import type { HpyRuntime } from "../runtime";
import { an } from "../wording";
import type { Caller } from "./shim";
import { Variadic } from "./variadic";

export type Parameter<T> = (caller: Caller, call: HostCall, index: number) => T;

/** An integer of up to 53 bits, a `double`, a pointer, or an index into one of HPy's tables. */
export const VALUE: Parameter<number> = (_, call, index) => Number(call.arguments[index]);

export const WIDE: Parameter<bigint> = (_, call, index) => BigInt(call.arguments[index] as number | bigint);

/** A handle that the real function dereferences unchecked. */
export const OBJECT: Parameter<PyAny> = (caller, call, index) => {
  const value = VALUE(caller, call, index);
  if (value === 0) throw nullArgument(caller, index, "`HPy_NULL`");
  return caller.hpy.handles.object(value);
};

export const OPTIONAL: Parameter<PyAny | undefined> = (caller, call, index) =>
  caller.hpy.handles.optional(VALUE(caller, call, index));

/** A handle whose absence raises `SystemError`, unless an exception is set already. */
export const CHECKED: Parameter<PyAny> = (caller, call, index) => {
  const object = OPTIONAL(caller, call, index);
  if (object) return object;
  const pending = caller.py.takePending();
  throw pending ? new PyError(pending) : caller.py.error("SystemError", "null argument to internal routine");
};

/** A handle whose absence raises `SystemError`, in place of any exception that is set. */
export const REQUIRED: Parameter<PyAny> = (caller, call, index) => {
  const object = OPTIONAL(caller, call, index);
  if (!object) throw badInternalCall(caller.py);
  return object;
};

/** A handle that the real function takes to be of one type, unchecked. */
export function assumed<T extends PyAny>(storage: Storage<T>, expected: string): Parameter<T> {
  return (caller, call, index) => assume(caller, OBJECT(caller, call, index), storage, expected);
}

export function assume<T extends PyAny>({ name }: Caller, object: PyAny, storage: Storage<T>, expected: string): T {
  if (object instanceof storage) return object;
  throw new Fault("unchecked-downcast", `\`${name}\` needs ${an(expected)}, and is given ${an(object.typeName)}`);
}

export const TYPE: Parameter<PyType> = assumed(PyType, "type");

/** A C string that the real function reads unchecked. */
export const BYTES: Parameter<Uint8Array> = (caller, call, index) => {
  const address = VALUE(caller, call, index);
  if (address === 0) throw nullArgument(caller, index, "a null pointer");
  return caller.py.memory.readCString(address);
};

/** The same, decoded as UTF-8. */
export const STRING: Parameter<PyStr> = (caller, call, index) => decodeBytes(caller.py, BYTES(caller, call, index));

/** A format or the like: one character to a byte. */
export const FORMAT: Parameter<string> = (caller, call, index) => latin1(BYTES(caller, call, index));

export const OPTIONAL_TEXT: Parameter<string | undefined> = (caller, call, index) => {
  const address = VALUE(caller, call, index);
  return address === 0 ? undefined : caller.py.readText(address);
};

/** What was passed for `...`. */
export const REST: Parameter<Variadic> = (caller, call, index) => Variadic.after(caller, call, index);

export const VA_LIST: Parameter<Variadic> = (caller, call, index) =>
  Variadic.ofList(caller, VALUE(caller, call, index));

export function latin1(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) text += String.fromCharCode(byte);
  return text;
}

export function handleAt(hpy: HpyRuntime, array: Address, index: number): number {
  return hpy.py.memory.readPointer(array + 8 * index);
}

export function objectsAt(hpy: HpyRuntime, array: Address, count: number): PyAny[] {
  const objects: PyAny[] = [];
  for (let index = 0; index < count; index++) objects.push(hpy.handles.object(handleAt(hpy, array, index)));
  return objects;
}

function nullArgument({ hpy, py, name }: Caller, index: number, nothing: string): Fault {
  const text = hpy.source.argumentAt(py.machine.here(), index);
  const given = text && !/NULL$/.test(text) ? `\`${text}\`, which is ${nothing}` : nothing;
  return new Fault("unchecked-null", `\`${name}\` is given ${given}`, hpy.nullHandle().related);
}
