#include "probe.h"

static PyMethodDef methods[] = {{"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS, NULL}, {NULL}};
static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0}};
static PyType_Spec spec = {"m.Box", 0, 0, Py_TPFLAGS_BASETYPE, slots};

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    NEW2(Py_GenericAlias)
    WHEN(generic_type) return AS_NEW(PyType_FromSpec(&spec));
    WHEN(is_alias) return AS_BOOL(Py_IS_TYPE(O(0), &Py_GenericAliasType));
    Py_RETURN_NONE;
}
