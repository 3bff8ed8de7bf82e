import { body, type Mistake, mistakes, type } from "../mistakes";

const FIRST = "    PyObject *a = PyTuple_GetItem(args, 0);\n";

const GAPS = mistakes("no-hpy-equivalent", [
  [
    "one cause, three uses",
    body(
      "    PyFrameObject *frame;\n    frame = PyEval_GetFrame(); // !\n    return PyLong_FromLong(PyFrame_GetLineNumber(frame));",
    ),
  ],
  [
    "two causes",
    body("    PyGILState_Release(PyGILState_Ensure()); // !\n    return PyLong_FromSsize_t(Py_REFCNT(args)); // !"),
  ],
  [
    "module state",
    `typedef struct { int a; } State;\n${body("    State *state = PyModule_GetState(module); // !\n    return PyLong_FromLong(state->a);")}`,
  ],
  [
    "a weak list that is only declared",
    `#include <structmember.h>\n${type("PyObject *weak;", 'static PyMemberDef members[] = {{"__weaklistoffset__", T_PYSSIZET, offsetof(T, weak), READONLY}, {NULL}}; // !', "{Py_tp_members, members}")}`,
  ],
  [
    "what translates mechanically",
    body(
      "    Py_BEGIN_ALLOW_THREADS\n    Py_END_ALLOW_THREADS\n    PyDict_Clear(kwargs);\n    return PyLong_Check(args) ? PyIter_Next(args) : PySet_New(args);",
    ),
  ],
]);

const NAMES = mistakes("not-in-limited-api", [
  [
    "macros on a tuple",
    body(
      "    PyObject *a = PyTuple_GET_ITEM(args, PyTuple_GET_SIZE(args) - 1); // !\n    return PyFloat_FromDouble(PyFloat_AS_DOUBLE(a)); // !",
    ),
    "assert f(1, 2.5) == 2.5",
  ],
  [
    "a macro that cast its argument",
    body("    PyVarObject *sized = (PyVarObject *)args;\n    return PyLong_FromSsize_t(PyTuple_GET_SIZE(sized)); // !"),
    "assert f(1, 2) == 2",
  ],
  ["a call with one argument", body(`${FIRST}    return PyObject_CallOneArg(a, args); // !`), "assert f(len) == 1"],
  ["UTF-8", body(`${FIRST}    return PyBytes_FromString(PyUnicode_AsUTF8(a)); // !`), "assert f('a') == b'a'"],
  [
    "a fast sequence",
    body(`${FIRST}    return Py_NewRef(PySequence_Fast_GET_ITEM(a, PySequence_Fast_GET_SIZE(a) - 1)); // !`),
    "assert f([1, 2]) == f((2,)) == 2",
  ],
  [
    "Py_XSETREF",
    `static PyObject *last;\n${body("    Py_XSETREF(last, Py_NewRef(args)); // !\n    return Py_NewRef(last);")}`,
    "assert f(1) == (1,) and f(2) == (2,)",
  ],
  [
    "filling a list",
    body("    PyObject *list = PyList_New(1);\n    PyList_SET_ITEM(list, 0, Py_NewRef(args)); // !\n    return list;"),
    "assert f() == [()]",
  ],
  [
    "the address of an item",
    body("    PyObject **items = &PyTuple_GET_ITEM(args, 0); // !\n    return Py_NewRef(*items);"),
  ],
  ["a header that is no longer implied", body('    return PyLong_FromSize_t(strlen("abc")); // !'), "assert f() == 3"],
  ["a function of a later version", body("    return PyList_GetItemRef(args, 0); // !")],
  ["a constant", body("    return PyLong_FromLong(PyUnicode_1BYTE_KIND); // !")],
  [
    "the level that the code asks for",
    '#define Py_LIMITED_API 0x03080000\n#include <Python.h>\nstatic PyObject *call(PyObject *f) { return PyObject_CallNoArgs(f); } // !\nstatic PyModuleDef d = {PyModuleDef_HEAD_INIT, "m"};\nPyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&d); }',
    "pass",
  ],
  [
    "inline functions and guarded code",
    `#include <string.h>\n#ifndef PyList_GET_SIZE\n#define PyList_GET_SIZE PyList_Size\n#endif\n${body(`
#ifdef Py_LIMITED_API
    Py_ssize_t size = Py_SIZE(args) + PyList_GET_SIZE(args);
#else
    Py_ssize_t size = PyTuple_GET_SIZE(args);
#endif
    return PyTuple_Check(args) && Py_IS_TYPE(args, &PyTuple_Type) ? PyLong_FromSsize_t(size + strlen("")) : NULL;`)}`,
  ],
]);

