import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { programsOf, run } from "./harness";

it.each(programsOf("machine"))("$name prints what it does when built with gcc", ({ source, recording }) => {
  const { stop, findings, stdout } = run(source);
  expect({ stop, findings }).toEqual({ stop: undefined, findings: [] });
  expect(stdout).toBe(readFileSync(recording, "utf8"));
});
