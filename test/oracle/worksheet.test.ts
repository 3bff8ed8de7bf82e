import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { evaluateWorksheet } from "../../server/worksheet";
import { defaultPython, runReal } from "./real";

const DECLARATIONS = [
  "PyLong_FromLongLong(-(1LL << 40))",
  "PyFloat_FromDouble(1e22 / 3)",
  "PyComplex_FromDoubles(1.5, -2)",
  'PyUnicode_FromString("it\'s \\"é\\"\\n\\xe2\\x80\\x8b")',
  'PyBytes_FromStringAndSize("a\\0\\xff", 3)',
  'PyByteArray_FromStringAndSize("ab", 2)',
  "PyTuple_Pack(1, v0)",
  'Py_BuildValue("[OOO]", v0, v1, Py_None)',
  'Py_BuildValue("{s:O,i:O}", "key", v6, 7, Py_True)',
  "PyFrozenSet_New(v6)",
  "PySet_New(NULL)",
  'PyObject_CallFunction((PyObject *)&PyRange_Type, "iii", 1, 9, 2)',
  'PyObject_CallFunction(PyExc_KeyError, "Oi", v1, 2)',
  "Py_NewRef(v0)",
  "PyDict_Copy(v8)",
  "PySequence_GetItem(v7, 1)",
].map((value, index) => `PyObject *v${index} = ${value};`);

test("a worksheet shows the repr, the type and the count that CPython gives after the same statement", () => {
  const show = (index) =>
    `count = Py_REFCNT(v${index}); PySys_FormatStdout("%R %s %zd\\n", v${index}, Py_TYPE(v${index})->tp_name, count);`;
  const text = `#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "m"};
PyMODINIT_FUNC PyInit_m(void) {
Py_ssize_t count;
${DECLARATIONS.map((line, index) => `${line} ${show(index)}`).join("\n")}
return PyModule_Create(&module);
}`;
  const script = "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nimport m\n";
  const real = runReal({ sources: [{ path: "m.c", text }], script, abi: "capi" });
  expect(real).toMatchObject({ stage: "run", status: 0 });

  const sources = [{ path: "sheet.hpy", text: DECLARATIONS.join("\n") }];
  const request = { sources, snippet: true, configuration: { python: defaultPython().version } };
  const shown = evaluateWorksheet(request, simulate(request).outcome).flatMap(({ values }) => values);
  expect(shown.map(({ value, objectType, count }) => `${value} ${objectType} ${count}\n`).join("")).toBe(real.stdout);
});
