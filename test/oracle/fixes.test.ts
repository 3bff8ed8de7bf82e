// A fix is right when the fixed file compiles with gcc and passes its script on real CPython and HPy.
import { expect, test } from "vitest";
import { enabled, FIX_CASES } from "../rewrite/fix-cases";
import { caseFile, casesEndingIn, optionsFor } from "../rules/cases";
import { check } from "../rules/harness";
import { type Abi, abisOf, runReal } from "./real";

function run(text: string, script: string, abi: Abi) {
  const whole = `${caseFile("exercise.py")}\nimport m\n${script.replace("from exercise import *", "")}\n`;
  return runReal({ sources: [{ path: "m.c", text }], script: whole, abi });
}

const filed = casesEndingIn(".bad.c").map((name) => ({
  name,
  source: caseFile(`${name}.bad.c`),
  script: caseFile(`${name}.py`),
  options: optionsFor(name),
}));
const fixable = [...filed, ...FIX_CASES.map((each) => ({ ...each, options: { targets: [], enabled } }))];

test.each(fixable)("$name, fixed", ({ source, script, options }) => {
  const { text, changed } = check(source, options);
  expect(changed).toBe(true);
  // A fix may port the file, so the fixed text decides how it is built.
  for (const abi of abisOf(text)) {
    const { stage, status, stderr } = run(text, script, abi);
    expect({ stage, status, stderr }, abi).toEqual({ stage: "run", status: 0, stderr: "" });
  }
});

test.each(filed.filter(({ name }) => name.startsWith("base-not-embedded")))(
  "$name fails before its fix",
  ({ source, script }) => {
    const { stage, status } = run(source, script, abisOf(source)[0]);
    expect([stage, status === 0]).toEqual(["run", false]);
  },
);
