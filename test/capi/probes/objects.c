#include "probe.h"

static int recurse(int depth)
{
    if (Py_EnterRecursiveCall(" in a test")) return -1;
    int status = depth == 0 ? 0 : recurse(depth - 1);
    Py_LeaveRecursiveCall();
    return status;
}

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    PyObject **vector = &ARG(1);
    IS(PyAnySet_Check) IS(PyAnySet_CheckExact) IS(PyByteArray_Check) IS(PyByteArray_CheckExact) IS(PyBytes_Check) IS(PyBytes_CheckExact)
    IS(PyCFunction_Check) IS(PyCFunction_CheckExact) IS(PyComplex_Check) IS(PyComplex_CheckExact) IS(PyDict_Check) IS(PyDict_CheckExact)
    IS(PyFloat_Check) IS(PyFloat_CheckExact) IS(PyFrozenSet_Check) IS(PyFrozenSet_CheckExact) IS(PyList_Check) IS(PyList_CheckExact)
    IS(PyLong_Check) IS(PyLong_CheckExact) IS(PyModule_Check) IS(PyModule_CheckExact) IS(PySet_Check) IS(PyTuple_Check)
    IS(PyTuple_CheckExact) IS(PyType_Check) IS(PyType_CheckExact) IS(PyUnicode_Check) IS(PyUnicode_CheckExact) IS(PyBool_Check)
    IS(PyCallIter_Check) IS(PyCapsule_CheckExact) IS(PyDictItems_Check) IS(PyDictKeys_Check) IS(PyDictValues_Check)
    IS(PyDictViewSet_Check) IS(PyMemoryView_Check) IS(PyMethod_Check) IS(PyRange_Check) IS(PySeqIter_Check) IS(PySlice_Check)
    IS(PyWeakref_Check) IS(PyWeakref_CheckProxy) IS(PyWeakref_CheckRef) IS(PyWeakref_CheckRefExact) IS(PyExceptionClass_Check)
    IS(PyExceptionInstance_Check) IS(PyContextVar_CheckExact) IS(PyAsyncGen_CheckExact) IS(PyCell_Check) IS(PyCode_Check)
    IS(PyCoro_CheckExact) IS(PyFunction_Check) IS(PyGen_Check) IS(PyGen_CheckExact) IS(PyInstanceMethod_Check) IS(PyTraceBack_Check)
    IS(PyIndex_Check) IS(PyIter_Check) IS(PyObject_CheckBuffer) IS(PySequence_Check) IS(PyCallable_Check) IS(PyMapping_Check)
    IS(PyNumber_Check) IS(PyObject_IS_GC) IS(PyDescr_IsData)
#if SINCE(10)
    IS(PySet_CheckExact) IS(PyAIter_Check) IS(Py_IsNone) IS(Py_IsTrue) IS(Py_IsFalse) INT2(Py_Is) NEW1(Py_NewRef) NEW1(Py_XNewRef)
    NEW1(PyObject_GetAIter) WITH_OUT(PyIter_Send, O(0), O(1))
#endif
#if SINCE(11)
    IS(PyFrame_Check)
