// What calls do to the objects that hold other objects and memory.
import type { Entry } from "./entry";

export const KEEPING: readonly Entry[] = [
  [
    `PyCell_New PyClassMethod_New PyStaticMethod_New PyInstanceMethod_New PyDictProxy_New PySeqIter_New
    PyMemoryView_FromObject PyPickleBuffer_FromObject PyObject_GetBuffer PyErr_SetHandledException
    PyObject_GetIter PyObject_SelfIter PyModule_NewObject PyMemoryView_GetContiguous PyCodec_Register
    PyTimeZone_FromOffset PyType_FromModuleAndSpec`,
    { retains: [0] },
  ],
  [
    `PyList_Append PySet_Add PyCell_Set PyContextVar_New PyContextVar_Set PyCFunction_New PyException_SetArgs
    PyException_SetTraceback PyFunction_SetAnnotations PyFunction_SetClosure PyFunction_SetDefaults
    PyFunction_SetKwDefaults PyModule_AddType PyObject_GenericSetDict PySys_SetObject PyWeakref_NewProxy PyWeakref_NewRef
    PyBuffer_FillInfo PyErr_SetObject PyEval_SetProfile PyEval_SetTrace PyErr_NewException PyType_FromSpecWithBases
    PyCodec_RegisterError`,
    { retains: [1] },
  ],
  [
    `PyList_Insert PySequence_SetItem PyDict_SetItemString PyMapping_SetItemString PyObject_SetAttr PyObject_SetAttrString
    PyObject_GenericSetAttr PyModule_AddObjectRef _PyDict_SetItemId HPyList_Append HPyGlobal_Store HPyContextVar_New
    HPyContextVar_Set HPyErr_SetObject`,
    { retains: [2] },
  ],
  [
    "HPy_SetAttr HPy_SetAttr_s HPy_SetItem_i HPy_SetItem_s HPyField_Store HPyListBuilder_Set HPyTupleBuilder_Set",
    { retains: [3] },
  ],
  ["PyMethod_New PyCallIter_New PyFunction_New PyFunction_NewWithQualName Py_GenericAlias", { retains: [0, 1] }],
  [
    `PyDict_SetItem PyDict_SetDefault PyDict_SetDefaultRef PyODict_SetItem PyObject_SetItem _PyDict_SetItem_KnownHash
    PyCFunction_NewEx PyCMethod_New`,
    { retains: [1, 2] },
  ],
  ["HPy_SetItem", { retains: [2, 3] }],
  ["PyFrame_New", { retains: [1, 2, 3] }],
  ["PySlice_New", { retains: [0, 1, 2] }],
  ["PyTuple_Pack", { packsFrom: 1 }],
  ["HPyTuple_Pack", { packsFrom: 2 }],
];

export const SHARING: readonly Entry[] = [
  [
    `PyImport_Import PyImport_ImportModule PyImport_ImportModuleLevel PyImport_ImportModuleLevelObject
    PyImport_ImportModuleNoBlock PyImport_ImportModuleAttr PyImport_ImportModuleAttrString PyImport_GetModule
    PyImport_AddModuleRef PyImport_ReloadModule PyObject_Type PyBool_FromLong PyUnicode_InternFromString Py_GetConstant
    PyDict_GetItemRef PyDict_GetItemStringRef PyDict_SetDefaultRef PyList_GetItemRef PyCell_Get PyWeakref_GetRef
    PyType_FromMetaclass PyType_FromModuleAndSpec PyType_FromSlots PyType_FromSpec PyType_FromSpecWithBases
    PyType_GetBaseByToken PyType_GetDict PyType_GetModuleByToken PyErr_NewException PyErr_NewExceptionWithDoc
    PyStructSequence_NewType PyObject_GenericGetDict PyModule_GetNameObject PyModule_GetFilenameObject
    PyException_GetArgs PyException_GetCause PyException_GetContext PyException_GetTraceback PyErr_GetHandledException
    PyFrame_GetBack PyFrame_GetBuiltins PyFrame_GetCode PyFrame_GetGlobals PyThreadState_GetFrame PyGen_GetCode
    PyEval_GetFrameBuiltins PyEval_GetFrameGlobals PySys_GetAttr PySys_GetAttrString
    HPyImport_ImportModule HPy_Type HPyBool_FromBool HPyBool_FromLong HPyField_Load HPyGlobal_Load HPyType_FromSpec
    HPyErr_NewException HPyErr_NewExceptionWithDoc HPyStructSequence_NewType
    PyFrame_GetLocals`,
    { resultKept: true },
  ],
];

export const CHANGING: readonly Entry[] = [
  [
    `PyList_SetItem PyList_Clear PyTuple_SetItem PyDict_SetItem PyDict_SetItemString PyDict_DelItem PyDict_DelItemString
    PyDict_Clear PyDict_Merge PyDict_MergeFromSeq2 PyDict_Update PyDict_Pop PyDict_PopString PyODict_SetItem
    PyODict_DelItem PySet_Clear PySet_Discard PySet_Pop PyCell_Set PyObject_SetItem PyObject_DelItem
    PyObject_DelItemString PyObject_DelAttr PyObject_DelAttrString PyMapping_SetItemString PySequence_DelItem
    PySequence_DelSlice PySequence_InPlaceRepeat _PyDict_SetItem_KnownHash _PyDict_SetItemId _PyDict_DelItemId
    _PyDict_DelItemIf _PyDict_DelItem_KnownHash _PyDict_MergeEx _PyDict_Pop _PyDict_Pop_KnownHash`,
    { changes: [0] },
  ],
  [
    "PyObject_SetAttr PyObject_SetAttrString PyObject_GenericSetAttr PySequence_SetItem _PyObject_SetAttrId",
    { changes: [0], deletesOnNull: [2] },
  ],
  ["PyList_SetSlice PySequence_SetSlice", { changes: [0], deletesOnNull: [3] }],
  ["PySys_SetObject", { deletesOnNull: [1] }],
  [
    "HPy_SetItem HPy_SetItem_i HPy_SetItem_s HPy_DelItem HPy_DelItem_i HPy_DelItem_s HPy_DelAttr HPy_DelAttr_s",
    { changes: [1] },
  ],
  ["HPy_SetAttr HPy_SetAttr_s", { changes: [1], deletesOnNull: [3] }],
];

export const BUFFERS: readonly Entry[] = [
  [
    `PyUnicode_AsUTF8 PyUnicode_AsUTF8AndSize PyUnicode_DATA PyUnicode_AsUnicode PyUnicode_AsUnicodeAndSize
    PyUnicode_AS_UNICODE PyUnicode_AS_DATA PyBytes_AsString PyBytes_AS_STRING PyByteArray_AsString PyByteArray_AS_STRING
    PySequence_Fast_ITEMS _PyList_ITEMS PyMemoryView_GET_BUFFER PyObject_GetTypeData PyObject_GetItemData`,
    { pointsInto: 0 },
  ],
  ["HPyUnicode_AsUTF8AndSize HPyBytes_AsString HPyBytes_AS_STRING HPyType_GetName", { pointsInto: 1 }],
];
