import { basename } from "node:path";
import { describe, expect, test } from "vitest";
import { commandLineOptions, Workspace } from "../../server/workspace";
import { includesIn, outlineOf } from "../../server/workspace/outline";
import { check } from "../cli/command";
import { folderWith, lineOf } from "./folder";
import { BAD_RELEASE, CALLS_RELEASE, CELL, DEALLOC, GOOD_RELEASE, hpyModule, POOLED } from "./sources";

const DECREF_LINE = lineOf(DEALLOC, "Py_XDECREF");

describe("a header or an included .c file", () => {
  const guarded = `#ifdef WITH_CELL\n${DEALLOC}#endif\n`;

  test.each(["part.h", "part.c", "part.c.in"])("%s is checked through its includer", async (name) => {
    const folder = folderWith({
      "m.c": `#include <Python.h>\n#define WITH_CELL\n#include "${name}"\n`,
      [name]: guarded,
    });
    const expected = [`${name}:${DECREF_LINE + 1} dealloc-decref`];
    expect(await check(folder, name)).toMatchObject({ found: expected, checked: [name] });
    expect(await check(folder)).toMatchObject({ found: expected, checked: ["m.c", name] });
  });

  test("with no includer is checked alone, with the API implied", async () => {
    expect((await check(folderWith({ "part.h": DEALLOC }))).found).toEqual([`part.h:${DECREF_LINE} dealloc-decref`]);
  });

  test("that two modules include is reported once", async () => {
    const include = '#include "part.h"\n';
    expect((await check(folderWith({ "a.c": include, "b.c": include, "part.h": CELL }))).rules).toEqual([
      "dealloc-decref",
    ]);
  });

  test("for another platform is accounted for, and checked if it is named", async () => {
    const folder = folderWith({ "m.c": '#ifdef _WIN32\n#include "win.h"\n#endif\n', "win.h": CELL });
    expect((await check(folder)).stderr).toContain("win.h: not checked: it is included only under an `#if`");
    expect((await check(folder, "win.h")).rules).toEqual(["dealloc-decref"]);
  });

  test("in a cycle of includes is still checked", async () => {
    const once = (name, other, body) => `#ifndef ${name}\n#define ${name}\n#include "${other}"\n${body}#endif\n`;
    const folder = folderWith({ "a.c": once("A", "b.c", CELL), "b.c": once("B", "a.c", "") });
    expect(await check(folder)).toMatchObject({ rules: ["dealloc-decref"], checked: ["a.c", "b.c"] });
  });
});

