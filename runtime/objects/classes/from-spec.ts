// Heap types from specs: `PyType_FromSpec` and its relatives, and HPy's types.
import { apiConstants, type BaseLayout, layOutType } from "../../api";
import type { Task } from "../../machine/task";
import type { Address } from "../../machine/value";
import { warn } from "../errors";
import { subtypeDealloc } from "../lifetime/dealloc";
import type { Borrowed, Bound, PyAny } from "../object";
import type { Python } from "../python";
import { MemberFlag, MemberType, type PyMember } from "../storage/member";
import { PyTuple } from "../storage/sequence";
import { PyType } from "../storage/type";
import { readMemberTable } from "./c-definitions";
import { TypeFlag } from "./flags";
import { allocateHeapType } from "./heap-type";
import { bestBase, calculateMetaclass } from "./hierarchy";
import { setSlot } from "./inherit";
import { type Attributes, readyType } from "./ready";
import { isSlotName } from "./slots";

export interface TypeSpec extends Attributes {
  readonly name: string;
  /** Negative for a size relative to the base's. */
  readonly basicsize: number;
  readonly itemsize: number;
  readonly flags: number;
  /** By the name of the field: `tp_repr`, `nb_add`, `tp_methods`. */
  readonly slots: ReadonlyMap<string, Address>;
  readonly doc?: string;
  /** A tuple of types, an array of them, or one. */
  readonly bases?: Borrowed | readonly Borrowed[];
  readonly metaclass?: Borrowed<PyType>;
  readonly module?: Borrowed;
}

/** Members that are no attributes, but say where the runtime's own fields are. */
const OFFSET_MEMBERS: Readonly<Record<string, string>> = {
  __weaklistoffset__: "tp_weaklistoffset",
  __dictoffset__: "tp_dictoffset",
  __vectorcalloffset__: "tp_vectorcall_offset",
};

const POINTER_FIELDS: ReadonlySet<string> = new Set(["tp_methods", "tp_members", "tp_getset", "tp_vectorcall"]);

/** The field that each `Py_tp_*`, `Py_nb_*` … id stands for. */
export function slotNamesById(py: Python): ReadonlyMap<number, string> {
  if (py.slots.namesById.size === 0) {
    for (const prefix of ["tp", "nb", "sq", "mp", "am", "bf"]) {
      for (const [macro, id] of apiConstants(py.version, `Py_${prefix}_`)) py.slots.namesById.set(id, macro.slice(3));
    }
  }
  return py.slots.namesById;
}

export function readTypeSpec(py: Python, address: Address): TypeSpec {
  const { memory, layout } = py;
  const at = (field: string): Address => address + layout.offset("PyType_Spec", field);
  const name = memory.readPointer(at("name"));
  if (name === 0) throw py.error("SystemError", "Type spec does not define the name field.");
  const slots = new Map<string, Address>();
  for (let entry = memory.readPointer(at("slots")); ; entry += layout.sizeOf("PyType_Slot")) {
    const id = memory.readInt(entry, 4, true);
    if (id === 0) break;
    const field = slotNamesById(py).get(id);
    if (!field) throw py.error("RuntimeError", "invalid slot offset");
    slots.set(field, memory.readPointer(entry + layout.offset("PyType_Slot", "pfunc")));
  }
  const [basicsize = 0, itemsize = 0, flags = 0] = ["basicsize", "itemsize", "flags"].map((field) =>
    memory.readInt(at(field), 4, true),
  );
  return { name: py.readText(name), basicsize, itemsize, flags, slots };
}

export function typeFromSpec(py: Python, spec: TypeSpec): Task<Bound<PyType>> {
  return py.scope(() => build(py, spec));
}

function basesFor(py: Python, { bases, slots }: TypeSpec): PyTuple {
  const given = bases ?? py.optionalAt(slots.get("tp_bases") ?? 0) ?? py.optionalAt(slots.get("tp_base") ?? 0);
  if (given instanceof PyTuple) return given.length > 0 ? given : py.tuple([py.types.object]);
  const list = [given ?? []].flat();
  return py.tuple(list.length > 0 ? list : [py.types.object]);
}

/** Before 3.12 a spec's class is a plain `type`, whatever its bases are; only HPy can ask for another. */
function* metaclassFor(py: Python, spec: TypeSpec, bases: PyTuple): Task<PyType> {
  if (py.minor < 12) return spec.metaclass ?? py.types.type;
  const metaclass = calculateMetaclass(spec.metaclass ?? py.types.type, bases);
  if (!metaclass.isSubtype(py.types.type))
    throw py.error("TypeError", `Metaclass '${metaclass.name}' is not a subclass of 'type'.`);
  const construct = metaclass.slotPointer("tp_new");
  if (construct === 0 || construct === py.types.type.slotPointer("tp_new")) return metaclass;
  if (spec.metaclass || py.minor >= 14)
    throw py.error("TypeError", "Metaclasses with custom tp_new are not supported.");
  const uses = `Type ${spec.name} uses PyType_Spec with a metaclass that has custom tp_new.`;
  yield* warn(py, "DeprecationWarning", `${uses} This is deprecated and will no longer be allowed in Python 3.14.`);
  return metaclass;
}

