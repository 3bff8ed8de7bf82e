/* Instances that point to one another, getters that share a function, and text read from a field. */
#include <Python.h>

typedef struct Node {
    PyObject_HEAD
    PyObject *name;
    struct Node *next;
    double box[2];
} Node;

static PyObject *NodeType;

static int Node_traverse(Node *self, visitproc visit, void *arg)
{
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(self->name);
    Py_VISIT(self->next);
    return 0;
}

static int Node_clear(Node *self)
{
    Py_CLEAR(self->name);
    Py_CLEAR(self->next);
    return 0;
}

static void Node_dealloc(Node *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    Node_clear(self);
    type->tp_free(self);
    Py_DECREF(type);
}

static int Node_init(Node *self, PyObject *args, PyObject *kwds)
{
    PyObject *name;
    if (kwds != NULL && PyDict_Size(kwds) != 0) {
        PyErr_SetString(PyExc_TypeError, "no keywords");
        return -1;
    }
    if (!PyArg_ParseTuple(args, "U|(dd)", &name, &self->box[0], &self->box[1]))
        return -1;
    Py_XSETREF(self->name, Py_NewRef(name));
    return 0;
}

static PyObject *Node_link(Node *self, PyObject *next)
{
    if (next != Py_None && !PyObject_TypeCheck(next, (PyTypeObject *)NodeType))
        return PyErr_Format(PyExc_TypeError, "cannot link to %.50s", Py_TYPE(next)->tp_name);
    Node *old = self->next;
    if (next == Py_None)
        self->next = NULL;
    else {
        Py_INCREF(next);
        self->next = (Node *)next;
    }
    if (old == NULL)
        Py_RETURN_NONE;
    return (PyObject *)old;
}

static Py_ssize_t Node_length(Node *self)
{
    Py_ssize_t n = 1;
    for (Node *node = self->next; node != NULL && node != self; node = node->next)
        n++;
    return n;
}

static PyObject *Node_find(Node *self, PyObject *args, PyObject *kwds)
{
    PyObject *fallback = kwds ? PyDict_GetItemString(kwds, "fallback") : NULL;
    PyObject *wanted;
    if (!PyArg_UnpackTuple(args, "find", 1, 1, &wanted))
        return NULL;
    const char *prefix = PyUnicode_AsUTF8(wanted);
    if (prefix == NULL)
        return NULL;
    Node *node = self;
    while (node) {
        const char *name = PyUnicode_AsUTF8(node->name);
        if (name == NULL)
            return NULL;
        if (strncmp(name, prefix, strlen(prefix)) == 0) {
            Py_INCREF(node);
            return (PyObject *)node;
        }
        node = node->next;
    }
    return Py_NewRef(fallback ? fallback : Py_None);
}

static PyObject *Node_names(Node *self, PyObject *unused)
{
    Py_ssize_t i = 0, n = Node_length(self);
    PyObject *names = PyList_New(n);
    if (names == NULL)
        return NULL;
    for (Node *node = self; i < n; node = node->next) {
        Py_INCREF(node->name);
        PyList_SET_ITEM(names, i++, node->name);
    }
    if (PyList_Sort(names) < 0) {
        Py_DECREF(names);
        return NULL;
    }
    PyObject *separator = PyUnicode_FromString(", ");
    PyObject *text = separator ? PyUnicode_Join(separator, names) : NULL;
    Py_XDECREF(separator);
    Py_DECREF(names);
    return text;
}

static PyObject *Node_side(Node *self, void *closure)
{
    return PyFloat_FromDouble(self->box[(size_t)closure]);
}

static PyObject *Node_name(Node *self, void *closure)
{
    Py_INCREF(self->name);
    return self->name;
}

static PyMethodDef Node_methods[] = {
    {"link", (PyCFunction)Node_link, METH_O},
    {"find", (PyCFunction)Node_find, METH_VARARGS | METH_KEYWORDS},
    {"names", (PyCFunction)Node_names, METH_NOARGS},
    {NULL},
};

static PyGetSetDef Node_getset[] = {
    {"width", (getter)Node_side, NULL, NULL, (void *)0},
    {"height", (getter)Node_side, NULL, NULL, (void *)1},
    {"name", (getter)Node_name},
    {NULL},
};

static PyType_Slot Node_slots[] = {
    {Py_tp_new, PyType_GenericNew},   {Py_tp_init, Node_init},     {Py_tp_dealloc, Node_dealloc},
    {Py_tp_traverse, Node_traverse},  {Py_tp_clear, Node_clear},   {Py_sq_length, Node_length},
    {Py_tp_methods, Node_methods},    {Py_tp_getset, Node_getset}, {0, NULL},
};

static PyType_Spec Node_spec = {"m.Node", sizeof(Node), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, Node_slots};

static int exec(PyObject *module)
{
    NodeType = PyType_FromModuleAndSpec(module, &Node_spec, NULL);
    return PyModule_AddObjectRef(module, "Node", NodeType);
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, exec}, {0, NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, 0, NULL, slots};

PyMODINIT_FUNC PyInit_m(void)
{
    return PyModuleDef_Init(&definition);
}
