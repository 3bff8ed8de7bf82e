// A generated scenario is plain Python: on the real build it runs to its end, and prints what the simulator prints.
import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";
import { requestFor } from "../explore/generated";
import { PAIRS } from "../explore/pairs";
import { HEADER_MODULE, HEADER_OUTPUT, HEADER_SCRIPT } from "../faults/biased-counts";
import { EXTENSION_SCENARIOS } from "../simulation/recorded";
import { abisOf, realPython, runReal } from "./real";

const MODULES = [
  ...EXTENSION_SCENARIOS.filter(({ name }) => /^(capi_byte_vector|hpy_fraction)$/.test(name)).map(
    ({ name, sources }) => ({ name, text: sources[0].text }),
  ),
  ...PAIRS.filter(({ name }) =>
    /three different|keyword-only|right keys|subclass|only a function|two threads|its attributes/.test(name),
  ).map(({ name, good }) => ({ name, text: good })),
];

test.for(MODULES)("$name", ({ text }) => {
  const request = requestFor(text);
  const [abi] = abisOf(text);
  const real = runReal({ sources: request.sources, script: request.scenario.text, abi });
  expect(real).toMatchObject({ stage: "run", status: 0, stderr: "" });
  expect(real.stdout).toContain(" -> ");
  expect(simulate(request)).toMatchObject({ outcome: "ok", stdout: real.stdout });
});

const freeThreaded = realPython("3.14t");

test.skipIf(!freeThreaded)("the recording of biased counts is what 3.14t prints", () => {
  const sources = [{ path: "m.c", text: HEADER_MODULE }];
  expect(runReal({ sources, script: HEADER_SCRIPT, abi: "capi", python: freeThreaded }).stdout).toBe(HEADER_OUTPUT);
});
