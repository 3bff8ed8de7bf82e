import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/oracle/**/*.test.ts"],
    globalSetup: "test/oracle/setup.ts",
    isolate: false,
    maxWorkers: "100%",
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
