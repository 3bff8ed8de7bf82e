// References, memory, the object protocols, types and modules.
import {
  allocator,
  borrows,
  CALLS,
  type Entry,
  fails,
  MAKES,
  NEW,
  PURE,
  RUNS_CODE,
  runsAndFails,
  writes,
} from "./entry";

const REFERENCES: readonly Entry[] = [
  ["Py_INCREF Py_XINCREF Py_IncRef _Py_INCREF _Py_XINCREF _Py_IncRef", { acquires: [0] }],
  ["Py_DECREF Py_XDECREF Py_DecRef Py_CLEAR _Py_DECREF _Py_XDECREF _Py_DecRef", { releases: [0], runsCode: true }],
  ["Py_SETREF Py_XSETREF", { releases: [0], steals: [1], runsCode: true }],
  ["Py_NewRef Py_XNewRef _Py_NewRef _Py_XNewRef PyObject_SelfIter", { result: NEW }],
  ["Py_TYPE _Py_TYPE PyExceptionInstance_Class", { ...borrows(0, "never"), ...PURE }],
  [
    `Py_SIZE Py_REFCNT Py_IS_TYPE Py_SET_TYPE Py_SET_SIZE Py_Is Py_IsNone Py_IsTrue Py_IsFalse _Py_IsImmortal
    _Py_IsStaticImmortal PyUnstable_IsImmortal PyObject_TypeCheck PyType_HasFeature PyType_FastSubclass PyType_IS_GC
    PyType_GetFlags PyType_IsSubtype PyType_SUPPORTS_WEAKREFS PyObject_GetTypeData PyType_GetTypeDataSize
    PyObject_CheckBuffer PyVectorcall_NARGS PyHeapType_GET_MEMBERS PyObject_GET_WEAKREFS_LISTPTR`,
    PURE,
  ],
  ["Py_SET_REFCNT _Py_NewReference PyUnstable_EnableTryIncRef PyUnstable_Object_IsUniquelyReferenced", {}],
  ["Py_GetConstant", MAKES],
  ["Py_GetConstantBorrowed", borrows(undefined, "null")],
];

const MEMORY: readonly Entry[] = [
  ...allocator("PyMem_Raw", "PyMem_RawMalloc PyMem_RawCalloc _PyMem_RawStrdup", "PyMem_RawRealloc", "PyMem_RawFree"),
  ...allocator(
    "PyMem",
    "PyMem_Malloc PyMem_Calloc PyMem_New _PyMem_Strdup",
    "PyMem_Realloc PyMem_Resize",
    "PyMem_Free",
  ),
  ...allocator("PyObject", "PyObject_Malloc PyObject_Calloc", "PyObject_Realloc", "PyObject_Free"),
  [
    "PyObject_New PyObject_NewVar _PyObject_New _PyObject_NewVar",
    { ...MAKES, allocator: { family: "PyObject", role: "allocate" } },
  ],
  [
    "PyObject_GC_New PyObject_GC_NewVar _PyObject_GC_New _PyObject_GC_NewVar PyUnstable_Object_GC_NewWithExtraData",
    { ...MAKES, allocator: { family: "PyObject_GC", role: "allocate" } },
  ],
  [
    "PyObject_GC_Resize _PyObject_GC_Resize",
    { ...MAKES, stealsOnSuccess: [0], allocator: { family: "PyObject_GC", role: "reallocate" } },
  ],
  ["PyObject_GC_Del", { allocator: { family: "PyObject_GC", role: "free" } }],
  // They give back their argument, which is a reference from then on.
  ["PyObject_Init PyObject_InitVar", { result: { kind: "unknown" }, error: "null" }],
  [
    `PyObject_GC_Track PyObject_GC_UnTrack PyObject_GC_IsTracked PyObject_GC_IsFinalized PyObject_IS_GC PyGC_Enable
    PyGC_Disable PyGC_IsEnabled Py_TRASHCAN_BEGIN Py_TRASHCAN_BEGIN_CONDITION Py_TRASHCAN_SAFE_BEGIN
    PyUnstable_Object_ClearWeakRefsNoCallbacks`,
    {},
  ],
  [
    `PyGC_Collect PyObject_CallFinalizer PyObject_CallFinalizerFromDealloc PyObject_ClearWeakRefs
    PyObject_ClearManagedDict PyObject_VisitManagedDict _Py_Dealloc _PyObject_ClearManagedDict _PyObject_VisitManagedDict`,
    RUNS_CODE,
  ],
];

