import type { TypeTarget } from "./definitions";

/** Python's name, the C API's variable, HPy's constant, and the struct of an instance. */
const TYPES: readonly (readonly [string, string, string?, string?])[] = [
  ["object", "PyBaseObject_Type", "h_BaseObjectType", "PyObject"],
  ["type", "PyType_Type", "h_TypeType", "PyHeapTypeObject"],
  ["bool", "PyBool_Type", "h_BoolType", "PyLongObject"],
  ["int", "PyLong_Type", "h_LongType", "PyLongObject"],
  ["float", "PyFloat_Type", "h_FloatType", "PyFloatObject"],
  ["complex", "PyComplex_Type", "h_ComplexType", "PyComplexObject"],
  ["str", "PyUnicode_Type", "h_UnicodeType", "PyUnicodeObject"],
  ["bytes", "PyBytes_Type", "h_BytesType", "PyBytesObject"],
  ["bytearray", "PyByteArray_Type", undefined, "PyByteArrayObject"],
  ["tuple", "PyTuple_Type", "h_TupleType", "PyTupleObject"],
  ["list", "PyList_Type", "h_ListType", "PyListObject"],
  ["dict", "PyDict_Type", undefined, "PyDictObject"],
  ["set", "PySet_Type", undefined, "PySetObject"],
  ["frozenset", "PyFrozenSet_Type", undefined, "PySetObject"],
  ["memoryview", "PyMemoryView_Type", "h_MemoryViewType"],
  ["slice", "PySlice_Type", "h_SliceType", "PySliceObject"],
  ["module", "PyModule_Type"],
  ["property", "PyProperty_Type"],
  ["OrderedDict", "PyODict_Type"],
  ["PyCapsule", "PyCapsule_Type", "h_CapsuleType"],
];

/** The exceptions whose instances have more than `PyBaseExceptionObject`. */
const EXCEPTION_STRUCTS: readonly (readonly [RegExp, string])[] = [
  [
    /^(OS|IO|Environment|BlockingIO|BrokenPipe|ChildProcess|Connection\w*|File\w+|Interrupted|(Is|Not)ADirectory|Permission|ProcessLookup|Timeout)Error$/,
    "PyOSErrorObject",
  ],
  [/^(Syntax|Indentation|Tab)Error$/, "PySyntaxErrorObject"],
  [/^(Import|ModuleNotFound)Error$/, "PyImportErrorObject"],
  [/^Unicode(Encode|Decode|Translate)Error$/, "PyUnicodeErrorObject"],
  [/^(Name|UnboundLocal)Error$/, "PyNameErrorObject"],
  [/^AttributeError$/, "PyAttributeErrorObject"],
  [/^SystemExit$/, "PySystemExitObject"],
  [/^StopIteration$/, "PyStopIterationObject"],
  [/^BaseExceptionGroup$/, "PyBaseExceptionGroupObject"],
];

const EXCEPTION = /^(?:PyExc_|h_)(\w*(?:Error|Exception|ExceptionGroup|Warning|Exit|Iteration|Interrupt))$/;

/** The built-in type that a C API variable (`PyList_Type`, `PyExc_KeyError`) or a context constant (`h_ListType`) is. */
export function builtinType(spelling: string): TypeTarget | undefined {
  const row = TYPES.find(([, variable, constant]) => spelling === variable || spelling === constant);
  if (row) return { kind: "builtin", name: row[0], struct: row[3] };
  const exception = EXCEPTION.exec(spelling)?.[1];
  if (exception) {
    const struct = EXCEPTION_STRUCTS.find(([names]) => names.test(exception))?.[1];
    return { kind: "builtin", name: exception, struct: struct ?? "PyBaseExceptionObject" };
  }
  const other = /^_?Py(\w+)_Type$/.exec(spelling)?.[1];
  return other ? { kind: "builtin", name: other, struct: undefined } : undefined;
}

/** The type that is this attribute of the `builtins` module. */
export function builtinTypeNamed(name: string): TypeTarget | undefined {
  return builtinType(TYPES.find((row) => row[0] === name)?.[1] ?? `PyExc_${name}`);
}
