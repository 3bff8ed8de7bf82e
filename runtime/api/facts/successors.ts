// What takes the place of names that CPython has removed.

export interface Successor {
  /** The name to use. */
  readonly use: string;
  /** A call to write instead, with `$0`, `$1`… for the arguments; `rename` if the name alone changes. Absent if it takes thought. */
  readonly edit?: string;
  /** How the result may differ. */
  readonly caveat?: string;
}

export type Row = readonly [names: string, use: string, edit?: string, caveat?: string];

const CODE_POINTS = "It counts code points, where the old call counted UTF-16 units on Windows.";

/** Names of Python 2, which no table of ours has. */
const PYTHON_2: readonly Row[] = [
  ...`Check CheckExact FromLong AsLong FromSsize_t AsSsize_t FromSize_t FromString AsUnsignedLongMask Type`
    .split(" ")
    .map((suffix): Row => [`PyInt_${suffix}`, `PyLong_${suffix}`, "rename"]),
  ["PyInt_AS_LONG", "PyLong_AsLong", "rename"],
  ["PyNumber_Int", "PyNumber_Long", "rename"],
  ["PyNumber_Divide", "PyNumber_TrueDivide"],
  ["PyObject_Unicode", "PyObject_Str", "rename"],
  ["PyObject_Compare PyObject_Cmp", "PyObject_RichCompareBool"],
  ["PyExc_StandardError", "PyExc_Exception", "rename"],
  ...`Check CheckExact FromString FromStringAndSize FromFormat InternFromString Format Type`
    .split(" ")
    .map((suffix): Row => [`PyString_${suffix}`, `PyUnicode_${suffix}`, "rename", "Use `PyBytes_` for binary data."]),
  ["PyString_AsString PyString_AS_STRING", "PyUnicode_AsUTF8", "rename", "Use `PyBytes_AsString` for binary data."],
  ["PyString_Size PyString_GET_SIZE", "PyUnicode_GetLength", "rename", "Use `PyBytes_Size` for binary data."],
  ["PyString_AsStringAndSize", "PyBytes_AsStringAndSize"],
  ["PyString_Concat PyString_ConcatAndDel", "PyUnicode_Append"],
  ["Py_InitModule Py_InitModule3 Py_InitModule4", "PyModule_Create"],
  ["Py_FindMethod", "PyObject_GenericGetAttr"],
  ["PyCObject_FromVoidPtr PyCObject_FromVoidPtrAndDesc", "PyCapsule_New"],
  ["PyCObject_AsVoidPtr", "PyCapsule_GetPointer"],
  ["PyCObject_Check", "PyCapsule_CheckExact", "rename"],
  ["PyBuffer_FromMemory PyBuffer_FromReadWriteMemory", "PyMemoryView_FromMemory"],
  ["PyFile_AsFile PyFile_Check", "PyObject_AsFileDescriptor"],
  [
    "Py_TPFLAGS_CHECKTYPES Py_TPFLAGS_HAVE_ITER Py_TPFLAGS_HAVE_NEWBUFFER Py_TPFLAGS_HAVE_WEAKREFS",
    "Py_TPFLAGS_DEFAULT",
    "rename",
  ],
];

