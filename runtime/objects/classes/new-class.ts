// `type(name, bases, namespace)`: the classes that Python code makes.
import type { Task } from "../../machine/task";
import { subtypeClear, subtypeDealloc, subtypeTraverse } from "../lifetime/dealloc";
import { type PyAny, settle } from "../object";
import { getAttr, setAttr } from "../protocols/attribute";
import { call, callSpecial } from "../protocols/call";
import { collect } from "../protocols/iterate";
import { reprText } from "../protocols/text";
import type { Python } from "../python";
import { newWrapper } from "../storage/callables";
import { PyDict } from "../storage/dict";
import { MemberType, type PyMember } from "../storage/member";
import { PyTuple } from "../storage/sequence";
import { PyStr } from "../storage/str";
import { PyType } from "../storage/type";
import { supportsWeakRefs } from "../storage/weakref";
import type { GetSet } from "./definition";
import { updateAllSlots } from "./dispatch";
import { TypeFlag } from "./flags";
import { allocateHeapType } from "./heap-type";
import { bestBase, calculateMetaclass } from "./hierarchy";
import { setSlot } from "./inherit";
import { DICT_GETSET, WEAKREF_GETSET } from "./instance-attributes";
import { readyType } from "./ready";
import { allocSlot, gcFree, objectFree } from "./runtime-functions";
import type { Arguments, Keywords } from "./slots";

const POINTER = 8;
const IDENTIFIER = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

/** What instances have beyond their base's fields. */
interface Additions {
  readonly slots: readonly string[] | undefined;
  readonly dict: boolean;
  readonly weakList: boolean;
}

function checkArguments(py: Python, args: Arguments): [name: PyStr, bases: PyTuple, namespace: PyDict] {
  if (args.length !== 3) throw py.error("TypeError", `type.__new__() takes exactly 3 arguments (${args.length} given)`);
  for (const [i, [kind, label]] of (
    [
      [PyStr, "str"],
      [PyTuple, "tuple"],
      [PyDict, "dict"],
    ] as const
  ).entries()) {
    const given = args[i] as PyAny;
    if (given instanceof kind) continue;
    throw py.error(
      "TypeError",
      `type.__new__() argument ${i + 1} must be ${label}, not ${given === py.None ? "None" : given.typeName}`,
    );
  }
  return args as [PyStr, PyTuple, PyDict];
}

export function* newClass(py: Python, requested: PyType, args: Arguments, kwargs: Keywords | undefined): Task<PyAny> {
  const [name, given, namespace] = checkArguments(py, args);
  for (const base of given.items()) if (base instanceof PyType) yield* readyType(base);
  const metaclass = calculateMetaclass(requested, given);
  const construct = metaclass.slot("tp_new");
  if (metaclass !== requested && construct && construct !== newClass)
    return yield* settle(construct(py, metaclass, args, kwargs));
  if (name.text.includes("\0")) throw py.error("ValueError", "type name must not contain null characters");

  const bases = given.length > 0 ? given : py.tuple([py.types.object]);
  const base = bestBase(py, bases.items());
  const dict = namespace.copy();
  const additions = yield* additionsFor(name.text, bases.items() as PyType[], base, dict);
  const memberCount = additions.slots?.length ?? 0;
  const type = yield* allocateHeapType({
    metaclass,
    name: name.text,
    shortName: name,
    bases,
    base,
    flags: TypeFlag.BASETYPE,
    memberCount,
  });
  type.fromPython = true;
  py.store(type.fieldAddress("tp_dict"), dict);
  yield* takeSpecialNames(type);
  const getsets = layOut(type, base, additions);
  installGenericSlots(type);
  yield* readyType(type, { members: type.objectMembers, getsets });
  updateAllSlots(type);
  yield* announce(type, kwargs);
  return type;
}

function hasDict(type: PyType): boolean {
  return type.dictOffset !== 0 || type.hasFlag(TypeFlag.MANAGED_DICT);
}

function* additionsFor(className: string, bases: readonly PyType[], base: PyType, dict: PyDict): Task<Additions> {
  const { py } = base;
  const mayAddDict = !hasDict(base);
  const mayAddWeakList = !supportsWeakRefs(base) && base.itemsize === 0;
  const declared = dict.getString("__slots__");
  if (!declared) return { slots: undefined, dict: mayAddDict, weakList: mayAddWeakList };
  const items = declared instanceof PyStr ? [declared] : yield* collect(declared);
  if (items.length > 0 && base.itemsize !== 0) {
    throw py.error(
      "TypeError",
      `${py.minor < 15 ? "nonempty" : "arbitrary"} __slots__ not supported for subtype of '${base.name}'`,
    );
  }
  const names = items.map((item) => {
    if (!(item instanceof PyStr))
      throw py.error("TypeError", `__slots__ items must be strings, not '${item.typeName}'`);
    if (!IDENTIFIER.test(item.text)) throw py.error("TypeError", "__slots__ must be identifiers");
    return /^__.*(?<!__)$/.test(item.text) ? `_${className.replace(/^_+/, "")}${item.text}` : item.text;
  });
  if (names.includes("__dict__") && !mayAddDict)
    throw py.error("TypeError", "__dict__ slot disallowed: we already got one");
  if (names.includes("__weakref__") && !mayAddWeakList) {
    const reason = py.minor >= 12 ? "we already got one" : "either we already got one, or __itemsize__ != 0";
    throw py.error("TypeError", `__weakref__ slot disallowed: ${reason}`);
  }
  const slots = names.filter((slot) => slot !== "__dict__" && slot !== "__weakref__").sort();
  const clash = slots.find((slot) => dict.getString(slot) && slot !== "__qualname__" && slot !== "__classcell__");
  if (clash) throw py.error("ValueError", `'${clash}' in __slots__ conflicts with class variable`);
  return {
    slots,
    dict: mayAddDict && (names.includes("__dict__") || bases.some(hasDict)),
    weakList: mayAddWeakList && (names.includes("__weakref__") || bases.some(supportsWeakRefs)),
  };
}

