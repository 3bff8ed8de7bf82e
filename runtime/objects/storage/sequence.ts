// Tuples and lists. Their items live only in memory, where `PyTuple_GET_ITEM` and `PyList_SET_ITEM` reach them.
import { Fault } from "../../machine/stop";
import type { Address } from "../../machine/value";
import { type Borrowed, type Bound, PyAny, type Visitor } from "../object";
import type { Python } from "../python";
import type { PyType } from "./type";

const POINTER = 8;
const MAX_ITEMS = 2 ** 44;

export abstract class PySequence extends PyAny {
  abstract itemAddress(index: number): Address;

  get length(): number {
    return this.header.int64(this.py.layout.size);
  }

  /** Undefined for an item that C has not filled in. */
  peek(index: number): Borrowed | undefined {
    return this.py.load(this.itemAddress(index));
  }

  at(index: number): Borrowed {
    const item = this.peek(index);
    if (item) return item;
    const madeAt = this.py.memory.allocationAt(this.address)?.madeAt;
    const notes = madeAt ? [{ ...madeAt, message: "it was made here" }] : [];
    throw new Fault("unchecked-null", `item ${index} of a \`${this.typeName}\` is used, but it is still null`, notes);
  }

  /** A snapshot. Hold the items of a list before running user code, which may change it. */
  items(): Borrowed[] {
    const items: PyAny[] = [];
    for (let i = 0, { length } = this; i < length; i++) items.push(this.at(i));
    return items;
  }

  set(index: number, item: Borrowed | undefined): void {
    this.py.store(this.itemAddress(index), item);
  }

  override traverse(visit: Visitor): void {
    for (let i = this.length - 1; i >= 0; i--) visit(this.peek(i));
  }

  override clear(): void {
    for (let i = this.length - 1; i >= 0; i--) this.set(i, undefined);
  }
}

export class PyTuple extends PySequence {
  itemAddress(index: number): Address {
    return this.address + this.py.layout.tupleItems + index * POINTER;
  }
}

export class PyList extends PySequence {
  itemAddress(index: number): Address {
    return this.#block + index * POINTER;
  }

  get capacity(): number {
    return this.py.memory.readInt(this.address + this.py.layout.listItems + POINTER, 8, true);
  }

  append(item: Borrowed): void {
    const { length } = this;
    this.resize(length + 1);
    item.incref();
    this.py.memory.writePointer(this.itemAddress(length), item.address);
  }

  /** An empty list gets no spare room, beyond an even number of places. */
  appendAll(items: readonly Borrowed[]): void {
    if (this.capacity > 0 || items.length === 0) {
      this.splice(this.length, 0, items);
      return;
    }
    this.resize(items.length + (items.length % 2), true);
    this.resize(items.length);
    for (const [i, item] of items.entries()) this.set(i, item);
  }

  /** Replaces `count` items from `start`. Those removed go to the current scope, last first. */
  splice(start: number, count: number, items: readonly Borrowed[] = []): void {
    const { py, length } = this;
    const tail = length - start - count;
    for (const item of items) item.incref();
    for (let i = start + count - 1; i >= start; i--) this.set(i, undefined);
    if (items.length > count) this.resize(length + items.length - count);
    if (tail > 0)
      py.memory.copy(this.itemAddress(start + items.length), this.itemAddress(start + count), tail * POINTER);
    if (items.length < count) this.resize(length + items.length - count);
    for (const [i, item] of items.entries()) py.memory.writePointer(this.itemAddress(start + i), item.address);
  }

  /** Stores the same references in another order. */
  reorder(items: readonly Borrowed[]): void {
    for (const [i, item] of items.entries()) this.py.memory.writePointer(this.itemAddress(i), item.address);
  }

  /** Grows and shrinks the block when CPython does, so that a pointer to the items goes stale no sooner. */
  resize(length: number, exact: boolean = false): void {
    const { memory, layout } = this.py;
    const capacityAddress = this.address + layout.listItems + POINTER;
    const { capacity } = this;
    if (length > capacity || length < capacity >> 1) {
      if (length > MAX_ITEMS) throw this.py.error("MemoryError");
      const spare = Math.floor(length / 8) + 6;
      // A jump larger than the spare room would be gets none.
      const roomy = length + (length - this.length > spare - ((length + spare) % 4) ? 3 : spare);
      const wanted = exact || length === 0 ? length : roomy - (roomy % 4);
      const old = this.#block;
      const block = wanted === 0 ? 0 : memory.allocate(wanted * POINTER, "pymem", "the items of a list", true);
      const kept = Math.min(length, this.length);
      if (kept > 0) memory.copy(block, old, kept * POINTER);
      if (old !== 0) memory.free(old);
      memory.writePointer(this.address + layout.listItems, block);
      memory.writeInt(capacityAddress, 8, wanted);
    }
    memory.writeInt(this.address + layout.size, 8, length);
  }

  override clear(): void {
    super.clear();
    this.resize(0);
  }

  override dispose(): void {
    if (this.#block !== 0) this.py.memory.free(this.#block);
    super.dispose();
  }

  get #block(): Address {
    return this.header.int64(this.py.layout.listItems);
  }
}

/** Its items are null, for C to fill in. */
export function blankTuple(py: Python, length: number, type: PyType = py.types.tuple): Bound<PyTuple> {
  if (length === 0 && type === py.types.tuple) return py.hold(py.emptyTuple);
  return py.heap.create(PyTuple, type, length, { size: type.basicsize + length * POINTER });
}

export function blankList(py: Python, length: number): Bound<PyList> {
  const list = py.heap.create(PyList, py.types.list);
  if (length > 0) list.resize(length, true);
  return list;
}

function filled<T extends PySequence>(sequence: T, items: readonly Borrowed[]): T {
  let address = sequence.itemAddress(0);
  for (const item of items) {
    item.incref();
    sequence.py.memory.writePointer(address, item.address);
    address += POINTER;
  }
  return sequence;
}

export function newTuple(py: Python, items: readonly Borrowed[], type?: PyType): Bound<PyTuple> {
  return filled(blankTuple(py, items.length, type), items);
}

export function newList(py: Python, items: readonly Borrowed[]): Bound<PyList> {
  return filled(blankList(py, items.length), items);
}
