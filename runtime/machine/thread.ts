import { REGISTER_WORDS, readAddress } from "./bytecode/registers";
import type { HostFrame, StackEntry, Thread } from "./contract";
import type { Awaited } from "./locks";
import type { Task } from "./task";

/** A call that the trampoline does not step itself: a C frame, run by the interpreter. */
export abstract class NativeActivation {
  /** Runs until the top of the thread's stack is a task, or the fuel is gone. */
  abstract run(thread: MachineThread): void;
  /** Takes the result of the task above it. */
  abstract accept(thread: MachineThread, value: unknown): void;
  /** Gives back what it holds, when the stack is cut down after a stop. */
  abstract abandon(thread: MachineThread): void;
}

export type Activation = Task<unknown> | NativeActivation;

export interface Wait {
  readonly until: () => boolean;
  readonly waitingFor: string | Awaited;
  /** On the machine's clock. */
  readonly deadline: number | undefined;
}

export class MachineThread implements Thread {
  finished = false;
  hasRun = false;
  /** Its top task last yielded a checkpoint. */
  atCheckpoint = false;
  timesGivenWay = 0;
  readonly activations: Activation[] = [];
  /** The user's C and scenario frames, outermost first. */
  readonly frames: HostFrame[] = [];
  /** What the top task is resumed with: a value, or an exception if `failed`. */
  pending: unknown = undefined;
  failed = false;
  lastReturn: StackEntry | undefined = undefined;
  wait: Wait | undefined = undefined;
  /** The height of `activations` at which the innermost synchronous run of this thread is over. */
  floor = 0;
  /** A synchronous run of it is on JavaScript's stack, so no other run may resume it. */
  pinned = false;

  /** The registers of its C frames, and the same bytes as doubles. */
  registers = new Int32Array(0);
  floats = new Float64Array(0);
  registersUsed = 0;

  constructor(readonly id: number) {}

  here(): StackEntry | undefined {
    return this.frames[this.frames.length - 1]?.describe();
  }

  stack(): StackEntry[] {
    return this.frames.map((frame) => frame.describe()).reverse();
  }

  /** Drops the activations and frames above these heights, without running them. */
  unwind(activations: number, frames: number): void {
    while (this.activations.length > activations) {
      const activation = this.activations.pop();
      if (activation instanceof NativeActivation) activation.abandon(this);
    }
    this.frames.length = Math.min(frames, this.frames.length);
    this.wait = undefined;
    this.failed = false;
  }

  /** Every 64-bit value in its registers, any of which may be a pointer. */
  heldWords(): number[] {
    const words: number[] = [];
    for (let at = 0; at < this.registersUsed; at += REGISTER_WORDS) words.push(readAddress(this, at));
    return words;
  }

  /** Sets aside `count` more words of registers, and gives the index of the first. */
  reserveRegisters(count: number): number {
    const base = this.registersUsed;
    this.registersUsed += count;
    if (this.registersUsed > this.registers.length) {
      const grown = new Int32Array(Math.max(4096, this.registersUsed * 2));
      grown.set(this.registers);
      this.registers = grown;
      this.floats = new Float64Array(grown.buffer);
    }
    return base;
  }
}
