// Makes one API call and says what came of it. measure.ts fills in the cases.
#define NDEBUG
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <datetime.h>
#include <frameobject.h>
#include <marshal.h>
#include <structmember.h>
#include <sys/mman.h>

#ifdef HPY
#include <hpy.h>
static HPyContext *ctx;

// Neither conversion changes a count.
static HPy handle_of(PyObject *object) {
    HPy handle = HPy_FromPyObject(ctx, object);
    Py_XDECREF(object);
    return handle;
}

static PyObject *object_of(HPy handle) {
    PyObject *object = HPy_AsPyObject(ctx, handle);
    Py_XDECREF(object);
    return object;
}
#endif

#define MOST 20

static PyObject *nothing(PyObject *self, PyObject *unused) { Py_RETURN_NONE; }
static PyMethodDef method = {"x", nothing, METH_NOARGS};
static PyType_Slot no_slots[] = {{0}};
static PyType_Spec spec = {"m.T", 0, 0, Py_TPFLAGS_DEFAULT, no_slots};
static PyModuleDef other = {PyModuleDef_HEAD_INIT, "other", NULL, 8};
_Py_IDENTIFIER(x);

static char texts[MOST][16] = {"x", "x", "x", "x"};
static void *scratch;
static PyObject *returned, *written[MOST];
static const void *volatile address;
static volatile long long number;

static void make_call(long index, PyObject **a) {
    switch (index) {
    // cases
    }
}

/// (object, its count) for an object, with no reference taken yet; None for null.
static PyObject *counted(PyObject *object, Py_ssize_t count) {
    return object ? Py_BuildValue("On", object, count) : Py_BuildValue("");
}

/// call(index, arguments), where `...` in the list stands for null.
static PyObject *call(PyObject *self, PyObject *args) {
    long index;
    PyObject *arguments, *a[MOST];
    Py_ssize_t before[MOST], pending[MOST], after[MOST], counts[MOST];
    if (!PyArg_ParseTuple(args, "lO!", &index, &PyList_Type, &arguments)) return NULL;
    Py_ssize_t size = PyList_GET_SIZE(arguments);
    for (Py_ssize_t i = 0; i < size; i++) {
        a[i] = PyList_GET_ITEM(arguments, i) == Py_Ellipsis ? NULL : PyList_GET_ITEM(arguments, i);
        before[i] = a[i] ? Py_REFCNT(a[i]) : 0;
    }
    scratch = calloc(1, 1024);
    memset(written, 0, sizeof written);
    make_call(index, a);
    // An offset from null crashes whoever reads it.
    if (address && (size_t)address < 4096) abort();
    // A pending exception keeps objects that clearing it releases, so both counts are taken.
    for (Py_ssize_t i = 0; i < size; i++) pending[i] = a[i] ? Py_REFCNT(a[i]) : 0;
    int raised = PyErr_Occurred() != NULL;
    PyErr_Clear();
    Py_ssize_t count = returned ? Py_REFCNT(returned) : 0;
    for (Py_ssize_t i = 0; i < size; i++) {
        after[i] = a[i] ? Py_REFCNT(a[i]) : 0;
        counts[i] = written[i] ? Py_REFCNT(written[i]) : 0;
    }
    PyObject *changes = PyList_New(size), *outputs = PyList_New(size);
    for (Py_ssize_t i = 0; i < size; i++) {
        PyList_SET_ITEM(changes, i, Py_BuildValue("nn", pending[i] - before[i], after[i] - before[i]));
        PyList_SET_ITEM(outputs, i, counted(written[i], counts[i]));
    }
    return Py_BuildValue("iLNNN", raised, number, counted(returned, count), outputs, changes);
}

/// Takes references that are never released, so that a call may steal.
static PyObject *protect(PyObject *self, PyObject *object) {
    for (int i = 0; i < 8; i++) Py_INCREF(object);
    Py_RETURN_NONE;
}

/// A plain `object` at the end of a page: any read of a concrete type's fields crashes.
static PyObject *stranger(PyObject *self, PyObject *unused) {
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages + 4096, 4096, PROT_NONE);
    return PyObject_Init((PyObject *)(pages + 4096 - sizeof(PyObject)), &PyBaseObject_Type);
}

static PyObject *capsule(PyObject *self, PyObject *unused) { return PyCapsule_New(texts, "x", NULL); }
static PyObject *instance_method(PyObject *self, PyObject *function) { return PyInstanceMethod_New(function); }
static PyObject *stateful_module(PyObject *self, PyObject *unused) { return PyModule_Create(&other); }
static PyObject *module_type(PyObject *self, PyObject *module) { return PyType_FromModuleAndSpec(module, &spec, NULL); }

static PyObject *import_datetime(PyObject *self, PyObject *unused) {
    PyDateTime_IMPORT;
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"call", call, METH_VARARGS},
    {"protect", protect, METH_O},
    {"stranger", stranger, METH_NOARGS},
    {"capsule", capsule, METH_NOARGS},
    {"instance_method", instance_method, METH_O},
    {"stateful_module", stateful_module, METH_NOARGS},
    {"module_type", module_type, METH_O},
    {"import_datetime", import_datetime, METH_NOARGS},
    {NULL},
};

#ifdef HPY
HPyDef_SLOT(keep_context, HPy_mod_exec)
static int keep_context_impl(HPyContext *context, HPy module) {
    ctx = context;
    return 0;
}
static HPyDef *defines[] = {&keep_context, NULL};
static HPyModuleDef definition = {.legacy_methods = methods, .defines = defines};
HPy_MODINIT(m, definition)
#else
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&definition); }
#endif
