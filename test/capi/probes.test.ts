import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHIMS } from "../../runtime/capi/shims";
import { RECORDED_PROBES } from "./probes";

const reached = new Set<string>();
for (const [name, shim] of SHIMS) {
  const body = (...values: Parameters<typeof shim.body>) => {
    reached.add(name);
    return shim.body(...values);
  };
  (SHIMS as Map<string, typeof shim>).set(name, { ...shim, body });
}

test.for(RECORDED_PROBES)("the $name functions do what they do on CPython $python", ({ simulate, recording }) => {
  const { outcome, stop, diagnostics, stdout, stderr } = simulate();
  expect.soft({ outcome, stop, diagnostics }, stderr).toEqual({ outcome: "ok", diagnostics: [] });
  expect(stdout).toBe(readFileSync(recording, "utf8"));
});

test("every shim is reached by those, but for the ones listed with a reason", ({ skip }) => {
  if (reached.size === 0) skip("it needs the tests above to have run");
  const lines = readFileSync(join(import.meta.dirname, "unreached.txt"), "utf8")
    .trimEnd()
    .split("\n");
  const excused = lines.map((line) => /^(\w+): \S/.exec(line)?.[1]);
  expect([...SHIMS.keys()].filter((name) => !reached.has(name)).sort()).toEqual(excused);
});