const PROTOCOLS: readonly Entry[] = [
  [
    `PyObject_ASCII PyObject_Bytes PyObject_Dir PyObject_Format PyObject_GenericGetAttr PyObject_GetAIter PyObject_GetAttr
    PyObject_GetAttrString PyObject_GetItem PyObject_GetIter PyObject_Repr PyObject_RichCompare PyObject_Str
    _PyObject_GetAttrId PyOS_FSPath Py_GenericAlias
    PyObject_Call PyObject_CallFunction PyObject_CallFunctionObjArgs PyObject_CallMethod PyObject_CallMethodNoArgs
    PyObject_CallMethodObjArgs PyObject_CallMethodOneArg PyObject_CallNoArgs PyObject_CallObject PyObject_CallOneArg
    PyObject_Vectorcall PyObject_VectorcallDict PyObject_VectorcallMethod PyVectorcall_Call PyCFunction_Call
    PyEval_CallFunction PyEval_CallMethod PyEval_CallObjectWithKeywords _PyObject_CallMethodId _PyObject_FastCall
    _PyObject_CallNoArg
    PyNumber_Absolute PyNumber_Add PyNumber_And PyNumber_Divmod PyNumber_Float PyNumber_FloorDivide PyNumber_InPlaceAdd
    PyNumber_InPlaceAnd PyNumber_InPlaceFloorDivide PyNumber_InPlaceLshift PyNumber_InPlaceMatrixMultiply
    PyNumber_InPlaceMultiply PyNumber_InPlaceOr PyNumber_InPlacePower PyNumber_InPlaceRemainder PyNumber_InPlaceRshift
    PyNumber_InPlaceSubtract PyNumber_InPlaceTrueDivide PyNumber_InPlaceXor PyNumber_Index PyNumber_Invert PyNumber_Long
    PyNumber_Lshift PyNumber_MatrixMultiply PyNumber_Multiply PyNumber_Negative PyNumber_Or PyNumber_Positive
    PyNumber_Power PyNumber_Remainder PyNumber_Rshift PyNumber_Subtract PyNumber_ToBase PyNumber_TrueDivide PyNumber_Xor
    PySequence_Concat PySequence_Fast PySequence_GetItem PySequence_GetSlice PySequence_InPlaceConcat
    PySequence_InPlaceRepeat PySequence_List PySequence_Repeat PySequence_Tuple PySequence_ITEM
    PyMapping_GetItemString PyMapping_Items PyMapping_Keys PyMapping_Values`,
    CALLS,
  ],
  ["PyObject_Type PyObject_GenericGetDict PySeqIter_New PyCallIter_New PyMember_GetOne", MAKES],
  ["PyIter_Next", { ...CALLS, error: "ambiguous-null" }],
  [
    `PyObject_SetAttr PyObject_SetAttrString PyObject_DelAttr PyObject_DelAttrString PyObject_GenericSetAttr
    PyObject_GenericSetDict PyObject_SetItem PyObject_DelItem PyObject_DelItemString PyObject_HasAttrWithError
    PyObject_HasAttrStringWithError PyObject_IsInstance PyObject_IsSubclass PyObject_IsTrue PyObject_Not PyObject_Print
    PyObject_RichCompareBool PyObject_Hash PyObject_Size PyObject_Length PyObject_LengthHint PyObject_AsFileDescriptor
    PySequence_Size PySequence_Length PySequence_Contains PySequence_In PySequence_Count PySequence_Index
    PySequence_SetItem PySequence_DelItem PySequence_SetSlice PySequence_DelSlice PyMapping_Size PyMapping_Length
    PyMapping_SetItemString PyMapping_HasKeyWithError PyMapping_HasKeyStringWithError PyMember_SetOne
    PyObject_GetBuffer PyObject_AsCharBuffer PyObject_AsReadBuffer PyObject_AsWriteBuffer PyObject_CopyData
    PyBuffer_SizeFromFormat`,
    runsAndFails("minus-one"),
  ],
  [
    `PyObject_GetOptionalAttr PyObject_GetOptionalAttrString PyMapping_GetOptionalItem PyMapping_GetOptionalItemString
    PyIter_Send _PyObject_LookupAttr`,
    { ...runsAndFails("minus-one"), ...writes(NEW, 2) },
  ],
  ["PyIter_NextItem", { ...runsAndFails("minus-one"), ...writes(NEW, 1) }],
  [
    `PyObject_HasAttr PyObject_HasAttrString PyMapping_HasKey PyMapping_HasKeyString PyBuffer_Release
    PyObject_CheckReadBuffer PyObject_Dump`,
    RUNS_CODE,
  ],
  ["PyNumber_AsSsize_t", runsAndFails("ambiguous-minus-one")],
  ["PyObject_HashNotImplemented", fails("always")],
  ["PyBuffer_FillInfo PyBuffer_FromContiguous PyBuffer_ToContiguous Py_ReprEnter", fails("minus-one")],
  ["PyBuffer_IsContiguous PyBuffer_GetPointer PyBuffer_FillContiguousStrides Py_HashPointer Py_HashBuffer", PURE],
  ["PyObject_GenericHash PyVectorcall_Function Py_ReprLeave Py_LeaveRecursiveCall _PyObject_GetDictPtr", {}],
  ["Py_EnterRecursiveCall", fails("nonzero")],
  ["PySequence_Fast_GET_ITEM", { ...borrows(0, "never"), ...PURE }],
  ["PySequence_Fast_GET_SIZE PySequence_Fast_ITEMS", PURE],
  [
    `PyArg_Parse PyArg_ParseTuple PyArg_ParseTupleAndKeywords PyArg_VaParse PyArg_VaParseTupleAndKeywords
    PyArg_ParseArray PyArg_ParseArrayAndKeywords _PyArg_ParseStack _PyArg_ParseStackAndKeywords
    _PyArg_ParseTupleAndKeywordsFast`,
    runsAndFails("zero"),
  ],
  [
    "PyArg_UnpackTuple PyArg_ValidateKeywordArguments _PyArg_NoKeywords _PyArg_NoPositional _PyArg_CheckPositional",
    fails("zero"),
  ],
  // What the format steals with `N` is not a fact of the name.
  ["Py_BuildValue Py_VaBuildValue", MAKES],
];

