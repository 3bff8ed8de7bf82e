import { Fault } from "../../machine/stop";
import type { Address } from "../../machine/value";
import { slotAt } from "../classes/c-slots";
import type { TypeDefinition } from "../classes/definition";
import { TypeFlag } from "../classes/flags";
import { SLOT_NAMES, type SlotFunction, type SlotName } from "../classes/slots";
import type { SlotPlace } from "../layout";
import { type Borrowed, PyAny, type Storage, type Visitor } from "../object";
import { PyDict } from "./dict";
import type { PyMember } from "./member";
import { PyStr } from "./str";

/** The references that a heap type owns, each a field of `PyHeapTypeObject` or of the `PyTypeObject` at its start. */
const TYPE_REFERENCES = ["tp_base", "tp_dict", "tp_bases", "tp_mro"] as const;
const HEAP_TYPE_REFERENCES = ["ht_name", "ht_qualname", "ht_slots", "ht_module"] as const;

/** A `PyTypeObject`. Its slots, sizes and flags are read from memory each time, because C may change them. */
export class PyType extends PyAny {
  /** The JavaScript class of its instances. */
  storage: Storage = PyAny;
  /** Borrowed from `tp_mro`. Empty until the type is ready. */
  mro: readonly PyType[] = [];
  /** Borrowed: a class leaves its bases' sets when it dies. */
  readonly subclasses = new Set<PyType>();
  /** Defined by the user's C, or derived from a type that is. */
  fromExtension = false;
  /** Made by calling `type`. */
  fromPython = false;
  /** An exact `int`, `float`, `str` or `bytes`: releasing an instance runs nothing. */
  isLeaf = false;
  /** Its own object members, which `subtype_dealloc` clears. */
  objectMembers: readonly PyMember[] = [];
  /** How many references to it were ever released, which shows whether a dying instance gave up its own. */
  releases = 0;
  /** The instance whose death first showed that the C `tp_dealloc` uses the trashcan. */
  firstInTrashcan: PyAny | undefined = undefined;
  /** What a built-in type was made from. */
  definition: TypeDefinition | undefined = undefined;
  /** Fills the dictionary of a built-in type, on first need. */
  populate: (() => void) | undefined = undefined;
  /** What each slot was last found to hold. */
  readonly #slots: ({ readonly pointer: Address; readonly slot: unknown } | undefined)[] = new Array(SLOT_NAMES.length);
  #dict: PyDict | undefined = undefined;
  #namePointer: Address = 0;
  #name = "";
  #label = "";

  fieldAddress(name: string): Address {
    return this.address + this.py.layout.offset("PyTypeObject", name);
  }

  heapFieldAddress(name: string): Address {
    return this.address + this.py.layout.offset("PyHeapTypeObject", name);
  }

  pointerField(name: string): Address {
    return this.sizeField(name);
  }

  sizeField(name: string): number {
    return this.header.int64(this.py.layout.offset("PyTypeObject", name));
  }

  setField(name: string, value: number): void {
    this.py.memory.writeInt(this.fieldAddress(name), 8, value);
  }

  get name(): string {
    this.#readName();
    return this.#name;
  }

  set name(name: string) {
    this.setField("tp_name", this.ownBlock(this.py.newCString(name)));
  }

  get instanceLabel(): string {
    this.#readName();
    return this.#label;
  }

  /** `__name__`. */
  get shortName(): string {
    return this.#heapText("ht_name") ?? this.name.slice(this.name.lastIndexOf(".") + 1);
  }

  /** `__qualname__`. */
  get qualifiedName(): string {
    return this.#heapText("ht_qualname") ?? this.shortName;
  }

  /** `__module__`, if it is a string. */
  get moduleName(): string | undefined {
    if (this.hasFlag(TypeFlag.HEAPTYPE)) return this.dict.getString("__module__")?.downcast(PyStr)?.text;
    const dot = this.name.lastIndexOf(".");
    return dot < 0 ? "builtins" : this.name.slice(0, dot);
  }

  /** As a repr names it. */
  get fullName(): string {
    const module = this.moduleName;
    return module === undefined || module === "builtins" ? this.name : `${module}.${this.qualifiedName}`;
  }

  /** The module given to `PyType_FromModuleAndSpec`. */
  get module(): Borrowed | undefined {
    return this.hasFlag(TypeFlag.HEAPTYPE) ? this.py.load(this.heapFieldAddress("ht_module")) : undefined;
  }

  /** The low 32 bits, signed, so that they combine with `TypeFlag`. */
  get flags(): number {
    return this.header.int32(this.py.layout.typeFlags);
  }

