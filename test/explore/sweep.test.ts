import { expect, test } from "vitest";
import { parseExtension } from "../../runtime/api";
import { explore, generateScenario } from "../../server/explore";

const configuration = { python: "3.11" };

/** The body starts on line 3. */
function capi(body, init = "") {
  return `#include <Python.h>
static PyObject *f(PyObject *module, PyObject *arg) {
${body}
}
static PyObject *g(PyObject *module, PyObject *unused) { Py_RETURN_NONE; }
static PyMethodDef methods[] = {{"f", f, METH_O}, {"g", g, METH_NOARGS}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { PyObject *m = PyModule_Create(&definition); ${init} return m; }`;
}

function hpy(body) {
  return `#include "hpy.h"
HPyDef_METH(f, "f", HPyFunc_O) static HPy f_impl(HPyContext *ctx, HPy module, HPy arg) {
${body}
}
static HPyDef *defines[] = {&f, NULL};
static HPyModuleDef definition = {.defines = defines};
HPy_MODINIT(m, definition)`;
}

function sweep(text, script = "import m\nm.f(lambda: 1)\n") {
  const request = { sources: [{ path: "m.c", text }], scenario: { path: "s.py", text: script }, configuration };
  return explore(request, { failEach: true });
}

function generated(text, failEach = false) {
  const source = { path: "m.c", text };
  const script = generateScenario([parseExtension({ source, configuration })], configuration);
  return explore(
    { sources: [source], scenario: { path: "s.py", text: script }, configuration },
    { generated: true, failEach },
  );
}

const brief = ({ diagnostics }) => diagnostics.map(({ rule, line, severity }) => `${rule}:${line} ${severity}`);

test("an unchecked allocation is information, with the failure that exposes it", () => {
  const result = sweep(capi("char *p = malloc(8);\np[0] = 1;\nfree(p); Py_RETURN_NONE;"));
  expect(result.outcome).toBe("ok");
  expect(result.diagnostics).toMatchObject([{ line: 4, severity: "info" }]);
  expect(result.diagnostics[0].related[0]).toMatchObject({ line: 3, message: expect.stringContaining("`malloc`") });
});

test("a leak behind a call that raises is a warning", () => {
  const body = `PyObject *list = PyList_New(0); if (!list) return NULL;
PyObject *r = PyObject_CallNoArgs(arg); if (!r) return NULL;
Py_DECREF(r); return list;`;
  expect(brief(sweep(capi(body)))).toEqual(["leak:3 warning"]);
});

test("a handle that an error path leaves open is found", () => {
  const body = `HPy a = HPyList_New(ctx, 0); if (HPy_IsNull(a)) return HPy_NULL;
HPy b = HPyDict_New(ctx); if (HPy_IsNull(b)) return HPy_NULL;
HPy_Close(ctx, a); return b;`;
  expect(brief(sweep(hpy(body)))).toEqual(["leak:3 info"]);
});

test.for([
  ["an `N` unit is stolen all the same", 'return Py_BuildValue("(N)", PyList_New(0));', 3],
  ["a small integer takes no memory", "PyObject *n = PyLong_FromLong(1); Py_INCREF(n); Py_DECREF(n); return n;", 1],
  [
    "a failed resize takes its object",
    `PyObject *b = PyBytes_FromStringAndSize("abcdefgh", 8); if (!b || _PyBytes_Resize(&b, 4) < 0) return NULL; return b;`,
    3,
  ],
  ["a loop is one site", "for (int i = 0; i < 9; i++) free(malloc(1)); Py_RETURN_NONE;", 2],
])("correct code stays clean: %s", ([, body, failures]) => {
  const { outcome, diagnostics, exploration } = sweep(capi(body));
  expect({ outcome, diagnostics, failures: exploration.failures }).toEqual({
    outcome: "ok",
    diagnostics: [],
    failures,
  });
});

test("`PyModule_AddObject` steals nothing when it fails", () => {
  const init = `if (!m) return NULL; PyObject *x = PyList_New(0);
if (!x || PyModule_AddObject(m, "x", x) < 0) { Py_DECREF(m); return NULL; }`;
  const result = sweep(capi("Py_RETURN_NONE;", init));
  expect([result.outcome, ...brief(result)]).toEqual(["ok", "leak:8 info"]);
});

test("the lines that no run reached are listed, and an error path that a failure took is not", () => {
  const body = "PyObject *x = PyList_New(0);\nif (!x)\nreturn NULL;\nif (arg == Py_None)\nPy_CLEAR(x);\nreturn x;";
  expect(sweep(capi(body)).exploration.unreached).toEqual([
    { file: "m.c", function: "f", line: 7, endLine: 7 },
    { file: "m.c", function: "g", line: 10, endLine: 10 },
  ]);
});

test("a mistake that needs a hostile argument is a warning", () => {
  const result = generated(capi("return PyBool_FromLong(PyObject_IsTrue(arg));"));
  expect(brief(result)).toEqual([expect.stringMatching(/^error-without-exception:\d+ warning$/)]);
});

test("a foreign function ends only its step, which is listed", () => {
  const { outcome, stdout, skipped } = generated(capi("int foreign(void); return PyLong_FromLong(foreign());"));
  expect(outcome).toBe("ok");
  expect(stdout).toContain("g() -> None");
  expect(skipped[0]).toMatchObject({ step: 'call(module, "f", value)', at: { line: 3 } });
});

test("a foreign function at import leaves nothing to run", () => {
  expect(generated(capi("Py_RETURN_NONE;", "int foreign(void); foreign();")).outcome).toBe("unsupported");
});