#endif

    NEW2(PyObject_GetAttr) INT2(PyObject_HasAttr) INT2(PyObject_DelAttr) CALL(INT, PyObject_SetAttr, O(0), O(1), O(2))
    CALL(NEW, PyObject_GetAttrString, O(0), S(1)) CALL(INT, PyObject_HasAttrString, O(0), S(1)) CALL(INT, PyObject_DelAttrString, O(0), S(1))
    CALL(INT, PyObject_SetAttrString, O(0), S(1), O(2)) NEW2(PyObject_GenericGetAttr) CALL(INT, PyObject_GenericSetAttr, O(0), O(1), O(2))
    CALL(NEW, PyObject_GenericGetDict, O(0), NULL) CALL(INT, PyObject_GenericSetDict, O(0), O(1), NULL) CALL(BOOL, _PyObject_GetDictPtr, O(0))
    NEW1(PyObject_Dir) NEW1(PyObject_Type) INT2(PyObject_IsInstance) INT2(PyObject_IsSubclass) NEW1(PyObject_Repr) NEW1(PyObject_Str)
    NEW1(PyObject_ASCII) NEW1(PyObject_Bytes) NEW2(PyObject_Format) INT1(PyObject_IsTrue) INT1(PyObject_Not) INT1(PyObject_Hash)
    CALL(NEW, PyObject_RichCompare, O(0), O(1), N(2)) CALL(INT, PyObject_RichCompareBool, O(0), O(1), N(2)) INT1(PyObject_HashNotImplemented)
    INT1(PyObject_Size) CALL(INT, PyObject_LengthHint, O(0), 9) NEW2(PyObject_GetItem) INT2(PyObject_DelItem)
    CALL(INT, PyObject_SetItem, O(0), O(1), O(2)) CALL(INT, PyObject_DelItemString, O(0), S(1)) INT1(PyObject_AsFileDescriptor)
    NEW1(PyObject_GetIter) NEW1(PyObject_SelfIter) NEW1(PyIter_Next) NEW1(PySeqIter_New) NEW2(PyCallIter_New)
    CALL(INT, _Py_HashPointer, (void *)N(0)) CALL(INT, recurse, N(0))
    WHEN(Py_ReprEnter) { int first = Py_ReprEnter(O(0)), again = Py_ReprEnter(O(0)); Py_ReprLeave(O(0)); BUILD("ii", first, again); }
#if BEFORE(13)
    WITH_OUT(_PyObject_LookupAttr, O(0), O(1))
#else
    WITH_OUT(PyObject_GetOptionalAttr, O(0), O(1)) WITH_OUT(PyObject_GetOptionalAttrString, O(0), S(1))
    INT2(PyObject_HasAttrWithError) CALL(INT, PyObject_HasAttrStringWithError, O(0), S(1)) CALL(INT, Py_HashPointer, (void *)N(0))
    CALL(NEW, Py_GetConstant, N(0)) CALL(LENT, Py_GetConstantBorrowed, N(0))
    WHEN(PyObject_GenericHash) return AS_BOOL(PyObject_GenericHash(O(0)) == PyObject_Hash(O(0)));
#endif
#if SINCE(14)
    WITH_OUT(PyIter_NextItem, O(0)) IS(PyUnstable_IsImmortal) IS(PyUnstable_Object_IsUniquelyReferenced)
    WHEN(Py_HashBuffer) return AS_BOOL(Py_HashBuffer(DATA(0)) == PyObject_Hash(O(0)));
#endif
#if SINCE(10)
    CALL(INT, _Py_HashDouble, NULL, D(0))
#endif
#if BEFORE(13)
    WHEN(_Py_HashBytes) return AS_BOOL(_Py_HashBytes(DATA(0)) == PyObject_Hash(O(0)));
#else
    IS(_Py_IsImmortal)
#endif
    WHEN(references) {
        PyObject *object = O(0), *slot = NULL;
        Py_ssize_t start = Py_REFCNT(object);
        Py_IncRef(object); Py_IncRef(NULL); Py_INCREF(object);
        Py_XSETREF(slot, object);
        Py_SETREF(slot, owned(object));
        Py_ssize_t most = Py_REFCNT(object) - start;
        Py_CLEAR(slot); Py_CLEAR(slot); Py_DecRef(NULL);
        Py_SET_REFCNT(object, Py_REFCNT(object) + 1);
        Py_DecRef(object); Py_DECREF(object);
        BUILD("nnii", most, Py_REFCNT(object) - start, slot == NULL, Py_IS_TYPE(object, Py_TYPE(object)));
    }

    CALL(NEW, PyObject_Call, O(0), O(1), O(2)) NEW2(PyObject_CallObject) NEW1(PyObject_CallNoArgs) NEW2(PyObject_CallOneArg)
    CALL(NEW, PyObject_CallFunction, O(0), S(1), O(2), O(2)) CALL(NEW, PyObject_CallFunctionObjArgs, O(0), O(1), O(2), NULL)
    CALL(NEW, PyObject_CallMethod, O(0), S(1), S(2), O(3)) CALL(NEW, PyObject_CallMethodObjArgs, O(0), O(1), O(2), NULL)
    NEW2(PyObject_CallMethodNoArgs) CALL(NEW, PyObject_CallMethodOneArg, O(0), O(1), O(2)) CALL(NEW, PyVectorcall_Call, O(0), O(1), O(2))
    CALL(NEW, PyObject_Vectorcall, O(0), vector + 1, 1 | PY_VECTORCALL_ARGUMENTS_OFFSET, O(1))
    CALL(NEW, PyObject_VectorcallDict, O(0), vector + 1, 2, O(1)) CALL(NEW, PyObject_VectorcallMethod, O(0), vector, 2, NULL)
    CALL(INT, PyVectorcall_NARGS, 3 | PY_VECTORCALL_ARGUMENTS_OFFSET) CALL(BOOL, PyVectorcall_Function, O(0))
