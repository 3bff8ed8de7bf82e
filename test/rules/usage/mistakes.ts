import { body, HPY_F, type Mistake, mistakes, type } from "../mistakes";

const parsed = (declarations: string, call: string, result: string): string =>
  body(
    `    ${declarations}\n    if (!${call})${call.includes("//") ? "" : " // !"}\n        return NULL;\n    return ${result};`,
  );

const FORMATS = mistakes("format-mismatch", [
  [
    "an int under l",
    parsed("int a, b;", 'PyArg_ParseTuple(args, "ll", &a, &b)', "PyLong_FromLong(a - b)"),
    "assert f(5, -7) == 12",
  ],
  [
    "a long under i",
    parsed("long a;", 'PyArg_ParseTuple(args, "i:f", &a)', "PyLong_FromLong(a)"),
    "assert f(-1) == -1",
  ],
  [
    "a double under f",
    parsed("double x;", 'PyArg_ParseTuple(args, "" "f", &x)', "PyFloat_FromDouble(x)"),
    "assert f(0.1) == 0.1",
  ],
  [
    "a bool under p",
    parsed("_Bool on = 0;", 'PyArg_ParseTuple(args, "p", &on)', "PyBool_FromLong(on)"),
    "assert f([1]) is True",
  ],
  [
    "an int length declared with others",
    parsed(
      "const char *s;\n    int a = 1, size, b = 2;",
      'PyArg_ParseTuple(args, "y#", &s, &size)',
      "PyLong_FromLong(a + size + b)",
    ),
    "assert f(b'abc') == 6",
  ],
  [
    "a length without PY_SSIZE_T_CLEAN",
    parsed(
      "const char *s; /* not clean */\n    int size;",
      'PyArg_ParseTuple(args, "s#", &s, &size)',
      "PyLong_FromLong(size)",
    ),
    "assert f('abc') == 3",
  ],
  ["a missing &", parsed("int a = 0;", 'PyArg_ParseTuple(args, "i", a)', "PyLong_FromLong(a)"), "assert f(4) == 4"],
  [
    "a string without its &",
    parsed("const char *s = NULL;", 'PyArg_ParseTuple(args, "s", s)', "PyBytes_FromString(s)"),
    "assert f('a') == b'a'",
  ],
  ["a buffer where a pointer belongs", parsed("char s[8];", 'PyArg_ParseTuple(args, "s", s)', "PyBytes_FromString(s)")],
  ["O! without its type", parsed("PyObject *a;", 'PyArg_ParseTuple(args, "O!", &a)', "Py_NewRef(a)")],
  ["O! back to front", parsed("PyObject *a;", 'PyArg_ParseTuple(args, "O!", &a, &PyList_Type)', "Py_NewRef(a)")],
  ["an array under y*", parsed("char a[8];", 'PyArg_ParseTuple(args, "y*", a)', "PyBytes_FromString(a)")],
  [
    "a unit that 3.12 dropped",
    parsed("wchar_t *a;", 'PyArg_ParseTuple(args, "u", &a)', "PyLong_FromLong(*a)"),
    undefined,
    "3.12",
  ],
  ["more optional objects than room", parsed("PyObject *a;", 'PyArg_UnpackTuple(args, "f", 1, 2, &a)', "Py_NewRef(a)")],
  [
    "a keyword too few",
    parsed(
      'static char *names[] = {"a", NULL};\n    int a, b = 0;',
      'PyArg_ParseTupleAndKeywords(args, kwargs, "i|i", names, &a, &b)',
      "PyLong_FromLong(a + b)",
    ),
  ],
  [
    "a keyword list with no end",
    parsed(
      'static char *names[] = {"a"};\n    int a;',
      'PyArg_ParseTupleAndKeywords(args, kwargs, "i", names, &a)',
      "PyLong_FromLong(a)",
    ),
    "assert f(a=3) == 3",
  ],
  [
    "a size built as an int",
    body('    Py_ssize_t big = 1L << 40;\n    return Py_BuildValue("{s:i}", "n", big); // !'),
    "assert f() == {'n': 1 << 40}",
  ],
  [
    "an int length in a build",
    body('    int size = 2;\n    return Py_BuildValue("y#", "abc", size - 1); // !'),
    "assert f() == b'a'",
  ],
  [
    "text built as an object",
    body('    return PyObject_CallFunction((PyObject *)&PyLong_Type, "O", "12"); // !'),
    "assert f() == 12",
  ],
  ["an unclosed tuple", body('    return Py_BuildValue("(ii", 1, 2); // !')],
  ["a value too many", body('    return Py_BuildValue("i", 1, 2); // !')],
  ["an object under %s", body('    return PyUnicode_FromFormat("\\t%.9s", args); // !'), "assert f(1) == '\\t(1,)'"],
  ["%f in a message", body('    return PyErr_Format(PyExc_ValueError, "%f", 0.5); // !')],
  ["N in HPy", body('    return HPy_BuildValue(ctx, "(N)", self); // !', HPY_F)],
  [
    "h in an HPy build",
    body('    short a = -2;\n    return HPy_BuildValue(ctx, "(h)", a); // !', HPY_F),
    "assert f() == (-2,)",
  ],
  ["a dict without colons in HPy", body('    return HPy_BuildValue(ctx, "{si}", "a", 1); // !', HPY_F)],
  [
    "s# in HPy",
    body(
      '    const char *s;\n    HPy_ssize_t n;\n    if (!HPyArg_Parse(ctx, NULL, args, nargs, "s#", &s, &n)) // !\n        return HPy_NULL;\n    return HPyLong_FromSsize_t(ctx, n);',
      HPY_F,
    ),
  ],
  [
    "O by keyword with no tracker",
    body(
      '    static const char *names[] = {"a", NULL};\n    HPy a;\n    if (!HPyArg_ParseKeywords(ctx, NULL, args, nargs, kwnames, "O", names, &a)) // !\n        return HPy_NULL;\n    return HPy_Dup(ctx, a);',
      HPY_F,
    ),
  ],
  [
    "a unit that a missing header chooses",
    `#include "config.h"\n#if OFF_SIZE == SHORT_SIZE\n#define OFF "h"\n#else\n#define OFF "l"\n#endif\n${body("    return Py_BuildValue(OFF, (long)args);")}`,
  ],
  [
    "correct formats",
    body(`
    static char *names[4] = {"", "pair", "flag"};
    enum { OFF, ON } flag = OFF;
    struct { double x, y; } point;
    PyObject *path;
    size_t size = 0;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O&(dd)|$p;oops: i", names, PyUnicode_FSConverter, &path, &point, &point.y, &flag))
        return NULL;
    PyErr_Format(PyExc_ValueError, "100%% %zu %.200s %R %c %p", size, "a", path, 'x', path);
    PyObject_CallMethod(path, "strip", NULL, NULL);
    return Py_BuildValue("[N, y#, l, f, z]", path, "abc", 3, 0, 1.0f, NULL);`),
  ],
  [
    "correct HPy formats",
    body('    return HPy_BuildValue(ctx, "{s:(i,i), s:[dO]}", "a", 1, 2, "b", 0.5, self);', HPY_F),
  ],
  [
    "# on 3.13 needs nothing",
    body('    /* not clean */\n    return Py_BuildValue("y#", "abc", (Py_ssize_t)1);'),
    undefined,
    "3.13",
  ],
]);

