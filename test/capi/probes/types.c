#include "probe.h"

typedef struct { PyObject_VAR_HEAD PyObject *value; int number; char items[1]; } Box;

static int box_traverse(Box *self, visitproc visit, void *arg) { Py_VISIT(self->value); return 0; }
static int box_clear(Box *self) { Py_CLEAR(self->value); return 0; }
static void box_finalize(PyObject *self) { PySys_WriteStdout("finalized\n"); }

static void box_dealloc(Box *self)
{
    if (PyObject_CallFinalizerFromDealloc((PyObject *)self) < 0) return;
    PyObject_GC_UnTrack(self);
    Py_TRASHCAN_BEGIN(self, box_dealloc)
    box_clear(self);
    PyObject_GC_Del(self);
    Py_TRASHCAN_END
}

static PyTypeObject BoxType = {
    PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.Box", .tp_basicsize = sizeof(Box), .tp_itemsize = 1, .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = PyType_GenericNew, .tp_dealloc = (destructor)box_dealloc, .tp_traverse = (traverseproc)box_traverse, .tp_clear = (inquiry)box_clear, .tp_finalize = box_finalize,
};
static PyTypeObject PlainType = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.Plain", .tp_basicsize = sizeof(Box), .tp_itemsize = 1};

static PyObject *echo(PyObject *self, PyObject *argument) { return Py_BuildValue("OO", self ? self : Py_Ellipsis, argument); }
static PyObject *with_class(PyObject *self, PyTypeObject *class, PyObject *const *vector, size_t count, PyObject *names) { return owned((PyObject *)class); }
static PyObject *get_answer(PyObject *self, void *closure) { return PyLong_FromVoidPtr(closure); }
static PyObject *show(PyObject *self) { return PyUnicode_FromString("Made"); }
static PyMethodDef functions[] = {{"echo", echo, METH_O, "Echoes."}, {NULL}};
static PyMethodDef class_function = {"with_class", (PyCFunction)with_class, METH_METHOD | METH_FASTCALL | METH_KEYWORDS};
static PyMethodDef never_called = {"__class_getitem__", Py_GenericAlias, METH_O | METH_CLASS};
static PyGetSetDef answer = {"answer", get_answer, NULL, NULL, (void *)42};
static PyMemberDef number = {"number", T_INT, offsetof(Box, number)};
static PyType_Slot slots[] = {{Py_tp_repr, show}, {Py_tp_doc, "Made here."},
#if SINCE(14)
    {Py_tp_token, slots},
#endif
    {0}};
static PyType_Spec spec = {"m.Made", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};

static int execute(PyObject *module) { *(int *)PyModule_GetState(module) += 5; return PyModule_AddIntConstant(module, "ran", 1); }
static PyModuleDef_Slot module_slots[] = {{Py_mod_exec, execute}, {0}};
static PyModuleDef phased = {PyModuleDef_HEAD_INIT, "phased", "In two phases.", sizeof(int), functions, module_slots};
static PyModuleDef single = {PyModuleDef_HEAD_INIT, "single", NULL, 0};

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
    if (PyType_Ready(&PlainType) < 0) return NULL;
    WHEN(add_type) return AS_INT(PyModule_AddType(module, &BoxType));
    WHEN(allocators) {
        char *raw = PyMem_RawRealloc(PyMem_RawMalloc(1), 9), *zeros = PyMem_RawCalloc(2, 2), *block = PyMem_Realloc(PyMem_Calloc(2, 2), 600);
        char *small = PyObject_Realloc(PyObject_Calloc(1, 3), 5), *empty = PyMem_Malloc(0);
        int *numbers = PyMem_New(int, 1);
        numbers[0] = 4;
        PyMem_Resize(numbers, int, 50);
        PyObject *result = Py_BuildValue("iiiiii", zeros[3], block[3], small[2], numbers[0], empty != NULL, PyMem_Malloc(PY_SSIZE_T_MAX) == NULL);
        PyMem_RawFree(raw); PyMem_RawFree(zeros); PyMem_Free(block); PyObject_Free(small); PyMem_Free(empty); PyMem_Free(numbers);
        return AS_NEW(result);
    }
    WHEN(plain) {
        Box *box = PyObject_Malloc(sizeof(Box) + 2);
        Py_SET_SIZE(PyObject_InitVar((PyVarObject *)box, &PlainType, 2), 1);
        Py_SET_TYPE(box, &PlainType);
        BUILD("nNNNNNNN", Py_SIZE(box), box, PyObject_Init(PyObject_Malloc(sizeof(Box)), &PlainType), PyObject_New(Box, &PlainType), PyObject_NewVar(Box, &PlainType, 3),
            _PyObject_New(&PlainType), _PyObject_NewVar(&PlainType, 1), PyType_GenericAlloc(&PlainType, 1));
    }
    WHEN(collected) {
        Box *box = N(1) == 0 ? PyObject_GC_New(Box, &BoxType) : N(1) == 1 ? (Box *)_PyObject_GC_New(&BoxType) : N(1) == 2 ? PyObject_GC_NewVar(Box, &BoxType, 1) : (Box *)_PyObject_GC_NewVar(&BoxType, 1);
        box->value = OWN(0);
        box->number = 3;
        box = N(1) % 2 ? PyObject_GC_Resize(Box, box, 900) : (Box *)_PyObject_GC_Resize((PyVarObject *)box, 900);
        int before = PyObject_GC_IsTracked((PyObject *)box);
        PyObject_GC_Track(box);
        PyObject_CallFinalizer((PyObject *)box);
        BUILD("iiiniN", before, PyObject_GC_IsTracked((PyObject *)box), PyObject_GC_IsFinalized((PyObject *)box), Py_SIZE(box), box->number, box);
    }
    WHEN(cycle) { Box *box = (Box *)PyType_GenericNew(&BoxType, NULL, NULL); box->value = (PyObject *)box; return AS_INT(PyGC_Collect()); }
