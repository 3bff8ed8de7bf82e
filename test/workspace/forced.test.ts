import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { commandLineOptions, Workspace } from "../../server/workspace";
import { check, portwright } from "../cli/command";
import { eventually, startServer } from "../lsp/client";
import { folderWith } from "./folder";
import { FORCED_CASES, FORCED_FILES } from "./forced-cases";
import { DEALLOC } from "./sources";

const [CREATED, CHANGED] = [1, 2];

function database(command, file = "m.c", directory = ".") {
  return { "compile_commands.json": JSON.stringify([{ directory, file, command: `${command} -c ${file}` }]) };
}

function tokensWith(files) {
  const { root, path } = folderWith({ ...FORCED_FILES, ...files });
  const workspace = new Workspace(commandLineOptions([root], root, {}));
  const [{ units }] = workspace.checks([{ path: path("src/m.c"), named: true }], () => undefined);
  return units[0].tokens.map(({ text }) => text).join(" ");
}

test.each([
  ...FORCED_CASES.map(([flags, tokens]) => [`gcc ${flags}`, tokens]),
  ["clang -Xclang -include-pch -Xclang a.h.pch -Xclang -include -Xclang a.h", "build_a guarded main from_build B"],
  ["cl.exe /FIa.h", "beside_source guarded main A B"],
  ["clang-cl -FI b.h /I../inc", "near D guarded main A before_a"],
  ["gcc -FIa.h", "guarded main A B"],
])("%s", (command, tokens) => {
  expect(tokensWith(database(command, "../src/m.c", "build"))).toBe(tokens);
});

const extension = (flags) => `Extension("m", ["src/m.c"], extra_compile_args=[${flags}])\n`;
const properties = (header) => ({
  ".vscode/c_cpp_properties.json": `{"configurations": [{"forcedInclude": ["\${workspaceFolder}/${header}"]}]}`,
});

test.each([
  { "setup.py": extension('"-include", "inc/a.h"') },
  { "setup.py": extension('"-imacros", found(), "-include", "inc/a.h"') },
  { "setup.py": extension('"-include", "inc/a.h", "-include", "inc/b.h"') + extension('"-include", "inc/a.h"') },
  {
    "pyproject.toml":
      '[[tool.setuptools.ext-modules]]\nname = "m"\nsources = ["src/m.c"]\nextra-compile-args = ["-include", "inc/a.h"]',
  },
  properties("inc/a.h"),
  { ...properties("inc/a.h"), "setup.py": extension('"-include", "inc/a.h"') },
])("a header is forced once by %j", (files) => {
  expect(tokensWith(files)).toBe("inc_a guarded main from_inc B");
});

test("a neighbour's command forces nothing, and no file is forced on itself", () => {
  expect(tokensWith(database("cc -include inc/a.h", "src/other.c"))).toBe("guarded main A B");
  expect(tokensWith(properties("src/m.c"))).toBe("guarded main A B");
});

test("a forced header is checked as part of the file, even when it alone is named", async () => {
  const folder = folderWith({
    ...database("cc -DWANTED -include cell.h"),
    "m.c": "int f(void) { return 0; }\n",
    "cell.h": `#include <Python.h>\n#ifdef WANTED\n${DEALLOC}\n#endif\n`,
  });
  for (const name of ["m.c", "cell.h"]) expect((await check(folder, name)).rules).toEqual(["dealloc-decref"]);
});

test("a forced header outside the workspace is not read, unless it is on an include path", async () => {
  const folder = folderWith({
    "p/m.c": "#include <Python.h>\n#ifdef SEEN\nint seen(void) { return 1; }\n#endif\n",
    "secret/s.h": "#define SEEN\n",
  });
  symlinkSync(folder.path("secret/s.h"), folder.path("p/link.h"));
  const checkWith = (flags) => {
    folder.write("p/compile_commands.json", database(`cc ${flags}`)["compile_commands.json"]);
    return check({ root: folder.path("p") }, "m.c");
  };
  for (const header of ["../secret/s.h", folder.path("secret/s.h"), "link.h"]) {
    const { files, stderr } = await checkWith(`-include ${header}`);
    expect(files).toMatchObject([{ file: "m.c", functions: 0 }]);
    expect(stderr).toContain(`forced include ${header}, which is outside the workspace`);
  }
  expect((await checkWith("-I../secret -include s.h")).files).toMatchObject([{ file: "m.c", functions: 1 }]);
  expect((await checkWith("-include gone.h")).stderr).toContain("forced include gone.h, which was not found");
});

const ANSWER = `static PyObject *answer(PyObject *self, PyObject *args)
{
    return PyLong_FromLong(ANSWER);
}
static PyMethodDef methods[] = {{"answer", answer, METH_NOARGS, NULL}, {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "m", NULL, 0, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModuleDef_Init(&module); }
`;

test("a run and a port read forced headers, and the port edits no flag", async () => {
  const files = { "m.c": ANSWER, "m.py": "import m\nprint(m.answer())\n", "a.h": "#define ANSWER 42\n" };
  const folder = folderWith({ ...files, ...database("cc -include /usr/include/python3.11/Python.h -imacros a.h") });
  expect((await portwright(folder.root, "run m.c --scenario m.py")).stdout).toContain("42\n");
  expect((await portwright(folder.root, "port m.c")).stdout).toContain("The compiler's flags");

  const included = folderWith({ ...files, "m.c": `#include <Python.h>\n${ANSWER}`, ...database("cc -include a.h") });
  expect((await portwright(included.root, "port m.c --diff")).stdout).toContain("HPyLong_FromLong(ctx, ANSWER)");
});

test("`PY_SSIZE_T_CLEAN` in the file is too late for a forced `Python.h`", async () => {
  const source = `#define PY_SSIZE_T_CLEAN
#include <Python.h>
PyObject *two(void) { return Py_BuildValue("s#", "ab", (Py_ssize_t)2); }
`;
  const said = async (flags) =>
    (await portwright(folderWith({ "m.c": source, ...database(`cc ${flags}`) }).root, "check m.c")).stdout;
  expect(await said("-include Python.h")).toContain("defined too late");
  expect(await said("-include stdio.h")).toContain("no findings");
});

test("in the editor, a forced header takes effect when it comes, and when it changes", async () => {
  const source = `#include <Python.h>\n#if WANTED\n${DEALLOC}\n#endif\n`;
  const client = await startServer({ "m.c": source, ...database("cc -include config.h") });
  await client.open("m.c");
  expect(client.codes("m.c")).toEqual([]);
  for (const [type, wanted, codes] of [
    [CREATED, 1, ["dealloc-decref"]],
    [CHANGED, 0, []],
  ] as const) {
    client.folder.write("config.h", `#define WANTED ${wanted}\n`);
    await client.changedOnDisk("config.h", type);
    await eventually(() => expect(client.codes("m.c")).toEqual(codes));
  }
});
