import type { TypeTarget } from "./definitions";

/** Python's name, the C API's variable, and HPy's constant. */
const TYPES: readonly (readonly [string, string, string?])[] = [
  ["object", "PyBaseObject_Type", "h_BaseObjectType"],
  ["type", "PyType_Type", "h_TypeType"],
  ["bool", "PyBool_Type", "h_BoolType"],
  ["int", "PyLong_Type", "h_LongType"],
  ["float", "PyFloat_Type", "h_FloatType"],
  ["complex", "PyComplex_Type", "h_ComplexType"],
  ["str", "PyUnicode_Type", "h_UnicodeType"],
  ["bytes", "PyBytes_Type", "h_BytesType"],
  ["bytearray", "PyByteArray_Type"],
  ["tuple", "PyTuple_Type", "h_TupleType"],
  ["list", "PyList_Type", "h_ListType"],
  ["dict", "PyDict_Type"],
  ["set", "PySet_Type"],
  ["frozenset", "PyFrozenSet_Type"],
  ["memoryview", "PyMemoryView_Type", "h_MemoryViewType"],
  ["slice", "PySlice_Type", "h_SliceType"],
  ["module", "PyModule_Type"],
  ["property", "PyProperty_Type"],
  ["OrderedDict", "PyODict_Type"],
  ["PyCapsule", "PyCapsule_Type", "h_CapsuleType"],
];

const EXCEPTION = /^(?:PyExc_|h_)(\w*(?:Error|Exception|ExceptionGroup|Warning|Exit|Iteration|Interrupt))$/;

/** The built-in type that a C API variable (`PyList_Type`, `PyExc_KeyError`) or a context constant (`h_ListType`) is. */
export function builtinType(spelling: string): TypeTarget | undefined {
  const row = TYPES.find(([, variable, constant]) => spelling === variable || spelling === constant);
  if (row) return { kind: "builtin", name: row[0] };
  const exception = EXCEPTION.exec(spelling)?.[1];
  if (exception) return { kind: "builtin", name: exception };
  const other = /^_?Py(\w+)_Type$/.exec(spelling)?.[1];
  return other ? { kind: "builtin", name: other } : undefined;
}

/** The type that is this attribute of the `builtins` module. */
export function builtinTypeNamed(name: string): TypeTarget | undefined {
  return builtinType(TYPES.find((row) => row[0] === name)?.[1] ?? `PyExc_${name}`);
}
