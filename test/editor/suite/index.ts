// Runs inside the editor's extension host.
import { writeFileSync } from "node:fs";
import Mocha from "mocha";
import { inWorkspace, TESTS } from "./extension";

export async function run(): Promise<void> {
  const mocha = new Mocha({ timeout: 300_000 });
  for (const [title, body] of Object.entries(TESTS)) mocha.suite.addTest(new Mocha.Test(title, body));
  const passed = [];
  const failed = [];
  await new Promise((resolve) => {
    mocha
      .run(resolve)
      .on("pass", ({ title }) => passed.push(title))
      .on("fail", ({ title }, error) => failed.push(`${title}: ${error.stack}`));
  });
  writeFileSync(inWorkspace("../report.json").fsPath, JSON.stringify({ passed, failed }));
  if (failed.length > 0) throw new Error(`${failed.length} failed`);
}
