/* Number slots, comparison and hashing, with instances made and checked through a static type. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <structmember.h>
#include <math.h>

typedef struct {
    PyObject_HEAD
    double x, y;
    PyObject *unit;   /* str or None */
} Vector;

static PyTypeObject VectorType;

#define Vector_Check(op) PyObject_TypeCheck(op, &VectorType)

static Vector *
make_vector(double x, double y, PyObject *unit)
{
    Vector *v = PyObject_New(Vector, &VectorType);
    if (v == NULL)
        return NULL;
    v->x = x;
    v->y = y;
    Py_INCREF(unit);
    v->unit = unit;
    return v;
}

static PyObject *
Vector_new(PyTypeObject *type, PyObject *args, PyObject *kwds)
{
    static char *kwlist[] = {"x", "y", "unit", "flip", NULL};
    double x, y = 0.0;
    int flip = 0;
    PyObject *unit = NULL;
    Vector *self;

    if (!PyArg_ParseTupleAndKeywords(args, kwds, "d|d$Up:Vector", kwlist, &x, &y, &unit, &flip))
        return NULL;
    self = (Vector *)type->tp_alloc(type, 0);
    if (self != NULL) {
        self->x = flip ? y : x;
        self->y = flip ? x : y;
        self->unit = Py_NewRef(unit ? unit : Py_None);
    }
    return (PyObject *)self;
}

static void
Vector_dealloc(Vector *self)
{
    Py_XDECREF(self->unit);
    Py_TYPE(self)->tp_free((PyObject *)self);
}

static PyObject *
Vector_add(PyObject *a, PyObject *b)
{
    Vector *left = (Vector *)a, *right = (Vector *)b;
    if (!Vector_Check(a) || !Vector_Check(b))
        Py_RETURN_NOTIMPLEMENTED;
    int same = PyObject_RichCompareBool(left->unit, right->unit, Py_EQ);
    if (same < 0)
        return NULL;
    if (!same)
        return PyErr_Format(PyExc_ValueError, "cannot add %R to %R", left->unit, right->unit);
    return (PyObject *)make_vector(left->x + right->x, left->y + right->y, left->unit);
}

static PyObject *
Vector_multiply(PyObject *a, PyObject *b)
{
    if (!Vector_Check(a)) {
        PyObject *tmp = a;
        a = b;
        b = tmp;
    }
    if (!PyFloat_Check(b) && !PyLong_Check(b))
        Py_RETURN_NOTIMPLEMENTED;
    double k = PyFloat_AsDouble(b);
    if (k == -1.0 && PyErr_Occurred())
        return NULL;
    Vector *v = (Vector *)a;
    return (PyObject *)make_vector(v->x * k, v->y * k, v->unit);
}

static PyObject *
Vector_iadd(Vector *self, PyObject *other)
{
    if (!Vector_Check(other))
        Py_RETURN_NOTIMPLEMENTED;
    self->x += ((Vector *)other)->x;
    self->y += ((Vector *)other)->y;
    Py_INCREF(self);
    return (PyObject *)self;
}

static PyObject *
Vector_negative(Vector *self)
{
    Vector *result = make_vector(self->x, self->y, self->unit);
    if (!result)
        return NULL;
    result->x = -result->x;
    result->y = -result->y;
    return (PyObject *)result;
}

static double
length_of(const Vector *v)
{
    return hypot(v->x, v->y);
}

static PyObject *Vector_abs(Vector *self) { return PyFloat_FromDouble(length_of(self)); }
static int Vector_bool(Vector *self) { return self->x != 0 || self->y != 0; }

static PyObject *
Vector_richcompare(PyObject *self, PyObject *other, int op)
{
    if (Py_TYPE(other) != Py_TYPE(self))
        Py_RETURN_NOTIMPLEMENTED;
    Py_RETURN_RICHCOMPARE(length_of((Vector *)self), length_of((Vector *)other), op);
}

static Py_hash_t
Vector_hash(Vector *self)
{
    PyObject *key = Py_BuildValue("(dd)", self->x, self->y);
    if (key == NULL)
        return -1;
    Py_hash_t hash = PyObject_Hash(key);
    Py_DECREF(key);
    return hash;
}

static PyObject *
Vector_repr(Vector *self)
{
    PyObject *x = NULL, *y = NULL, *text = NULL;
    if ((x = PyFloat_FromDouble(self->x)) == NULL || (y = PyFloat_FromDouble(self->y)) == NULL)
        goto done;
    text = PyUnicode_FromFormat("%s(%R, %R, %S)", Py_TYPE(self)->tp_name, x, y, self->unit);
done:
    Py_XDECREF(x);
    Py_XDECREF(y);
    return text;
}

