/* One function for each call that a port replaces by code of its own. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define DEFINE(name, value) \
    static PyObject *name(PyObject *self, PyObject *args) \
    { \
        PyObject *a, *b; \
        if (!PyArg_ParseTuple(args, "OO", &a, &b)) \
            return NULL; \
        return value; \
    }

static PyObject *number(Py_ssize_t n) { return PyErr_Occurred() ? NULL : PyLong_FromSsize_t(n); }
static PyObject *real(double x) { return PyErr_Occurred() ? NULL : PyFloat_FromDouble(x); }

static PyObject *merged(PyObject *mapping, int replaces)
{
    PyObject *dict = Py_BuildValue("{ii}", 1, 0);
    if (dict != NULL && PyDict_Merge(dict, mapping, replaces) < 0)
        Py_CLEAR(dict);
    return dict;
}

static PyObject *spliced(PyObject *items)
{
    PyObject *list = Py_BuildValue("[iiii]", 1, 2, 3, 4);
    if (list != NULL && (PySequence_SetSlice(list, -2, -1, items) < 0 || PySequence_DelSlice(list, 0, 1) < 0))
        Py_CLEAR(list);
    return list;
}

static PyObject *joined(PyObject *a, PyObject *b)
{
    PyObject *text = PyObject_Repr(a), *data = PyBytes_FromString("<");
    PyUnicode_AppendAndDel(&text, PyObject_Str(b));
    PyBytes_ConcatAndDel(&data, PyBytes_FromString(">"));
    return Py_BuildValue("NN", text, data);
}

static PyObject *spelled(PyObject *a)
{
    double x = PyFloat_AsDouble(a);
    if (PyErr_Occurred())
        return NULL;
    char *shortest = PyOS_double_to_string(x, 'r', 0, Py_DTSF_ADD_DOT_0, NULL);
    char *general = PyOS_double_to_string(x, 'g', 3, 0, NULL);
    PyObject *result = shortest && general ? Py_BuildValue("ss", shortest, general) : NULL;
    PyMem_Free(shortest);
    PyMem_Free(general);
    return result;
}

static PyObject *parsed(PyObject *a)
{
    const char *text = PyUnicode_AsUTF8(a);
    return text ? PyLong_FromString(text, NULL, 0) : NULL;
}

DEFINE(merge, merged(a, PyObject_IsTrue(b)))
DEFINE(splice, spliced(a))
DEFINE(join, joined(a, b))
DEFINE(spell, spelled(a))
DEFINE(parse, parsed(a))
DEFINE(proxy, PyDictProxy_New(a))
DEFINE(has_key, number(PyMapping_HasKey(a, b) + 2 * PyMapping_HasKeyString(a, "k")))
DEFINE(count, number(PySequence_Count(a, b)))
DEFINE(index_of, number(PySequence_Index(a, b)))
DEFINE(repeat, PySequence_Repeat(a, 2))
DEFINE(hint, number(PyObject_LengthHint(a, 7)))
DEFINE(kind, number(PyAnySet_Check(a) + 2 * PyExceptionClass_Check(a) + 4 * PyExceptionInstance_Check(a)))
DEFINE(real_part, real(PyComplex_RealAsDouble(a)))
DEFINE(imaginary_part, real(PyComplex_ImagAsDouble(a)))
DEFINE(array, PyByteArray_FromObject(a))
DEFINE(matches, number(PyErr_GivenExceptionMatches(a, b)))
DEFINE(in_base, PyNumber_ToBase(a, 2))
DEFINE(split, PyUnicode_Split(a, b, 1))
DEFINE(lines, PyUnicode_Splitlines(a, 1))
DEFINE(partition, PyUnicode_RPartition(a, b))
DEFINE(find, number(PyUnicode_Find(a, b, 1, -1, -1)))
DEFINE(occurrences, number(PyUnicode_Count(a, b, 0, 99)))
DEFINE(starts, number(PyUnicode_Tailmatch(a, b, 0, 99, -1)))

#define ROW(name) {#name, name, METH_VARARGS, NULL}
static PyMethodDef methods[] = {
    ROW(merge), ROW(splice), ROW(join), ROW(spell), ROW(parse), ROW(proxy), ROW(has_key), ROW(count), ROW(index_of),
    ROW(repeat), ROW(hint), ROW(kind), ROW(real_part), ROW(imaginary_part), ROW(array), ROW(matches), ROW(in_base),
    ROW(split), ROW(lines), ROW(partition), ROW(find), ROW(occurrences), ROW(starts),
    {NULL}
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&definition); }
