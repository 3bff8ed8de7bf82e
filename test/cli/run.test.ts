import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandLineOptions, prepareSimulation, Simulator, Workspace } from "../../server/workspace";
import { DIST, example, folderWith, lineOf, ROOT } from "../workspace/folder";
import { portwright } from "./command";

const EXAMPLES = join(ROOT, "examples");
const recorded = (name) => readFileSync(join(import.meta.dirname, "recorded", `${name}.out`), "utf8");

// The recordings are from real CPython and HPy; the oracle suite checks that they still are.
test.each(["pair", "ring"])("with a scenario, %s prints exactly what it really does", async (name) => {
  const stdout = recorded(name);
  expect(await portwright(EXAMPLES, `run ${name}.c --scenario ${name}.py`)).toMatchObject({
    exit: 0,
    stdout,
    stderr: "",
  });
});

test("a finding that lets the run go on leaves the output whole, and can be silenced", async () => {
  const stdout = recorded("canvas");
  const stderr = expect.stringContaining("error[destroy-runtime-call]");
  expect(await portwright(EXAMPLES, "run canvas.c --scenario canvas.py")).toMatchObject({ exit: 1, stdout, stderr });
  const silenced = example("canvas.c").replace("PyMem_Free(", "/* portwright: ignore[destroy-runtime-call] */ $&");
  const { root } = folderWith({ "canvas.c": silenced, "s.py": example("canvas.py") });
  expect(await portwright(root, "run canvas.c --scenario s.py")).toMatchObject({ exit: 0, stdout, stderr: "" });
});

test("a fault goes to standard error, with its line", async () => {
  const { exit, stdout, stderr } = await portwright(EXAMPLES, "run shout.c --scenario shout.py");
  expect([exit, stdout]).toEqual([1, "shouting a number\n"]);
  expect(stderr).toMatch(
    new RegExp(`^error\\[use-after-release\\]: .*\n +--> shout.c:${lineOf(example("shout.c"), "snprintf(")}:`),
  );
});

test("one seed gives the same JSON twice, byte for byte", async () => {
  const json = async () => (await portwright(EXAMPLES, "run shout.c --fail-each --seed 7 --format json")).stdout;
  const first = await json();
  expect(JSON.parse(first).diagnostics.length).toBeGreaterThan(0);
  expect(await json()).toBe(first);
});

test("the generated scenario can be printed, kept and run", async () => {
  const printed = await portwright(EXAMPLES, "run ring.c --print-scenario --type Link");
  const { root } = folderWith({ "ring.c": example("ring.c"), "kept.py": printed.stdout });
  expect(await portwright(root, "run ring.c --scenario kept.py")).toMatchObject({
    exit: 0,
    stdout: expect.stringContaining("-> <Link>"),
  });
  expect(await portwright(root, "run ring.c --function absent")).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining("no function `absent`"),
  });
});

test("with no scenario, each object's life is told", async () => {
  const { exit, stdout } = await portwright(EXAMPLES, "run ring.c");
  expect(stdout).toMatch(/Link #\d+\n( {2}.*\n)+/);
  expect(stdout).toContain(`ring.c:${lineOf(example("ring.c"), "HPyField_Store")} `);
  expect(stdout).toMatch(/The run finished: no findings.\n$/);
  expect(exit).toBe(0);
});

test("a snippet runs from standard input", async () => {
  const { stdout } = await portwright(EXAMPLES, "run - --format json", { stdin: example("counter.hpy") });
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({
    outcome: "ok",
    stdout: "one handle is left\ndestroyed after 2 clicks\n",
    diagnostics: [],
  });
  expect(result.events.map(({ kind }) => kind)).toContain("destroyed");
});

test.each([
  ["exception", 1, "import ring\nraise KeyError('gone')", "KeyError: 'gone'"],
  ["unsupported", 3, "import socket", "socket"],
  ["limit", 3, "while True: pass", "limit"],
])("a run that ends as %s exits %i and says why", async (outcome, code, script, why) => {
  const { root } = folderWith({ "ring.c": example("ring.c"), "s.py": script });
  const [text, json] = await Promise.all(
    ["text", "json"].map((format) => portwright(root, `run ring.c --scenario s.py --format ${format}`)),
  );
  expect([text.exit, json.exit, JSON.parse(json.stdout).outcome]).toEqual([code, code, outcome]);
  expect(text.stderr).toContain(why);
});

test("one file brings in its module's other files, its headers, and Python from --path and from beside the script", async () => {
  const { root } = folderWith({
    "m.c": `#include <Python.h>
#include <answer.h>
static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", NULL, -1};
PyMODINIT_FUNC PyInit_m(void) {
    PyObject *m = PyModule_Create(&def);
    if (m) PyModule_AddIntConstant(m, "answer", twice(HALF));
    return m;
}`,
    "include/answer.h": "int twice(int n);",
    "twice.c": "int twice(int n) { return 2 * n; }",
    "lib/pkg/__init__.py": "name = 'é'",
    "near.py": "mark = '!'",
    "s.py": Buffer.from("\ufeffimport m, pkg, near\r\nprint(m.answer, pkg.name, near.mark)\r\n", "utf16le"),
  });
  const { stdout, stderr } = await portwright(root, "run m.c --scenario s.py --path lib -D HALF=21");
  expect([stdout, stderr]).toEqual(["42 é !\n", "note: the module also takes in twice.c\n"]);
});

test("a run that outgrows the worker's memory ends as a limit, and the next run has a new worker", async () => {
  const folder = folderWith({
    "ring.c": example("ring.c"),
    "big.py": "d = {}\nfor i in range(10**7): d[i] = {i: {}}",
    "small.py": "print(1)",
  });
  const workspace = new Workspace(commandLineOptions([folder.root], folder.root, {}));
  const job = (name) => prepareSimulation(workspace, { files: [folder.path("ring.c")], scenario: folder.path(name) });
  const simulator = new Simulator(DIST, 64);
  expect(await simulator.run(job("big.py"))).toMatchObject({
    outcome: "limit",
    stop: { message: expect.stringContaining("64 MB") },
  });
  expect(await simulator.run(job("small.py"))).toMatchObject({ outcome: "ok", stdout: "1\n" });
  await simulator.dispose();
});