const RAISES = (message: string): string =>
  `try:\n    f(1)\nexcept TypeError as error:\n    assert str(error) == "${message}", error\nelse:\n    assert False`;

const STRUCTS = mistakes("opaque-struct-access", [
  [
    "tp_free",
    type(
      "int a;",
      "static void T_dealloc(T *self)\n{\n    PyTypeObject *type = Py_TYPE((PyObject *)self);\n    type->tp_free(self); // !\n    Py_DECREF((PyObject *)type);\n}",
      "{Py_tp_dealloc, T_dealloc}",
    ),
    "m.T()",
  ],
  ["a slot of a table", body(`${FIRST}    return Py_TYPE(a)->tp_as_number->nb_negative(a); // !`), "assert f(2) == -2"],
  ["flags", body("    return PyBool_FromLong(Py_TYPE(args)->tp_flags & Py_TPFLAGS_BASETYPE); // !"), "assert f()"],
  [
    "a name in a message, under an if",
    body(
      `${FIRST}    if (!PyFloat_Check(a))\n        return PyErr_Format(PyExc_TypeError, "%s: got %.50s", "f", Py_TYPE(a)->tp_name); // !\n    Py_RETURN_NONE;`,
    ),
    RAISES("f: got int"),
  ],
  [
    "a name on 3.14",
    body(`${FIRST}    return PyErr_Format(PyExc_TypeError, "got %s", Py_TYPE(a)->tp_name); // !`),
    RAISES("got int"),
    "3.14",
  ],
  [
    "a name in a repr",
    body('    return PyUnicode_FromFormat("<%s>", Py_TYPE(args)->tp_name); // !'),
    "assert f() == '<tuple>'",
  ],
  [
    "a float's value",
    body(`${FIRST}    return PyFloat_FromDouble(((PyFloatObject *)a)->ob_fval * 2); // !`),
    "assert f(1.5) == 3",
  ],
  ["a tuple's items", body("    return Py_NewRef(((PyTupleObject *)args)->ob_item[0]); // !"), "assert f(7) == 7"],
  ["a size", body("    return PyLong_FromSize_t(sizeof(PyListObject)); // !")],
  [
    "an embedded list",
    `#include <Python.h>
typedef struct {
    PyListObject list; // !
    long hits;
} Tally;
static PyObject *hit(Tally *self, PyObject *unused) { return PyLong_FromLong(++self->hits); }
static PyMethodDef methods[] = {{"hit", (PyCFunction)hit, METH_NOARGS}, {NULL}};
static PyType_Slot slots[] = {{Py_tp_methods, methods}, {0, NULL}};
static PyType_Spec spec = {.name = "m.T", .basicsize = sizeof(Tally), .slots = slots};
static PyModuleDef d = {PyModuleDef_HEAD_INIT, "m"};
PyMODINIT_FUNC PyInit_m(void)
{
    PyObject *module = PyModule_Create(&d);
    PyObject *type = PyType_FromSpecWithBases(&spec, (PyObject *)&PyList_Type);
    PyModule_AddObject(module, "T", type);
    return module;
}`,
    "t = m.T([1])\nassert (t.hit(), t.hit(), t) == (1, 2, [1])",
    "3.12",
  ],
  [
    "what stays open, and a static type's own",
    `static PyNumberMethods numbers;\nstatic PyTypeObject Static;\n${body("    Py_buffer view = {0};\n    Static.tp_as_number = &numbers;\n    return PyLong_FromSsize_t(args->ob_refcnt + ((PyVarObject *)args)->ob_size + view.len);")}`,
  ],
]);

const COUNTS = "import sys\nx = []\nbefore = sys.getrefcount(x)\n";
const BALANCED = "\nassert sys.getrefcount(x) == before";

