import { defineConfig } from "vitest/config";

// Each file starts a whole editor, so they take turns.
export default defineConfig({
  test: {
    include: ["test/editor/**/*.test.ts"],
    fileParallelism: false,
    testTimeout: 900_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 200 } },
  },
});
