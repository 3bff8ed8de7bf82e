import { defineConfig } from "vitest/config";

// The editor and oracle suites need real software, and have commands of their own.
export default defineConfig({
  test: { include: ["test/**/*.test.ts"], exclude: ["test/editor/**", "test/oracle/**"], testTimeout: 60_000 },
});
