import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { describe, expect, test } from "vitest";
import { SourceFile } from "../../runtime/report";
import { RULES } from "../../server/rules";
import { applyEdits, commandLineOptions, digestAll, Workspace } from "../../server/workspace";
import { DIST, example, folderWith, lineOf, ROOT } from "../workspace/folder";
import { CELL, HYBRID, POOLED, pooledType } from "../workspace/sources";
import { check, portwright } from "./command";

const FIXED = POOLED.replaceAll("PyMem_", "PyMem_Raw");
const STATIC = `#include <Python.h>
static PyTypeObject Type = {PyVarObject_HEAD_INIT(NULL, 0) .tp_name = "n.Type", .tp_basicsize = sizeof(PyObject)};
static PyModuleDef table = {PyModuleDef_HEAD_INIT, "n"};
PyMODINIT_FUNC PyInit_n(void)
{
    if (PyType_Ready(&Type) < 0)
        return NULL;
    return PyModule_Create(&table);
}
`;
const FREE_LINE = lineOf(POOLED, "PyMem_Free");

test("the JSON has exactly the documented fields", async () => {
  const { stdout, exit } = await check(folderWith({ "src/m.c": POOLED }));
  const text = expect.any(String);
  const { diagnostics, files } = JSON.parse(stdout);
  expect(diagnostics).toEqual([
    {
      file: "src/m.c",
      line: FREE_LINE,
      column: 5,
      endLine: FREE_LINE,
      endColumn: 37,
      rule: "destroy-runtime-call",
      severity: "error",
      message: text,
      function: "Box_destroy_impl",
      related: expect.arrayContaining([
        { file: "src/m.c", line: expect.any(Number), column: expect.any(Number), message: text },
      ]),
      fixes: [{ title: text, safe: true }],
    },
  ]);
  expect([files, exit]).toEqual([[{ file: "src/m.c", functions: 2, skipped: [] }], 1]);
});

describe("a folder of several extensions", () => {
  const shared = { "cell.h": CELL, "broken.c": "\0\0\0" };
  const modules = ["a", "b", "c", "d"].map((name) => [`${name}.c`, `#include "cell.h"\n${HYBRID}${pooledType(name)}`]);
  const files = { ...shared, ...Object.fromEntries(modules) };

  test("gives the same report on any number of threads", async () => {
    const folder = folderWith(files);
    const [one, three] = [await check(folder, "-j 1"), await check(folder, "-j 3")];
    expect(one.rules.toSorted()).toEqual(["dealloc-decref", ...modules.map(() => "destroy-runtime-call")]);
    expect([three.stdout, three.stderr, three.exit]).toEqual([one.stdout, one.stderr, one.exit]);
  });

  test("loses nothing to a worker that dies with an extension in hand", async () => {
    const dying = 'Atomics.add(require("node:worker_threads").workerData.next, 0, 1); process.exit(9);';
    const { root, path } = folderWith({ ...files, "dying.cjs": dying });
    const workspace = new Workspace(commandLineOptions([root], root, {}));
    // This thread waits after its first extension, so that the worker is sure to take one.
    let waits = 1;
    const onProgress = () => waits-- > 0 && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    const pool = { listing: "none", entry: path("dying.cjs"), threads: 2, notify: () => undefined, onProgress };
    const digests = await digestAll(workspace, workspace.select([root]).requests, pool);
    expect(digests.flatMap(({ shown }) => shown)).toEqual(expect.arrayContaining(modules.map(([name]) => path(name))));
  });

  test("shows a progress bar on a terminal, and clears it", async () => {
    const { stderr } = await portwright(folderWith(Object.fromEntries([["cell.h", CELL], ...modules])).root, "check", {
      isTTY: true,
    });
    expect(stderr).toMatch(/Checking ░+ 0 of 5 files.*Checking █+ 5 of 5 files/s);
    expect(stderr.endsWith("\r\x1b[K")).toBe(true);
  });
});

