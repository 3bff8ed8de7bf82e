import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { MISTAKES, scriptOf, sourceOf } from "./mistakes";

test.for(MISTAKES)("$name", (mistake) => {
  const source = sourceOf(mistake);
  const scenario = { path: "s.py", text: scriptOf(mistake) };
  const { outcome, diagnostics, stop } = simulate({ sources: [source], scenario, configuration: { python: "3.11" } });
  const marked = source.text.split("\n").flatMap((text, index) => {
    const rule = text.match(/\/\/ ([a-z-]+)$/)?.[1];
    return rule ? [{ file: "m.c", line: index + 1, rule }] : [];
  });
  expect(diagnostics, stop?.message).toMatchObject(marked);
  const [{ message, related }] = diagnostics;
  const told = [message, ...related.map((note) => note.message)];
  expect(told.slice(0, mistake.says.length)).toEqual(mistake.says.map((text) => expect.stringContaining(text)));
  expect(outcome).toBe(mistake.outcome ?? { crashes: "fault", raises: "exception" }[mistake.real] ?? "ok");
});
