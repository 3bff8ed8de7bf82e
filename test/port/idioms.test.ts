// One small module for each idiom. `test/port/styles` has the same in whole modules, which the oracle suite runs for real.
import { describe, expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { compareRuns } from "../../server/port";
import { moduleWith, ported } from "./harness";

const ARGUMENT = "PyObject *o = PyTuple_GET_ITEM(args, 0);\n    ";

/** Ports the module, and runs the calls before and after. */
function checked(source: string, calls: readonly string[]) {
  const { verdict, text } = ported(source);
  const attempt = (call) => `try:\n    print(m.${call})\nexcept Exception as error:\n    print(type(error).__name__)\n`;
  const scenario = { path: "s.py", text: `import m\n${calls.map(attempt).join("")}` };
  const [before, after] = [source, text].map((code) =>
    simulate({ sources: [{ path: "m.c", text: code }], scenario, configuration: { python: "3.11" } }),
  );
  expect(compareRuns("s.py", before, after)).toMatchObject({ result: "same", lines: calls.length });
  return { verdict, text };
}

function withType(members: string, above: string) {
  return `#include <Python.h>
static PyTypeObject T;
${above}
static PyTypeObject T = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.T", .tp_new = PyType_GenericNew, ${members}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1};
#define READY(type) if (PyType_Ready(&type) < 0) return NULL
PyMODINIT_FUNC PyInit_m(void)
{
    READY(T);
    PyObject *m = PyModule_Create(&definition);
    if (m == NULL || PyModule_AddType(m, &T) < 0)
        return NULL;
    return m;
}
`;
}

const filling = (giveUp) => `long n = PyLong_AsLong(PyTuple_GET_ITEM(args, 0));
    PyObject *out = PyTuple_New(n);
    if (out == NULL) return NULL;
    for (long i = 0; i < n; i++) {
        PyObject *item = i < 2 ? PyLong_FromLong(i) : PyErr_NoMemory();
        if (item == NULL) { ${giveUp} }
        PyTuple_SET_ITEM(out, i, item);
    }
    return out;`;

test.for([
  ["a tuple that is given up by a return", filling("Py_DECREF(out); return NULL;"), "", ["f(2)", "f(3)", "f(-1)"]],
  ["a tuple that is given up by a break", filling("Py_CLEAR(out); break;"), "", ["f(2)", "f(3)"]],
  [
    "a sequence's array of items",
    `${ARGUMENT}PyObject *fast = PySequence_Fast(o, "no"), *last;
    if (fast == NULL) return NULL;
    PyObject **items = PySequence_Fast_ITEMS(fast);
    last = PyObject_Repr(items[1]);
    Py_DECREF(fast);
    return last;`,
    "",
    ["f('ab')", "f(1)"],
  ],
  [
    "a text's characters, up to its terminator",
    `${ARGUMENT}int kind = PyUnicode_KIND(o);
    const void *data = PyUnicode_DATA(o);
    long n = 0;
    while (PyUnicode_READ(kind, data, n) != 0) n++;
    return PyLong_FromLong(n);`,
    "",
    ["f('añb')"],
  ],
  [
    "a table of function pointers",
    `${ARGUMENT}return steps[PyLong_Check(o)](o);`,
    `static PyObject *text(PyObject *o) { return PyObject_Str(o); }
static PyObject *negated(PyObject *o) { return PyNumber_Negative(o); }
static PyObject *(*steps[])(PyObject *) = {text, negated};`,
    ["f(2)", "f([])"],
  ],
  [
    "a function that a macro writes",
    `${ARGUMENT}return Negative(o);`,
    "#define UNARY(name) static PyObject *name(PyObject *o) { return PyNumber_##name(o); }\nUNARY(Negative)",
    ["f(2)"],
  ],
  [
    "a backport of a newer function",
    `${ARGUMENT}return PyList_GetItemRef(o, 0);`,
    `#if PY_VERSION_HEX < 0x030D0000
static PyObject *PyList_GetItemRef(PyObject *list, Py_ssize_t i) { return Py_XNewRef(PyList_GetItem(list, i)); }
#endif`,
    ["f([1])", "f([])"],
  ],
  [
    "a format with a message of its own",
    'char c; if (!PyArg_ParseTuple(args, "c;one byte", &c)) return NULL;\n    return PyLong_FromLong(c);',
    "",
    ["f(b'a')", "f('a')", "f()"],
  ],
])("%s reaches the universal ABI", ([, body, above, calls]) => {
  expect(checked(moduleWith(body, above), calls).verdict.reach).toBe("universal");
});

test.for([
  ["", "known_item(ctx, o, i)"],
  ["PyList_SetSlice(o, 0, 1, NULL);", "item_at(ctx, o, i"],
])("in a counted loop, a list's item after %j is read by `%s`", ([before, read]) => {
  const body = `${ARGUMENT}long sum = 0;
    for (Py_ssize_t i = 0; i < PyList_Size(o); i++) { ${before} sum += PyLong_AsLong(PyList_GetItem(o, i)); }
    return PyErr_Occurred() ? NULL : PyLong_FromLong(sum);`;
  expect(ported(moduleWith(body)).text).toContain(read);
});

test.for([
  ["if (!PyList_Check(o)) Py_RETURN_NONE;", "known_length(ctx, o"],
  ["if (!PyList_Check(o) && !PyTuple_Check(o)) Py_RETURN_NONE;", "length_of(ctx, o"],
  ["if (!PyList_Check(o)) PyErr_Clear();", "length_of(ctx, o"],
])("after `%s` a list's size is read by `%s`", ([guard, read]) => {
  const body = `${ARGUMENT}${guard}
    Py_ssize_t n = PyList_Size(o);
    return n < 0 ? NULL : PyLong_FromSsize_t(n);`;
  expect(checked(moduleWith(body), ["f([1])", "f(())"]).text).toContain(`n = ${read}`);
});

describe("a type", () => {
  test("with a class method reaches the universal ABI, and the loss is stated", () => {
    const source = withType(
      ".tp_methods = methods",
      `static PyObject *make(PyObject *cls, PyObject *unused) { return PyObject_CallNoArgs(cls); }
static PyMethodDef methods[] = {{"make", make, METH_NOARGS | METH_CLASS}, {NULL}};`,
    );
    const { verdict } = checked(source, ["T().make().__class__", "__dict__.get('T.make')"]);
    expect(verdict).toMatchObject({ reach: "universal", losses: [expect.stringContaining("can be patched")] });
  });

  test("that is a descriptor reaches the universal ABI", () => {
    const source = withType(
      ".tp_descr_get = get",
      "static PyObject *get(PyObject *self, PyObject *o, PyObject *type) { return PyBool_FromLong(o != NULL); }",
    );
    expect(checked(source, ["T().__get__(1)", "T().__get__(None, int)", "T().__get__()"]).verdict.reach).toBe(
      "universal",
    );
  });

  test("loses the reference that only kept it from being freed", () => {
    const source = withType("", "").replace("    return m;", "    Py_INCREF(&T);\n    return m;");
    const { text } = checked(source.replace("READY(T);", "READY(T);\n    Py_REFCNT(Py_None);"), ["T.__name__"]);
    expect(text).toContain("HPyType_Spec");
    expect(text).not.toContain("Py_INCREF");
  });

  test("is ported for Python 3.9, which cannot keep it immutable", () => {
    const { verdict } = ported(withType("", ""), true, { python: "3.9" });
    expect(verdict).toMatchObject({ reach: "universal", losses: [expect.stringContaining("Before Python 3.10")] });
  });
});

describe("in a hybrid module", () => {
  test("a ported function keeps the calls that HPy lacks, and releases a buffer when a later argument is wrong", () => {
    const body = `Py_buffer view; int at;
    if (!PyArg_ParseTuple(args, "y*i", &view, &at)) return NULL;
    PyObject *result = PyBytes_FromFormat("%d", ((char *)view.buf)[at]);
    PyBuffer_Release(&view);
    return result;`;
    const { verdict, text } = checked(moduleWith(body), ["f(b'ab', 1)", "f(b'ab', 'x')"]);
    expect(text).toContain("adopt(ctx, PyBytes_FromFormat(");
    expect(text).toContain("|| (PyBuffer_Release(&view), 0)");
    expect(verdict.obstacles).toMatchObject([{ message: expect.stringContaining("`f` still needs the C API") }]);
  });

  test.for([
    [
      "gives a new reference",
      "return PyLong_FromSsize_t(Py_REFCNT(o) > 0);",
      "return helper(o);",
      "adopt(ctx, helper(",
    ],
    ["lends one", "return Py_REFCNT(o) ? o : NULL;", "return Py_NewRef(helper(o));", "HPy_FromPyObject(ctx, helper("],
    [
      "steals one",
      "int n = Py_REFCNT(o) > 0; Py_DECREF(o); return PyLong_FromLong(n);",
      "return helper(Py_NewRef(o));",
      "helper(Py_NewRef(o))",
    ],
  ])("a legacy helper that %s is called accordingly", ([, helper, body, call]) => {
    const source = moduleWith(ARGUMENT + body, `static PyObject *helper(PyObject *o) { ${helper} }`);
    expect(checked(source, ["f([])"]).text).toContain(call);
  });

  test("a new frozenset is still filled in place", () => {
    const body = `PyObject *set = PyFrozenSet_New(NULL);
    if (set != NULL && PySet_Add(set, args) < 0) Py_CLEAR(set);
    return set;`;
    expect(checked(moduleWith(body), ["f(1)", "f([])"]).text).toContain("PySet_Add(lend(ctx, set)");
  });

  test("a static type that stays is readied before a handle to it is made", () => {
    const source = withType(".tp_basicsize = 32, .tp_weaklistoffset = 16", "").replace("READY(T);", "");
    expect(checked(source, ["T.__name__"]).text).toContain("PyModule_AddType(lend(ctx, m), &T)");
  });

  test("a keyword list that is too short is not trusted", () => {
    const body = `static char *names[] = {"a", NULL}; int a, b = 0;
    return PyArg_ParseTupleAndKeywords(args, NULL, "i|i", names, &a, &b) ? PyLong_FromLong(a + b) : NULL;`;
    expect(ported(moduleWith(body)).verdict.functions[0].reason).toContain("keyword list");
  });
});

describe("an `#if` branch", () => {
  test("for Python 2 or for free threading goes, through a macro too", () => {
    const body = `#ifdef IS_PY3
        return PyLong_FromLong(3);
    #else
        return PyInt_FromLong(2);
    #endif`;
    const above =
      "#if PY_MAJOR_VERSION >= 3\n#define IS_PY3\n#endif\n#ifdef Py_GIL_DISABLED\nstatic PyMutex lock;\n#endif";
    const { verdict, text } = ported(moduleWith(body, above));
    expect(verdict).toMatchObject({ reach: "universal", losses: [expect.stringContaining("Py_GIL_DISABLED")] });
    expect(text).toContain("{\n    return HPyLong_FromLong(ctx, 3);\n}");
  });

  test("that has nothing to do with objects stays, in a ported function", () => {
    const group = "#ifdef _WIN32\n    n = 1;\n#else\n    n = 2;\n#endif\n";
    const { verdict, text } = ported(moduleWith(`int n;\n${group}    return PyLong_FromLong(n);`));
    expect([verdict.reach, text.includes(group)]).toEqual(["universal", true]);
  });

  test.for([
    ["an object", "PyObject_Print(o, stderr, 0);"],
    ["text whose handle would be closed", "puts(text);"],
    ["a jump in a macro", "FAIL;"],
  ])("that uses %s keeps its function legacy", ([, statement]) => {
    const body = `PyObject *o = PyObject_Str(args);
    const char *text = PyUnicode_AsUTF8(o);
    size_t n = strlen(text);
#ifdef TRACE
    ${statement}
#endif
    Py_DECREF(o);
    return PyLong_FromSize_t(n);`;
    expect(ported(moduleWith(body, "#define FAIL return NULL")).verdict.functions[0].reason).toContain("inactive");
  });
});
