import { expect, test } from "vitest";
import { applyEdits } from "../../server/workspace";
import { Suppressions } from "../../server/workspace/suppression";
import { check, portwright } from "../cli/command";
import { folderWith } from "./folder";
import { POOLED } from "./sources";

const at = (line, column = 1) => ({ file: "m.c", line, column, endLine: line, endColumn: column, rule: "leak" });

function silenced(text) {
  const suppressions = new Suppressions("m.c", text);
  return text.split("\n").flatMap((_, index) => (suppressions.silences(at(index + 1)) ? [index + 1] : []));
}

test.each([
  ["f(); // portwright: ignore[leak] on purpose\ng();", [1]],
  ["// portwright: ignore[leak]\nf();\ng();", [2]],
  ["/* portwright: ignore[deadlock, leak] */\r\nf();", [2]],
  ["// portwright: ignore[leak] a long\n// reason\nf();", [3]],
  ["/* portwright: ignore[leak] */ f();\ng();", [1]],
  ["// portwright: ignore[deadlock]\nf();", []],
  ['puts("// portwright: ignore[leak]");\nf();', []],
])("%j silences lines %j", (text, lines) => {
  expect(silenced(text)).toEqual(lines);
});

test.each([
  ["\tf();\r\n", at(1), "\t// portwright: ignore[leak]\r\n\tf();\r\n"],
  ["f(); // portwright: ignore[deadlock] why", at(1), "f(); // portwright: ignore[deadlock, leak] why"],
  ["#define F \\\n  f()", at(2, 3), "#define F \\\n  /* portwright: ignore[leak] */ f()"],
  ["/* a\n */ f();", at(2, 5), "/* a\n */ /* portwright: ignore[leak] */ f();"],
])("ignoring a finding in %j", (text, finding, expected) => {
  const edited = applyEdits([new Suppressions("m.c", text).editFor(finding)], () => text).get("m.c");
  expect(edited).toBe(expected);
  expect(silenced(edited)).toEqual([edited.split("\n").findIndex((line) => line.includes("f()")) + 1]);
});

test("a silenced finding is neither reported nor fixed", async () => {
  const text = POOLED.replace(
    "    PyMem_Free",
    "    // portwright: ignore[destroy-runtime-call] CPython only\n    PyMem_Free",
  );
  const folder = folderWith({ "m.c": text });
  expect((await portwright(folder.root, "check --fix")).exit).toBe(0);
  expect(folder.read("m.c")).toBe(text);
});

test("a misspelt or missing rule is pointed out", async () => {
  const { stderr } = await check(
    folderWith({ "m.c": `// portwright: ignore[leek]\n// portwright: ignore\n${POOLED}` }),
  );
  expect(stderr).toContain("m.c:1: unknown rule `leek`; did you mean `leak`?");
  expect(stderr).toContain("m.c:2: this comment silences nothing");
});

test("a contract that names no parameter is pointed out", async () => {
  const folder = folderWith({
    "m.c": "#include <Python.h>\n// portwright: steals[itme]\nvoid keep(PyObject *item);\n",
  });
  expect((await check(folder)).stderr).toContain(
    "warning: m.c:2: this contract is not used: `itme` is not a parameter of `keep`",
  );
});
