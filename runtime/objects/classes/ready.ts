// `PyType_Ready`: from a partly filled struct to a working class.
import type { Task } from "../../machine/task";
import { type PyAny, PyError } from "../object";
import { callSpecial } from "../protocols/call";
import { hashNotImplemented } from "../protocols/compare";
import { collect } from "../protocols/iterate";
import { newGetSetDescriptor, newMemberDescriptor, newMethodDescriptor } from "../storage/callables";
import type { PyMember } from "../storage/member";
import { PyType } from "../storage/type";
import { MethodFlag, readGetSetTable, readMemberTable, readMethodTable, splitDoc } from "./c-definitions";
import type { GetSet, Method } from "./definition";
import { TypeFlag } from "./flags";
import { basesOf, linearise } from "./hierarchy";
import { inherit, setSlot } from "./inherit";
import { objectFree } from "./runtime-functions";
import { SLOT_NAMES } from "./slots";
import { addSlotWrappers } from "./wrappers";

/** Attributes given in TypeScript. They follow those of the struct's tables, except that `members` replaces `tp_members`. */
export interface Attributes {
  readonly methods?: Readonly<Record<string, Method>>;
  readonly getsets?: Readonly<Record<string, GetSet>>;
  readonly members?: readonly PyMember[];
}

export function* readyType(type: PyType, attributes: Attributes = {}): Task<void> {
  if (type.hasFlag(TypeFlag.READY | TypeFlag.READYING)) return;
  type.flags |= TypeFlag.READYING;
  try {
    yield* type.py.scope(() => makeReady(type, attributes));
  } catch (error) {
    if (error instanceof PyError) type.flags &= ~TypeFlag.READYING;
    throw error;
  }
  type.flags = (type.flags & ~TypeFlag.READYING) | TypeFlag.READY;
}

function* makeReady(type: PyType, attributes: Attributes): Task<void> {
  const { py } = type;
  if (type.pointerField("tp_name") === 0) throw py.error("SystemError", "Type does not define the tp_name field.");
  const isStatic = !type.hasFlag(TypeFlag.HEAPTYPE);
  const base = type.base ?? py.types.object;
  yield* readyType(base);
  if (isStatic) adoptStatic(type, base);
  if (type.pointerField("tp_dict") === 0) py.store(type.fieldAddress("tp_dict"), py.dict());
  if (type.pointerField("tp_bases") === 0) py.store(type.fieldAddress("tp_bases"), py.tuple([base]));
  const bases = basesOf(type);
  type.fromExtension = !type.fromPython || [type.type, ...bases].some(({ fromExtension }) => fromExtension);
  yield* computeMro(type);
  // C may look inside its bases, whose dictionaries are otherwise filled only on demand.
  if (!type.fromPython) for (const ancestor of type.mro) void ancestor.dict;

  const { dict } = type;
  if (py.minor >= 10 && type.hasFlag(TypeFlag.DISALLOW_INSTANTIATION)) type.setSlotPointer("tp_new", 0);
  const others = SLOT_NAMES.filter((name) => name !== "tp_new");
  addSlotWrappers(type, py.minor >= 10 ? ["tp_new", ...others] : [...others, "tp_new"]);
  addAttributes(type, attributes);
  inherit(type, dict.getString("__eq__") !== undefined || dict.getString("__hash__") !== undefined);
  if (py.minor >= 10 && type.hasFlag(TypeFlag.DISALLOW_INSTANTIATION)) type.setSlotPointer("tp_new", 0);
  if (type.slotPointer("tp_hash") === 0 && !dict.getString("__hash__")) {
    dict.setString("__hash__", py.None);
    setSlot(type, "tp_hash", "PyObject_HashNotImplemented", hashNotImplemented);
  }
  check(type);
  for (const parent of bases) parent.subclasses.add(type);
  if (!type.fromExtension) return;
  py.trace.record("type-created", undefined, creationMessage(type));
  py.heap.onTypeReady?.(type);
}

