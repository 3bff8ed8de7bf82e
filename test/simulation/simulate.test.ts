import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";

/** A module `m` whose one function `f` has this body, from line 4. */
function moduleWith(body: string, before = "") {
  return `#include <Python.h>
${before}
static PyObject *f(PyObject *self, PyObject *arg) {
${body}
}
static PyMethodDef methods[] = {{"f", f, METH_O}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "m", NULL, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { puts("init"); return PyModule_Create(&definition); }
`;
}

function run(text: string, script?: string, more = {}) {
  const scenario = script === undefined ? undefined : { path: "s.py", text: script };
  return simulate({ sources: [{ path: "m.c", text }], scenario, configuration: { python: "3.11" }, ...more });
}

const findings = ({ diagnostics }) => diagnostics.map(({ rule, line }) => `${rule}:${line}`);

test("the module loads at its import statement, once", () => {
  expect(run(moduleWith("Py_RETURN_NONE;"), "print(1)\nimport m\nimport m\nprint(m.f(0))").stdout).toBe(
    "1\ninit\nNone\n",
  );
});

test("with no scenario, the module is only imported", () => {
  expect(run(moduleWith("Py_RETURN_NONE;"))).toMatchObject({ outcome: "ok", stdout: "init\n", diagnostics: [] });
});

test("the module may belong to a package", () => {
  const pythonSource = (path) => (path === "pkg/__init__.py" ? { path, text: "from .m import f" } : undefined);
  const result = run(moduleWith("return Py_NewRef(arg);"), "import pkg\nprint(pkg.f(4))", { pythonSource });
  expect(result).toMatchObject({ outcome: "ok", stdout: "init\n4\n" });
});

test("a traceback runs through the script, the C and the script again", () => {
  const script = "import m\ndef fail():\n    1 / 0\nm.f(fail)";
  const result = run(
    moduleWith("return helper(arg);", "static PyObject *helper(PyObject *o) { return PyObject_CallNoArgs(o); }"),
    script,
  );
  expect(result.stderr.match(/File .*/g)).toEqual([
    'File "s.py", line 4, in <module>',
    'File "m.c", line 4, in f',
    'File "m.c", line 2, in helper',
    'File "s.py", line 3, in fail',
  ]);
});

test("an exception that C sets is placed at that line", () => {
  const result = run(moduleWith('PyErr_SetString(PyExc_KeyError, "k");\nreturn NULL;'), "import m\nm.f(0)");
  expect(result).toMatchObject({
    outcome: "exception",
    stop: { message: "KeyError: 'k'", at: { file: "m.c", line: 4 } },
  });
  expect(result.stderr).toContain('    PyErr_SetString(PyExc_KeyError, "k");\n');
});

test.for([
  ["a syntax error", "int x = ;\nPy_RETURN_NONE;"],
  ["an undefined function", "foreign(arg);\nPy_RETURN_NONE;"],
])("%s stops the run only when it is reached", ([, body]) => {
  const text = moduleWith(body, "void foreign(void *);");
  expect(run(text, "import m").outcome).toBe("ok");
  expect(run(text, "import m\nm.f(0)")).toMatchObject({ outcome: "unsupported", stop: { at: { file: "m.c" } } });
});

test("a file that would not build is refused at its #error", () => {
  const result = run(moduleWith("Py_RETURN_NONE;", "#error no backend"), "import m");
  expect(result).toMatchObject({ outcome: "unsupported", stdout: "", stop: { at: { line: 2 } } });
});

test("a file with no module says so", () => {
  expect(run("int one(void) { return 1; }").stop?.message).toContain("no module to import");
});

test.for([
  ["a lost reference", "PyList_New(0);\nPy_RETURN_NONE;", ["leak:4"]],
  ["lost memory", "char *lost = malloc(8);\nPy_RETURN_NONE;", ["native-leak:4"]],
  [
    "nothing that a static holds",
    "static PyObject *o; static char *p;\no = Py_NewRef(arg); p = malloc(8);\nPy_RETURN_NONE;",
    [],
  ],
  ["nothing that the module holds", 'PyModule_AddObject(self, "x", PyList_New(0));\nPy_RETURN_NONE;', []],
])("the teardown finds %s", ([, body, expected]) => {
  const result = run(moduleWith(body), "import m\nkept = [1]\nm.f(kept)");
  expect({ outcome: result.outcome, found: findings(result) }).toEqual({ outcome: "ok", found: expected });
});

test("what a daemon thread still holds is no leak", () => {
  const script = `import m, threading
ready = threading.Event()
def hold():
    kept = []
    m.f(kept)
    ready.set()
    threading.Event().wait()
threading.Thread(target=hold, daemon=True).start()
ready.wait()`;
  const result = run(moduleWith("static PyObject *o;\no = Py_NewRef(arg);\nPy_RETURN_NONE;"), script);
  expect(result).toMatchObject({ outcome: "ok", diagnostics: [] });
});

test("a snippet's statements run, and only what no variable holds has leaked", () => {
  const text = `HPy kept = HPyLong_FromLong(ctx, 1000);
HPy pair[2] = {HPyList_New(ctx, 0), HPyDict_New(ctx)};
HPyFloat_FromDouble(ctx, 1.5);
char *block = malloc(4);
printf("%ld\\n", HPyLong_AsLong(ctx, kept));
`;
  const result = run(text, undefined, { snippet: true });
  expect({ ...result, found: findings(result) }).toMatchObject({ outcome: "ok", stdout: "1000\n", found: ["leak:3"] });
});

test("an exception that a snippet leaves set is uncaught", () => {
  const result = run('int n = 1;\nHPyErr_SetString(ctx, ctx->h_ValueError, "bad");\n', undefined, { snippet: true });
  expect(result).toMatchObject({ outcome: "exception", stop: { message: "ValueError: bad", at: { line: 2 } } });
});

test("one seed gives one interleaving, and another seed another", () => {
  const script = `import threading
def say(name):
    for _ in range(300): print(name, end="")
for name in "ab": threading.Thread(target=say, args=[name]).start()`;
  const [first, second, other] = [7, 7, 8].map((seed) => run(moduleWith("Py_RETURN_NONE;"), script, { seed }));
  expect(first.stdout).toMatch(/ab+a/);
  expect(second).toEqual(first);
  expect(other.stdout).not.toBe(first.stdout);
});
