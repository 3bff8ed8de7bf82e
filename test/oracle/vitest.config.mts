import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/oracle/**/*.test.ts"],
    globalSetup: "test/oracle/setup.ts",
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