test("the built command keeps its bytecode, and does without a cache that it cannot use", () => {
  const folder = folderWith({ "m.c": POOLED, "other/m.c": POOLED, file: "" });
  const run = (cache, cwd = folder.root) =>
    spawnSync(process.execPath, [join(DIST, "cli.js"), "check", "m.c"], {
      cwd,
      env: { XDG_CACHE_HOME: folder.path(cache) },
      encoding: "utf8",
    });
  const { stdout } = run("cache");
  expect(stdout).toContain("destroy-runtime-call");
  const [entry] = readdirSync(folder.path("cache/portwright/bytecode"));
  const runs = () =>
    folder
      .bytes(`cache/portwright/bytecode/${entry}`)
      .subarray(-251)
      .reduce((sum, count) => sum + count, 0);
  expect([run("cache").stdout, runs()]).toEqual([stdout, 2]);
  run("cache", folder.path("other"));
  expect(runs()).toBe(3);
  folder.write(`cache/portwright/bytecode/${entry}`, "not bytecode");
  expect([run("cache").stdout, runs()]).toEqual([stdout, 1]);
  expect(run("file")).toMatchObject({ stdout, stderr: "" });
});

test("a project that is named through a link out of the current one is read with its headers", async () => {
  const folder = folderWith({ "here/setup.py": "", "there/m.c": '#include "cell.h"\n', "there/cell.h": CELL });
  symlinkSync(folder.path("there"), folder.path("here/link"));
  const { found } = await check({ root: folder.path("here") }, "link/m.c");
  expect(found).toEqual([expect.stringMatching(/^link\/cell\.h:\d+ dealloc-decref/)]);
});

test("in a large extension, the fixes of information are worked out only on request", async () => {
  const folder = folderWith({
    "m.c": `${POOLED}/*${" ".repeat(70_000)}*/`,
    "n.c": `${STATIC}/*${" ".repeat(70_000)}*/`,
  });
  const listed = async (flags) =>
    (await check(folder, flags)).diagnostics.map(({ rule, fixes, fixesDeferred }) => [
      rule,
      fixes.length,
      fixesDeferred,
    ]);
  const [error, information] = ["destroy-runtime-call", "static-type"];
  expect(await listed("")).toEqual([
    [error, 1, undefined],
    [information, 0, true],
  ]);
  expect(await listed("--list-fixes all")).toEqual([
    [error, 1, undefined],
    [information, 1, undefined],
  ]);
  expect(await listed("--list-fixes none")).toEqual([
    [error, 0, true],
    [information, 0, true],
  ]);
  expect(await listed("--select static-type")).toEqual([[information, 1, undefined]]);
  expect((await portwright(folder.root, "check")).stdout).toContain("fixes were not worked out for 1 finding");
});

test.each([
  ["", ["info"], 0],
  ["--target hpy", ["warning"], 1],
  ["--target limited-api --target hpy --select dealloc-decref", ["warning"], 1],
  ["--target none", [], 0],
  ["--target hpy --ignore leak,dealloc-decref", [], 0],
])("a porting finding in a C API file, with flags %j", async (flags, severities, code) => {
  const { diagnostics, exit } = await check(folderWith({ "m.c": CELL }), flags);
  expect([diagnostics.filter(({ rule }) => rule === "dealloc-decref").map(({ severity }) => severity), exit]).toEqual([
    severities,
    code,
  ]);
});

test("--python and --abi pick the headers", async () => {
  const text = `${HYBRID}#if PY_MINOR_VERSION == 13 && defined HPY_ABI_CPYTHON\n${pooledType()}#endif\n`;
  const folder = folderWith({ "m.c": text });
  expect((await check(folder, "--python 3.13")).found).toEqual([]);
  expect((await check(folder, "--python 3.13 --abi cpython")).found).toHaveLength(1);
});

