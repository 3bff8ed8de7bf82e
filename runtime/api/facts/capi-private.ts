// Private names that published extensions use. Those with a public twin stand beside it instead.
import { borrows, CALLS, type Entry, fails, lentBy, MAKES, NEW, PURE, RUNS_CODE, runsAndFails, writes } from "./entry";

export const CAPI_PRIVATE: readonly Entry[] = [
  [
    `_PyDictView_Intersect _PyDict_FromKeys _PyDict_Pop _PyDict_Pop_KnownHash _PyObject_CallMethodIdNoArgs
    _PyObject_CallMethodIdObjArgs _PyObject_CallMethodIdOneArg _PyObject_GenericGetAttrWithDict _PyStack_AsDict
    _PyGen_Send _PyList_Extend`,
    CALLS,
  ],
  ["_PyDictView_New _Py_BuildValue_SizeT _Py_VaBuildValue_SizeT", MAKES],
  ["_PyObject_LookupSpecial", { ...CALLS, error: "ambiguous-null" }],
  ["_PyObject_LookupAttrId", { ...runsAndFails("minus-one"), ...writes(NEW, 2) }],
  ["_PyDict_GetItemId", { ...borrows(0, "silent-null"), runsCode: true }],
  ["_PyDict_GetItemWithError", { ...borrows(0, "ambiguous-null"), runsCode: true }],
  ["_PyDict_LoadGlobal", { result: { kind: "unknown" }, ...runsAndFails("ambiguous-null") }],
  ["_PyEval_GetBuiltinId", CALLS],
  ["_PyDict_Next", writes(lentBy(0), 2, 3)],
  [
    `_PyDict_Contains _PyDict_ContainsId _PyDict_Contains_KnownHash _PyDict_DelItemId _PyDict_DelItemIf
    _PyDict_DelItem_KnownHash _PyDict_MergeEx _PyDict_SetItemId _PyObject_SetAttrId _PyObjectDict_SetItem _PyEval_SetProfile
    _PyGen_SetStopIterationValue`,
    runsAndFails("minus-one"),
  ],
  [
    `_PyFloat_Pack2 _PyUnicodeWriter_WriteSubstring _PyTime_GetMonotonicClockWithInfo _PyTime_GetPerfCounterWithInfo
    _PyTime_GetSystemClockWithInfo`,
    fails("minus-one"),
  ],
  ["_PyFloat_Unpack2", fails("ambiguous-minus-one")],
  ["_PyArg_UnpackStack", fails("zero")],
  ["_PyArg_UnpackKeywords", fails("null")],
  ["_PyArg_BadArgument", fails("always")],
  ["_Py_fopen_obj", runsAndFails("null")],
  ["_PyObject_HasAttrId", RUNS_CODE],
  ["_PyDict_GetItemHint", { ...runsAndFails("unknown"), ...writes(lentBy(0), 3) }],
  [
    `_PyDict_HasOnlyStringKeys _PyDict_MaybeUntrack _PyDict_DebugMallocStats _PyDict_SizeOf _PyUnicode_EQ _PyUnicode_Equal
    _Py_GetConfig _Py_SET_REFCNT`,
    {},
  ],
  ["_PyDict_HasSplitTable _PyDict_KeysSize _PyDebugAllocatorStats _Py_IsOwnedByCurrentThread", PURE],
];
