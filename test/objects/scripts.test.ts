import { expect, test } from "vitest";
import { heldByRuntime } from "../../runtime/objects/lifetime/audit";
import { Run } from "../../runtime/simulation/run";
import { SCRIPTS, simulateScript } from "./scripts";

test.for(SCRIPTS)("$name prints what it does on CPython", ({ text, recorded }) => {
  const { stdout, outcome, diagnostics } = simulateScript(text);
  expect(stdout).toBe(recorded);
  expect([outcome, diagnostics]).toEqual(["ok", []]);
});

// The check for C's leaks is sound only if the runtime's own counts are exact.
test.for(SCRIPTS)("after $name, every count is the number of holders", ({ text }) => {
  const run = new Run({ sources: [], scenario: { path: "script.py", text }, configuration: { python: "3.11" } }, []);
  expect(run.machine.run(run.main()).outcome).toBe("ok");
  const objects = [...run.py.heap.objects()];
  const held = heldByRuntime(run.py, objects);
  const wrong = objects.filter((object) => object.refcount !== object.pins + (held.get(object) ?? 0));
  expect(objects.length).toBeGreaterThan(100);
  expect(wrong.map((object) => object.typeName)).toEqual([]);
});
