import { expect, test } from "vitest";
import { exploreModule } from "./generated";
import { PAIRS } from "./pairs";

test.for(PAIRS)("$rule is found with $name, and only in the wrong form", ({ rule, bad, good }) => {
  expect(
    exploreModule(bad, { until: (finding) => finding.rule === rule }).diagnostics.map((finding) => finding.rule),
  ).toContain(rule);
  const { outcome, diagnostics, skipped } = exploreModule(good);
  expect({ outcome, diagnostics, skipped }).toEqual({ outcome: "ok", diagnostics: [] });
});
