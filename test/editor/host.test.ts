import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { ROOT } from "../workspace/folder";
import { findEditor, newProfile } from "./editor";

test("the extension suite passes inside the editor", async () => {
  const suite = join(ROOT, "out/editor-suite.js");
  const entryPoints = [join(import.meta.dirname, "suite/index.ts")];
  await build({ entryPoints, outfile: suite, bundle: true, platform: "node", external: ["vscode", "mocha"] });
  const profile = newProfile();
  const failure = await (await findEditor()).runSuite(profile, suite).catch((error) => error);

  const report = join(profile.root, "report.json");
  if (!existsSync(report)) throw failure ?? new Error("the suite left no report");
  const { passed, failed } = JSON.parse(readFileSync(report, "utf8"));
  console.log(passed.map((title) => `✓ ${title}`).join("\n"));
  expect(failed).toEqual([]);
  expect(passed).not.toEqual([]);
  expect(failure).toBeUndefined();
});
