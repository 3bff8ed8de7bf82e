// Small modules round the functions under test.
import { CAPI, UNIVERSAL } from "../modules";

const LIBC = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <pthread.h>\n";

/** A C API module with one function, `f`. It takes `arg`, or `args` if the body names that. */
export function capi(body: string, above = "") {
  const parameter = /\bargs\b/.test(body) ? "args" : "arg";
  return `${CAPI}${LIBC}${above}
static PyObject *f(PyObject *module, PyObject *${parameter})
{
    ${body}
}
static PyMethodDef methods[] = {{"f", f, ${parameter === "args" ? "METH_VARARGS" : "METH_O"}}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, 0, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&definition); }
`;
}

/** The same in HPy. */
export function hpy(body: string, above = "") {
  const many = /\bargs\b/.test(body);
  return `${UNIVERSAL}${above}
HPyDef_METH(f, "f", ${many ? "HPyFunc_VARARGS" : "HPyFunc_O"})
static HPy f_impl(HPyContext *ctx, HPy module, ${many ? "const HPy *args, size_t nargs" : "HPy arg"})
{
    ${body}
}
static HPyDef *defines[] = {&f, NULL};
static HPyModuleDef definition = {.defines = defines};
HPy_MODINIT(m, definition)
`;
}

interface BoxParts {
  /** The bodies of `__init__(value)`, of the method `f(arg)`, of the attribute's setter and of `+`. */
  init?: string;
  method?: string;
  setter?: string;
  add?: string;
}

/** A C API type `Box` with the object fields `value` and `other`, which its dealloc releases. */
export function capiBox({ init, method, setter, add }: BoxParts, above = "") {
  return `${CAPI}${LIBC}
typedef struct { PyObject_HEAD PyObject *value; PyObject *other; long size; } Box;
static PyTypeObject Box_Type;
${above}
static int Box_init(Box *self, PyObject *args, PyObject *kwds)
{
    PyObject *value;
    if (!PyArg_ParseTuple(args, "O", &value))
        return -1;
    ${init ?? "Py_XSETREF(self->value, Py_NewRef(value));"}
    return 0;
}
static PyObject *Box_f(Box *self, PyObject *arg)
{
    ${method ?? "Py_RETURN_NONE;"}
}
static int Box_set(Box *self, PyObject *value, void *closure)
{
    ${setter ?? "Py_XSETREF(self->value, Py_XNewRef(value));"}
    return 0;
}
static PyObject *Box_get(Box *self, void *closure) { return Py_NewRef(self->value ? self->value : Py_None); }
static PyObject *Box_add(PyObject *left, PyObject *right)
{
    ${add ?? "Py_RETURN_NOTIMPLEMENTED;"}
}
static void Box_dealloc(Box *self)
{
    Py_XDECREF(self->value);
    Py_XDECREF(self->other);
    Py_TYPE(self)->tp_free(self);
}
static PyMethodDef Box_methods[] = {{"f", (PyCFunction)Box_f, METH_O}, {NULL}};
static PyGetSetDef Box_getset[] = {{"value", (getter)Box_get, (setter)Box_set}, {NULL}};
static PyNumberMethods Box_number = {.nb_add = Box_add};
static PyTypeObject Box_Type = {
    PyVarObject_HEAD_INIT(NULL, 0) "m.Box", sizeof(Box), .tp_dealloc = (destructor)Box_dealloc, .tp_as_number = &Box_number,
    .tp_methods = Box_methods, .tp_getset = Box_getset, .tp_init = (initproc)Box_init, .tp_new = PyType_GenericNew,
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m"};
PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddType(module, &Box_Type) < 0)
        Py_CLEAR(module);
    return module;
}
`;
}

/** Statements that put an attribute of `arg` in a new local, or leave. */
export function attribute(name: string, failing = "return NULL;") {
  return `PyObject *${name} = PyObject_GetAttrString(arg, "${name}");\n    if (${name} == NULL)\n        ${failing}`;
}
