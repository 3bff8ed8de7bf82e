import { describe, expect, test } from "vitest";
import { check, findingsIn } from "../harness";
import { MISTAKES } from "./mistakes";

const DEFECTS = { targets: [] };

describe.each(MISTAKES)("$name", ({ bad, good, rule, severity, fixed }) => {
  test("the mistake gives one finding", () => {
    const { findings, changed } = check(bad, { ...DEFECTS, withoutFixes: !fixed });
    expect(findings.map((finding) => [finding.rule, finding.severity])).toEqual([[rule, severity]]);
    expect(changed).toBe(fixed);
  });
  test("the correction gives none", () => expect(findingsIn(good, DEFECTS).map(({ message }) => message)).toEqual([]));
});
