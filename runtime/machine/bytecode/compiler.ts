import {
  type BasicBlock,
  type Instruction,
  type IrFunction,
  inputsOf,
  type Move,
  type Register,
  type Terminator,
  targetOf,
} from "../../c/ir";
import { Fault, Unresolved, Unsupported } from "../stop";
import { emitAccess, emitSlotAddress } from "./access";
import { emitBinary, emitConversion, emitMove, emitUnary } from "./arithmetic";
import { Assembler, type Compiled, registersFor, type Target, ZERO } from "./assembler";
import { emitCall } from "./calls";
import type { Step } from "./code";
import { emitHostFieldLoad, requireMemory } from "./host-fields";
import { isWord, Jumps } from "./jumps";
import { Op } from "./opcodes";
import { INT64, REGISTER_WORDS, representationOf } from "./registers";

/** More than any atomic update takes, so that no thread's turn ends inside one. */
const ATOMIC_FUEL = 64;

/** In instructions of the graph. */
const LONGEST_REPEATED_TEST = 5;

/** What `execute` charges for a `Step`. A probe gets it back, so that a watched run keeps the schedule of a plain one. */
const STEP_FUEL = 3;

const tellProbe: Step = (frame) => {
  frame.processor.scheduler.fuel += STEP_FUEL;
  frame.processor.probe?.statement(frame);
};

const reachLine: Step = (frame) => frame.processor.scheduler.reachLine();

/** `d` is the register for the result, if there is one. */
type Emitters = {
  readonly [Kind in Instruction["kind"]]: (
    assembler: Assembler,
    instruction: Instruction & { readonly kind: Kind },
    d: number,
  ) => void;
};

const EMITTERS: Emitters = {
  statement: (assembler) => {
    if (assembler.isProbed && assembler.code.visible) assembler.step(tellProbe);
    if (assembler.tracesLines && assembler.code.visible) assembler.step(reachLine);
  },
  declare: (assembler, { target }, d) =>
    emitMove(assembler, registersFor(target.type), d, assembler.uninitialised(target.type)),
  copy: (assembler, { target, source }, d) =>
    emitMove(assembler, representationOf(target.type).words / REGISTER_WORDS, d, assembler.operand(source)),
  convert: (assembler, { target, source, node }, d) => {
    const [to, from] = [representationOf(target.type), representationOf(source.type)];
    // Code that packs bits translates or counts a whole byte by table, spare bits and all, and masks those off later.
    const indexes = "kind" in node && node.kind === "subscript" && to === INT64 && from.bits === 8 && !from.signed;
    if (indexes) assembler.emit(Op.WidenIndex, d, assembler.operand(source));
    else emitConversion(assembler, to, from, d, assembler.operand(source));
  },
  unary: (assembler, { operator, source }, d) =>
    emitUnary(assembler, operator, representationOf(source.type), d, assembler.operand(source)),
  binary: (assembler, { operator, left, right }, d) => {
    const [held] = [representationOf(left.type), representationOf(right.type)];
    emitBinary(assembler, operator, held, d, assembler.operand(left), assembler.operand(right));
  },
  element: (assembler, { base, index, stride }, d) => {
    let distance: number;
    if (index.kind === "constant") distance = assembler.constant(INT64, BigInt(index.value) * BigInt(stride));
    else if (stride === 1) distance = assembler.operand(index);
    else {
      distance = assembler.scratch();
      assembler.emit(Op.Multiply64, distance, assembler.operand(index), assembler.constant(INT64, stride));
    }
    assembler.emit(Op.Add64, d, assembler.operand(base), distance);
  },
  member: (assembler, { place }, d) => {
    requireMemory(assembler, place, "Taking the address of");
    assembler.emit(Op.Add64, d, assembler.operand(place.address), assembler.constant(INT64, place.offset));
  },
  slot: emitSlotAddress,
  release: (assembler, { slot }) => {
    const home = assembler.code.slots[slot.id] as number;
    assembler.step((frame) => frame.releaseSlot(home));
  },
  load: (assembler, { place }, d) => {
    if (!emitHostFieldLoad(assembler, place, d)) emitAccess(assembler, place, d, false);
  },
  store: (assembler, { place, source }) => {
    requireMemory(assembler, place, "Assigning to");
    emitAccess(assembler, place, assembler.operand(source), true);
  },
  "copy-bytes": (assembler, { place, source, size }) => {
    const [to, from] = [assembler.operand(place.address), assembler.operand(source)];
    assembler.step((frame) => {
      frame.processor.memory.copy(frame.address(to) + place.offset, frame.address(from), size);
      frame.processor.scheduler.fuel -= 10 + (size >> 6);
    });
  },
  "zero-bytes": (assembler, { place, size }) => {
    const to = assembler.operand(place.address);
    assembler.step((frame) => {
      frame.processor.memory.fill(frame.address(to) + place.offset, 0, size);
      frame.processor.scheduler.fuel -= 10 + (size >> 6);
    });
  },
  atomic: (assembler, { place, inside }) => {
    const address = assembler.operand(place.address);
    assembler.step((frame) => {
      const { scheduler } = frame.processor;
      const key = frame.address(address) + place.offset;
      scheduler.fuel += inside ? ATOMIC_FUEL : -ATOMIC_FUEL;
      scheduler.observer?.atomic(inside);
      scheduler.observer?.[inside ? "acquire" : "release"](key);
    });
  },
  call: emitCall,
  "va-arg": (assembler, { list, type }, d) => {
    const register = assembler.operand(list);
    assembler.step((frame) => frame.processor.variadicLists.read(frame, frame.address(register), type, d));
  },
  opaque: (_, { reason, node }) => {
    const Reason = node.kind === "asm" || node.kind === "function" ? Unsupported : Unresolved;
    throw new Reason(`${reason.charAt(0).toUpperCase()}${reason.slice(1)}.`);
  },
};

