import { expect, test } from "vitest";
import { EXTENSION_SCENARIOS, LANGUAGE_SCRIPTS } from "../simulation/recorded";
import { type Abi, realPython, runReal } from "./real";

const NO_EXTENSION = { path: "none.c", text: "int unused;\n" };

function abiOf(text: string): Abi {
  if (!text.includes("hpy.h")) return "capi";
  return /Python\.h|\bPyObject\b|legacy_|LEGACY/.test(text) ? "hybrid" : "universal";
}

test.for([...EXTENSION_SCENARIOS, ...LANGUAGE_SCRIPTS])(
  "the recording of $name is what CPython prints",
  ({ sources: [source = NO_EXTENSION], scenario, python: version, expected }, { skip }) => {
    const python = realPython(version);
    const abi = abiOf(source.text);
    if (!python || (abi !== "capi" && !python.hpy)) return skip(`no Python ${version} is set for the ${abi} ABI`);
    const { status, stdout, stderr } = runReal({ sources: [source], script: scenario.text, abi, python });
    expect(status, stderr).toBe(0);
    expect(stdout).toBe(expected());
  },
);
