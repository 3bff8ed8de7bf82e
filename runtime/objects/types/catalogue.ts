// Every built-in type that is known by name: to the runtime as `py.types.list`, and to C as `PyList_Type`.
import { BUILTIN_TYPES } from "../builtins";
import type { TypeDefinition } from "../classes/definition";
import type { Python } from "../python";
import type { PyType } from "../storage/type";
import { CLASSMETHOD, PROPERTY, STATICMETHOD, SUPER } from "./descriptors";
import { DICT, MAPPING_PROXY } from "./dict";
import { DICT_VIEWS } from "./dict-views";
import {
  BUILTIN_FUNCTION,
  BUILTIN_METHOD,
  CLASS_METHOD_DESCRIPTOR,
  GETSET_DESCRIPTOR,
  MEMBER_DESCRIPTOR,
  METHOD,
  METHOD_DESCRIPTOR,
  METHOD_WRAPPER,
  SLOT_WRAPPER,
} from "./functions";
import { CALL_ITERATOR, LIST_ITERATOR, LIST_REVERSE_ITERATOR, SEQUENCE_ITERATOR, TUPLE_ITERATOR } from "./iterators";
import { CAPSULE, MODULE } from "./module";
import { ELLIPSIS_TYPE, NONE_TYPE, NOT_IMPLEMENTED_TYPE, OBJECT } from "./object";
import { LIST, TUPLE } from "./sequences";
import { SLICE } from "./slice";
import { TYPE } from "./type";
import { CALLABLE_WEAK_PROXY, WEAK_PROXY, WEAKREF } from "./weakref";

export type BuiltinTypeName =
  | "object"
  | "type"
  | "none"
  | "notImplemented"
  | "ellipsis"
  | "str"
  | "bytes"
  | "bytearray"
  | "int"
  | "bool"
  | "float"
  | "complex"
  | "memoryview"
  | "set"
  | "frozenset"
  | "range"
  | "tuple"
  | "list"
  | "dict"
  | "dictKeys"
  | "dictValues"
  | "dictItems"
  | "mappingproxy"
  | "slice"
  | "tupleIterator"
  | "listIterator"
  | "listReverseIterator"
  | "sequenceIterator"
  | "callIterator"
  | "module"
  | "capsule"
  | "property"
  | "classmethod"
  | "staticmethod"
  | "super"
  | "method"
  | "builtinFunction"
  | "builtinMethod"
  | "methodWrapper"
  | "methodDescriptor"
  | "classMethodDescriptor"
  | "slotWrapper"
  | "getSetDescriptor"
  | "memberDescriptor"
  | "weakref"
  | "weakProxy"
  | "callableWeakProxy";

const CATALOGUE: Readonly<Record<BuiltinTypeName, readonly [TypeDefinition, variable: string]>> = {
  object: [OBJECT, "PyBaseObject_Type"],
  type: [TYPE, "PyType_Type"],
  none: [NONE_TYPE, "_PyNone_Type"],
  notImplemented: [NOT_IMPLEMENTED_TYPE, "_PyNotImplemented_Type"],
  ellipsis: [ELLIPSIS_TYPE, "PyEllipsis_Type"],
  str: [BUILTIN_TYPES.str, "PyUnicode_Type"],
  bytes: [BUILTIN_TYPES.bytes, "PyBytes_Type"],
  bytearray: [BUILTIN_TYPES.bytearray, "PyByteArray_Type"],
  int: [BUILTIN_TYPES.int, "PyLong_Type"],
  bool: [BUILTIN_TYPES.bool, "PyBool_Type"],
  float: [BUILTIN_TYPES.float, "PyFloat_Type"],
  complex: [BUILTIN_TYPES.complex, "PyComplex_Type"],
  memoryview: [BUILTIN_TYPES.memoryview, "PyMemoryView_Type"],
  set: [BUILTIN_TYPES.set, "PySet_Type"],
  frozenset: [BUILTIN_TYPES.frozenset, "PyFrozenSet_Type"],
  range: [BUILTIN_TYPES.range, "PyRange_Type"],
  tuple: [TUPLE, "PyTuple_Type"],
  list: [LIST, "PyList_Type"],
  dict: [DICT, "PyDict_Type"],
  dictKeys: [DICT_VIEWS.keys, "PyDictKeys_Type"],
  dictValues: [DICT_VIEWS.values, "PyDictValues_Type"],
  dictItems: [DICT_VIEWS.items, "PyDictItems_Type"],
  mappingproxy: [MAPPING_PROXY, "PyDictProxy_Type"],
  slice: [SLICE, "PySlice_Type"],
  tupleIterator: [TUPLE_ITERATOR, "PyTupleIter_Type"],
  listIterator: [LIST_ITERATOR, "PyListIter_Type"],
  listReverseIterator: [LIST_REVERSE_ITERATOR, "PyListRevIter_Type"],
  sequenceIterator: [SEQUENCE_ITERATOR, "PySeqIter_Type"],
  callIterator: [CALL_ITERATOR, "PyCallIter_Type"],
  module: [MODULE, "PyModule_Type"],
  capsule: [CAPSULE, "PyCapsule_Type"],
  property: [PROPERTY, "PyProperty_Type"],
  classmethod: [CLASSMETHOD, "PyClassMethod_Type"],
  staticmethod: [STATICMETHOD, "PyStaticMethod_Type"],
  super: [SUPER, "PySuper_Type"],
  method: [METHOD, "PyMethod_Type"],
  builtinFunction: [BUILTIN_FUNCTION, "PyCFunction_Type"],
  builtinMethod: [BUILTIN_METHOD, "PyCMethod_Type"],
  methodWrapper: [METHOD_WRAPPER, "_PyMethodWrapper_Type"],
  methodDescriptor: [METHOD_DESCRIPTOR, "PyMethodDescr_Type"],
  classMethodDescriptor: [CLASS_METHOD_DESCRIPTOR, "PyClassMethodDescr_Type"],
  slotWrapper: [SLOT_WRAPPER, "PyWrapperDescr_Type"],
  getSetDescriptor: [GETSET_DESCRIPTOR, "PyGetSetDescr_Type"],
  memberDescriptor: [MEMBER_DESCRIPTOR, "PyMemberDescr_Type"],
  weakref: [WEAKREF, "_PyWeakref_RefType"],
  weakProxy: [WEAK_PROXY, "_PyWeakref_ProxyType"],
  callableWeakProxy: [CALLABLE_WEAK_PROXY, "_PyWeakref_CallableProxyType"],
};

export type BuiltinTypes = { readonly [N in BuiltinTypeName]: PyType };

/** One class serves every run: a shape for each would make V8 throw away the code that it optimised for the last. */
class LazyTypes {
  readonly #made: (PyType | undefined)[] = Object.keys(CATALOGUE).map(() => undefined);

  constructor(private readonly py: Python) {}

  static {
    for (const [index, [name, [definition]]] of Object.entries(CATALOGUE).entries()) {
      Object.defineProperty(LazyTypes.prototype, name, {
        get(this: LazyTypes): PyType {
          this.#made[index] ??= this.py.typeOf(definition);
          return this.#made[index];
        },
      });
    }
  }
}

/** Each type is made when it is first named. */
export function lazyTypes(py: Python): BuiltinTypes {
  return new LazyTypes(py) as LazyTypes & BuiltinTypes;
}

/** With its dictionary and tuples filled, since C may read them from the struct. */
export function builtinTypeByCName(py: Python, name: string): PyType | undefined {
  const entry = Object.values(CATALOGUE).find(([, variable]) => variable === name);
  const type = entry && py.typeOf(entry[0]);
  void type?.dict;
  return type;
}
