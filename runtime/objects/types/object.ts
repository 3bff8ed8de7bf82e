// `object`, and the types of the three singletons.
import type { Task } from "../../machine/task";
import { classMethod, defineType, noArgs, oneArg, type TypeDefinition, variadic } from "../classes/definition";
import { TypeFlag } from "../classes/flags";
import { solidBase } from "../classes/hierarchy";
import { allocSlot, genericNew, objectFree } from "../classes/runtime-functions";
import type { Arguments, Keywords, Slots } from "../classes/slots";
import { warn } from "../errors";
import { freeInstance } from "../lifetime/dealloc";
import { type Maybe, PyAny, settle } from "../object";
import { genericGetSlot, genericSetSlot, optionalAttr } from "../protocols/attribute";
import { call } from "../protocols/call";
import { isTrue } from "../protocols/compare";
import { collect } from "../protocols/iterate";
import { asSize } from "../protocols/number";
import { addressText, repr, str, strText } from "../protocols/text";
import type { Python } from "../python";
import { PyDict } from "../storage/dict";
import { hashAddress } from "../storage/hashing";
import { PyStr } from "../storage/str";
import { PyType } from "../storage/type";
import { supportsWeakRefs } from "../storage/weakref";
import { defaultReduction, defaultState } from "./reduce";

function hasArguments(args: Arguments, kwargs: Keywords | undefined): boolean {
  return args.length > 0 || Boolean(kwargs?.size);
}

/** `object.__new__` and `object.__init__` each accept arguments only if the other is overridden and it is not. */
function objectNew(py: Python, type: PyType, args: Arguments, kwargs: Keywords | undefined): Maybe<PyAny> {
  if (hasArguments(args, kwargs)) {
    if (type.slot("tp_new") !== objectNew) {
      throw py.error("TypeError", "object.__new__() takes exactly one argument (the type to instantiate)");
    }
    if (type.slot("tp_init") === objectInit) throw py.error("TypeError", `${type.name}() takes no arguments`);
  }
  return type.hasFlag(TypeFlag.IS_ABSTRACT) ? refuseAbstract(type) : genericNew(py, type, args, kwargs);
}

function* refuseAbstract(type: PyType): Task<never> {
  const { py } = type;
  const names: string[] = [];
  for (const name of yield* collect(type.dict.getString("__abstractmethods__") ?? py.emptyTuple))
    names.push(yield* strText(name));
  const methods = `abstract method${names.length > 1 ? "s" : ""}`;
  const missing =
    py.minor >= 12
      ? `without an implementation for ${methods} '${names.sort().join("', '")}'`
      : `with ${methods} ${names.sort().join(", ")}`;
  throw py.error("TypeError", `Can't instantiate abstract class ${type.name} ${missing}`);
}

function objectInit(py: Python, { type }: PyAny, args: Arguments, kwargs: Keywords | undefined): void {
  if (!hasArguments(args, kwargs)) return;
  const owner =
    type.slot("tp_init") !== objectInit ? "object" : type.slot("tp_new") === objectNew ? type.name : undefined;
  if (owner) throw py.error("TypeError", `${owner}.__init__() takes exactly one argument (the instance to initialize)`);
}

function setClass(py: Python, self: PyAny, value: PyAny | undefined): void {
  if (!value) throw py.error("TypeError", "can't delete __class__ attribute");
  if (!(value instanceof PyType))
    throw py.error("TypeError", `__class__ must be set to a class, not '${value.typeName}' object`);
  const old = self.type;
  const both = [old, value];
  if (!both.every((type) => type.isSubtype(py.types.module)) && !both.every((type) => type.isMutable)) {
    const kind = py.minor >= 10 ? "mutable" : "heap";
    throw py.error("TypeError", `__class__ assignment only supported for ${kind} types or ModuleType subclasses`);
  }
  const differs = (what: string): unknown =>
    py.error("TypeError", `__class__ assignment: '${value.name}' ${what} differs from '${old.name}'`);
  if (old.slotPointer("tp_free") !== value.slotPointer("tp_free")) throw differs("deallocator");
  if (!shareLayout(old, value)) throw differs("object layout");
  if (value.hasFlag(TypeFlag.HEAPTYPE)) value.incref();
  py.memory.writePointer(self.address + py.layout.type, value.address);
  if (old.hasFlag(TypeFlag.HEAPTYPE)) py.adopt(old);
}

