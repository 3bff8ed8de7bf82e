import type { Address } from "../../machine/value";
import { type Bound, PyAny } from "../object";
import type { Python } from "../python";

/** Its four pointers are also in its memory, so that what they point to counts as reachable. */
export class PyCapsule extends PyAny {
  get pointer(): Address {
    return this.#read(0);
  }

  set pointer(pointer: Address) {
    this.#write(0, pointer);
  }

  /** A C string that the capsule does not own, or 0. */
  get name(): Address {
    return this.#read(1);
  }

  set name(name: Address) {
    this.#write(1, name);
  }

  get context(): Address {
    return this.#read(2);
  }

  set context(context: Address) {
    this.#write(2, context);
  }

  /** Called with the capsule when it dies, or 0. */
  get destructor(): Address {
    return this.#read(3);
  }

  set destructor(destructor: Address) {
    this.#write(3, destructor);
  }

  #read(index: number): Address {
    return this.py.memory.readPointer(this.address + this.py.layout.size + 8 * index);
  }

  #write(index: number, value: Address): void {
    this.py.memory.writePointer(this.address + this.py.layout.size + 8 * index, value);
  }
}

export function newCapsule(py: Python, pointer: Address, name: Address, destructor: Address): Bound<PyCapsule> {
  if (pointer === 0) throw py.error("ValueError", "PyCapsule_New called with null pointer");
  return Object.assign(py.heap.create(PyCapsule, py.types.capsule), { pointer, name, destructor });
}
