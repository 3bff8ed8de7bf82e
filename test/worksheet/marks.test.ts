import { expect, test } from "vitest";
import { afterEdit, afterRun, type Mark } from "../../client/worksheet/marks";

const mark = (line, text, kind: Mark["kind"] = "value"): Mark => ({ line, text, kind, detail: "" });
const MARKS = [mark(0, "a"), mark(1, "b"), mark(2, "c")];
const places = (marks) => marks.map(({ text, line, isStale }) => `${text}${line}${isStale ? "?" : ""}`).join(" ");

test.each([
  ["typing in a line", [1, 3, 1, 3], "x", "a0 c2"],
  ["Enter at its end", [1, 5, 1, 5], "\n  ", "a0 b1 c3"],
  ["Enter at its start", [1, 0, 1, 0], "\n", "a0 b2 c3"],
  ["deleting it whole", [1, 0, 2, 0], "", "a0 c1"],
  ["joining it to the one above", [0, 5, 1, 0], "", "c1"],
])("marks follow their lines after %s", (_, [line, character, endLine, endCharacter], text, expected) => {
  const range = { start: { line, character }, end: { line: endLine, character: endCharacter } };
  expect(places(afterEdit(MARKS, { range, text }))).toBe(expected);
});

test("the values below a half-typed line stay, dimmed; those below a fault go", () => {
  const stoppedBy = (kind) => afterRun(MARKS, { version: 2, lines: [mark(0, "A"), mark(1, "B", kind)], stoppedAt: 1 });
  expect(places(stoppedBy("note"))).toBe("A0 B1 c2?");
  expect(places(stoppedBy("error"))).toBe("A0 B1");
});
