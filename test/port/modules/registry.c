/* Two types made from specs: a mapping with a finalizer and a call slot, and its iterator. */
#include "Python.h"

struct registry {
	PyObject_HEAD
	PyObject *entries;	/* dict */
	PyObject *order;	/* list of keys */
	PyObject *on_close;
	char *name;
};

typedef struct {
	PyObject_HEAD
	struct registry *owner;
	Py_ssize_t index;
} cursor;

static PyTypeObject *registry_type, *cursor_type;

static int registry_clear(struct registry *self)
{
	Py_CLEAR(self->entries);
	Py_CLEAR(self->order);
	Py_CLEAR(self->on_close);
	return 0;
}

static int registry_traverse(struct registry *self, visitproc visit, void *arg)
{
	Py_VISIT(Py_TYPE(self));
	Py_VISIT(self->entries);
	Py_VISIT(self->order);
	Py_VISIT(self->on_close);
	return 0;
}

static void registry_finalize(PyObject *op)
{
	struct registry *self = (struct registry *)op;
	PyObject *type, *value, *traceback, *result;

	if (self->on_close == NULL)
		return;
	PyErr_Fetch(&type, &value, &traceback);
	result = PyObject_CallFunction(self->on_close, "sn", self->name, PyDict_Size(self->entries));
	if (result == NULL)
		PyErr_WriteUnraisable(op);
	else
		Py_DECREF(result);
	PyErr_Restore(type, value, traceback);
}

static void registry_dealloc(struct registry *self)
{
	PyTypeObject *tp = Py_TYPE(self);

	if (PyObject_CallFinalizerFromDealloc((PyObject *)self) < 0)
		return;
	PyObject_GC_UnTrack(self);
	registry_clear(self);
	PyMem_Free(self->name);
	tp->tp_free(self);
	Py_DECREF(tp);
}

static PyObject *registry_new(PyTypeObject *type, PyObject *args, PyObject *kw)
{
	struct registry *self = (struct registry *)PyType_GenericNew(type, args, kw);

	if (!self)
		return NULL;
	self->entries = PyDict_New();
	self->order = PyList_New(0);
	if (!self->entries || !self->order) {
		Py_DECREF(self);
		return NULL;
	}
	return (PyObject *)self;
}

static int registry_init(struct registry *self, PyObject *args, PyObject *kw)
{
	static char *kwlist[] = { "name", "on_close", NULL };
	const char *name = "anonymous";
	PyObject *on_close = NULL;

	if (!PyArg_ParseTupleAndKeywords(args, kw, "|sO", kwlist, &name, &on_close))
		return -1;
	PyMem_Free(self->name);
	self->name = PyMem_Malloc(strlen(name) + 1);
	if (!self->name) {
		PyErr_NoMemory();
		return -1;
	}
	strcpy(self->name, name);
	Py_XINCREF(on_close);
	Py_XSETREF(self->on_close, on_close);
	return 0;
}

static Py_ssize_t position_of(struct registry *self, PyObject *key)
{
	for (Py_ssize_t i = 0; i < PyList_GET_SIZE(self->order); i++) {
		int equal = PyObject_RichCompareBool(PyList_GET_ITEM(self->order, i), key, Py_EQ);

		if (equal)
			return equal < 0 ? -2 : i;
	}
	return -1;
}

static int registry_assign(struct registry *self, PyObject *key, PyObject *value)
{
	Py_ssize_t at = position_of(self, key);

	if (at == -2)
		return -1;
	if (value == NULL) {
		if (PyDict_DelItem(self->entries, key) < 0)
			return -1;
		return PySequence_DelItem(self->order, at);
	}
	if (PyDict_SetItem(self->entries, key, value) < 0)
		return -1;
	return at < 0 ? PyList_Append(self->order, key) : 0;
}

static PyObject *registry_get(struct registry *self, PyObject *key)
{
	PyObject *value = PyDict_GetItemWithError(self->entries, key);

	if (value)
		Py_INCREF(value);
	else if (!PyErr_Occurred())
		PyErr_SetObject(PyExc_KeyError, key);
	return value;
}

static int registry_contains(struct registry *self, PyObject *key)
{
	return PyDict_Contains(self->entries, key);
}