/** `missing` are the indices of the parameters that the caller does not pass. */
export function compile(ir: IrFunction, missing: readonly number[], machine: Target): Compiled {
  const assembler = new Assembler(ir, machine);
  const jumps = new Jumps(assembler);
  const absent = new Set(ir.parameters.filter((_, index) => missing.includes(index)));

  const translate = (step: Instruction | Terminator, emit: () => void): void => {
    assembler.origin = step;
    if (absent.size > 0 && step.node !== ir.definition) checkPassed(assembler, step, absent);
    try {
      emit();
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      assembler.step(stopping(error instanceof Unresolved ? Unresolved : Unsupported, error.message));
    }
    assembler.retire(step);
  };

  const translateBlock = ({ id, instructions, terminator }: BasicBlock, following: BasicBlock | undefined): void => {
    for (let index = 0; index < instructions.length; index++) {
      const instruction = instructions[index] as Instruction;
      const next = instructions[index + 1];
      // A read of a parameter that was not passed is checked for each instruction, so none is merged away.
      if (absent.size === 0 && !next && terminator.kind === "branch" && jumps.canFuse(instruction, terminator)) {
        translate(terminator, () => jumps.emitFused(instruction, terminator));
        assembler.retire(instruction);
        return;
      }
      let target = targetOf(instruction);
      if (absent.size === 0 && next && isAlias(assembler, instruction, next)) {
        assembler.alias(instruction.target, instruction.source);
        continue;
      }
      // `t = a + b; x = t` computes straight into `x`.
      if (target && next && isPlainMove(next) && next.source === target && assembler.isSingleUse(target)) {
        target = next.target;
        index++;
      }
      const d = target ? assembler.register(target) : ZERO;
      const emit = EMITTERS[instruction.kind] as (assembler: Assembler, instruction: Instruction, d: number) => void;
      translate(instruction, () => emit(assembler, instruction, d));
      if (next && target !== targetOf(instruction)) assembler.retire(next);
    }
    // The end of a loop's body repeats a short test, in place of a jump back to it.
    if (terminator.kind === "jump" && terminator.to.id <= id && isShortTest(terminator.to))
      translateBlock(terminator.to, following);
    else translate(terminator, () => jumps.emit(terminator, following));
  };

  for (const block of ir.blocks) {
    jumps.start(block);
    translateBlock(block, ir.blocks[block.id + 1]);
  }
  jumps.resolve();
  return assembler.finish();
}

/** It does not keep the error that it repeats, whose stack would keep the run alive. */
function stopping(Reason: typeof Unsupported, message: string): Step {
  return () => {
    throw new Reason(message);
  };
}

function isShortTest({ instructions, terminator }: BasicBlock): boolean {
  const isPlain = ({ kind }: Instruction): boolean => /^(statement|convert|binary|load)$/.test(kind);
  return terminator.kind === "branch" && instructions.length <= LONGEST_REPEATED_TEST && instructions.every(isPlain);
}

/** Whether it only gives a variable another type, for the next instruction to compute with. */
function isAlias(
  assembler: Assembler,
  instruction: Instruction,
  next: Instruction,
): instruction is Move & { readonly source: Register } {
  if (!isPlainMove(instruction) || (next.kind !== "element" && next.kind !== "binary")) return false;
  const { source, target } = instruction;
  const isVariable = source.kind === "register" && source.variable !== undefined && isWord(source.type);
  return isVariable && assembler.isSingleUse(target) && inputsOf(next).includes(target);
}

/** Whether it leaves the register's bits as they are. */
function isPlainMove(instruction: Instruction): instruction is Move {
  if (instruction.kind !== "convert") return instruction.kind === "copy";
  const [to, from] = [instruction.target.type, instruction.source.type];
  if (to.kind === "pointer") return from.kind === "pointer";
  if (to.kind !== "integer" || from.kind !== "integer") return false;
  return to.size === 4 ? from.size <= 4 : to.size === 8 && from.size === 8;
}

/** A parameter that was not passed stays uninitialised until the function assigns it. */
function checkPassed(assembler: Assembler, step: Instruction | Terminator, absent: ReadonlySet<Register>): void {
  for (const input of inputsOf(step)) {
    if (input.kind !== "register" || !absent.has(input)) continue;
    const register = assembler.register(input);
    const name = assembler.code.definition.symbol.name;
    assembler.step(({ thread, base }) => {
      if (thread.registers[base + register + 2] === 0) return;
      const message = `\`${name}\` reads its parameter \`${input.variable?.name}\`, which its caller did not pass.`;
      throw new Fault("undefined-behaviour", message);
    });
  }
}
