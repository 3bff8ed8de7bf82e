#define PY_SSIZE_T_CLEAN
#include <Python.h>

typedef PyObject *(*converter_fn)(PyObject *value, int depth);
static PyObject *freeze(PyObject *value, int depth);

static PyObject *freeze_list(PyObject *value, int depth)
{
    Py_ssize_t i, n = PyList_GET_SIZE(value);
    PyObject *out = PyTuple_New(n);
    if (out == NULL) {
        return NULL;
    }
    for (i = 0; i < n; i++) {
        PyObject *item = freeze(PyList_GET_ITEM(value, i), depth + 1);
        if (item == NULL) {
            Py_DECREF(out);
            return NULL;
        }
        PyTuple_SET_ITEM(out, i, item);
    }
    return out;
}

static PyObject *freeze_dict(PyObject *value, int depth)
{
    PyObject *k, *v, *pairs = PyList_New(0), *result = NULL;
    Py_ssize_t pos = 0;
    if (!pairs) return NULL;
    for (; PyDict_Next(value, &pos, &k, &v);) {
        PyObject *pair = Py_BuildValue("(ON)", k, freeze(v, depth + 1));
        if (!pair || PyList_Append(pairs, pair)) { Py_XDECREF(pair); goto out; }
        Py_DECREF(pair);
    }
    if (PyList_Sort(pairs) == 0) result = PyList_AsTuple(pairs);
out:
    Py_DECREF(pairs);
    return result;
}

static PyObject *freeze_set(PyObject *value, int depth) { return PyFrozenSet_New(value); }

static converter_fn pick(PyObject *value)
{
    if (PyList_Check(value)) return freeze_list;
    if (PyDict_Check(value)) return freeze_dict;
    return PyAnySet_Check(value) ? freeze_set : NULL;
}

static PyObject *freeze(PyObject *value, int depth)
{
    converter_fn fn = pick(value);
    PyObject *result;
    if (fn == NULL) { Py_INCREF(value); return value; }
    if (Py_EnterRecursiveCall(" while freezing")) return NULL;
    result = fn(value, depth);
    Py_LeaveRecursiveCall();
    return result;
}

static PyObject *py_freeze(PyObject *self, PyObject *value) { return freeze(value, 0); }

static PyObject *merge(PyObject *self, PyObject *args, PyObject *kwargs)
{
    PyObject *out = PyDict_New();
    if (!out) return NULL;
    for (Py_ssize_t i = 0; i < PyTuple_Size(args); i++)
        if (PyDict_Merge(out, PyTuple_GetItem(args, i), 1) < 0) { Py_DECREF(out); return NULL; }
    if (kwargs != NULL && PyDict_Update(out, kwargs) < 0) { Py_DECREF(out); return NULL; }
    return out;
}

static PyObject *fold(PyObject *self, PyObject *args)
{
    PyObject *func, *seq, *acc = NULL, *it, *x;
    if (!PyArg_UnpackTuple(args, "fold", 2, 3, &func, &seq, &acc)) return NULL;
    Py_XINCREF(acc);
    if (!(it = PyObject_GetIter(seq))) { Py_XDECREF(acc); return NULL; }
    while ((x = PyIter_Next(it)) != NULL) {
        if (acc == NULL) { acc = x; continue; }
        Py_SETREF(acc, PyObject_CallFunction(func, "OO", acc, x));
        Py_DECREF(x);
        if (acc == NULL) break;
    }
    Py_DECREF(it);
    if (PyErr_Occurred()) { Py_XDECREF(acc); return NULL; }
    if (!acc) PyErr_SetString(PyExc_TypeError, "empty");
    return acc;
}

static PyObject *partial_call(PyObject *self, PyObject *args)
{
    if (PyTuple_GET_SIZE(args) < 1) return PyErr_Format(PyExc_TypeError, "no function");
    PyObject *rest = PyTuple_GetSlice(args, 1, PyTuple_GET_SIZE(args));
    PyObject *r = rest ? PyObject_CallObject(PyTuple_GET_ITEM(args, 0), rest) : NULL;
    Py_XDECREF(rest);
    return r;
}

static PyObject *where(PyObject *self, PyObject *args)
{
    PyObject *seq, *x;
    if (!PyArg_ParseTuple(args, "OO", &seq, &x)) return NULL;
    Py_ssize_t n = PySequence_Count(seq, x), i = n > 0 ? PySequence_Index(seq, x) : -1;
    if (PyErr_Occurred()) return NULL;
    PyObject *twice = PySequence_Repeat(seq, 2);
    if (!twice) return NULL;
    return Py_BuildValue("nnNN", n, i, twice, PyBool_FromLong(PyMapping_HasKeyString(seq, "a")));
}

static PyObject *describe(PyObject *self, PyObject *o)
{
    if (PyByteArray_Check(o)) return PyLong_FromSsize_t(PyByteArray_Size(o));
    if (PyExceptionInstance_Check(o) || PyModule_Check(o)) return PyUnicode_FromString(o->ob_type->tp_name);
    if (PyLong_Check(o)) return PyNumber_ToBase(o, 16);
    if (PyErr_WarnFormat(PyExc_UserWarning, 1, "odd %R", o) < 0) return NULL;
    PyObject *out = PySys_GetObject("maxsize");
    if (out == NULL) return PyErr_Format(PyExc_RuntimeError, "lost sys.maxsize");
    Py_INCREF(out);
    return out;
}

static PyObject *minmax(PyObject *self, PyObject *list)
{
    PyObject *best[2] = {NULL, NULL};
    if (!PyList_CheckExact(list) || !PyList_GET_SIZE(list)) { PyErr_SetString(PyExc_ValueError, "a list"); return NULL; }
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(list); i++) {
        PyObject *x = PyList_GET_ITEM(list, i);
        for (int j = 0; j < 2; j++) {
            int better = best[j] ? PyObject_RichCompareBool(x, best[j], j ? Py_GT : Py_LT) : 1;
            if (better < 0) return NULL;
            if (better) best[j] = x;
        }
    }
    if (PyErr_CheckSignals()) return NULL;
    return PyTuple_Pack(2, best[0], best[1]);
}

#define FN(name, flags) {#name, (PyCFunction)name, flags, NULL}
static PyMethodDef table[] = {{"freeze", py_freeze, METH_O, NULL}, FN(merge, METH_VARARGS | METH_KEYWORDS), FN(fold, METH_VARARGS),
    FN(partial_call, METH_VARARGS), FN(where, METH_VARARGS), FN(describe, METH_O), FN(minmax, METH_O), {NULL}};
static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", NULL, 0, table};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&def); }
