import { expect, test } from "vitest";
import { findingsIn } from "./harness";
import { fixed, optionsOf, sourceOf } from "./mistakes";
import { TARGET_MISTAKES } from "./targets/mistakes";
import { USAGE_MISTAKES } from "./usage/mistakes";

test.each([...USAGE_MISTAKES, ...TARGET_MISTAKES])("$rule: $name", (mistake) => {
  const source = sourceOf(mistake);
  const marked = source.split("\n").flatMap((line, index) => (line.includes("// expect:") ? [index + 1] : []));
  const findings = findingsIn(source, optionsOf(mistake));
  expect([...new Set(findings.map(({ line }) => line))], findings.map(({ message }) => message).join("\n")).toEqual(
    marked,
  );

  const after = fixed(mistake);
  if (mistake.script === undefined) expect(after).toBe(source);
  else
    expect(
      findingsIn(after, optionsOf(mistake)).map((left) => [left.message, ...left.fixes()]),
      after,
    ).toEqual([]);
});
