import type { Allocation } from "../machine/contract";
import type { Address } from "../machine/value";
import type { PyAny } from "./object";
import type { Python } from "./python";
import type { PyType } from "./storage/type";

const WORD = 2 ** 32;

/**
 * An object's count and type, read straight from the words behind its allocation. These are the hottest accesses of a
 * run, and this class has one shape where objects have dozens. A dead allocation takes the checked path, which faults.
 */
export class Header {
  /** The runtime keeps it for the whole run. */
  permanent = false;
  /** It was allocated with the collector's header in front, so only `PyObject_GC_Del` may free it. */
  hasGcHeader = false;
  /** Its place among the collector's objects, or -1. */
  trackedAt = -1;
  readonly #arena: { readonly words: Int32Array };
  readonly #allocation: Allocation;
  readonly #first: number;
  readonly #count: number;
  readonly #typeWord: number;
  #type: PyType | undefined = undefined;
  #typeLow = 0;
  #typeHigh = 0;

  constructor(
    protected readonly py: Python,
    address: Address,
  ) {
    const { memory, layout } = py;
    this.#arena = memory.arena;
    this.#allocation = memory.allocationAt(address) as Allocation;
    this.#first = (this.#allocation.start + (address - this.#allocation.base)) >> 2;
    this.#count = this.#first + (layout.count >> 2);
    this.#typeWord = this.#first + (layout.type >> 2);
  }

  get live(): boolean {
    return this.#allocation.live;
  }

  /** Negative if the object is immortal. */
  get count(): number {
    if (!this.#allocation.live) this.#fault();
    return this.#arena.words[this.#count] as number;
  }

  set count(count: number) {
    if (!this.#allocation.live) this.#fault();
    this.#arena.words[this.#count] = count;
  }

  retain(): void {
    const { count } = this;
    if (count >= 0) this.#arena.words[this.#count] = count + 1;
  }

  /** For an object whose count is this, and above zero. True if that was the last reference. */
  release(_object: PyAny, count: number): boolean {
    this.#arena.words[this.#count] = count - 1;
    return count === 1;
  }

  /** Undefined while `ob_type` is null. */
  get type(): PyType | undefined {
    if (!this.#allocation.live) this.#fault();
    const { words } = this.#arena;
    const low = words[this.#typeWord] as number;
    const high = words[this.#typeWord + 1] as number;
    if (low !== this.#typeLow || high !== this.#typeHigh) {
      this.#type = low === 0 && high === 0 ? undefined : this.py.typeAt(high * WORD + (low >>> 0));
      this.#typeLow = low;
      this.#typeHigh = high;
    }
    return this.#type;
  }

  /** Fills in a new object's header, which must be initialised memory already. */
  begin(type: PyType): void {
    const { words } = this.#arena;
    this.#type = type;
    this.#typeLow = type.address | 0;
    this.#typeHigh = Math.floor(type.address / WORD) | 0;
    words[this.#count] = 1;
    words[this.#typeWord] = this.#typeLow;
    words[this.#typeWord + 1] = this.#typeHigh;
  }

  /** To be called when something changes that the object keeps outside its memory, such as a reference. */
  noteChange(): void {
    if (this.#allocation.watched) this.py.memory.noteChange(this.#allocation);
  }

  /** The 32 bits at an offset that is known to lie in the object's struct. */
  int32(offset: number): number {
    if (!this.#allocation.live) this.#fault();
    return this.#arena.words[this.#first + (offset >> 2)] as number;
  }

  /** The pointer or `Py_ssize_t` at such an offset. */
  int64(offset: number): number {
    const high = this.int32(offset + 4);
    const low = this.#arena.words[this.#first + (offset >> 2)] as number;
    return high === low >> 31 ? low : high * WORD + (low >>> 0);
  }

  protected setInt32(offset: number, value: number): void {
    if (!this.#allocation.live) this.#fault();
    this.#arena.words[this.#first + (offset >> 2)] = value;
  }

  #fault(): void {
    this.py.memory.readInt(this.#allocation.base, 1, false);
  }
}