export function shareLayout(first: PyType, second: PyType): boolean {
  const describe = (type: PyType): string => {
    const solid = solidBase(type);
    const native = solid.mro.find((base) => !base.fromPython) ?? solid;
    const members = type.mro.flatMap(({ objectMembers }) => objectMembers.map(({ name }) => name));
    return [native.address, type.basicsize, type.dictOffset, supportsWeakRefs(type), ...members].join();
  };
  return describe(first) === describe(second);
}

function* attributeNames(py: Python, self: PyAny): Task<PyAny> {
  const names = (yield* optionalAttr(self, "__dict__"))?.downcast(PyDict)?.copy() ?? py.dict();
  for (const type of (yield* optionalAttr(self, "__class__"))?.downcast(PyType)?.mro ?? []) {
    for (const key of type.dict.keys()) yield* names.set(key, py.None);
  }
  return py.list(names.keys());
}

function* reduce(py: Python, self: PyAny, protocol: PyAny): Task<PyAny> {
  const own =
    self.type.lookup("__reduce__") !== py.types.object.lookup("__reduce__") &&
    (yield* optionalAttr(self, "__reduce__"));
  if (own) return yield* call(own);
  return yield* defaultReduction(self, yield* asSize(protocol));
}

export const OBJECT = defineType<PyAny>({
  name: "object",
  storage: PyAny,
  struct: "PyObject",
  subclassable: true,
  slots: {
    tp_dealloc: freeInstance,
    tp_alloc: allocSlot,
    tp_free: objectFree,
    tp_new: objectNew,
    tp_init: objectInit,
    tp_getattro: genericGetSlot,
    tp_setattro: genericSetSlot,
    tp_repr: (py, self) => py.str(`<${self.type.fullName} object at ${addressText(self)}>`),
    tp_str: (py, self) => self.type.slot("tp_repr")?.(py, self) ?? repr(self),
    tp_hash: (_py, self) => hashAddress(self.address),
    *tp_richcompare(py, self, other, op) {
      if (op === "==") return self === other ? py.True : py.NotImplemented;
      const equal = op === "!=" ? yield* settle(self.type.slot("tp_richcompare")?.(py, self, other, "==")) : undefined;
      return !equal || equal === py.NotImplemented ? py.NotImplemented : py.bool(!(yield* isTrue(equal)));
    },
  },
  methods: {
    __dir__: noArgs(attributeNames),
    __getstate__: { ...noArgs((_py, self) => defaultState(self)), since: 11 },
    __reduce__: noArgs((_py, self) => defaultReduction(self, 0)),
    __reduce_ex__: oneArg(reduce),
    __subclasshook__: classMethod(variadic((py) => py.NotImplemented)),
    __init_subclass__: classMethod(noArgs(() => {})),
    __sizeof__: noArgs((py, { type, address }) => {
      const items = type.itemsize > 0 ? Math.abs(py.memory.readInt(address + py.layout.size, 8, true)) : 0;
      return py.int(type.basicsize + items * type.itemsize);
    }),
    __format__: oneArg((py, self, spec) => {
      if (!(spec instanceof PyStr))
        throw py.error("TypeError", `__format__() argument must be str, not ${spec.typeName}`);
      if (spec.length > 0)
        throw py.error("TypeError", `unsupported format string passed to ${self.typeName}.__format__`);
      return str(self);
    }),
  },
  getsets: { __class__: { get: (_py, self) => self.type, set: setClass } },
});

function singletonType(name: string, value: "None" | "NotImplemented" | "Ellipsis", slots: Slots = {}): TypeDefinition {
  return defineType<PyAny>({
    name,
    storage: PyAny,
    methods: value === "None" ? {} : { __reduce__: noArgs((py) => py.str(value)) },
    slots: {
      ...slots,
      tp_repr: (py) => py.str(value),
      tp_new(py, _type, args, kwargs) {
        if (hasArguments(args, kwargs)) throw py.error("TypeError", `${value}Type takes no arguments`);
        return py[value];
      },
    },
  });
}

export const NONE_TYPE = singletonType("NoneType", "None", { nb_bool: () => false });
export const ELLIPSIS_TYPE = singletonType("ellipsis", "Ellipsis");
export const NOT_IMPLEMENTED_TYPE = singletonType("NotImplementedType", "NotImplemented", {
  *nb_bool(py) {
    const text = "NotImplemented should not be used in a boolean context";
    if (py.minor >= 14) throw py.error("TypeError", text);
    yield* warn(py, "DeprecationWarning", text);
    return true;
  },
});
