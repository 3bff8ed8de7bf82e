// Small dense matrices. Multi-phase init, heap types.
#include <Python.h>
#include <math.h>
#include <stddef.h>

typedef struct MatrixObject {
	PyObject_HEAD
	Py_ssize_t rows, cols;
	double *cells;
} MatrixObject;

typedef struct { PyObject_HEAD MatrixObject *owner; Py_ssize_t row; } RowIter;

static PyObject *MatrixType, *RowIterType;
#define AT(m, r, c) ((m)->cells[(r) * (m)->cols + (c)])
#define Matrix_CAST(o) ((MatrixObject *)(o))

static inline int is_matrix(PyObject *o) { return Py_IS_TYPE(o, (PyTypeObject *)MatrixType); }

static MatrixObject *matrix_alloc(Py_ssize_t rows, Py_ssize_t cols)
{
	MatrixObject *m = PyObject_New(MatrixObject, (PyTypeObject *)MatrixType);
	if (!m)
		return NULL;
	m->rows = rows;
	m->cols = cols;
	m->cells = PyMem_Calloc(rows * cols + 1, sizeof(double));
	if (!m->cells) {
		Py_DECREF(m);
		return (MatrixObject *)PyErr_NoMemory();
	}
	return m;
}

static void matrix_dealloc(PyObject *op)
{
	PyTypeObject *tp = Py_TYPE(op);
	PyMem_Free(Matrix_CAST(op)->cells);
	freefunc release = PyType_GetSlot(tp, Py_tp_free);
	release(op);
	Py_DECREF(tp);
}

static PyObject *matrix_new(PyTypeObject *tp, PyObject *args, PyObject *kw)
{
	PyObject *rows, *fast = NULL, *row = NULL;
	MatrixObject *m = NULL;
	if (kw && PyDict_Size(kw)) {
		PyErr_SetString(PyExc_TypeError, "no keywords");
		return NULL;
	}
	if (!PyArg_UnpackTuple(args, "Matrix", 1, 1, &rows) || !(fast = PySequence_Fast(rows, "rows")))
		return NULL;
	Py_ssize_t n = PySequence_Fast_GET_SIZE(fast);
	PyObject **items = PySequence_Fast_ITEMS(fast);
	for (Py_ssize_t r = 0; r < n; r++) {
		Py_XSETREF(row, PySequence_Tuple(items[r]));
		if (!row)
			goto bad;
		if (!m && !(m = matrix_alloc(n, PyTuple_GET_SIZE(row))))
			goto bad;
		if (PyTuple_GET_SIZE(row) != m->cols) {
			PyErr_Format(PyExc_ValueError, "row %zd is ragged", r);
			goto bad;
		}
		for (Py_ssize_t c = 0; c < m->cols; c++)
			if ((AT(m, r, c) = PyFloat_AsDouble(PyTuple_GET_ITEM(row, c))) == -1 && PyErr_Occurred())
				goto bad;
	}
	if (!m)
		m = matrix_alloc(0, 0);
	goto done;
bad:
	Py_CLEAR(m);
done:
	Py_XDECREF(row);
	Py_DECREF(fast);
	return (PyObject *)m;
}

static double plus(double a, double b) { return a + b; }
static double minus(double a, double b) { return a - b; }

static PyObject *zip_with(PyObject *a, PyObject *b, double (*f)(double, double))
{
	if (!is_matrix(a) || !is_matrix(b))
		return Py_NewRef(Py_NotImplemented);
	MatrixObject *x = Matrix_CAST(a), *y = Matrix_CAST(b), *z = matrix_alloc(x->rows, x->cols);
	for (Py_ssize_t i = 0; z && i < x->rows * x->cols; i++)
		z->cells[i] = f(x->cells[i], y->cells[i]);
	return (PyObject *)z;
}

#define BINOP(name, f) \
	static PyObject *matrix_##name(PyObject *a, PyObject *b) { return zip_with(a, b, f); }
BINOP(add, plus)
BINOP(sub, minus)

static PyObject *matrix_mul(PyObject *a, PyObject *b)
{
	if (!is_matrix(a)) { PyObject *t = a; a = b; b = t; }
	if (!PyFloat_Check(b) && !PyLong_Check(b))
		Py_RETURN_NOTIMPLEMENTED;
	double k = PyFloat_AsDouble(b);
	MatrixObject *z = matrix_alloc(Matrix_CAST(a)->rows, Matrix_CAST(a)->cols);
	if (z == NULL)
		return NULL;
	for (Py_ssize_t i = 0; i < z->rows * z->cols; i++)
		z->cells[i] = k * Matrix_CAST(a)->cells[i];
	return &z->ob_base;
}

static double *locate(MatrixObject *m, PyObject *key)
{
	Py_ssize_t r, c;
	if (!PyTuple_Check(key)) {
		PyErr_SetObject(PyExc_KeyError, key);
		return NULL;
	}
	if (!PyArg_ParseTuple(key, "nn", &r, &c))
		return NULL;
	if ((size_t)r < (size_t)m->rows && (size_t)c < (size_t)m->cols)
		return &AT(m, r, c);
	PyErr_SetString(PyExc_IndexError, "out of range");
	return NULL;
}