static PyObject *registry_call(struct registry *self, PyObject *args, PyObject *kw)
{
	Py_ssize_t i, n = PyList_GET_SIZE(self->order);
	PyObject *results = PyTuple_New(n);

	if (!results)
		return NULL;
	for (i = 0; i < n; i++) {
		PyObject *handler = PyDict_GetItem(self->entries, PyList_GET_ITEM(self->order, i));
		PyObject *result = handler ? PyObject_Call(handler, args, kw) : PyErr_Format(PyExc_RuntimeError, "changed");

		if (!result) {
			Py_DECREF(results);
			return NULL;
		}
		if (PyTuple_SetItem(results, i, result) < 0) {
			Py_DECREF(results);
			return NULL;
		}
	}
	return results;
}

static PyObject *registry_reset(struct registry *self, PyObject *unused)
{
	PyObject *old = self->entries, *fresh = PyDict_New();

	if (!fresh)
		return NULL;
	self->entries = fresh;
	if (PyList_SetSlice(self->order, 0, PY_SSIZE_T_MAX, NULL) < 0) {
		Py_DECREF(old);
		return NULL;
	}
	return old;
}

static PyObject *registry_exit(struct registry *self, PyObject *args)
{
	PyObject *old = registry_reset(self, NULL);

	if (!old)
		return NULL;
	Py_DECREF(old);
	Py_RETURN_FALSE;
}

static PyObject *registry_enter(PyObject *self, PyObject *unused)
{
	return Py_NewRef(self);
}

static PyObject *registry_iter(struct registry *self)
{
	cursor *it = PyObject_GC_New(cursor, cursor_type);

	if (!it)
		return NULL;
	Py_INCREF(self);
	it->owner = self;
	it->index = 0;
	PyObject_GC_Track(it);
	return (PyObject *)it;
}

static int cursor_traverse(cursor *self, visitproc visit, void *arg)
{
	Py_VISIT(Py_TYPE(self));
	Py_VISIT(self->owner);
	return 0;
}

static void cursor_dealloc(cursor *self)
{
	PyTypeObject *tp = Py_TYPE(self);

	PyObject_GC_UnTrack(self);
	Py_XDECREF(self->owner);
	PyObject_GC_Del(self);
	Py_DECREF(tp);
}

static PyObject *cursor_next(cursor *self)
{
	struct registry *owner = self->owner;

	if (owner == NULL)
		return NULL;
	if (self->index < PyList_GET_SIZE(owner->order)) {
		PyObject *key = PyList_GET_ITEM(owner->order, self->index++);

		return Py_BuildValue("ON", key, PyObject_GetItem(owner->entries, key));
	}
	self->owner = NULL;
	Py_DECREF(owner);
	return NULL;
}

static PyMethodDef registry_methods[] = {
	{ "reset", (PyCFunction)registry_reset, METH_NOARGS, NULL },
	{ "__enter__", registry_enter, METH_NOARGS, NULL },
	{ "__exit__", (PyCFunction)registry_exit, METH_VARARGS, NULL },
	{ NULL }
};

static PyType_Slot registry_slots[] = {
	{ Py_tp_new, registry_new },
	{ Py_tp_init, registry_init },
	{ Py_tp_finalize, registry_finalize },
	{ Py_tp_dealloc, registry_dealloc },
	{ Py_tp_traverse, registry_traverse },
	{ Py_tp_clear, registry_clear },
	{ Py_tp_call, registry_call },
	{ Py_tp_iter, registry_iter },
	{ Py_tp_hash, PyObject_HashNotImplemented },
	{ Py_tp_methods, registry_methods },
	{ Py_mp_subscript, registry_get },
	{ Py_mp_ass_subscript, registry_assign },
	{ Py_sq_contains, registry_contains },
	{ 0, NULL }
};

static PyType_Slot cursor_slots[] = {
	{ Py_tp_dealloc, cursor_dealloc },
	{ Py_tp_traverse, cursor_traverse },
	{ Py_tp_iter, PyObject_SelfIter },
	{ Py_tp_iternext, cursor_next },
	{ 0, NULL }
};

static PyType_Spec registry_spec = {
	"m.Registry", sizeof(struct registry), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, registry_slots
};

static PyType_Spec cursor_spec = {
	"m.Cursor", sizeof(cursor), 0,
	Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, cursor_slots
};

PyMODINIT_FUNC PyInit_m(void)
{
	static PyModuleDef definition = { PyModuleDef_HEAD_INIT, "m", NULL, -1 };
	PyObject *module = PyModule_Create(&definition);

	if (!module)
		return NULL;
	if (!(registry_type = (PyTypeObject *)PyType_FromSpec(&registry_spec)) ||
	    !(cursor_type = (PyTypeObject *)PyType_FromSpec(&cursor_spec)) ||
	    PyModule_AddType(module, registry_type) < 0)
		Py_CLEAR(module);
	return module;
}
