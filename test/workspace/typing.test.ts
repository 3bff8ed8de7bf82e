import fc from "fast-check";
import { expect, test } from "vitest";
import { finish } from "../../runtime/report";
import { RULES } from "../../server/rules";
import { Workspace } from "../../server/workspace";
import { example, folderWith } from "./folder";
import { edits, typeInto } from "./typing";

test.each([
  ["pair.c", 8, false],
  ["ring.c", 8, false],
  ["canvas.c", 8, false],
  ["canvas.c", 2, true],
])("after any edits to %s, the results equal fresh ones", (name, numRuns, withFixes) => {
  const { root, path } = folderWith({});
  let incremental = 0;
  const property = fc.property(edits, (changes) => {
    incremental += typeInto({ root, path: path(name), text: example(name) }, changes, { withFixes });
  });
  fc.assert(property, { seed: 1, numRuns });
  expect(incremental).toBeGreaterThanOrEqual(numRuns / 2);
});

const HELPERS = `#include <Python.h>
static PyObject *first(PyObject *list)
{
    /* here */
    if (PyList_GET_SIZE(list) == 0)
        return PyLong_FromLong(0);
    return PyList_GetItem(list, 0);
}

static PyObject *through(PyObject *list)
{
    return first(list);
}

static PyObject *take(PyObject *self, PyObject *list)
{
    PyObject *item = first(list);
    if (item == NULL)
        return NULL;
    Py_DECREF(item);
    return through(list);
}

static PyMethodDef methods[] = {{"take", take, METH_O}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&module); }
`;

test("a finding that leads into a helper follows its edits, whether or not they change what it does", () => {
  const { root, path } = folderWith({});
  const insert = (code) => (text) => text.replace("/* here */", `${code}\n    /* here */`);
  const own = (text) => text.replace("PyList_GetItem", "PySequence_GetItem");
  const back = (text) => text.replace("PySequence_GetItem", "PyList_GetItem");
  const changes = [insert("int a;"), insert("int b;"), own, insert("int c;"), back, insert("int d;")];
  expect(typeInto({ root, path: path("m.c"), text: HELPERS }, changes, { withFixes: true })).toBe(changes.length);
});

const CYCLE = HELPERS.replace("static PyObject *first", "static PyObject *through(PyObject *list);\n$&").replace(
  "    return PyList_GetItem",
  "    if (PyList_GET_SIZE(list) > 1)\n        return through(list);\n$&",
);

test("so does one that leads into a cycle of helpers", () => {
  const { root, path } = folderWith({});
  const insert = (code) => (text) => text.replace("/* here */", `${code}\n    /* here */`);
  const pad = (text) => text.replace("    return first(list);", "\n$&");
  const own = (text) => text.replace("PyList_GetItem", "PySequence_GetItem");
  const back = (text) => text.replace("PySequence_GetItem", "PyList_GetItem");
  const changes = [insert("int a;"), pad, own, insert("int b;"), pad, back, insert("int c;")];
  expect(typeInto({ root, path: path("m.c"), text: CYCLE }, changes, { withFixes: true })).toBe(changes.length);
});

test("a check pauses often, and the next finds the same wherever it was dropped", () => {
  const { root, path } = folderWith({ "m.c": HELPERS, "other.c": "int other_helper(void) { return 1; }\n" });
  const request = { path: path("m.c"), named: true };
  const edited = HELPERS.replace("/* here */", "PyList_New(0);");
  const findingsAfter = (pauses) => {
    const workspace = new Workspace({ folders: [{ path: root }], overrides: {}, home: root });
    const start = () => workspace.planner([request], () => {}).checkInSteps(request);
    const dropped = start();
    let isDone = false;
    for (let step = 0; step < pauses; step++) isDone = dropped.next().done;
    workspace.setBuffer(path("m.c"), edited);
    return { isDone, findings: finish(start()).findings.map(({ fixes: _, ...finding }) => finding) };
  };
  const fresh = findingsAfter(0).findings;
  expect(fresh.map(({ rule }) => rule)).toContain("leak");
  let pauses = 0;
  for (let isDone = false; !isDone; ) {
    const after = findingsAfter(++pauses);
    expect(after.findings).toEqual(fresh);
    isDone = after.isDone;
  }
  expect(pauses).toBeGreaterThan(RULES.length / 2);
});

test("it still does after so many helpers were edited that their old summaries are given up", () => {
  const { root, path } = folderWith({});
  const numbers = [...Array(70).keys()];
  const helpers = numbers.map((n) => `static int number_${n}(void)\n{\n    /* ${n} */\n    return 0;\n}\n`).join("");
  const text = HELPERS.replace("static PyObject *take", `${helpers}$&`).replace(
    "    Py_DECREF(item);",
    `${numbers.map((n) => `    number_${n}();\n`).join("")}$&`,
  );
  const insert = (mark) => (old) => old.replace(`/* ${mark} */`, `(void)0;\n    /* ${mark} */`);
  const changes = ["here", ...numbers, "here"].map(insert);
  expect(typeInto({ root, path: path("m.c"), text }, changes, { withFixes: false })).toBe(changes.length);
});
