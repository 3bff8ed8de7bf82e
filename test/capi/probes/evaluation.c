#include "probe.h"
#include <pythread.h>
#include <frameobject.h>

static PyThread_type_lock done;
static int stage;
static void leave_early(void *unused) { stage = 1; PyThread_release_lock(done); PyThread_exit_thread(); stage = 2; }
#define ITEMS(i) &PyTuple_GET_ITEM(O(i), 0), (int)PyTuple_GET_SIZE(O(i))
#define NAME(type) (type).tp_name
_Py_IDENTIFIER(count);

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    CALL(NEW, PyEval_EvalCodeEx, O(0), O(1), NULL, ITEMS(2), ITEMS(3) / 2, ITEMS(4), O(5), O(6))
    CALL(LENT, PyEval_GetLocals) CALL(INT, PyRun_SimpleString, S(0)) CALL(INT, PyRun_SimpleStringFlags, S(0), NULL)
    CALL(NEW, Py_CompileStringFlags, S(0), "<text>", Py_eval_input, NULL) CALL(NEW, Py_CompileStringObject, S(0), O(1), Py_eval_input, NULL, -1)
    CALL(NEW, PyImport_ExecCodeModuleEx, S(0), O(1), S(2)) CALL(NEW, PyImport_ExecCodeModuleWithPathnames, S(0), O(1), S(2), S(3))
    CALL(NEW, PyImport_ExecCodeModuleObject, O(0), O(1), O(2), O(3)) NEW1(PyImport_ReloadModule)
    NEW2(PyFunction_New) CALL(NEW, PyFunction_NewWithQualName, O(0), O(1), O(2)) CALL(LENT, PyFunction_GetAnnotations, O(0))
    INT2(PyFunction_SetDefaults) INT2(PyFunction_SetKwDefaults) INT2(PyFunction_SetAnnotations)
    NEW1(PyCell_New) NEW1(PyCell_Get) INT2(PyCell_Set) CALL(LENT, PyCell_GET, O(0)) NEW2(PyWrapper_New)
    CALL(NEW, PyFile_FromFd, N(0), NULL, S(1), -1, S(2), NULL, NULL, N(3))
    CALL(NEW, PyLong_GetInfo) CALL(NEW, PyThread_GetInfo) CALL(LENT, PySys_GetXOptions) CALL(TEXT, Py_GETENV, "NO_SUCH_VARIABLE")
    CALL(INT, PyTraceMalloc_Track, 1, 2, 3) CALL(INT, PyTraceMalloc_Untrack, 1, 2)
    CALL(INT, PyThread_set_stacksize, N(0)) CALL(INT, PyThread_get_stacksize)
    WHEN(PyThread_exit_thread) {
        done = PyThread_allocate_lock();
        PyThread_acquire_lock(done, WAIT_LOCK);
        PyThread_start_new_thread(leave_early, NULL);
        PyThread_acquire_lock(done, WAIT_LOCK);
        PyThread_acquire_lock_timed(done, 20000, 0);
        return AS_INT(stage);
    }

    CALL(NEW, PyErr_ProgramText, S(0), N(1)) CALL(NEW, PyErr_ProgramTextObject, O(0), N(1))
#define LOCATE(f, ...) WHEN(f) { PyErr_SetString(O(0), "wrong"); return AS_VOID(f(__VA_ARGS__)); }
    LOCATE(PyErr_SyntaxLocation, S(1), N(2)) LOCATE(PyErr_SyntaxLocationEx, S(1), N(2), N(3))
    LOCATE(PyErr_SyntaxLocationObject, O(1), N(2), N(3)) LOCATE(PyErr_RangedSyntaxLocationObject, O(1), N(2), N(3), N(4), N(5))
    CALL(INT, PyErr_WarnExplicitObject, O(0), O(1), O(2), 7, NULL, NULL) CALL(INT, PyErr_WarnExplicitFormat, O(0), "f.py", 7, NULL, NULL, "%d%%", 5)

    CALL(NEW, PyODict_New) CALL(INT, PyODict_SetItem, O(0), O(1), O(2)) INT2(PyODict_DelItem) IS(PyODict_Check) IS(PyODict_CheckExact)
    CALL(NEW, _PyDict_Pop, O(0), O(1), O(2)) NEW1(PyUnicode_BuildEncodingMap) CALL(NEW, _PyObject_GetAttrId, O(0), &PyId_count)
    CALL(NEW, _PyObject_CallMethodId, O(0), &PyId_count, "i", 1) NEW2(PyUnicode_AsCharmapString)
    WHEN(types) BUILD("ssssssss", NAME(PyDictIterValue_Type), NAME(PyDictIterItem_Type), NAME(PyDictRevIterKey_Type), NAME(PyDictRevIterValue_Type),
        NAME(PyDictRevIterItem_Type), NAME(PySetIter_Type), NAME(PyInstanceMethod_Type), NAME(PyDictIterKey_Type));
    WHEN(PyUnicode_CHECK_INTERNED) {
        PyObject *string = PyUnicode_FromString("not yet interned");
        int before = PyUnicode_CHECK_INTERNED(string);
#if BEFORE(12)
        PyUnicode_InternImmortal(&string);
#else
        PyUnicode_InternInPlace(&string);
#endif
        BUILD("iiN", before, !!PyUnicode_CHECK_INTERNED(string), string);
    }