describe("the files of one extension", () => {
  test("are read together, even when one is named", async () => {
    const folder = folderWith({ "m.c": CALLS_RELEASE, "util/memory.c": BAD_RELEASE });
    const { diagnostics, checked } = await check(folder, "m.c");
    expect(diagnostics).toMatchObject([{ rule: "destroy-runtime-call", file: "m.c" }]);
    expect(diagnostics[0].related).toContainEqual(expect.objectContaining({ file: "util/memory.c", line: 4 }));
    expect(checked).toEqual(["m.c"]);
  });

  const filesWith = (files, name) => {
    const { root, path } = folderWith(files);
    const linked = new Workspace(commandLineOptions([root], root, {})).moduleFilesOf(path(name));
    return linked.map((file) => file.slice(root.length + 1));
  };

  test("leave out another module whose table is a local of its init function", () => {
    const init = (name, body) =>
      `MODINIT(${name})\n{\n    static struct PyModuleDef table = {0};\n    ${body}\n    return PyModule_Create(&table);\n}\n`;
    const files = { "a.c": init("a", "shared();"), "b.c": `void shared(void) {}\n${init("b", "")}` };
    expect(filesWith(files, "a.c")).toEqual(["a.c"]);
  });

  test("leave out what a public header imports from another folder", () => {
    const files = {
      "lib/api.h": "#ifndef INSIDE\n#define wrap api->wrap\n#endif\n",
      "lib/wrap.c": '#define INSIDE\n#include "api.h"\nvoid wrap(void) {}\n',
      "lib/m.c": '#define INSIDE\n#include "api.h"\nvoid PyInit_m(void) { wrap(); }\n',
      "user/u.c": '#include "../lib/api.h"\nvoid PyInit_u(void) { wrap(); }\n',
    };
    expect(filesWith(files, "lib/m.c")).toEqual(["lib/m.c", "lib/wrap.c"]);
    expect(filesWith(files, "user/u.c")).toEqual(["user/u.c"]);
  });

  test("do not take in a name that two files define, unless one is nearer", async () => {
    const files = { "m.c": CALLS_RELEASE, "a.c": BAD_RELEASE };
    expect((await check(folderWith({ ...files, "b.c": GOOD_RELEASE }))).found).toEqual([]);
    expect((await check(folderWith({ ...files, "other/b.c": GOOD_RELEASE }))).rules).toEqual(["destroy-runtime-call"]);
  });

  test("do not take in a copy of HPy's own helpers", () => {
    const folder = folderWith({
      "m.c": CALLS_RELEASE,
      "a.c": GOOD_RELEASE,
      "helpers.c": "int HPyHelpers_AddType() {}",
    });
    const workspace = new Workspace(commandLineOptions([folder.root], folder.root, {}));
    expect(workspace.moduleFilesOf(folder.path("m.c"))).toEqual(["m.c", "a.c"].map(folder.path));
  });

  test("do not take in another module", async () => {
    const other = `${BAD_RELEASE}#include <hpy.h>\n${hpyModule("other", "")}`;
    expect((await check(folderWith({ "m.c": CALLS_RELEASE, "other.c": other }))).found).toEqual([]);
  });

  test("are not merged by a file that gathers modules for a static build", async () => {
    const module = (name) => `#include <hpy.h>\n${hpyModule(name, "")}`;
    const folder = folderWith({ "a.c": module("a"), "b.c": module("b"), "all.c": '#include "a.c"\n#include "b.c"\n' });
    const { checked, stderr } = await check(folder);
    expect(checked).toEqual(["a.c", "b.c"]);
    expect(stderr).toContain("all.c: not checked: it only gathers modules");
  });
});

function extensionsIn(files) {
  const { root } = folderWith(files);
  const workspace = new Workspace(commandLineOptions([root], root, {}));
  const { requests } = workspace.select([root]);
  const extensions = workspace.planner(requests, () => {}).extensions(requests);
  return extensions
    .map((members) =>
      members
        .map((path) => basename(path))
        .sort()
        .join(" "),
    )
    .sort();
}

test.each([
  ["a local", "int f(void) { int next = 0; return next; }", false],
  ["a parameter", "int f(int a, int next) { return next; }", false],
  ["a declaration", "extern int next;\nint f(void) { return next; }", true],
  ["a declaration in a body", "int f(void) { extern int next; return next; }", true],
  ["a macro's declaration", "DECLARE(int, next);\nint f(void) { return next; }", true],
  ["a call", "int f(void) { return next(); }", true],
  ["a macro's call", "#define NEXT next()\nint f(void) { return NEXT; }", true],
])("whether a plain word links two files, as %s", (_, text, links) => {
  expect(extensionsIn({ "a.c": text, "b.c": "int next = 1;" })).toEqual(links ? ["a.c b.c"] : ["a.c", "b.c"]);
});

test("files that use a module, which does not use them, are checked with it once, unless their names clash", () => {
  const user = (name) => `int ${name}(void) { return shared_helper(); }`;
  const module = "int shared_helper(void) { return 0; }\nvoid *PyInit_m(void) { return 0; }";
  const files = { "a.c": user("first"), "b.c": user("second"), "c.c": user("first"), "m.c": module };
  expect(extensionsIn(files)).toEqual(["a.c b.c m.c", "c.c m.c"]);
});

