// Numbers, text, containers and the other concrete types.
import { borrows, CALLS, type Entry, fails, lentBy, MAKES, NEW, PURE, RUNS_CODE, runsAndFails, writes } from "./entry";

const NUMBERS: readonly Entry[] = [
  [
    `PyLong_FromDouble PyLong_FromInt32 PyLong_FromInt64 PyLong_FromLong PyLong_FromLongLong PyLong_FromNativeBytes
    PyLong_FromSize_t PyLong_FromSsize_t PyLong_FromString PyLong_FromUInt32 PyLong_FromUInt64 PyLong_FromUnicode
    PyLong_FromUnicodeObject PyLong_FromUnsignedLong PyLong_FromUnsignedLongLong PyLong_FromUnsignedNativeBytes
    PyLong_FromVoidPtr PyLong_GetInfo PyLongWriter_Finish _PyLong_FromByteArray _PyLong_New _PyLong_Copy
    PyFloat_FromDouble PyFloat_FromString PyFloat_GetInfo PyComplex_FromCComplex PyComplex_FromDoubles`,
    MAKES,
  ],
  ["PyBool_FromLong", { result: NEW }],
  [
    `PyLong_AsLong PyLong_AsLongLong PyLong_AsInt _PyLong_AsInt PyLong_AsLongAndOverflow PyLong_AsLongLongAndOverflow
    PyLong_AsUnsignedLongMask PyLong_AsUnsignedLongLongMask PyFloat_AsDouble PyComplex_RealAsDouble
    PyComplex_ImagAsDouble PyComplex_AsCComplex`,
    runsAndFails("ambiguous-minus-one"),
  ],
  // These take an `int` and nothing else, so `__index__` is not called.
  [
    `PyLong_AsSsize_t PyLong_AsSize_t PyLong_AsUnsignedLong PyLong_AsUnsignedLongLong PyLong_AsDouble PyFloat_Unpack2
    PyFloat_Unpack4 PyFloat_Unpack8 PyOS_string_to_double _PyFloat_Unpack4 _PyFloat_Unpack8`,
    fails("ambiguous-minus-one"),
  ],
  ["PyLong_AsVoidPtr", fails("ambiguous-null")],
  ["PyLong_AsInt32 PyLong_AsInt64 PyLong_AsUInt32 PyLong_AsUInt64 PyLong_AsNativeBytes", runsAndFails("minus-one")],
  [
    `PyLong_GetSign PyLong_IsNegative PyLong_IsPositive PyLong_IsZero PyLong_Export _PyLong_AsByteArray PyFloat_Pack2
    PyFloat_Pack4 PyFloat_Pack8 _PyFloat_Pack4 _PyFloat_Pack8 _PyLong_NumBits _PyUnicode_Ready`,
    fails("minus-one"),
  ],
  ["PyLongWriter_Create", fails("null")],
  ["PyLongWriter_Discard PyLong_FreeExport", {}],
  ["PyOS_double_to_string", { error: "null", allocator: { family: "PyMem", role: "allocate" } }],
  [
    `PyFloat_AS_DOUBLE PyFloat_GetMax PyFloat_GetMin PyUnstable_Long_IsCompact PyUnstable_Long_CompactValue _PyLong_Sign
    _PyLong_IsCompact _PyLong_CompactValue PyLong_GetNativeLayout Py_SET_ERRNO_ON_MATH_ERROR Py_SET_ERANGE_IF_OVERFLOW
    Py_ADJUST_ERANGE1 Py_ADJUST_ERANGE2 Py_OVERFLOWED`,
    PURE,
  ],
];

