// Calls that fail for less than any reason. Allocators, and calls that cannot fail, need no entry.
import type { Entry } from "./entry";

export const FAILURES: readonly Entry[] = [
  [
    `PyLong_FromInt32 PyLong_FromInt64 PyLong_FromLong PyLong_FromLongLong PyLong_FromNativeBytes PyLong_FromSize_t
    PyLong_FromSsize_t PyLong_FromUInt32 PyLong_FromUInt64 PyLong_FromUnsignedLong PyLong_FromUnsignedLongLong
    PyLong_FromUnsignedNativeBytes PyLong_FromVoidPtr PyLong_GetInfo PyLongWriter_Create PyLongWriter_Finish
    _PyLong_FromByteArray _PyLong_New _PyLong_Copy PyFloat_FromDouble PyFloat_GetInfo PyComplex_FromCComplex
    PyComplex_FromDoubles
    PyBytes_FromFormat PyBytes_FromFormatV PyBytes_FromString PyBytes_FromStringAndSize PyBytesWriter_Create
    PyBytesWriter_Finish PyBytesWriter_FinishWithPointer PyBytesWriter_FinishWithSize PyBytesWriter_Grow
    PyBytesWriter_Resize PyBytesWriter_WriteBytes _PyBytes_Resize _PyTuple_Resize PyUnicode_Resize
    PyByteArray_FromStringAndSize PyMemoryView_FromBuffer PyMemoryView_FromMemory
    PyUnicode_FromString PyUnicode_FromStringAndSize PyUnicode_InternFromString PyUnicode_FromKindAndData
    PyUnicode_FromWideChar PyUnicode_FromFormat PyUnicode_FromFormatV PyUnicode_New PyUnicode_DecodeLatin1
    PyUnicode_DecodeFSDefault PyUnicode_DecodeFSDefaultAndSize PyUnicode_READY _PyUnicode_Ready _PyUnicode_FromId
    PyUnicodeWriter_Create PyUnicodeWriter_Finish _PyUnicodeWriter_Finish _PyUnicodeWriter_Prepare
    _PyUnicodeWriter_WriteChar _PyUnicodeWriter_WriteStr _PyUnicodeWriter_WriteASCIIString
    PyTuple_New PyTuple_Pack PyTuple_FromArray PyList_New PyDict_New PyODict_New _PyDict_NewPresized PySlice_New
    PyStructSequence_New PyCell_New PyCapsule_New PyContext_New PyContext_CopyCurrent PyContextVar_New
    Py_BuildValue Py_VaBuildValue _Py_BuildValue_SizeT _Py_VaBuildValue_SizeT Py_GetConstant Py_GetConstantBorrowed
    PyObject_Init PyObject_InitVar PyObject_Type PyType_GenericAlloc PyType_GenericNew PyType_GetName PyType_GetQualName
    PySeqIter_New PyCallIter_New PyClassMethod_New PyStaticMethod_New PyInstanceMethod_New PyMethod_New PyCFunction_New
    PyCFunction_NewEx PyCMethod_New PyDescr_NewClassMethod PyDescr_NewGetSet PyDescr_NewMember PyDescr_NewMethod
    PyModule_Create PyModule_Create2 PyModule_New PyModule_NewObject PyModuleDef_Init PyImport_AddModule
    PyImport_AddModuleRef PyErr_NewException PyErr_NewExceptionWithDoc PyCode_NewEmpty PyFrame_New PyThread_allocate_lock
    PyThread_tss_alloc Py_ReprEnter PyTraceBack_Here
    HPy_New _HPy_New HPy_Type HPy_BuildValue HPyType_GenericNew HPyBytes_FromString HPyBytes_FromStringAndSize
    HPyCapsule_New HPyContextVar_New HPyDict_New HPyFloat_FromDouble HPyList_New HPyLong_FromInt32_t HPyLong_FromInt64_t
    HPyLong_FromLong HPyLong_FromLongLong HPyLong_FromSize_t HPyLong_FromSsize_t HPyLong_FromUInt32_t
    HPyLong_FromUInt64_t HPyLong_FromUnsignedLong HPyLong_FromUnsignedLongLong HPyStructSequence_New HPyTuple_FromArray
    HPyTuple_Pack HPyUnicode_FromString HPyUnicode_FromWideChar HPyUnicode_FromFormat HPyUnicode_FromFormatV
    HPyUnicode_DecodeLatin1 HPyUnicode_DecodeFSDefault HPyUnicode_DecodeFSDefaultAndSize HPyListBuilder_Build
    HPyTupleBuilder_Build HPyTracker_Add HPyErr_NewException HPyErr_NewExceptionWithDoc`,
    { failsOn: "memory" },
  ],
  [
    `PyTuple_GetItem PyTuple_GetSlice PyTuple_SetItem PyTuple_Size PyList_Append PyList_AsTuple PyList_Clear
    PyList_GetItem PyList_GetItemRef PyList_GetSlice PyList_Insert PyList_Reverse PyList_SetItem PyList_Size
    PyDict_Copy PyDict_Items PyDict_Keys PyDict_Values PyDict_Size PyDict_SetItemString PyDict_ContainsString
    PyDict_GetItemStringRef PyDict_PopString PyDictProxy_New PySet_Clear PySet_Size PyCapsule_GetContext
    PyCapsule_GetDestructor PyCapsule_GetName
    PyFloat_AsDouble PyComplex_AsCComplex PyComplex_ImagAsDouble PyComplex_RealAsDouble PyLong_AsLongAndOverflow
    PyLong_AsLongLongAndOverflow PyLong_AsUnsignedLongMask PyLong_AsUnsignedLongLongMask PyLong_GetSign
    PyLong_IsNegative PyLong_IsPositive PyLong_IsZero
    PyBytes_AsString PyBytes_Size PyUnicode_GetLength PyUnicode_ReadChar PyUnicode_Concat PyUnicode_Substring
    PyUnicode_Compare PyUnicode_Contains PyUnicode_Count PyUnicode_Equal PyUnicode_Find PyUnicode_FindChar
    PyUnicode_FromObject PyUnicode_Replace PyUnicode_Splitlines PyUnicode_Tailmatch PyUnicode_AsUCS4Copy
    PyCell_Get PyCell_Set PyMethod_Function PyMethod_Self PyInstanceMethod_Function PyFunction_GetCode
    PyFunction_GetGlobals PyCFunction_GetFlags PyCFunction_GetFunction PyWeakref_GetObject PyWeakref_GetRef
    PyModule_Add PyModule_AddIntConstant PyModule_AddObject PyModule_AddObjectRef PyModule_AddStringConstant
    PyModule_AddType PyModule_GetDict PyModule_GetState PyType_GetModule PyType_GetModuleState PyType_GetModuleByDef
    HPyList_Append HPyDict_Copy HPyDict_Keys HPyFloat_AsDouble HPyBytes_AsString HPyBytes_Size HPyUnicode_ReadChar
    HPyUnicode_Substring HPyLong_AsUInt32_tMask HPyLong_AsUInt64_tMask HPyLong_AsUnsignedLongMask
    HPyLong_AsUnsignedLongLongMask`,
    { failsOn: "type" },
  ],
];