static PyObject *
Vector_dot(Vector *self, PyObject *args)
{
    Vector *other;
    if (!PyArg_ParseTuple(args, "O!:dot", &VectorType, &other))
        return NULL;
    return PyFloat_FromDouble(self->x * other->x + self->y * other->y);
}

static PyObject *
Vector_reduce(Vector *self, PyObject *Py_UNUSED(ignored))
{
    return Py_BuildValue("O(dd)", Py_TYPE(self), self->x, self->y);
}

static PyObject *
Vector_get_pair(Vector *self, void *closure)
{
    PyObject *pair = PyTuple_New(2);
    if (pair == NULL)
        return NULL;
    PyTuple_SET_ITEM(pair, 0, PyFloat_FromDouble(self->x));
    PyTuple_SET_ITEM(pair, 1, PyFloat_FromDouble(self->y));
    return pair;
}

static int
Vector_set_pair(Vector *self, PyObject *value, void *closure)
{
    if (value == NULL || !PyTuple_Check(value)) {
        PyErr_SetString(PyExc_TypeError, "pair must be a tuple");
        return -1;
    }
    return PyArg_ParseTuple(value, "dd", &self->x, &self->y) ? 0 : -1;
}

PyDoc_STRVAR(dot_doc, "The dot product.");

static PyMethodDef Vector_methods[] = {
    {"dot", (PyCFunction)Vector_dot, METH_VARARGS, dot_doc},
    {"__reduce__", (PyCFunction)Vector_reduce, METH_NOARGS, PyDoc_STR("For pickle.")},
    {NULL}
};

static PyMemberDef Vector_members[] = {
    {"x", T_DOUBLE, offsetof(Vector, x), 0, NULL},
    {"y", T_DOUBLE, offsetof(Vector, y), READONLY, "the second"},
    {"unit", T_OBJECT_EX, offsetof(Vector, unit), READONLY, NULL},
    {NULL}
};

static PyGetSetDef Vector_getset[] = {
    {"pair", (getter)Vector_get_pair, (setter)Vector_set_pair, NULL, NULL},
    {NULL}
};

static PyNumberMethods Vector_number = {
    .nb_add = Vector_add,
    .nb_multiply = Vector_multiply,
    .nb_inplace_add = (binaryfunc)Vector_iadd,
    .nb_negative = (unaryfunc)Vector_negative,
    .nb_absolute = (unaryfunc)Vector_abs,
    .nb_bool = (inquiry)Vector_bool,
};

static PyTypeObject VectorType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "m.Vector",
    .tp_doc = PyDoc_STR("A vector in the plane."),
    .tp_basicsize = sizeof(Vector),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = Vector_new,
    .tp_dealloc = (destructor)Vector_dealloc,
    .tp_repr = (reprfunc)Vector_repr,
    .tp_str = (reprfunc)Vector_repr,
    .tp_hash = (hashfunc)Vector_hash,
    .tp_richcompare = Vector_richcompare,
    .tp_getattro = PyObject_GenericGetAttr,
    .tp_as_number = &Vector_number,
    .tp_methods = Vector_methods,
    .tp_members = Vector_members,
    .tp_getset = Vector_getset,
};

static PyObject *
total(PyObject *module, PyObject *const *args, Py_ssize_t nargs)
{
    if (nargs < 1) {
        PyErr_SetString(PyExc_TypeError, "total() needs a vector");
        return NULL;
    }
    PyObject *sum = args[0];
    Py_INCREF(sum);
    for (Py_ssize_t i = 1; i < nargs; i++) {
        Py_SETREF(sum, PyNumber_Add(sum, args[i]));
        if (sum == NULL)
            break;
    }
    return sum;
}

static PyMethodDef functions[] = {
    {"total", (PyCFunction)(void (*)(void))total, METH_FASTCALL, NULL},
    {NULL}
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, functions};

PyMODINIT_FUNC
PyInit_m(void)
{
    PyObject *m, *zero;
    if (PyType_Ready(&VectorType) < 0)
        return NULL;
    if ((m = PyModule_Create(&definition)) == NULL)
        return NULL;
    zero = (PyObject *)make_vector(0, 0, Py_None);
    if (PyModule_AddType(m, &VectorType) < 0 || PyModule_AddObject(m, "ZERO", zero) < 0) {
        Py_XDECREF(zero);
        Py_DECREF(m);
        return NULL;
    }
    PyModule_AddStringConstant(m, "__version__", "1.0");
    return m;
}
