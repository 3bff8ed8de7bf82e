import { PyAny } from "../core";
import type { Complex } from "./pure/complex";

export class PyComplex extends PyAny {
  private get parts(): number {
    return this.address + this.py.heap.offset("PyComplexObject", "cval");
  }

  get value(): Complex {
    const { memory } = this.py;
    return { real: memory.readFloat(this.parts, 8), imag: memory.readFloat(this.parts + 8, 8) };
  }

  set value({ real, imag }: Complex) {
    this.py.memory.writeFloat(this.parts, 8, real);
    this.py.memory.writeFloat(this.parts + 8, 8, imag);
  }
}