const BORROWS = mistakes("racy-borrow", [
  [
    "counted on the next line",
    body(
      `${FIRST}    PyObject *item = PyList_GetItem(a, 0); // !\n    if (item == NULL)\n        return NULL;\n    Py_INCREF(item);\n    return item;`,
    ),
    `${COUNTS}assert f([x]) is x${BALANCED}`,
  ],
  [
    "used in a loop with two ways out",
    body(`${FIRST}    long sum = 0;
    for (Py_ssize_t i = 0; i < PyList_GET_SIZE(a); i++) {
        PyObject *item = PyList_GET_ITEM(a, i); // !
        if (item == Py_None)
            continue;
        if (PyFloat_Check(item))
            return PyObject_Repr(item);
        sum += PyObject_Length(item);
    }
    return PyLong_FromLong(sum);`),
    `${COUNTS}assert f([x, None, "ab"]) == 2 and f([x, 0.5]) == "0.5"${BALANCED}`,
  ],
  [
    "a look-up that may miss",
    body(
      `${FIRST}    PyObject *value = PyDict_GetItemString(a, "k"); // !\n    if (value == NULL)\n        Py_RETURN_NONE;\n    return PyObject_Repr(value);`,
    ),
    `${COUNTS}assert f({"k": x}) == "[]" and f({}) is None${BALANCED}`,
  ],
  [
    "a cache that is filled after import",
    `static PyObject *cache;\nstatic int prepare(PyObject *module) { return (cache = PyDict_New()) ? 0 : -1; }\n${body(`${FIRST}    PyObject *hit = PyDict_GetItemWithError(cache, a); // !
    if (hit != NULL)
        return Py_NewRef(hit);
    if (PyErr_Occurred() || PyDict_SetItem(cache, a, args) < 0)
        return NULL;
    Py_RETURN_NONE;`)}`,
    "assert f(1) is None and f(1) == f(1) == (1,)",
  ],
  [
    "counted only if it is there",
    body(`${FIRST}    PyObject *value;
    value = PyDict_GetItem(a, Py_None); // !
    if (value) {
        Py_INCREF(value);
        return value;
    }
    Py_RETURN_FALSE;`),
    `${COUNTS}assert f({None: x}) is x and f({}) is False${BALANCED}`,
  ],
  [
    "a miss that is no error",
    body(`${FIRST}    PyObject *value = PyDict_GetItemWithError(a, Py_None); // !
    if (value == NULL && PyErr_Occurred())
        return NULL;
    Py_ssize_t size = value ? PyObject_Length(value) : 7;
    return PyLong_FromSsize_t(size);`),
    `${COUNTS}assert f({None: x}) == 0 and f({}) == 7${BALANCED}`,
  ],
  [
    "a weak reference",
    body(`${FIRST}    PyObject *target = PyWeakref_GetObject(a); // !\n    return Py_XNewRef(target);`),
    "import weakref\nx = set()\nr = weakref.ref(x)\nassert f(r) is x\ndel x\nassert f(r) is None",
  ],
  [
    "a walk over a dict",
    body(
      `${FIRST}    Py_ssize_t at = 0;\n    PyObject *key;\n    return PyDict_Next(a, &at, &key, NULL) ? Py_NewRef(key) : NULL; // !`,
    ),
  ],
  [
    "a list that has been shared",
    body(
      `${FIRST}    PyObject *own = PySequence_List(args);\n    PyObject_SetAttrString(a, "own", own);\n    return PyObject_Repr(PyList_GetItem(own, 0)); // !`,
    ),
  ],
  [
    "containers that are safe",
    `static PyObject *table;
static int prepare(PyObject *module) { return (table = PyDict_New()) ? PyDict_SetItemString(table, "a", Py_None) : -1; }
static PyObject *head(PyObject *list) { return PyList_GetItem(list, 0); }
${body(`${FIRST}    PyObject *keys = PyDict_Keys(a), *item;
    PyObject_Repr(head(keys));
    PyObject_Repr(PyDict_GetItemString(kwargs, "a"));
    PyObject_Repr(PyDict_GetItemString(table, "a"));
    if (PyDict_GetItemString(a, "a") != NULL)
        Py_RETURN_NONE;
    Py_BEGIN_CRITICAL_SECTION(a);
    item = Py_XNewRef(PyList_GetItem(a, 0));
    Py_END_CRITICAL_SECTION();
    return item;`)}`,
  ],
]);

const HAMMER = (call: string, total: string): string => `import threading
def work():
    for _ in range(20000): ${call}
threads = [threading.Thread(target=work) for _ in range(4)]
[each.start() for each in threads], [each.join() for each in threads]
assert ${total} == 80001`;

const COUNTER = (add: string, get: string): string =>
  type(
    "long count;",
    `static PyObject *add(T *self, PyObject *Py_UNUSED(ignored))\n{\n${add}\n}\nstatic PyObject *get(T *self, PyObject *unused)\n{\n${get}\n}
static int T_init(T *self, PyObject *args, PyObject *kwargs) { self->count = 1; return 0; }
static PyMethodDef T_methods[] = {{"add", (PyCFunction)add, METH_NOARGS}, {"get", (PyCFunction)get, METH_NOARGS}, {NULL}};`,
    "{Py_tp_methods, T_methods}, {Py_tp_init, T_init}",
  );
