import type { Location, Note, RuleId } from "../report";
import type { Allocation, AllocationKind, StackEntry } from "./contract";
import { Fault } from "./stop";
import { storyNotes } from "./story";
import { type Address, OFFSET_BITS } from "./value";

/** The distance between the bases of two allocations. */
export const BLOCK_SPAN = 2 ** OFFSET_BITS;

/** Half the span, so that a pointer just before an allocation is not taken for one far past the previous. */
export const MAX_BLOCK_BYTES = BLOCK_SPAN / 2;

export class Block implements Allocation {
  live = true;
  readOnly = false;
  staleRule: RuleId | undefined = undefined;
  freedAt: Location | undefined = undefined;
  /** How many bytes may be touched: `size`, or -1 once dead. One comparison then checks bounds and life. */
  limit: number;
  /** A movable block is a second name for the bytes of its `home`, and dies when they are said to move. */
  home: Block | undefined = undefined;
  movable: Block | undefined = undefined;
  moved = false;
  /** Its next write takes the checked path, which reports it. A movable block always is, for its home's sake. */
  watched = false;

  constructor(
    readonly id: number,
    /** Its position in the arena. */
    readonly start: number,
    readonly size: number,
    readonly kind: AllocationKind,
    public label: string,
    readonly maker: StackEntry | undefined,
  ) {
    this.limit = size;
  }

  get base(): Address {
    return this.id * BLOCK_SPAN;
  }

  get madeAt(): Location | undefined {
    return this.maker?.at;
  }

  kill(at: Location | undefined): void {
    this.live = false;
    this.limit = -1;
    this.freedAt = at;
  }
}

export function byteCount(count: number): string {
  return count === 1 ? "1 byte" : `${count} bytes`;
}

export function addressText(address: Address): string {
  return `0x${BigInt.asUintN(64, BigInt(Number.isFinite(address) ? Math.trunc(address) : -1)).toString(16)}`;
}

/** Where an allocation was made and where it died, for a finding. */
export function historyOf(allocation: Allocation): Note[] {
  const local = allocation.kind === "stack";
  const made = local || allocation.kind === "static" ? "declared" : "allocated";
  return storyNotes(
    allocation.base,
    ["made", allocation.madeAt, `${allocation.label} is ${made} here`],
    ["died", allocation.freedAt, local ? "it goes out of scope here" : "it is freed here"],
  );
}

/** Says what is wrong with an access that failed its check. */
export function accessFault(block: Block | undefined, address: Address, length: number, write: boolean): Fault {
  const access = `${write ? "Write" : "Read"} of ${byteCount(length)}`;
  if (!block) {
    const pointer =
      Math.abs(address) < MAX_BLOCK_BYTES / 128
        ? `a null pointer${address === 0 ? "" : `, at offset ${address}`}`
        : `${addressText(address)}, which points to no allocation`;
    return new Fault("invalid-memory-access", `${access} through ${pointer}.`);
  }
  const fault = (message: string, rule: RuleId = "invalid-memory-access"): Fault =>
    new Fault(rule, message, historyOf(block));
  if (block.moved) {
    const message = `${access} through a pointer into ${block.label}, which has moved: such a pointer lasts only while a handle to the object is open.`;
    const story = storyNotes(
      (block.home ?? block).base,
      ["made", block.home?.madeAt, "the object is made here"],
      ["used", block.madeAt, "C first gets a pointer to its old place here"],
      ["died", block.freedAt, "the collector moves it here"],
    );
    return new Fault("invalid-memory-access", message, story);
  }
  if (!block.live) {
    const end = block.kind === "stack" ? "went out of scope" : "was freed";
    return fault(`${access} in ${block.label} after it ${end}.`, block.staleRule);
  }
  if (block.kind === "function") return fault(`${access} in ${block.label}, which is code.`);
  const offset = address - block.base;
  if (offset >= 0 && length >= 0 && offset + length <= block.size) {
    return fault(`${access} in ${block.label}, which is read-only.`);
  }
  return fault(`${access} at offset ${offset} is outside ${block.label}, which has ${byteCount(block.size)}.`);
}
