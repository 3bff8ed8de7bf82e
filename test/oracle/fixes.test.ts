// A fix is right when the fixed file compiles with gcc and passes its script on real CPython and HPy.
import { describe, expect, test } from "vitest";
import { FIX_CASES } from "../rewrite/fix-cases";
import { caseFile, casesEndingIn, optionsFor } from "../rules/cases";
import { check } from "../rules/harness";
import { type Abi, runReal } from "./real";

/** HPy's debug mode, then the CPython ABI, which hides other mistakes. */
function abisOf(text: string): Abi[] {
  if (!text.includes("hpy.h")) return ["capi"];
  return [text.includes("Python.h") ? "hybrid" : "universal", "cpython"];
}

function run(text: string, script: string, abi: Abi) {
  const whole = `${caseFile("exercise.py")}\nimport m\n${script.replace("from exercise import *", "")}\n`;
  return runReal({ sources: [{ path: "m.c", text }], script: whole, abi });
}

const filed = casesEndingIn(".bad.c").map((name) => ({
  name,
  source: caseFile(`${name}.bad.c`),
  script: caseFile(`${name}.py`),
}));
const fixable = [...filed.filter(({ name }) => !name.startsWith("dealloc-decref")), ...FIX_CASES];

describe.each(fixable)("$name", ({ name, source, script }) => {
  test.each(abisOf(source))("fixed, on %s", (abi) => {
    const { text, changed } = check(source, optionsFor(name));
    expect(changed).toBe(true);
    const { stage, status, stderr } = run(text, script, abi);
    expect({ stage, status, stderr }).toEqual({ stage: "run", status: 0, stderr: "" });
  });
});

test.each(filed.filter(({ name }) => name.startsWith("base-not-embedded")))(
  "$name fails before its fix",
  ({ source, script }) => {
    const { stage, status } = run(source, script, abisOf(source)[0]);
    expect([stage, status === 0]).toEqual(["run", false]);
  },
);
