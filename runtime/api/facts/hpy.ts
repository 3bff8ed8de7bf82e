import { CALLS, type Entry, fails, MAKES, NEW, PURE, RUNS_CODE, runsAndFails, writes } from "./entry";

/** No HPy function steals a handle or gives a borrowed one. */
export const HPY_ENTRIES: readonly Entry[] = [
  ["HPy_IsNull HPyField_IsNull HPy_AsVoidP HPySlice_AdjustIndices", PURE],
  ["HPy_FromVoidP", { ...PURE, result: { kind: "unknown" } }],
  [
    "HPy_Dup HPyBool_FromBool HPyBool_FromLong HPyField_Load HPyGlobal_Load HPy_FromPyObject HPy_AsPyObject",
    { result: NEW },
  ],
  ["HPy_Close HPyTracker_Close HPyListBuilder_Cancel HPyTupleBuilder_Cancel", { releases: [1], runsCode: true }],
  // A builder that could not be made fails when it is built.
  ["HPyListBuilder_New HPyTupleBuilder_New HPyTracker_New", { result: NEW }],
  ["HPyListBuilder_Build HPyTupleBuilder_Build", { ...MAKES, steals: [1] }],
  // The tracker closes the handle, unless it is told to forget.
  ["HPyTracker_Add", { error: "minus-one", stealsOnSuccess: [2] }],
  ["HPyField_Store HPyGlobal_Store HPyErr_Clear HPyErr_WriteUnraisable HPy_HasAttr HPy_HasAttr_s _HPy_Dump", RUNS_CODE],
  [
    `HPyListBuilder_Set HPyTupleBuilder_Set HPyTracker_ForgetAll HPy_Is HPy_TypeCheck HPyType_IsSubtype HPyType_GetName
    HPyBytes_Check HPyCallable_Check HPyDict_Check HPyList_Check HPyNumber_Check HPyTuple_Check HPyUnicode_Check
    HPyBytes_AS_STRING HPyBytes_GET_SIZE HPyCapsule_IsValid HPyErr_Occurred HPyErr_ExceptionMatches
    _HPyType_GetBuiltinShape _HPy_AsStruct_Object _HPy_AsStruct_Legacy _HPy_AsStruct_Type _HPy_AsStruct_Long
    _HPy_AsStruct_Float _HPy_AsStruct_Unicode _HPy_AsStruct_Tuple _HPy_AsStruct_List`,
    {},
  ],
  [
    `HPy_New _HPy_New HPy_Type HPy_BuildValue HPyType_GenericNew HPyBytes_FromString HPyBytes_FromStringAndSize
    HPyCapsule_New HPyContextVar_New HPyDict_New HPyDict_Keys HPyFloat_FromDouble HPyList_New HPyLong_FromInt32_t
    HPyLong_FromInt64_t HPyLong_FromLong HPyLong_FromLongLong HPyLong_FromSize_t HPyLong_FromSsize_t HPyLong_FromUInt32_t
    HPyLong_FromUInt64_t HPyLong_FromUnsignedLong HPyLong_FromUnsignedLongLong HPyStructSequence_New HPyTuple_FromArray
    HPyTuple_Pack HPyUnicode_AsASCIIString HPyUnicode_AsLatin1String HPyUnicode_AsUTF8String HPyUnicode_DecodeFSDefault
    HPyUnicode_DecodeFSDefaultAndSize HPyUnicode_DecodeLatin1 HPyUnicode_EncodeFSDefault HPyUnicode_FromString
    HPyUnicode_FromWideChar HPyUnicode_Substring`,
    MAKES,
  ],
  [
    `HPy_ASCII HPy_Absolute HPy_Add HPy_And HPy_Bytes HPy_Call HPy_CallMethod HPy_CallMethodTupleDict
    HPy_CallMethodTupleDict_s HPy_CallTupleDict HPy_Compile_s HPy_Divmod HPy_EvalCode HPy_Float HPy_FloorDivide HPy_GetAttr
    HPy_GetAttr_s HPy_GetItem HPy_GetItem_i HPy_GetItem_s HPy_InPlaceAdd HPy_InPlaceAnd HPy_InPlaceFloorDivide
    HPy_InPlaceLshift HPy_InPlaceMatrixMultiply HPy_InPlaceMultiply HPy_InPlaceOr HPy_InPlacePower HPy_InPlaceRemainder
    HPy_InPlaceRshift HPy_InPlaceSubtract HPy_InPlaceTrueDivide HPy_InPlaceXor HPy_Index HPy_Invert HPy_Long HPy_Lshift
    HPy_MatrixMultiply HPy_Multiply HPy_Negative HPy_Or HPy_Positive HPy_Power HPy_Remainder HPy_Repr HPy_RichCompare
    HPy_Rshift HPy_Str HPy_Subtract HPy_TrueDivide HPy_Xor HPyContextVar_Set HPyDict_Copy HPyErr_NewException
    HPyErr_NewExceptionWithDoc HPyImport_ImportModule HPyStructSequence_NewType HPyType_FromSpec HPyUnicode_DecodeASCII
    HPyUnicode_FromEncodedObject HPyUnicode_FromFormat HPyUnicode_FromFormatV`,
    CALLS,
  ],
  [
    `HPyErr_SetString HPyErr_SetObject HPyErr_Format HPyErr_SetFromErrno HPyErr_SetFromErrnoWithFilename
    HPyErr_SetFromErrnoWithFilenameObject HPyErr_SetFromErrnoWithFilenameObjects`,
    runsAndFails("always"),
  ],
  ["HPyErr_NoMemory", fails("always")],
  [
    `HPy_Contains HPy_DelAttr HPy_DelAttr_s HPy_DelItem HPy_DelItem_i HPy_DelItem_s HPy_Hash HPy_IsTrue HPy_Length
    HPy_RichCompareBool HPy_SetAttr HPy_SetAttr_s HPy_SetItem HPy_SetItem_i HPy_SetItem_s HPyErr_WarnEx HPySlice_Unpack`,
    runsAndFails("minus-one"),
  ],
  ["HPyBytes_Size HPyList_Append HPyUnicode_ReadChar HPy_SetCallFunction", fails("minus-one")],
  [
    `HPyFloat_AsDouble HPyLong_AsInt32_t HPyLong_AsInt64_t HPyLong_AsLong HPyLong_AsLongLong HPyLong_AsUInt32_tMask
    HPyLong_AsUInt64_tMask HPyLong_AsUnsignedLongLongMask HPyLong_AsUnsignedLongMask`,
    runsAndFails("ambiguous-minus-one"),
  ],
  [
    `HPyLong_AsDouble HPyLong_AsSize_t HPyLong_AsSsize_t HPyLong_AsUInt32_t HPyLong_AsUInt64_t HPyLong_AsUnsignedLong
    HPyLong_AsUnsignedLongLong`,
    fails("ambiguous-minus-one"),
  ],
  ["HPyBytes_AsString HPyUnicode_AsUTF8AndSize HPyCapsule_GetPointer", fails("null")],
  ["HPyLong_AsVoidPtr HPyCapsule_Get HPyCapsule_GetContext HPyCapsule_GetName", fails("ambiguous-null")],
  [
    "HPyCapsule_Set HPyCapsule_SetContext HPyCapsule_SetDestructor HPyCapsule_SetName HPyCapsule_SetPointer",
    fails("nonzero"),
  ],
  ["HPyArg_Parse HPyArg_ParseKeywords HPyArg_ParseKeywordsDict HPyHelpers_AddType", runsAndFails("zero")],
  ["HPyHelpers_PackArgsAndKeywords", { ...runsAndFails("zero"), ...writes(NEW, 4, 5) }],
  ["HPyContextVar_Get", { error: "minus-one", ...writes(NEW, 3) }],
  ["HPy_LeavePythonExecution", { attachment: "detach", runsCode: true }],
  ["HPy_ReenterPythonExecution", { ...PURE, attachment: "attach" }],
  ["HPy_FatalError", { noReturn: true }],
];