static PyObject *matrix_get(PyObject *op, PyObject *key)
{
	double *p = locate(Matrix_CAST(op), key);
	return p ? PyFloat_FromDouble(*p) : NULL;
}

static int matrix_set(PyObject *op, PyObject *key, PyObject *v)
{
	double *p = locate(Matrix_CAST(op), key);
	if (!p)
		return -1;
	*p = v ? PyFloat_AsDouble(v) : 0;
	return PyErr_Occurred() ? -1 : 0;
}

static PyObject *matrix_dim(PyObject *op, void *closure)
{
	return PyLong_FromSsize_t((size_t)closure == 1 ? Matrix_CAST(op)->rows : Matrix_CAST(op)->cols);
}

static PyObject *matrix_repr(PyObject *op)
{
	char *s = PyOS_double_to_string(Matrix_CAST(op)->cells[0], 'r', 0, Py_DTSF_ADD_DOT_0, NULL);
	if (!s)
		return NULL;
	PyObject *r = PyUnicode_FromFormat("<%s %s...>", Py_TYPE(op)->tp_name, s);
	PyMem_Free(s);
	return r;
}

static PyObject *matrix_iter(PyObject *op)
{
	RowIter *it = PyObject_GC_New(RowIter, (PyTypeObject *)RowIterType);
	if (!it)
		return NULL;
	it->owner = (MatrixObject *)Py_NewRef(op);
	it->row = 0;
	PyObject_GC_Track(it);
	return (PyObject *)it;
}

static PyObject *rowiter_next(RowIter *it)
{
	MatrixObject *m = it->owner;
	if (m == NULL)
		return NULL;
	if (it->row >= m->rows) {
		it->owner = NULL;
		Py_DECREF(m);
		return NULL;
	}
	PyObject *t = PyTuple_New(m->cols);
	for (Py_ssize_t c = 0; t && c < m->cols; c++) {
		PyObject *f = PyFloat_FromDouble(AT(m, it->row, c));
		if (!f || PyTuple_SetItem(t, c, f) < 0)
			Py_CLEAR(t);
	}
	it->row++;
	return t;
}
static int rowiter_traverse(RowIter *it, visitproc visit, void *arg) { Py_VISIT(Py_TYPE(it)); Py_VISIT(it->owner); return 0; }
static void rowiter_dealloc(RowIter *it) { PyTypeObject *tp = Py_TYPE(it); PyObject_GC_UnTrack(it); Py_XDECREF(it->owner); PyObject_GC_Del(it); Py_DECREF(tp); }

static PyObject *matrix_eye(PyObject *unused, PyObject *arg)
{
	long n = PyLong_AsLong(arg);
	if (n == -1 && PyErr_Occurred())
		return NULL;
	MatrixObject *m = matrix_alloc(n, n);
	while (m && n-- > 0)
		AT(m, n, n) = 1;
	return (PyObject *)m;
}

static PyObject *matrix_reduce(PyObject *op, PyObject *Py_UNUSED(x))
{
	return Py_BuildValue("O(N)", Py_TYPE(op), PySequence_List(op));
}

static PyGetSetDef matrix_getset[] = {
	{"rows", matrix_dim, NULL, NULL, (void *)1},
	{"cols", matrix_dim, NULL, NULL, (void *)2},
	{0}
};
static PyMethodDef matrix_methods[] = {{"eye", matrix_eye, METH_O | METH_STATIC}, {"__reduce__", matrix_reduce, METH_NOARGS}, {0}};
static PyType_Slot matrix_slots[] = {
	{Py_tp_new, matrix_new}, {Py_tp_dealloc, matrix_dealloc}, {Py_nb_add, matrix_add}, {Py_nb_subtract, matrix_sub},
	{Py_nb_multiply, matrix_mul}, {Py_mp_subscript, matrix_get}, {Py_mp_ass_subscript, matrix_set}, {Py_tp_repr, matrix_repr},
	{Py_tp_getset, matrix_getset}, {Py_tp_methods, matrix_methods}, {Py_tp_iter, matrix_iter}, {0, 0}
};
static PyType_Spec matrix_spec = {"m.Matrix", sizeof(MatrixObject), 0, Py_TPFLAGS_DEFAULT, matrix_slots};
static PyType_Slot rowiter_slots[] = {{Py_tp_iter, PyObject_SelfIter}, {Py_tp_iternext, rowiter_next}, {Py_tp_traverse, rowiter_traverse}, {Py_tp_dealloc, rowiter_dealloc}, {0, 0}};
static PyType_Spec rowiter_spec = {"m.RowIter", sizeof(RowIter), 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION, rowiter_slots};

static int exec_module(PyObject *mod)
{
	if (!(MatrixType = PyType_FromSpec(&matrix_spec)) || !(RowIterType = PyType_FromSpec(&rowiter_spec)))
		return -1;
	return PyModule_AddObjectRef(mod, "Matrix", MatrixType);
}
static PyModuleDef_Slot mod_slots[] = {
	{Py_mod_exec, exec_module},
#if PY_VERSION_HEX >= 0x030D0000
	{Py_mod_gil, Py_MOD_GIL_USED},
#endif
	{0, NULL}
};
static PyModuleDef mod_def = {PyModuleDef_HEAD_INIT, .m_name = "m", .m_slots = mod_slots};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&mod_def); }
