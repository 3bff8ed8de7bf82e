import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { apiNames } from "../../runtime/api";
import { apiGrammar } from "../../syntaxes/api-grammar";
import { ROOT } from "../workspace/folder";

// The tool finds the grammars through package.json, as VS Code does.
test.each(["api.scopes", "hpy.scopes"])("%s is tokenised as its comments say", (name) => {
  const tool = join(ROOT, "node_modules/vscode-tmgrammar-test/dist/unit.js");
  const args = [tool, "-g", "test/syntaxes/c.tmLanguage.json", `test/syntaxes/${name}`];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });
  expect(stdout + stderr).toContain("run successfuly");
  expect(status).toBe(0);
});

test("every HPyDef macro and HPy slot in the table is coloured, by one pattern", () => {
  const patterns = apiGrammar().patterns.map(({ match }) => new RegExp(`^${match}$`));
  const names = apiNames("3.11", "hpy").filter((name) => /^(HPyDef_[A-Z_]+$|HPy_(tp|nb|sq|mp)_)/.test(name));
  expect(names.length).toBeGreaterThan(50);
  expect(names.filter((name) => patterns.filter((pattern) => pattern.test(name)).length !== 1)).toEqual([]);
});
