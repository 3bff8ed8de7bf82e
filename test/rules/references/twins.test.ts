import { describe, expect, test } from "vitest";
import { check, findingsIn } from "../harness";
import { REFERENCE_CASES } from "./all";

const DEFECTS = { targets: [] };

describe.each(REFERENCE_CASES)("$name", ({ bad, good }) => {
  test("the mistake gives one finding, and a fix", () => {
    const { findings, changed } = check(bad, DEFECTS);
    expect(findings).toHaveLength(1);
    expect(changed).toBe(!bad.includes("// refused:"));
  });
  test("the correct twin gives none", () =>
    expect(findingsIn(good, DEFECTS).map(({ message }) => message)).toEqual([]));
});