#if SINCE(10)
    CALL(INT, PyGC_Enable) CALL(INT, PyGC_Disable) CALL(INT, PyGC_IsEnabled) CALL(INT, PyModule_AddObjectRef, O(0), "x", O(1))
#endif

#if SINCE(15)
    CALL(NEW, PyType_GetModuleByToken, T(0), &phased) INT1(PyModule_Exec)
    WHEN(module_parts) { void *token; Py_ssize_t size; PyModule_GetToken(O(0), &token); PyModule_GetStateSize(O(0), &size); BUILD("in", token == &phased, size); }
#endif
    WHEN(PyType_ClearCache) return AS_VOID(PyType_ClearCache());
    WHEN(revive) { PyObject *object = PyType_GenericAlloc(&PlainType, 0); Py_SET_REFCNT(object, 0); _Py_NewReference(object); size_t count = Py_REFCNT(object); Py_SET_REFCNT(object, 0); _Py_Dealloc(object); return AS_INT(count); }
#if SINCE(13)
    static PyType_Slot managed_slots[] = {{Py_tp_traverse, PyObject_VisitManagedDict}, {0}};
    static PyType_Spec managed = {"m.Managed", 0, 0, Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_MANAGED_DICT, managed_slots};
    WHEN(managed_type) return AS_NEW(PyType_FromSpec(&managed));
    CALL(VOID, PyObject_ClearManagedDict, O(0))
#endif
    CALL(NEW, PyType_FromSpec, &spec) CALL(NEW, PyType_FromSpecWithBases, &spec, O(0)) CALL(NEW, PyType_FromModuleAndSpec, O(0), &spec, NULL)
    CALL(INT, PyType_IsSubtype, T(0), T(1)) CALL(BOOL, PyObject_TypeCheck, O(0), T(1)) CALL(LENT, PyType_GetModule, T(0)) CALL(BOOL, PyType_GetModuleState, T(0))
    CALL(BOOL, PyType_GetSlot, T(0), N(1)) CALL(LENT, _PyType_Lookup, T(0), O(1)) CALL(TEXT, _PyType_Name, T(0)) CALL(VOID, PyType_Modified, T(0))
    WHEN(flags) BUILD("iiii", !!PyType_HasFeature(T(0), Py_TPFLAGS_HEAPTYPE), !!PyType_FastSubclass(T(0), Py_TPFLAGS_LIST_SUBCLASS), !!PyType_IS_GC(T(0)), !!(PyType_GetFlags(T(0)) & Py_TPFLAGS_BASETYPE));
#if SINCE(11)
    CALL(NEW, PyType_GetName, T(0)) CALL(NEW, PyType_GetQualName, T(0)) CALL(LENT, PyType_GetModuleByDef, T(0), &phased) CALL(INT, PyType_SUPPORTS_WEAKREFS, T(0))
#endif
#if SINCE(12)
    static PyType_Spec relative = {"m.Relative", -4, 0, Py_TPFLAGS_DEFAULT, slots};
    CALL(NEW, PyType_FromMetaclass, T(0), NULL, &relative, O(1)) CALL(NEW, PyType_GetDict, T(0)) CALL(BOOL, PyObject_GetItemData, O(0))
    WHEN(type_data) BUILD("nn", (char *)PyObject_GetTypeData(O(0), Py_TYPE(O(0))) - (char *)O(0) - Py_TYPE(O(0))->tp_base->tp_basicsize, PyType_GetTypeDataSize(Py_TYPE(O(0))));
