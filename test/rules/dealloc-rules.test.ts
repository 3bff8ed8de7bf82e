import { describe, expect, test } from "vitest";
import { CORRECT, MISTAKES } from "./dealloc-cases";
import { fixedOnce, teardownFindings } from "./dealloc-harness";

describe.each(MISTAKES)("$rule: $name", ({ rule, source, words = "", has = "" }) => {
  test("gives one finding, which its fix removes", () => {
    expect(teardownFindings(source, rule).map((found) => [found.rule, found.message])).toEqual([
      [rule, expect.stringContaining(words)],
    ]);
    const fixed = fixedOnce(source, rule);
    expect(fixed).toContain(has);
    expect(teardownFindings(fixed, rule), fixed).toEqual([]);
  });
});

test.each(CORRECT)("silent: $name", ({ source }) => {
  expect(teardownFindings(source, "dealloc-runtime-call").map(({ message }) => message)).toEqual([]);
});
