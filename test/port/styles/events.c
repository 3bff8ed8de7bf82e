#include <Python.h>
#include "structmember.h"

#define MAX_HANDLERS 8
#define RETURN_IF_NULL(x) do { if ((x) == NULL) return NULL; } while (0)

struct emitter {
    PyObject_HEAD
    PyObject *name;
    PyObject *handlers[MAX_HANDLERS];
    int count;
    PyObject *last_error;
    double total;
};

static PyObject *str_emit;
static struct { PyObject *logger; long emitted; } G;
static PyObject *level_names[3];

static int emitter_init(struct emitter *self, PyObject *args, PyObject *kwargs) {
    static const char *const names[] = {"name", NULL};
    PyObject *name = NULL, *tmp;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|U", (char **)names, &name)) return -1;
    if (name == NULL) name = level_names[0];
    tmp = self->name;
    Py_INCREF(name);
    self->name = name;
    Py_XDECREF(tmp);
    return 0;
}

static void emitter_dealloc(struct emitter *self) {
    for (int i = 0; i < self->count; i++) Py_DECREF(self->handlers[i]);
    Py_XDECREF(self->name);
    Py_XDECREF(self->last_error);
    PyObject_Del(self);
}

static PyObject *emitter_on(struct emitter *self, PyObject *f) {
    if (self->count == MAX_HANDLERS) { PyErr_SetString(PyExc_OverflowError, "full"); return NULL; }
    Py_INCREF(f);
    self->handlers[self->count++] = f;
    Py_INCREF(f);
    return f;
}

static PyObject *emitter_off(struct emitter *self, PyObject *noargs) {
    if (!self->count) Py_RETURN_FALSE;
    PyObject *f = self->handlers[--self->count];
    self->handlers[self->count] = NULL;
    return f;
}

static PyObject *emitter_emit(struct emitter *self, PyObject *args, PyObject *kwargs) {
    PyObject *results = PyList_New(0);
    RETURN_IF_NULL(results);
    G.emitted++;
    for (int i = 0; i < self->count; i++) {
        PyObject *r = PyObject_Call(self->handlers[i], args, kwargs);
        if (r == NULL) {
            if (!PyErr_ExceptionMatches(PyExc_ValueError)) { Py_DECREF(results); return NULL; }
            PyErr_Clear();
            continue;
        }
        int rc = PyList_Append(results, r);
        Py_DECREF(r);
        if (rc) { Py_DECREF(results); return NULL; }
    }
    if (G.logger) {
        PyObject *r = PyObject_CallFunction(G.logger, "Oi", self->name, self->count);
        if (!r) PyErr_WriteUnraisable(G.logger);
        Py_XDECREF(r);
    }
    return results;
}

static PyObject *emitter_enter(PyObject *self, PyObject *unused) { Py_INCREF(self); return self; }
static PyObject *emitter_exit(PyObject *self, PyObject *args) {
    PyObject *t, *v, *tb;
    if (!PyArg_ParseTuple(args, "OOO", &t, &v, &tb)) return NULL;
    if (t != Py_None && PyErr_GivenExceptionMatches(t, PyExc_KeyError)) {
        Py_INCREF(v);
        Py_XSETREF(((struct emitter *)self)->last_error, v);
        Py_RETURN_TRUE;
    }
    Py_RETURN_FALSE;
}

static PyObject *emitter_getattro(PyObject *self, PyObject *name) {
    PyObject *r = PyObject_GenericGetAttr(self, name);
    if (r || !PyErr_ExceptionMatches(PyExc_AttributeError)) return r;
    if (PyUnicode_CompareWithASCIIString(name, "size") != 0) return NULL;
    PyErr_Clear();
    return PyLong_FromLong(((struct emitter *)self)->count);
}

static Py_hash_t emitter_hash(struct emitter *self) { return self->name ? PyObject_Hash(self->name) : _Py_HashPointer(self); }

static PyMethodDef emitter_methods[] = {
    {"on", (PyCFunction)emitter_on, METH_O, 0}, {"off", (PyCFunction)emitter_off, METH_NOARGS, 0},
    {"emit", (PyCFunction)emitter_emit, METH_VARARGS | METH_KEYWORDS, 0},
    {"__enter__", emitter_enter, METH_NOARGS, 0}, {"__exit__", emitter_exit, METH_VARARGS, 0}, {0}};
static PyMemberDef emitter_members[] = {
    {"name", T_OBJECT_EX, offsetof(struct emitter, name), READONLY, "its name"},
    {"last_error", T_OBJECT, offsetof(struct emitter, last_error), 0, 0},
    {"total", T_DOUBLE, offsetof(struct emitter, total), 0, 0}, {0}};

static PyTypeObject EmitterType = {PyVarObject_HEAD_INIT(NULL, 0) "m.Emitter", sizeof(struct emitter)};

static PyObject *set_logger(PyObject *mod, PyObject *f) {
    Py_XDECREF(G.logger);
    G.logger = f == Py_None ? NULL : f;
    Py_XINCREF(G.logger);
    return PyLong_FromLong(G.emitted);
}
static PyObject *fire(PyObject *mod, PyObject *args) {
    PyObject *e;
    int level = 0;
    if (!PyArg_ParseTuple(args, "O!|i", &EmitterType, &e, &level)) return NULL;
    return PyObject_CallMethodObjArgs(e, str_emit, level_names[level % 3], NULL);
}
static PyMethodDef functions[] = {{"set_logger", set_logger, METH_O}, {"fire", fire, METH_VARARGS}, {0}};

PyMODINIT_FUNC PyInit_m(void) {
    static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", 0, -1, functions};
    static const char *levels[] = {"info", "warn", "error"};
    PyObject *m, *d;
    EmitterType.tp_flags = Py_TPFLAGS_DEFAULT;
    EmitterType.tp_new = PyType_GenericNew;
    EmitterType.tp_init = (initproc)emitter_init;
    EmitterType.tp_dealloc = (destructor)emitter_dealloc;
    EmitterType.tp_methods = emitter_methods;
    EmitterType.tp_members = emitter_members;
    EmitterType.tp_call = (ternaryfunc)emitter_emit;
    EmitterType.tp_getattro = emitter_getattro;
    EmitterType.tp_hash = (hashfunc)emitter_hash;
    if (PyType_Ready(&EmitterType)) return NULL;
    RETURN_IF_NULL(str_emit = PyUnicode_InternFromString("emit"));
    for (int i = 0; i < 3; i++) RETURN_IF_NULL(level_names[i] = PyUnicode_InternFromString(levels[i]));
    RETURN_IF_NULL(m = PyModule_Create(&def));
    d = PyModule_GetDict(m);
    PyDict_SetItemString(d, "Emitter", (PyObject *)&EmitterType);
    PyObject *max = PyLong_FromLong(MAX_HANDLERS);
    PyDict_SetItemString(EmitterType.tp_dict, "MAX", max);
    Py_XDECREF(max);
    return m;
}
