import { type CType, sizeOf } from "../../c";
import {
  type BasicBlock,
  type Instruction,
  type IrFunction,
  inputsOf,
  type Operand,
  type Register,
  scalarOf,
  type Terminator,
  targetOf,
} from "../../c/ir";
import type { Linker } from "../link/linker";
import type { Address } from "../value";
import { Code, type Origin, type Step } from "./code";
import { INSTRUCTION_WORDS, Op } from "./opcodes";
import {
  REGISTER_WORDS,
  type Representation,
  registerFile,
  representationOf,
  writeAddress,
  writeScalar,
} from "./registers";

/** Holds zero, and stands for any operand that an instruction lacks. */
export const ZERO = 0;

/** Room for the widest constant, a complex `long double`. */
const SCRATCH = registerFile(4 * REGISTER_WORDS);

interface Lifetime {
  readonly block: BasicBlock;
  last: Instruction | Terminator;
  mentions: number;
  crossesBlocks: boolean;
}

/** What the code is compiled for. */
export interface Target {
  readonly tracesLines: boolean;
  readonly isProbed: boolean;
  readonly linker: Linker;
}

/** Puts what belongs to one run into that run's copy of the code. */
type Fixup = (code: Code, linker: Linker) => void;

/** It outlives the run, so it holds no address, line or part of a machine. */
export interface Compiled {
  readonly code: Code;
  /** In the order of the source, which decides the addresses that they allocate. */
  readonly fixups: readonly Fixup[];
  /** Whether a host supplied each member of a built-in struct that it uses. */
  readonly hostFields: ReadonlyMap<string, boolean>;
}

const unlinked: Step = () => {
  throw new Error("code was run before it was linked");
};

/** Builds a `Code`: emits instructions and gives out registers. */
export class Assembler {
  readonly code: Code;
  /** What the next instructions come from. */
  origin: Origin;
  readonly #words: number[] = [];
  readonly #template: number[] = [0, 0, 0, 0];
  readonly #constants = new Map<string, number>([["0,0,0,0", ZERO]]);
  readonly #homes = new Map<Register, number>();
  readonly #lifetimes = new Map<Register, Lifetime>();
  readonly #vacant: number[] = [];
  readonly #scratch: number[] = [];
  readonly #fixups: Fixup[] = [];
  readonly #hostFields = new Map<string, boolean>();
  readonly tracesLines: boolean;
  readonly isProbed: boolean;
  /** Let go at the end, since steps may keep the assembler alive. */
  #linker: Linker | undefined;

