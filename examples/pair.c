// A plain C API type. It is correct today, but its dealloc releases Python objects,
// which HPy's destroy function may not do: see the dealloc-decref warning.
#include <Python.h>
#include <structmember.h>

typedef struct {
    PyObject_HEAD
    PyObject *first;
    PyObject *second;
} Pair;

static PyObject *Pair_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    PyObject *first, *second;
    if (!PyArg_ParseTuple(args, "OO", &first, &second))
        return NULL;
    Pair *self = (Pair *)type->tp_alloc(type, 0);
    if (self == NULL)
        return NULL;
    Py_INCREF(first);
    self->first = first;
    Py_INCREF(second);
    self->second = second;
    return (PyObject *)self;
}

static void Pair_dealloc(Pair *self)
{
    Py_XDECREF(self->first);
    Py_XDECREF(self->second);
    Py_TYPE(self)->tp_free((PyObject *)self);
}

static PyMemberDef Pair_members[] = {
    {"first", T_OBJECT_EX, offsetof(Pair, first), READONLY},
    {"second", T_OBJECT_EX, offsetof(Pair, second), READONLY},
    {NULL},
};

static PyTypeObject PairType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "pair.Pair",
    .tp_basicsize = sizeof(Pair),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = Pair_new,
    .tp_dealloc = (destructor)Pair_dealloc,
    .tp_members = Pair_members,
};

static PyModuleDef pair_module = {PyModuleDef_HEAD_INIT, .m_name = "pair", .m_size = -1};

PyMODINIT_FUNC PyInit_pair(void)
{
    PyObject *module = PyModule_Create(&pair_module);
    if (module != NULL && PyModule_AddType(module, &PairType) < 0)
        Py_CLEAR(module);
    return module;
}
