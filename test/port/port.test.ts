import { describe, expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { buildRequirementEdits, compareRuns, setupScriptEdits } from "../../server/port";
import { applyEdits } from "../../server/rewrite";
import { portwright } from "../cli/command";
import { findingsIn } from "../rules/harness";
import { folderWith } from "../workspace/folder";
import { modulesIn, moduleWith, ported, refactored } from "./harness";

const window = modulesIn("fixtures/ports").find(({ name }) => name === "window");
const FIRST = moduleWith(`PyObject *list, *item;
    if (!PyArg_ParseTuple(args, "O", &list)) return NULL;
    item = PyList_GetItem(list, 0); /* borrowed */
    if (item == NULL) return NULL;
    return PyObject_Repr(item);`);

test("a module reaches the universal ABI with its names, comments and line ends, and checks clean", () => {
  const { verdict, text } = ported(window.source.replaceAll("\n", "\r\n"));
  expect(verdict).toMatchObject({ now: "c-api", reach: "universal", obstacles: [], types: [{ reach: "universal" }] });
  expect(text).not.toMatch(/\bPy[A-Z_]|Python\.h|[^\r]\n/);
  expect(text).toContain("Window_push(HPyContext *ctx, HPy h_self, const HPy *args, size_t nargs)");
  expect(text).toContain("/* callable or NULL */");
  expect(findingsIn(text).map(({ rule }) => rule)).toEqual([]);
  expect(ported(text)).toMatchObject({ text, verdict: { now: "universal", steps: [] } });
});

test("a borrowed result is closed once the result that needs it is computed", () => {
  expect(ported(FIRST).text).toContain(`    HPy result = HPy_Repr(ctx, item);
    HPy_Close(ctx, item);
    return result;`);
});

test("a declaration that declares no variable stays", () => {
  expect(ported(moduleWith("enum { N = 2 };\n    return PyLong_FromLong(N);")).text).toContain("enum { N = 2 };");
});

test.for([
  ["a reference kept beyond the call", "Py_INCREF(self); Py_RETURN_NONE;", "", "keeps a reference"],
  ["a reference from another call", "Py_DECREF(self); Py_RETURN_NONE;", "", "taken in another call"],
  [
    "the release of what native memory holds",
    "Py_DECREF(top->value); Py_RETURN_NONE;",
    "static struct node { PyObject *value; } *top;",
    "native memory",
  ],
  ["an object in native memory", "kept = args; Py_RETURN_NONE;", "static void *kept;", "as a plain pointer"],
  [
    "text that outlives its handle",
    'const char *s; if (!PyArg_ParseTuple(args, "s", &s)) return NULL; name = s; Py_RETURN_NONE;',
    "static const char *name;",
    "dies with the handle",
  ],
  [
    "a write to a bytes through a kept pointer",
    "PyObject *b = PyBytes_FromStringAndSize(NULL, 1); if (!b) return NULL; at = PyBytes_AS_STRING(b); return b;",
    "static char *at;",
    "pointer into an object",
  ],
  [
    "a parser's output of the wrong size",
    'int n; return PyArg_ParseTuple(args, "n", &n) ? Py_NewRef(self) : NULL;',
    "",
    "not of the type",
  ],
  ["an inactive branch", "\n#ifdef OTHER\nreturn PyLong_FromLong(1);\n#endif\nPy_RETURN_NONE;", "", "inactive"],
  ["a callback", "atexit(done); Py_RETURN_NONE;", "static void done(void) { PyErr_Clear(); }", "through a pointer"],
])("%s stays legacy, with the reason", ([, body, above, reason]) => {
  const { verdict, text } = ported(moduleWith(body, above));
  expect(verdict.reach).toBe("hybrid");
  expect(verdict.obstacles.map(({ message }) => message)).toEqual([expect.stringContaining(reason)]);
  expect(text).toContain(above || body);
});

test("module state blocks the port, and nothing is edited", () => {
  const source = FIRST.replace("NULL, -1", "NULL, sizeof(int)");
  const { verdict, text } = ported(source);
  expect(verdict).toMatchObject({
    reach: "blocked",
    obstacles: [{ message: expect.stringContaining("module state") }],
  });
  expect(text).toBe(source);
});

test("a free-threaded Python blocks the port, as HPy cannot be built for one", () => {
  expect(ported(FIRST, true, { python: "3.14t" })).toMatchObject({
    text: FIRST,
    verdict: { reach: "blocked", obstacles: [{ message: expect.stringContaining("free-threaded") }] },
  });
});

test.for([
  ["Py_CLEAR(kept);", "universal"],
  ["Py_CLEAR(kept); fflush(stdout);", "blocked"],
])("with an `m_free` that does `%s` a module is %s", ([body, reach]) => {
  const above = `static PyObject *kept;\nstatic void finish(void *module) { ${body} }`;
  const source = moduleWith("Py_XSETREF(kept, Py_NewRef(args)); Py_RETURN_NONE;", above);
  expect(ported(source.replace("-1, methods", "-1, methods, .m_free = finish")).verdict.reach).toBe(reach);
});

test("one function is ported alone, and the rest can follow", () => {
  const { text } = refactored(window.source, { kind: "function", name: "Window_item" });
  expect(text).toContain("Window_item(HPyContext *ctx, HPy h_self, HPy_ssize_t i)");
  expect(text).toContain("PyArg_ParseTuple(args");
  expect(ported(text).verdict.reach).toBe("universal");
  expect(refactored(window.source, { kind: "type", name: "m.Door" }).disabled).toContain("no type `m.Door`");
});

describe("the comparison", () => {
  const run = (text) =>
    simulate({
      sources: [{ path: "m.c", text }],
      scenario: { path: "s.py", text: "import m\nprint(m.f([[1]]))\n" },
      configuration: { python: "3.11" },
    });
  const { text } = ported(FIRST);

  test.for([
    ["", "", { result: "same", lines: 1 }],
    ["HPy_Repr(ctx, item)", "HPy_Repr(ctx, list)", { result: "different", detail: 'line 1 was "[1]", and is "[[1]]"' }],
    ["HPy_Close(ctx, item);\n    return", "return", { result: "different", detail: expect.stringContaining("`leak`") }],
  ])("with %j changed to %j", ([from, to, expected]) => {
    expect(compareRuns("s.py", run(FIRST), run(text.replace(from, to)))).toMatchObject(expected);
  });
});

describe("the build", () => {
  const moved = (script) => {
    const edits = setupScriptEdits("setup.py", script, ["m.c"]);
    return edits && applyEdits(script, edits);
  };
  const head = "from setuptools import Extension, setup\n";

  test("only the ported extensions move", () => {
    expect(moved(`${head}setup(ext_modules=[Extension("m", ["src/m.c"]), Extension("n", ["n.c"])])`)).toBe(
      `${head}setup(hpy_ext_modules=[Extension("m", ["src/m.c"])], ext_modules=[Extension("n", ["n.c"])])`,
    );
  });

  test.for([
    'from distutils.core import setup\nsetup(ext_modules=[Extension("m", ["m.c"])])',
    `${head}setup(ext_modules=[Extension("m", glob("*.c"))])`,
    `${head}both = [Extension("m", ["m.c"]), Extension("n", ["n.c"])]\nsetup(ext_modules=both)`,
  ])("a script that leaves doubt is not edited: %j", (script) => {
    expect(moved(script)).toBeUndefined();
  });

  test("`hpy` is required once", () => {
    const text = '[build-system]\nrequires = [\n  "setuptools",\n]\n';
    const once = applyEdits(text, buildRequirementEdits("pyproject.toml", text));
    expect(once).toBe('[build-system]\nrequires = [\n  "hpy>=0.9",\n  "setuptools",\n]\n');
    expect(buildRequirementEdits("pyproject.toml", once)).toEqual([]);
  });
});

describe("the command", () => {
  const setup = 'from setuptools import Extension, setup\nsetup(ext_modules=[Extension("m", ["m.c"])])\n';

  test("gives a verdict and changes nothing", async () => {
    const folder = folderWith({ "m.c": moduleWith("Py_INCREF(self); Py_RETURN_NONE;") });
    const { exit, stdout } = await portwright(folder.root, "port m.c --format json");
    expect({ exit, ...JSON.parse(stdout) }).toMatchObject({
      exit: 0,
      modules: [{ name: "m", file: "m.c", reach: "hybrid", written: false, obstacles: [{ at: { line: 3 } }] }],
    });
    expect((await portwright(folder.root, "port m.c --format markdown")).stdout).toContain("## m (m.c): hybrid only");
    expect(folder.read("m.c")).not.toContain("hpy");
  });

  test("says what stands in the way of the limited API and of free threading", async () => {
    const { root } = folderWith({ "m.c": moduleWith("return PyLong_FromSsize_t(PyTuple_GET_SIZE(args));") });
    expect(JSON.parse((await portwright(root, "port m.c --format json")).stdout).targets).toMatchObject([
      {
        target: "limited-api",
        python: "3.11",
        findings: [{ rule: "not-in-limited-api", at: { file: "m.c", line: 5 } }],
      },
      { target: "free-threaded", python: "3.14t", findings: [{ rule: "gil-not-declared" }] },
    ]);
    expect((await portwright(root, "port m.c")).stdout).toMatch(
      /Limited API: 1 finding for 3.11\n.*\n.*GET_SIZE.*m.c:5/,
    );
    expect((await portwright(root, "port m.c --format markdown")).stdout).toContain("## Free threading: 1 finding");
  });

  test("writes the C and the build, and says what it compared", async () => {
    const folder = folderWith({ "m.c": FIRST, "m.py": "import m\nprint(m.f([1]))\n", "setup.py": setup });
    const { exit, stdout } = await portwright(folder.root, "port m.c --write");
    expect(stdout).toContain("m.py: the same, in 1 line of output.");
    expect([exit, folder.read("m.c"), folder.read("setup.py")]).toEqual([
      0,
      ported(FIRST).text,
      setup.replace("ext_", "hpy_ext_"),
    ]);
  });

  test("writes nothing that differs, unless forced", async () => {
    const source = moduleWith(
      "return PyDict_SetItem(PyTuple_GET_ITEM(args, 0), self, self) < 0 ? NULL : Py_NewRef(Py_None);",
    );
    const script =
      "import m\nclass D(dict):\n    def __setitem__(self, key, value):\n        print('set')\nprint(m.f(D()))\n";
    const folder = folderWith({ "m.c": source, "m.py": script });
    const { exit, stdout } = await portwright(folder.root, "port m.c --write");
    expect(stdout).toContain('line 1 was "None", and is "set"');
    expect([exit, folder.read("m.c")]).toEqual([1, source]);
    expect((await portwright(folder.root, "port m.c --write --force")).exit).toBe(0);
    expect(folder.read("m.c")).toContain("HPy_MODINIT");
  });

  test.for([
    ["port m.c --write --diff", "cannot be used together"],
    ["port plain.c", "found no `PyInit_` function"],
  ])("`%s` is an error", async ([args, message]) => {
    const { exit, stderr } = await portwright(folderWith({ "m.c": FIRST, "plain.c": "int x;\n" }).root, args);
    expect({ exit, stderr }).toEqual({ exit: 2, stderr: expect.stringContaining(message) });
  });
});
