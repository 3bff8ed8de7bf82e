// Ownership facts against the reference counts of real interpreters.
import { expect, test } from "vitest";
import { apiDeclaration, apiFacts } from "../../runtime/api";
import { realPythons, runReal } from "./real";

/** `x` is a fresh list. `list`, `tuple`, `dict` (under `key`, "k"), `cell`, `method` and `error` (as its cause) hold it. */
const RESULTS = [
  ..."PyList_GetItem PyList_GetItemRef PyList_GET_ITEM PySequence_GetItem PySequence_ITEM PySequence_Fast_GET_ITEM"
    .split(" ")
    .map((name) => `${name}(list, 0)`),
  ..."PyTuple_GetItem PyTuple_GET_ITEM PyStructSequence_GetItem".split(" ").map((name) => `${name}(tuple, 0)`),
  ..."PyDict_GetItem PyDict_GetItemWithError PyObject_GetItem".split(" ").map((name) => `${name}(dict, key)`),
  ..."PyDict_GetItemString PyMapping_GetItemString".split(" ").map((name) => `${name}(dict, "k")`),
  ..."Py_NewRef Py_XNewRef PyObject_SelfIter".split(" ").map((name) => `${name}(x)`),
  "PyDict_SetDefault(dict, key, key)",
  'PySequence_Fast(x, "")',
  "PyCell_Get(cell)",
  "PyCell_GET(cell)",
  "PyMethod_Self(method)",
  "PyMethod_GET_SELF(method)",
  "PyException_GetCause(error)",
  "PyIter_Next(PyObject_GetIter(list))",
];

/** Each keeps `x` somewhere new. */
const STORES = [
  "PyList_SetItem(PyList_New(1), 0, x)",
  "PyList_SET_ITEM(PyList_New(1), 0, x)",
  "PyList_Append(list, x)",
  "PyList_Insert(list, 0, x)",
  "PyTuple_SetItem(PyTuple_New(1), 0, x)",
  "PyTuple_SET_ITEM(PyTuple_New(1), 0, x)",
  "PyDict_SetItem(PyDict_New(), key, x)",
  'PyDict_SetItemString(dict, "other", x)',
  "PyObject_SetItem(PyDict_New(), key, x)",
  'PyObject_SetAttrString(module, "a", x)',
  'PyModule_AddObject(module, "b", x)',
  'PyModule_AddObjectRef(module, "c", x)',
  'PyModule_Add(module, "d", x)',
  "PyCell_Set(PyCell_New(NULL), x)",
  "PyCell_SET(PyCell_New(NULL), x)",
  "PyException_SetContext(error, x)",
  "PyException_SetCause(PyObject_CallNoArgs(PyExc_KeyError), x)",
];

const nameOf = (call: string) => call.slice(0, call.indexOf("("));

function program(calls: readonly string[]): string {
  const steps = calls.map(
    (call) =>
      `before = Py_REFCNT(x); (void)${call}; PySys_WriteStdout("%s %zd\\n", "${nameOf(call)}", Py_REFCNT(x) - before);`,
  );
  return `#define NDEBUG
#include <Python.h>
static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", 0, -1};
PyMODINIT_FUNC PyInit_m(void) {
    PyObject *module = PyModule_Create(&def), *x = PyList_New(0), *key = PyUnicode_FromString("k");
    for (int i = 0; i < 100; i++) Py_INCREF(x);
    PyObject *list = Py_BuildValue("[O]", x), *tuple = PyTuple_Pack(1, x), *dict = Py_BuildValue("{OO}", key, x);
    PyObject *cell = PyCell_New(x), *method = PyMethod_New(key, x), *error = PyObject_CallNoArgs(PyExc_KeyError);
    PyException_SetCause(error, x);
    Py_ssize_t before;
    ${steps.join("\n")}
    return module;
}`;
}

test.each(realPythons())("counts change as the facts say on Python $version", (python) => {
  const calls = [...RESULTS, ...STORES].filter((call) => apiDeclaration(python.version, nameOf(call)));
  const expected = calls.map((call) => {
    const { name, result, steals, stealsOnSuccess } = apiFacts(nameOf(call));
    const gained = RESULTS.includes(call) ? result.kind === "new" : steals.length + stealsOnSuccess.length === 0;
    return `${name} ${Number(gained)}\n`;
  });
  const real = runReal({ sources: [{ path: "m.c", text: program(calls) }], script: "import m", abi: "capi", python });
  expect(calls.length).toBeGreaterThan(30);
  expect(real.stdout, real.stderr).toBe(expected.join(""));
});
