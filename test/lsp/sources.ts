/** A module that leaks when one call fails, with a helper, a borrowed reference and a stolen one. */
export const PAIRS = `#include <Python.h>

static PyObject *label_of(PyObject *item)
{
    return PyObject_Repr(item);
}

static PyObject *labelled(PyObject *module, PyObject *item)
{
    PyObject *pair = PyTuple_New(2);
    if (pair == NULL)
        return NULL;
    PyObject *label = label_of(item);
    if (label == NULL)
        return NULL; /* loses the pair */
    PyTuple_SET_ITEM(pair, 0, label);
    PyTuple_SET_ITEM(pair, 1, Py_NewRef(item));
    return pair;
}

static PyObject *first(PyObject *module, PyObject *items)
{
    PyObject *head = PyList_GetItem(items, 0);
    if (head == NULL)
        return NULL;
    return PyObject_Str(head);
}

static PyMethodDef methods[] = {
    {"labelled", labelled, METH_O},
    {"first", first, METH_O},
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "pairs", NULL, -1, methods};

PyMODINIT_FUNC PyInit_pairs(void)
{
    return PyModule_Create(&definition);
}
`;