#if SINCE(11)
    CALL(NEW, PyCode_GetVarnames, (PyCodeObject *)O(0)) CALL(NEW, PyCode_GetCellvars, (PyCodeObject *)O(0)) CALL(NEW, PyCode_GetFreevars, (PyCodeObject *)O(0))
    WHEN(PyFrame_GetBuiltins) { PyObject *found = PyFrame_GetBuiltins(PyEval_GetFrame()); Py_DECREF(found); return AS_BOOL(found == PyEval_GetBuiltins()); }
#else
#define ADJUST(f, ...) WHEN(f) { errno = N(0); f(__VA_ARGS__); int after = errno; return AS_INT(after); }
    double x = PyTuple_GET_SIZE(args) == 3 && PyFloat_Check(ARG(1)) ? D(1) : 0;
    ADJUST(Py_ADJUST_ERANGE1, x) ADJUST(Py_ADJUST_ERANGE2, 1.0, x) ADJUST(Py_SET_ERRNO_ON_MATH_ERROR, x) ADJUST(Py_SET_ERANGE_IF_OVERFLOW, x)
    WHEN(Py_OVERFLOWED) { errno = N(0); int overflowed = Py_OVERFLOWED(x); return AS_INT(overflowed); }
#endif
#if BEFORE(12)
    CALL(INT, _PyObject_SetAttrId, O(0), &PyId_count, O(1)) WITH_OUT(_PyObject_LookupAttrId, O(0), &PyId_count)
    CALL(NEW, _PyObject_CallMethodIdObjArgs, O(0), &PyId_count, Py_True, NULL) CALL(NEW, _PyObject_CallMethodIdNoArgs, O(0), &PyId_count)
    CALL(NEW, _PyObject_CallMethodIdOneArg, O(0), &PyId_count, Py_True) CALL(LENT, _PyDict_GetItemIdWithError, O(0), &PyId_count)
    CALL(INT, _PyDict_SetItemId, O(0), &PyId_count, Py_True) CALL(INT, _PyDict_DelItemId, O(0), &PyId_count) CALL(INT, _PyDict_ContainsId, O(0), &PyId_count)
    WHEN(Py_UNICODE) {
        Py_ssize_t size = -1;
        Py_UNICODE *data = PyUnicode_AsUnicodeAndSize(O(0), &size);
        if (!data) return AS_NEW(NULL);
        int same = data == PyUnicode_AsUnicode(O(0)) && data == PyUnicode_AS_UNICODE(O(0)) && (const char *)data == PyUnicode_AS_DATA(O(0));
        BUILD("Ninni", PyUnicode_FromUnicode(data, size), same, PyUnicode_GET_SIZE(O(0)), PyUnicode_GET_DATA_SIZE(O(0)), data[size]);
    }
#endif
#if SINCE(14)
    WHEN(PyTime_Time) { PyTime_t first, second; PyTime_Time(&first); PyTime_TimeRaw(&second); return AS_BOOL(first > 1600000000LL * 1000000000 && second >= first); }
    WHEN(PyUnstable_TryIncRef) { PyUnstable_EnableTryIncRef(O(0)); return AS_NEW(PyUnstable_TryIncRef(O(0)) ? O(0) : NULL); }
#endif
    Py_RETURN_NONE;
}
