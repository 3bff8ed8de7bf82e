/* What only some versions or builds have. */
#include "probe.h"

typedef struct { PyObject_HEAD PyObject *next; } Link;
static long freed;

#if BEFORE(13)
static void conditional_dealloc(Link *self)
{
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN_CONDITION(self, 1)
    Py_XDECREF(self->next);
    freed++;
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}

static void safe_dealloc(Link *self)
{
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_SAFE_BEGIN(self)
    Py_XDECREF(self->next);
    freed++;
    PyObject_GC_Del(self);
    Py_TRASHCAN_SAFE_END(self)
}

static int link_traverse(Link *self, visitproc visit, void *arg) { Py_VISIT(self->next); return 0; }
#define LINK(dealloc) {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.Link", .tp_basicsize = sizeof(Link), \
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, .tp_dealloc = (destructor)dealloc, .tp_traverse = (traverseproc)link_traverse}
static PyTypeObject Conditional = LINK(conditional_dealloc), Safe = LINK(safe_dealloc);

static long free_chain(PyTypeObject *type, long length)
{
    PyObject *head = NULL;
    PyType_Ready(type);
    while (length--) { Link *link = (Link *)PyType_GenericAlloc(type, 0); link->next = head; head = (PyObject *)link; }
    freed = 0;
    Py_DECREF(head);
    return freed;
}
#endif

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    WHEN(Py_Exit) Py_Exit(N(0));
#if BEFORE(11)
    NEW1(_PyObject_CallNoArg)
#endif
#if PY_MINOR_VERSION == 10
    static PyType_Slot no_slots[] = {{0}};
    static PyType_Spec owned_spec = {"m.Owned", 0, 0, Py_TPFLAGS_BASETYPE, no_slots};
    WHEN(owned_type) return AS_NEW(PyType_FromModuleAndSpec(module, &owned_spec, NULL));
    WHEN(_PyType_GetModuleByDef) return AS_BOOL(_PyType_GetModuleByDef(T(0), &probe_module) == module);
#endif
#if PY_MINOR_VERSION == 12
    static PyType_Slot managed_slots[] = {{Py_tp_traverse, _PyObject_VisitManagedDict}, {0}};
    static PyType_Spec managed = {"m.Managed", 0, 0, Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_MANAGED_DICT | Py_TPFLAGS_MANAGED_WEAKREF, managed_slots};
    WHEN(managed_type) return AS_NEW(PyType_FromSpec(&managed));
    CALL(VOID, _PyObject_ClearManagedDict, O(0))
#endif
#if BEFORE(13)
    WHEN(Py_TRASHCAN_BEGIN_CONDITION) return AS_INT(free_chain(&Conditional, N(0)));
    WHEN(Py_TRASHCAN_SAFE_BEGIN) return AS_INT(free_chain(&Safe, N(0)));
    WHEN(_PyUnicode_FastCopyCharacters) {
        PyObject *target = PyUnicode_New(4, 0xffff);
        PyUnicode_Fill(target, 0, 4, 0x20ac);
        _PyUnicode_FastCopyCharacters(target, N(1), O(0), N(2), N(3));
        return AS_NEW(target);
    }
#endif
#ifdef Py_GIL_DISABLED
    CALL(INT, PyUnstable_Module_SetGIL, O(0), Py_MOD_GIL_NOT_USED)
#endif
#if SINCE(15)
    PyObject *a = Py_None, *b = Py_None;
    static const char *keywords[] = {"a", "b", NULL};
    CALL(NEW, PyTuple_FromArray, &ARG(1), N(0))
    WHEN(PyArg_ParseArray) { int ok = PyArg_ParseArray(&ARG(0), PyTuple_GET_SIZE(args) - 1, "U|O:f", &a, &b); BUILD("iOO", ok, a, b); }
    WHEN(PyArg_ParseArrayAndKeywords) { int ok = PyArg_ParseArrayAndKeywords(&ARG(2), N(0), O(1), "U|O:f", keywords, &a, &b); BUILD("iOO", ok, a, b); }
#endif
    Py_RETURN_NONE;
}