const BYTES: readonly Entry[] = [
  [
    `PyBytes_DecodeEscape PyBytes_FromFormat PyBytes_FromFormatV PyBytes_FromString PyBytes_FromStringAndSize
    PyBytes_Repr PyBytesWriter_Finish PyBytesWriter_FinishWithPointer PyBytesWriter_FinishWithSize
    PyByteArray_FromStringAndSize PyMemoryView_FromBuffer PyMemoryView_FromMemory`,
    MAKES,
  ],
  [
    `PyBytes_FromObject PyBytes_Join _PyBytes_Join PyByteArray_Concat PyByteArray_FromObject PyMemoryView_FromObject
    PyMemoryView_GetContiguous PyPickleBuffer_FromObject`,
    CALLS,
  ],
  ["PyBytes_AsString PyBytesWriter_Create PyBytesWriter_GrowAndUpdatePointer PyPickleBuffer_GetBuffer", fails("null")],
  [
    `PyBytes_Size PyBytes_AsStringAndSize PyByteArray_Resize PyBytesWriter_Format PyBytesWriter_Grow PyBytesWriter_Resize
    PyBytesWriter_WriteBytes`,
    fails("minus-one"),
  ],
  ["PyByteArray_AsString PyByteArray_Size PyBytesWriter_Discard", {}],
  [
    `PyBytes_AS_STRING PyBytes_GET_SIZE PyByteArray_AS_STRING PyByteArray_GET_SIZE PyMemoryView_GET_BUFFER
    PyBytesWriter_GetData PyBytesWriter_GetSize`,
    PURE,
  ],
  ["PyMemoryView_GET_BASE", { ...borrows(0, "never"), ...PURE }],
  // These replace the reference that their first argument points to, with null if they fail.
  ["PyBytes_Concat PyUnicode_Append", { steals: [0], ...writes(NEW, 0) }],
  ["PyBytes_ConcatAndDel PyUnicode_AppendAndDel", { steals: [0, 1], ...writes(NEW, 0) }],
  ["_PyBytes_Resize _PyTuple_Resize", { steals: [0], ...writes(NEW, 0), error: "minus-one" }],
];