  set flags(flags: number) {
    this.py.memory.writeInt(this.address + this.py.layout.typeFlags, 8, flags >>> 0);
  }

  hasFlag(flag: number): boolean {
    return (this.flags & flag) !== 0;
  }

  get isMutable(): boolean {
    return this.hasFlag(TypeFlag.HEAPTYPE) && !this.hasFlag(TypeFlag.IMMUTABLETYPE);
  }

  get basicsize(): number {
    return this.header.int64(this.py.layout.basicsize);
  }

  get itemsize(): number {
    return this.header.int64(this.py.layout.basicsize + 8);
  }

  get dictOffset(): number {
    return this.header.int64(this.py.layout.dictOffset);
  }

  get weakListOffset(): number {
    return this.sizeField("tp_weaklistoffset");
  }

  get base(): Borrowed<PyType> | undefined {
    const pointer = this.header.int64(this.py.layout.base);
    return pointer === 0 ? undefined : this.py.typeAt(pointer);
  }

  get dict(): Borrowed<PyDict> {
    if (this.#dict?.alive) return this.#dict;
    const { populate } = this;
    this.populate = undefined;
    populate?.();
    this.#dict = this.py.load(this.fieldAddress("tp_dict"))?.downcast(PyDict);
    if (!this.#dict) throw new Fault("invalid-spec", `the type \`${this.name}\` is used before \`PyType_Ready\``);
    return this.#dict;
  }

  isSubtype(other: PyType): boolean {
    if (this === other || this.mro.includes(other)) return true;
    return this.mro.length === 0 && (this.base?.isSubtype(other) ?? other === this.py.types.object);
  }

  /** Finds a name along the MRO, and binds nothing. */
  lookup(name: string): Borrowed | undefined {
    for (const type of this.mro) {
      const found = type.dict.getString(name);
      if (found) return found;
    }
    return undefined;
  }

  /** Where a slot is stored, or 0 if the type lacks its table. */
  slotLocation(name: SlotName): Address {
    const { table, offset } = this.#place(name);
    if (table === 0) return this.address + offset;
    const start = this.header.int64(table);
    return start === 0 ? 0 : start + offset;
  }

  slotPointer(name: SlotName): Address {
    return this.pointerAt(this.#place(name));
  }

  pointerAt({ table, offset }: SlotPlace): Address {
    const pointer = this.header.int64(table || offset);
    return table === 0 || pointer === 0 ? pointer : this.py.memory.readPointer(pointer + offset);
  }

  /** Does nothing if the type lacks the slot's table. */
  setSlotPointer(name: SlotName, pointer: Address): void {
    const location = this.slotLocation(name);
    if (location !== 0) this.py.memory.writePointer(location, pointer);
  }

  /** The slot as a TypeScript function, whoever implements it. Call it inside a scope. */
  slot<N extends SlotName>(name: N): SlotFunction<N> | undefined {
    const place = this.#place(name);
    const pointer = this.pointerAt(place);
    if (pointer === 0) return undefined;
    let known = this.#slots[place.index];
    if (known?.pointer !== pointer) {
      known = { pointer, slot: slotAt(this.py, name, pointer) };
      this.#slots[place.index] = known;
    }
    return known.slot as SlotFunction<N>;
  }

  override dropCount(): boolean {
    this.releases++;
    return super.dropCount();
  }

  override traverse(visit: Visitor): void {
    for (const address of this.#references()) visit(this.py.load(address));
  }

  override clear(): void {
    for (const address of this.#references()) this.py.store(address, undefined);
  }

  #place(name: SlotName): SlotPlace {
    return this.py.layout.slots.get(name) as SlotPlace;
  }

  #references(): Address[] {
    const own = TYPE_REFERENCES.map((name) => this.fieldAddress(name));
    if (!this.hasFlag(TypeFlag.HEAPTYPE)) return own;
    return [...own, ...HEAP_TYPE_REFERENCES.map((name) => this.heapFieldAddress(name))];
  }

  #heapText(field: string): string | undefined {
    if (!this.hasFlag(TypeFlag.HEAPTYPE)) return undefined;
    return this.py.load(this.heapFieldAddress(field))?.downcast(PyStr)?.text;
  }

  #readName(): void {
    const pointer = this.header.int64(this.py.layout.size + 8);
    if (pointer === this.#namePointer) return;
    this.#namePointer = pointer;
    this.#name = pointer === 0 ? "" : this.py.readText(pointer);
    this.#label = `the \`${this.#name}\` object`;
  }
}