function creationMessage(type: PyType): string {
  const metaclass = type.type === type.py.types.type ? "" : `, with the metaclass \`${type.typeName}\``;
  return `the type \`${type.name}\` is ready: its instances take ${type.basicsize} bytes${metaclass}`;
}

/** A static struct names its base without owning it, and may leave its own type null. */
function adoptStatic(type: PyType, base: PyType): void {
  const { py } = type;
  base.incref();
  type.setField("tp_base", base.address);
  if (py.memory.readPointer(type.address + py.layout.type) === 0) {
    py.memory.writePointer(type.address + py.layout.type, base.type.address);
  }
  if (py.minor >= 10) type.flags |= TypeFlag.IMMUTABLETYPE;
  if (py.minor >= 12) py.heap.makePermanent(type);
}

/** A metaclass may have an `mro` of its own. */
export function* computeMro(type: PyType): Task<void> {
  const { py } = type;
  const isCustom = type.type.lookup("mro") !== py.types.type.lookup("mro");
  const custom = isCustom ? yield* callSpecial(type, "mro") : undefined;
  const order: PyAny[] = custom ? yield* collect(custom) : linearise(type);
  type.mro = order.map((entry) => {
    if (entry instanceof PyType) return entry;
    throw py.error("TypeError", `mro() returned a non-class ('${entry.typeName}')`);
  });
  py.store(type.fieldAddress("tp_mro"), py.tuple(order));
}

function addAttributes(type: PyType, { methods, getsets, members }: Attributes): void {
  const { py, dict } = type;
  const add = (name: string, make: () => PyAny, replaces: boolean = false): void => {
    if (replaces || !dict.getString(name)) dict.setString(name, make());
  };
  for (const { name, method, flags } of readMethodTable(py, type.pointerField("tp_methods"))) {
    add(name, () => newMethodDescriptor(type, name, method), (flags & MethodFlag.COEXIST) !== 0);
  }
  for (const [name, method] of Object.entries(methods ?? {})) add(name, () => newMethodDescriptor(type, name, method));
  for (const member of members ?? readMemberTable(py, type.pointerField("tp_members"))) {
    add(member.name, () => newMemberDescriptor(type, member));
  }
  for (const table of [readGetSetTable(py, type.pointerField("tp_getset")), getsets ?? {}]) {
    for (const [name, getset] of Object.entries(table)) add(name, () => newGetSetDescriptor(type, name, getset));
  }
  const doc = type.pointerField("tp_doc");
  const text = doc === 0 ? undefined : (splitDoc(type.name, py.readText(doc)).text ?? "");
  add("__doc__", () => (text === undefined ? py.None : py.str(text)));
}

/** A class that CPython defines statically, and that is modelled in Python. */
function standsForStatic(type: PyType): boolean {
  return type.fromPython && type.hasFlag(TypeFlag.IMMUTABLETYPE);
}

function check(type: PyType): void {
  const { py, name } = type;
  const dynamic = type.hasFlag(TypeFlag.HEAPTYPE)
    ? undefined
    : type.mro.find((base) => base.hasFlag(TypeFlag.HEAPTYPE) && !standsForStatic(base));
  if (dynamic) {
    throw py.error(
      "TypeError",
      `type '${name}' is not dynamically allocated but its base type '${dynamic.name}' is dynamically allocated`,
    );
  }
  if (!type.hasFlag(TypeFlag.HAVE_GC)) return;
  if (type.hasFlag(TypeFlag.BASETYPE) && (type.slot("tp_free") ?? objectFree) === objectFree) {
    throw py.error(
      "TypeError",
      `type '${name}' participates in gc and is a base type but has inappropriate tp_free slot`,
    );
  }
  if (py.minor >= 11 && type.slotPointer("tp_traverse") === 0) {
    throw py.error("SystemError", `type ${name} has the Py_TPFLAGS_HAVE_GC flag but has no traverse function`);
  }
}
