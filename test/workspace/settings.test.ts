import { describe, expect, test } from "vitest";
import manifest from "../../package.json";
import { HPY_ABIS, PYTHON_VERSIONS } from "../../runtime/api";
import { TARGETS } from "../../runtime/report";
import { commandLineOptions, SETTING_KEYS, Workspace } from "../../server/workspace";
import { oldestAllowed } from "../../server/workspace/settings-files";
import { check, portwright } from "../cli/command";
import { folderWith } from "./folder";
import { CELL, POOLED } from "./sources";

function settingsOf(files, overrides = {}, name = "m.c") {
  const folder = folderWith({ [name]: "", ...files });
  return new Workspace(commandLineOptions([folder.root], folder.root, overrides)).contextOf(folder.path(name)).settings;
}

test.each([
  [">=3.10", "3.10"],
  [">=3.7", "3.9"],
  [">3.9", "3.9"],
  [">=3.12.4,<4", "3.12"],
  ["~=3.13", "3.13"],
  ["==3.14.*", "3.14"],
  [">=3.8, !=3.9.*, !=3.10.*", "3.11"],
  [">=3.10.*", "3.10"],
  ["<3.8", undefined],
  ["latest", undefined],
])("requires-python %s means %s", (requirement, python) => {
  expect(oldestAllowed(requirement)).toBe(python);
});

describe("precedence", () => {
  const pyproject = '[project]\nrequires-python = ">=3.10"\n';

  test("the default, requires-python, the settings file, then the flags", () => {
    const table = `${pyproject}[tool.portwright]\npython = "3.12"\n`;
    expect(settingsOf({}).python).toBe("3.11");
    expect(settingsOf({ "pyproject.toml": pyproject }).python).toBe("3.10");
    expect(settingsOf({ "pyproject.toml": table }).python).toBe("3.12");
    expect(settingsOf({ "pyproject.toml": table, "portwright.toml": 'python = "3.13"' }).python).toBe("3.13");
    expect(settingsOf({ "pyproject.toml": table }, { python: "3.14" }).python).toBe("3.14");
  });

  test("the nearest file wins, and requires-python still comes from above it", () => {
    const files = {
      "pyproject.toml": `${pyproject}[tool.portwright]\nabi = "hybrid"`,
      "sub/portwright.toml": "target = 'none'",
    };
    expect(settingsOf(files, {}, "sub/m.c")).toMatchObject({ python: "3.10", abi: undefined, targets: [] });
  });

  test("the free-threaded target takes 3.14t unless a t version is named", () => {
    expect(settingsOf({}, { target: ["free-threaded"], python: "3.12" }).python).toBe("3.14t");
    expect(settingsOf({}, { target: ["free-threaded"], python: "3.13t" }).python).toBe("3.13t");
  });

  test("macros add up, and a later one replaces its namesake", () => {
    expect(settingsOf({ "portwright.toml": 'define = ["A=1", "B"]' }, { define: ["A=2"] }).define).toEqual([
      "A=2",
      "B",
    ]);
  });

  test("--select overrides a file that ignores the rule", async () => {
    const folder = folderWith({ "a.c": CELL, "b.c": POOLED, "portwright.toml": 'ignore = ["dealloc-decref"]' });
    expect((await check(folder)).rules).toEqual(["destroy-runtime-call"]);
    expect((await check(folder, "--select dealloc-decref")).rules).toEqual(["dealloc-decref"]);
  });
});

test("a settings file is read as Windows saves it", () => {
  const saved = Buffer.from('\ufeff[tool.portwright]\r\npython = "3.13"\r\n', "utf16le");
  expect(settingsOf({ "pyproject.toml": saved }).python).toBe("3.13");
});

test.each([
  ['\ntagret = ["hpy"]', "portwright.toml:2: unknown setting `tagret`; did you mean `target`?"],
  ['compile_commands = "x"', "did you mean `compile-commands`?"],
  ['ignore = ["dealloc_decref"]', "`ignore`: unknown rule `dealloc_decref`; did you mean `dealloc-decref`?"],
  ['python =\u00a0"3.12"', "the line has a non-breaking space"],
  ["python = 3.10", "put the version in quotes"],
  ['python = "3.8"', "unknown Python version `3.8`; choose from 3.9"],
  ["include = [1]", "must be a list of strings"],
  ['target = ["none", "hpy"]', "cannot go with another target"],
  ['\n\nselect = "leak', "portwright.toml:3: cannot be read: it is not valid TOML"],
  ['compile-commands = "gone.json"', "gone.json: cannot be read: there is no such file"],
])("%j stops the check before anything is fixed", async (toml, message) => {
  const folder = folderWith({ "m.c": POOLED, "portwright.toml": toml });
  const { exit, stderr } = await portwright(folder.root, "check --fix");
  expect(stderr).toContain(message);
  expect([exit, folder.read("m.c")]).toEqual([2, POOLED]);
});

test.each([
  ["[tool.other\n", "not valid TOML"],
  ["[tool.portright]\n", "did you mean `tool.portwright`?"],
])("a pyproject.toml of %j gets a warning, and the check goes on", async (toml, message) => {
  const { exit, stderr } = await check(folderWith({ "m.c": POOLED, "pyproject.toml": toml }));
  expect(stderr).toMatch(/^warning: pyproject.toml/);
  expect(stderr).toContain(message);
  expect(exit).toBe(1);
});

test("the manifest offers every setting, with the values that are accepted", () => {
  const { properties } = manifest.contributes.configuration;
  const keys = Object.keys(properties).map((name) =>
    name.split(".")[1].replace(/[A-Z]/g, (c) => `-${c.toLowerCase()}`),
  );
  expect(keys).toEqual(expect.arrayContaining(SETTING_KEYS));
  expect(properties["portwright.python"].enum).toEqual(["", ...PYTHON_VERSIONS]);
  expect(properties["portwright.abi"].enum).toEqual(["", ...HPY_ABIS]);
  expect(properties["portwright.target"].items.enum).toEqual([...TARGETS, "none"]);
});
