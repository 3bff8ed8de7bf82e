// A ported module must do what the original did, on real CPython and in HPy's debug mode, with no handle left open.
// PORT_IN_FULL=1 takes every C API module of the fixtures, and three projects under their own test suites.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { portwright } from "../cli/command";
import { modulesIn, ported, refactored } from "../port/harness";
import { caseFile } from "../rules/cases";
import { findingsIn } from "../rules/harness";
import { folderWith } from "../workspace/folder";
import { defaultPython, execute, headerFlags, hpySource, outputOf, runReal, sourceDistribution } from "./real";

const IN_FULL = Boolean(process.env.PORT_IN_FULL);
const OWN = modulesIn("port/modules");
const OTHERS = [
  ...modulesIn("fixtures/ports"),
  ...modulesIn("fixtures/scenarios"),
  ...modulesIn("fixtures/cases", ".good.c"),
  ...modulesIn("port/cases"),
  ...modulesIn("port/styles"),
];
const SAMPLE = OTHERS.filter(({ name }) => ["tally", "window"].includes(name));
const UNIVERSAL = ["queue", "matrix", "cache", "cons", "calls"];
/** Their scripts try what the verdict says is lost in the universal ABI, so `port --write` leaves them hybrid. */
const KEPT_HYBRID = ["iterators"];

function run(text, script, abi, module = "m") {
  const whole = script
    .replace("from exercise import *", () => `${caseFile("exercise.py")}\nimport m`)
    .replace("from prelude import *", () =>
      readFileSync(join(import.meta.dirname, "../port/styles/prelude.py"), "utf8"),
    );
  const { stage, status, stdout, stderr } = runReal({ sources: [{ path: "m.c", text }], script: whole, abi, module });
  return { stage, status, stdout, stderr: status === 0 ? "" : stderr };
}

const reached = { universal: 0, hybrid: 0, blocked: 0, "not built on this Python": 0 };
afterAll(() => IN_FULL && console.log(reached));

test.for([...OWN, ...(IN_FULL ? OTHERS : SAMPLE)])("$name behaves as before", ({ name, source, script }, { skip }) => {
  const before = run(source, script, "capi");
  if (before.stage === "compile") {
    reached["not built on this Python"]++;
    skip("it needs a newer Python");
  }
  expect(before).toMatchObject({ status: 0, stderr: "" });
  const { verdict, text } = ported(source, !KEPT_HYBRID.includes(name));
  reached[verdict.reach]++;
  if (verdict.reach === "blocked") expect(text).toBe(source);
  else expect(run(text, script, verdict.reach)).toEqual(before);

  const rules = (code) => new Set(findingsIn(code, { targets: [] }).map(({ rule }) => rule));
  const known = rules(source);
  expect([...rules(text)].filter((rule) => !known.has(rule))).toEqual([]);
  if (name !== "stack" && (UNIVERSAL.includes(name) || [...OWN, ...SAMPLE].some((each) => each.source === source)))
    expect(verdict.reach).toBe("universal");
});

test("each step of a port by hand builds and runs", () => {
  const { source, script } = SAMPLE.find(({ name }) => name === "tally");
  const { text: first } = refactored(source, { kind: "function", name: "tally_repr" });
  const { text: second } = refactored(first, { kind: "type", name: "m.Tally" });
  const before = run(source, script, "capi");
  expect([run(first, script, "hybrid"), run(second, script, "hybrid")]).toEqual([before, before]);
  expect(run(ported(second).text, script, "universal")).toEqual(before);
});

test("step 0 of HPy's porting tutorial reaches the universal ABI", () => {
  const module = "step_00_c_api";
  const source = readFileSync(join(hpySource(), `docs/porting-example/steps/${module}.c`), "utf8");
  const script = `
from ${module} import Point, dot
class Noisy:
    def __del__(self):
        print("released")
point = Point(3, 4, obj=Noisy())
print(point.norm(), dot(point, Point(y=2)), type(point.obj).__name__, Point().obj, Point.__doc__)
del point
for wrong in lambda: Point("x"), lambda: dot(1), lambda: Point(z=1), lambda: Point(1, x=1), lambda: Point(1, 2, 3, 4):
    try:
        wrong()
    except TypeError as error:
        print(error)`;
  const before = run(source, script, "capi", module);
  expect(before.stdout).toContain("released");
  expect(run(ported(source).text, script, "universal", module)).toEqual(before);
});