const TEXT: readonly Entry[] = [
  [
    `PyUnicode_AsASCIIString PyUnicode_AsLatin1String PyUnicode_AsRawUnicodeEscapeString PyUnicode_AsUTF16String
    PyUnicode_AsUTF32String PyUnicode_AsUTF8String PyUnicode_AsUnicodeEscapeString PyUnicode_BuildEncodingMap
    PyUnicode_Concat PyUnicode_DecodeFSDefault PyUnicode_DecodeFSDefaultAndSize PyUnicode_DecodeLatin1
    PyUnicode_DecodeLocale PyUnicode_DecodeLocaleAndSize PyUnicode_EncodeFSDefault PyUnicode_EncodeLocale
    PyUnicode_FromKindAndData PyUnicode_FromObject PyUnicode_FromOrdinal PyUnicode_FromString PyUnicode_FromStringAndSize
    PyUnicode_FromUnicode PyUnicode_FromWideChar PyUnicode_InternFromString PyUnicode_New PyUnicode_Partition
    PyUnicode_RPartition PyUnicode_RSplit PyUnicode_Replace PyUnicode_RichCompare PyUnicode_Split PyUnicode_Splitlines
    PyUnicode_Substring PyUnicode_TransformDecimalToASCII PyUnicodeWriter_Finish _PyUnicodeWriter_Finish`,
    MAKES,
  ],
  // A codec, an error handler or a `%R` can be written in Python.
  [
    `PyUnicode_AsCharmapString PyUnicode_AsDecodedObject PyUnicode_AsDecodedUnicode PyUnicode_AsEncodedObject
    PyUnicode_AsEncodedString PyUnicode_AsEncodedUnicode PyUnicode_Decode PyUnicode_DecodeASCII PyUnicode_DecodeCharmap
    PyUnicode_DecodeRawUnicodeEscape PyUnicode_DecodeUTF16 PyUnicode_DecodeUTF16Stateful PyUnicode_DecodeUTF32
    PyUnicode_DecodeUTF32Stateful PyUnicode_DecodeUTF7 PyUnicode_DecodeUTF7Stateful PyUnicode_DecodeUTF8
    PyUnicode_DecodeUTF8Stateful PyUnicode_DecodeUnicodeEscape PyUnicode_Encode PyUnicode_EncodeASCII
    PyUnicode_EncodeCharmap PyUnicode_EncodeLatin1 PyUnicode_EncodeRawUnicodeEscape PyUnicode_EncodeUTF16
    PyUnicode_EncodeUTF32 PyUnicode_EncodeUTF7 PyUnicode_EncodeUTF8 PyUnicode_EncodeUnicodeEscape PyUnicode_Format
    PyUnicode_FromEncodedObject PyUnicode_FromFormat PyUnicode_FromFormatV PyUnicode_Join PyUnicode_Translate
    PyUnicode_TranslateCharmap PyCodec_BackslashReplaceErrors PyCodec_Decode PyCodec_Decoder PyCodec_Encode
    PyCodec_Encoder PyCodec_IgnoreErrors PyCodec_IncrementalDecoder PyCodec_IncrementalEncoder PyCodec_LookupError
    PyCodec_NameReplaceErrors PyCodec_ReplaceErrors PyCodec_StreamReader PyCodec_StreamWriter
    PyCodec_XMLCharRefReplaceErrors`,
    CALLS,
  ],
  ["PyUnicode_AsUTF8 PyUnicode_AsUTF8AndSize PyUnicode_AsUCS4 PyUnicodeWriter_Create", fails("null")],
  ["PyUnicode_AsUnicode PyUnicode_AsUnicodeAndSize PyUnicode_AS_UNICODE PyUnicode_AS_DATA", fails("null")],
  [
    "PyUnicode_AsUCS4Copy PyUnicode_AsWideCharString PyUnicode_AsUnicodeCopy",
    { error: "null", allocator: { family: "PyMem", role: "allocate" } },
  ],
  [
    `PyUnicode_GetLength PyUnicode_GetSize PyUnicode_Contains PyUnicode_Count PyUnicode_Equal PyUnicode_Tailmatch
    PyUnicode_AsWideChar PyUnicode_CopyCharacters PyUnicode_Fill PyUnicode_ReadChar PyUnicode_WriteChar PyUnicode_READY
    PyUnicodeWriter_WriteASCII PyUnicodeWriter_WriteChar PyUnicodeWriter_WriteSubstring PyUnicodeWriter_WriteUCS4
    PyUnicodeWriter_WriteUTF8 PyUnicodeWriter_WriteWideChar _PyUnicodeWriter_Prepare _PyUnicodeWriter_PrepareKind
    _PyUnicodeWriter_WriteChar _PyUnicodeWriter_WriteStr _PyUnicodeWriter_WriteASCIIString`,
    fails("minus-one"),
  ],
  [
    `PyUnicodeWriter_DecodeUTF8Stateful PyUnicodeWriter_Format PyUnicodeWriter_WriteRepr PyUnicodeWriter_WriteStr
    PyCodec_Register PyCodec_RegisterError PyCodec_Unregister`,
    runsAndFails("minus-one"),
  ],
  ["PyCodec_KnownEncoding", RUNS_CODE],
  ["PyUnicode_Compare", fails("ambiguous-minus-one")],
  // -1 is "not found", and -2 the error.
  ["PyUnicode_Find PyUnicode_FindChar", fails("unknown")],
  ["PyUnicode_FSConverter PyUnicode_FSDecoder", { ...runsAndFails("zero"), ...writes(NEW, 1) }],
  ["PyUnicode_Resize", { stealsOnSuccess: [0], ...writes(NEW, 0), error: "minus-one" }],
  ["PyUnicode_InternInPlace PyUnicode_InternImmortal", { steals: [0], ...writes(NEW, 0) }],
  ["_PyUnicode_FromId", borrows(undefined, "null")],
  [
    `PyUnicode_CompareWithASCIIString PyUnicode_EqualToUTF8 PyUnicode_EqualToUTF8AndSize PyUnicode_IsIdentifier
    _PyUnicode_EqualToASCIIString PyUnicodeWriter_Discard _PyUnicodeWriter_Dealloc _PyUnicode_FastCopyCharacters`,
    {},
  ],
  [
    `PyUnicode_DATA PyUnicode_KIND PyUnicode_GET_LENGTH PyUnicode_READ PyUnicode_READ_CHAR PyUnicode_WRITE
    PyUnicode_IS_ASCII PyUnicode_IS_COMPACT PyUnicode_IS_COMPACT_ASCII PyUnicode_IS_READY PyUnicode_MAX_CHAR_VALUE
    PyUnicode_CHECK_INTERNED PyUnicode_WSTR_LENGTH PyUnicode_GetDefaultEncoding PyUnicode_GetMax _PyUnicode_COMPACT_DATA
    _PyUnicode_NONCOMPACT_DATA _PyUnicodeWriter_Init PyUnstable_Unicode_GET_CACHED_HASH`,
    PURE,
  ],
];

