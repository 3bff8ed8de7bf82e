import { BLOCK_SPAN, type Block } from "./block";
import type { Allocation } from "./contract";
import type { CheckedMemory } from "./memory";
import type { Address } from "./value";

export interface LeakScan {
  /** Pointers that only host code holds, such as a capsule's. */
  readonly roots?: Iterable<Address>;
  /** Allocations that are not the scan's business, and keep alive what they point to. */
  readonly isRoot?: (allocation: Allocation) => boolean;
}

const NATIVE_KINDS: ReadonlySet<Allocation["kind"]> = new Set(["malloc", "raw", "pymem", "pyobject"]);

/**
 * Live native allocations that no pointer in static, stack, runtime or object memory leads to. Any aligned word that
 * points into a block keeps it. What is lost only because its holder was lost is left out.
 */
export function findNativeLeaks(memory: CheckedMemory, scan: LeakScan): Block[] {
  const unreached = new Set<Block>();
  const roots: Block[] = [];
  for (const block of memory.liveAllocations()) {
    const native = NATIVE_KINDS.has(block.kind) && block.staleRule === undefined && !scan.isRoot?.(block);
    if (native) unreached.add(block);
    else roots.push(block);
  }
  if (unreached.size === 0) return [];
  for (const address of scan.roots ?? []) {
    const block = memory.allocationAt(address);
    if (block && unreached.delete(block)) roots.push(block);
  }
  markFrom(memory, roots, unreached);

  const lost = new Set<Block>();
  for (const block of unreached) {
    unreached.delete(block);
    for (const held of markFrom(memory, [block], unreached)) if (held !== block) lost.delete(held);
    lost.add(block);
  }
  return [...lost];
}

/** Removes from `unreached` all that `pending` leads to, and returns every block that a pointer was found to. */
function markFrom(memory: CheckedMemory, pending: Block[], unreached: Set<Block>): Set<Block> {
  const { words, shadowWords } = memory.arena;
  const held = new Set<Block>();
  for (let block = pending.pop(); block; block = pending.pop()) {
    const end = (block.start + (block.size & ~7)) >> 2;
    for (let word = block.start >> 2; word < end; word += 2) {
      if (shadowWords[word] !== 0) continue;
      const address = (words[word + 1] as number) * 2 ** 32 + ((words[word] as number) >>> 0);
      if (address < BLOCK_SPAN) continue;
      const target = memory.allocationAt(address);
      if (!target || Math.abs(address - target.base) > target.size) continue;
      held.add(target);
      if (unreached.delete(target)) pending.push(target);
    }
  }
  return held;
}