const DEALLOC = (free: string): string => `static void T_dealloc(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    ${free}
    Py_DECREF(type);
}`;
const TRAVERSE =
  "static int T_traverse(PyObject *self, visitproc visit, void *arg) { Py_VISIT(Py_TYPE(self)); return 0; }\n";
const GC_SLOTS = "{Py_tp_traverse, T_traverse}, {Py_tp_dealloc, T_dealloc}";
const NEW = (make: string): string => `static PyObject *T_new(PyTypeObject *type, PyObject *args, PyObject *kwargs)
{
    T *self = ${make}
    return (PyObject *)self;
}\n`;
const SUBCLASSED = "class S(m.T): pass\nfor _ in range(1000): S(), m.T()";

const ALLOCATORS = mistakes("allocator-mismatch", [
  [
    "a free on the error path",
    body(`
    char *p = PyMem_Malloc(8);
    if (PyTuple_Size(args) > 0) {
        free(p); // !
        Py_RETURN_FALSE;
    }
    PyMem_Free(p);
    Py_RETURN_TRUE;`),
    "assert not f(1)",
  ],
  [
    "a resize by another family",
    body("    char *p = PyMem_Malloc(8);\n    p = realloc(p, 16); // !\n    PyMem_Free(p);\n    Py_RETURN_NONE;"),
    "f()",
  ],
  [
    "an encoded argument",
    body(
      '    char *s = NULL;\n    if (!PyArg_ParseTuple(args, "es", "ascii", &s))\n        return NULL;\n    free(s); // !\n    Py_RETURN_NONE;',
    ),
    "f('a')",
  ],
  [
    "a string's own buffer",
    body("    PyMem_Free((void *)PyUnicode_AsUTF8(PyTuple_GetItem(args, 0))); // !\n    Py_RETURN_NONE;"),
  ],
  [
    "a capsule's pointer",
    `static void drop(PyObject *capsule) { free(PyCapsule_GetPointer(capsule, NULL)); } // !\n${body("    return PyCapsule_New(PyMem_Malloc(8), NULL, drop);")}`,
    "f()",
  ],
  [
    "a copy of a subclass's instance",
    type(
      "int a;",
      `static PyObject *make(PyTypeObject *type) { return (PyObject *)PyObject_New(T, type); } // !
static PyObject *T_copy(PyObject *self) { return make(Py_TYPE(self)); }`,
      "{Py_nb_positive, T_copy}",
      "Py_TPFLAGS_BASETYPE",
    ),
    "class S(m.T): pass\nfor _ in range(1000): +S()",
  ],
  [
    "a block from an out-parameter",
    `static void make(char **out) { *out = PyMem_Calloc(1, 8); }\n${body("    char *p;\n    make(&p);\n    PyMem_RawFree(p); // !\n    Py_RETURN_NONE;")}`,
    "f()",
  ],
  [
    "a member",
    type(
      "char *name;",
      `static int T_init(T *self, PyObject *args, PyObject *kwargs) { self->name = strdup("a"); return 0; }\n${DEALLOC("PyMem_Free(((T *)self)->name); // !\n    type->tp_free(self);")}`,
      "{Py_tp_init, T_init}, {Py_tp_dealloc, T_dealloc}",
    ),
    "m.T()",
  ],
  [
    "a GC instance freed plainly",
    type(
      "int a;",
      TRAVERSE + DEALLOC("PyObject_GC_UnTrack(self);\n    PyObject_Del(self); // !"),
      GC_SLOTS,
      "Py_TPFLAGS_HAVE_GC",
    ),
    "for _ in range(1000): m.T()",
  ],
  [
    "a subclass's instance freed plainly",
    type("int a;", DEALLOC("PyObject_Free(self); // !"), "{Py_tp_dealloc, T_dealloc}", "Py_TPFLAGS_BASETYPE"),
    SUBCLASSED,
  ],
  [
    "a subclass's instance made plainly",
    type("int a;", NEW("PyObject_New(T, type); // !"), "{Py_tp_new, T_new}", "Py_TPFLAGS_BASETYPE"),
    SUBCLASSED,
  ],
  [
    "a GC instance made plainly",
    type(
      "int a;",
      TRAVERSE +
        NEW("PyObject_New(T, type); // !\n    PyObject_GC_Track(self);") +
        DEALLOC("PyObject_GC_UnTrack(self);\n    type->tp_free(self);"),
      `${GC_SLOTS}, {Py_tp_new, T_new}`,
      "Py_TPFLAGS_HAVE_GC",
    ),
    "for _ in range(1000): m.T()",
  ],
  [
    "a final type may bypass both",
    type(
      "int a;",
      NEW("PyObject_New(T, type);") + DEALLOC("PyObject_Del(self);"),
      "{Py_tp_new, T_new}, {Py_tp_dealloc, T_dealloc}",
    ),
  ],
  [
    "correct pairs",
    body(`
    char small[8], *p = malloc(8);
    free(p);
    p = PyTuple_Size(args) ? small : PyMem_Malloc(99);
    if (p != small)
        PyMem_Free(p);
    int raw = kwargs != NULL;
    void *q = raw ? PyMem_RawMalloc(1) : PyMem_Malloc(1);
    if (raw)
        PyMem_RawFree(q);
    else
        PyMem_Free(q);
    Py_RETURN_NONE;`),
  ],
]);

