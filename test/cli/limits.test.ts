import { expect, test } from "vitest";
import { folderWith } from "../workspace/folder";
import { check, portwright } from "./command";

const repeated = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1, index)).join("\n");

function typeWith(members, teardown) {
  return `typedef struct { PyObject_HEAD PyObject *item; ${members} } Box;
static void Box_dealloc(Box *self) { ${teardown} Py_TYPE(self)->tp_free(self); }
static PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "m.Box", .tp_basicsize = sizeof(Box), .tp_dealloc = (destructor)Box_dealloc};`;
}

test.each([
  ["includes nest more than 200 deep", '#include "m.c"'],
  [
    "a use of `A500` goes through more than 400 macros",
    `${repeated(500, (n, last) => `#define A${n} A${last}`)}\nint a = A500;`,
  ],
  ...["#x", "x##x"].map((body) => [
    "a use of `E` makes a token of more than 1000000 characters",
    `#define D(x) ${body}\n#define E(x) D(x)\nint a = ${"E(".repeat(40)}a${")".repeat(40)};`,
  ]),
  ["code nests more than 400 deep", `void f(int a) { ${"(".repeat(500)}a${")".repeat(500)}; }`],
  [
    "a struct holds more than 20000 members",
    `struct s0 { int a; };\n${repeated(40, (n, last) => `struct s${n} { struct s${last} a, b; };`)}\n${typeWith("struct s40 big;", "")}`,
  ],
  [
    "its calls nest more than 100 deep",
    `void f0(PyObject *o) {}\n${repeated(120, (n, last) => `void f${n}(PyObject *o) { f${last}(o); }`)}\n${typeWith("", "f120(self->item);")}`,
  ],
])("a limit is named: %s", async (reason, code) => {
  const folder = folderWith({ "m.c": `#include <Python.h>\n${code}\n` });
  const { files, stderr } = await check(folder);
  expect(stderr).toContain(reason);
  expect(files[0].skipped).toContainEqual(expect.objectContaining({ reason: expect.stringContaining(reason) }));
});

test("a run stops at a runaway macro when it enters its function, or at once if a declaration holds it", async () => {
  const module = (declaration) => `#include <Python.h>
${repeated(40, (n, last) => `#define A${n} A${last} A${last}`)}
${declaration}
static PyObject *good(PyObject *self, PyObject *args) { return PyLong_FromLong(3); }
static PyObject *bad(PyObject *self, PyObject *args) { Py_RETURN_NONE; A40; }
static PyMethodDef methods[] = {{"good", good, METH_NOARGS}, {"bad", bad, METH_NOARGS}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "m", NULL, 0, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&module); }`;
  for (const [declaration, printed] of [
    ["", "3\n"],
    ["int a = A40;", ""],
  ]) {
    const folder = folderWith({ "m.c": module(declaration), "m.py": "import m\nprint(m.good())\nm.bad()\n" });
    const { stdout } = await portwright(folder.root, "run m.c --scenario m.py --format json");
    expect(JSON.parse(stdout)).toMatchObject({
      stdout: printed,
      stop: { message: expect.stringContaining("`A40` expands") },
    });
  }
});

test("a file over the size limit is refused, and its neighbour is checked", async () => {
  const folder = folderWith({ "big.c": " ".repeat(17 * 2 ** 20), "m.c": "int f(void) { return 0; }" });
  expect(await portwright(folder.root, "check")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("big.c: cannot be checked: it is larger than the limit of 16 MB"),
    stdout: expect.stringContaining("Checked 1 function in 1 file"),
  });
});
