import type { Address } from "../../machine/value";
import { PyAny } from "../core";
import { raising } from "./define";
import { checkSize } from "./pure/units";

/** Its block is replaced just when CPython reallocates, so that a pointer that C kept goes stale when it really may. */
export class PyByteArray extends PyAny {
  /** Buffers that have been handed out and not released. */
  exports = 0;
  #block: Address = 0;

  get length(): number {
    return this.py.memory.readInt(this.address + this.py.layout.size, 8, true);
  }

  get capacity(): number {
    return this.py.memory.readInt(this.#at("ob_alloc"), 8, true);
  }

  get data(): Address {
    return this.#block || this.py.cString("");
  }

  /** A copy. */
  bytes(): Uint8Array {
    return this.py.memory.readBytes(this.data, this.length);
  }

  /** As `PyByteArray_Resize`: new bytes are uninitialised. */
  resize(length: number): void {
    const { py, capacity } = this;
    if (length === this.length) return;
    if (this.exports > 0) throw py.error("BufferError", "Existing exports of data: object cannot be re-sized");
    raising(py, () => checkSize(length));
    if (length >= capacity || length < capacity >> 1) {
      const growsGently = length >= capacity && length <= capacity * 1.125;
      this.#reallocate(growsGently ? length + (length >> 3) + (length < 9 ? 3 : 6) : length + 1, length);
    }
    py.memory.writeInt(this.address + py.layout.size, 8, length);
    py.memory.writeInt(this.#block + length, 1, 0);
  }

  splice(start: number, count: number, replacement: Uint8Array): void {
    const { memory } = this.py;
    const tail = memory.readBytes(this.data + start + count, this.length - start - count);
    this.resize(start + replacement.length + tail.length);
    if (this.length === 0) return;
    memory.writeBytes(this.data + start, replacement);
    memory.writeBytes(this.data + start + replacement.length, tail);
  }

  assign(contents: Uint8Array): void {
    this.splice(0, this.length, contents);
  }

  override dispose(): void {
    super.dispose();
    if (this.#block) this.py.memory.free(this.#block);
  }

  #reallocate(capacity: number, length: number): void {
    const { memory } = this.py;
    const block = memory.allocate(capacity, "runtime", "the data of a bytearray", false);
    if (this.#block) {
      memory.copy(block, this.#block, Math.min(length, this.length));
      memory.free(this.#block);
    }
    this.#block = block;
    memory.writeInt(this.#at("ob_alloc"), 8, capacity);
    memory.writePointer(this.#at("ob_bytes"), block);
    memory.writePointer(this.#at("ob_start"), block);
  }

  #at(field: string): Address {
    return this.address + this.py.layout.offset("PyByteArrayObject", field);
  }
}
