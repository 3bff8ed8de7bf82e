import { join } from "node:path";
import { expect, test } from "vitest";
import { coveragePage } from "../capi/coverage";

test("docs/api-coverage.md is current", async () => {
  await expect(coveragePage()).toMatchFileSnapshot(join(import.meta.dirname, "../../docs/api-coverage.md"));
});
