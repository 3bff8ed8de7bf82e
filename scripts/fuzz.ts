// `npm run fuzz [-- SECONDS [SEED [FOLDER…]]]` edits the C files of the folders at random, and holds the front end, the
// rules and the fixes to test/workspace/typing.ts. It exits with 1 if any case fails, and leaves that text in out/fuzz.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { edits, typeInto } from "../test/workspace/typing";

/** A case that takes longer counts as a hang. */
const CASE_LIMIT_MS = 60_000;
const OUTPUT = "out/fuzz";

const [seconds = 60, firstSeed = Date.now() % 1e9] = process.argv.slice(2, 4).map(Number);
const folders = process.argv.length > 4 ? process.argv.slice(4) : ["examples", "test"];
const fixtures = folders.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(c|hpy)$/.test(name))
    .sort()
    .map((name) => join(folder, name)),
);
if (!Number.isFinite(seconds) || !Number.isInteger(firstSeed) || fixtures.length === 0) {
  console.error("Give a number of seconds, then a whole seed, then folders that hold C files.");
  process.exit(2);
}

const root = realpathSync(mkdtempSync(join(tmpdir(), "portwright-fuzz-")));
const end = Date.now() + seconds * 1000;
let [seed, failures] = [firstSeed, 0];
do {
  const [[fixture, changes] = ["", []]] = fc.sample(fc.tuple(fc.noBias(fc.constantFrom(...fixtures)), edits), {
    seed,
    numRuns: 1,
    unbiased: true,
  });
  const file = { root, path: join(root, basename(fixture)), text: readFileSync(fixture, "utf8") };
  let last = file.text;
  const recorded = changes.map((change) => (text: string) => {
    last = change(text);
    return last;
  });
  try {
    runInNewContext(
      "run()",
      { run: () => typeInto(file, recorded, { withFixes: seed % 4 === 0 }) },
      { timeout: CASE_LIMIT_MS },
    );
  } catch (error) {
    failures++;
    const saved = join(OUTPUT, `${seed}-${basename(fixture)}`);
    mkdirSync(OUTPUT, { recursive: true });
    writeFileSync(saved, last);
    console.error(`Seed ${seed}, on ${fixture}, saved as ${saved}:\n${String(error).slice(0, 2000)}\n`);
  }
  seed++;
} while (Date.now() < end);
rmSync(root, { recursive: true, force: true });
console.log(`${seed - firstSeed} cases from seed ${firstSeed}, on ${fixtures.length} files: ${failures} failed.`);
process.exitCode = failures > 0 ? 1 : 0;
