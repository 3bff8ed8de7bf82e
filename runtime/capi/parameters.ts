// How each kind of C argument reaches a shim. The kind says what the real function does with null, or a wrong type.
import { type Address, Fault, type HostCall } from "../machine";
import {
  badInternalCall,
  decodeBytes,
  FormatArguments,
  fromC,
  type PyAny,
  PyError,
  type PyStr,
  type PyType,
  type Python,
} from "../objects";
import { type Caller, giveToC } from "./shim";

export type Parameter<T> = (caller: Caller, call: HostCall, index: number) => T;

/** A class of objects, and what a message calls one. */
export type Kind<T extends PyAny> = readonly [storage: abstract new (...values: never[]) => T, noun: string];

/** An integer of up to 53 bits, a `double` or a pointer. */
export const VALUE: Parameter<number> = (_, call, index) => Number(call.arguments[index]);

export const WIDE: Parameter<bigint> = (_, call, index) => BigInt(call.arguments[index] as number | bigint);

export const FLAG: Parameter<boolean> = (caller, call, index) => VALUE(caller, call, index) !== 0;

/** A struct passed by value. */
export const STRUCT: Parameter<Uint8Array> = (_, call, index) => call.arguments[index] as Uint8Array;

/** The whole call, for a shim that hands it on. */
export const CALL: Parameter<HostCall> = (_, call) => call;

/** A pointer that the real function dereferences unchecked. */
export const POINTER: Parameter<Address> = (caller, call, index) => {
  const address = Number(call.arguments[index]);
  if (address === 0) throw nullArgument(caller, `argument ${index + 1}`);
  return address;
};

/** An object that the real function dereferences unchecked. */
export const OBJECT: Parameter<PyAny> = (caller, call, index) => caller.py.objectAt(POINTER(caller, call, index));

export const OPTIONAL: Parameter<PyAny | undefined> = ({ py }, call, index) =>
  py.optionalAt(Number(call.arguments[index]));

/** An object whose absence raises `SystemError`, unless an exception is set already. */
export const CHECKED: Parameter<PyAny> = (caller, call, index) => {
  const object = OPTIONAL(caller, call, index);
  if (!object) throw nullError(caller.py);
  return object;
};

/** An object whose absence raises `SystemError`, in place of any exception that is set. */
export const REQUIRED: Parameter<PyAny> = (caller, call, index) => {
  const object = OPTIONAL(caller, call, index);
  if (!object) throw badInternalCall(caller.py);
  return object;
};

/** A type, which need not be ready. */
export const TYPE: Parameter<PyType> = (caller, call, index) => caller.py.typeAt(POINTER(caller, call, index));

/** An object that the real function takes to be of one kind, unchecked. */
export function assumed<T extends PyAny>(kind: Kind<T>): Parameter<T> {
  return (caller, call, index) => assume(caller, OBJECT(caller, call, index), kind);
}

export function assume<T extends PyAny>({ name }: Caller, object: PyAny, [storage, noun]: Kind<T>): T {
  if (object instanceof storage) return object;
  throw new Fault(
    "unchecked-downcast",
    `\`${name}\` needs ${noun}, and is given an object of type \`${object.typeName}\``,
  );
}

/** An object whose kind the real function tests, and refuses with an exception. */
export function tested<T extends PyAny>(
  [storage]: Kind<T>,
  refuse: (py: Python, object: PyAny) => PyError = badInternalCall,
  read: Parameter<PyAny> = OBJECT,
): Parameter<T> {
  return (caller, call, index) => {
    const object = read(caller, call, index);
    if (object instanceof storage) return object;
    throw refuse(caller.py, object);
  };
}

/** A C string that the real function reads unchecked. */
export const BYTES: Parameter<Uint8Array> = (caller, call, index) =>
  caller.py.memory.readCString(POINTER(caller, call, index));

/** The same, decoded as UTF-8. */
export const STRING: Parameter<PyStr> = (caller, call, index) => decodeBytes(caller.py, BYTES(caller, call, index));

/** A C string whose absence raises `SystemError`, unless an exception is set already. */
export const CHECKED_STRING: Parameter<PyStr> = (caller, call, index) => {
  if (!FLAG(caller, call, index)) throw nullError(caller.py);
  return STRING(caller, call, index);
};

/** A name or a message; bytes that are not UTF-8 are replaced. */
export const TEXT: Parameter<string> = (caller, call, index) => caller.py.readText(POINTER(caller, call, index));

export const OPTIONAL_TEXT: Parameter<string | undefined> = (caller, call, index) =>
  FLAG(caller, call, index) ? TEXT(caller, call, index) : undefined;

/** What was passed for `...`. */
export const REST: Parameter<FormatArguments> = ({ py, name }, call, index) =>
  FormatArguments.ofCall(py.machine, name, call, index);

export const VA_LIST: Parameter<FormatArguments> = (caller, call, index) => {
  const { machine } = caller.py;
  const list = POINTER(caller, call, index);
  return new FormatArguments(machine, caller.name, () => machine.nextVariadic(list));
};

/** Writes a reference, of the kind that the facts promise, unless the pointer is null. Says whether there was one. */
export type Output = (object: PyAny | undefined) => boolean;

export const OUTPUT: Parameter<Output> = (caller, call, index) => {
  const address = VALUE(caller, call, index);
  const ownership = caller.facts.outputs.find(({ argument }) => argument === index)?.ownership;
  if (!ownership) throw new Error(`the API table does not say what \`${caller.name}\` writes to argument ${index}`);
  return (object) => {
    if (address !== 0) caller.py.memory.writePointer(address, object ? giveToC(object, ownership) : 0);
    return object !== undefined;
  };
};

/** An output that is null if the call fails. */
export const RESULT: Parameter<Output> = (caller, call, index) => {
  const write = OUTPUT(caller, call, index);
  write(undefined);
  return write;
};

/** A pointer to a reference that the call takes over and replaces. It is null in between. */
export const REFERENCE: Parameter<readonly [old: PyAny | undefined, replace: Output]> = (caller, call, index) => {
  const old = caller.py.memory.readPointer(POINTER(caller, call, index));
  return [old === 0 ? undefined : fromC(caller.py, old), RESULT(caller, call, index)];
};

/** Writes a `Py_ssize_t`, unless the pointer is null. */
export const SIZE_OUTPUT: Parameter<(size: number | bigint) => void> = (caller, call, index) => {
  const address = VALUE(caller, call, index);
  return (size) => {
    if (address !== 0) caller.py.memory.writeInt(address, 8, size);
  };
};

export function objectsAt(py: Python, array: Address, count: number): PyAny[] {
  const objects: PyAny[] = [];
  for (let index = 0; index < count; index++) objects.push(py.objectAt(py.memory.readPointer(array + 8 * index)));
  return objects;
}

export function bytesAt(py: Python, start: Address, length: number): Uint8Array {
  return length === 0 ? new Uint8Array() : py.memory.readBytes(start, length);
}

/** The exception that is set, on the view that it explains the null; or else `SystemError`. */
export function nullError(py: Python, message: string = "null argument to internal routine"): PyError {
  const pending = py.takePending();
  return pending ? new PyError(pending) : py.error("SystemError", message);
}

export function nullArgument({ py, name }: Caller, where: string): Fault {
  const { pending } = py.thread;
  const cause = pending ? `, after a call that failed with \`${pending.typeName}\`` : "";
  return new Fault("unchecked-null", `\`${name}\` is given a null pointer as ${where}${cause}`);
}
