#include "probe.h"
#include <frameobject.h>

static PyObject *raise_with(PyObject *type, const char *format, ...) { va_list list; va_start(list, format); PyErr_FormatV(type, format, list); va_end(list); return NULL; }

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    PyObject *type, *value, *traceback;
    Py_ssize_t size = -7;
    errno = ENOENT;
    CALL(VOID, PyErr_SetString, O(0), S(1)) CALL(VOID, PyErr_SetObject, O(0), O(1)) CALL(VOID, PyErr_SetNone, O(0))
    CALL(NEW, PyErr_Format, O(0), "%s %R", "got", O(1)) CALL(NEW, raise_with, O(0), "%d", 4) CALL(NEW, PyErr_NoMemory) CALL(INT, PyErr_BadArgument)
    CALL(VOID, PyErr_BadInternalCall) NEW1(PyErr_SetFromErrno) CALL(NEW, PyErr_SetFromErrnoWithFilename, O(0), S(1))
    NEW2(PyErr_SetFromErrnoWithFilenameObject) CALL(NEW, PyErr_SetFromErrnoWithFilenameObjects, O(0), O(1), O(2))
    CALL(NEW, PyErr_SetImportError, O(0), O(1), O(2)) CALL(NEW, PyErr_SetImportErrorSubclass, O(0), O(1), NULL, NULL)
    INT2(PyErr_GivenExceptionMatches) CALL(LENT, PyErr_Occurred) CALL(INT, PyErr_CheckSignals)
    WHEN(PyErr_ExceptionMatches) { PyErr_SetNone(PyExc_KeyError); int matches = PyErr_ExceptionMatches(O(0)); PyErr_Clear(); return AS_INT(matches); }
    CALL(VOID, PyErr_Restore, OWN(0), OWN(1), NULL)
    WHEN(PyErr_GetExcInfo) { PyErr_GetExcInfo(&type, &value, &traceback); Py_XDECREF(traceback); BUILD("NN", type ? type : owned(Py_None), value ? value : owned(Py_None)); }
    WHEN(PyErr_SetExcInfo) {
        PyErr_GetExcInfo(&type, &value, &traceback);
        PyErr_SetExcInfo(owned(PyExceptionInstance_Class(O(0))), OWN(0), NULL);
        PyObject *seen = PyObject_CallNoArgs(O(1));
        PyErr_SetExcInfo(type, value, traceback);
        return AS_NEW(seen);
    }
#if SINCE(11)
    WHEN(PyErr_SetHandledException) { PyErr_SetHandledException(O(0)); value = PyErr_GetHandledException(); PyErr_SetHandledException(NULL); return AS_NEW(value); }
#endif
#if SINCE(12)
    WHEN(PyErr_SetRaisedException) { PyErr_SetRaisedException(OWN(0)); return AS_NEW(PyErr_GetRaisedException()); }
    WHEN(chain) { PyErr_SetNone(PyExc_KeyError); return AS_VOID(_PyErr_ChainExceptions1(OWN(0))); }
    NEW1(PyException_GetArgs) CALL(VOID, PyException_SetArgs, O(0), O(1)) CALL(VOID, PyErr_DisplayException, O(0))
#else
    WHEN(chain) { PyErr_SetNone(PyExc_KeyError); return AS_VOID(_PyErr_ChainExceptions(owned((PyObject *)Py_TYPE(O(0))), OWN(0), NULL)); }
#endif
#if BEFORE(13)
    WHEN(_PyErr_FormatFromCause) { PyErr_SetNone(PyExc_KeyError); return AS_NEW(_PyErr_FormatFromCause(PyExc_ValueError, "%d", 1)); }
    CALL(VOID, _PyErr_SetKeyError, O(0))
    WHEN(unraisable_message) { PyErr_SetNone(PyExc_KeyError); return AS_VOID(_PyErr_WriteUnraisableMsg("in a test", NULL)); }
#else
    WHEN(unraisable_message) { PyErr_SetNone(PyExc_KeyError); return AS_VOID(PyErr_FormatUnraisable("Exception ignored in a %s", "test")); }
#endif
    WHEN(PyErr_WriteUnraisable) { PyErr_SetNone(PyExc_KeyError); return AS_VOID(PyErr_WriteUnraisable(O(0))); }
    WHEN(PyErr_Print) { PyErr_SetString(PyExc_KeyError, "a"); PyErr_Print(); PyErr_SetNone(PyExc_OSError); return AS_VOID(PyErr_PrintEx(0)); }
    CALL(VOID, PyErr_Display, (PyObject *)Py_TYPE(O(0)), O(0), NULL)
    CALL(NEW, PyErr_NewException, S(0), O(1), O(2)) CALL(NEW, PyErr_NewExceptionWithDoc, S(0), "Its doc.", NULL, NULL) CALL(TEXT, PyExceptionClass_Name, O(0))
    NEW1(PyException_GetCause) NEW1(PyException_GetContext) NEW1(PyException_GetTraceback) INT2(PyException_SetTraceback)
    CALL(VOID, PyException_SetCause, O(0), OWN(1)) CALL(VOID, PyException_SetContext, O(0), OWN(1))
    CALL(NEW, PyUnicodeDecodeError_Create, "ascii", "a\xff", 2, 1, 2, "why")
