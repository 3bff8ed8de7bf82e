/* What Python 3.15 adds: arrays of slots, guards of the interpreter, and writers of bytes. */
#include "probe.h"
#include <pythread.h>

#if SINCE(15)
static int token, freed;
static PyObject *answer(PyObject *self, PyObject *unused) { return PyLong_FromLong(*(int *)PyModule_GetState(self)); }
static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS, NULL}, {NULL}};
static int execute(PyObject *module) { *(int *)PyModule_GetState(module) = 42; return 0; }
static void release(void *module) { freed++; }
static PyObject *describe(PyObject *self) { return PyUnicode_FromString("described"); }
static Py_ssize_t three(PyObject *self) { return 3; }

PyABIInfo_VAR(abi);
static PyModuleDef_Slot older[] = {{Py_mod_exec, execute}, {0}};
static PySlot module_slots[] = {PySlot_STATIC_DATA(Py_mod_abi, &abi), PySlot_STATIC_DATA(Py_mod_doc, "Doc."), PySlot_SIZE(Py_mod_state_size, sizeof(int)),
    PySlot_STATIC_DATA(Py_mod_methods, methods), PySlot_DATA(Py_mod_slots, older), PySlot_DATA(Py_mod_token, &token), PySlot_FUNC(Py_mod_state_free, release), PySlot_END};
static PyType_Slot older_type[] = {{Py_mp_length, three}, {0}};
static PySlot looping[] = {PySlot_DATA(Py_slot_subslots, looping), PySlot_END};

static PyThread_type_lock done;
static int attached[4];
static void visit(void *view)
{
    PyInterpreterGuard *guard = PyInterpreterGuard_FromView(view);
    PyThreadStateToken *outer = PyThreadState_Ensure(guard), *inner = PyThreadState_EnsureFromView(view);
    attached[0] = PyThreadState_GetUnchecked() != NULL;
    PyThreadState_Release(inner);
    attached[1] = PyThreadState_GetUnchecked() != NULL;
    PyThreadState_Release(outer);
    attached[2] = PyThreadState_GetUnchecked() != NULL;
    PyInterpreterGuard_Close(guard);
    PyThread_release_lock(done);
}
#endif

static PyObject *probe(PyObject *module, const char *name, PyObject *args)
{
#if SINCE(15)
    CALL(NEW, PyModule_FromSlotsAndSpec, module_slots, O(0)) INT1(PyModule_Exec) WHEN(freed) return AS_INT(freed);
    WHEN(module_with) {
        PySlot slots[] = {{.sl_id = N(1), .sl_flags = N(2) | PySlot_STATIC, .sl_ptr = N(1) == Py_slot_subslots ? (void *)looping : "text"}, PySlot_STATIC_DATA(Py_mod_doc, "Doc."), PySlot_STATIC_DATA(N(3) ? Py_mod_abi : 0, &abi), PySlot_END};
        return AS_NEW(PyModule_FromSlotsAndSpec(N(1) < 0 ? NULL : slots, O(0)));
    }
    WHEN(PyType_FromSlots) {
        PySlot slots[] = {PySlot_STATIC_DATA(Py_tp_name, "m.Made"), PySlot_SIZE(Py_tp_extra_basicsize, 20), PySlot_UINT64(Py_tp_flags, Py_TPFLAGS_BASETYPE),
            PySlot_DATA(Py_tp_module, O(0)), PySlot_DATA(Py_tp_bases, O(1)), PySlot_FUNC(Py_tp_repr, describe), PySlot_DATA(Py_tp_slots, older_type),
            PySlot_DATA(Py_tp_token, &token), {.sl_id = N(3), .sl_size = 64}, PySlot_END};
        return AS_NEW(PyType_FromSlots(slots + N(2)));
    }
    WHEN(during_gc) {
        PyTypeObject *type = Py_TYPE(O(0)), *base;
        void *found, *none;
        int has = PyType_GetBaseByToken_DuringGC(type, &token, &base), lacks = PyType_GetBaseByToken_DuringGC(type, &freed, NULL);
        PyObject *owner = PyType_GetModule_DuringGC(base);
        PyModule_GetToken_DuringGC(owner, &found);
        BUILD("iiOiiiiiii", has, lacks, base, found == &token, PyModule_GetToken_DuringGC(O(0), &none), PyModule_GetDef(owner) == NULL,
            PyType_GetModuleByToken_DuringGC(type, &token) == owner, *(int *)PyType_GetModuleState_DuringGC(base), *(int *)PyModule_GetState_DuringGC(owner),
            (int)((char *)PyObject_GetTypeData_DuringGC(O(0), base) - (char *)O(0)));
    }
    WHEN(PyObject_GetItemData_DuringGC) return AS_BOOL(PyObject_GetItemData_DuringGC(O(0)) == PyObject_GetItemData(O(0)));
    WHEN(PyABIInfo_Check) { PyABIInfo info = {N(0), 0, N(1), 0, N(2)}; return AS_INT(PyABIInfo_Check(N(0) < 0 ? NULL : &info, S(3))); }
    WHEN(guards) {
        PyInterpreterView *view = PyInterpreterView_FromCurrent();
        PyInterpreterView_Close(PyInterpreterView_FromMain());
        PyInterpreterGuard_Close(PyInterpreterGuard_FromCurrent());
        done = PyThread_allocate_lock();
        PyThread_acquire_lock(done, WAIT_LOCK);
        PyThread_start_new_thread(visit, view);
        Py_BEGIN_ALLOW_THREADS
        PyThread_acquire_lock(done, WAIT_LOCK);
        Py_END_ALLOW_THREADS
        PyInterpreterView_Close(view);
        BUILD("iii", attached[0], attached[1], attached[2]);
    }
    WHEN(PyBytesWriter) {
        PyBytesWriter *writer = PyBytesWriter_Create(N(0));
        if (!writer) return AS_NEW(NULL);
        memset(PyBytesWriter_GetData(writer), '-', N(0));
        PyBytesWriter_WriteBytes(writer, "ab", -1);
        PyBytesWriter_Format(writer, "%d", 12345);
        if (PyBytesWriter_Grow(writer, N(1)) < 0 || PyBytesWriter_Resize(writer, PyBytesWriter_GetSize(writer) - 1) < 0) {
            PyBytesWriter_Discard(writer);
            return AS_NEW(NULL);
        }
        if (N(2) == 0) return AS_NEW(PyBytesWriter_Finish(writer));
        if (N(2) == 1) return AS_NEW(PyBytesWriter_FinishWithSize(writer, 2));
        char *end = PyBytesWriter_GrowAndUpdatePointer(writer, 500, (char *)PyBytesWriter_GetData(writer) + 1);
        *end++ = '!';
        return AS_NEW(PyBytesWriter_FinishWithPointer(writer, N(2) == 2 ? end : end - 9));
    }
#endif
    Py_RETURN_NONE;
}
