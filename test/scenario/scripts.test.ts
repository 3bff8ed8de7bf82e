import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { LANGUAGE_SCRIPTS } from "../simulation/recorded";

test.for(LANGUAGE_SCRIPTS)("$name prints what it does on CPython", ({ scenario, python, expected }) => {
  const { outcome, stop, diagnostics, stdout, stderr } = simulate({
    sources: [],
    scenario,
    configuration: { python },
  });
  expect.soft({ outcome, stop, diagnostics, stderr }).toEqual({ outcome: "ok", diagnostics: [], stderr: "" });
  expect(stdout).toBe(expected());
});