#if BEFORE(13)
    CALL(NEW, PyEval_CallObjectWithKeywords, O(0), O(1), O(2)) CALL(NEW, PyEval_CallFunction, O(0), S(1), O(2), O(2))
    CALL(NEW, PyEval_CallMethod, O(0), S(1), S(2), O(3)) CALL(NEW, _PyObject_FastCall, O(0), vector, 2) CALL(NEW, PyCFunction_Call, O(0), O(1), O(2))
#endif
    WHEN(call_while_failing) { PyErr_SetNone(PyExc_KeyError); return AS_NEW(PyObject_CallNoArgs(O(0))); }
    NEW1(PyInstanceMethod_New) CALL(LENT, PyInstanceMethod_Function, O(0)) CALL(LENT, PyInstanceMethod_GET_FUNCTION, O(0))
    CALL(TEXT, PyEval_GetFuncName, O(0)) CALL(TEXT, PyEval_GetFuncDesc, O(0))
    WHEN(PyObject_Print) { int status = PyObject_Print(O(0), stdout, N(1)); fflush(stdout); return AS_INT(status); }
    NEW2(PyMethod_New) NEW1(PyClassMethod_New) NEW1(PyStaticMethod_New)
#define LENT1(f) CALL(LENT, f, O(0))
    LENT1(PyMethod_Function) LENT1(PyMethod_Self) LENT1(PyMethod_GET_FUNCTION) LENT1(PyMethod_GET_SELF)
    LENT1(PyFunction_GetModule) LENT1(PyFunction_GetDefaults) LENT1(PyFunction_GetKwDefaults) LENT1(PyFunction_GetClosure)
    LENT1(PyFunction_GET_MODULE) LENT1(PyFunction_GET_DEFAULTS) LENT1(PyFunction_GET_KW_DEFAULTS) LENT1(PyFunction_GET_CLOSURE)
    WHEN(function_parts) BUILD("OOOO", PyFunction_GetCode(O(0)), PyFunction_GET_CODE(O(0)), PyFunction_GetGlobals(O(0)), PyFunction_GET_GLOBALS(O(0)));

    NEW2(PyWeakref_NewRef) NEW2(PyWeakref_NewProxy) CALL(VOID, PyObject_ClearWeakRefs, O(0))
#if BEFORE(15)
    LENT1(PyWeakref_GetObject) LENT1(PyWeakref_GET_OBJECT)
#endif
#if SINCE(13)
    WITH_OUT(PyWeakref_GetRef, O(0))
#endif
#if SINCE(14)
    INT1(PyWeakref_IsDead)
#endif
    CALL(NEW, PyContextVar_New, S(0), O(1)) WITH_OUT(PyContextVar_Get, O(0), O(1)) NEW2(PyContextVar_Set) INT2(PyContextVar_Reset)
    CALL(NEW, PyCapsule_New, (void *)N(0), N(1) ? "m.thing" : NULL, NULL) CALL(INT, PyCapsule_IsValid, O(0), S(1))
    CALL(BOOL, PyCapsule_GetPointer, O(0), S(1)) CALL(TEXT, PyCapsule_GetName, O(0)) CALL(BOOL, PyCapsule_GetContext, O(0))
    CALL(BOOL, PyCapsule_GetDestructor, O(0)) CALL(INT, PyCapsule_SetPointer, O(0), (void *)N(1)) CALL(INT, PyCapsule_SetName, O(0), "m.other")
    CALL(INT, PyCapsule_SetContext, O(0), module) CALL(INT, PyCapsule_SetDestructor, O(0), NULL) CALL(BOOL, PyCapsule_Import, S(0), 0)
    Py_RETURN_NONE;
}
