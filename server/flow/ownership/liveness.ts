// What the analysis needs to know of a function's shape.
import type { Node } from "../../../runtime/c";
import {
  type BasicBlock,
  type IrFunction,
  inputsOf,
  type Operand,
  successorsOf,
  targetOf,
} from "../../../runtime/c/ir";

export interface Shape {
  /** For each block, the registers and slots whose values at its start may still be read. See `slotKey`. */
  readonly live: readonly ReadonlySet<number>[];
  /** For each block, whether several edges lead to it. */
  readonly merges: readonly boolean[];
  /** For each block, where an edge to it leads: past the empty blocks that only jump on, which are never run. */
  readonly onward: readonly BasicBlock[];
  /** The first block that an edge leads back to. Those before it run once. */
  readonly firstLoop: number;
  /** The registers that some instruction reads. */
  readonly read: ReadonlySet<number>;
}

/** A slot's number among the registers'. */
export function slotKey(slot: { readonly id: number }): number {
  return -1 - slot.id;
}

export function shapeOf({ blocks }: IrFunction): Shape {
  const live = blocks.map(() => new Set<number>());
  const written = blocks.map(() => new Set<number>());
  const predecessors = blocks.map((): number[] => []);
  const read = new Set<number>();
  /** Pairs of a block, and a register that is live at its start. */
  const pending: number[] = [];
  const onward = onwardIn(blocks);
  let firstLoop = blocks.length;
  for (const block of blocks) {
    const { id, instructions, terminator } = block;
    if (onward[id] !== block) continue;
    const defined = written[id] as Set<number>;
    for (let position = 0; position <= instructions.length; position++) {
      const step = instructions[position] ?? terminator;
      if (step.kind === "statement") continue;
      const inputs = inputsOf(step);
      for (let index = 0; index < inputs.length; index++) {
        const input = inputs[index] as Operand;
        if (input.kind !== "register") continue;
        read.add(input.id);
        if (!defined.has(input.id)) pending.push(id, input.id);
      }
      if (step.kind === "slot" && !defined.has(slotKey(step.slot))) pending.push(id, slotKey(step.slot));
      if (step.kind === "release") defined.add(slotKey(step.slot));
      const target = targetOf(step);
      if (target) defined.add(target.id);
    }
    for (const next of successorsOf(block)) {
      predecessors[(onward[next.id] as BasicBlock).id]?.push(id);
      if (next.id <= id) firstLoop = Math.min(firstLoop, next.id);
    }
  }
  while (pending.length > 0) {
    const register = pending.pop() as number;
    const block = pending.pop() as number;
    const known = live[block] as Set<number>;
    if (known.has(register)) continue;
    known.add(register);
    const sources = predecessors[block] as number[];
    for (let index = 0; index < sources.length; index++) {
      const source = sources[index] as number;
      if (!written[source]?.has(register)) pending.push(source, register);
    }
  }
  return { live, merges: predecessors.map((edges, id) => edges.length > (id === 0 ? 0 : 1)), onward, read, firstLoop };
}

function onwardIn(blocks: readonly BasicBlock[]): readonly BasicBlock[] {
  const onward = [...blocks];
  const loopHeads = new Set([0]);
  // Backwards, so that the edges which lead back to a block are seen before it.
  for (let id = blocks.length - 1; id >= 0; id--) {
    const block = blocks[id] as BasicBlock;
    const { instructions, terminator } = block;
    for (const next of successorsOf(block)) if (next.id <= id) loopHeads.add(next.id);
    const isPassage = instructions.length === 0 && terminator.kind === "jump" && !isExplicitJump(terminator.node);
    if (isPassage && terminator.to.id > id && !loopHeads.has(id)) onward[id] = onward[terminator.to.id] as BasicBlock;
  }
  return onward;
}

export function isExplicitJump({ kind }: Node): boolean {
  return kind === "goto" || kind === "break" || kind === "continue";
}
