// Turns a definition into a type. The struct is filled at once; the dictionary waits until something looks in it.
import { builtinDealloc, builtinReferents } from "../lifetime/dealloc";
import type { PyAny } from "../object";
import { setInstanceDict } from "../protocols/attribute";
import { hashNotImplemented } from "../protocols/compare";
import type { Python } from "../python";
import { newGetSetDescriptor, newMethodDescriptor } from "../storage/callables";
import { PyType } from "../storage/type";
import type { TypeDefinition } from "./definition";
import { TypeFlag } from "./flags";
import { inherit, setSlot } from "./inherit";
import { DICT_GETSET } from "./instance-attributes";
import { SLOT_NAMES, SLOT_TABLES, type SlotFunction, type SlotName, type Slots, tableOf } from "./slots";
import { addSlotWrappers } from "./wrappers";

/** An offset below zero means that the runtime keeps the dictionary or weak list outside the struct. */
const MANAGED_OFFSET = -1;

const GC_SLOTS: Slots = {
  tp_traverse: (_py, self) => builtinReferents(self, false),
  tp_clear: (_py, self) => self.clear(),
};
const GC_SLOTS_WITH_DICT: Slots = { tp_traverse: (_py, self) => builtinReferents(self, true), tp_clear: clearWithDict };

const OWN_SLOTS = new WeakMap<TypeDefinition, ReadonlyMap<SlotName, SlotFunction<SlotName>>>();

function clearWithDict(_py: Python, self: PyAny): void {
  setInstanceDict(self, undefined);
  self.clear();
}

export function buildType(py: Python, definition: TypeDefinition, built: Map<TypeDefinition, PyType>): PyType {
  const type = py.heap.createStatic(PyType, py.layout.sizeOf("PyHeapTypeObject"), `the type \`${definition.name}\``);
  built.set(definition, type);
  const base = definition.base
    ? py.typeOf(definition.base)
    : definition.name === "object"
      ? undefined
      : py.types.object;
  type.setField("tp_name", py.cString(definition.name));
  type.setField("tp_base", base?.address ?? 0);
  if (definition.doc) type.setField("tp_doc", py.cString(definition.doc));
  base?.incref();
  base?.subclasses.add(type);
  type.mro = [type, ...(base?.mro ?? [])];
  if (definition.mixin) type.mro = type.mro.toSpliced(2, 0, py.typeOf(definition.mixin));
  type.flags = flagsOf(py, definition);
  setSizes(type, definition);
  const own = ownSlots(definition);
  own.forEach((slot, name) => void installSlot(type, name, slot));
  inherit(type, false);
  type.storage = definition.storage;
  type.definition = definition;
  type.isLeaf = ["int", "float", "str", "bytes"].includes(definition.name);
  type.populate = () => populate(type, definition, [...own.keys()]);
  // Last, because `type` and `object` each need the other.
  py.memory.writePointer(type.address + py.layout.type, py.types.type.address);
  return type;
}

function flagsOf(py: Python, { flags = 0, gc, subclassable }: TypeDefinition): number {
  const versioned = py.minor >= 10 ? flags | TypeFlag.IMMUTABLETYPE : flags & ~(TypeFlag.SEQUENCE | TypeFlag.MAPPING);
  return versioned | TypeFlag.READY | (gc ? TypeFlag.HAVE_GC : 0) | (subclassable ? TypeFlag.BASETYPE : 0);
}

function setSizes(type: PyType, { struct, basicsize, itemsize = 0, dict, weakrefs }: TypeDefinition): void {
  const { py } = type;
  const size = typeof basicsize === "function" ? basicsize(py) : (basicsize ?? (struct ? py.layout.sizeOf(struct) : 0));
  type.setField("tp_basicsize", size);
  type.setField("tp_itemsize", itemsize);
  const holder = struct === "PyHeapTypeObject" ? "PyTypeObject" : struct;
  const offsetOf = (field: string | true): number =>
    holder && field !== true ? py.layout.offset(holder, field) : MANAGED_OFFSET;
  if (dict) type.setField("tp_dictoffset", offsetOf(dict));
  if (weakrefs) type.setField("tp_weaklistoffset", offsetOf(weakrefs));
}

/** In the order of `SLOT_NAMES`. */
function ownSlots(definition: TypeDefinition): ReadonlyMap<SlotName, SlotFunction<SlotName>> {
  const known = OWN_SLOTS.get(definition);
  if (known) return known;
  const slots = slotsOf(definition);
  const own = new Map(
    SLOT_NAMES.filter((name) => slots[name]).map((name) => [name, slots[name] as SlotFunction<SlotName>]),
  );
  OWN_SLOTS.set(definition, own);
  return own;
}

function slotsOf(definition: TypeDefinition): Slots {
  return {
    ...(!definition.base && { tp_dealloc: builtinDealloc }),
    ...(definition.gc && (definition.dict ? GC_SLOTS_WITH_DICT : GC_SLOTS)),
    ...(definition.unhashable && { tp_hash: hashNotImplemented }),
    ...definition.slots,
  };
}

/** Points a type at one of the tables inside its own `PyHeapTypeObject`. */
export function useEmbeddedTables(
  type: PyType,
  tables: readonly (typeof SLOT_TABLES)[keyof typeof SLOT_TABLES][] = Object.values(SLOT_TABLES),
): void {
  for (const { pointer, embedded } of tables) type.setField(pointer, type.heapFieldAddress(embedded));
}

function installSlot(type: PyType, name: SlotName, slot: SlotFunction<SlotName>): void {
  const table = tableOf(name);
  if (table) useEmbeddedTables(type, [table]);
  setSlot(type, name, `${type.name}.${name}`, slot);
}

function populate(type: PyType, definition: TypeDefinition, slots: readonly SlotName[]): void {
  const { py } = type;
  const mark = py.mark();
  const dict = py.dict();
  py.store(type.fieldAddress("tp_dict"), dict);
  py.store(type.fieldAddress("tp_bases"), py.tuple(type.mro.slice(1, definition.mixin ? 3 : 2)));
  py.store(type.fieldAddress("tp_mro"), py.tuple(type.mro));
  addSlotWrappers(type, slots);
  if (type.slotPointer("tp_hash") === 0) dict.setString("__hash__", py.None);
  for (const [name, method] of Object.entries(definition.methods ?? {})) {
    if (py.minor >= (method.since ?? 0)) dict.setString(name, newMethodDescriptor(type, name, method));
  }
  const getsets = { ...(definition.dict && { __dict__: DICT_GETSET }), ...definition.getsets };
  for (const [name, getset] of Object.entries(getsets)) dict.setString(name, newGetSetDescriptor(type, name, getset));
  if (!dict.getString("__doc__"))
    dict.setString("__doc__", definition.doc === undefined ? py.None : py.str(definition.doc));
  // All of this lasts for the run: the collector need not look at it, and each temporary has another holder.
  for (const object of py.thread.temporaries.splice(mark)) {
    py.collector.untrack(object);
    object.dropCount();
  }
}
