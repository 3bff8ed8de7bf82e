import { describe, expect, test } from "vitest";
import { RULES } from "../../server/rules";
import { caseFile, casesEndingIn, optionsFor } from "./cases";
import { check, findingsIn } from "./harness";

describe.each(casesEndingIn(".bad.c"))("%s", (name) => {
  test("the mistake gives one finding", () =>
    expect(check(caseFile(`${name}.bad.c`), optionsFor(name)).findings).toHaveLength(1));
  test("the correct file gives none", () =>
    expect(check(caseFile(`${name}.good.c`), optionsFor(name)).findings).toEqual([]));
});

test.each(casesEndingIn(".hpy"))("%s", (name) => {
  const text = caseFile(`${name}.hpy`);
  expect(check(text, { snippet: true }).findings).toHaveLength(text.includes("// expect:") ? 1 : 0);
});

describe.each(RULES)("the page of $id", ({ id, wrong, right }) => {
  test("its wrong example draws it", () =>
    expect(findingsIn(wrong, { snippet: true, ...optionsFor(id) }).map(({ rule }) => rule)).toEqual([id]));
  test("its right example is clean", () => expect(findingsIn(right, { snippet: true, ...optionsFor(id) })).toEqual([]));
});