test.each([
  ["", "Usage: portwright"],
  ["chek", "Did you mean check?"],
  ["check gone.c", "gone.c: cannot be checked: there is no such file"],
  ["check notes.txt", "notes.txt: cannot be checked: it is not a C file"],
  ["check --format xml", "Allowed choices are text, json, sarif, github"],
  ["check --select dealoc-decref", "--select: unknown rule `dealoc-decref`; did you mean `dealloc-decref`?"],
  ["check --target HPy", "did you mean `hpy`?"],
  ["check --python 2.7", "choose from 3.9, 3.10"],
  ["check -D 1x", "-D: `1x` is not NAME or NAME=VALUE"],
  ["check --diff --format json", "cannot go with --format json"],
  ["run m.c --runtime pypy", "`pypy` is not a runtime"],
  ["run m.c --runtime moving-gc --python 3.14t", "cannot go with Python 3.14t"],
  ["run m.c --scenario gone.py", "gone.py: cannot be read: there is no such file"],
  ["run m.c --seed x", "whole number"],
  ["run m.c --path gone", "is not a folder"],
  ["run notes.txt", "notes.txt: cannot be run: it is not a C file"],
  ["run m.c", "there is no module to import"],
  ["run .", "it is a folder"],
  ["explain destroy", "did you mean `destroy-runtime-call`?"],
  ["lsp", "--stdio"],
])("`portwright %s` exits 2 and says why", async (args, message) => {
  const { exit, stdout, stderr } = await portwright(folderWith({ "m.c": POOLED, "notes.txt": "" }).root, args);
  expect(stderr).toContain(message);
  expect([exit, stdout]).toEqual([2, ""]);
});

test("a function that cannot be read is listed, and the rest are checked", async () => {
  const text = `${POOLED}void broken(void) { int x = ; }\n`;
  const { files, stderr, rules } = await check(folderWith({ "m.c": text }));
  const line = lineOf(text, "broken");
  expect(files[0]).toMatchObject({ functions: 3, skipped: [{ function: "broken", line }] });
  expect(stderr).toContain(`m.c:${line}: \`broken\` was not checked: `);
  expect(rules).toEqual(["destroy-runtime-call"]);
});

test("standard input and .hpy files are snippets, and a .c file is not", async () => {
  const lone = "static void Tree_dealloc(Tree *self) { Py_XDECREF(self->left); }\n";
  const folder = folderWith({ "a.hpy": lone, "b.c": lone });
  expect((await check(folder, "a.hpy b.c -", { stdin: lone })).found.sort()).toEqual([
    "<stdin>:1 dealloc-decref",
    "a.hpy:1 dealloc-decref",
  ]);
});

describe("fixing", () => {
  test("--fix reports what is left, and a second run changes nothing", async () => {
    const folder = folderWith({
      "m.c": POOLED,
      "vehicles.c": example("vehicles.c"),
      "portwright.toml": 'ignore = ["hpy-known-bug"]',
    });
    const first = await check(folder, "--fix");
    expect(first.stderr).toContain("Fixed 1 finding in 1 file.");
    expect([first.rules, folder.read("m.c")]).toEqual([["base-not-embedded"], FIXED]);
    expect((await check(folder, "--fix")).stderr).toContain("No safe fix applies.");
    expect(await check(folder, "--fix --unsafe-fixes")).toMatchObject({ exit: 0, found: [] });
  });

  test("code that only draws information is restructured only when its rule is selected", async () => {
    const folder = folderWith({ "vehicles.c": example("vehicles.c") });
    expect((await check(folder, "--fix --unsafe-fixes")).rules).toEqual(["hpy-known-bug"]);
    expect(folder.read("vehicles.c")).not.toContain("Python.h");
    expect((await check(folder, "--fix --unsafe-fixes --select hpy-known-bug")).rules).toEqual([]);
    expect(folder.read("vehicles.c")).toContain("Python.h");
  });

  test("--diff prints a patch that applies, and writes nothing", async () => {
    const saved = (text) => text.replace("PyMem_", "/* é */ PyMem_").replaceAll("\n", "\r\n");
    const folder = folderWith({ "m.c": Buffer.from(saved(POOLED), "latin1") });
    const { stdout, bytes, exit } = await portwright(folder.root, "check --fix --diff");
    expect(stdout).toMatch(/^--- a\/m.c\n\+\+\+ b\/m.c\n@@/);
    expect(applyPatch(saved(POOLED), bytes.toString("latin1"))).toBe(saved(FIXED));
    expect([folder.bytes("m.c").toString("latin1"), exit]).toEqual([saved(POOLED), 1]);
  });

  test("--fix on standard input is a filter", async () => {
    const { stdout, exit } = await portwright(folderWith({}).root, "check - --fix", { stdin: `\ufeff${POOLED}` });
    expect([stdout, exit]).toEqual([`\ufeff${FIXED}`, 0]);
  });

  test("a header that two modules share is fixed once", async () => {
    const include = '#include "box.h"\n';
    const folder = folderWith({ "a.c": include, "b.c": include, "box.h": POOLED });
    expect((await check(folder, "--fix")).stderr).toContain("Fixed 1 finding in 1 file.");
    expect(folder.read("box.h")).toBe(FIXED);
  });
});

