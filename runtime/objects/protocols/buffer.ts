import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import type { Borrowed, PyAny } from "../object";
import type { Python } from "../python";

/** `PyBUF_*`. */
export const BufferFlag = {
  SIMPLE: 0,
  WRITABLE: 0x1,
  FORMAT: 0x4,
  ND: 0x8,
  STRIDES: 0x18,
  C_CONTIGUOUS: 0x38,
  F_CONTIGUOUS: 0x58,
  ANY_CONTIGUOUS: 0x98,
  INDIRECT: 0x118,
  FULL_RO: 0x11c,
} as const;

type WideField = "buf" | "obj" | "len" | "itemsize" | "format" | "shape" | "strides" | "suboffsets" | "internal";
export type BufferField = WideField | "readonly" | "ndim";

/** A `Py_buffer` in memory. */
export class BufferView {
  constructor(
    readonly py: Python,
    readonly address: Address,
    /** Its memory is freed when it is released. */
    readonly temporary: boolean = false,
  ) {}

  fieldAddress(field: BufferField): Address {
    return this.address + this.py.layout.offset("Py_buffer", field);
  }

  get(field: BufferField): number {
    return this.py.memory.readInt(this.fieldAddress(field), widthOf(field), true);
  }

  set(field: BufferField, value: number): void {
    this.py.memory.writeInt(this.fieldAddress(field), widthOf(field), value);
  }

  get data(): Address {
    return this.get("buf");
  }

  get length(): number {
    return this.get("len");
  }

  get readOnly(): boolean {
    return this.get("readonly") !== 0;
  }

  get owner(): Borrowed | undefined {
    return this.py.optionalAt(this.get("obj"));
  }

  /** The numbers that `shape`, `strides` or `suboffsets` points to, if it is not null. */
  dimensions(field: "shape" | "strides" | "suboffsets"): number[] | undefined {
    const start = this.get(field);
    if (start === 0) return undefined;
    return Array.from({ length: this.get("ndim") }, (_, i) => this.py.memory.readInt(start + 8 * i, 8, true));
  }

  /** A copy of the items, in C order. */
  bytes(): Uint8Array {
    const { memory } = this.py;
    const shape = this.dimensions("shape");
    const strides = this.dimensions("strides");
    const itemsize = this.get("itemsize");
    if (!shape || !strides || (shape.length === 1 && strides[0] === itemsize))
      return memory.readBytes(this.data, this.length);
    let starts = [this.data];
    for (const [axis, extent] of shape.entries()) {
      starts = starts.flatMap((start) => Array.from({ length: extent }, (_, i) => start + i * (strides[axis] ?? 0)));
    }
    const bytes = new Uint8Array(starts.length * itemsize);
    for (const [i, start] of starts.entries()) bytes.set(memory.readBytes(start, itemsize), i * itemsize);
    return bytes;
  }
}

function widthOf(field: BufferField): 4 | 8 {
  return field === "readonly" || field === "ndim" ? 4 : 8;
}

export function hasBuffer(object: Borrowed): boolean {
  return object.type.slotPointer("bf_getbuffer") !== 0;
}

/** Fills the `Py_buffer` at `at`, or one of its own. The caller must release it. */
export function* getBuffer(object: Borrowed, flags: number, at?: Address): Task<BufferView> {
  const { py } = object;
  const slot = object.type.slot("bf_getbuffer");
  if (!slot) throw py.error("TypeError", `a bytes-like object is required, not '${object.typeName}'`);
  const address = at ?? py.memory.allocate(py.layout.sizeOf("Py_buffer"), "runtime", "a `Py_buffer`", true);
  const view = new BufferView(py, address, at === undefined);
  const taken = object.ledger?.taken.length ?? 0;
  yield* py.scope(() => slot(py, object, view, flags));
  // The view's reference is for the consumer to release, whichever line of the exporter took it.
  object.ledger?.taken.splice(taken);
  if (at !== undefined && view.owner) py.ledgerOf(view.owner).take(py.machine.here());
  return view;
}

export function* releaseBuffer(view: BufferView): Task<void> {
  const { py, owner } = view;
  const slot = owner?.type.slot("bf_releasebuffer");
  if (owner && slot) yield* py.scope(() => slot(py, owner, view));
  view.set("obj", 0);
  if (view.temporary) py.memory.free(view.address);
  else owner?.ledger?.taken.pop();
  if (owner) yield* owner.decref();
}

/** Describes a run of unsigned bytes, as `PyBuffer_FillInfo` does. */
export function fillBuffer(
  view: BufferView,
  owner: PyAny | undefined,
  data: Address,
  length: number,
  readOnly: boolean,
  flags: number,
): void {
  const { py } = view;
  if (readOnly && flags & BufferFlag.WRITABLE) throw py.error("BufferError", "Object is not writable.");
  const asks = (flag: number): boolean => (flags & flag) === flag;
  owner?.incref();
  const fields: Record<BufferField, number> = {
    buf: data,
    obj: owner?.address ?? 0,
    len: length,
    itemsize: 1,
    readonly: Number(readOnly),
    ndim: 1,
    format: asks(BufferFlag.FORMAT) ? py.cString("B") : 0,
    shape: asks(BufferFlag.ND) ? view.fieldAddress("len") : 0,
    strides: asks(BufferFlag.STRIDES) ? view.fieldAddress("itemsize") : 0,
    suboffsets: 0,
    internal: 0,
  };
  for (const [field, value] of Object.entries(fields)) view.set(field as BufferField, value);
}

export function* bufferBytes(object: Borrowed, flags: number = BufferFlag.SIMPLE): Task<Uint8Array> {
  const view = yield* getBuffer(object, flags);
  const bytes = flags === BufferFlag.SIMPLE ? view.py.memory.readBytes(view.data, view.length) : view.bytes();
  yield* releaseBuffer(view);
  return bytes;
}
