import { Arena } from "./arena";
import { accessFault, addressText, BLOCK_SPAN, Block, byteCount, historyOf, MAX_BLOCK_BYTES } from "./block";
import type { Allocation, AllocationKind, ConcurrencyObserver, Memory, StackEntry } from "./contract";
import { Fault, LimitReached } from "./stop";
import { type Address, OFFSET_BITS } from "./value";

const MAX_BLOCKS = 2 ** (53 - OFFSET_BITS);
const STACK_BYTES = 8 * 2 ** 20;
const WORD = 2 ** 32;

/** How many dead allocations keep their label and history. Older ones cost one array slot each. */
const REMEMBERED_DEAD = 1 << 16;

/** Charged to the limit for each live allocation, on top of its bytes. */
const BLOCK_OVERHEAD = 96;

export class CheckedMemory implements Memory {
  readonly arena = new Arena();
  /** By id. Null points into the first, which is dead. */
  readonly blocks: Block[] = [deadBlock(0, "runtime", undefined)];
  observer: ConcurrencyObserver | undefined = undefined;
  readonly changed: Allocation[] = [];
  readonly #recentlyDead: Block[] = [];
  readonly #tombstones = new Map<Allocation["staleRule"] | AllocationKind, Block>();
  #deaths = 0;
  #liveBytes = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly here: () => StackEntry | undefined,
  ) {}

  allocate(size: number, kind: AllocationKind, label: string, zeroed: boolean): Address {
    return this.allocateBlock(size, kind, label, zeroed, this.here()).base;
  }

  allocateBlock(
    size: number,
    kind: AllocationKind,
    label: string,
    zeroed: boolean,
    maker: StackEntry | undefined,
  ): Block {
    if (kind === "stack" && size >= STACK_BYTES) {
      const message = `${label} needs ${byteCount(size)}, which overflows the stack: Linux gives a thread 8 MiB.`;
      throw new Fault("invalid-memory-access", message.replace(/^the/, "The"));
    }
    if (!(size >= 0 && size < MAX_BLOCK_BYTES)) {
      throw new LimitReached(`An allocation of ${byteCount(size)} is more than the simulator allows.`);
    }
    if (this.#liveBytes + size > this.maxBytes) {
      throw new LimitReached(`The run holds more than its limit of ${byteCount(this.maxBytes)} of memory.`);
    }
    if (this.blocks.length === MAX_BLOCKS) throw new LimitReached(`The run made ${MAX_BLOCKS} allocations.`);
    this.#liveBytes += size + BLOCK_OVERHEAD;
    const block = new Block(this.blocks.length, this.arena.take(size, zeroed), size | 0, kind, label, maker);
    this.blocks.push(block);
    return block;
  }

  free(address: Address): void {
    const block = this.allocationAt(address);
    if (!block) {
      throw new Fault("invalid-memory-access", `${addressText(address)} is freed, but points to no allocation.`);
    }
    if (!block.live) {
      const message = `This frees ${block.label}, which ${block.kind === "stack" ? "is out of scope" : "was already freed"}.`;
      throw new Fault(block.staleRule ? "double-release" : "invalid-memory-access", message, historyOf(block));
    }
    if (address !== block.base) {
      const message = `This frees a pointer at offset ${address - block.base} of ${block.label}, not its start.`;
      throw new Fault("invalid-memory-access", message, historyOf(block));
    }
    this.observer?.access(block, 0, block.size, true);
    this.freeBlock(block, this.here());
  }

  freeBlock(block: Block, at: StackEntry | undefined): void {
    this.noteChange(block);
    if (block.movable) this.#retire(block.movable, at);
    this.arena.giveBack(block.start, block.size);
    this.#liveBytes -= block.size + BLOCK_OVERHEAD;
    this.#retire(block, at);
  }

  noteChange(allocation: Allocation): void {
    if (!allocation.watched) return;
    allocation.watched = false;
    this.changed.push(allocation);
  }

  /** Another address for the live allocation that starts at `base`. It is the same one until `move`. */
  movableAddress(base: Address): Address {
    const home = this.allocationAt(base) as Block;
    if (!home.movable) {
      if (this.blocks.length === MAX_BLOCKS) throw new LimitReached(`The run made ${MAX_BLOCKS} allocations.`);
      home.movable = new Block(this.blocks.length, home.start, home.size, home.kind, home.label, this.here());
      home.movable.home = home;
      home.movable.watched = true;
      home.movable.staleRule = home.staleRule;
      this.blocks.push(home.movable);
    }
    return home.movable.base;
  }

  /** Makes every pointer that came from `movableAddress(base)` stale. */
  move(base: Address): void {
    const home = this.allocationAt(base);
    if (!home?.movable) return;
    home.movable.moved = true;
    home.movable.staleRule = undefined;
    this.#retire(home.movable, this.here());
    home.movable = undefined;
  }

  homeOf(address: Address): Address {
    const block = this.allocationAt(address);
    return block?.home && block.live ? block.home.base + (address - block.base) : address;
  }

  #retire(block: Block, at: StackEntry | undefined): void {
    block.kill(at?.at);
    const slot = this.#deaths++ % REMEMBERED_DEAD;
    const oldest = this.#recentlyDead[slot];
    if (oldest) this.blocks[oldest.id] = this.#tombstoneFor(oldest);
    this.#recentlyDead[slot] = block;
  }

  allocationAt(address: Address): Block | undefined {
    const id = Math.round(address / BLOCK_SPAN);
    const block = id > 0 ? this.blocks[id] : undefined;
    return block && block.id !== id ? deadBlock(id, block.kind, block.staleRule) : block;
  }

  *liveAllocations(): Iterable<Block> {
    for (const block of this.blocks) if (block.live && !block.home) yield block;
  }

  /**
   * Checks an access, and gives its position in the arena. Every access comes through here while there is an
   * observer; without one, the interpreter makes the same check inline.
   */
  locate(address: Address, length: number, write: boolean): number {
    const id = Math.floor(address / BLOCK_SPAN);
    const block = this.blocks[id];
    const offset = address - id * BLOCK_SPAN;
    if (!block || !(length >= 0 && offset + length <= block.limit) || (write && block.readOnly)) {
      throw accessFault(this.allocationAt(address), address, length, write);
    }
    if (write && block.watched) this.noteChange(block.home ?? block);
    this.observer?.access(block.home ?? block, offset, length, write);
    return block.start + offset;
  }

  readInt(address: Address, size: 1 | 2 | 4 | 8, signed: boolean): number {
    const at = this.#forUse(address, size);
    const view = this.arena.view;
    if (size === 8) {
      const high = view.getInt32(at + 4, true);
      return (signed ? high : high >>> 0) * WORD + view.getUint32(at, true);
    }
    if (size === 4) return signed ? view.getInt32(at, true) : view.getUint32(at, true);
    if (size === 2) return signed ? view.getInt16(at, true) : view.getUint16(at, true);
    return signed ? view.getInt8(at) : view.getUint8(at);
  }

  readBigInt(address: Address, signed: boolean): bigint {
    const at = this.#forUse(address, 8);
    return signed ? this.arena.view.getBigInt64(at, true) : this.arena.view.getBigUint64(at, true);
  }

  writeInt(address: Address, size: 1 | 2 | 4 | 8, value: number | bigint): void {
    const at = this.#forWrite(address, size);
    const view = this.arena.view;
    const low = typeof value === "bigint" ? Number(BigInt.asIntN(32, value)) : value | 0;
    if (size === 1) view.setInt8(at, low);
    else if (size === 2) view.setInt16(at, low, true);
    else view.setInt32(at, low, true);
    if (size === 8) {
      const high = typeof value === "bigint" ? Number(BigInt.asIntN(32, value >> 32n)) : Math.floor(value / WORD);
      view.setInt32(at + 4, high, true);
    }
  }

  readPointer(address: Address): Address {
    return this.readInt(address, 8, true);
  }

  writePointer(address: Address, value: Address): void {
    this.writeInt(address, 8, value);
  }

  readFloat(address: Address, size: 4 | 8): number {
    const at = this.#forUse(address, size);
    return size === 4 ? this.arena.view.getFloat32(at, true) : this.arena.view.getFloat64(at, true);
  }

  writeFloat(address: Address, size: 4 | 8, value: number): void {
    const at = this.#forWrite(address, size);
    if (size === 4) this.arena.view.setFloat32(at, value, true);
    else this.arena.view.setFloat64(at, value, true);
  }

  readBytes(address: Address, length: number): Uint8Array {
    if (length === 0) return new Uint8Array(0);
    const at = this.#forUse(address, length);
    return this.arena.bytes.slice(at, at + length);
  }

  peekBytes(address: Address, length: number): Uint8Array {
    if (length === 0) return new Uint8Array(0);
    const at = this.locate(address, length, false);
    return this.arena.bytes.slice(at, at + length);
  }

  writeBytes(address: Address, bytes: Uint8Array): void {
    if (bytes.length > 0) this.arena.bytes.set(bytes, this.#forWrite(address, bytes.length));
  }

  writeAscii(address: Address, text: string): void {
    if (text.length === 0) return;
    const at = this.#forWrite(address, text.length);
    const { bytes } = this.arena;
    for (let index = 0; index < text.length; index++) bytes[at + index] = text.charCodeAt(index);
  }

  readCString(address: Address, maxLength: number = Number.POSITIVE_INFINITY): Uint8Array {
    if (maxLength <= 0) return new Uint8Array(0);
    const at = this.locate(address, 1, false);
    const block = this.allocationAt(address) as Block;
    const end = Math.min(block.start + block.size, at + maxLength);
    const bytes = this.arena.bytes;
    let stop = at;
    while (stop < end && bytes[stop] !== 0) stop++;
    const length = stop - at;
    if (stop === end && length < maxLength) {
      const message = `The string in ${block.label} has no terminator, so reading it runs past the end.`;
      throw new Fault("invalid-memory-access", message, historyOf(block));
    }
    this.#forUse(address, Math.min(length + 1, maxLength));
    return bytes.slice(at, stop);
  }

  copy(to: Address, from: Address, length: number): void {
    if (length === 0) return;
    const source = this.locate(from, length, false);
    const target = this.locate(to, length, true);
    this.arena.bytes.copyWithin(target, source, source + length);
    this.arena.shadowBytes.copyWithin(target, source, source + length);
  }

  fill(address: Address, byte: number, length: number): void {
    if (length === 0) return;
    const at = this.#forWrite(address, length);
    this.arena.bytes.fill(byte, at, at + length);
  }

  isInitialised(address: Address, length: number): boolean {
    return length === 0 || this.#firstUninitialised(this.locate(address, length, false), length) < 0;
  }

  #firstUninitialised(at: number, length: number): number {
    const shadow = this.arena.shadowBytes;
    for (let index = 0; index < length; index++) if (shadow[at + index] !== 0) return index;
    return -1;
  }

  #forUse(address: Address, length: number): number {
    const at = this.locate(address, length, false);
    const index = this.#firstUninitialised(at, length);
    if (index < 0) return at;
    const block = this.allocationAt(address) as Block;
    const message = `Read of uninitialised memory, at offset ${address - block.base + index} of ${block.label}.`;
    throw new Fault("invalid-memory-access", message, historyOf(block));
  }

  #forWrite(address: Address, length: number): number {
    const at = this.locate(address, length, true);
    const shadow = this.arena.shadowBytes;
    if (length > 16) shadow.fill(0, at, at + length);
    else for (let index = 0; index < length; index++) shadow[at + index] = 0;
    return at;
  }

  #tombstoneFor(block: Block): Block {
    const key = block.staleRule ?? block.kind;
    let tombstone = this.#tombstones.get(key);
    if (!tombstone) {
      tombstone = deadBlock(0, block.kind, block.staleRule);
      this.#tombstones.set(key, tombstone);
    }
    return tombstone;
  }
}

function deadBlock(id: number, kind: AllocationKind, staleRule: Allocation["staleRule"]): Block {
  const label = kind === "stack" ? "a local variable" : staleRule ? "an object" : "a block of memory";
  const block = new Block(id, 0, 0, kind, label, undefined);
  block.staleRule = staleRule;
  block.kill(undefined);
  return block;
}
