import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, it } from "vitest";
import { outputWithGcc } from "./c-compiler";

const LOOP = join(import.meta.dirname, "c-hash-loop.c");

// Bundled and in a process of its own, as the product runs. Both sides count processor time, not the clock's.
const DRIVER = `
  import { readFileSync } from "node:fs";
  import { run } from "../machine/harness";
  const source = readFileSync(process.argv[2], "utf8");
  const start = process.cpuUsage();
  const { stdout } = run(source);
  console.log(stdout.split(" ")[0], process.cpuUsage(start).user);`;

it("gives gcc's hash of 20 MB, and prints how much longer it took", () => {
  const [expected, native] = outputWithGcc(readFileSync(LOOP, "utf8")).split(" ");
  const stdin = { contents: DRIVER, resolveDir: import.meta.dirname };
  const input = buildSync({ stdin, bundle: true, platform: "node", format: "esm", write: false }).outputFiles[0].text;
  const [actual, simulated] = execFileSync(process.execPath, ["--input-type=module", "-", LOOP], {
    input,
    encoding: "utf8",
  }).split(" ");
  const ratio = Number(simulated) / Number(native);
  console.log(`The machine takes ${ratio.toFixed(0)} times as long as gcc -O0.`);
  expect(actual).toBe(expected);
});
