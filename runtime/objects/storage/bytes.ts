import type { Address } from "../../machine/value";
import { TypeFlag } from "../classes/flags";
import { type Bound, PyAny } from "../object";
import type { Python } from "../python";
import { hashUnits } from "./hashing";
import type { PyType } from "./type";

export class PyBytes extends PyAny {
  get length(): number {
    return this.py.memory.readInt(this.address + this.py.layout.size, 8, true);
  }

  get data(): Address {
    return this.address + dataOffset(this.py);
  }

  /** A copy. */
  bytes(): Uint8Array {
    return this.py.memory.readBytes(this.data, this.length);
  }

  hash(): bigint {
    return hashUnits(this.bytes());
  }
}

function dataOffset(py: Python): number {
  return py.layout.offset("PyBytesObject", "ob_sval");
}

export const BYTES_LAYOUT = {
  name: "bytes",
  storage: PyBytes,
  basicsize: (py: Python): number => dataOffset(py) + 1,
  itemsize: 1,
  flags: TypeFlag.BYTES_SUBCLASS,
  subclassable: true,
} as const;

/** Zeroed, for C to fill in. */
export function blankBytes(py: Python, length: number, type: PyType = py.types.bytes): Bound<PyBytes> {
  const bytes = py.heap.create(PyBytes, type, length, { size: type.basicsize + length });
  py.memory.writeInt(bytes.address + py.layout.offset("PyBytesObject", "ob_shash"), 8, -1);
  return bytes;
}

export function newBytes(py: Python, content: Uint8Array, type?: PyType): Bound<PyBytes> {
  const bytes = blankBytes(py, content.length, type);
  py.memory.writeBytes(bytes.data, content);
  return bytes;
}