/** A live type, as the layout function wants its base. */
export function baseLayoutOf(type: PyType): BaseLayout {
  const builtin = type.mro.find((base) => !base.fromExtension && !base.fromPython) ?? type;
  return {
    basicsize: type.basicsize,
    itemsize: type.itemsize,
    itemsAtEnd: type.hasFlag(TypeFlag.ITEMS_AT_END | TypeFlag.TYPE_SUBCLASS),
    origin: type === builtin ? "builtin" : "capi",
    shape: undefined,
    builtinSize: builtin.basicsize,
  };
}

function place(py: Python, spec: TypeSpec, base: PyType): { basicsize: number; members: PyMember[] } {
  const itemsAtEnd = (spec.flags & TypeFlag.ITEMS_AT_END) !== 0;
  const layout = layOutType(
    py.version,
    { basicsize: spec.basicsize, itemsize: spec.itemsize, itemsAtEnd },
    baseLayoutOf(base),
  );
  const problem = layout.problems.find(({ raises }) => raises);
  if (problem?.kind === "relative-size-over-items") {
    throw py.error("SystemError", "Cannot extend variable-size class without Py_TPFLAGS_ITEMS_AT_END.");
  }
  if (problem?.kind === "smaller-than-base") {
    const sizes = `'${spec.name}' (${layout.basicsize}) is too small for base '${base.name}' (${base.basicsize})`;
    throw py.error("TypeError", `tp_basicsize for type ${sizes}`);
  }
  const declared = [...readMemberTable(py, spec.slots.get("tp_members") ?? 0), ...(spec.members ?? [])];
  const members = declared.map((member) => {
    if (py.minor < 12 || !(member.flags & MemberFlag.RELATIVE_OFFSET)) return member;
    if (spec.basicsize > 0) throw py.error("SystemError", "With Py_RELATIVE_OFFSET, basicsize must be negative.");
    if (member.offset < 0 || member.offset >= -spec.basicsize)
      throw py.error("SystemError", "Member offset out of range (0..-basicsize)");
    return {
      ...member,
      offset: member.offset + layout.payloadOffset,
      flags: member.flags & ~MemberFlag.RELATIVE_OFFSET,
    };
  });
  return { basicsize: layout.basicsize, members };
}

function fillSlots(type: PyType, spec: TypeSpec): void {
  const { py } = type;
  for (const [field, pointer] of spec.slots) {
    if (isSlotName(field)) type.setSlotPointer(field, pointer);
    else if (POINTER_FIELDS.has(field)) type.setField(field, pointer);
    else if (field === "am_send")
      py.memory.writePointer(type.pointerField("tp_as_async") + py.layout.offset("PyAsyncMethods", field), pointer);
    else if (field === "tp_token") py.memory.writePointer(type.heapFieldAddress("ht_token"), pointer);
  }
  const docPointer = spec.slots.get("tp_doc") ?? 0;
  const doc = docPointer === 0 ? spec.doc : py.readText(docPointer);
  if (doc !== undefined) type.setField("tp_doc", type.ownBlock(py.newCString(doc)));
  if (type.slotPointer("tp_dealloc") === 0) setSlot(type, "tp_dealloc", "subtype_dealloc", subtypeDealloc);
}

function* build(py: Python, spec: TypeSpec): Task<PyType> {
  const bases = basesFor(py, spec);
  const parents: PyAny[] = bases.items();
  for (const parent of parents) if (parent instanceof PyType) yield* readyType(parent);
  const metaclass = yield* metaclassFor(py, spec, bases);
  const base = bestBase(py, parents);
  const { basicsize, members } = place(py, spec, base);
  const dot = spec.name.lastIndexOf(".");
  const shortName = py.str(spec.name.slice(dot + 1));
  const { name, flags } = spec;
  const type = yield* allocateHeapType({ metaclass, name, shortName, bases, base, flags, memberCount: members.length });
  py.store(type.heapFieldAddress("ht_module"), spec.module);
  type.setField("tp_basicsize", basicsize);
  type.setField("tp_itemsize", spec.itemsize);
  fillSlots(type, spec);
  for (const member of members)
    if (Object.hasOwn(OFFSET_MEMBERS, member.name)) type.setField(OFFSET_MEMBERS[member.name] as string, member.offset);
  type.objectMembers = members.filter(
    (member) => member.type === MemberType.OBJECT_EX && !(member.flags & MemberFlag.READONLY),
  );
  const visible = members.filter((member) => member.name !== "__weaklistoffset__" && member.name !== "__dictoffset__");
  yield* readyType(type, { ...spec, members: visible });
  if (type.dict.getString("__module__")) return type;
  if (dot >= 0) type.dict.setString("__module__", py.str(name.slice(0, dot)));
  else yield* warn(py, "DeprecationWarning", `builtin type ${name} has no __module__ attribute`);
  return type;
}
