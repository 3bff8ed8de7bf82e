// What each function of the C API becomes. `$1` is its first argument, `@name` a support function, and `#Name` one of
// CPython's objects. The context is put first in each call that is marked with `(^`.
import { apiFacts } from "../../../../runtime/api";

/** These have a counterpart that takes the same arguments and fails in the same way. */
const ALIKE = new Set(
  `PyLong_FromLong PyLong_FromUnsignedLong PyLong_FromLongLong PyLong_FromUnsignedLongLong PyLong_FromSize_t
  PyLong_FromSsize_t PyLong_AsLong PyLong_AsUnsignedLong PyLong_AsUnsignedLongMask PyLong_AsLongLong
  PyLong_AsUnsignedLongLong PyLong_AsUnsignedLongLongMask PyLong_AsSize_t PyLong_AsSsize_t PyLong_AsVoidPtr PyLong_AsDouble
  PyLong_AsInt PyFloat_FromDouble PyFloat_AsDouble PyFloat_AS_DOUBLE PyBool_FromLong PyNumber_Check PyCallable_Check
  PyNumber_Add PyNumber_Subtract PyNumber_Multiply PyNumber_MatrixMultiply PyNumber_FloorDivide PyNumber_TrueDivide
  PyNumber_Remainder PyNumber_Divmod PyNumber_Power PyNumber_Negative PyNumber_Positive PyNumber_Absolute PyNumber_Invert
  PyNumber_Lshift PyNumber_Rshift PyNumber_And PyNumber_Xor PyNumber_Or PyNumber_Index PyNumber_Long PyNumber_Float
  PyNumber_InPlaceAdd PyNumber_InPlaceSubtract PyNumber_InPlaceMultiply PyNumber_InPlaceMatrixMultiply
  PyNumber_InPlaceFloorDivide PyNumber_InPlaceTrueDivide PyNumber_InPlaceRemainder PyNumber_InPlacePower
  PyNumber_InPlaceLshift PyNumber_InPlaceRshift PyNumber_InPlaceAnd PyNumber_InPlaceXor PyNumber_InPlaceOr
  PyErr_SetString PyErr_SetObject PyErr_SetFromErrno PyErr_SetFromErrnoWithFilename PyErr_SetFromErrnoWithFilenameObject
  PyErr_SetFromErrnoWithFilenameObjects PyErr_ExceptionMatches PyErr_NoMemory PyErr_Clear PyErr_NewException
  PyErr_NewExceptionWithDoc PyErr_WarnEx PyErr_WriteUnraisable PyObject_IsTrue PyObject_GetAttr PyObject_GetAttrString
  PyObject_HasAttr PyObject_HasAttrString PyObject_SetAttr PyObject_SetAttrString PyObject_DelAttr PyObject_DelAttrString
  PyObject_GetItem PyObject_SetItem PyObject_DelItem PyObject_DelItemString PyObject_Size PyObject_Type Py_TYPE
  PyObject_TypeCheck PyType_IsSubtype PyObject_Repr PyObject_Str PyObject_ASCII PyObject_Bytes PyObject_RichCompare
  PyObject_RichCompareBool PyObject_Hash PyObject_Call PySequence_Contains PyMapping_GetItemString PyMapping_SetItemString
  PyBytes_Check PyBytes_Size PyBytes_GET_SIZE PyBytes_AsString PyBytes_AS_STRING PyBytes_FromString
  PyBytes_FromStringAndSize PyUnicode_FromString PyUnicode_Check PyUnicode_AsASCIIString PyUnicode_AsLatin1String
  PyUnicode_AsUTF8String PyUnicode_AsUTF8AndSize PyUnicode_FromWideChar PyUnicode_DecodeFSDefault
  PyUnicode_DecodeFSDefaultAndSize PyUnicode_EncodeFSDefault PyUnicode_ReadChar PyUnicode_DecodeASCII
  PyUnicode_DecodeLatin1 PyUnicode_FromEncodedObject PyUnicode_Substring PyList_Check PyList_Append
  PyDict_Check PyDict_New PyDict_Keys PyDict_Copy PyTuple_Check PyTuple_Pack PySlice_Unpack PySlice_AdjustIndices
  PyImport_ImportModule PyCapsule_IsValid PyContextVar_New PyContextVar_Set PyEval_EvalCode PyDict_SetItem PyDict_SetItemString PyDict_DelItem
  PyDict_DelItemString PyDict_Contains PyMapping_Size PySequence_SetItem
  PySequence_DelItem`.split(/\s+/),
);

