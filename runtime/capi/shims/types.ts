// Making types, and asking about them.
import { apiConstant } from "../../api";
import { type Address, type Task, Unsupported } from "../../machine";
import {
  badInternalCall,
  getAttr,
  isSlotName,
  newGenericAlias,
  type PyAny,
  PyModule,
  type PyType,
  type Python,
  readTypeSpec,
  readyType,
  slotNamesById,
  supportsWeakRefs,
  TypeFlag,
  typeFromSpec,
} from "../../objects";
import { fullyQualifiedName } from "../formats/from-format";
import { A_STR } from "../kinds";
import { tokenOfModule } from "../module-slots";
import { assumed, OBJECT, OPTIONAL, POINTER, RESULT, SIZE_OUTPUT, TYPE, VALUE } from "../parameters";
import { leaf, named, type Shims, shim } from "../shim";
import { readSlotArray } from "../slot-arrays";

const PAYLOAD_ALIGNMENT = 16;

function fromSpec(py: Python, spec: Address, bases?: PyAny, module?: PyAny, metaclass: Address = 0): Task<PyType> {
  return typeFromSpec(py, {
    ...readTypeSpec(py, spec),
    bases,
    module,
    metaclass: metaclass === 0 ? undefined : py.typeAt(metaclass),
  });
}

function fromSlots(py: Python, array: Address): Task<PyType> {
  const slots = new Map(readSlotArray(py, "type", array));
  const value = (name: string): number => slots.get(`tp_${name}`) ?? 0;
  if (value("name") === 0) throw py.error("SystemError", "Py_tp_name slot is required.");
  const name = py.readText(value("name"));
  if (slots.has("tp_basicsize") && slots.has("tp_extra_basicsize"))
    throw py.error("SystemError", `type ${name}: Py_tp_basicsize and Py_tp_extra_basicsize are mutually exclusive`);
  return typeFromSpec(py, {
    name,
    basicsize: value("basicsize") - value("extra_basicsize"),
    itemsize: value("itemsize"),
    flags: value("flags") | 0,
    slots,
    module: py.optionalAt(value("module")),
    metaclass: value("metaclass") === 0 ? undefined : py.typeAt(value("metaclass")),
  });
}

function moduleByToken(type: PyType, token: Address): PyAny | undefined {
  return type.mro.find(({ module }) => module instanceof PyModule && tokenOfModule(module) === token)?.module;
}

function moduleOf(type: PyType): PyAny {
  if (type.module) return type.module;
  const problem = type.hasFlag(TypeFlag.HEAPTYPE) ? "has no associated module" : "is not a heap type";
  throw type.py.error("TypeError", `PyType_GetModule: Type '${type.name}' ${problem}`);
}

/** Where the data of a class with a relative size starts. */
function payloadOffset(type: PyType): number {
  return Math.ceil((type.base?.basicsize ?? 0) / PAYLOAD_ALIGNMENT) * PAYLOAD_ALIGNMENT;
}

function tokenOf(type: PyType): Address {
  return type.hasFlag(TypeFlag.HEAPTYPE) ? type.py.memory.readPointer(type.heapFieldAddress("ht_token")) : 0;
}

function slotById(type: PyType, id: number): Address {
  const { py } = type;
  const field = slotNamesById(py).get(id);
  if (!field || (py.minor < 10 && !type.hasFlag(TypeFlag.HEAPTYPE))) throw badInternalCall(py);
  if (isSlotName(field)) return type.slotPointer(field);
  if (field === "tp_token") return tokenOf(type);
  if (py.layout.has("PyTypeObject", field)) return type.pointerField(field);
  throw new Unsupported(`\`PyType_GetSlot\` of \`Py_${field}\` is not modelled`);
}

const hasItemsAtEnd = (type: PyType): boolean => type.hasFlag(TypeFlag.ITEMS_AT_END | TypeFlag.TYPE_SUBCLASS);
const hasFlag = leaf([TYPE, VALUE], (_, type, flag) => type.hasFlag(flag));

