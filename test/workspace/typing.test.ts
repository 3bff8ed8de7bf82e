import fc from "fast-check";
import { expect, test } from "vitest";
import { example, folderWith } from "./folder";
import { edits, typeInto } from "./typing";

test.each([
  ["pair.c", 8, false],
  ["ring.c", 8, false],
  ["canvas.c", 8, false],
  ["canvas.c", 2, true],
])("after any edits to %s, the results equal fresh ones", (name, numRuns, withFixes) => {
  const { root, path } = folderWith({});
  let incremental = 0;
  const property = fc.property(edits, (changes) => {
    incremental += typeInto({ root, path: path(name), text: example(name) }, changes, { withFixes });
  });
  fc.assert(property, { seed: 1, numRuns });
  expect(incremental).toBeGreaterThan(numRuns / 2);
});
