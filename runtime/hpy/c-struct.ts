import { type Address, Fault, type StackEntry } from "../machine";
import type { Python } from "../objects";

/** One of the API's structs in the user's memory. */
export class CStruct {
  constructor(
    readonly py: Python,
    readonly struct: string,
    readonly address: Address,
  ) {
    if (address === 0) throw new Fault("unchecked-null", `a null pointer is used as an \`${struct}\``);
  }

  /** The name of the variable that holds it, if one does. */
  get variable(): string | undefined {
    return /`(\w+)`/.exec(this.py.memory.allocationAt(this.address)?.label ?? "")?.[1];
  }

  /** Where that variable is defined. */
  get site(): StackEntry | undefined {
    const at = this.py.memory.allocationAt(this.address)?.madeAt;
    return at && { function: this.variable ?? this.struct, language: "c", at };
  }

  /** A pointer, a `long` or a size. */
  word(field: string): number {
    return this.py.memory.readPointer(this.#at(field));
  }

  int(field: string): number {
    return this.py.memory.readInt(this.#at(field), 4, true);
  }

  text(field: string): string | undefined {
    const address = this.word(field);
    return address === 0 ? undefined : this.py.readText(address);
  }

  embedded(field: string, struct: string): CStruct {
    return new CStruct(this.py, struct, this.#at(field));
  }

  /** The array of pointers that a field points to, up to the null one. */
  pointers(field: string): Address[] {
    const { memory } = this.py;
    return terminated(this.py, this.word(field), 8, (at) => memory.readPointer(at) === 0).map((at) =>
      memory.readPointer(at),
    );
  }

  /** The array of structs that a field points to, up to the one whose `key` is null. */
  structs(field: string, struct: string, key: string): CStruct[] {
    return structsAt(this.py, this.word(field), struct, (each) => each.word(key) === 0);
  }

  #at(field: string): Address {
    return this.address + this.py.layout.offset(this.struct, field);
  }
}

export function structsAt(py: Python, start: Address, struct: string, isEnd: (each: CStruct) => boolean): CStruct[] {
  const at = (address: Address): CStruct => new CStruct(py, struct, address);
  return terminated(py, start, py.layout.sizeOf(struct), (address) => isEnd(at(address))).map(at);
}

function terminated(py: Python, start: Address, stride: number, isEnd: (address: Address) => boolean): Address[] {
  const addresses: Address[] = [];
  const allocation = py.memory.allocationAt(start);
  for (let address = start; start !== 0; address += stride) {
    if (allocation?.live && address >= allocation.base + allocation.size) {
      throw new Fault("invalid-spec", `${allocation.label} has no terminating entry, so HPy reads past its end`);
    }
    if (isEnd(address)) break;
    addresses.push(address);
  }
  return addresses;
}
