#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

typedef struct {
    PyObject_HEAD
    PyObject *items;   /* list */
    PyObject *cached;  /* tuple, or NULL */
    PyObject *left, *right;
    PyObject *unit;
    unsigned long version;
    char name[16];
    const char *kind;
} Series;

typedef struct {
    PyObject_HEAD
    Series *series;
    Py_ssize_t at;
    unsigned long version;
} SeriesIter;

static PyTypeObject Series_Type;
static PyTypeObject *Iter_Type;
static PyObject *DEFAULT_UNIT = NULL, *Stale = NULL;
static Py_ssize_t alive;
#define Series_Check(o) (Py_TYPE(o) == &Series_Type)
#define TOUCH(s) do { (s)->version++; Py_CLEAR((s)->cached); } while (0)

static Series *series_wrap(PyObject *list, PyObject *unit)  /* steals list */
{
    if (list == NULL)
        return NULL;
    Series *s = (Series *)Series_Type.tp_alloc(&Series_Type, 0);
    if (s == NULL) {
        Py_DECREF(list);
        return NULL;
    }
    s->items = list;
    Py_INCREF(s->unit = unit ? unit : DEFAULT_UNIT);
    s->kind = "series";
    alive++;
    return s;
}

static PyObject *series_new(PyTypeObject *type, PyObject *args, PyObject *kw)
{
    static char *names[] = {"items", "unit", "name", NULL};
    PyObject *src = NULL, *unit = NULL;
    const char *name = "";
    Py_ssize_t len = 0;
    if (!PyArg_ParseTupleAndKeywords(args, kw, "|OO!s#:Series", names, &src, &PyUnicode_Type, &unit, &name, &len))
        return NULL;
    Series *s = series_wrap(src ? PySequence_List(src) : PyList_New(0), unit);
    if (s)
        PyOS_snprintf(s->name, sizeof s->name, "%.*s", (int)len, name);
    return (PyObject *)s;
}

static int series_traverse(Series *s, visitproc visit, void *arg)
{
    Py_VISIT(s->items); Py_VISIT(s->cached); Py_VISIT(s->left); Py_VISIT(s->right); Py_VISIT(s->unit);
    return 0;
}

static int series_clear(Series *s)
{
    Py_CLEAR(s->items); Py_CLEAR(s->cached); Py_CLEAR(s->left); Py_CLEAR(s->right); Py_CLEAR(s->unit);
    return 0;
}

static void series_dealloc(Series *s)
{
    PyObject_GC_UnTrack(s);
    series_clear(s);
    alive--;
    Series_Type.tp_free(s);
}

static PyObject *series_frozen(Series *s, void *unused)
{
    if (!s->cached && !(s->cached = PyList_AsTuple(s->items)))
        return NULL;
    return Py_NewRef(s->cached);
}

static PyObject *series_side(Series *s, void *which)
{
    PyObject *v = which ? s->right : s->left;
    if (!v) v = Py_None;
    Py_INCREF(v);
    return v;
}

static int series_set_side(Series *s, PyObject *v, void *which)
{
    Py_XINCREF(v);
    if (which) Py_XSETREF(s->right, v); else Py_XSETREF(s->left, v);
    return 0;
}

static PyObject *series_flip(Series *s, PyObject *unused)
{
    PyObject *t = s->left;
    s->left = s->right;
    s->right = t;
    Py_RETURN_NONE;
}

static PyObject *series_take(Series *s, PyObject *unused)
{
    PyObject *fresh = PyList_New(0), *old;
    if (!fresh) return NULL;
    old = s->items;
    s->items = fresh;
    TOUCH(s);
    return old;
}

static PyObject *series_subscript(Series *s, PyObject *key)
{
    if (PyIndex_Check(key)) {
        Py_ssize_t i = PyNumber_AsSsize_t(key, PyExc_IndexError);
        if (i == -1 && PyErr_Occurred()) return NULL;
        return Py_XNewRef(PyList_GetItem(s->items, i < 0 ? i + PyList_GET_SIZE(s->items) : i));
    } else if (PySlice_Check(key)) {
        Py_ssize_t start, stop, step, n, i;
        if (PySlice_Unpack(key, &start, &stop, &step) < 0) return NULL;
        n = PySlice_AdjustIndices(PyList_GET_SIZE(s->items), &start, &stop, step);
        PyObject *part = PyList_New(n);
        for (i = 0; part && i < n; i++, start += step)
            PyList_SET_ITEM(part, i, Py_NewRef(PyList_GET_ITEM(s->items, start)));
        return (PyObject *)series_wrap(part, s->unit);
    }
    return PyErr_Format(PyExc_TypeError, "bad index %.50s", Py_TYPE(key)->tp_name);
}

static PyObject *series_iadd(PyObject *a, PyObject *b)
{
    Series *s = (Series *)a;
    if (PyList_SetSlice(s->items, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, Series_Check(b) ? ((Series *)b)->items : b) < 0)
        return NULL;
    TOUCH(s);
    Py_INCREF(a);
    return a;
}

