import { expect, test } from "vitest";
import { SCRIPTS, simulateScript } from "../objects/scripts";
import { realPython, realPythons, runReal } from "./real";

const NO_EXTENSION = { path: "none.c", text: "int unused;\n" };
const printedBy = (python, script) => runReal({ sources: [NO_EXTENSION], script, abi: "capi", python }).stdout;

test.for(SCRIPTS)("the recording of $name is what CPython 3.11 prints", ({ text, recorded }, { skip }) => {
  const python = realPython("3.11");
  if (!python) return skip("no Python 3.11 is set");
  expect(printedBy(python, text)).toBe(recorded);
});

// The free-threaded collector is another algorithm, with other counts.
const versions = realPythons().filter(({ version }) => !version.endsWith("t"));

test.for(versions.flatMap((python) => SCRIPTS.map((script) => ({ ...script, python }))))(
  "$name prints the same here and on CPython $python.version",
  ({ text, python }) => expect(simulateScript(text, python.version).stdout).toBe(printedBy(python, text)),
);
