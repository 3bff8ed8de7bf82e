import { resolve } from "node:path";
import { expect, test } from "vitest";
import { Simulator } from "../../server/workspace";

const DIST = resolve(import.meta.dirname, "../../dist");

// A run changes all that it can: static variables, a built-in type's slot, and the built-in modules.
// `unedited` keeps its bytecode, while the lines of its finding and the address of its string move.
const SOURCE = `#include <Python.h>
static int calls;
static PyObject *kept;
static PyObject *loud(PyObject *self)
{
    /* first */
    return PyUnicode_FromString("loud");
}
static char *unedited(void)
{
    char bytes[8];
    *(int *)(bytes + 1) = 0;
    return "text";
}
static PyObject *f(PyObject *self, PyObject *arg)
{
    PyObject *list = PyList_New(0);
    assert(list);
    PyList_Append(list, arg);
    Py_XSETREF(kept, list);
    PyFloat_Type.tp_repr = loud;
    /* second */
    return Py_BuildValue("isi", ++calls, unedited(), __LINE__);
}
static PyMethodDef methods[] = {{"f", f, METH_O}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void)
{
    return PyModule_Create(&definition);
}
`;
const SCRIPT = `import builtins, m
print(repr(1.5), hasattr(builtins, "mark"), id([]))
builtins.mark = 1
print(m.f([]), m.f({}), repr(1.5))
`;

const EDITS = [
  ["", ""],
  ["/* first */", '\n\nputs("moved");'],
  ["/* second */", "Py_INCREF(arg);"],
  ["Py_INCREF(arg);", "Py_DECREF(list); PyList_Size(list);"],
  ["Py_DECREF(list); PyList_Size(list);", ""],
  ["static int calls;", "static int calls = 5;"],
];

function job(text) {
  const options = { folders: [], overrides: {}, home: DIST };
  const [sources, scenario] = [[{ path: "untitled:m.c", text }], { path: "untitled:s.py", text: SCRIPT }];
  return { options, buffers: [], sources, scenario, snippet: false, runtime: "cpython", seed: 0, holders: true };
}

test("after each edit, a warm simulator gives what a new one does", async () => {
  const warm = new Simulator(DIST);
  const results = [];
  let text = SOURCE;
  for (const [old, edited] of EDITS) {
    text = text.replace(old, edited);
    const fresh = new Simulator(DIST);
    const result = await warm.run(job(text));
    expect(result).toEqual(await fresh.run(job(text)));
    await fresh.dispose();
    results.push(result);
  }
  await warm.dispose();
  expect(results.slice(0, 2).map(({ diagnostics: [misaligned] }) => misaligned.related[0].line)).toEqual([11, 13]);
  expect(results.slice(2, 4).map(({ diagnostics }) => diagnostics.at(-1).rule)).toEqual(["leak", "use-after-release"]);
  expect(results[0].stdout).toMatch(/^1.5 False \d+\n\(1, 'text', 23\) \(2, 'text', 23\) loud\n$/);
  expect(results[5].stdout).toMatch(/^1.5 False \d+\nmoved\n\(6, 'text', 25\) \(7, 'text', 25\) loud\n$/);
}, 60_000);
