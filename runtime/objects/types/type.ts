import type { Task } from "../../machine/task";
import { splitDoc } from "../classes/c-definitions";
import { classMethod, defineType, type GetSet, noArgs, oneArg, variadic } from "../classes/definition";
import { updateAllSlots, updateSlotsFor } from "../classes/dispatch";
import { TypeFlag } from "../classes/flags";
import { basesOf, bestBase, linearise } from "../classes/hierarchy";
import { newClass } from "../classes/new-class";
import { computeMro, readyType } from "../classes/ready";
import type { Arguments, Keywords } from "../classes/slots";
import { builtinDealloc, builtinReferents } from "../lifetime/dealloc";
import { type Maybe, type PyAny, type PyError, settle } from "../object";
import { bindDescriptor, noAttribute } from "../protocols/attribute";
import { isTrue, plainIsInstance, plainIsSubclass } from "../protocols/compare";
import type { Python } from "../python";
import { newWrapper } from "../storage/callables";
import { PyTuple } from "../storage/sequence";
import { PyStr } from "../storage/str";
import { PyType } from "../storage/type";
import { unite } from "./generic-alias";
import { shareLayout } from "./object";

function* callType(py: Python, type: PyType, args: Arguments, kwargs: Keywords | undefined): Task<PyAny> {
  if (type === py.types.type) {
    if (args.length === 1 && kwargs?.size) throw py.error("TypeError", "type() takes no keyword arguments");
    if (args.length === 1) return (args[0] as PyAny).type;
    if (args.length !== 3) throw py.error("TypeError", "type() takes 1 or 3 arguments");
  }
  const construct = type.slot("tp_new");
  if (!construct) throw py.error("TypeError", `cannot create '${type.name}' instances`);
  const instance = yield* py.scope(() => construct(py, type, args, kwargs));
  const init = instance.type.isSubtype(type) ? instance.type.slot("tp_init") : undefined;
  if (init) yield* py.scope(() => init(py, instance, args, kwargs));
  return instance;
}

/** A data descriptor of the metaclass wins, then the class's own attributes, then the rest of the metaclass's. */
function getTypeAttribute(py: Python, type: PyType, name: PyStr): Maybe<PyAny> {
  if (!type.hasFlag(TypeFlag.READY | TypeFlag.READYING)) return readyThenGet(py, type, name);
  const meta = type.type.lookup(name.text);
  const isData = meta && meta.type.slotPointer("tp_descr_get") !== 0 && meta.type.slotPointer("tp_descr_set") !== 0;
  const own = isData ? undefined : type.lookup(name.text);
  if (own) return bindDescriptor(own, undefined, type);
  if (meta) return bindDescriptor(meta, type, type.type);
  throw noAttribute(type, name.text, `type object '${type.name}' has no attribute '${name.text}'`);
}

function* readyThenGet(py: Python, type: PyType, name: PyStr): Task<PyAny> {
  yield* readyType(type);
  return yield* settle(getTypeAttribute(py, type, name));
}

function immutable(type: PyType, name: string): PyError {
  const { py } = type;
  if (py.minor < 10) return py.error("TypeError", `can't set attributes of built-in/extension type '${type.name}'`);
  return py.error("TypeError", `cannot set '${name}' attribute of immutable type '${type.name}'`);
}

function* setTypeAttribute(py: Python, type: PyType, { text }: PyStr, value: PyAny | undefined): Task<void> {
  if (!type.isMutable) throw immutable(type, text);
  const meta = type.type.lookup(text);
  const set = meta?.type.slot("tp_descr_set");
  if (meta && set) yield* settle(set(py, py.hold(meta), type, value));
  else if (value) type.dict.setString(text, value);
  else if (!type.dict.deleteString(text)) {
    throw py.error("AttributeError", py.minor < 11 ? text : `type object '${type.name}' has no attribute '${text}'`);
  }
  if (text.startsWith("__") && text.endsWith("__")) updateSlotsFor(type, text);
}

