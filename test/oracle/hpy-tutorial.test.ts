// The four steps of HPy's porting tutorial, from its source distribution, in the simulator and on the real interpreter.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { hpySource, runReal } from "./real";

const scriptFor = (module) => `
import sys
import ${module} as points

tag = ["tag"]
a, b = points.Point(3, 4), points.Point(x=1.5, obj=tag, y=-2)
print(a.norm(), b.norm(), points.dot(a, b), points.dot(b, b), points.Point().norm())
print(a.obj, b.obj is tag, sys.getrefcount(tag), type(a), points.Point.__doc__, points.__doc__)
del b
print(sys.getrefcount(tag))
for wrong in lambda: points.Point("x"), lambda: points.dot(a), lambda: a.norm(1):
    try:
        wrong()
    except TypeError as error:
        print(error)
`;

function run(module, abi) {
  const source = {
    path: `${module}.c`,
    text: readFileSync(join(hpySource(), "docs/porting-example/steps", `${module}.c`), "utf8"),
  };
  const script = scriptFor(module);
  const real = runReal({ sources: [source], script, abi, module });
  const simulated = simulate({
    sources: [source],
    scenario: { path: "points.py", text: script },
    configuration: { python: "3.11" },
  });
  const leaks = simulated.diagnostics.map(({ rule, line, message }) => ({
    rule,
    message,
    text: source.text.split("\n")[line - 1],
  }));
  return { real, simulated, leaks };
}

test("step 0 prints what it does on CPython", () => {
  const { real, simulated } = run("step_00_c_api", "capi");
  expect(real.stdout, real.stderr).toContain("5.0 2.5 -3.5 6.25 0.0");
  expect({ outcome: simulated.outcome, stdout: simulated.stdout }).toEqual({ outcome: "ok", stdout: real.stdout });
});

test.for([
  ["step_01_hpy_legacy", "hybrid"],
  ["step_02_hpy_legacy", "hybrid"],
  ["step_03_hpy_final", "universal"],
])("%s prints what it does on CPython, and leaks the handle that HPy's debug mode finds", ([module, abi]) => {
  const { real, simulated, leaks } = run(module, abi);
  expect(real.stdout, real.stderr).toContain("5.0 2.5 -3.5 6.25 0.0");
  expect({ outcome: simulated.outcome, stdout: simulated.stdout }).toEqual({ outcome: "ok", stdout: real.stdout });
  expect(real.stderr).toContain("1 unclosed handle");
  expect(leaks).toEqual([
    {
      rule: "leak",
      message: expect.stringContaining("`point_type`"),
      text: expect.stringContaining("HPy point_type = HPyType_FromSpec"),
    },
  ]);
});