test("a module does not take in a file that needs a nearer one", () => {
  const init = (name, call) => `void *PyInit_${name}(void) { return ${call}(); }`;
  const files = {
    "core/core.c": `void *core_state(void) { return 0; }\n${init("core", "core_array")}`,
    "core/array.c": "void *core_array(void) { return core_state(); }",
    "core/plain.c": "void *plain_helper(void) { return 0; }",
    "tests/user.c": init("user", "core_array"),
    "tests/sharer.c": init("sharer", "plain_helper"),
  };
  expect(extensionsIn(files)).toEqual(["array.c core.c", "plain.c sharer.c", "user.c"]);
});

test("an outline tells definitions from declarations", () => {
  const text = `
#include "a.h" // #include "no.h"
#  include <b/c.h>
#define CALL(x) in_macro(x)
extern int declared;
int prototype(int parameter);
typedef struct { int member; } Type;
static int hidden(void) { return used("{ in_string"); }
int first = initial, second[2];
PyTypeObject Table = { in_table };
#if A
int split(void) { if (a) {
#else
int split(void) { if (b) {
#endif
  }
}
HPyDef_METH(method, "m", HPyFunc_O)
PyMODINIT_FUNC
PyInit_m(void) { /* in_comment */ }`;
  const { exports, statics, uses, definesModule } = outlineOf(text);
  expect([...exports]).toEqual(["first", "second", "Table", "split", "method", "PyInit_m"]);
  expect([...statics]).toEqual(["hidden"]);
  expect([...uses]).toEqual(expect.arrayContaining(["in_macro", "used", "initial", "in_table"]));
  expect(["in_string", "in_comment", "prototype"].filter((name) => uses.has(name))).toEqual([]);
  expect(includesIn(text)).toEqual([
    { name: "a.h", angled: false },
    { name: "b/c.h", angled: true },
  ]);
  expect(definesModule).toBe(true);
});

test("a neighbour with an enormous literal does not spoil a check", async () => {
  const folder = folderWith({ "m.c": CELL, "data.c": `char *data = "${"a".repeat(12e6)}";` });
  expect((await check(folder, "m.c")).rules).toEqual(["dealloc-decref"]);
});

describe("between checks", () => {
  function open(files) {
    const folder = folderWith(files);
    const workspace = new Workspace(commandLineOptions([folder.root], folder.root, {}));
    const run = () => [...workspace.checks([{ path: folder.path("m.c"), named: true }], () => {})][0];
    return { folder, workspace, run };
  }

  test("an edit inside a body keeps the unit, and one outside parses afresh", () => {
    const { folder, workspace, run } = open({ "m.c": POOLED });
    const [unit] = run().units;
    workspace.setBuffer(folder.path("m.c"), POOLED.replace("    return 0;", "\n\n    return 0;"));
    const edited = run();
    expect(edited.units[0]).toBe(unit);
    expect(edited.findings.map(({ line }) => line)).toEqual([lineOf(POOLED, "PyMem_Free") + 2]);
    workspace.setBuffer(
      folder.path("m.c"),
      POOLED.replace("typedef", "#undef PyMem_Free\n#define PyMem_Free free\ntypedef"),
    );
    expect(run().findings.map(({ rule }) => rule)).toEqual(["allocator-mismatch"]);
  });

  test("an unsaved edit that links another file brings it in", () => {
    const { folder, workspace, run } = open({
      "m.c": CALLS_RELEASE.replace("release(*", "free(*"),
      "a.c": BAD_RELEASE,
    });
    expect(run().findings).toEqual([]);
    expect(workspace.setBuffer(folder.path("m.c"), CALLS_RELEASE)).toBe(true);
    expect(run().findings).toHaveLength(1);
    workspace.closeBuffer(folder.path("m.c"));
    expect(run().findings).toEqual([]);
  });

  test("a file that changed on disk is read again", () => {
    const { folder, run } = open({ "m.c": CALLS_RELEASE, "a.c": BAD_RELEASE });
    expect(run().findings).toHaveLength(1);
    folder.write("a.c", GOOD_RELEASE);
    expect(run().findings).toEqual([]);
  });
});
