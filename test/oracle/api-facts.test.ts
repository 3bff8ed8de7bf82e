// The facts of every function that can be called on its own, against real interpreters.
import { expect, test } from "vitest";
import { disagreements } from "./api-probes/disagreements";
import { measure, worked } from "./api-probes/measure";
import { defaultPython, realPython } from "./real";

const RUNS = [
  { python: realPython("3.14") ?? defaultPython(), family: "capi", least: 800 },
  { python: defaultPython(), family: "hpy", least: 180 },
];

test.each(RUNS)("the facts of $family hold on Python $python.version", ({ python, family, least }) => {
  const measurements = measure(python, family);
  expect(measurements.filter(worked).length).toBeGreaterThan(least);
  expect(measurements.flatMap(disagreements)).toEqual([]);
});
