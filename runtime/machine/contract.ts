// What host code (the object layer and the shims) may ask of the machine, and what the machine asks of it.
import type { CType, FunctionType } from "../c";
import type { Location, Note, RuleId, Severity } from "../report";
import type { LockBook } from "./locks";
import type { Task } from "./task";
import type { Address, CValue } from "./value";

/** `malloc`, `raw`, `pymem` and `pyobject` are the allocator families; `runtime` is the interpreter's own memory. */
export type AllocationKind = "malloc" | "raw" | "pymem" | "pyobject" | "runtime" | "static" | "stack" | "function";

export interface Allocation {
  readonly base: Address;
  readonly size: number;
  /** Its position in `Memory.arena`, while it lives. */
  readonly start: number;
  readonly kind: AllocationKind;
  /** For messages: "the `m.Point` object", "`buffer`". */
  label: string;
  readOnly: boolean;
  /** Set it to hear of the next write to the allocation, or of its death, in `changed`. */
  watched: boolean;
  readonly live: boolean;
  readonly madeAt: Location | undefined;
  readonly freedAt: Location | undefined;
  /** Set by the object layer, so that touching a dead object is `use-after-release`, not a plain memory fault. */
  staleRule: RuleId | undefined;
}

/** Byte-addressed and checked: a bad access throws a `Fault`, and so does reading an uninitialised scalar. */
export interface Memory {
  /** Unchecked, for the hottest reads and writes of bytes that are known to be live and initialised. Growth replaces `words`. */
  readonly arena: { readonly words: Int32Array; readonly shadowWords: Int32Array };
  /** The allocations that were `watched` until they changed. There is one watcher, who empties it. */
  readonly changed: Allocation[];
  /** For a change that the checks do not see: to what host code keeps beside the bytes. */
  noteChange(allocation: Allocation): void;
  allocate(size: number, kind: AllocationKind, label: string, zeroed: boolean): Address;
  /** Faults unless `address` is the start of a live allocation. The caller checks the family. */
  free(address: Address): void;
  /** The allocation, live or dead, that a pointer points into. */
  allocationAt(address: Address): Allocation | undefined;
  liveAllocations(): Iterable<Allocation>;
  /** The lasting address of the byte that a live movable address names. Any other address is its own. */
  homeOf(address: Address): Address;

  /** An 8-byte value beyond 2^53 loses precision here; use `readBigInt` where that matters. */
  readInt(address: Address, size: 1 | 2 | 4 | 8, signed: boolean): number;
  readBigInt(address: Address, signed: boolean): bigint;
  writeInt(address: Address, size: 1 | 2 | 4 | 8, value: number | bigint): void;
  readPointer(address: Address): Address;
  writePointer(address: Address, value: Address): void;
  readFloat(address: Address, size: 4 | 8): number;
  writeFloat(address: Address, size: 4 | 8, value: number): void;
  /** A copy. Faults if any byte is uninitialised. */
  readBytes(address: Address, length: number): Uint8Array;
  /** A copy, in which uninitialised bytes, such as padding, are no fault. */
  peekBytes(address: Address, length: number): Uint8Array;
  writeBytes(address: Address, bytes: Uint8Array): void;
  writeAscii(address: Address, text: string): void;
  /** Up to, and without, the terminator. */
  readCString(address: Address, maxLength?: number): Uint8Array;
  /** As `memmove`; carries the initialisation bits. */
  copy(to: Address, from: Address, length: number): void;
  fill(address: Address, byte: number, length: number): void;
  isInitialised(address: Address, length: number): boolean;
}

export interface Thread {
  readonly id: number;
  readonly finished: boolean;
}

/** Sees all that a happens-before race detector needs. The acting thread is the machine's current one. */
export interface ConcurrencyObserver {
  /** Every read and write of memory, by C or by host code. A free is a write of the whole allocation. */
  access(allocation: Allocation, offset: number, length: number, write: boolean): void;
  /** The accesses between a true and a false are one atomic operation. */
  atomic(inside: boolean): void;
  /** An atomic fence, which lets the relaxed operations around it order accesses. */
  fence(): void;
  spawned(parent: Thread, child: Thread): void;
  /** What a thread did before it released `key` happens before what follows a later acquire of it. */
  release(key: Address | object): void;
  acquire(key: Address | object): void;
}

/** For host code that has no lock of its own: told of each stretch of it, within which threads are never switched. */
export interface HostSections {
  enter(): void;
  leave(): void;
}

export interface StackEntry {
  readonly function: string;
  readonly language: "c" | "python";
  readonly at: Location;
}

/** A frame of the scenario, kept on the thread's stack beside the C frames. */
export interface HostFrame {
  describe(): StackEntry;
}

export interface HostCall {
  readonly name: string;
  readonly arguments: readonly CValue[];
  /** As the caller passed them, after promotion; variadic functions check them. Empty if host code called. */
  readonly types: readonly CType[];
}

/** A leaf returns its value; one that can run user code or block returns a task. */
export type HostFunction = (call: HostCall) => CValue | undefined | Task<CValue | undefined>;

/** Supplies the names that the program uses and does not define. Reaching one that it lacks is `Unsupported`. */
export interface Host {
  function(name: string): HostFunction | undefined;
  /** The address of a global such as `PyLong_Type`, `PyExc_TypeError` or `stderr`. Asked for on first use. */
  variable(name: string): Address | undefined;
}

export interface FunctionInfo {
  readonly name: string;
  /** Both are set for the user's C. */
  readonly type: FunctionType | undefined;
  readonly definedAt: Location | undefined;
}

export interface MachineServices {
  readonly memory: Memory;
  readonly thread: Thread;
  spawn(task: Task<void>): Thread;
  /** Nanoseconds since the run began, on a clock that depends only on the steps taken and the time slept. */
  readonly now: number;
  /** Whatever orders threads (a lock, a join, the GIL) tells it so. */
  readonly observer: ConcurrencyObserver | undefined;
  readonly locks: LockBook;
  /** Counts host work that grows with its input, such as a sort or a long copy, towards the step limit. */
  charge(steps: number): void;
  /** Raises the step limit for work that is sure to end. */
  allow(steps: number): void;

  /** A callable address for host code, such as a built-in type's slot. One name always has one address. */
  hostFunction(name: string, implementation: HostFunction): Address;
  functionAt(address: Address): FunctionInfo | undefined;
  /** Takes the next argument from a `va_list` that C handed over; undefined if there is none left. */
  nextVariadic(list: Address): { readonly value: CValue; readonly type: CType } | undefined;

  pushFrame(frame: HostFrame): void;
  popFrame(): void;
  /** This thread's C and scenario frames, innermost first. */
  stack(): readonly StackEntry[];
  /** The innermost of them. Cheap enough to call for every event. */
  here(): StackEntry | undefined;
  /** The `return`, or closing brace, by which C last came back to host code on this thread. */
  readonly lastReturn: StackEntry | undefined;

  /** Records a finding that lets the run go on, by default at `here()`. Repeats at one place are merged. */
  report(finding: {
    readonly rule: RuleId;
    readonly message: string;
    readonly severity?: Severity;
    readonly at?: StackEntry;
    readonly related?: readonly Note[];
  }): void;
  write(stream: "stdout" | "stderr", bytes: Uint8Array): void;
}
