// The real interpreter judges the layout rules: each wrong form fails its script, and the right and fixed forms pass it.
import { describe, expect, test } from "vitest";
import { PAIRS } from "../rules/layout/all-pairs";
import { fixedForm, formOf, type Pair } from "../rules/layout/pairs";
import { type Abi, abisOf, realPython, runReal } from "./real";

function run({ script, python }: Pair, text: string, abi: Abi = abisOf(text)[0]) {
  const sources = [{ path: "m.c", text }];
  const { stage, status, stderr } = runReal({
    sources,
    script: `import m\n${script}\n`,
    abi,
    python: python && realPython(python),
  });
  return { stage, status, stderr };
}

const PASSED = { stage: "run", status: 0, stderr: "" };

describe.each(PAIRS.filter(({ python }) => !python || realPython(python)))("$rule: $name", (pair) => {
  test.skipIf(pair.latent)("the wrong form fails", () => {
    const { stage, status } = run(pair, formOf(pair, "wrong"));
    expect([stage === "run", status === 0]).toEqual([!pair.says.includes("does not compile"), false]);
  });

  test("the right form passes", () => expect(run(pair, formOf(pair, "right"))).toEqual(PASSED));

  test.runIf(pair.refused === undefined)("the fixed form passes", () => {
    const text = fixedForm(pair);
    expect(run(pair, text), text).toEqual(PASSED);
    if (abisOf(text)[0] !== "capi") expect(run(pair, text, "cpython"), text).toEqual(PASSED);
  });
});
