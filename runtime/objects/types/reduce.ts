// `object.__reduce_ex__`: how an object is pickled and copied if its class does not say.
import { Unsupported } from "../../machine/stop";
import type { Task } from "../../machine/task";
import { TypeFlag } from "../classes/flags";
import type { PyAny } from "../object";
import { getAttr, instanceDict, optionalAttr } from "../protocols/attribute";
import { call, callMethod } from "../protocols/call";
import { collect, iter } from "../protocols/iterate";
import { strText } from "../protocols/text";
import { PyDict } from "../storage/dict";
import { importModule } from "../storage/module";
import { PyList, PyTuple } from "../storage/sequence";
import type { PyType } from "../storage/type";

const POINTER = 8;
/** Their classes have a `__reduce__` or a C layout in CPython, which their models lack. */
const LIBRARY_MODULES = /^(array|collections|functools|io|itertools|operator|re|struct|threading|types|weakref|_\w+)$/;

/** Built-in types that CPython refuses to pickle. */
const REFUSED =
  /^(generator|coroutine|async_generator|memoryview|module|frame|code|cell|traceback|property|(class|static)method|mappingproxy|PyCapsule|dict_(keys|values|items)|_thread\.lock|weakref\.ReferenceType)$/;

function hasOwnWay(type: PyType): boolean {
  const module = type.moduleName ?? "builtins";
  if (type.fromExtension || module === "__main__" || /^(User[A-Z]|ChainMap)/.test(type.name)) return false;
  const plain = ["object", "list", "dict", "tuple", "str", "bytes", "int", "float", "complex"];
  return module === "builtins" ? !plain.includes(type.name) : LIBRARY_MODULES.test(module);
}

function* newArguments(self: PyAny): Task<[args: PyTuple, keywords?: PyDict] | undefined> {
  const { py, type } = self;
  if (type.lookup("__getnewargs_ex__")) {
    const [args, keywords] = yield* collect(yield* callMethod(self, "__getnewargs_ex__"));
    if (args instanceof PyTuple && keywords instanceof PyDict) return [args, keywords];
    throw new Unsupported("the error of a malformed `__getnewargs_ex__` is not modelled");
  }
  if (!type.lookup("__getnewargs__")) return undefined;
  const args = yield* callMethod(self, "__getnewargs__");
  if (args instanceof PyTuple) return [args];
  throw py.error("TypeError", `__getnewargs__ should return a tuple, not '${args.typeName}'`);
}

/** Whether C keeps fields in the object, which nothing but its own methods could save. */
function hasHiddenFields(type: PyType): boolean {
  const native = type.mro.find((each) => each.fromExtension || !each.hasFlag(TypeFlag.HEAPTYPE)) ?? type;
  const pointers = [native.dictOffset, native.weakListOffset].filter((offset) => offset > 0).length;
  return native.basicsize > type.py.types.object.basicsize + POINTER * pointers;
}

/** What `__getstate__` gives, whether or not this version's `object` has one. */
export function* objectState(self: PyAny, mustBeWhole: boolean = false): Task<PyAny> {
  const { py, type } = self;
  if (type.lookup("__getstate__") !== py.types.object.lookup("__getstate__"))
    return yield* callMethod(self, "__getstate__");
  if (mustBeWhole && hasHiddenFields(type)) throw py.error("TypeError", `cannot pickle '${type.name}' object`);
  return yield* defaultState(self);
}

export function* defaultState(self: PyAny): Task<PyAny> {
  const { py, type } = self;
  const copyreg = yield* importModule(py, "copyreg");
  const dict = instanceDict(self);
  const attributes = dict && (dict.size > 0 || py.minor < 11) ? dict : py.None;
  const slots = py.dict();
  for (const name of yield* collect(yield* call(yield* getAttr(copyreg, "_slotnames"), [type]))) {
    const value = yield* optionalAttr(self, yield* strText(name));
    if (value) yield* slots.set(name, value);
  }
  return slots.size > 0 ? py.tuple([attributes, slots]) : attributes;
}

export function* defaultReduction(self: PyAny, protocol: number): Task<PyAny> {
  const { py, type } = self;
  const isRefused = type.mro.some((base) => !base.fromExtension && !base.fromPython && REFUSED.test(base.name));
  const special = isRefused ? undefined : type.mro.find(hasOwnWay);
  if (special) throw new Unsupported(`pickling or copying a \`${special.name}\` is not modelled`);
  const copyreg = yield* importModule(py, "copyreg");
  if (protocol < 2) return yield* callMethod(copyreg, "_reduce_ex", [self, py.int(protocol)]);
  if (isRefused || !type.slot("tp_new")) throw py.error("TypeError", `cannot pickle '${type.name}' object`);
  const [args, keywords] = (yield* newArguments(self)) ?? [];
  const named = args && keywords?.size ? [args, keywords] : undefined;
  const make = yield* getAttr(copyreg, named ? "__newobj_ex__" : "__newobj__");
  const state = yield* objectState(self, !args && !(self instanceof PyList || self instanceof PyDict));
  const items = self instanceof PyList ? yield* iter(self) : py.None;
  const pairs = self instanceof PyDict ? yield* iter(yield* callMethod(self, "items")) : py.None;
  return py.tuple([make, py.tuple([type, ...(named ?? args?.items() ?? [])]), state, items, pairs]);
}
