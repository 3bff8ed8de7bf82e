import { defineConfig } from "vitest/config";

// The editor and oracle suites need real software, and have commands of their own.
export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/editor/**", "test/oracle/**"],
    // Loading the runtime anew for each file would take a third of the time.
    isolate: false,
    maxWorkers: "100%",
    // These only end a hang, so they are far above what a slow and busy machine needs.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