function required(type: PyType, name: string, value: PyAny | undefined): PyAny {
  if (!type.isMutable) throw immutable(type, name);
  if (!value) throw type.py.error("TypeError", `cannot delete '${name}' attribute of immutable type '${type.name}'`);
  return value;
}

function nameAttribute(name: string, field: string, read: (type: PyType) => string): GetSet<PyType> {
  return {
    get: (py, type) =>
      (type.hasFlag(TypeFlag.HEAPTYPE) ? py.load(type.heapFieldAddress(field)) : undefined) ?? py.str(read(type)),
    set(py, type, value) {
      const text = required(type, name, value);
      if (!(text instanceof PyStr))
        throw py.error("TypeError", `can only assign string to ${type.name}.${name}, not '${text.typeName}'`);
      if (field === "ht_name") type.name = text.text;
      py.store(type.heapFieldAddress(field), text);
    },
  };
}

function* setBases(py: Python, type: PyType, value: PyAny | undefined): Task<void> {
  const bases = required(type, "__bases__", value);
  if (!(bases instanceof PyTuple))
    throw py.error("TypeError", `can only assign tuple to ${type.name}.__bases__, not ${bases.typeName}`);
  if (bases.length === 0)
    throw py.error("TypeError", `can only assign non-empty tuple to ${type.name}.__bases__, not ()`);
  const base = bestBase(py, bases.items());
  if (bases.items().some((parent) => (parent as PyType).isSubtype(type)))
    throw py.error("TypeError", "a __bases__ item causes an inheritance cycle");
  if (type.base && !shareLayout(base, type.base)) {
    const part = base.slotPointer("tp_free") === type.base.slotPointer("tp_free") ? "object layout" : "deallocator";
    throw py.error("TypeError", `__bases__ assignment: '${base.name}' ${part} differs from '${type.base.name}'`);
  }
  for (const old of basesOf(type)) old.subclasses.delete(type);
  py.store(type.fieldAddress("tp_bases"), bases);
  py.store(type.fieldAddress("tp_base"), base);
  for (const parent of basesOf(type)) parent.subclasses.add(type);
  yield* rebuild(type);
}

function* rebuild(type: PyType): Task<void> {
  yield* computeMro(type);
  updateAllSlots(type);
  for (const subclass of type.subclasses) yield* rebuild(subclass);
}

/** A built-in type makes its tuples together with its dictionary. */
function tupleField(field: string): GetSet<PyType>["get"] {
  return (py, type) => (type.dict && py.load(type.fieldAddress(field))) || py.None;
}

function sizeField(field: string): GetSet<PyType> {
  return { get: (py, type) => py.int(type.sizeField(field)) };
}

function docOf(type: PyType): ReturnType<typeof splitDoc> {
  const doc = type.pointerField("tp_doc");
  return splitDoc(type.name, doc === 0 ? undefined : type.py.readText(doc));
}

function ownEntry(type: PyType, name: string): PyAny {
  const value = type === type.py.types.type ? undefined : type.dict.getString(name);
  if (!value) throw type.py.error("AttributeError", name);
  return value;
}

