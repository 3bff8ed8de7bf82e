import { textOf } from "../../c";
import type { Block } from "../block";
import type { HostFrame, StackEntry } from "../contract";
import type { Processor } from "../processor";
import { Fault, LimitReached } from "../stop";
import { type MachineThread, NativeActivation } from "../thread";
import type { Address, CValue } from "../value";
import type { CallSite } from "./call-site";
import type { Code } from "./code";
import { loopsForEver } from "./endless-loops";
import { execute } from "./interpreter";
import { Op } from "./opcodes";
import { isUninitialised, POINTER, type Representation, readAddress } from "./registers";
import type { VariadicArea } from "./variadic";

const MAX_REGISTER_WORDS = 1 << 25;
/** A frame is checked for an endless loop when a turn ends in it, but no more often than this. */
const LOOP_CHECK_STEPS = 1 << 20;

/** One call of a C function. */
export class Frame extends NativeActivation implements HostFrame {
  /** The instruction being run, and the one to go on from. */
  pc = 0;
  next = 0;
  readonly base: number;
  /** The call that it is waiting for. */
  site: CallSite | undefined = undefined;
  variadic: VariadicArea | undefined = undefined;
  /** Memory beside its slots that dies when it returns. */
  #owned: Block[] | undefined = undefined;
  #nextLoopCheck = LOOP_CHECK_STEPS;

  /** Pushes itself. */
  constructor(
    readonly processor: Processor,
    readonly thread: MachineThread,
    readonly code: Code,
  ) {
    super();
    processor.scheduler.checkDepth(thread);
    if (thread.registersUsed > MAX_REGISTER_WORDS) {
      throw new LimitReached("The C stack is full: the recursion may never end.");
    }
    this.base = thread.reserveRegisters(code.temporaryWords + code.template.length) + code.temporaryWords;
    thread.registers.set(code.template, this.base);
    thread.activations.push(this);
    if (code.visible) thread.frames.push(this);
  }

  describe(): StackEntry {
    return this.code.entryAt(this.pc);
  }

  run(): void {
    execute(this);
    const { scheduler } = this.processor;
    // After a `Step` the frame may have called, returned or paused.
    if (this.code.words[this.pc] === Op.Step || scheduler.threads.length > 1 || scheduler.steps < this.#nextLoopCheck)
      return;
    this.#nextLoopCheck = scheduler.steps + LOOP_CHECK_STEPS;
    if (loopsForEver(this))
      throw new LimitReached(
        "This loop never ends: nothing that its conditions read changes from one round to the next.",
      );
  }

  accept(_: MachineThread, value: unknown): void {
    this.site?.takeHostResult(this, value as CValue | undefined);
  }

  abandon(): void {
    this.#release();
  }

  /** Pops itself. Its registers stay readable until the next call. */
  leave(): void {
    this.#release();
    this.thread.activations.pop();
    if (this.code.visible) this.thread.frames.pop();
  }

  allocate(size: number, label: string): Block {
    const block = this.processor.memory.allocateBlock(size, "stack", label, false, this.thread.here());
    this.#owned ??= [];
    this.#owned.push(block);
    return block;
  }

  releaseSlot(register: number): void {
    const at = this.base + register;
    const { memory } = this.processor;
    const block = memory.allocationAt(readAddress(this.thread, at));
    if (!block) return;
    memory.freeBlock(block, this.thread.here());
    this.thread.registers[at] = 0;
    this.thread.registers[at + 1] = 0;
  }

  /** The pointer in a register, which is about to be used. */
  address(register: number): Address {
    this.require(register, POINTER);
    return readAddress(this.thread, this.base + register);
  }

  require(register: number, held: Representation): void {
    if (isUninitialised(this.thread, this.base + register, held)) throw this.uninitialised();
  }

  uninitialised(): Fault {
    return new Fault("invalid-memory-access", `${this.quote()} uses a value that was never initialised.`);
  }

  /** The text of what is being run, for a message. */
  quote(): string {
    const text = this.code.visible ? textOf(this.code.nodeAt(this.pc)) : this.code.definition.symbol.name;
    return text.length > 60 ? "This" : `\`${text}\``;
  }

  #release(): void {
    for (const register of this.code.slots) this.releaseSlot(register);
    if (this.#owned) for (const block of this.#owned) this.processor.memory.freeBlock(block, this.thread.here());
    if (this.variadic) this.processor.variadicLists.forget(this.variadic);
    this.thread.registersUsed = this.base - this.code.temporaryWords;
  }
}
