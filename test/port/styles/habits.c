/* Everyday habits of the C API, one to a function. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
static PyObject *memo, *hook;

static PyObject *negate_all(PyObject *s, PyObject *seq) {
    Py_ssize_t n = PySequence_Length(seq);
    if (n < 0) return NULL;
    PyObject *out = PyList_New(n);
    if (!out) return NULL;
    for (Py_ssize_t i = 0; i < n; i++) {
        PyObject *x = PySequence_GetItem(seq, i), *y = x ? PyNumber_Negative(x) : NULL;
        Py_XDECREF(x);
        if (!y) { Py_CLEAR(out); break; }
        PyList_SET_ITEM(out, i, y);
    }
    return out;
}
static PyObject *with_text(PyObject *s, PyObject *o) {
    PyObject *t = PyTuple_New(2);
    if (t) {
        PyTuple_SET_ITEM(t, 0, PyObject_Str(o));
        Py_INCREF(o);
        PyTuple_SET_ITEM(t, 1, o);
    }
    return t;
}
static PyObject *triangle(PyObject *s, PyObject *o) {
    long n = PyLong_AsLong(o);
    PyObject *rows = NULL, *row = NULL, *v = NULL;
    if (n == -1 && PyErr_Occurred()) goto fail;
    rows = PyList_New(n);
    if (rows == NULL) goto fail;
    for (long i = 0; i < n; i++) {
        row = PyTuple_New(i);
        if (row == NULL) goto fail;
        for (long j = 0; j < i; j++) {
            if (j == 3) { PyErr_SetString(PyExc_ValueError, "big"); goto fail; }
            v = PyLong_FromLong(j);
            if (v == NULL) goto fail;
            PyTuple_SET_ITEM(row, j, v);
            v = NULL;
        }
        PyList_SET_ITEM(rows, i, row);
        row = NULL;
    }
    return rows;
fail:
    Py_XDECREF(v); Py_XDECREF(row); Py_XDECREF(rows);
    return NULL;
}
static PyObject *iterate(PyObject *s, PyObject *args) {
    PyObject *f; long n;
    if (!PyArg_ParseTuple(args, "Ol", &f, &n)) return NULL;
    PyObject *a = PyLong_FromLong(0), *b = PyLong_FromLong(1);
    while (n-- > 0) {
        PyObject *c = PyObject_CallFunctionObjArgs(f, a, b, NULL);
        Py_DECREF(a);
        a = b; b = c;
        if (!c) { Py_DECREF(a); return NULL; }
    }
    Py_DECREF(b);
    return a;
}
static PyObject *group_of(PyObject *s, PyObject *key) {
    if (!memo && !(memo = PyDict_New())) return NULL;
    PyObject *group = PyDict_GetItem(memo, key);
    if (!group) {
        group = PyList_New(0);
        if (!group || PyDict_SetItem(memo, key, group) < 0) { Py_XDECREF(group); return NULL; }
        Py_DECREF(group);
    }
    if (PyList_Append(group, key) < 0) return NULL;
    Py_INCREF(group);
    return group;
}
static PyObject *swap_hook(PyObject *s, PyObject *f) {
    PyObject *old = hook;
    Py_INCREF(f);
    hook = f;
    return old ? old : Py_BuildValue("");
}
static PyObject *clear_hook(PyObject *s, PyObject *none) {
    PyObject *h = hook;
    hook = NULL;
    Py_XDECREF(h);
    printf("%s", ""); PySys_WriteStdout("cleared\n");
    Py_RETURN_NONE;
}
static PyObject *call_reversed(PyObject *s, PyObject *args) {
    PyObject *f = PyTuple_GetItem(args, 0);
    if (!f) return NULL;
    Py_ssize_t n = PyTuple_GET_SIZE(args);
    PyObject *rest = PyTuple_New(n - 1), *kw = Py_BuildValue("{si}", "k", 1), *r = NULL;
    if (rest && kw) {
        for (Py_ssize_t i = 1; i < n; i++) {
            PyObject *x = PyTuple_GET_ITEM(args, n - i);
            PyTuple_SET_ITEM(rest, i - 1, x);
            Py_INCREF(x);
        }
        r = PyObject_Call(f, rest, kw);
    }
    Py_XDECREF(rest); Py_XDECREF(kw);
    return r;
}
static PyObject *middle(PyObject *s, PyObject *list) {
    if (!PyList_Check(list)) return PyErr_Format(PyExc_TypeError, "no");
    Py_ssize_t n = PyList_GET_SIZE(list);
    PyObject **v = PyMem_New(PyObject *, n + 1);
    if (!v) return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < n; i++) v[i] = PyList_GET_ITEM(list, i);
    PyObject *r = n ? Py_NewRef(v[n / 2]) : Py_NewRef(Py_None);
    PyMem_Free(v);
    return r;
}
static PyObject *escape(PyObject *s, PyObject *args) {
    const char *p; Py_ssize_t n, k = 0;
    if (!PyArg_ParseTuple(args, "y#", &p, &n)) return NULL;
    PyObject *out = PyBytes_FromStringAndSize(NULL, n * 2);
    if (!out) return NULL;
    char *q = PyBytes_AS_STRING(out);
    for (Py_ssize_t i = 0; i < n; i++) {
        if (p[i] == '!') { Py_DECREF(out); PyErr_SetString(PyExc_ValueError, "bang"); return NULL; }
        if (p[i] == '\\') q[k++] = '\\';
        q[k++] = p[i];
    }
    if (_PyBytes_Resize(&out, k) < 0) return NULL;
    return out;
}
static int split(PyObject *o, PyObject **head, PyObject **tail) {
    *head = PySequence_GetItem(o, 0);
    if (!*head) return -1;
    *tail = PySequence_GetSlice(o, 1, PY_SSIZE_T_MAX);
    if (!*tail) { Py_CLEAR(*head); return -1; }
    return 0;
}
static PyObject *head_and_tail(PyObject *s, PyObject *o) {
    PyObject *h, *t;
    if (split(o, &h, &t) < 0) return NULL;
    return Py_BuildValue("NN", h, t);
}
static PyObject *by_length(PyObject *s, PyObject *o) {
    PyObject *r = NULL;
    switch (PyObject_Length(o)) {
    case -1: break;
    case 0: r = Py_None; Py_INCREF(r); break;
    case 1: { PyObject *x = PySequence_GetItem(o, 0); if (!x) break; r = PyObject_Repr(x); Py_DECREF(x); break; }
    default: r = PyObject_Type(o);
    }
    return r;
}
static PyObject *name_bytes(PyObject *s, PyObject *o) {
    PyObject *name = PyObject_GetAttrString(o, "__name__");
    if (!name) return NULL;
    const char *text = PyUnicode_AsUTF8(name);
    PyObject *r = text ? PyBytes_FromString(text) : NULL;
    Py_DECREF(name);
    return r;
}
static PyObject *options(PyObject *s, PyObject *args, PyObject *kw) {
    static char *k[] = {"", "step", "name", "flag", "pair", NULL};
    double x; unsigned short step = 3; const char *name = NULL; int flag = -1; int a = 0, b = 0;
    if (!PyArg_ParseTupleAndKeywords(args, kw, "d|Hs$p(ii)", k, &x, &step, &name, &flag, &a, &b)) return NULL;
    return Py_BuildValue("[d,H,z,i,(ii)]", x, step, name, flag, a, b);
}
static PyObject *path_length(PyObject *s, PyObject *args) {
    PyObject *path = NULL; int n = 0;
    if (!PyArg_ParseTuple(args, "O&|i", PyUnicode_FSConverter, &path, &n)) return NULL;
    PyObject *r = PyLong_FromSize_t(strlen(PyBytes_AS_STRING(path)) + n);
    Py_DECREF(path);
    return r;
}
static PyObject *inverted(PyObject *s, PyObject *d) {
    PyObject *k, *v, *best = NULL, *out = PyDict_New(); Py_ssize_t pos = 0;
    while (out && PyDict_Next(d, &pos, &k, &v)) {
        if (v == Py_None) continue;
        if (!best || PyObject_RichCompareBool(k, best, Py_GT) > 0) best = k;
        if (PyDict_SetItem(out, v, k) < 0) { Py_DECREF(out); out = NULL; }
    }
    return out ? Py_BuildValue("NO", out, best ? best : Py_None) : NULL;
}
static PyObject *quarters(PyObject *s, PyObject *o) {
    static PyObject *cls;
    if (cls == NULL) {
        PyObject *mod = PyImport_ImportModule("fractions");
        if (mod == NULL) return NULL;
        cls = PyObject_GetAttrString(mod, "Fraction");
        Py_DECREF(mod);
        if (cls == NULL) return NULL;
    }
    return PyObject_CallFunction(cls, "Oi", o, 4);
}
static PyObject *call_thrice(PyObject *s, PyObject *o) {
    PyObject *t = PyTuple_New(3);
    if (t == NULL) return NULL;
    for (int i = 0; i < 3; i++) {
        PyObject *x = PyObject_CallFunction(o, "i", i);
        if (x == NULL) { Py_DECREF(t); t = NULL; break; }
        PyTuple_SetItem(t, i, x);
    }
    return t;
}
static PyObject *either_pair(PyObject *s, PyObject *o) {
    PyObject *l = PyList_New(2);
    if (!l) return NULL;
    if (PyObject_IsTrue(o)) {
        PyList_SET_ITEM(l, 0, PyLong_FromLong(1));
        PyList_SET_ITEM(l, 1, PyLong_FromLong(2));
        return l;
    }
    PyList_SET_ITEM(l, 0, Py_NewRef(o));
    PyList_SET_ITEM(l, 1, Py_NewRef(o));
    return l;
}
static PyObject *innermost(PyObject *s, PyObject *o) {
    Py_INCREF(o);
    while (PyTuple_Check(o) && PyTuple_GET_SIZE(o)) {
        PyObject *next = PyTuple_GET_ITEM(o, 0);
        Py_INCREF(next);
        Py_DECREF(o);
        o = next;
    }
    return o;
}
static PyObject *add_step(PyObject *s, PyObject *args) {
    PyObject *x, *step = NULL; int own = 0;
    if (!PyArg_ParseTuple(args, "O|O", &x, &step)) return NULL;
    if (!step) { step = PyLong_FromLong(1000); own = 1; }
    PyObject *r = step ? PyNumber_Add(x, step) : NULL;
    if (own) Py_XDECREF(step);
    return r;
}
static PyObject *call_and_restore(PyObject *s, PyObject *o) {
    PyObject *r = PyObject_CallNoArgs(o);
    if (r) return r;
    PyObject *t, *v, *tb;
    PyErr_Fetch(&t, &v, &tb);
    PyErr_Restore(t, v, tb);
    return NULL;
}
static PyObject *none_item(PyObject *s, PyObject *o) {
    PyObject *r = PyObject_GetItem(o, Py_None), *err = PyErr_Occurred();
    if (err && PyErr_GivenExceptionMatches(err, PyExc_LookupError)) { PyErr_Clear(); return PyUnicode_FromFormat("%-4s|%03d|%x|%lu|%.2s", "a", 5, 255, 7ul, "xyz"); }
    return r;
}
#define O(f) {#f, f, METH_O}
#define V(f) {#f, f, METH_VARARGS}
static PyMethodDef fs[] = {O(negate_all), O(with_text), O(triangle), V(iterate), O(group_of), O(swap_hook), {"clear_hook", clear_hook, METH_NOARGS}, V(call_reversed), O(middle), V(escape), O(head_and_tail), O(by_length), O(name_bytes),
  {"options", (PyCFunction)options, METH_VARARGS | METH_KEYWORDS}, V(path_length), O(inverted), O(quarters), O(call_thrice), O(either_pair), O(innermost), V(add_step), O(call_and_restore), O(none_item), {0}};
static PyModuleDef d = {PyModuleDef_HEAD_INIT, "m", 0, -1, fs};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&d); }
