/* Lets a script call API functions by name: `m.call("PyNumber_Add", 1, 2)` gives the result and the exception that
   is then set. An argument of `...` stands for NULL, and so does such a result. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>
#include <errno.h>

#define SINCE(minor) (PY_MINOR_VERSION >= (minor))
#define BEFORE(minor) (PY_MINOR_VERSION < (minor))

static PyObject *owned(PyObject *object) { Py_XINCREF(object); return object; }
static PyObject *or_null(PyObject *object) { return object ? object : owned(Py_Ellipsis); }
static PyObject *text(const char *string) { return string ? PyBytes_FromString(string) : NULL; }

static PyObject *outcome(PyObject *result)
{
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
    return Py_BuildValue("NN", or_null(result), value ? value : owned(Py_None));
}

#define ARG(i) PyTuple_GET_ITEM(args, (i) + 1)
#define O(i) (ARG(i) == Py_Ellipsis ? NULL : ARG(i))
#define OWN(i) owned(O(i))
#define T(i) ((PyTypeObject *)O(i))
#define N(i) PyLong_AsLongLong(ARG(i))
#define D(i) PyFloat_AsDouble(ARG(i))
#define S(i) (O(i) ? PyBytes_AS_STRING(ARG(i)) : NULL)
#define DATA(i) S(i), PyBytes_GET_SIZE(ARG(i))

#define AS_NEW(x) outcome((PyObject *)(x))
#define AS_LENT(x) outcome(owned((PyObject *)(x)))
#define AS_INT(x) outcome(PyLong_FromLongLong(x))
#define AS_UINT(x) outcome(PyLong_FromUnsignedLongLong(x))
#define AS_BOOL(x) outcome(PyBool_FromLong(!!(x)))
#define AS_REAL(x) outcome(PyFloat_FromDouble(x))
#define AS_TEXT(x) outcome(text(x))
#define AS_VOID(x) ((x), outcome(owned(Py_None)))
#define BUILD(...) return AS_NEW(Py_BuildValue(__VA_ARGS__))

#define WHEN(label) if (strcmp(name, #label) == 0)
#define CALL(kind, f, ...) if (strcmp(name, #f) == 0) return AS_##kind(f(__VA_ARGS__));
#define NEW1(f) if (strcmp(name, #f) == 0) return AS_NEW(f(O(0)));
#define NEW2(f) if (strcmp(name, #f) == 0) return AS_NEW(f(O(0), O(1)));
#define INT1(f) if (strcmp(name, #f) == 0) return AS_INT(f(O(0)));
#define INT2(f) if (strcmp(name, #f) == 0) return AS_INT(f(O(0), O(1)));
#define IS(f) if (strcmp(name, #f) == 0) return AS_BOOL(f(O(0)));
/* For a function whose last argument, `&out`, gets a new reference. */
#define WITH_OUT(f, ...) if (strcmp(name, #f) == 0) { \
    PyObject *out = NULL; int status = f(__VA_ARGS__, &out); BUILD("iN", status, or_null(out)); }

/* Gives None for a name that this Python lacks. */
static PyObject *probe(PyObject *module, const char *name, PyObject *args);

static PyObject *call(PyObject *module, PyObject *args)
{
    return probe(module, PyUnicode_AsUTF8(PyTuple_GET_ITEM(args, 0)), args);
}

static PyMethodDef probe_methods[] = {{"call", call, METH_VARARGS, NULL}, {NULL}};
static PyModuleDef probe_module = {PyModuleDef_HEAD_INIT, "m", NULL, -1, probe_methods};

PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *module = PyModule_Create(&probe_module);
#ifdef Py_GIL_DISABLED
    PyUnstable_Module_SetGIL(module, Py_MOD_GIL_NOT_USED);
#endif
    return module;
}