const PYTHON_3: readonly Row[] = [
  ["PyEval_CallObject", "PyObject_CallObject", "rename"],
  ["PyEval_CallFunction", "PyObject_CallFunction", "rename"],
  ["PyEval_CallMethod", "PyObject_CallMethod", "rename"],
  ["PyEval_CallObjectWithKeywords", "PyObject_Call", "rename", "The tuple of arguments must not be null."],
  ["PyCFunction_Call", "PyObject_Call", "rename"],
  ["PyImport_ImportModuleNoBlock", "PyImport_ImportModule", "rename"],
  ["PyUnicode_GET_SIZE PyUnicode_GetSize PyUnicode_WSTR_LENGTH", "PyUnicode_GetLength", "rename", CODE_POINTS],
  ["PyUnicode_GET_DATA_SIZE", "PyUnicode_GET_LENGTH"],
  [
    "PyUnicode_FromUnicode",
    "PyUnicode_FromWideChar",
    "rename",
    "It does not take a null buffer; use `PyUnicode_New` for that.",
  ],
  [
    "PyUnicode_AS_UNICODE PyUnicode_AsUnicode PyUnicode_AsUnicodeAndSize PyUnicode_AsUnicodeCopy",
    "PyUnicode_AsWideCharString",
  ],
  ["PyUnicode_AS_DATA", "PyUnicode_DATA"],
  ["PyUnicode_InternImmortal", "PyUnicode_InternInPlace", "rename"],
  ["PyUnicode_GetMax", "0x10ffff", "0x10ffff"],
  [
    "PyUnicode_Encode PyUnicode_EncodeASCII PyUnicode_EncodeLatin1 PyUnicode_EncodeUTF7 PyUnicode_EncodeUTF8 PyUnicode_EncodeUTF16 PyUnicode_EncodeUTF32",
    "PyUnicode_AsEncodedString",
  ],
  ["PyUnicode_AsDecodedObject PyUnicode_AsDecodedUnicode", "PyCodec_Decode", "rename"],
  ["PyUnicode_AsEncodedObject PyUnicode_AsEncodedUnicode", "PyCodec_Encode", "rename"],
  ["PyLong_FromUnicode", "PyLong_FromUnicodeObject"],
  ["Py_UNICODE_COPY", "wmemcpy", "rename"],
  ["Py_UNICODE_FILL", "wmemset", "rename"],
  ["PyObject_AsCharBuffer PyObject_AsReadBuffer PyObject_AsWriteBuffer", "PyObject_GetBuffer"],
  ["PyObject_CheckReadBuffer", "PyObject_CheckBuffer", "rename"],
  ["PyWeakref_GetObject PyWeakref_GET_OBJECT", "PyWeakref_GetRef"],
  ["Py_TRASHCAN_SAFE_BEGIN", "Py_TRASHCAN_BEGIN", "Py_TRASHCAN_BEGIN($0, $function)"],
  ["Py_TRASHCAN_SAFE_END", "Py_TRASHCAN_END", "Py_TRASHCAN_END"],
  ["PyEval_ThreadsInitialized", "Py_IsInitialized", "rename"],
  ["PyEval_AcquireLock", "PyEval_RestoreThread"],
  ["PyEval_ReleaseLock", "PyEval_SaveThread"],
  ["PySys_AddWarnOption PySys_AddXOption PySys_SetPath Py_SetPath Py_SetStandardStreamEncoding", "PyConfig"],
  ["PyParser_SimpleParseString PyParser_SimpleParseStringFlags PyNode_Compile", "Py_CompileString"],
  ["Py_FORCE_DOUBLE", "a cast", "((double)($0))"],
  ["_PyObject_CallNoArg", "PyObject_CallNoArgs", "rename"],
  ["_PyObject_FastCall", "PyObject_Vectorcall", "PyObject_Vectorcall($0, $1, $2, NULL)"],
  ["_PyObject_LookupAttr", "PyObject_GetOptionalAttr", "rename"],
  ["_PyObject_CallMethodIdObjArgs", "PyObject_CallMethodObjArgs"],
  ["_PyLong_AsInt", "PyLong_AsInt", "rename"],
  ["_Py_IsFinalizing", "Py_IsFinalizing", "rename"],
  ["_PyUnicode_EqualToASCIIString", "PyUnicode_EqualToUTF8", "rename"],
  ["_PyUnicode_AsString", "PyUnicode_AsUTF8", "rename"],
  ["_PyTime_GetMonotonicClock", "PyTime_MonotonicRaw"],
  ["_PyTime_GetPerfCounter", "PyTime_PerfCounterRaw"],
  ["_PyTime_GetSystemClock", "PyTime_TimeRaw"],
  ["_PyErr_WriteUnraisableMsg", "PyErr_FormatUnraisable"],
  ["_PyGen_Send", "PyIter_Send"],
  ["_Py_HashBytes", "Py_HashBuffer", "rename"],
  ...[2, 4, 8].flatMap((size): Row[] => [
    [`_PyFloat_Pack${size}`, `PyFloat_Pack${size}`, `PyFloat_Pack${size}($0, (char *)($1), $2)`],
    [`_PyFloat_Unpack${size}`, `PyFloat_Unpack${size}`, `PyFloat_Unpack${size}((const char *)($0), $1)`],
  ]),
];

/** Members of structs that have been hidden or rearranged. */
const MEMBERS: readonly Row[] = [
  ["f_back", "PyFrame_GetBack"],
  ["f_builtins", "PyFrame_GetBuiltins"],
  ["f_code", "PyFrame_GetCode"],
  ["f_globals", "PyFrame_GetGlobals"],
  ["f_locals", "PyFrame_GetLocals"],
  ["f_lasti", "PyFrame_GetLasti", "PyFrame_GetLasti($0)", "It counts bytes."],
  ["f_lineno", "PyFrame_GetLineNumber", "PyFrame_GetLineNumber($0)"],
  ["frame", "PyThreadState_GetFrame"],
  ["curexc_type curexc_value curexc_traceback", "PyErr_GetRaisedException"],
  ["use_tracing", "PyThreadState_EnterTracing"],
  ["co_code", "PyCode_GetCode"],
  ["co_varnames", "PyCode_GetVarnames"],
  ["co_cellvars", "PyCode_GetCellvars"],
  ["co_freevars", "PyCode_GetFreevars"],
  ["ob_digit", "PyLong_AsNativeBytes"],
  ["wstr wstr_length", "PyUnicode_AsWideCharString"],
];

export function byName(rows: readonly Row[]): ReadonlyMap<string, Successor> {
  return new Map(
    rows.flatMap(([names, use, edit, caveat]) =>
      names.split(" ").map((name) => [name, { use, edit, caveat }] as const),
    ),
  );
}

export const PYTHON_2_NAMES = byName(PYTHON_2);
export const SUCCESSORS = byName(PYTHON_3);
export const MEMBER_SUCCESSORS = byName(MEMBERS);
