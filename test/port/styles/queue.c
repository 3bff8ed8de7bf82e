/* A priority queue with a key function, kept in a Python list. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>

typedef struct {
    PyObject_HEAD
    PyObject *heap;     /* list of (key, serial, item) */
    PyObject *keyfunc;
    unsigned long long serial;
    char reverse;
} PQ;

static PyTypeObject PQ_Type;
static PyObject *Empty;
#define PQ_Check(op) PyObject_TypeCheck(op, &PQ_Type)

static int
less(PQ *q, Py_ssize_t i, Py_ssize_t j)
{
    return PyObject_RichCompareBool(PyList_GET_ITEM(q->heap, i), PyList_GET_ITEM(q->heap, j), q->reverse ? Py_GT : Py_LT);
}

static void
swap(PyObject *list, Py_ssize_t i, Py_ssize_t j)
{
    PyObject *tmp = PyList_GET_ITEM(list, i);
    PyList_SET_ITEM(list, i, PyList_GET_ITEM(list, j));
    PyList_SET_ITEM(list, j, tmp);
}

static PyObject *
PQ_push(PQ *self, PyObject *item)
{
    PyObject *key, *entry;
    if (self->keyfunc != Py_None)
        key = PyObject_CallFunctionObjArgs(self->keyfunc, item, NULL);
    else {
        key = item;
        Py_INCREF(key);
    }
    if (!key)
        return NULL;
    entry = Py_BuildValue("(NKO)", key, self->serial++, item);
    if (!entry || PyList_Append(self->heap, entry) < 0) {
        Py_XDECREF(entry);
        return NULL;
    }
    Py_DECREF(entry);
    for (Py_ssize_t i = PyList_GET_SIZE(self->heap) - 1; i > 0; i = (i - 1) / 2) {
        int lt = less(self, i, (i - 1) / 2);
        if (lt < 0) return NULL;
        if (!lt) break;
        swap(self->heap, i, (i - 1) / 2);
    }
    Py_RETURN_NONE;
}

static PyObject *
PQ_pop(PQ *self, PyObject *Py_UNUSED(ignored))
{
    Py_ssize_t n = PyList_GET_SIZE(self->heap), i = 0;
    if (n == 0) {
        PyErr_SetNone(Empty);
        return NULL;
    }
    swap(self->heap, 0, --n);
    PyObject *item = PyTuple_GET_ITEM(PyList_GET_ITEM(self->heap, n), 2);
    Py_INCREF(item);
    if (PySequence_DelItem(self->heap, n) < 0)
        goto fail;
    while (2 * i + 1 < n) {
        Py_ssize_t c = 2 * i + 1;
        int lt;
        if (c + 1 < n) {
            if ((lt = less(self, c + 1, c)) < 0) goto fail;
            c += lt;
        }
        if ((lt = less(self, c, i)) < 0) goto fail;
        if (!lt) break;
        swap(self->heap, i, c);
        i = c;
    }
    return item;
fail:
    Py_DECREF(item);
    return NULL;
}

static PyObject *
PQ_from_iter(PyObject *cls, PyObject *iterable)
{
    PyObject *it, *item, *q = PyObject_CallObject(cls, NULL);
    if (q == NULL) return NULL;
    if ((it = PyObject_GetIter(iterable)) == NULL) { Py_DECREF(q); return NULL; }
    while ((item = PyIter_Next(it))) {
        PyObject *r = PQ_push((PQ *)q, item);
        Py_DECREF(item);
        if (!r) break;
        Py_DECREF(r);
    }
    Py_DECREF(it);
    if (PyErr_Occurred()) Py_CLEAR(q);
    return q;
}

static PyObject *
PQ_new(PyTypeObject *type, PyObject *args, PyObject *kwds)
{
    static char *kwlist[] = {"key", "reverse", NULL};
    PyObject *key = Py_None;
    int reverse = 0;
    if (!PyArg_ParseTupleAndKeywords(args, kwds, "|O$p:PQ", kwlist, &key, &reverse))
        return NULL;
    if (key != Py_None && !PyCallable_Check(key))
        return PyErr_Format(PyExc_TypeError, "key must be callable, not %.100s", Py_TYPE(key)->tp_name);
    PQ *self = (PQ *)type->tp_alloc(type, 0);
    if (self != NULL) {
        self->keyfunc = Py_NewRef(key);
        self->reverse = (char)reverse;
        if (!(self->heap = PyList_New(0)))
            Py_CLEAR(self);
    }
    return (PyObject *)self;
}

static int PQ_traverse(PQ *self, visitproc visit, void *arg) { Py_VISIT(self->heap); Py_VISIT(self->keyfunc); return 0; }
static int PQ_clear(PQ *self) { Py_CLEAR(self->heap); Py_CLEAR(self->keyfunc); return 0; }
static void PQ_dealloc(PQ *self) { PyObject_GC_UnTrack(self); PQ_clear(self); Py_TYPE(self)->tp_free((PyObject *)self); }
static Py_ssize_t PQ_len(PQ *self) { return PyList_Size(self->heap); }

static PyObject *
PQ_repr(PQ *self)
{
    PyObject *r = PyUnicode_FromFormat("%s(%R)", _PyType_Name(Py_TYPE(self)), self->heap);
    return r;
}

static PyObject *
PQ_richcompare(PyObject *a, PyObject *b, int op)
{
    if (!PQ_Check(b) || (op != Py_EQ && op != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    return PyObject_RichCompare(((PQ *)a)->heap, ((PQ *)b)->heap, op);
}

static PyMethodDef PQ_methods[] = {
    {"push", (PyCFunction)PQ_push, METH_O, PyDoc_STR("Add an item.")},
    {"pop", (PyCFunction)PQ_pop, METH_NOARGS, PyDoc_STR("Take the first.")},
    {"of", PQ_from_iter, METH_O | METH_CLASS, NULL},
    {NULL}
};
static PyMemberDef PQ_members[] = {
    {"key", T_OBJECT, offsetof(PQ, keyfunc), READONLY},
    {"reverse", T_BOOL, offsetof(PQ, reverse), READONLY},
    {NULL}
};
static PySequenceMethods PQ_as_sequence = { (lenfunc)PQ_len };

static PyTypeObject PQ_Type = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "m.PQ", .tp_basicsize = sizeof(PQ), .tp_dealloc = (destructor)PQ_dealloc,
    .tp_repr = (reprfunc)PQ_repr, .tp_as_sequence = &PQ_as_sequence, .tp_hash = PyObject_HashNotImplemented,
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, .tp_traverse = (traverseproc)PQ_traverse, .tp_clear = (inquiry)PQ_clear,
    .tp_richcompare = PQ_richcompare, .tp_methods = PQ_methods, .tp_members = PQ_members, .tp_new = PQ_new,
};

static struct PyModuleDef moddef = {PyModuleDef_HEAD_INIT, "m", "Queues.", -1};

PyMODINIT_FUNC
PyInit_m(void)
{
    PyObject *m = NULL;
    if (PyType_Ready(&PQ_Type) < 0) goto error;
    if ((m = PyModule_Create(&moddef)) == NULL) goto error;
    Empty = PyErr_NewException("m.Empty", PyExc_IndexError, NULL);
    if (PyModule_AddObjectRef(m, "Empty", Empty) < 0 || PyModule_AddType(m, &PQ_Type) < 0) goto error;
    if (PyModule_AddIntMacro(m, EDOM) < 0) goto error;
    return m;
error:
    Py_XDECREF(m);
    Py_CLEAR(Empty);
    return NULL;
}
