import type { Address, Host, MachineServices, Task } from "../machine";
import { ALLOCATOR_FUNCTIONS } from "./allocator";
import { COMPLEX_FUNCTIONS } from "./complex";
import { CTYPE_FUNCTIONS } from "./ctype";
import { DESCRIPTOR_FUNCTIONS } from "./descriptors";
import { ERRNO_FUNCTIONS } from "./errno";
import { Descriptors, FILE_FUNCTIONS, removePath, streamOf, writtenContent } from "./files";
import { fromBytes, Libc, type LibcFunction } from "./library";
import { LOCK_FUNCTIONS } from "./locks";
import { MATH_FUNCTIONS } from "./math";
import { NUMBER_FUNCTIONS } from "./numbers";
import { ExitFunctions, PROCESS_FUNCTIONS } from "./process";
import { STDIO_FUNCTIONS, streamVariable, writeToStream } from "./stdio";
import { STDLIB_FUNCTIONS } from "./stdlib";
import { STRING_FUNCTIONS } from "./string";
import { Environment, SYSTEM_FUNCTIONS } from "./system";
import { THREAD_FUNCTIONS } from "./threads";
import { TIME_FUNCTIONS } from "./time";
import { WIDE_FUNCTIONS } from "./wide";

export { type AllocatorFamily, allocator } from "./allocator";
export { ERANGE, errorText } from "./errno";
export { formatPrintf, writeTruncated } from "./printf";
export { runConstructors } from "./process";
export { wallClock } from "./time";
export { argumentsOf, argumentsOfList, type VariadicArguments } from "./variadic";

const FUNCTIONS: ReadonlyMap<string, LibcFunction> = new Map(
  [
    ALLOCATOR_FUNCTIONS,
    CTYPE_FUNCTIONS,
    ERRNO_FUNCTIONS,
    FILE_FUNCTIONS,
    LOCK_FUNCTIONS,
    MATH_FUNCTIONS,
    NUMBER_FUNCTIONS,
    PROCESS_FUNCTIONS,
    STDIO_FUNCTIONS,
    STDLIB_FUNCTIONS,
    STRING_FUNCTIONS,
    SYSTEM_FUNCTIONS,
    THREAD_FUNCTIONS,
    TIME_FUNCTIONS,
    WIDE_FUNCTIONS,
    DESCRIPTOR_FUNCTIONS,
    COMPLEX_FUNCTIONS,
  ].flatMap((table) => Object.entries(table)),
);

/** Every function that is modelled. */
export const LIBC_NAMES: readonly string[] = [...FUNCTIONS.keys()];

export function createLibc(machine: MachineServices): Host {
  const libc = Libc.of(machine);
  return {
    function: (name) => {
      const body = FUNCTIONS.get(name);
      return body && ((call) => body(libc, call));
    },
    variable: (name) => streamVariable(libc, name),
  };
}

/** Removes a file that the run wrote; false if it is already gone. */
export function removeFile(machine: MachineServices, path: string): boolean {
  return removePath(Libc.of(machine), fromBytes(new TextEncoder().encode(path)));
}

/** The bytes of a file, if the run wrote it. */
export function writtenFile(machine: MachineServices, path: string): Uint8Array | undefined {
  return writtenContent(Libc.of(machine), fromBytes(new TextEncoder().encode(path)));
}

export function readFromFile(machine: MachineServices, file: Address, length: number): Uint8Array {
  return streamOf(Libc.of(machine), file).read(length);
}

export function writeToFile(machine: MachineServices, file: Address, bytes: Uint8Array): void {
  writeToStream(Libc.of(machine), file, bytes);
}

export function descriptorsOf(machine: MachineServices): Descriptors {
  return new Descriptors(Libc.of(machine));
}

/** The current thread's `errno`. */
export function errnoAddress(machine: MachineServices): Address {
  return Libc.of(machine).errnoAddress;
}

/** Calls what `atexit` registered, and then the `destructor` functions. */
export function runExitFunctions(machine: MachineServices): Task<void> {
  return Libc.of(machine).part(ExitFunctions).run("normal");
}

/** Lets `getenv` find what C itself has not set. */
export function inheritEnvironment(machine: MachineServices, lookUp: (name: string) => string | undefined): void {
  Libc.of(machine).part(Environment).inherited = (name) => {
    const value = lookUp(name);
    return value && fromBytes(new TextEncoder().encode(value));
  };
}
