// What the analysis needs to know of a function's shape.
import { type BasicBlock, type IrFunction, inputsOf, successorsOf, targetOf } from "../../../runtime/c/ir";

export interface Shape {
  /** For each block, the registers and slots whose values at its start may still be read. See `slotKey`. */
  readonly live: readonly ReadonlySet<number>[];
  /** For each block, whether several edges lead to it. */
  readonly merges: readonly boolean[];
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
  const predecessors = blocks.map((): BasicBlock[] => []);
  const read = new Set<number>();
  const pending: [block: number, register: number][] = [];
  let firstLoop = blocks.length;
  for (const block of blocks) {
    const defined = written[block.id] as Set<number>;
    for (const step of [...block.instructions, block.terminator]) {
      for (const input of inputsOf(step)) {
        if (input.kind !== "register") continue;
        read.add(input.id);
        if (!defined.has(input.id)) pending.push([block.id, input.id]);
      }
      if (step.kind === "slot" && !defined.has(slotKey(step.slot))) pending.push([block.id, slotKey(step.slot)]);
      if (step.kind === "release") defined.add(slotKey(step.slot));
      const target = targetOf(step);
      if (target) defined.add(target.id);
    }
    for (const next of successorsOf(block)) {
      predecessors[next.id]?.push(block);
      if (next.id <= block.id) firstLoop = Math.min(firstLoop, next.id);
    }
  }
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [block, register] = next;
    const known = live[block] as Set<number>;
    if (known.has(register)) continue;
    known.add(register);
    for (const { id } of predecessors[block] ?? []) if (!written[id]?.has(register)) pending.push([id, register]);
  }
  return { live, merges: predecessors.map((edges, id) => edges.length > (id === 0 ? 0 : 1)), read, firstLoop };
}
