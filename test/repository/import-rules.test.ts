import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const ROOT = resolve(import.meta.dirname, "../..");

test("the import rules catch each kind of planted violation, and allow the rest", () => {
  const folder = mkdtempSync(join(tmpdir(), "portwright-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const files = {
    "runtime/report/index.ts": "export type Span = number;",
    "runtime/api/index.ts": 'import type { Span } from "../report";\nexport type Fact = Span;',
    "runtime/c/upward.ts": 'import type { Fact } from "../api";\nexport type Token = Fact;',
    "runtime/c/disk.ts": 'export * from "node:path";',
    "server/cli/disk.ts": 'export * from "node:fs";',
    "server/rules/editor.ts": 'export * from "vscode";',
    "server/stray/index.ts": 'export * from "../../runtime/report";',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const cruiser = join(ROOT, "node_modules/dependency-cruiser/bin/dependency-cruise.mjs");
  const options = ["--config", join(ROOT, ".dependency-cruiser.cjs"), "--output-type", "json"];
  const { stdout } = spawnSync(process.execPath, [cruiser, ...options, "runtime", "server"], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(
    JSON.parse(stdout)
      .summary.violations.map(({ rule, from }) => `${from}: ${rule.name}`)
      .sort(),
  ).toEqual([
    "runtime/c/disk.ts: no-node-in-the-core",
    "runtime/c/upward.ts: room-runtime-c",
    "server/cli/disk.ts: only-the-workspace-touches-the-disk",
    "server/rules/editor.ts: only-the-adapters-speak-lsp",
    "server/stray/index.ts: unlisted-room",
  ]);
});
