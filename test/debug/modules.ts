// The modules that the debugger's tests step through.

export const SHOP = `#include <Python.h>
#include <structmember.h>

#define TWICE(x) ((x) * 2)

typedef struct { int width, height; } Size;
typedef struct {
    PyObject_HEAD
    PyObject *label;
    long weight;
    Size size;
    unsigned fragile : 1;
    int tilt : 3;
} Box;

static int boxes_made;
static double tax = 0.25;

static int area(Size size)
{
    int product = size.width * size.height;
    return product;
}

static int Box_init(Box *self, PyObject *args, PyObject *keywords)
{
    PyObject *label;
    if (!PyArg_ParseTuple(args, "Ol", &label, &self->weight))
        return -1;
    Py_XSETREF(self->label, Py_NewRef(label));
    self->size = (Size){3, 4};
    self->fragile = 1;
    self->tilt = -2;
    boxes_made++;
    return 0;
}

static void Box_dealloc(Box *self)
{
    Py_CLEAR(self->label);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *Box_price(Box *self, PyObject *rate)
{
    int prices[3] = {10, 20, 30};
    char name[8] = "crate";
    float share = 0.1f;
    long total = 0;
    long unset;
    for (int i = 0; i < 3; i++) {
        total += prices[i];
    }
    total += area(self->size);
    PyObject *result = PyObject_CallFunction(rate, "l", total);
#ifdef _WIN32
    total = 0;
#endif
    return result;
}

static PyMethodDef Box_methods[] = {{"price", (PyCFunction)Box_price, METH_O}, {0}};
static PyMemberDef Box_members[] = {{"weight", T_LONG, offsetof(Box, weight)}, {0}};
static PyTypeObject BoxType = {
    PyVarObject_HEAD_INIT(NULL, 0)
    .tp_name = "shop.Box",
    .tp_basicsize = sizeof(Box),
    .tp_new = PyType_GenericNew,
    .tp_init = (initproc)Box_init,
    .tp_dealloc = (destructor)Box_dealloc,
    .tp_methods = Box_methods,
    .tp_members = Box_members,
};

static PyModuleDef module = {PyModuleDef_HEAD_INIT, "shop"};
PyMODINIT_FUNC PyInit_shop(void)
{
    PyObject *made = PyModule_Create(&module);
    if (made && PyModule_AddType(made, &BoxType) < 0)
        Py_CLEAR(made);
    return made;
}
`;

export const VISIT = `import shop


def rate(amount):
    doubled = amount * 2
    return doubled


label = ["glass", 1.5]
box = shop.Box(label, 7)
stock = {"first": box, "sizes": list(range(300))}
price = box.price(rate)
print("price", price)
for turn in (1, 2):
    print("turn", turn)
`;

/** What it returns depends on each switch between threads. */
export const TALLY = `#include <Python.h>

static long total;

static PyObject *add(PyObject *module, PyObject *unused)
{
    long seen;
    Py_BEGIN_ALLOW_THREADS
    for (int i = 0; i < 800; i++) {
        seen = total;
        total = (seen * 31 + i) % 1000003;
    }
    Py_END_ALLOW_THREADS
    return PyLong_FromLong(seen);
}

static PyMethodDef methods[] = {{"add", add, METH_NOARGS}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "tally", NULL, 0, methods};
PyMODINIT_FUNC PyInit_tally(void) { return PyModule_Create(&module); }
`;

export const TWO_THREADS = `import threading
import tally


def work():
    print(tally.add(), tally.add())


threads = [threading.Thread(target=work) for _ in range(2)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
`;
