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
    "a macro makes a token of more than 1000000 characters",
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

test("a file over the size limit is refused, and its neighbour is checked", async () => {
  const folder = folderWith({ "big.c": " ".repeat(17 * 2 ** 20), "m.c": "int f(void) { return 0; }" });
  expect(await portwright(folder.root, "check")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("big.c: cannot be checked: it is larger than the limit of 16 MB"),
    stdout: expect.stringContaining("Checked 1 function in 1 file"),
  });
});