/** Gives the class its size and offsets, and returns the attributes for its dictionary and weak list. */
function layOut(type: PyType, base: PyType, { slots = [], dict, weakList }: Additions): Record<string, GetSet> {
  const { minor } = type.py;
  let size = base.basicsize;
  const append = (): number => {
    size += POINTER;
    return size - POINTER;
  };
  type.objectMembers = slots.map(
    (name): PyMember => ({ name, type: MemberType.OBJECT_EX, offset: append(), flags: 0 }),
  );
  // From 3.11 the dictionary, and from 3.12 the weak list, lie outside the instance's struct.
  const managesDict = minor >= 12 || (minor === 11 && base.itemsize === 0);
  if (dict && managesDict) type.flags |= TypeFlag.MANAGED_DICT;
  else if (dict && base.itemsize !== 0) append();
  const inlineDict = dict && !managesDict && base.itemsize === 0 ? append() : undefined;
  if (weakList && minor >= 12) type.flags |= TypeFlag.MANAGED_WEAKREF;
  if (weakList) type.setField("tp_weaklistoffset", minor >= 12 ? type.py.layout.managedWeakList : append());
  if (dict)
    type.setField("tp_dictoffset", inlineDict ?? (minor >= 12 ? -1 : managesDict ? -size - 3 * POINTER : -POINTER));
  type.setField("tp_basicsize", size);
  if (minor >= 10 || base.hasFlag(TypeFlag.HAVE_GC) || size > base.basicsize) type.flags |= TypeFlag.HAVE_GC;
  return { ...(dict && { __dict__: DICT_GETSET }), ...(weakList && { __weakref__: WEAKREF_GETSET }) };
}

function installGenericSlots(type: PyType): void {
  const isGc = type.hasFlag(TypeFlag.HAVE_GC);
  setSlot(type, "tp_dealloc", "subtype_dealloc", subtypeDealloc);
  setSlot(type, "tp_alloc", "PyType_GenericAlloc", allocSlot);
  setSlot(type, "tp_free", isGc ? "PyObject_GC_Del" : "PyObject_Free", isGc ? gcFree : objectFree);
  if (!isGc) return;
  setSlot(type, "tp_traverse", "subtype_traverse", subtypeTraverse);
  setSlot(type, "tp_clear", "subtype_clear", subtypeClear);
}

/** Deals with the entries of the namespace that mean something to `type` itself. */
function* takeSpecialNames(type: PyType): Task<void> {
  const { py, dict } = type;
  const module = py.hooks.globals?.()?.getString("__name__");
  if (module && !dict.getString("__module__")) dict.setString("__module__", module);
  const qualname = dict.getString("__qualname__");
  if (qualname && !(qualname instanceof PyStr))
    throw py.error("TypeError", `type __qualname__ must be a str, not ${qualname.typeName}`);
  if (qualname) py.store(type.heapFieldAddress("ht_qualname"), qualname);
  dict.deleteString("__qualname__");
  const doc = dict.getString("__doc__");
  if (doc instanceof PyStr) type.setField("tp_doc", type.ownBlock(py.newCString(doc.text)));
  for (const name of ["__new__", "__init_subclass__", "__class_getitem__"]) {
    const func = dict.getString(name);
    if (func?.typeName === "function")
      dict.setString(name, newWrapper(py.types[name === "__new__" ? "staticmethod" : "classmethod"], func));
  }
  const cell = dict.getString("__classcell__");
  if (cell) yield* setAttr(cell, "cell_contents", type);
  dict.deleteString("__classcell__");
}

/** Tells the attributes their names, and the base of its new subclass. */
function* announce(type: PyType, kwargs: Keywords | undefined): Task<void> {
  const { py } = type;
  for (const [name, value] of type.dict.copy().entries()) {
    try {
      yield* callSpecial(value, "__set_name__", [type, name]);
    } catch (error) {
      if (py.minor >= 12) throw error;
      const cause = py.caught(error);
      const where = `'${value.typeName}' instance ${yield* reprText(name)} in '${type.name}'`;
      const wrapped = py.error("RuntimeError", `Error calling __set_name__ on ${where}`);
      wrapped.exception.cause = cause;
      throw wrapped;
    }
  }
  yield* call(yield* getAttr(yield* call(py.types.super, [type, type]), "__init_subclass__"), [], kwargs);
}
