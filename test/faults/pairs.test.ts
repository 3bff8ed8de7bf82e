// Each fixture is a module whose fault shows when its script runs, and the same module corrected. Model-labelled.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { simulate } from "../../runtime/simulation";

const read = (path) => ({ path, text: readFileSync(join(import.meta.dirname, "../fixtures/faults", path), "utf8") });

const FAULTS = read("index.tsv")
  .text.trim()
  .split("\n")
  .slice(1)
  .map((row) => row.split("\t"));

function run(name, suffix, runtime, seed = 0) {
  const sources = [read(`${name}${suffix}`)];
  return simulate({ sources, scenario: read(`${name}.py`), configuration: { python: "3.11" }, runtime, seed });
}

test.for(FAULTS)("%s, on %s, shows %s until it is corrected", ([name, runtime, rule]) => {
  const lines = read(`${name}.c`).text.split("\n");
  const found = run(name, ".c", runtime).diagnostics.filter((finding) => finding.rule === rule);
  expect(found.map(({ line }) => lines[line - 1]).join("\n")).toContain(`// expect: ${rule}`);

  const { outcome, diagnostics } = run(name, ".good.c", runtime);
  expect({ outcome, defects: diagnostics.filter(({ severity }) => severity !== "info") }).toEqual({
    outcome: "ok",
    defects: [],
  });
});

test("a seed replays a run byte for byte", () => {
  const json = () => JSON.stringify(run("block_free_list", ".c", "moving-gc", 3));
  expect(json()).toBe(json());
});

test.for(["block_free_list", "current_pen"])("%s passes on cpython, where its fault cannot happen", (name) => {
  expect(run(name, ".c", "cpython")).toMatchObject({ outcome: "ok", diagnostics: [] });
});
