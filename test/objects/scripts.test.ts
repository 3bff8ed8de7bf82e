import { expect, test } from "vitest";
import { SCRIPTS, simulateScript } from "./scripts";

test.for(SCRIPTS)("$name prints what it does on CPython", { timeout: 60_000 }, ({ text, recorded }) => {
  const { stdout, outcome, diagnostics } = simulateScript(text);
  expect(stdout).toBe(recorded);
  expect([outcome, diagnostics]).toEqual(["ok", []]);
});
