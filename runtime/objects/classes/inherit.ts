// What a new type takes from its bases.
import type { Layout, SlotPlace } from "../layout";
import type { PyType } from "../storage/type";
import { slotAddress } from "./c-slots";
import { SUBCLASS_FLAGS, TypeFlag } from "./flags";
import { gcFree, objectFree } from "./runtime-functions";
import { SLOT_TABLES, type SlotFunction, type SlotName } from "./slots";

/** Each pair is inherited together, and only by a type that sets neither. */
const PAIRS = [
  ["tp_getattr", "tp_getattro"],
  ["tp_setattr", "tp_setattro"],
  ["tp_richcompare", "tp_hash"],
] as const;

const SPECIAL: ReadonlySet<SlotName> = new Set([
  ...PAIRS.flat(),
  "tp_new",
  "tp_free",
  "tp_traverse",
  "tp_clear",
  "tp_del",
] as const);
const SIZE_FIELDS = ["tp_basicsize", "tp_itemsize", "tp_weaklistoffset", "tp_dictoffset", "tp_vectorcall_offset"];

interface Table {
  /** As a place's `table`. */
  readonly offset: number;
  readonly places: SlotPlace[];
}

const PLAIN_SLOTS = new WeakMap<Layout, readonly Table[]>();

/** Grouped by table, since most types lack most tables. */
function plainSlotsIn(layout: Layout): readonly Table[] {
  const known = PLAIN_SLOTS.get(layout);
  if (known) return known;
  const places = [...layout.slots.values()].filter(({ name }) => !SPECIAL.has(name));
  const tables = [...new Set(places.map(({ table }) => table))].map((offset) => ({
    offset,
    places: places.filter(({ table }) => table === offset),
  }));
  PLAIN_SLOTS.set(layout, tables);
  return tables;
}

export function setSlot<N extends SlotName>(type: PyType, name: N, label: string, slot: SlotFunction<N>): void {
  type.setSlotPointer(name, slotAddress(type.py, name, label, slot));
}

/** The type's `mro` is set. `overridesHash` says that its dictionary has `__eq__` or `__hash__`. */
export function inherit(type: PyType, overridesHash: boolean): void {
  const { base } = type;
  if (!base) return;
  inheritLayout(type, base);
  for (const ancestor of type.mro.slice(1)) inheritSlots(type, ancestor, overridesHash);
  for (const { pointer } of Object.values(SLOT_TABLES)) {
    if (type.pointerField(pointer) === 0) type.setField(pointer, base.pointerField(pointer));
  }
}

function inheritLayout(type: PyType, base: PyType): void {
  type.storage = base.storage;
  for (const field of SIZE_FIELDS) if (type.sizeField(field) === 0) type.setField(field, base.sizeField(field));
  const managed = type.py.minor >= 11 ? TypeFlag.MANAGED_DICT | TypeFlag.MANAGED_WEAKREF | TypeFlag.ITEMS_AT_END : 0;
  const pattern = type.hasFlag(TypeFlag.SEQUENCE | TypeFlag.MAPPING) ? 0 : TypeFlag.SEQUENCE | TypeFlag.MAPPING;
  type.flags |= base.flags & (SUBCLASS_FLAGS | managed | pattern);
  if (type.py.minor >= 12) {
    if (type.hasFlag(TypeFlag.MANAGED_DICT) && type.dictOffset === 0) type.setField("tp_dictoffset", -1);
    if (type.hasFlag(TypeFlag.MANAGED_WEAKREF) && type.weakListOffset === 0)
      type.setField("tp_weaklistoffset", type.py.layout.managedWeakList);
  }
  const hasNoGcSlots = type.slotPointer("tp_traverse") === 0 && type.slotPointer("tp_clear") === 0;
  if (base.hasFlag(TypeFlag.HAVE_GC) && !type.hasFlag(TypeFlag.HAVE_GC) && hasNoGcSlots) {
    type.flags |= TypeFlag.HAVE_GC;
    copy(type, base, "tp_traverse");
    copy(type, base, "tp_clear");
  }
  if (type.slotPointer("tp_new") !== 0) return;
  // A static type directly under `object` cannot be instantiated unless it says how.
  if (base.base || type.hasFlag(TypeFlag.HEAPTYPE)) copy(type, base, "tp_new");
  else if (type.py.minor >= 10) type.flags |= TypeFlag.DISALLOW_INSTANTIATION;
}

function copy(type: PyType, from: PyType, name: SlotName): void {
  type.setSlotPointer(name, from.slotPointer(name));
}

/** An ancestor gives only what it defines itself, so that a later one in the MRO can still override their common base. */
function inheritSlots(type: PyType, ancestor: PyType, overridesHash: boolean): void {
  const { base, py } = ancestor;
  const { slots } = py.layout;
  const definesAt = (place: SlotPlace): boolean => {
    const pointer = ancestor.pointerAt(place);
    return pointer !== 0 && type.pointerAt(place) === 0 && pointer !== base?.pointerAt(place);
  };
  const defines = (name: SlotName): boolean => definesAt(slots.get(name) as SlotPlace);
  if (defines("tp_call") && (!type.isMutable || py.minor >= 12))
    type.flags |= ancestor.flags & TypeFlag.HAVE_VECTORCALL;
  for (const table of plainSlotsIn(py.layout)) {
    if (table.offset !== 0 && ancestor.header.int64(table.offset) === 0) continue;
    for (const place of table.places) if (definesAt(place)) copy(type, ancestor, place.name);
  }
  for (const pair of PAIRS) {
    if (pair.some((name) => type.slotPointer(name) !== 0) || (overridesHash && pair[1] === "tp_hash")) continue;
    for (const name of pair) copy(type, ancestor, name);
  }
  const isGc = type.hasFlag(TypeFlag.HAVE_GC);
  if (isGc === ancestor.hasFlag(TypeFlag.HAVE_GC)) {
    if (defines("tp_free")) copy(type, ancestor, "tp_free");
  } else if (isGc && type.slotPointer("tp_free") === 0 && ancestor.slot("tp_free") === objectFree) {
    setSlot(type, "tp_free", "PyObject_GC_Del", gcFree);
  }
}
