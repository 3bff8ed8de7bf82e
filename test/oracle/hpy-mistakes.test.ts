import { expect, test } from "vitest";
import { MISTAKES, scriptOf, sourceOf } from "../hpy/mistakes";
import { runReal } from "./real";

test.for(MISTAKES)("real HPy $real when $name", (mistake) => {
  const source = sourceOf(mistake);
  const abi = source.text.includes("Python.h") ? "hybrid" : "universal";
  const { stage, status, signal, stderr } = runReal({ sources: [source], script: scriptOf(mistake), abi });
  const failure = stderr.includes("HPyLeakError") ? "reports a leak" : "raises";
  expect(stage, stderr).toBe("run");
  expect(signal ? "crashes" : status === 0 ? "passes" : failure, stderr).toBe(mistake.real);
});