const method = (name: string, ...given: readonly string[]): string =>
  given.length === 0
    ? `HPy_CallMethodTupleDict_s(^"${name}", $1, HPy_NULL, HPy_NULL)`
    : `@callMethod(^$1, "${name}", (HPy[]){${given.join(", ")}}, ${given.length})`;
const construct = (type: string): string => `HPy_Call(^#${type}, (HPy[]){$1}, 1, HPy_NULL)`;

const TEMPLATES: Readonly<Record<string, string>> = {
  Py_Is: "HPy_Is(^$1, $2)",
  Py_IsNone: "HPy_Is(^$1, #_Py_NoneStruct)",
  Py_IsTrue: "HPy_Is(^$1, #_Py_TrueStruct)",
  Py_IsFalse: "HPy_Is(^$1, #_Py_FalseStruct)",
  Py_IS_TYPE: "@hasExactType(^$1, $2)",
  Py_FatalError: "HPy_FatalError(^$1)",
  PyObject_Not: "@isFalse(^$1)",
  PyObject_IsInstance: '@askBuiltin(^"isinstance", $1, $2)',
  PyObject_IsSubclass: '@askBuiltin(^"issubclass", $1, $2)',
  PyObject_Format: '@callBuiltin(^"format", (HPy[]){$1, $2}, 2)',
  PyObject_GetIter: '@callBuiltin(^"iter", (HPy[]){$1}, 1)',
  PyIter_Next: "@nextItem(^$1)",
  PyIter_Check: '@typeHas(^$1, "__next__")',
  PyIndex_Check: '@typeHas(^$1, "__index__")',
  PyMapping_Check: '@typeHas(^$1, "__getitem__")',
  PySequence_Check: "@isSequence(^$1)",
  PySequence_Size: "@sequenceLength(^$1)",
  PySequence_GetItem: "@sequenceItem(^$1, $2)",
  PySequence_List: construct("PyList_Type"),
  PySequence_Tuple: construct("PyTuple_Type"),
  PyList_AsTuple: construct("PyTuple_Type"),
  PySequence_Fast: "@listOrTuple(^$1, $2)",
  PySequence_Fast_GET_SIZE: "@knownLength(^$1, HPyList_Check(^$1) ? #PyList_Type : #PyTuple_Type)",
  PySequence_Fast_GET_ITEM: "@knownItem(^$1, $2)",
  PyList_GET_ITEM: "@knownItem(^$1, $2)",
  PyTuple_GET_ITEM: "@knownItem(^$1, $2)",
  PyList_GET_SIZE: "@knownLength(^$1, #PyList_Type)",
  PyTuple_GET_SIZE: "@knownLength(^$1, #PyTuple_Type)",
  PyDict_GET_SIZE: "@knownLength(^$1, #PyDict_Type)",
  PyUnicode_GET_LENGTH: "@knownLength(^$1, #PyUnicode_Type)",
  PySequence_ITEM: "HPy_GetItem_i(^$1, $2)",
  PySequence_GetSlice: "@getSlice(^$1, $2, $3)",
  PyList_GetSlice: "@clampedSlice(^$1, $2, $3)",
  PyTuple_GetSlice: "@clampedSlice(^$1, $2, $3)",
  PyList_SetSlice: "@setSlice(^$1, $2, $3, $4)",
  PyList_Size: "@lengthOf(^$1, #PyList_Type)",
  PyTuple_Size: "@lengthOf(^$1, #PyTuple_Type)",
  PyUnicode_GetLength: "@textLength(^$1)",
  PyDict_Size: "HPy_Length(^$1)",
  PyList_GetItem: "@itemAt(^$1, $2, #PyList_Type)",
  PyList_GetItemRef: "@itemAt(^$1, $2, #PyList_Type)",
  PyTuple_GetItem: "@itemAt(^$1, $2, #PyTuple_Type)",
  PyList_SetItem: "@setListItem(^$1, $2, $3)",
  PyList_SET_ITEM: "@setListItem(^$1, $2, $3)",
  PyList_New: "@listOfNone(^$1)",
  PyList_Insert: "@listInsert(^$1, $2, $3)",
  PyList_Sort: `@statusOf(^${method("sort")})`,
  PyList_Reverse: `@statusOf(^${method("reverse")})`,
  PyDict_GetItemWithError: "@dictGet(^$1, $2)",
  PyDict_GetItem: "@dictGetQuietly(^$1, $2)",
  PyDict_GetItemString: "@dictGetString(^$1, $2)",
  PyDict_SetDefault: method("setdefault", "$2", "$3"),
  PyDict_Clear: "@clearDict(^$1)",
  PyDict_Update: "@dictMerge(^$1, $2, 1)",
  PyDict_Merge: "@dictMerge(^$1, $2, $3)",
  PyDictProxy_New: '@callImported(^"types", "MappingProxyType", (HPy[]){$1}, 1)',
  PyMapping_HasKey: "@hasKey(^$1, $2)",
  PyMapping_HasKeyString: "@hasTextKey(^$1, $2)",
  PySequence_Count: '@askOperator(^"countOf", $1, $2)',
  PySequence_Index: '@askOperator(^"indexOf", $1, $2)',
  PySequence_In: "HPy_Contains(^$1, $2)",
  PySequence_Repeat: "@repeated(^$1, $2)",
  PySequence_SetSlice: "@assignSlice(^$1, $2, $3, $4)",
  PySequence_DelSlice: "@assignSlice(^$1, $2, $3, HPy_NULL)",
  PyObject_LengthHint: "@lengthHint(^$1, $2)",
  PyAnySet_Check: "@isAnySet(^$1)",
  PyComplex_RealAsDouble: "@complexPart(^$1, 0)",
  PyComplex_ImagAsDouble: "@complexPart(^$1, 1)",
  PyByteArray_FromStringAndSize: "@byteArrayOf(^$1, $2)",
  PyByteArray_FromObject: construct("PyByteArray_Type"),
  PyByteArray_Size: "@knownLength(^$1, #PyByteArray_Type)",
  PyByteArray_GET_SIZE: "@knownLength(^$1, #PyByteArray_Type)",
  PyMemoryView_FromObject: construct("PyMemoryView_Type"),
  PyExceptionInstance_Check: "HPy_TypeCheck(^$1, #PyExc_BaseException)",
  PyExceptionClass_Check: "@isExceptionClass(^$1)",
  PyErr_GivenExceptionMatches: "@exceptionMatches(^$1, $2)",
  PySys_GetObject: "@sysObject(^$1)",
  PyLong_FromUnicodeObject: "@intOfString(^$1, $2)",
  PyUnicode_READ_CHAR: "@characterAt(^$1, $2)",
  PyUnicode_Split: "@splitText(^$1, $2, $3)",
  PyUnicode_Splitlines:
    '@callMethod(^#PyUnicode_Type, "splitlines", (HPy[]){$1, ($2) ? #_Py_TrueStruct : #_Py_FalseStruct}, 2)',
  PyUnicode_Partition: '@callMethod(^#PyUnicode_Type, "partition", (HPy[]){$1, $2}, 2)',
  PyUnicode_RPartition: '@callMethod(^#PyUnicode_Type, "rpartition", (HPy[]){$1, $2}, 2)',
  PyUnicode_Find: '@searchText(^($5) > 0 ? "find" : "rfind", $1, $2, $3, $4, -2)',
  PyUnicode_Count: '@searchText(^"count", $1, $2, $3, $4, -1)',
  PyUnicode_Tailmatch: '@searchText(^($5) > 0 ? "endswith" : "startswith", $1, $2, $3, $4, -1)',
  _PyType_Name: "HPyType_GetName(^$1)",
  _PyArg_CheckPositional: "@countUnpacked(^$1, $2, $3, $4)",
  PyDict_Values: '@listOfView(^$1, "values")',
  PyDict_Items: '@listOfView(^$1, "items")',
  PyMapping_Keys: '@listOfView(^$1, "keys")',
  PyMapping_Values: '@listOfView(^$1, "values")',
  PyMapping_Items: '@listOfView(^$1, "items")',
  PySet_New: '@newSet(^"set", $1)',
  PySet_Add: `@statusOf(^${method("add", "$2")})`,
  PySet_Clear: `@statusOf(^${method("clear")})`,
  PySet_Pop: method("pop"),
  PySet_Contains: "HPy_Contains(^$1, $2)",
  PySet_Size: "HPy_Length(^$1)",
  PySet_GET_SIZE: "HPy_Length(^$1)",
  PyNumber_AsSsize_t: "@indexValue(^$1, $2)",
  PyLong_AsLongAndOverflow: "(long)@longOrOverflow(^$1, $2, LONG_MIN, LONG_MAX)",
  PyLong_AsLongLongAndOverflow: "@longOrOverflow(^$1, $2, LLONG_MIN, LLONG_MAX)",
  PyObject_AsFileDescriptor: "@fileDescriptor(^$1)",
  PySlice_GetIndicesEx: "@sliceIndices(^$1, $2, $3, $4, $5, $6)",
  PySlice_New: "@sliceOf(^$1, $2, $3)",
  PySequence_Concat: "HPy_Add(^$1, $2)",
  PySequence_InPlaceConcat: "HPy_InPlaceAdd(^$1, $2)",
  PyComplex_FromDoubles: "@complexOf(^$1, $2)",
  PyObject_Dir: '@callBuiltin(^"dir", (HPy[]){$1}, 1)',
  PyObject_GenericGetAttr: '@callMethod(^#PyBaseObject_Type, "__getattribute__", (HPy[]){$1, $2}, 2)',
  PyObject_SelfIter: "HPy_Dup(^$1)",
  PyUnicode_AsEncodedString: "@encodeText(^$1, $2, $3)",
  PyUnicode_Replace: "@replaceText(^$1, $2, $3, $4)",
  PyUnicode_READY: "0",
  PyCapsule_GetPointer: "HPyCapsule_Get(^$1, HPyCapsule_key_Pointer, $2)",
  PySet_Discard: "@setDiscard(^$1, $2)",
  PyFrozenSet_New: '@newSet(^"frozenset", $1)',
  PyLong_FromDouble: "@intOfDouble(^$1)",
  PyLong_FromVoidPtr: "HPyLong_FromSize_t(^(size_t)($1))",
  PyFloat_FromString: construct("PyFloat_Type"),
  PyUnicode_AsUTF8: "HPyUnicode_AsUTF8AndSize(^$1, NULL)",
  PyUnicode_InternFromString: "HPyUnicode_FromString(^$1)",
  PyUnicode_FromStringAndSize: '@decodeText(^$1, $2, "utf-8", NULL)',
  PyUnicode_DecodeUTF8: '@decodeText(^$1, $2, "utf-8", $3)',
  PyUnicode_Decode: "@decodeText(^$1, $2, $3, $4)",
  PyUnicode_FromOrdinal: "@character(^$1)",
  PyUnicode_Concat: "HPy_Add(^$1, $2)",
  PyUnicode_Format: "HPy_Remainder(^$1, $2)",
  PyUnicode_Join: method("join", "$2"),
  PyUnicode_Contains: "HPy_Contains(^$1, $2)",
  PyUnicode_Compare: "@compareText(^$1, $2)",
  PyUnicode_CompareWithASCIIString: "@compareWithAscii(^$1, $2)",
  PyBytes_AsStringAndSize: "@bytesAndSize(^$1, (const char **)$2, $3)",
  PyErr_SetNone: "HPyErr_SetObject(^$1, #_Py_NoneStruct)",
  PyErr_BadArgument: '(HPyErr_SetString(^#PyExc_TypeError, "bad argument type for built-in operation"), 0)',
  PyObject_CallNoArgs: "HPy_Call(^$1, NULL, 0, HPy_NULL)",
  PyObject_CallOneArg: "HPy_Call(^$1, (HPy[]){$2}, 1, HPy_NULL)",
  PyObject_CallObject: "HPy_CallTupleDict(^$1, $2, HPy_NULL)",
  PyObject_CallMethodNoArgs: "HPy_CallMethod(^$2, (HPy[]){$1}, 1, HPy_NULL)",
  PyObject_CallMethodOneArg: "HPy_CallMethod(^$2, (HPy[]){$1, $3}, 2, HPy_NULL)",
  PyModule_AddIntConstant: "@addInt(^$1, $2, $3)",
  PyModule_AddStringConstant: "@addString(^$1, $2, $3)",
  PyModule_AddType: "@addType(^$1, $2)",
  PyModule_GetDict: 'HPy_GetAttr_s(^$1, "__dict__")',
  PyType_GetName: 'HPy_GetAttr_s(^$1, "__name__")',
  PyType_GetQualName: 'HPy_GetAttr_s(^$1, "__qualname__")',
};

