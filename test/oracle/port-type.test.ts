// A ported module must print what the original printed, on the real interpreter.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fixRule, PORTS } from "../rewrite/ports";
import { hpySource, runReal } from "./real";

function printed(text, script, abi, module = "m") {
  const { stage, status, stdout, stderr } = runReal({ sources: [{ path: "m.c", text }], script, abi, module });
  expect({ stage, status, stderr }).toEqual({ stage: "run", status: 0, stderr: "" });
  expect(stdout).not.toBe("");
  return stdout;
}

function fixed(rule, source) {
  const { text, refusals } = fixRule(rule, source);
  expect(refusals).toEqual([]);
  expect(text).not.toBe(source);
  return text;
}

describe.each(PORTS)("$name", ({ source, script }) => {
  test.each(["hybrid", "cpython"])("after the fix of dealloc-decref, on %s", (abi) => {
    expect(printed(fixed("dealloc-decref", source), script, abi)).toBe(printed(source, script, "capi"));
  });

  test.runIf(source.includes("PyVarObject_HEAD_INIT"))("after the fix of static-type", () => {
    expect(printed(fixed("static-type", source), script, "capi")).toBe(printed(source, script, "capi"));
  });
});

test.each(["hybrid", "cpython"])("step 0 of HPy's porting tutorial, on %s", (abi) => {
  const module = "step_00_c_api";
  const source = readFileSync(join(hpySource(), `docs/porting-example/steps/${module}.c`), "utf8");
  const script = `
from ${module} import Point, dot
class Noisy:
    def __del__(self):
        print("released")
point = Point(3, 4, obj=Noisy())
print(point.norm(), dot(point, Point(y=2)), type(point.obj).__name__, Point().obj)
del point
print(Point.__doc__)`;
  expect(printed(fixed("dealloc-decref", source), script, abi, module)).toBe(printed(source, script, "capi", module));
});
