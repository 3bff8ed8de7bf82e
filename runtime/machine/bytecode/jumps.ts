// Bytecode for the ends of basic blocks.
import type { ComparisonOperator, CType } from "../../c";
import {
  type BasicBlock,
  type BinaryInstruction,
  type Branch,
  type ComputedJump,
  type Instruction,
  isComparison,
  type SwitchJump,
  type Terminator,
} from "../../c/ir";
import { Fault } from "../stop";
import { COMPARISONS, emitBinary } from "./arithmetic";
import { type Assembler, ZERO } from "./assembler";
import { returnFrom } from "./call-site";
import { Op } from "./opcodes";
import { isFloat, readScalar, representationOf } from "./registers";

type Comparison = BinaryInstruction & { readonly operator: ComparisonOperator };

/** An integer or a pointer that takes one register. */
export function isWord(type: CType): boolean {
  return type.kind === "pointer" || (type.kind === "integer" && type.size <= 8);
}

export class Jumps {
  /** Where each block starts, by id. */
  readonly #starts: number[] = [];
  readonly #unresolved: (readonly [number, BasicBlock, BasicBlock])[] = [];

  constructor(private readonly assembler: Assembler) {}

  start(block: BasicBlock): void {
    this.#starts[block.id] = this.assembler.pc;
  }

  emit(terminator: Terminator, following: BasicBlock | undefined): void {
    const assembler = this.assembler;
    switch (terminator.kind) {
      case "jump":
        if (terminator.to !== following) this.#jump(Op.Jump, ZERO, terminator.to, terminator.to);
        break;
      case "branch":
        this.#branch(terminator);
        break;
      case "switch":
        this.#switch(terminator);
        break;
      case "computed-jump":
        this.#computed(terminator);
        break;
      case "return": {
        const type = assembler.code.definition.type.result;
        const value = terminator.value && {
          register: assembler.operand(terminator.value),
          held: representationOf(type),
          type,
        };
        assembler.step((frame) => returnFrom(frame, value));
        break;
      }
      case "unreachable":
        assembler.step((frame) => {
          throw new Fault("undefined-behaviour", `${frame.quote()} returned, though it is declared never to.`);
        });
    }
  }

  /** Whether the instruction is a comparison of integers that only the branch after it reads. */
  canFuse(instruction: Instruction, terminator: Terminator): instruction is Comparison {
    if (instruction.kind !== "binary" || !isComparison(instruction.operator) || terminator.kind !== "branch")
      return false;
    return (
      terminator.condition === instruction.target &&
      this.assembler.isSingleUse(instruction.target) &&
      [instruction.left, instruction.right].every(({ type }) => isWord(type))
    );
  }

  emitFused({ operator, left, right }: Comparison, { whenTrue, whenFalse }: Branch): void {
    const { assembler } = this;
    const { equality, swapped, inverted } = COMPARISONS[operator];
    const { bits, signed } = representationOf(left.type);
    const ordering = signed ? [Op.BranchLess32, Op.BranchLess64] : [Op.BranchBelow32, Op.BranchBelow64];
    const op = (equality ? [Op.BranchEqual32, Op.BranchEqual64] : ordering)[bits > 32 ? 1 : 0] as Op;
    const [a, b] = [assembler.operand(left), assembler.operand(right)];
    this.#unresolved.push(inverted ? [assembler.pc, whenFalse, whenTrue] : [assembler.pc, whenTrue, whenFalse]);
    assembler.emit(op, ZERO, swapped ? b : a, swapped ? a : b);
  }

  resolve(): void {
    for (const [pc, first, second] of this.#unresolved) {
      this.assembler.patch(pc, this.#startOf(first), this.#startOf(second));
    }
  }

  #startOf(block: BasicBlock): number {
    return this.#starts[block.id] as number;
  }

  #jump(op: Op, condition: number, first: BasicBlock, second: BasicBlock): void {
    this.#unresolved.push([this.assembler.pc, first, second]);
    this.assembler.emit(op, ZERO, condition);
  }

  #branch({ condition, whenTrue, whenFalse }: Branch): void {
    const assembler = this.assembler;
    const held = representationOf(condition.type);
    const register = assembler.operand(condition);
    if (isFloat(held) || held.bits > 64) {
      const truth = assembler.scratch();
      emitBinary(assembler, "!=", held, truth, register, assembler.constant(held, 0n));
      this.#jump(Op.Branch32, truth, whenTrue, whenFalse);
    } else this.#jump(held.bits > 32 ? Op.Branch64 : Op.Branch32, register, whenTrue, whenFalse);
  }

  #switch({ subject, cases, otherwise }: SwitchJump): void {
    const held = representationOf(subject.type);
    const register = this.assembler.operand(subject);
    const singles = cases.filter(({ low, high }) => low === high);
    const table = new Map(singles.map(({ low, to }) => [held.bits > 32 ? low : Number(low), to]));
    const ranges = cases.filter(({ low, high }) => low < high);
    this.assembler.step((frame) => {
      frame.require(register, held);
      const value = readScalar(frame.thread, frame.base + register, held);
      const to = table.get(value) ?? ranges.find(({ low, high }) => low <= value && value <= high)?.to;
      frame.next = this.#startOf(to ?? otherwise);
    });
  }

  #computed({ address, labels }: ComputedJump): void {
    const register = this.assembler.operand(address);
    this.assembler.linkedStep((_, linker) => {
      const table = new Map([...labels].map(([label, block]) => [linker.labelAddress(label), block]));
      return (frame) => {
        const to = table.get(frame.address(register));
        if (!to) throw new Fault("undefined-behaviour", `${frame.quote()} jumps to no label of this function.`);
        frame.next = this.#startOf(to);
      };
    });
  }
}