describe("text", () => {
  test("shows the line, the chain and the fix", async () => {
    const { stdout } = await portwright(join(ROOT, "examples"), "check canvas.c");
    const source = example("canvas.c");
    expect(stdout).toMatch(/^error\[destroy-runtime-call\]: /);
    expect(stdout).toContain(
      `${lineOf(source, "release_cells(data)")} |     release_cells(data);\n   |     ^^^^^^^^^^^^^^^^^^^`,
    );
    expect(stdout).toMatch(/\| {5}PyMem_Free\(canvas->cells\);\n {3}\| {5}-+ \S/);
    expect(stdout).toContain(`${lineOf(source, "PyMem_Free")} +     PyMem_RawFree(canvas->cells);`);
    expect(stdout).toContain("Checked 4 functions in 1 file: 1 error.\nYou can fix 1 with `--fix`.");
  });

  test("marks the right cells after tabs and wide characters, and shows control characters", async () => {
    const folder = folderWith({ "m.c": POOLED.replace("    PyMem_Free", "\t/* 漢😀\x1b */ PyMem_Free") });
    const { stdout } = await portwright(folder.root, "check");
    expect(stdout).toContain(`|     /* 漢😀␛ */ PyMem_Free(((Box *)self)->bytes);\n   | ${" ".repeat(16)}^`);
    expect(stdout).not.toContain("\x1b");
  });

  test("is coloured only on a terminal, and not under NO_COLOR", async () => {
    const { root } = folderWith({ "m.c": POOLED });
    expect((await portwright(root, "check", { isTTY: true })).stdout).toContain("\x1b[31m");
    expect((await portwright(root, "check", { isTTY: true, env: { NO_COLOR: "1" } })).stdout).not.toContain("\x1b");
  });
});

test("SARIF carries the rule, the chain, and a fix that gives the fixed file", async () => {
  const { stdout } = await portwright(folderWith({ "a b/m.c": POOLED }).root, "check --format sarif");
  const [{ tool, results }] = JSON.parse(stdout).runs;
  const [result] = results;
  expect(tool.driver.rules[result.ruleIndex].id).toBe("destroy-runtime-call");
  expect(result.locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: "a%20b/m.c" },
    region: { startLine: FREE_LINE },
  });
  expect(result.codeFlows[0].threadFlows[0].locations.length).toBeGreaterThan(0);
  const source = new SourceFile("m.c", POOLED);
  const edits = result.fixes[0].artifactChanges[0].replacements.map(({ deletedRegion: at, insertedContent }) => ({
    file: "m.c",
    start: source.offset(at.startLine, at.startColumn),
    end: source.offset(at.endLine, at.endColumn),
    text: insertedContent.text,
  }));
  expect(applyEdits(edits, () => POOLED).get("m.c")).toBe(FIXED);
});

