import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { plural } from "../../report";
import {
  BufferFlag,
  BufferView,
  defineType,
  getBuffer,
  hasBuffer,
  PyAny,
  type Python,
  releaseBuffer,
  type Visitor,
} from "../core";
import { builtinDealloc } from "../lifetime/dealloc";
import { byteLength, type Geometry, readGeometry } from "./geometry";

/** One export of an object's buffer. All the views made from it share it, and it is released with the last. */
class PyManagedBuffer extends PyAny {
  lent: BufferView | undefined;

  get exporter(): PyAny | undefined {
    return this.lent?.owner;
  }

  *giveBack(): Task<void> {
    const { lent } = this;
    this.lent = undefined;
    if (lent) yield* releaseBuffer(lent);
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
    tp_clear: (_py, self) => self.giveBack(),
    *tp_dealloc(py, self) {
      py.collector.untrack(self);
      yield* self.giveBack();
      yield* builtinDealloc(py, self);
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
  get view(): BufferView {
    return new BufferView(this.py, this.address + this.py.layout.offset("PyMemoryViewObject", "view"));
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
      throw this.py.error("BufferError", `memoryview has ${plural(exports, "exported buffer")}`);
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
    const { view } = self;
    view.set("buf", geometry.start);
    view.set("obj", managed?.exporter?.address ?? 0);
    view.set("len", byteLength(geometry));
    view.set("itemsize", geometry.itemSize);
    view.set("readonly", Number(geometry.readOnly));
    view.set("ndim", geometry.shape.length);
    view.set("format", py.cString(geometry.format));
    view.set("shape", sizes(geometry.shape));
    view.set("strides", sizes(geometry.strides));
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
  const managed = py.create<PyManagedBuffer>(MANAGED_BUFFER);
  const at = managed.ownBlock(py.memory.allocate(py.layout.sizeOf("Py_buffer"), "runtime", "a `Py_buffer`", true));
  managed.lent = yield* getBuffer(source, BufferFlag.FULL_RO, at);
  return PyMemoryView.open(py, readGeometry(managed.lent), managed);
}

/** As `PyMemoryView_FromBuffer`: the view owns nothing, and C must keep the memory alive. */
export function memoryViewOfBuffer(py: Python, view: Address): PyMemoryView {
  const geometry = readGeometry(new BufferView(py, view));
  if (geometry.start === 0) throw py.error("ValueError", "PyMemoryView_FromBuffer(): info->buf must not be NULL");
  return PyMemoryView.open(py, geometry, undefined);
}

/** As `PyMemoryView_FromMemory`. */
export function memoryViewOfMemory(py: Python, start: Address, length: number, readOnly: boolean): PyMemoryView {
  return PyMemoryView.open(py, { start, readOnly, format: "B", itemSize: 1, shape: [length], strides: [1] }, undefined);
}
