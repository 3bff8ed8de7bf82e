import type { Address, HostCall, HostFunction, MachineServices, Memory, Thread } from "../machine";

export type Result = ReturnType<HostFunction>;
export type LibcFunction = (libc: Libc, call: HostCall) => Result;
export type FunctionTable = Readonly<Record<string, LibcFunction>>;

const instances = new WeakMap<MachineServices, Libc>();

/** The C library's state in one machine. */
export class Libc {
  readonly memory: Memory;
  readonly #errno = new WeakMap<Thread, Address>();
  readonly #parts = new Map<object, unknown>();
  readonly #statics = new Map<string, Address>();

  private constructor(readonly machine: MachineServices) {
    this.memory = machine.memory;
  }

  static of(machine: MachineServices): Libc {
    const libc = instances.get(machine) ?? new Libc(machine);
    instances.set(machine, libc);
    return libc;
  }

  /** The one instance of a part's state, such as the random number generator's. */
  part<T>(make: new () => T): T {
    if (!this.#parts.has(make)) this.#parts.set(make, new make());
    return this.#parts.get(make) as T;
  }

  get errnoAddress(): Address {
    const thread = this.machine.thread;
    const address = this.#errno.get(thread) ?? this.memory.allocate(4, "static", "`errno`", true);
    this.#errno.set(thread, address);
    return address;
  }

  /** Sets `errno`, and gives `result` back. */
  fail<T>(errno: number, result: T): T {
    this.memory.writeInt(this.errnoAddress, 4, errno);
    return result;
  }

  /** The library's own zeroed storage, one block for each label. Only a `static` one is not safe to share between threads. */
  storage(label: string, size: number, kind: "runtime" | "static" = "runtime"): Address {
    const address = this.#statics.get(label) ?? this.memory.allocate(size, kind, label, true);
    this.#statics.set(label, address);
    return address;
  }

  constantString(text: string): Address {
    const address = this.storage(`the C library's string "${text}"`, text.length + 1);
    this.memory.writeBytes(address, toBytes(text));
    return address;
  }

  byte(address: Address): number {
    this.machine.charge(2);
    return this.memory.readInt(address, 1, false);
  }

  string(address: Address, maxLength?: number): Uint8Array {
    const bytes = this.memory.readCString(address, maxLength);
    this.machine.charge(bytes.length >> 1);
    return bytes;
  }

  /** One character for each byte. */
  text(address: Address, maxLength?: number): string {
    return fromBytes(this.string(address, maxLength));
  }

  writeString(address: Address, bytes: Uint8Array): void {
    const terminated = new Uint8Array(bytes.length + 1);
    terminated.set(bytes);
    this.memory.writeBytes(address, terminated);
  }
}

/** For a function that takes each argument as a number: only sizes too large to be real lose precision. */
export function plain(body: (libc: Libc, ...values: number[]) => Result): LibcFunction {
  return (libc, call) => body(libc, ...call.arguments.map(Number));
}

export function fromBytes(bytes: Uint8Array): string {
  let text = "";
  for (let start = 0; start < bytes.length; start += 4096) {
    text += String.fromCharCode(...bytes.subarray(start, start + 4096));
  }
  return text;
}

export function toBytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