const compared = (test: string, before: string = ""): string =>
  body(`${before}    return HPyBool_FromLong(ctx, ${test}); // !`, HPY_F);
const SAME = "a = []\nassert f(a, a) and not f(a, [])";

const HANDLES = mistakes("handle-identity", [
  ["bits", compared("args[0]._i == args[1]._i"), SAME],
  ["void pointers", compared("!(HPy_AsVoidP(args[0]) != HPy_AsVoidP(args[1]))"), SAME],
  ["memcmp", compared("memcmp(&args[0], &args[1], sizeof(HPy)) == 0"), SAME],
  ["a pun", compared("*(const intptr_t *)&args[0] == *(const intptr_t *)&args[1]"), SAME],
  ["bits kept in a local", compared("first == args[1]._i", "    intptr_t first = args[0]._i;\n")],
  ["a null test", body("    return HPyBool_FromLong(ctx, self._i == 0 || self._i != HPy_NULL._i);", HPY_F)],
]);

const REMOVED = mistakes("removed-api", [
  ["a call", body("    return PyEval_CallObject((PyObject *)&PyLong_Type, args); // !"), "assert f('3') == 3", "3.14"],
  [
    "a name in a macro",
    `#define WIDTH(s) PyUnicode_GetSize(s)\n${body("    PyObject *s = PyTuple_GetItem(args, 0);\n    return PyLong_FromSsize_t(WIDTH(s) + WIDTH(s)); // !")}`,
    "assert f('abc') == 6",
    "3.12",
  ],
  ["Python 2", body("    return PyInt_FromLong(3); // !"), "assert f() == 3"],
  [
    "a store to the size",
    body("    PyObject *list = PyList_New(0);\n    Py_SIZE(list) = 0; // !\n    return list;"),
    "assert f() == []",
  ],
  ["a frame's member", body("    return PyLong_FromLong(PyEval_GetFrame()->f_lineno); // !"), "assert f() > 0"],
  [
    "the old trashcan",
    type(
      "int a;",
      TRAVERSE +
        DEALLOC(
          "PyObject_GC_UnTrack(self);\n    Py_TRASHCAN_SAFE_BEGIN(self) // !\n    type->tp_free(self);\n    Py_TRASHCAN_SAFE_END(self) // !",
        ),
      GC_SLOTS,
      "Py_TPFLAGS_HAVE_GC",
    ),
    "m.T()",
    "3.14",
  ],
  ["a constant", body("    return PyLong_FromLong(PyUnicode_WCHAR_KIND); // !"), undefined, "3.12"],
  ["what is still there", body("    return PyEval_CallObject((PyObject *)&PyLong_Type, args);"), undefined, "3.12"],
  [
    "the project's own",
    `#define PyInt_FromLong PyLong_FromLong\nstatic int PyUnicode_GetSize(void) { return 1; }\n${body("    return PyInt_FromLong(PyUnicode_GetSize());")}`,
    undefined,
    "3.12",
  ],
]);

export const USAGE_MISTAKES: readonly Mistake[] = [...FORMATS, ...ALLOCATORS, ...HANDLES, ...REMOVED];