#define UNICODE_ERROR(kind) WHEN(kind) { Py_ssize_t end; \
    kind##_SetStart(O(0), N(1)); kind##_SetEnd(O(0), N(2)); kind##_SetReason(O(0), "because"); kind##_GetStart(O(0), &size); kind##_GetEnd(O(0), &end); \
    BUILD("NNNnn", kind##_GetEncoding(O(0)), kind##_GetObject(O(0)), kind##_GetReason(O(0)), size, end); }
    UNICODE_ERROR(PyUnicodeDecodeError) UNICODE_ERROR(PyUnicodeEncodeError)
    CALL(INT, PyErr_WarnEx, O(0), "careful", 1) CALL(INT, PyErr_WarnFormat, O(0), 1, "%d times", 2) CALL(INT, PyErr_ResourceWarning, NULL, 1, "%s", "open")

    CALL(LENT, PySys_GetObject, S(0)) CALL(INT, PySys_SetObject, S(0), O(1)) CALL(INT, PySys_Audit, "m.event", NULL)
    WHEN(write) { PySys_WriteStdout("%5.1f|", 2.25); PySys_FormatStdout("%R\n", O(0)); PySys_WriteStderr("%d|", 1); return AS_VOID(PySys_FormatStderr("%S\n", O(0))); }
    CALL(INT, PyFile_WriteString, "text", O(0)) CALL(INT, PyFile_WriteObject, O(1), O(0), N(2))
    WHEN(Py_SetRecursionLimit) { int old = Py_GetRecursionLimit(); Py_SetRecursionLimit(N(0)); return AS_INT(old); }
    CALL(INT, Py_IsInitialized) CALL(TEXT, Py_GetPlatform) CALL(LENT, PyEval_GetBuiltins) CALL(LENT, PyEval_GetGlobals)
    CALL(NEW, PyFile_GetLine, O(0), N(1))
    WHEN(Py_GetVersion) return AS_BOOL(strncmp(Py_GetVersion(), PY_VERSION, 4) == 0);
    WHEN(frames) {
        PyFrameObject *frame = PyEval_GetFrame();
        BUILD("iNNN", PyFrame_GetLineNumber(frame), PyFrame_GetCode(frame), PyThreadState_GetFrame(PyThreadState_Get()), PyFrame_GetBack(frame));
    }
#if SINCE(11)
    CALL(NEW, PyFrame_GetGlobals, PyEval_GetFrame()) CALL(NEW, PyFrame_GetLocals, PyEval_GetFrame())
#endif
    CALL(NEW, PyRun_String, S(0), N(1), O(2), O(2))
    WHEN(PyImport_ExecCodeModule) {
        PyObject *code = Py_CompileStringExFlags(S(0), "made.py", Py_file_input, NULL, -1), *made = PyImport_ExecCodeModule("made", code);
        Py_DECREF(code);
        return AS_NEW(made);
    }
    CALL(INT, PyErr_WarnExplicit, O(0), "careful", S(1), 7, S(2), NULL)
    INT2(PyTraceBack_Print)
    WHEN(PyTraceBack_Here) {
        PyObject *type, *value, *traceback;
        PyErr_SetNone(PyExc_KeyError);
        int status = PyTraceBack_Here(PyEval_GetFrame()) + PyTraceBack_Here(PyEval_GetFrame());
        PyErr_Fetch(&type, &value, &traceback);
        Py_DECREF(type);
        Py_XDECREF(value);
        BUILD("iN", status, traceback);
    }
    CALL(NEW, PyRun_StringFlags, "1 + 1", Py_eval_input, O(0), O(0), NULL)
#if SINCE(15)
    NEW1(PySys_GetAttr) CALL(NEW, PySys_GetAttrString, S(0)) WITH_OUT(PySys_GetOptionalAttr, O(0)) WITH_OUT(PySys_GetOptionalAttrString, S(0))
#endif
    WHEN(PyEval_EvalCode) {
        PyObject *code = Py_CompileString(S(0), "text.py", Py_eval_input), *result = code ? PyEval_EvalCode(code, O(1), NULL) : NULL;
        Py_XDECREF(code);
        return AS_NEW(result);
    }
#if SINCE(13)
    CALL(NEW, PyEval_GetFrameLocals) CALL(INT, Py_IsFinalizing) CALL(NEW, PyEval_GetFrameGlobals) CALL(NEW, PyEval_GetFrameBuiltins) CALL(INT, PySys_AuditTuple, "m.event", NULL)
    WHEN(clocks) {
        PyTime_t a, b, c, d;
        PyTime_Monotonic(&a); PyTime_MonotonicRaw(&b); PyTime_PerfCounter(&c); PyTime_PerfCounterRaw(&d);
        BUILD("iid", a <= b, c <= d, PyTime_AsSecondsDouble(1500000000));
    }
#else
    CALL(INT, _Py_IsFinalizing)
#endif
    Py_RETURN_NONE;
}