test("SARIF says which files were not checked, and that the run failed if one could not be read", async () => {
  const folder = folderWith({ "m.c": POOLED, "binary.c": Buffer.alloc(64), "m.cpp": "" });
  const [{ invocations }] = JSON.parse((await portwright(folder.root, "check --format sarif")).stdout).runs;
  const [{ executionSuccessful, toolExecutionNotifications: said }] = invocations;
  expect(executionSuccessful).toBe(false);
  expect(
    said.map(({ level, locations }) => `${level} ${locations[0].physicalLocation.artifactLocation.uri}`).sort(),
  ).toEqual(["error binary.c", "note m.cpp"]);
});

test.each([
  ["github", "file=package/m.c,"],
  ["sarif", '"uri": "package/m.c"'],
  ["json", '"file": "m.c"'],
])("in a subfolder of a GitHub checkout, --format %s has %s", async (format, path) => {
  const folder = folderWith({ "package/m.c": POOLED });
  const env = { GITHUB_WORKSPACE: folder.root };
  expect((await portwright(folder.path("package"), `check --format ${format}`, { env })).stdout).toContain(path);
});

test.skipIf(process.platform === "win32").each([
  ["SIGINT", [FIXED, POOLED], 0],
  ["SIGKILL", [POOLED, POOLED], 1],
])("%s just before --fix replaces a file leaves each file whole, and ends the run", (signal, texts, leftovers) => {
  const folder = folderWith({
    "a/m.c": POOLED,
    "b/m.c": POOLED,
    "interrupt.cjs": `const fs = require("node:fs"), { renameSync } = fs;
      fs.renameSync = (from, to) => { if (to.endsWith(".c")) process.kill(process.pid, "${signal}"); renameSync(from, to); };`,
  });
  const command = ["--require", "./interrupt.cjs", join(DIST, "cli.js"), "check", "--fix"];
  expect(spawnSync(process.execPath, command, { cwd: folder.root }).signal).toBe(signal);
  expect([folder.read("a/m.c"), folder.read("b/m.c")]).toEqual(texts);
  expect(readdirSync(folder.path("a"))).toHaveLength(1 + leftovers);
});

test("a GitHub annotation is one line, with its separators escaped", async () => {
  const { stdout } = await portwright(folderWith({ "a,b%.c": POOLED }).root, "check --format github");
  const start = `::error title=Portwright (destroy-runtime-call),file=a%2Cb%25.c,line=${FREE_LINE},endLine=${FREE_LINE},col=5,`;
  expect(stdout.slice(0, start.length)).toBe(start);
  expect(stdout.trimEnd().split("\n")).toHaveLength(1);
});

test.each(RULES)("explain $id prints the page that the editor links to", async ({ id, wrong, right }) => {
  const { stdout } = await portwright(ROOT, `explain ${id}`);
  expect(stdout).toContain(wrong);
  expect(stdout).toContain(right);
  expect(readFileSync(join(DIST, "rules", `${id}.portwright.md`), "utf8")).toBe(stdout);
});

test("the built command finds the examples' mistakes, and no others", () => {
  const { stdout, status } = spawnSync(
    process.execPath,
    [join(DIST, "cli.js"), "check", "examples", "--format", "json"],
    { cwd: ROOT },
  );
  const serious = JSON.parse(stdout.toString()).diagnostics.filter(({ severity }) => severity !== "info");
  expect(serious.map(({ file, rule }) => `${file} ${rule}`)).toEqual([
    "examples/canvas.c destroy-runtime-call",
    "examples/pair.c dealloc-decref",
    "examples/pair.c static-type",
    "examples/shout.c use-after-release",
    "examples/tickets.c destroy-not-thread-safe",
    "examples/vehicles.c base-not-embedded",
  ]);
  expect(status).toBe(1);
});
