// Real CPython and HPy agree with the rules about a dealloc: each mistake shows, and its fix mends it.
import { describe, expect, test } from "vitest";
import { caseFile } from "../rules/cases";
import { CORRECT, MISTAKES } from "../rules/dealloc-cases";
import { fixedOnce, GUIDE_ABIS, guideCode } from "../rules/dealloc-harness";
import { type Abi, abisOf, runReal } from "./real";

function run(text: string, script: string, abi: Abi) {
  const { stage, status, stderr } = runReal({
    sources: [{ path: "m.c", text }],
    script: `${caseFile("exercise.py")}\nimport m\n${script}\n`,
    abi,
    flags: ["-Werror=implicit-function-declaration", "-Werror=incompatible-pointer-types"],
  });
  return { stage, status, stderr };
}

const PASSED = { stage: "run", status: 0, stderr: "" };

describe.each(MISTAKES)("$rule: $name", ({ rule, source, script, silent }) => {
  test.skipIf(silent)("fails as it is", () => {
    const { stage, status } = run(source, script, abisOf(source)[0]);
    expect([stage, status === 0]).toEqual(["run", false]);
  });
  test.each(abisOf(source))("passes once fixed, on %s", (abi) => {
    expect(run(fixedOnce(source, rule), script, abi)).toEqual(PASSED);
  });
});

test.each(CORRECT)("correct: $name", ({ source, script }) => {
  expect(run(source, script, "capi")).toEqual(PASSED);
});

test.each(GUIDE_ABIS)("the guide's %s module does what the guide says", (abi) => {
  for (const built of [abi, "cpython"] as const)
    expect(run(guideCode("c", abi), guideCode("python", abi), built)).toEqual(PASSED);
});
