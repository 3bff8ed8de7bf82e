// On real CPython and HPy, each ownership mistake fails its script; its correction, and what its fix makes, pass it.
import { describe, expect, test } from "vitest";
import { caseFile } from "../rules/cases";
import { check } from "../rules/harness";
import { MISTAKES } from "../rules/ownership/mistakes";
import { abisOf, runReal } from "./real";

function run(text: string, script: string) {
  const whole = `${caseFile("exercise.py")}\nimport m\n${script}\n`;
  const { stage, status, stderr } = runReal({ sources: [{ path: "m.c", text }], script: whole, abi: abisOf(text)[0] });
  return { stage, passed: status === 0, stderr };
}

const PASSED = { stage: "run", passed: true, stderr: "" };

describe.each(MISTAKES)("$name", ({ bad, good, script, fixed }) => {
  test("the mistake is real", () => expect(run(bad, script)).toMatchObject({ stage: "run", passed: false }));
  test("corrected", () => expect(run(good, script)).toEqual(PASSED));
  if (fixed) test("fixed", () => expect(run(check(bad, { targets: [] }).text, script)).toEqual(PASSED));
});