const TYPES_AND_MODULES: readonly Entry[] = [
  [
    `PyType_FromMetaclass PyType_FromModuleAndSpec PyType_FromSlots PyType_FromSpec PyType_FromSpecWithBases
    PyType_GetFullyQualifiedName PyType_GetModuleName PyModule_FromDefAndSpec PyModule_FromDefAndSpec2
    PyModule_FromSlotsAndSpec PyImport_Import PyImport_ImportModule PyImport_ImportModuleAttr
    PyImport_ImportModuleAttrString PyImport_ImportModuleLevel PyImport_ImportModuleLevelObject
    PyImport_ImportModuleNoBlock PyImport_ReloadModule PyImport_ExecCodeModule PyImport_ExecCodeModuleEx
    PyImport_ExecCodeModuleObject PyImport_ExecCodeModuleWithPathnames PyImport_GetImporter PyImport_AddModuleRef`,
    CALLS,
  ],
  [
    `PyType_GenericAlloc PyType_GenericNew PyType_GetName PyType_GetQualName PyType_GetModuleByToken PyModule_Create
    PyModule_Create2 PyModule_New PyModule_NewObject PyModule_GetNameObject PyModule_GetFilenameObject
    PyDescr_NewClassMethod PyDescr_NewGetSet PyDescr_NewMember PyDescr_NewMethod PyDescr_NewWrapper PyWrapper_New
    PyClassMethod_New PyStaticMethod_New PyCFunction_New PyCFunction_NewEx PyCMethod_New PyMethod_New
    PyInstanceMethod_New PyFunction_New PyFunction_NewWithQualName PyCell_New`,
    MAKES,
  ],
  ["PyType_GetDict", { result: NEW }],
  ["PyImport_GetModule", { ...CALLS, error: "ambiguous-null" }],
  ["PyCell_Get", { result: NEW, error: "ambiguous-null" }],
  [
    `PyType_GetModule PyType_GetModuleByDef PyModule_GetDict PyMethod_Function PyMethod_Self PyInstanceMethod_Function
    PyFunction_GetCode PyFunction_GetGlobals _PyType_GetModuleByDef`,
    borrows(0, "null"),
  ],
  [
    `PyCFunction_GetSelf PyFunction_GetAnnotations PyFunction_GetClosure PyFunction_GetDefaults PyFunction_GetKwDefaults
    PyFunction_GetModule`,
    borrows(0, "ambiguous-null"),
  ],
  [
    `PyCFunction_GET_SELF PyCFunction_GET_CLASS PyMethod_GET_FUNCTION PyMethod_GET_SELF PyInstanceMethod_GET_FUNCTION
    PyFunction_GET_ANNOTATIONS PyFunction_GET_CLOSURE PyFunction_GET_CODE PyFunction_GET_DEFAULTS PyFunction_GET_GLOBALS
    PyFunction_GET_KW_DEFAULTS PyFunction_GET_MODULE PyCell_GET`,
    { ...borrows(0, "never"), ...PURE },
  ],
  ["PyCFunction_GET_FUNCTION PyCFunction_GET_FLAGS PyDescr_IsData PyModule_GetDef", PURE],
  ["_PyType_Lookup", borrows(0, "silent-null")],
  ["PyModuleDef_Init", borrows(undefined, "null")],
  ["PyImport_AddModule PyImport_AddModuleObject", { ...borrows(undefined, "null"), runsCode: true }],
  ["PyImport_GetModuleDict", borrows(undefined, "never")],
  ["PyState_FindModule", borrows(undefined, "silent-null")],
  [
    `PyType_Ready PyModule_AddFunctions PyModule_AddIntConstant PyModule_AddObjectRef PyModule_AddStringConstant
    PyModule_AddType PyModule_Exec PyModule_ExecDef PyModule_SetDocString PyState_AddModule PyState_RemoveModule
    PyCell_Set PyFunction_SetAnnotations PyFunction_SetClosure PyFunction_SetDefaults PyFunction_SetKwDefaults`,
    runsAndFails("minus-one"),
  ],
  ["PyModule_AddObject", { ...runsAndFails("minus-one"), stealsOnSuccess: [2] }],
  ["PyModule_Add", { ...runsAndFails("minus-one"), steals: [2] }],
  ["PyCell_SET", { steals: [1] }],
  ["PyType_GetBaseByToken", { error: "minus-one", ...writes(NEW, 2) }],
  [
    "PyType_Freeze PyCFunction_GetFlags PyUnstable_Module_SetGIL PyModule_GetStateSize PyModule_GetToken",
    fails("minus-one"),
  ],
  ["PyModule_GetName PyModule_GetFilename PyCFunction_GetFunction PyObject_GetItemData", fails("null")],
  ["PyModule_GetState PyType_GetModuleState PyType_GetSlot", fails("ambiguous-null")],
  ["PyType_Modified PyType_ClearCache _PyType_Name", {}],
];

export const CAPI_CORE: readonly Entry[] = [...REFERENCES, ...MEMORY, ...PROTOCOLS, ...TYPES_AND_MODULES];
