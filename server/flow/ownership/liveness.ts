import { type BasicBlock, type IrFunction, inputsOf, successorsOf, targetOf } from "../../../runtime/c/ir";

/** For each block, the registers whose values at its start may still be read. */
export function liveRegisters(ir: IrFunction): ReadonlyMap<BasicBlock, ReadonlySet<number>> {
  const live = new Map<BasicBlock, Set<number>>();
  const written = new Map<BasicBlock, Set<number>>();
  const predecessors = new Map<BasicBlock, BasicBlock[]>(ir.blocks.map((block) => [block, []]));
  const pending: [BasicBlock, number][] = [];
  for (const block of ir.blocks) {
    const defined = new Set<number>();
    for (const step of [...block.instructions, block.terminator]) {
      for (const input of inputsOf(step))
        if (input.kind === "register" && !defined.has(input.id)) pending.push([block, input.id]);
      const target = targetOf(step);
      if (target) defined.add(target.id);
    }
    live.set(block, new Set());
    written.set(block, defined);
    for (const next of successorsOf(block)) predecessors.get(next)?.push(block);
  }
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [block, register] = next;
    const known = live.get(block);
    if (!known || known.has(register)) continue;
    known.add(register);
    for (const earlier of predecessors.get(block) ?? [])
      if (!written.get(earlier)?.has(register)) pending.push([earlier, register]);
  }
  return live;
}
