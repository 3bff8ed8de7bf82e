#include <Python.h>
#include <structmember.h>

/* Immutable cons cells, and a caching decorator. */
typedef struct Cons { PyObject_HEAD PyObject *head; struct Cons *tail; Py_ssize_t size; Py_hash_t hash; } Cons;
typedef struct { PyObject_HEAD PyObject *func; PyObject *name; } Lazy;
static PyTypeObject ConsType;
static PyTypeObject LazyType;
static Cons *Nil;

static Cons *cons(PyObject *head, Cons *tail) {
    Cons *c = PyObject_GC_New(Cons, &ConsType);
    if (!c) return NULL;
    Py_XINCREF(head); Py_XINCREF(tail);
    c->head = head; c->tail = tail; c->size = tail ? tail->size + 1 : 0; c->hash = -1;
    PyObject_GC_Track(c);
    return c;
}
static PyObject *Cons_new(PyTypeObject *t, PyObject *args, PyObject *kw) {
    Cons *list = Nil;
    Py_INCREF(list);
    for (Py_ssize_t i = PyTuple_GET_SIZE(args); i-- && list;) {
        Cons *next = cons(PyTuple_GET_ITEM(args, i), list);
        Py_DECREF(list);
        list = next;
    }
    return (PyObject *)list;
}
static int Cons_traverse(Cons *c, visitproc visit, void *arg) { Py_VISIT(c->head); Py_VISIT(c->tail); return 0; }
static void Cons_dealloc(Cons *c) { PyObject_GC_UnTrack(c); Py_XDECREF(c->head); Py_XDECREF(c->tail); PyObject_GC_Del(c); }
static Py_ssize_t Cons_len(Cons *c) { return c->size; }
static PyObject *Cons_item(Cons *c, Py_ssize_t i) {
    if (i < 0 || i >= c->size) { PyErr_SetString(PyExc_IndexError, "index"); return NULL; }
    while (i--) c = c->tail;
    Py_INCREF(c->head);
    return c->head;
}
static int Cons_contains(Cons *self, PyObject *x) {
    for (Cons *c = self; c != Nil; c = c->tail) {
        int eq = PyObject_RichCompareBool(c->head, x, Py_EQ);
        if (eq) return eq;
    }
    return 0;
}
static Py_hash_t Cons_hash(Cons *self) {
    if (self->hash != -1) return self->hash;
    Py_uhash_t h = 7;
    Cons *c;
    for (c = self; c->tail; c = c->tail) { Py_hash_t x = PyObject_Hash(c->head); if (x == -1) return -1; h = h * 31 + x; }
    return self->hash = h == (Py_uhash_t)-1 ? -2 : (Py_hash_t)h;
}
static PyObject *Cons_push(Cons *self, PyObject *x) { return (PyObject *)cons(x, self); }
static PyObject *Cons_cmp(PyObject *a, PyObject *b, int op) {
    if (Py_TYPE(a) != Py_TYPE(b)) Py_RETURN_NOTIMPLEMENTED;
    Py_RETURN_RICHCOMPARE(((Cons *)a)->size, ((Cons *)b)->size, op);
}
static PySequenceMethods Cons_seq = {.sq_length = (lenfunc)Cons_len, .sq_item = (ssizeargfunc)Cons_item, .sq_contains = (objobjproc)Cons_contains};
static PyMethodDef Cons_methods[] = {{"push", (PyCFunction)Cons_push, METH_O}, {0}};
static PyMemberDef Cons_members[] = {{"tail", T_OBJECT, offsetof(Cons, tail), READONLY}, {0}};
static PyTypeObject ConsType = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.Cons", .tp_basicsize = sizeof(Cons), .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = Cons_new, .tp_dealloc = (destructor)Cons_dealloc, .tp_traverse = (traverseproc)Cons_traverse, .tp_as_sequence = &Cons_seq, .tp_hash = (hashfunc)Cons_hash,
    .tp_richcompare = Cons_cmp, .tp_methods = Cons_methods, .tp_members = Cons_members};

static int Lazy_init(Lazy *self, PyObject *args, PyObject *kw) {
    PyObject *f;
    if (!PyArg_ParseTuple(args, "O:lazy", &f)) return -1;
    Py_CLEAR(self->func); Py_CLEAR(self->name);
    self->func = f; Py_INCREF(f);
    self->name = PyObject_GetAttrString(f, "__name__");
    return self->name ? 0 : -1;
}
static PyObject *Lazy_get(PyObject *op, PyObject *obj, PyObject *type) {
    Lazy *self = (Lazy *)op;
    if (obj == NULL || obj == Py_None) return Py_NewRef(op);
    if (!self->name) return PyErr_Format(PyExc_RuntimeError, "unset");
    PyObject *v = PyObject_CallOneArg(self->func, obj);
    if (v && PyObject_SetAttr(obj, self->name, v) < 0) Py_CLEAR(v);
    return v;
}
static void Lazy_dealloc(Lazy *self) { Py_XDECREF(self->func); Py_XDECREF(self->name); Py_TYPE(self)->tp_free(self); }
static PyTypeObject LazyType = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.lazy", .tp_basicsize = sizeof(Lazy), .tp_new = PyType_GenericNew, .tp_init = (initproc)Lazy_init,
    .tp_dealloc = (destructor)Lazy_dealloc, .tp_descr_get = Lazy_get};

static PyModuleDef d = {PyModuleDef_HEAD_INIT, "m", 0, -1};
#define ADD(name, T) if (PyType_Ready(&T) < 0) return NULL; Py_INCREF(&T); PyModule_AddObject(m, name, (PyObject *)&T)
PyMODINIT_FUNC PyInit_m(void) {
    PyObject *m = PyModule_Create(&d);
    if (!m) return NULL;
    ADD("Cons", ConsType);
    ADD("lazy", LazyType);
    Nil = cons(NULL, NULL);
    if (!Nil || PyDict_SetItemString(ConsType.tp_dict, "nil", (PyObject *)Nil) < 0) return NULL;
    PyType_Modified(&ConsType);
    return m;
}
