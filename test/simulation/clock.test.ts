import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";

const MODULE = `#include <Python.h>
#include <time.h>
static PyObject *now(PyObject *module, PyObject *unused) { return PyLong_FromLong(time(NULL)); }
static PyMethodDef methods[] = {{"now", now, METH_NOARGS}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&definition); }`;

test("the C and the script tell the same time", () => {
  const { stdout } = simulate({
    sources: [{ path: "m.c", text: MODULE }],
    scenario: { path: "use.py", text: "import m, time\nprint(m.now() - int(time.time()))" },
    configuration: { python: "3.11" },
  });
  expect(stdout).toBe("0\n");
});
