import { isFreeThreaded, minorVersion, type PythonVersion, type StructLayout, structLayout } from "../api";
import { SLOT_NAMES, type SlotName, tableOf } from "./classes/slots";

export interface SlotPlace {
  readonly name: SlotName;
  /** Among all slots. */
  readonly index: number;
  /** Where the type points to the slot's table, or 0 for a slot in the type itself. */
  readonly table: number;
  readonly offset: number;
}

/** Shared by all runs, of which a sweep makes hundreds. */
const LAYOUTS = new Map<PythonVersion, Layout>();

/** The true offsets for one Python. Those on hot paths are looked up once. */
export class Layout {
  /** The low 32 bits of the reference count; in a free-threaded build, the owning thread's count. */
  readonly count: number;
  /** A free-threaded build splits the count between the owning thread and the others. */
  readonly isBiased: boolean;
  readonly immortalCount: number;
  readonly type: number;
  /** The end of the header, where `ob_size` or a first field is. */
  readonly size: number;
  readonly typeFlags: number;
  readonly basicsize: number;
  readonly dictOffset: number;
  readonly base: number;
  /** Where a weak list lies that is kept before its object. */
  readonly managedWeakList: number;
  readonly tupleItems: number;
  readonly listItems: number;
  readonly str: Readonly<Record<"asciiSize" | "compactSize" | "length" | "hash" | "state" | "kindShift", number>>;
  readonly slots: ReadonlyMap<SlotName, SlotPlace>;
  readonly #structs = new Map<string, StructLayout>();

  static of(python: PythonVersion): Layout {
    const layout = LAYOUTS.get(python) ?? new Layout(python);
    LAYOUTS.set(python, layout);
    return layout;
  }

  private constructor(private readonly python: PythonVersion) {
    const freeThreaded = isFreeThreaded(python);
    this.count = freeThreaded ? this.offset("PyObject", "ob_ref_local") : 0;
    this.isBiased = freeThreaded;
    this.immortalCount = minorVersion(python) >= 14 && !freeThreaded ? 0xc0000000 : 0xffffffff;
    this.type = this.offset("PyObject", "ob_type");
    this.size = this.sizeOf("PyObject");
    this.typeFlags = this.offset("PyTypeObject", "tp_flags");
    this.basicsize = this.offset("PyTypeObject", "tp_basicsize");
    this.base = this.offset("PyTypeObject", "tp_base");
    this.dictOffset = this.offset("PyTypeObject", "tp_dictoffset");
    this.managedWeakList = freeThreaded ? -16 : -32;
    this.tupleItems = this.offset("PyTupleObject", "ob_item");
    this.listItems = this.offset("PyListObject", "ob_item");
    const hash = this.offset("PyASCIIObject", "hash");
    const kind = this.#struct("PyASCIIObject").fields.get("state.kind");
    this.str = {
      asciiSize: this.sizeOf("PyASCIIObject"),
      compactSize: this.sizeOf("PyCompactUnicodeObject"),
      length: this.offset("PyASCIIObject", "length"),
      hash,
      state: hash + 8,
      kindShift: kind?.bitField ? (kind.offset - hash - 8) * 8 + kind.bitField.shift : 2,
    };
    this.slots = new Map(SLOT_NAMES.map((name, index) => [name, this.#place(name, index)]));
  }

  offset(struct: string, field: string): number {
    const found = this.#struct(struct).fields.get(field);
    if (!found) throw new Error(`Python ${this.python} has no field ${struct}.${field}`);
    return found.offset;
  }

  has(struct: string, field: string): boolean {
    return this.#struct(struct).fields.has(field);
  }

  sizeOf(struct: string): number {
    return this.#struct(struct).size;
  }

  #place(slot: SlotName, index: number): SlotPlace {
    const table = tableOf(slot);
    if (!table) return { name: slot, index, table: 0, offset: this.offset("PyTypeObject", slot) };
    return {
      name: slot,
      index,
      table: this.offset("PyTypeObject", table.pointer),
      offset: this.offset(table.struct, slot),
    };
  }

  #struct(name: string): StructLayout {
    let layout = this.#structs.get(name);
    if (!layout) {
      layout = structLayout(this.python, name);
      if (!layout) throw new Error(`Python ${this.python} has no struct ${name}`);
      this.#structs.set(name, layout);
    }
    return layout;
  }
}
