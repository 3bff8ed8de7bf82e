/* A bounded cache, in the style of the extending tutorial. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

typedef struct {
    PyObject_HEAD
    PyObject *data;
    PyObject *order;
    PyObject *on_evict;
    PyObject *label;
    Py_ssize_t capacity;
    long hits, misses;
} CacheObject;

static PyObject *CacheError;

static int
Cache_traverse(PyObject *op, visitproc visit, void *arg)
{
    CacheObject *self = (CacheObject *) op;
    Py_VISIT(self->data);
    Py_VISIT(self->order);
    Py_VISIT(self->on_evict);
    Py_VISIT(self->label);
    return 0;
}

static int
Cache_clear(PyObject *op)
{
    CacheObject *self = (CacheObject *) op;
    Py_CLEAR(self->data);
    Py_CLEAR(self->order);
    Py_CLEAR(self->on_evict);
    Py_CLEAR(self->label);
    return 0;
}

static void
Cache_dealloc(PyObject *op)
{
    PyObject_GC_UnTrack(op);
    (void)Cache_clear(op);
    Py_TYPE(op)->tp_free(op);
}

static int
Cache_init(PyObject *op, PyObject *args, PyObject *kwds)
{
    CacheObject *self = (CacheObject *) op;
    static char *kwlist[] = {"capacity", "on_evict", "label", NULL};
    PyObject *cb = NULL;
    const char *label = "cache";

    if (!PyArg_ParseTupleAndKeywords(args, kwds, "n|Oz", kwlist,
                                     &self->capacity, &cb, &label))
        return -1;
    if (self->capacity <= 0) {
        PyErr_Format(CacheError, "capacity %zd", self->capacity);
        return -1;
    }
    Py_XSETREF(self->data, PyDict_New());
    Py_XSETREF(self->order, PyList_New(0));
    Py_XSETREF(self->on_evict, Py_XNewRef(cb));
    Py_XSETREF(self->label, label ? PyUnicode_FromString(label) : Py_NewRef(Py_None));
    return self->data && self->order && self->label ? 0 : -1;
}

static int
forget(CacheObject *self, PyObject *key)
{
    Py_ssize_t at = PySequence_Index(self->order, key);
    return at < 0 ? -1 : PyList_SetSlice(self->order, at, at + 1, NULL);
}

/* Returns a borrowed reference. */
static PyObject *
lookup(CacheObject *self, PyObject *key)
{
    PyObject *value = PyDict_GetItemWithError(self->data, key);
    if (value == NULL) {
        self->misses++;
        return NULL;
    }
    self->hits++;
    if (forget(self, key) < 0 || PyList_Append(self->order, key) < 0)
        return NULL;
    return value;
}

static PyObject *
Cache_subscript(CacheObject *self, PyObject *key)
{
    PyObject *value = lookup(self, key);
    if (value == NULL && !PyErr_Occurred())
        PyErr_SetObject(PyExc_KeyError, key);
    Py_XINCREF(value);
    return value;
}

static int
Cache_ass(CacheObject *self, PyObject *key, PyObject *value)
{
    int had = PyDict_Contains(self->data, key);
    if (had < 0 || (had && forget(self, key) < 0))
        return -1;
    if (value == NULL)
        return PyDict_DelItem(self->data, key);
    if (PyDict_SetItem(self->data, key, value) < 0 || PyList_Append(self->order, key) < 0)
        return -1;
    while (PyDict_GET_SIZE(self->data) > self->capacity) {
        PyObject *oldest = PyObject_CallMethod(self->order, "pop", "i", 0);
        PyObject *gone = oldest ? PyObject_CallMethod(self->data, "pop", "(O)", oldest) : NULL;
        PyObject *res = gone && self->on_evict ? PyObject_CallFunctionObjArgs(self->on_evict, oldest, gone, NULL) : Py_XNewRef(gone);
        Py_XDECREF(oldest);
        Py_XDECREF(gone);
        if (res == NULL)
            return -1;
        Py_DECREF(res);
    }
    return 0;
}