export const TYPES: Shims = {
  Py_GenericAlias: shim([OBJECT, OBJECT], (_, origin, args) => newGenericAlias(origin, args)),
  PyType_Ready: shim([TYPE], (_, type) => readyType(type)),
  PyType_FromSpec: shim([POINTER], ({ py }, spec) => fromSpec(py, spec)),
  PyType_FromSpecWithBases: shim([POINTER, OPTIONAL], ({ py }, spec, bases) => fromSpec(py, spec, bases)),
  PyType_FromModuleAndSpec: shim([OPTIONAL, POINTER, OPTIONAL], ({ py }, module, spec, bases) =>
    fromSpec(py, spec, bases, module),
  ),
  PyType_FromMetaclass: shim([VALUE, OPTIONAL, POINTER, OPTIONAL], ({ py }, metaclass, module, spec, bases) =>
    fromSpec(py, spec, bases, module, metaclass),
  ),
  PyType_FromSlots: shim([POINTER], ({ py }, array) => fromSlots(py, array)),
  PyType_Freeze: shim([TYPE], ({ py }, type) => {
    const mutable = type.mro.slice(1).find((base) => base.isMutable);
    if (mutable)
      throw py.error("TypeError", `Creating immutable type ${type.name} from mutable base ${mutable.fullName}`);
    type.flags |= TypeFlag.IMMUTABLETYPE;
  }),
  // Nothing that a type's dictionary holds is cached.
  PyType_Modified: leaf([TYPE], () => undefined),

  PyType_ClearCache: leaf([], () => 0),

  PyType_IsSubtype: leaf([TYPE, VALUE], ({ py }, type, base) => base !== 0 && type.isSubtype(py.typeAt(base))),
  PyObject_TypeCheck: leaf(
    [OBJECT, VALUE],
    ({ py }, object, type) => type !== 0 && object.type.isSubtype(py.typeAt(type)),
  ),
  ...named("PyType_HasFeature PyType_FastSubclass", hasFlag),
  PyType_GetFlags: leaf([TYPE], (_, type) => type.flags >>> 0),
  PyType_IS_GC: leaf([TYPE], (_, type) => type.hasFlag(TypeFlag.HAVE_GC)),
  PyType_SUPPORTS_WEAKREFS: leaf([TYPE], (_, type) => supportsWeakRefs(type)),
  PyType_GetSlot: shim([TYPE, VALUE], ({ py }, type, id) => {
    if (py.minor >= 15 && id === 0) throw py.error("SystemError", "invalid PyType_GetSlot slot 0 (Py_slot_end)");
    if (py.minor >= 15 && id > (apiConstant(py.version, "Py_mod_token") ?? id))
      throw py.error("SystemError", "invalid slot (Py_slot_invalid, 65535)");
    return slotById(type, id);
  }),
  PyType_GetDict: shim([TYPE], (_, type) => type.dict),
  _PyType_Lookup: shim([TYPE, assumed(A_STR)], (_, type, name) => type.lookup(name.text)),

  PyType_GetName: shim([TYPE], ({ py }, type) => py.str(type.shortName)),
  PyType_GetQualName: shim([TYPE], ({ py }, type) => py.str(type.qualifiedName)),
  PyType_GetModuleName: shim([TYPE], (_, type) => getAttr(type, "__module__")),
  PyType_GetFullyQualifiedName: shim([TYPE], function* ({ py }, type) {
    return py.str(yield* fullyQualifiedName(type));
  }),
  _PyType_Name: leaf([TYPE], (_, type) => type.pointerField("tp_name") + type.name.lastIndexOf(".") + 1),

  PyType_GetModule: shim([TYPE], (_, type) => moduleOf(type)),
  PyType_GetModuleState: shim([TYPE], (_, type) => moduleOf(type).downcast(PyModule)?.state),
  ...named(
    "PyType_GetModuleByDef _PyType_GetModuleByDef PyType_GetModuleByToken",
    shim([TYPE, VALUE], ({ py, name }, type, definition) => {
      const module = moduleByToken(type, definition);
      if (module) return module;
      throw py.error(
        "TypeError",
        `${name.replace("Token", "Def")}: No superclass of '${type.name}' has the given module`,
      );
    }),
  ),
  PyType_GetBaseByToken: shim([TYPE, VALUE, RESULT], ({ py }, type, token, result) => {
    if (token === 0) throw py.error("SystemError", "PyType_GetBaseByToken called with token=NULL");
    return result(type.mro.find((base) => tokenOf(base) === token));
  }),

  // These are for `tp_traverse`, so they neither raise nor count.
  PyType_GetModule_DuringGC: leaf([TYPE], (_, type) => type.module?.address),
  PyType_GetModuleState_DuringGC: leaf([TYPE], (_, type) => type.module?.downcast(PyModule)?.state),
  PyType_GetModuleByToken_DuringGC: leaf([TYPE, VALUE], (_, type, token) => moduleByToken(type, token)?.address),
  PyType_GetBaseByToken_DuringGC: leaf([TYPE, VALUE, SIZE_OUTPUT], (_, type, token, write) => {
    const found = token === 0 ? undefined : type.mro.find((base) => tokenOf(base) === token);
    write(found?.address ?? 0);
    return token === 0 ? -1 : found !== undefined;
  }),
  PyObject_GetItemData_DuringGC: leaf(
    [OBJECT],
    (_, { type, address }) => hasItemsAtEnd(type) && address + type.basicsize,
  ),

  ...named(
    "PyObject_GetTypeData PyObject_GetTypeData_DuringGC",
    leaf([OBJECT, TYPE], (_, object, type) => object.address + payloadOffset(type)),
  ),
  PyType_GetTypeDataSize: leaf([TYPE], (_, type) => Math.max(type.basicsize - payloadOffset(type), 0)),
  PyObject_GetItemData: shim([OBJECT], ({ py }, { type, address }) => {
    if (hasItemsAtEnd(type)) return address + type.basicsize;
    throw py.error("TypeError", `type '${type.name}' does not have Py_TPFLAGS_ITEMS_AT_END`);
  }),
};