const CONTAINERS: readonly Entry[] = [
  [
    `PyTuple_New PyTuple_Pack PyTuple_FromArray PyTuple_GetSlice PyList_New PyList_AsTuple PyList_GetItemRef
    PyList_GetSlice PyDict_New PyDict_Items PyDict_Keys PyDict_Values PyDictProxy_New PyODict_New _PyDict_NewPresized
    PySet_Pop PySlice_New PyStructSequence_New PyStructSequence_NewType`,
    MAKES,
  ],
  ["PyDict_Copy PySet_New PyFrozenSet_New PyFrozenDict_New", CALLS],
  ["PyTuple_GetItem PyList_GetItem", borrows(0, "null")],
  // The first two give the address of the item, and the reference there is the borrowed one.
  ["PyTuple_GET_ITEM PyList_GET_ITEM PyStructSequence_GetItem", { ...borrows(0, "never"), ...PURE }],
  ["PyTuple_GET_SIZE PyList_GET_SIZE PyDict_GET_SIZE PySet_GET_SIZE PySlice_AdjustIndices _PyList_ITEMS", PURE],
  ["PyTuple_SET_ITEM PyList_SET_ITEM PyStructSequence_SetItem", { steals: [2] }],
  ["PyTuple_SetItem PyList_SetItem", { ...runsAndFails("minus-one"), steals: [2] }],
  [
    `PyTuple_Size PyList_Size PyDict_Size PySet_Size PyList_Append PyList_Insert PyList_Reverse PyStructSequence_InitType2`,
    fails("minus-one"),
  ],
  // It gives -1 for a slice that does not fit, and sets nothing.
  ["PySlice_GetIndices", fails("unknown")],
  [
    `PyList_Clear PyList_Extend PyList_SetSlice PyList_Sort PyDict_Contains PyDict_ContainsString PyDict_DelItem
    PyDict_DelItemString PyDict_Merge PyDict_MergeFromSeq2 PyDict_SetItem PyDict_SetItemString PyDict_Update
    PyODict_DelItem PyODict_SetItem PySet_Add PySet_Clear PySet_Contains PySet_Discard PySlice_GetIndicesEx
    PySlice_Unpack _PyDict_SetItem_KnownHash _PySet_Update`,
    runsAndFails("minus-one"),
  ],
  ["PyDict_Clear", RUNS_CODE],
  ["PyStructSequence_InitType", {}],
  ["PyDict_GetItem PyDict_GetItemString", { ...borrows(0, "silent-null"), runsCode: true }],
  [
    "PyDict_GetItemWithError _PyDict_GetItemStringWithError _PyDict_GetItem_KnownHash _PyDict_GetItemIdWithError",
    { ...borrows(0, "ambiguous-null"), runsCode: true },
  ],
  ["PyDict_SetDefault", { ...borrows(0, "null"), runsCode: true }],
  [
    "PyDict_GetItemRef PyDict_GetItemStringRef PyDict_Pop PyDict_PopString",
    { ...runsAndFails("minus-one"), ...writes(NEW, 2) },
  ],
  ["PyDict_SetDefaultRef", { ...runsAndFails("minus-one"), ...writes(NEW, 3) }],
  ["PyDict_Next", writes(lentBy(0), 2, 3)],
  ["_PySet_NextEntry", { ...writes(lentBy(0), 2), error: "minus-one", failsOn: "type", success: "boolean" }],
  ["_PyEval_SliceIndex", runsAndFails("zero")],
];

const OTHERS: readonly Entry[] = [
  [
    `PyCapsule_New PyWeakref_NewProxy PyWeakref_NewRef PyContext_Copy PyContext_CopyCurrent PyContext_New PyContextVar_New
    PySentinel_New PyDate_FromDate PyDateTime_FromDateAndTime PyDateTime_FromDateAndTimeAndFold PyTime_FromTime
    PyTime_FromTimeAndFold PyDelta_FromDSU PyTimeZone_FromOffset PyTimeZone_FromOffsetAndName`,
    MAKES,
  ],
  ["PyContextVar_Set PyDateTime_FromTimestamp PyDate_FromTimestamp", CALLS],
  ["PyCapsule_GetPointer", fails("null")],
  ["PyCapsule_Import", runsAndFails("null")],
  ["PyCapsule_GetContext PyCapsule_GetDestructor PyCapsule_GetName", fails("ambiguous-null")],
  ["PyCapsule_SetContext PyCapsule_SetDestructor PyCapsule_SetName PyCapsule_SetPointer", fails("nonzero")],
  ["PyCapsule_IsValid", {}],
  // The referent belongs to others; the weak reference does not keep it.
  ["PyWeakref_GetObject", borrows(undefined, "null")],
  ["PyWeakref_GET_OBJECT", borrows(undefined, "never")],
  ["PyWeakref_GetRef", { error: "minus-one", ...writes(NEW, 1) }],
  ["PyWeakref_IsDead PyContext_Enter PyContext_Exit", fails("minus-one")],
  ["PyContextVar_Get", { error: "minus-one", ...writes(NEW, 2) }],
  ["PyContextVar_Reset PyPickleBuffer_Release", runsAndFails("minus-one")],
  ["PyDateTime_DATE_GET_TZINFO PyDateTime_TIME_GET_TZINFO", { ...borrows(0, "never"), ...PURE }],
];

export const CAPI_CONCRETE: readonly Entry[] = [...NUMBERS, ...BYTES, ...TEXT, ...CONTAINERS, ...OTHERS];
