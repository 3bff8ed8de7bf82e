// The correct twins, and the wrong ones once fixed, compile with gcc and pass their scripts on real CPython and HPy.
import { describe, expect, test } from "vitest";
import { caseFile } from "../rules/cases";
import { check } from "../rules/harness";
import { REFERENCE_CASES } from "../rules/references/all";
import { type Abi, abisOf, runReal } from "./real";

function expectToPass(text: string, script: string, abi: Abi) {
  const whole = `${caseFile("exercise.py")}\nimport m\ngc.disable()\n${script}\n`;
  const { stage, status, stderr } = runReal({ sources: [{ path: "m.c", text }], script: whole, abi });
  expect({ stage, status, stderr }, text).toEqual({ stage: "run", status: 0, stderr: "" });
}

describe.each(REFERENCE_CASES)("$name", ({ bad, good, script }) => {
  test("correct", () => expectToPass(good, script, abisOf(good)[0]));
  if (bad.includes("// refused:")) return;
  test.each(abisOf(bad))("fixed, on %s", (abi) => expectToPass(check(bad, { targets: [] }).text, script, abi));
});
