import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import {
  type BufferView,
  defineType,
  getBuffer,
  hasBuffer,
  PyAny,
  type Python,
  releaseBuffer,
  type Visitor,
} from "../core";
import { bufferField, byteLength, type Geometry, readGeometry } from "./geometry";

/** The bits of a `PyBUF_*` request. */
export const BufferRequest = {
  WRITABLE: 0x1,
  FORMAT: 0x4,
  SHAPE: 0x8,
  STRIDES: 0x10,
  C_ORDER: 0x20,
  FORTRAN_ORDER: 0x40,
  EITHER_ORDER: 0x80,
  FULL_READ_ONLY: 0x11c,
} as const;

/** One export of an object's buffer. All the views made from it share it, and it is released with the last. */
class PyManagedBuffer extends PyAny {
  lent: BufferView | undefined;

  get exporter(): PyAny | undefined {
    return this.lent && this.py.load(bufferField(this.py, this.lent.address, "obj"));
  }

  override traverse(visit: Visitor): void {
    visit(this.exporter);
  }
}

const MANAGED_BUFFER = defineType<PyManagedBuffer>({
  name: "managedbuffer",
  storage: PyManagedBuffer,
  gc: true,
  slots: {
    *tp_clear(_py, self) {
      const { lent } = self;
      self.lent = undefined;
      if (lent) yield* releaseBuffer(lent);
    },
  },
});

export class PyMemoryView extends PyAny {
  readonly managed = this.field<PyManagedBuffer>();
  /** Buffers that this view has handed out and that are not released. */
  exports = 0;
  cachedHash: bigint | undefined;
  #geometry: Geometry | undefined;

  /** The `Py_buffer` that `PyMemoryView_GET_BUFFER` gives. */
  get view(): Address {
    return this.address + this.py.layout.offset("PyMemoryViewObject", "view");
  }

  get released(): boolean {
    return this.#geometry === undefined;
  }

  get geometry(): Geometry {
    if (!this.#geometry) throw this.py.error("ValueError", "operation forbidden on released memoryview object");
    return this.#geometry;
  }

  release(): void {
    const { exports } = this;
    if (exports > 0) {
      throw this.py.error("BufferError", `memoryview has ${exports} exported buffer${exports === 1 ? "" : "s"}`);
    }
    this.clear();
  }

  override clear(): void {
    this.#geometry = undefined;
    super.clear();
  }

  /** Another view of the same export. */
  derive(changes: Partial<Geometry>): PyMemoryView {
    return PyMemoryView.open(this.py, { ...this.geometry, ...changes }, this.managed.get());
  }

  static open(py: Python, geometry: Geometry, managed: PyManagedBuffer | undefined): PyMemoryView {
    const { memory } = py;
    const self = py.heap.create(PyMemoryView, py.types.memoryview);
    self.#geometry = geometry;
    self.managed.set(managed);
    const sizes = (values: readonly number[]): Address => {
      if (values.length === 0) return 0;
      const block = self.ownBlock(memory.allocate(8 * values.length, "runtime", "a memoryview's dimensions", false));
      for (const [axis, value] of values.entries()) memory.writeInt(block + 8 * axis, 8, value);
      return block;
    };
    const field = (name: string): Address => bufferField(py, self.view, name);
    memory.writePointer(field("buf"), geometry.start);
    memory.writePointer(field("obj"), managed?.exporter?.address ?? 0);
    memory.writeInt(field("len"), 8, byteLength(geometry));
    memory.writeInt(field("itemsize"), 8, geometry.itemSize);
    memory.writeInt(field("readonly"), 4, Number(geometry.readOnly));
    memory.writeInt(field("ndim"), 4, geometry.shape.length);
    memory.writePointer(field("format"), py.cString(geometry.format));
    memory.writePointer(field("shape"), sizes(geometry.shape));
    memory.writePointer(field("strides"), sizes(geometry.strides));
    return self;
  }
}

/** As `PyMemoryView_FromObject`. */
export function* memoryViewOf(source: PyAny): Task<PyMemoryView> {
  const { py } = source;
  if (source instanceof PyMemoryView) return source.derive({});
  if (!hasBuffer(source)) {
    throw py.error("TypeError", `memoryview: a bytes-like object is required, not '${source.typeName}'`);
  }
  const managed = py.create(MANAGED_BUFFER);
  const at = managed.ownBlock(py.memory.allocate(py.layout.sizeOf("Py_buffer"), "runtime", "a `Py_buffer`", true));
  managed.lent = yield* getBuffer(source, BufferRequest.FULL_READ_ONLY, at);
  return PyMemoryView.open(py, readGeometry(py, at), managed);
}

/** As `PyMemoryView_FromBuffer`: the view owns nothing, and C must keep the memory alive. */
export function memoryViewOfBuffer(py: Python, view: Address): PyMemoryView {
  const geometry = readGeometry(py, view);
  if (geometry.start === 0) throw py.error("ValueError", "PyMemoryView_FromBuffer(): info->buf must not be NULL");
  return PyMemoryView.open(py, geometry, undefined);
}

/** As `PyMemoryView_FromMemory`. */
export function memoryViewOfMemory(py: Python, start: Address, length: number, readOnly: boolean): PyMemoryView {
  return PyMemoryView.open(py, { start, readOnly, format: "B", itemSize: 1, shape: [length], strides: [1] }, undefined);
}