static PyObject *series_map(Series *s, binaryfunc op, PyObject *k)
{
    PyObject *out = PyList_New(0);
    for (Py_ssize_t i = 0; out && i < PyList_GET_SIZE(s->items); i++) {
        PyObject *v = op(PyList_GET_ITEM(s->items, i), k);
        if (!v || PyList_Append(out, v) < 0) Py_CLEAR(out);
        Py_XDECREF(v);
    }
    return (PyObject *)series_wrap(out, s->unit);
}
static PyObject *series_mul(PyObject *a, PyObject *b) { return Series_Check(a) ? series_map((Series *)a, PyNumber_Multiply, b) : series_map((Series *)b, PyNumber_Multiply, a); }
static int series_bool(Series *s) { return Py_SIZE(s->items) > 0; }

static PyObject *series_str(Series *s)
{
    PyObject *sep = PyUnicode_FromString(", "), *parts = PyTuple_New(PyList_GET_SIZE(s->items)), *body = NULL, *result = NULL;
    if (!sep || !parts) goto done;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(parts); i++) {
        PyObject *p = PyUnicode_FromFormat("%S%U", PyList_GET_ITEM(s->items, i), s->unit);
        if (!p) goto done;
        PyTuple_SET_ITEM(parts, i, p);
    }
    if ((body = PyUnicode_Join(sep, parts)))
        result = PyUnicode_FromFormat("%s[%U]", s->name, body);
done:
    Py_XDECREF(sep); Py_XDECREF(parts); Py_XDECREF(body);
    return result;
}

static PyObject *series_iter(Series *s)
{
    SeriesIter *it = PyObject_New(SeriesIter, Iter_Type);
    if (it) { Py_INCREF(s); it->series = s; it->at = 0; it->version = s->version; }
    return (PyObject *)it;
}
static PyObject *iter_next(SeriesIter *it)
{
    if (!it->series) return NULL;
    if (it->version != it->series->version) { PyErr_SetString(Stale, "changed"); return NULL; }
    if (it->at < PyList_GET_SIZE(it->series->items)) return Py_NewRef(PyList_GET_ITEM(it->series->items, it->at++));
    Py_CLEAR(it->series);
    return NULL;
}
static void iter_dealloc(SeriesIter *it) { PyTypeObject *t = Py_TYPE(it); Py_XDECREF(it->series); PyObject_Free(it); Py_DECREF(t); }
static PyType_Slot iter_slots[] = {{Py_tp_iter, PyObject_SelfIter}, {Py_tp_iternext, iter_next}, {Py_tp_dealloc, iter_dealloc}, {0}};
static PyType_Spec iter_spec = {.name = "m.SeriesIter", .basicsize = sizeof(SeriesIter), .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, .slots = iter_slots};

static PyNumberMethods series_number = {.nb_inplace_add = series_iadd, .nb_multiply = series_mul, .nb_bool = (inquiry)series_bool};
static PyMappingMethods series_mapping = {NULL, (binaryfunc)series_subscript, NULL};
static PyGetSetDef series_getset[] = {{"frozen", (getter)series_frozen}, {"left", (getter)series_side, (setter)series_set_side, NULL, NULL}, {"right", (getter)series_side, (setter)series_set_side, NULL, (void *)1}, {NULL}};
static PyMemberDef series_members[] = {{"name", T_STRING_INPLACE, offsetof(Series, name), READONLY}, {"kind", T_STRING, offsetof(Series, kind), READONLY}, {"version", T_ULONG, offsetof(Series, version), READONLY}, {NULL}};
static PyMethodDef series_methods[] = {{"flip", (PyCFunction)series_flip, METH_NOARGS}, {"take", (PyCFunction)series_take, METH_NOARGS}, {NULL}};
static PyTypeObject Series_Type = {
    PyVarObject_HEAD_INIT(&PyType_Type, 0)
    .tp_name = "m.Series", .tp_basicsize = sizeof(Series), .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, .tp_new = series_new,
    .tp_dealloc = (destructor)series_dealloc, .tp_traverse = (traverseproc)series_traverse, .tp_clear = (inquiry)series_clear, .tp_getattro = PyObject_GenericGetAttr,
    .tp_as_number = &series_number, .tp_as_mapping = &series_mapping, .tp_str = (reprfunc)series_str, .tp_iter = (getiterfunc)series_iter,
    .tp_getset = series_getset, .tp_members = series_members, .tp_methods = series_methods, .tp_free = PyObject_GC_Del,
};

static PyObject *count(PyObject *m, PyObject *unused) { return PyLong_FromSsize_t(alive); }
static void module_free(void *m) { Py_CLEAR(DEFAULT_UNIT); Py_CLEAR(Stale); }
static PyMethodDef functions[] = {{"alive", count, METH_NOARGS}, {NULL}};
static struct PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", NULL, -1, functions, NULL, NULL, NULL, module_free};

PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *m = PyModule_Create(&def), *bases;
    if (!m) return NULL;
    DEFAULT_UNIT = PyUnicode_FromString("m");
    Iter_Type = (PyTypeObject *)PyType_FromSpec(&iter_spec);
    bases = PyTuple_Pack(2, PyExc_RuntimeError, PyExc_LookupError);
    Stale = bases ? PyErr_NewException("m.Stale", bases, NULL) : NULL;
    Py_XDECREF(bases);
    if (!DEFAULT_UNIT || !Iter_Type || !Stale || PyModule_AddType(m, &Series_Type) || PyModule_AddObjectRef(m, "Stale", Stale)) {
        Py_DECREF(m);
        return NULL;
    }
    return m;
}
