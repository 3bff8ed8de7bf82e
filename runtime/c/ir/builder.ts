import { wrapTo } from "../constant";
import type { CType } from "../ctype";
import { isSoftwareFloat, packParts, realParts } from "../software-floats";
import type { Expression, FunctionDefinition, Node, Variable } from "../tree";
import { alignOf, pointerTo, sameType, UNKNOWN } from "../types";
import type {
  BasicBlock,
  Constant,
  Instruction,
  MemoryPlace,
  Operand,
  Register,
  Slot,
  Terminator,
} from "./instructions";
import { operandType, scalarOf } from "./values";

/** A block's lifetime, or the part of one after a VLA or a variable with a cleanup function. */
export interface Scope {
  readonly parent: Scope | undefined;
  readonly slots: Slot[];
  readonly isBlock: boolean;
  readonly cleanup?: Variable;
}

export interface JumpTarget {
  readonly block: BasicBlock;
  readonly scope: Scope;
}

/** The state of lowering one function. */
export class Builder {
  readonly registers: Register[] = [];
  readonly slots: Slot[] = [];
  /** In the order that they were started. */
  readonly blocks: BasicBlock[] = [];
  readonly homes = new Map<Variable, Register | Slot>();
  /** The value that each VLA's length had at its declaration. */
  readonly lengths = new Map<Expression, Operand>();
  readonly labels = new Map<string, JumpTarget>();
  readonly caseBlocks = new Map<Node, BasicBlock>();
  /** Work that needs every label: it runs once the body is lowered. */
  readonly deferred: (() => void)[] = [];
  scope: Scope = { parent: undefined, slots: [], isBlock: true };
  breakTarget: JumpTarget | undefined;
  continueTarget: JumpTarget | undefined;
  current: BasicBlock;

  constructor(
    readonly definition: FunctionDefinition,
    readonly addressTaken: ReadonlySet<Variable>,
  ) {
    this.current = this.newBlock();
    this.blocks.push(this.current);
  }

  newBlock(): BasicBlock {
    return { id: -1, instructions: [], terminator: { kind: "unreachable", node: this.definition.body } };
  }

  /** Ends the current block, and goes on in `next`; without one, in a block that nothing reaches. */
  finish(terminator: Terminator, next: BasicBlock = this.newBlock()): void {
    this.current.terminator = terminator;
    this.current = next;
    this.blocks.push(next);
  }

  jump(to: BasicBlock, node: Node, next?: BasicBlock): void {
    this.finish({ kind: "jump", to, node }, next);
  }

  emit(instruction: Instruction): void {
    this.current.instructions.push(instruction);
  }

  /** Emits an instruction, and gives its result. */
  define(instruction: Instruction & { readonly target: Register }): Register {
    this.emit(instruction);
    return instruction.target;
  }

  register(type: CType, variable?: Variable): Register {
    const register: Register = { kind: "register", id: this.registers.length, type, variable };
    this.registers.push(register);
    return register;
  }

  /** Without a scope, it lasts until the function returns. */
  slot(type: CType, node: Node, scope?: Scope, variable?: Variable): Slot {
    const slot = { id: this.slots.length, type, variable, node };
    this.slots.push(slot);
    scope?.slots.push(slot);
    return slot;
  }

  get blockScope(): Scope {
    let scope = this.scope;
    while (!scope.isBlock && scope.parent) scope = scope.parent;
    return scope;
  }

  slotPlace(slot: Slot, node: Node): MemoryPlace {
    return placeAt(this.define({ kind: "slot", target: this.register(pointerTo(slot.type)), slot, node }), slot.type);
  }

  opaque(reason: string, node: Node, type: CType = UNKNOWN, inputs: readonly Operand[] = []): Register {
    return this.define({ kind: "opaque", target: this.register(operandType(type)), inputs, reason, node });
  }

  /** A snapshot, which a later assignment to the variable does not change. */
  snapshot(source: Operand, node: Node): Operand {
    if (source.kind !== "register" || !source.variable) return source;
    return this.define({ kind: "copy", target: this.register(source.type), source, node });
  }

  convert(source: Operand, type: CType, node: Node): Operand {
    const wanted = operandType(type);
    if (source.type === wanted || sameType(source.type, wanted) || type.kind === "void") return source;
    const scalar = scalarOf(wanted);
    if (source.kind === "constant") {
      const integral = scalar?.kind === "integer" || scalar?.kind === "pointer";
      if (integral && typeof source.value === "bigint") return constant(wanted, source.value);
    } else if (source.kind !== "register" && wanted.kind === "pointer") {
      return { ...source, type: wanted };
    }
    return this.define({ kind: "convert", target: this.register(wanted), source, node });
  }
}

export function constant(type: CType, value: bigint | number): Constant {
  const scalar = scalarOf(type) ?? type;
  if (scalar.kind !== "float") return { kind: "constant", type, value: wrapTo(scalar, BigInt(value)) };
  if (isSoftwareFloat(scalar))
    return { kind: "constant", type, value: Number(value), bits: packParts(realParts(value), scalar) };
  return { kind: "constant", type, value: scalar.size === 4 ? Math.fround(Number(value)) : Number(value) };
}

export function placeAt(address: Operand, type: CType, alignment: number = alignOf(type)): MemoryPlace {
  return { kind: "memory", address, offset: 0, type, path: [], bitField: undefined, alignment };
}