  constructor(ir: IrFunction, { tracesLines, isProbed, linker }: Target) {
    this.tracesLines = tracesLines;
    this.isProbed = isProbed;
    this.#linker = linker;
    this.code = new Code(ir.definition);
    this.origin = { node: ir.definition };
    for (const block of ir.blocks) {
      for (const step of block.instructions) this.#noteLifetimes(block, step);
      this.#noteLifetimes(block, block.terminator);
    }
    for (const parameter of ir.parameters) this.#homes.set(parameter, this.#variable(parameter.type));
    this.code.parameters = ir.parameters.map((parameter) => this.register(parameter));
    this.code.slots = ir.slots.map(() => this.#inTemplate([0, 0, 0, 0]));
    if (isProbed) this.#noteHomes(ir);
  }

  get pc(): number {
    return this.#words.length;
  }

  emit(op: Op, d: number, a: number = ZERO, b: number = ZERO, m: number = 0, n: number = 0): void {
    this.#words.push(op, d, a, b, m, n);
    this.code.origins.push(this.origin);
  }

  step(step: Step): void {
    this.emit(Op.Step, ZERO, ZERO, ZERO, this.code.steps.push(step) - 1);
  }

  /** A step that is made for each run. */
  linkedStep(make: (code: Code, linker: Linker) => Step): void {
    const index = this.code.steps.length;
    this.step(unlinked);
    this.#fixups.push((code, linker) => {
      code.steps[index] = make(code, linker);
    });
  }

  /** A constant that each run has its own value for. Those with the same key share a register. */
  linkedAddress(key: string, addressIn: (linker: Linker) => Address): number {
    const known = this.#constants.get(key);
    if (known !== undefined) return known;
    const register = this.#inTemplate([0, 0, 0, 0]);
    this.#constants.set(key, register);
    this.#fixups.push(({ template }, linker) => writeAddress({ registers: template }, register, addressIn(linker)));
    return register;
  }

  isHosted(field: string): boolean {
    const isHosted = this.#linker?.isHosted(field) === true;
    this.#hostFields.set(field, isHosted);
    return isHosted;
  }

  /** Sets the immediates of the instruction at `pc`. */
  patch(pc: number, m: number, n: number): void {
    this.#words[pc + INSTRUCTION_WORDS - 2] = m;
    this.#words[pc + INSTRUCTION_WORDS - 1] = n;
  }

  finish(): Compiled {
    this.code.words = new Int32Array(this.#words);
    this.code.template = new Int32Array(this.#template);
    this.#linker = undefined;
    return { code: this.code, fixups: this.#fixups, hostFields: this.#hostFields };
  }

  constant(held: Representation, value: number | bigint): number {
    const { registers } = SCRATCH;
    registers.fill(0);
    writeScalar(SCRATCH, 0, held, value);
    const words: number[] = [];
    for (let word = 0; word < held.words; word++) words.push(registers[word] as number);
    return this.#shared(words);
  }

  uninitialised(type: CType): number {
    return this.#shared(blank(registersFor(type)));
  }

  /** A register for use within one IR instruction. */
  scratch(): number {
    const register = this.#temporary();
    this.#scratch.push(register);
    return register;
  }

  /** The register that holds an operand, after any code that it takes to put it there. */
  operand(operand: Operand): number {
    switch (operand.kind) {
      case "register":
        return this.register(operand);
      case "constant":
        return this.constant(representationOf(operand.type), operand.bits ?? operand.value);
      case "string": {
        const { literal } = operand;
        const key = `string ${sizeOf(literal.type)} ${literal.units}`;
        return this.linkedAddress(key, (linker) => linker.stringAddress(literal));
      }
      case "label":
        return this.linkedAddress(`label ${operand.label}`, (linker) => linker.labelAddress(operand.label));
      case "global":
        return this.#resolveWhenReached(operand.symbol);
    }
  }

  register(register: Register): number {
    let home = this.#homes.get(register);
    if (home === undefined) {
      home = this.#isShortLived(register) ? this.#temporary() : this.#variable(register.type);
      this.#homes.set(register, home);
    }
    return home;
  }

  /** Makes a temporary another name for a variable's register. */
  alias(temporary: Register, variable: Register): void {
    this.#homes.set(temporary, this.register(variable));
  }

  /** Whether a temporary is written once and then read once, in one block. */
  isSingleUse(register: Register): boolean {
    return this.#isShortLived(register) && this.#lifetimes.get(register)?.mentions === 2;
  }

  /** Frees the registers that nothing after this IR instruction needs. */
  retire(step: Instruction | Terminator): void {
    if (this.#scratch.length > 0) this.#vacant.push(...this.#scratch.splice(0));
    for (const register of registersIn(step)) {
      const home = this.#homes.get(register);
      if (home === undefined || home >= 0 || this.#lifetimes.get(register)?.last !== step) continue;
      this.#homes.delete(register);
      this.#vacant.push(home);
    }
  }

  /** A global is looked up only when reached, as one that is not modelled must not stop a run that never needs it. */
  #resolveWhenReached(symbol: (Operand & { kind: "global" })["symbol"]): number {
    const register = this.scratch();
    const pc = this.pc;
    this.step((frame) => {
      const address = frame.processor.linker.addressOfSymbol(symbol);
      const at = frame.base + register;
      const { registers } = frame.thread;
      writeAddress(frame.thread, at, address);
      if (symbol.kind === "variable" && symbol.threadLocal) return;
      frame.code.words.set([Op.Constant, register, ZERO, ZERO, registers[at] ?? 0, registers[at + 1] ?? 0], pc);
    });
    return register;
  }

  #noteHomes({ registers, slots }: IrFunction): void {
    const { homes } = this.code;
    for (const each of registers) {
      if (each.variable) homes.set(each.variable, { register: this.register(each), isSlot: false });
    }
    for (const { variable, id } of slots) {
      if (variable) homes.set(variable, { register: this.code.slots[id] as number, isSlot: true });
    }
  }

  #noteLifetimes(block: BasicBlock, step: Instruction | Terminator): void {
    for (const register of registersIn(step)) {
      const lifetime = this.#lifetimes.get(register) ?? { block, last: step, mentions: 0, crossesBlocks: false };
      lifetime.last = step;
      lifetime.mentions++;
      lifetime.crossesBlocks ||= lifetime.block !== block;
      this.#lifetimes.set(register, lifetime);
    }
  }

  #isShortLived(register: Register): boolean {
    return !register.variable && !isWide(register.type) && this.#lifetimes.get(register)?.crossesBlocks === false;
  }

  #temporary(): number {
    const vacant = this.#vacant.pop();
    if (vacant !== undefined) return vacant;
    this.code.temporaryWords += REGISTER_WORDS;
    return -this.code.temporaryWords;
  }

  #variable(type: CType): number {
    return this.#inTemplate(blank(registersFor(type)));
  }

  #shared(words: readonly number[]): number {
    const key = words.join();
    const register = this.#constants.get(key) ?? this.#inTemplate(words);
    this.#constants.set(key, register);
    return register;
  }

  #inTemplate(words: readonly number[]): number {
    return this.#template.push(...words) - words.length;
  }
}

function blank(registers: number): number[] {
  const words: number[] = [];
  for (let register = 0; register < registers; register++) words.push(0, 0, -1, -1);
  return words;
}

function registersIn(step: Instruction | Terminator): Register[] {
  const registers = inputsOf(step).filter((operand) => operand.kind === "register");
  const target = targetOf(step);
  if (target) registers.push(target);
  return registers;
}

function isWide(type: CType): boolean {
  return registersFor(type) > 1;
}

export function registersFor(type: CType): number {
  const size = sizeOf(type);
  return size === 16 ? 2 : size === 32 && scalarOf(type) ? 4 : 1;
}
