/* Members of the interpreter's structs, read directly. */
#include "probe.h"
#include <datetime.h>

#define READ(type, format, ...) WHEN(type) { type *it = (type *)O(0); BUILD(format, __VA_ARGS__); }
#define SHOWN(object) or_null(owned(object))

static PyObject *zero(PyObject *self, PyObject *moment) { return PyDelta_FromDSU(0, 0, 0); }
static PyMethodDef zone_methods[] = {{"utcoffset", zero, METH_O, NULL}, {NULL}};
static PyTypeObject Zone = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.Zone", .tp_basicsize = sizeof(PyDateTime_TZInfo), .tp_methods = zone_methods};

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    READ(PySetObject, "n", it->used) READ(PyWeakReference, "O", it->wr_object)
    READ(PyCFunctionObject, "siO", it->m_ml->ml_name, it->m_self == module, it->m_module)
    READ(PyMethodDescrObject, "sOs", PyDescr_TYPE(it)->tp_name, PyDescr_NAME(it), it->d_method->ml_name)
    READ(PyStopIterationObject, "OO", it->value, it->args) READ(PySystemExitObject, "O", it->code)
    READ(PyOSErrorObject, "NNN", SHOWN(it->myerrno), SHOWN(it->strerror), SHOWN(it->filename))
    READ(PyUnicodeErrorObject, "OOnnO", it->encoding, it->object, it->start, it->end, it->reason)
    READ(PyFunctionObject, "OONN", it->func_name, it->func_qualname, SHOWN(it->func_defaults), SHOWN(it->func_kwdefaults))
    READ(PyCodeObject, "Oii", it->co_name, it->co_argcount, it->co_kwonlyargcount)
    READ(PyTracebackObject, "i", it->tb_next != NULL && it->tb_next->tb_next == NULL) READ(PyCellObject, "N", SHOWN(it->ob_ref))
    READ(PyDateTime_Delta, "iii", it->days, it->seconds, it->microseconds)
    READ(PyDateTime_DateTime, "iO", it->hastzinfo, it->hastzinfo ? it->tzinfo : Py_None)
    WHEN(with_exception_set) { PyErr_SetNone(PyExc_KeyError); return AS_LENT(((PyFunctionObject *)O(0))->func_name); }
    WHEN(Zone) { PyDateTime_IMPORT; Zone.tp_base = PyDateTimeAPI->TZInfoType; return AS_LENT(PyType_Ready(&Zone) < 0 ? NULL : &Zone); }
    CALL(TEXT, getenv, S(0))
#if BEFORE(12)
    CALL(NEW, _PyList_Extend, (PyListObject *)O(0), O(1)) INT2(_PyUnicode_EQ)
    static const char *const keywords[] = {"a", "b", NULL};
    static _PyArg_Parser parser = {"i|O:parsed", keywords};
    int number;
    PyObject *first = Py_None, *second = Py_None;
#define PARSED(f, ...) if (strcmp(name, #f) == 0) return f(__VA_ARGS__, &number, &second) ? AS_NEW(Py_BuildValue("iO", number, second)) : AS_NEW(NULL);
    PARSED(_PyArg_ParseTupleAndKeywordsFast, O(0), O(1), &parser)
    PARSED(_PyArg_ParseStackAndKeywords, &PyTuple_GET_ITEM(O(0), 0), N(1), O(2), &parser)
    WHEN(_PyArg_UnpackStack) { int done = _PyArg_UnpackStack(&ARG(0), PyTuple_GET_SIZE(args) - 1, "unpacked", 1, 2, &first, &second); BUILD("iOO", done, first, second); }
#endif
#if SINCE(11) && BEFORE(12)
    INT2(_PyUnicode_Equal)
#endif
#if BEFORE(11)
    WHEN(_PyFloat_Pack2) { unsigned char bytes[2]; return _PyFloat_Pack2(D(0), bytes, 1) < 0 ? AS_NEW(NULL) : AS_REAL(_PyFloat_Unpack2(bytes, 1)); }
#elif SINCE(15)
    IS(PyAnyDict_Check) IS(PyAnyDict_CheckExact) IS(PyFrozenDict_Check) IS(PyFrozenDict_CheckExact)
#endif
    Py_RETURN_NONE;
}
