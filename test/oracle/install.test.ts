import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { ROOT } from "../workspace/folder";
import { execute, outputOf, withScratch } from "./real";

const SOURCES = {
  "npm pack": (folder) => {
    outputOf("npm", ["pack", ROOT, "--ignore-scripts", "--pack-destination", folder]);
    return join(folder, readdirSync(folder)[0]);
  },
  // This is the last commit, not the working tree.
  "a git URL": () => `git+${pathToFileURL(ROOT)}`,
};

it.each(Object.entries(SOURCES))("installed outside the checkout from %s, checks and simulates", (_, sourceIn) => {
  withScratch((cwd) => {
    const source = sourceIn(cwd);
    writeFileSync(join(cwd, "package.json"), "{}");
    expect(execute("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", source], { cwd })).toMatchObject({
      status: 0,
    });
    cpSync(join(ROOT, "examples"), join(cwd, "examples"), { recursive: true });
    const portwright = (...args) => execute(join(cwd, "node_modules/.bin/portwright"), args, { cwd });

    const checked = portwright("check", "examples", "--format", "json", "--jobs", "2");
    expect(JSON.parse(checked.stdout).diagnostics.map(({ rule }) => rule)).toContain("destroy-runtime-call");
    const ran = portwright("run", "examples/ring.c", "--scenario", "examples/ring.py", "--format", "json");
    expect(JSON.parse(ran.stdout).stdout).toBe(readFileSync(join(ROOT, "test/cli/recorded/ring.out"), "utf8"));
  });
});