const LOCKED_ADD =
  "    Py_BEGIN_CRITICAL_SECTION(self);\n    self->count++;\n    Py_END_CRITICAL_SECTION();\n    Py_RETURN_NONE;";

const STATE = mistakes("racy-shared-state", [
  ["a static local", body("    static long calls;\n    return PyLong_FromLong(++calls); // !"), HAMMER("f()", "f()")],
  [
    "two globals, and a helper that is given one",
    `static struct { long n; } tally;\nstatic long total;\nstatic void bump(long *n) { *n += 1; }\n${body("    bump(&tally.n); // !\n    total++; // !\n    return PyLong_FromLong(total < tally.n ? total : tally.n);")}`,
    HAMMER("f()", "f()"),
  ],
  [
    "a lazy cache",
    `static PyObject *cache;\n${body('    if (cache == NULL && !(cache = PyUnicode_FromString("a"))) // !\n        return NULL;\n    return Py_NewRef(cache);')}`,
    "assert f() is f()",
  ],
  [
    "an instance's member",
    COUNTER("    self->count++; // !\n    Py_RETURN_NONE;", "    return PyLong_FromLong(self->count);"),
    `t = m.T()\n${HAMMER("t.add()", "t.get()")}`,
  ],
  [
    "a read outside the section",
    COUNTER(LOCKED_ADD, "    return PyLong_FromLong(self->count); // !"),
    `t = m.T()\n${HAMMER("t.add()", "t.get()")}`,
  ],
  [
    "module state",
    `typedef struct { long calls; } State;\n${body("    State *state = PyModule_GetState(module);\n    return PyLong_FromLong(++state->calls); // !")}`,
    HAMMER("f()", "f()"),
  ],
  [
    "a global under an instance's section",
    `static long all;\n${COUNTER(LOCKED_ADD.replace("self->count++;", "all++; // !"), "    return PyLong_FromLong(self->count);")}`,
    "m.T().add()",
  ],
  [
    "state that is safe",
    `#include <stdatomic.h>
static _Atomic long calls;
static _Thread_local long depth;
static long limit;
static struct { PyMutex lock; long used; } pool;
static int prepare(PyObject *module) { limit = 3; return 0; }
static void take(void) { pool.used++; }
${body(`    calls++;
    depth++;
    PyMutex_Lock(&pool.lock);
    if (pool.used > limit)
        goto full;
    take();
    PyMutex_Unlock(&pool.lock);
    Py_RETURN_TRUE;
full:
    pool.used = 0;
    PyMutex_Unlock(&pool.lock);
    Py_RETURN_FALSE;`)}`,
  ],
  [
    "an object that is still being made",
    COUNTER(
      "    T *copy = PyObject_New(T, Py_TYPE(self));\n    copy->count = self->count + 1;\n    return (PyObject *)copy;",
      "    return PyLong_FromLong(self->count);",
    ),
  ],
]);

const initialised = (statements: string, more: string = ""): string =>
  `#include <Python.h>\n${more}static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m"${more && ", NULL, 0, NULL, slots"}};\nPyMODINIT_FUNC PyInit_m(void)\n{\n${statements}\n}\n`;
const NO_GIL = "import sys\nassert not sys._is_gil_enabled()";

const DECLARATIONS = mistakes("gil-not-declared", [
  [
    "slots on one line",
    initialised("    return PyModuleDef_Init(&def); // !", "static PyModuleDef_Slot slots[] = {{0, NULL}};\n"),
    NO_GIL,
  ],
  ["no slots", initialised("    return PyModuleDef_Init(&def); // !"), NO_GIL],
  ["a module that is returned at once", initialised("    return PyModule_Create(&def); // !"), NO_GIL],
  [
    "a module that is tested",
    initialised(
      "    PyObject *m = PyModule_Create(&def); // !\n    if (m == NULL)\n        return NULL;\n    return m;",
    ),
    NO_GIL,
  ],
  [
    "one that says it needs the GIL",
    initialised(
      "    return PyModuleDef_Init(&def);",
      "static PyModuleDef_Slot slots[] = {{Py_mod_gil, Py_MOD_GIL_USED}, {0, NULL}};\n",
    ),
  ],
  [
    "a call under a guard",
    initialised(
      "    PyObject *m = PyModule_Create(&def);\n#ifdef Py_GIL_DISABLED\n    PyUnstable_Module_SetGIL(m, Py_MOD_GIL_NOT_USED);\n#endif\n    return m;",
    ),
  ],
]);

export const TARGET_MISTAKES: readonly Mistake[] = [
  ...GAPS,
  ...NAMES,
  ...STRUCTS,
  ...BORROWS,
  ...STATE,
  ...DECLARATIONS,
];
