// Bytecode for the ends of basic blocks.
import type { BasicBlock, Branch, ComputedJump, SwitchJump, Terminator } from "../../c/ir";
import { Fault } from "../stop";
import { emitBinary } from "./arithmetic";
import { type Assembler, ZERO } from "./assembler";
import { returnFrom } from "./call-site";
import { Op } from "./opcodes";
import { isFloat, readScalar, representationOf } from "./registers";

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
    const linker = this.assembler.processor.linker;
    const table = new Map([...labels].map(([label, block]) => [linker.labelAddress(label), block]));
    this.assembler.step((frame) => {
      const to = table.get(frame.address(register));
      if (!to) throw new Fault("undefined-behaviour", `${frame.quote()} jumps to no label of this function.`);
      frame.next = this.#startOf(to);
    });
  }
}
