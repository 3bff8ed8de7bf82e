// How the files of a module are put together and loaded.
import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";

const MODULE = `#include <Python.h>
int other(void);
static PyObject *sizes(PyObject *module, PyObject *unused) { int calls = 0; assert(++calls); return Py_BuildValue("iii", SIZE, other(), calls); }
static PyMethodDef methods[] = {{"sizes", sizes, METH_NOARGS}, {NULL}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", "by definition", -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&definition); }
#if PY_MINOR_VERSION >= 15
PyABIInfo_VAR(abi);
static PySlot slots[] = {PySlot_STATIC_DATA(Py_mod_abi, &abi), PySlot_STATIC_DATA(Py_mod_doc, "by slots"), PySlot_END};
PyMODEXPORT_FUNC PyModExport_m(void) { return slots; }
#endif`;

function printed(script, configuration, flagsOf?) {
  const sources = [
    { path: "m.c", text: MODULE },
    { path: "other.c", text: "int other(void) { return SIZE; }" },
  ];
  const scenario = { path: "use.py", text: `import m\nprint(${script})` };
  const { outcome, stdout, stderr } = simulate({ sources, scenario, configuration, flagsOf });
  expect(outcome, stderr).toBe("ok");
  return stdout.trim();
}

test("each file is read with its own macros", () => {
  const flagsOf = (path) => ({ defines: [`SIZE=${path === "m.c" ? 1 : 2}`] });
  expect(printed("m.sizes()", { python: "3.11" }, flagsOf)).toBe("(1, 2, 1)");
});

test("asserts run unless NDEBUG is defined", () => {
  expect(printed("m.sizes()", { python: "3.11", defines: ["SIZE=5", "NDEBUG"] })).toBe("(5, 5, 0)");
});

test("from 3.15, an export hook takes the place of PyInit_", () => {
  expect(printed("m.__doc__", { python: "3.15", defines: ["SIZE=5"] })).toBe("by slots");
});
