// The examples do on real CPython and HPy what their comments and the recordings say.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { portwright } from "../cli/command";
import { example, folderWith, ROOT } from "../workspace/folder";
import { runReal } from "./real";

const real = (module, abi, text = example(`${module}.c`)) =>
  runReal({ sources: [{ path: `${module}.c`, text }], script: example(`${module}.py`), abi, module });
const recorded = (name) => readFileSync(join(ROOT, "test/cli/recorded", `${name}.out`), "utf8");

async function fixed(name) {
  const folder = folderWith({ "m.c": example(name) });
  expect((await portwright(folder.root, "check --fix --unsafe-fixes")).stderr).toContain("Fixed 1 finding");
  return folder.read("m.c");
}

test.each([
  ["pair", "capi"],
  ["canvas", "hybrid"],
  ["ring", "universal"],
])("%s prints what is recorded", (name, abi) => {
  expect(real(name, abi)).toMatchObject({ status: 0, stdout: recorded(name) });
});

test("canvas behaves the same after its fix", async () => {
  expect(real("canvas", "hybrid", await fixed("canvas.c"))).toMatchObject({ status: 0, stdout: recorded("canvas") });
});

test("a truck's load overwrites its wheels until the fix", async () => {
  expect(real("vehicles", "universal").stdout).toBe("wheels: 9000\n");
  expect(real("vehicles", "universal", await fixed("vehicles.c"))).toMatchObject({ status: 0, stdout: "wheels: 6\n" });
});

test("shout crashes in HPy's debug mode", () => {
  expect(real("shout", "universal")).toMatchObject({ stage: "run", signal: "SIGSEGV" });
});