describe.runIf(IN_FULL)("a project", () => {
  const python = () => defaultPython().executable;

  test("builds with setuptools after the port", async () => {
    const { source, script } = SAMPLE.find(({ name }) => name === "window");
    const setup = 'from setuptools import Extension, setup\nsetup(name="m", ext_modules=[Extension("m", ["m.c"])])\n';
    const { root } = folderWith({ "m.c": source, "setup.py": setup, "use.py": script });
    expect((await portwright(root, "port m.c --write")).exit).toBe(0);
    const built = execute(python(), ["setup.py", "--hpy-abi=universal", "build_ext", "--inplace"], { cwd: root });
    expect(built.status, built.stderr).toBe(0);
    expect(execute(python(), ["use.py"], { cwd: root }).stdout).toBe(run(source, script, "capi").stdout);
  });

  const LOADER = (name) => `import os, sys, hpy.universal as universal
library = os.path.join(os.path.dirname(__file__), "${name}.hpy0.so")
sys.modules[__name__] = universal.load(__name__, library, __spec__, mode=universal.MODE_DEBUG)
`;

  test.for([
    {
      name: "bitstruct",
      version: "8.24.0",
      sources: ["src/bitstruct/c.c", "src/bitstruct/bitstream.c"],
      module: "src/bitstruct/c",
      suite: ["-m", "unittest", "tests.test_c"],
    },
    {
      name: "crcmod",
      version: "1.7",
      sources: ["python3/src/_crcfunext.c"],
      module: "python3/crcmod/_crcfunext",
      suite: ["-m", "crcmod.test"],
    },
    {
      name: "lazy-object-proxy",
      version: "1.13.1",
      sources: ["src/lazy_object_proxy/cext.c"],
      module: "src/lazy_object_proxy/cext",
      suite: [
        "-m",
        "pytest",
        "-q",
        "-W",
        "ignore",
        "-k",
        "cext",
        "--ignore",
        "tests/test_perf.py",
        "-p",
        "no:cacheprovider",
      ],
    },
  ])("$name passes its own tests as before", async ({ name, version, sources, module, suite }) => {
    const { root, path } = folderWith({});
    cpSync(sourceDistribution(name, version), root, { recursive: true });
    const compile = (abi, extra, library) =>
      outputOf("gcc", ["-shared", "-fPIC", ...headerFlags(abi), ...sources.map(path), ...extra, "-o", path(library)]);
    const results = () => {
      const { status, stdout, stderr } = execute(python(), suite, {
        cwd: root,
        env: { PYTHONPATH: path(dirname(dirname(module))) },
      });
      return {
        status,
        summary: (stdout + stderr).match(
          /^Ran \d+ tests|^OK.*|^FAILED.*|^Using extension.*|\d+ (passed|failed|errors?)/gm,
        ),
      };
    };
    compile("capi", [], `${module}.so`);
    const before = results();
    expect(before.summary.join()).toMatch(/Ran [1-9]|passed/);
    rmSync(path(`${module}.so`));

    const { stdout, stderr } = await portwright(root, ["port", sources[0], "--write", "--format", "json"]);
    const [verdict] = JSON.parse(stdout || "{}").modules ?? [];
    expect(verdict, stderr).toMatchObject({ written: true });
    const helpers = ["argparse", "buildvalue", "format", "helpers"].map((file) =>
      join(defaultPython().hpy, `src/runtime/${file}.c`),
    );
    compile(verdict.reach, helpers, `${module}.hpy0.so`);
    writeFileSync(path(`${module}.py`), LOADER(basename(module)));
    expect(results()).toEqual(before);
    const portable = verdict.functions.filter(({ reason }) => !reason).length;
    console.log(
      `${name}: ${verdict.reach}, ${portable} of ${verdict.functions.length} functions; ${before.summary.join(", ")}`,
    );
  });
});
