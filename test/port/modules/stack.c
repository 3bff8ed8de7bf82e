/* Objects kept in memory of the type's own: an array on the heap, and one in the struct. */
#include <Python.h>

typedef struct {
    PyObject_HEAD
    PyObject **items;
    Py_ssize_t capacity, count;
    PyObject *last[2];
} Stack;

static int Stack_traverse(Stack *self, visitproc visit, void *arg)
{
    for (Py_ssize_t i = 0; i < self->count; i++)
        Py_VISIT(self->items[i]);
    Py_VISIT(self->last[0]);
    Py_VISIT(self->last[1]);
    return 0;
}

static int Stack_clear(Stack *self)
{
    for (Py_ssize_t i = 0; i < self->count; i++)
        Py_CLEAR(self->items[i]);
    self->count = 0;
    Py_CLEAR(self->last[0]);
    Py_CLEAR(self->last[1]);
    return 0;
}

static void Stack_dealloc(Stack *self)
{
    PyObject_GC_UnTrack(self);
    Stack_clear(self);
    PyMem_Free(self->items);
    Py_TYPE(self)->tp_free((PyObject *)self);
}

static PyObject *Stack_push(Stack *self, PyObject *item)
{
    if (self->count == self->capacity) {
        Py_ssize_t capacity = self->capacity ? 2 * self->capacity : 2;
        PyObject **items = PyMem_Realloc(self->items, capacity * sizeof(PyObject *));
        if (items == NULL)
            return PyErr_NoMemory();
        self->items = items;
        self->capacity = capacity;
    }
    Py_INCREF(item);
    self->items[self->count++] = item;
    Py_RETURN_NONE;
}

static PyObject *Stack_pop(Stack *self, PyObject *unused)
{
    if (self->count == 0) {
        PyErr_SetString(PyExc_IndexError, "empty");
        return NULL;
    }
    PyObject *item = self->items[--self->count];
    Py_XSETREF(self->last[self->count % 2], Py_NewRef(item));
    return item;
}

static PyObject *Stack_item(Stack *self, Py_ssize_t i)
{
    if (i < 0 || i >= self->count) {
        PyErr_SetString(PyExc_IndexError, "out of range");
        return NULL;
    }
    Py_INCREF(self->items[i]);
    return self->items[i];
}

static PyMethodDef Stack_methods[] = {
    {"push", (PyCFunction)Stack_push, METH_O},
    {"pop", (PyCFunction)Stack_pop, METH_NOARGS},
    {NULL}
};

static PySequenceMethods Stack_sequence = {.sq_item = (ssizeargfunc)Stack_item};

static PyTypeObject StackType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "m.Stack",
    .tp_basicsize = sizeof(Stack),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = PyType_GenericNew,
    .tp_dealloc = (destructor)Stack_dealloc,
    .tp_traverse = (traverseproc)Stack_traverse,
    .tp_clear = (inquiry)Stack_clear,
    .tp_as_sequence = &Stack_sequence,
    .tp_methods = Stack_methods,
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, NULL};

PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module != NULL && PyModule_AddType(module, &StackType) < 0)
        Py_CLEAR(module);
    return module;
}