const GETSETS: Readonly<Record<string, GetSet<PyType>>> = {
  __name__: nameAttribute("__name__", "ht_name", (type) => type.shortName),
  __qualname__: nameAttribute("__qualname__", "ht_qualname", (type) => type.qualifiedName),
  __bases__: { get: tupleField("tp_bases"), set: setBases },
  __mro__: { get: tupleField("tp_mro") },
  __base__: { get: (py, type) => type.base ?? py.None },
  __basicsize__: sizeField("tp_basicsize"),
  __itemsize__: sizeField("tp_itemsize"),
  __dictoffset__: sizeField("tp_dictoffset"),
  __weakrefoffset__: sizeField("tp_weaklistoffset"),
  __flags__: sizeField("tp_flags"),
  __dict__: { get: (py, type) => newWrapper(py.types.mappingproxy, type.dict) },
  __module__: {
    get: (py, type) =>
      type.hasFlag(TypeFlag.HEAPTYPE) ? ownEntry(type, "__module__") : py.intern(type.moduleName ?? "builtins"),
    set: (_py, type, value) => type.dict.setString("__module__", required(type, "__module__", value)),
  },
  __doc__: {
    get(py, type) {
      if (type.hasFlag(TypeFlag.HEAPTYPE))
        return bindDescriptor(type.dict.getString("__doc__") ?? py.None, undefined, type);
      const { text } = docOf(type);
      return text === undefined ? py.None : py.str(text);
    },
    set: (_py, type, value) => type.dict.setString("__doc__", required(type, "__doc__", value)),
  },
  __text_signature__: {
    get(py, type) {
      const { signature } = docOf(type);
      return signature === undefined ? py.None : py.str(signature);
    },
  },
  __annotations__: {
    get(py, type) {
      const [name, isHeap] = ["__annotations__", type.hasFlag(TypeFlag.HEAPTYPE)];
      if (isHeap && py.minor >= 10 && !type.dict.getString(name)) type.dict.setString(name, py.dict());
      const found = isHeap ? type.lookup(name) : undefined;
      if (!found) throw py.error("AttributeError", `type object '${type.name}' has no attribute '${name}'`);
      return found;
    },
    set(_py, type, value) {
      if (value) type.dict.setString("__annotations__", value);
      else type.dict.deleteString("__annotations__");
    },
  },
  __abstractmethods__: {
    get: (_py, type) => ownEntry(type, "__abstractmethods__"),
    *set(_py, type, value) {
      if (value) type.dict.setString("__abstractmethods__", value);
      else type.dict.deleteString("__abstractmethods__");
      type.flags =
        value && (yield* isTrue(value)) ? type.flags | TypeFlag.IS_ABSTRACT : type.flags & ~TypeFlag.IS_ABSTRACT;
    },
  },
};

export const TYPE = defineType<PyType>({
  name: "type",
  storage: PyType,
  struct: "PyHeapTypeObject",
  itemsize: 40,
  flags: TypeFlag.TYPE_SUBCLASS,
  gc: true,
  subclassable: true,
  weakrefs: "tp_weaklist",
  dict: "tp_dict",
  slots: {
    tp_new: newClass,
    tp_call: callType,
    tp_getattro: getTypeAttribute,
    tp_setattro: setTypeAttribute,
    tp_is_gc: (_py, type) => type.hasFlag(TypeFlag.HEAPTYPE),
    tp_traverse: (_py, type) => builtinReferents(type, false),
    tp_repr: (py, type) => py.str(`<class '${type.fullName}'>`),
    tp_init(py, _type, args) {
      if (args.length !== 1 && args.length !== 3) throw py.error("TypeError", "type.__init__() takes 1 or 3 arguments");
    },
    // The dictionary itself and the bases stay, since instances in the same garbage still need them.
    tp_clear(py, type) {
      py.load(type.fieldAddress("tp_dict"))?.clear();
      py.store(type.heapFieldAddress("ht_module"), undefined);
      py.store(type.fieldAddress("tp_mro"), undefined);
    },
    tp_dealloc(py, type) {
      for (const base of basesOf(type)) base.subclasses.delete(type);
      return builtinDealloc(py, type);
    },
    nb_or: unite,
  },
  methods: {
    mro: noArgs((py, type) => py.list(linearise(type))),
    __subclasses__: noArgs((py, type) => py.list([...type.subclasses])),
    __prepare__: classMethod(variadic((py) => py.dict())),
    __instancecheck__: oneArg(function* (py, type, instance) {
      return py.bool(yield* plainIsInstance(instance, type));
    }),
    __subclasscheck__: oneArg(function* (py, type, derived) {
      return py.bool(yield* plainIsSubclass(derived, type));
    }),
    __dir__: noArgs(function* (py, type) {
      const names = py.dict();
      for (const key of type.mro.flatMap((base) => base.dict.keys())) yield* names.set(key, py.None);
      return py.list(names.keys());
    }),
  },
  getsets: GETSETS,
});