const TYPE_TEST =
  /^Py(Long|Float|Bool|Complex|Slice|Type|Unicode|Bytes|List|Tuple|Dict|Set|FrozenSet|ByteArray|Range|MemoryView)_Check(Exact)?$/;

/** HPy reaches a container's items only as Python code does. */
export const OBEYS_OVERRIDES =
  /^Py(?!(List|Tuple)_GetItem|Dict_Clear)(List|Tuple|Dict|Set)_(Get|Set|Del|Contains|Clear|Sort|Reverse|Insert|Update|Merge|Values|Items|Add|Pop)/;

/** HPy has only the general form of these, which takes more types. */
export const TAKES_MORE =
  /^Py(Sequence_(SetItem|DelItem|Repeat|(InPlace)?Concat)|Mapping_Size|Unicode_(Concat|Format|Contains)|List_AsTuple|Float_FromString)$/;

/** The counterpart's name, if it takes the same arguments. */
export function counterpartOf(name: string): string | undefined {
  return ALIKE.has(name) ? apiFacts(name)?.hpy : undefined;
}

export function templateOf(name: string): string | undefined {
  if (Object.hasOwn(TEMPLATES, name)) return TEMPLATES[name];
  const [, type, exact] = TYPE_TEST.exec(name) ?? [];
  return type && `${exact ? "@hasExactType" : "HPy_TypeCheck"}(^$1, #Py${type}_Type)`;
}

/** Whether the translation may call a method where the C API only reads memory or keeps a pending exception. */
export function mayCallMethods(name: string): boolean {
  return (
    /@(known|lengthOf|itemAt|dictGet|isAnySet|exceptionMatches|complexPart|characterAt)/.test(templateOf(name) ?? "") ||
    /^PySys_|^PyDict_Next$/.test(name)
  );
}

export function hasTranslation(name: string): boolean {
  return (
    ALIKE.has(name) ||
    templateOf(name) !== undefined ||
    /^(PyEval_SaveThread|PyErr_WarnFormat|PyOS_double_to_string|PyLong_FromString|PySys_(Format|Write)Std(out|err))$/.test(
      name,
    )
  );
}
