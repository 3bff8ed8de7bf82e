import { expect, test } from "vitest";
import { parseExtension } from "../../runtime/api";
import { simulate } from "../../runtime/simulation";
import { generateScenario } from "../../server/explore";
import { argumentsOfFormat } from "../../server/explore/arguments";
import { EXTENSION_SCENARIOS } from "../simulation/recorded";

function explore(source, python = "3.11") {
  const configuration = { python };
  const text = generateScenario([parseExtension({ source, configuration })], configuration);
  return simulate({ sources: [source], scenario: { path: "made.py", text }, configuration });
}

function boxWith({ dealloc = "Py_XDECREF(self->item);", method = "put" } = {}) {
  const text = `#include <Python.h>
#include <structmember.h>
typedef struct { PyObject_HEAD PyObject *item; } Box;
static int init(Box *self, PyObject *args, PyObject *keywords) {
    int size; const char *name;
    return PyArg_ParseTuple(args, "is", &size, &name) ? 0 : -1;
}
static void dealloc(Box *self) { ${dealloc} Py_TYPE(self)->tp_free(self); }
static PyObject *refuse(Box *self, PyObject *unused) { return PyErr_Format(PyExc_KeyError, "no"); }
static PyMethodDef methods[] = {{"${method}", (PyCFunction)refuse, METH_NOARGS}, {0}};
static PyMemberDef members[] = {{"item", T_OBJECT, offsetof(Box, item)}, {0}};
static PyTypeObject BoxType = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.Box", .tp_basicsize = sizeof(Box),
    .tp_new = PyType_GenericNew, .tp_init = (initproc)init, .tp_dealloc = (destructor)dealloc,
    .tp_methods = methods, .tp_members = members};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1};
PyMODINIT_FUNC PyInit_m(void) {
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddType(module, &BoxType) < 0) Py_CLEAR(module);
    return module;
}`;
  return { path: "m.c", text };
}

test.for([
  ["id:name", [["2", "1.5"]]],
  ["s#|O!$i", [['"text"'], ['"text"', "value"]]],
  ["(ii)y*;need a pair", [["(2, 2,)", 'b"bytes"']]],
])("the format %j gives its arguments", ([format, lists]) => {
  expect(argumentsOfFormat(format)).toEqual(lists);
});

test("it creates a type from its format, fills its members, and catches what its methods raise", () => {
  const { outcome, diagnostics, stdout } = explore(boxWith());
  expect({ outcome, diagnostics }).toEqual({ outcome: "ok", diagnostics: [] });
  expect(stdout).toContain("Box(2, 'text') -> <Box>\n  set item(thing) -> None\n  put() raised KeyError: 'no'\n");
});

test("it shows a fault that needs a filled member and a death", () => {
  const { diagnostics } = explore(boxWith({ dealloc: "Py_XDECREF(self->item); Py_XDECREF(self->item);" }));
  expect(diagnostics).toMatchObject([{ rule: "double-release", line: 8 }]);
});

test("a name from the C stays a name", () => {
  const { outcome, stdout } = explore(boxWith({ method: '\\"); print(6 * 7)\\n#' }));
  expect(outcome).toBe("ok");
  expect(stdout).not.toContain("42");
});

test.for(
  EXTENSION_SCENARIOS.filter(({ name }) =>
    /^(capi|hpy)_(byte_vector|dealloc_chain|field_cycles|fraction|metaclass)/.test(name),
  ),
)("the correct module $name draws no finding", ({ sources: [source], python }) => {
  const { outcome, stop, diagnostics } = explore(source, python);
  expect({ outcome, stop, defects: diagnostics.filter(({ severity }) => severity !== "info") }).toEqual({
    outcome: "ok",
    defects: [],
  });
});