#endif
#if SINCE(13)
    CALL(NEW, PyType_GetModuleName, T(0)) CALL(NEW, PyType_GetFullyQualifiedName, T(0)) CALL(INT, PyModule_Add, O(0), "x", OWN(1)) CALL(NEW, PyImport_AddModuleRef, S(0))
#endif
#if SINCE(14)
    CALL(INT, PyType_Freeze, T(0)) NEW2(PyImport_ImportModuleAttr) CALL(NEW, PyImport_ImportModuleAttrString, "sys", S(0))
    WHEN(PyType_GetBaseByToken) { PyTypeObject *out; int status = PyType_GetBaseByToken(T(0), slots, &out); BUILD("iN", status, or_null((PyObject *)out)); }
#endif

    WHEN(c_functions) BUILD("NNN", PyCFunction_New(functions, O(0)), (PyCFunction_NewEx)(functions, NULL, O(1)), PyCMethod_New(&class_function, NULL, NULL, &BoxType));
    CALL(NEW, PyCMethod_New, functions, NULL, NULL, &BoxType) CALL(LENT, PyCFunction_GetSelf, O(0)) INT1(PyCFunction_GetFlags) CALL(BOOL, PyCFunction_GetFunction, O(0))
    WHEN(function_macros) BUILD("iiO", PyCFunction_GET_FUNCTION(O(0)) == echo, PyCFunction_GET_FLAGS(O(0)), PyCFunction_GET_SELF(O(0)));
    WHEN(descriptors) BUILD("NNNN", PyDescr_NewMethod(&BoxType, functions), PyDescr_NewClassMethod(&BoxType, functions), PyDescr_NewGetSet(&BoxType, &answer), PyDescr_NewMember(&BoxType, &number));
    CALL(NEW, PyDescr_NewClassMethod, &BoxType, &never_called)
    WHEN(member) { int status = PyMember_SetOne((char *)O(0), &number, O(1)); BUILD("iN", status, status ? owned(Py_None) : PyMember_GetOne((char *)O(0), &number)); }

    CALL(NEW, PyModule_New, S(0)) NEW1(PyModule_NewObject) CALL(NEW, PyModule_Create2, &single, PYTHON_API_VERSION)
    CALL(NEW, PyModule_FromDefAndSpec, &phased, O(0)) CALL(NEW, PyModule_FromDefAndSpec2, (PyModuleDef *)PyModuleDef_Init(&phased), O(0), PYTHON_API_VERSION)
    WHEN(PyModule_ExecDef) { int status = PyModule_ExecDef(O(0), &phased); BUILD("iii", status, *(int *)PyModule_GetState(O(0)), PyModule_GetDef(O(0)) == &phased); }
    WHEN(PyModule_AddObject) { int status = PyModule_AddObject(O(0), "x", OWN(1)); if (status) Py_XDECREF(O(1)); return AS_INT(status); }
    CALL(INT, PyModule_AddStringConstant, O(0), "s", "text") CALL(INT, PyModule_AddFunctions, O(0), functions) CALL(INT, PyModule_SetDocString, O(0), "Doc.")
    CALL(BOOL, PyModule_GetDict, O(0)) CALL(BOOL, PyModule_GetState, O(0)) CALL(BOOL, PyModule_GetDef, O(0)) NEW1(PyModule_GetNameObject) CALL(TEXT, PyModule_GetName, O(0))
    NEW1(PyModule_GetFilenameObject) CALL(TEXT, PyModule_GetFilename, O(0))
    WHEN(module_registry) {
        int found = PyState_FindModule(&probe_module) == module, added = PyState_AddModule(O(0), &single), same = PyState_FindModule(&single) == O(0), removed = PyState_RemoveModule(&single);
        BUILD("iiiii", found, added, same, removed, PyState_FindModule(&single) == NULL);
    }
    CALL(NEW, PyImport_ImportModule, S(0)) NEW1(PyImport_Import) CALL(LENT, PyImport_AddModule, S(0)) CALL(LENT, PyImport_AddModuleObject, O(0)) NEW1(PyImport_GetModule)
    CALL(NEW, PyImport_ImportModuleLevel, S(0), NULL, NULL, NULL, 0) CALL(NEW, PyImport_ImportModuleLevelObject, O(0), NULL, NULL, NULL, 0) CALL(LENT, PyImport_GetModuleDict)
#if BEFORE(15)
    CALL(NEW, PyImport_ImportModuleNoBlock, S(0))
#endif
    WHEN(variables) BUILD("OOOOOOOOO", &PyBaseObject_Type, &PyDictProxy_Type, &PyFunction_Type, &PyGen_Type, &PyReversed_Type, &PyTraceBack_Type, &PyDictIterKey_Type, PyExc_IOError, Py_NotImplemented);
    Py_RETURN_NONE;
}
