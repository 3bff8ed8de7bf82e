import { describe, expect, test } from "vitest";
import { isAvailable } from "../../../runtime/report";
import { commentsIn } from "../../../server/rewrite";
import { PAIRS } from "./all-pairs";
import { findingsOf, fixedForm, formOf } from "./pairs";

describe.each(PAIRS)("$rule: $name", (pair) => {
  const wrong = formOf(pair, "wrong");

  test("the mistake gives one finding", () => {
    expect(findingsOf(pair, wrong).map(({ rule, severity, message }) => ({ rule, severity, message }))).toEqual([
      { rule: pair.rule, severity: pair.severity ?? "error", message: expect.stringContaining(pair.says) },
    ]);
  });

  test("the correct form gives none", () => {
    expect(findingsOf(pair, formOf(pair, "right")).map(({ message }) => message)).toEqual([]);
  });

  test.runIf(pair.refused === undefined)("the fix removes it, and keeps the comments", () => {
    const fixed = fixedForm(pair);
    expect(findingsOf(pair, fixed).map(({ message }) => message)).toEqual([]);
    expect(commentsIn(fixed)).toEqual(commentsIn(wrong));
  });

  test.runIf(pair.refused !== undefined)("no fix is offered", () => {
    const reasons = findingsOf(pair, wrong)[0]
      .fixes()
      .map((fix) => (isAvailable(fix) ? "available" : fix.disabled));
    expect(reasons).not.toContain("available");
    expect(reasons.join("\n")).toEqual(pair.refused ? expect.stringContaining(pair.refused) : "");
  });
});
