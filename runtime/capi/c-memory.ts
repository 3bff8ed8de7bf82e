// Small things that shims read from, and leave in, C's memory.
import { allocator } from "../libc";
import type { Address } from "../machine";
import type { Complex, Python } from "../objects";
import type { Caller } from "./shim";

/** A struct of the API, read by the names of its fields. */
export class Struct {
  constructor(
    private readonly py: Python,
    private readonly struct: string,
    readonly address: Address,
  ) {}

  at(field: string): Address {
    return this.address + this.py.layout.offset(this.struct, field);
  }

  /** A pointer or a `Py_ssize_t`. */
  word(field: string): number {
    return this.py.memory.readInt(this.at(field), 8, true);
  }

  setWord(field: string, value: number): void {
    this.py.memory.writeInt(this.at(field), 8, value);
  }

  int(field: string): number {
    return this.py.memory.readInt(this.at(field), 4, true);
  }

  text(field: string): string | undefined {
    const pointer = this.word(field);
    return pointer === 0 ? undefined : this.py.readText(pointer);
  }
}

/** A block for C to release with `PyMem_Free` or `PyMem_RawFree`: the bytes, then a terminator of `width` bytes. */
export function newPyMemString(
  { py, name }: Caller,
  bytes: Uint8Array,
  width: number = 1,
  family: "pymem" | "raw" = "pymem",
): Address {
  const { calloc } = allocator(py.machine, family);
  const block = Number(calloc({ name, arguments: [bytes.length + width, 1], types: [] }));
  py.memory.writeBytes(block, bytes);
  return block;
}

export function complexToBytes({ real, imag }: Complex): Uint8Array {
  return new Uint8Array(Float64Array.of(real, imag).buffer);
}

export function complexFromBytes(bytes: Uint8Array): Complex {
  const [real = 0, imag = 0] = new Float64Array(bytes.slice().buffer);
  return { real, imag };
}

/** One character to a byte. */
export function latin1(bytes: Uint8Array): string {
  let text = "";
  for (const byte of bytes) text += String.fromCharCode(byte);
  return text;
}

export function utf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