static PyObject *
Cache_get(CacheObject *self, PyObject *const *args, Py_ssize_t nargs)
{
    if (!_PyArg_CheckPositional("get", nargs, 1, 2))
        return NULL;
    PyObject *value = lookup(self, args[0]);
    if (value == NULL) {
        if (PyErr_Occurred())
            return NULL;
        value = nargs > 1 ? args[1] : Py_None;
    }
    return Py_NewRef(value);
}

static int
add_stat(PyObject *d, const char *name, PyObject *value)   /* steals */
{
    int rc = value ? PyDict_SetItemString(d, name, value) : -1;
    Py_XDECREF(value);
    return rc;
}

static PyObject *
Cache_stats(CacheObject *self, void *closure)
{
    PyObject *d = PyDict_New();
    if (d && (add_stat(d, "hits", PyLong_FromLong(self->hits)) || add_stat(d, "misses", PyLong_FromLong(self->misses))))
        Py_CLEAR(d);
    PyObject *view = d ? PyDictProxy_New(d) : NULL;
    Py_XDECREF(d);
    return view;
}

static int
Cache_setattro(PyObject *self, PyObject *name, PyObject *value)
{
    if (value == NULL) {
        PyErr_Format(PyExc_TypeError, "cannot delete %U", name);
        return -1;
    }
    return PyObject_GenericSetAttr(self, name, value);
}

static PyObject *Cache_iter(CacheObject *self) { return PyObject_GetIter(self->order); }
static int Cache_contains(CacheObject *self, PyObject *key) { return PyDict_Contains(self->data, key); }
static Py_ssize_t Cache_length(CacheObject *self) { return PyObject_Length(self->data); }

static PyMappingMethods Cache_as_mapping = {(lenfunc)Cache_length, (binaryfunc)Cache_subscript, (objobjargproc)Cache_ass};
static PySequenceMethods Cache_as_sequence = {.sq_contains = (objobjproc)Cache_contains};
static PyMethodDef Cache_methods[] = {{"get", _PyCFunction_CAST(Cache_get), METH_FASTCALL, "get($self, key, default=None, /)\n--\n\nLook up."}, {NULL}};
static PyGetSetDef Cache_getset[] = {{"stats", (getter)Cache_stats, NULL, "counts", NULL}, {NULL}};
static PyMemberDef Cache_members[] = {{"label", T_OBJECT, offsetof(CacheObject, label), 0, NULL}, {"capacity", T_PYSSIZET, offsetof(CacheObject, capacity), READONLY, NULL}, {NULL}};

static PyTypeObject CacheType = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "m.Cache",
    .tp_doc = PyDoc_STR("Cache(capacity)"),
    .tp_basicsize = sizeof(CacheObject),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = PyType_GenericNew,
    .tp_init = Cache_init,
    .tp_dealloc = Cache_dealloc,
    .tp_traverse = Cache_traverse,
    .tp_clear = Cache_clear,
    .tp_as_mapping = &Cache_as_mapping,
    .tp_as_sequence = &Cache_as_sequence,
    .tp_iter = (getiterfunc)Cache_iter,
    .tp_setattro = Cache_setattro,
    .tp_methods = Cache_methods,
    .tp_getset = Cache_getset,
    .tp_members = Cache_members,
};

static PyModuleDef cachemodule = {.m_base = PyModuleDef_HEAD_INIT, .m_name = "m", .m_size = -1};

PyMODINIT_FUNC
PyInit_m(void)
{
    PyObject *m = PyModule_Create(&cachemodule);
    if (m == NULL)
        return NULL;
    {
        if (PyModule_AddType(m, &CacheType) < 0) {
            Py_DECREF(m);
            return NULL;
        }
    }
    CacheError = PyErr_NewExceptionWithDoc("m.CacheError", "Bad cache.", PyExc_ValueError, NULL);
    Py_XINCREF(CacheError);
    if (PyModule_AddObject(m, "CacheError", CacheError) < 0) {
        Py_XDECREF(CacheError);
        Py_CLEAR(CacheError);
        Py_DECREF(m);
        return NULL;
    }
    return m;
}
