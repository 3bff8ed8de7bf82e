// Calls that go wrong. Each is the body of `f(self, x)`, called once with a list; `crashes` is checked on real CPython.
import type { PythonVersion } from "../../runtime/api";

export interface Misuse {
  readonly rule: string;
  readonly body: string;
  readonly crashes?: boolean;
  readonly python?: PythonVersion;
  readonly before?: string;
}

const GC_TYPE = `static int visit_nothing(PyObject *o, visitproc visit, void *arg) { return 0; }
static PyTypeObject T = {PyVarObject_HEAD_INIT(NULL, 0) "m.T", sizeof(PyObject), .tp_flags = Py_TPFLAGS_HAVE_GC, .tp_traverse = visit_nothing};`;

export const MISUSES: readonly Misuse[] = [
  { rule: "unchecked-null", crashes: true, body: 'PyObject_GetAttrString(NULL, "a");' },
  { rule: "unchecked-null", crashes: true, body: "PyObject_IsTrue(NULL);" },
  { rule: "unchecked-null", crashes: true, body: 'PyDict_SetItemString(PyDict_New(), "a", NULL);' },
  { rule: "unchecked-null", crashes: true, body: "PyTuple_Pack(2, x, NULL);" },
  { rule: "unchecked-null", crashes: true, body: "PyNumber_Add(x, NULL);" },
  { rule: "unchecked-null", crashes: true, body: "PyUnicode_FromString(NULL);" },
  { rule: "unchecked-null", crashes: true, body: "PyList_Size(NULL);" },
  { rule: "unchecked-null", crashes: true, body: "Py_DECREF(PyNumber_Negative(x));" },
  { rule: "unchecked-null", crashes: true, body: 'PyUnicode_FromFormat("%s", NULL);' },
  { rule: "unchecked-null", crashes: true, before: "#include <datetime.h>", body: "PyDate_FromDate(2000, 1, 1);" },
  { rule: "unchecked-null", body: 'PyObject_SetAttrString(self, "f", PyNumber_Negative(x)); PyErr_Clear();' },
  { rule: "unchecked-downcast", body: "PyFloat_AS_DOUBLE(x);" },
  { rule: "unchecked-downcast", body: "PyTuple_GET_ITEM(x, 0);" },
  { rule: "unchecked-downcast", crashes: true, body: "PyIter_Next(x);" },
  { rule: "leak", body: "PyLong_FromLong(1000);" },
  { rule: "leak", body: "Py_INCREF(x); PyList_Append(x, Py_None);" },
  { rule: "leak", body: 'Py_INCREF(x); PyModule_AddObject(x, "a", x); PyErr_Clear();' },
  { rule: "leak", body: "PyList_SET_ITEM(x, 0, PyLong_FromLong(1));" },
  {
    rule: "leak",
    body: 'Py_buffer view; PyObject *b = PyBytes_FromString("abc"); PyArg_Parse(b, "y*", &view); Py_DECREF(b);',
  },
  { rule: "native-leak", body: "PyOS_double_to_string(1, 'r', 0, 0, NULL);" },
  { rule: "double-release", body: "PyObject *item = PyList_New(0); PyList_SetItem(x, 9, item); Py_DECREF(item);" },
  {
    rule: "use-after-release",
    body: 'PyObject *s = PyUnicode_FromString("é!"); const char *text = PyUnicode_AsUTF8(s); Py_DECREF(s); puts(text);',
  },
  { rule: "format-mismatch", body: 'int n; PyArg_Parse(Py_True, "n", &n);' },
  { rule: "format-mismatch", body: 'Py_BuildValue("ii", 1);' },
  { rule: "format-mismatch", body: 'Py_BuildValue("d", 1);' },
  { rule: "format-mismatch", body: "PyObject_CallFunctionObjArgs(x, x);" },
  { rule: "format-mismatch", body: 'Py_XDECREF(Py_BuildValue("s#", "a", 1)); PyErr_Clear();' },
  {
    rule: "format-mismatch",
    body: 'static char *names[] = {"a"}; PyArg_ParseTupleAndKeywords(PyTuple_New(0), NULL, "|O", names, &x);',
  },
  { rule: "allocator-mismatch", before: GC_TYPE, body: "PyType_Ready(&T); PyObject_New(PyObject, &T);" },
  { rule: "allocator-mismatch", crashes: true, body: "free(PyMem_Malloc(8));" },
  { rule: "undefined-behaviour", crashes: true, body: "PyObject_GC_Track(x);" },
  { rule: "undefined-behaviour", crashes: true, body: 'Py_FatalError("no");' },
  { rule: "detached-call", crashes: true, body: "PyEval_SaveThread(); PyErr_NoMemory();" },
  { rule: "detached-call", body: "Py_BEGIN_ALLOW_THREADS PyMem_Free(NULL); Py_END_ALLOW_THREADS" },
  { rule: "attach-imbalance", crashes: true, body: "Py_INCREF(x); PyEval_SaveThread(); return x;" },
  {
    rule: "deadlock",
    body: "PyThread_type_lock lock = PyThread_allocate_lock(); PyThread_acquire_lock(lock, 1); PyThread_acquire_lock(lock, 1);",
  },
  { rule: "deadlock", python: "3.14t", body: "static PyMutex mutex; PyMutex_Lock(&mutex); PyMutex_Lock(&mutex);" },
];

export function moduleWith(body: string, before: string = "") {
  const text = `#include <Python.h>
${before}
static PyObject *f(PyObject *self, PyObject *x) { ${body} Py_RETURN_NONE; }
static PyMethodDef methods[] = {{"f", f, METH_O}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&definition); }
`;
  return { path: "m.c", text };
}

export const CALL_F = "import m\nm.f([[]])\n";
