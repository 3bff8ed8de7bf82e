// Builds dist/. With names as arguments (`cli`, `simulator`, `extension`, `library`, `types`, `assets`), builds only those.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";

const root = dirname(dirname(fileURLToPath(import.meta.url)));

async function bundle(entry, options = {}) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    write: false,
    platform: "node",
    format: "cjs",
    target: "node20",
    external: ["vscode"],
    mainFields: ["module", "main"],
    logLevel: "error",
    ...options,
  });
  return outputFiles[0].text;
}

/**
 * As server/workspace/code-cache.ts wants a bundle: small, since each start reads it all; in ASCII, which halves its size
 * in memory; as one function, so that it need not be copied into one; and with an id. Names stay, for stack traces.
 */
async function cacheable(entry) {
  const code = await bundle(entry, { minifyWhitespace: true, minifySyntax: true });
  const ascii = code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const id = createHash("sha256").update(ascii).digest("hex").slice(0, 16);
  return `(function (require, module, exports, __filename, __dirname) {${ascii}})\n// build ${id}\n`;
}

/** The rule pages and the grammar come from the same tables as the checker, so they cannot fall behind it. */
async function assets() {
  const code = await bundle("scripts/build-assets.ts", { format: "esm" });
  return (await import(`data:text/javascript;base64,${Buffer.from(code).toString("base64")}`)).assets();
}

/** The compiler writes the library's declarations itself, into dist/types. */
async function declarations() {
  const compiler = join(root, "node_modules/typescript/bin/tsc");
  await promisify(execFile)(process.execPath, [compiler, "--project", "tsconfig.library.json", "--noCheck"], {
    cwd: root,
  });
  return {};
}

const PARTS = {
  cli: async () => ({
    "command.js": await cacheable("server/cli/command.ts"),
    "cli.js": await bundle("server/cli/main.ts"),
  }),
  simulator: async () => ({
    "simulation.js": await cacheable("server/workspace/simulation-worker.ts"),
    "simulator.js": await bundle("server/workspace/simulation-main.ts"),
  }),
  extension: async () => ({
    "extension.js": await bundle("client/extension.ts"),
    "results.js": await bundle("client/results/browser/main.ts", {
      platform: "browser",
      format: "iife",
      target: "es2023",
    }),
  }),
  library: async () => ({ "library.js": await bundle("server/library.ts") }),
  types: declarations,
  assets,
};

/** A server or a test that is running sees the old file or the new one, never half of either. */
function writeAtomically(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(temporary, path);
}

const chosen = process.argv.slice(2).filter((name) => Object.hasOwn(PARTS, name));
await Promise.all(
  (chosen.length > 0 ? chosen : Object.keys(PARTS)).map(async (name) => {
    try {
      for (const [file, text] of Object.entries(await PARTS[name]())) writeAtomically(join(root, "dist", file), text);
    } catch (error) {
      // esbuild has already printed its own errors.
      console.error(`The part "${name}" was not built${error.errors ? "." : `: ${error.message}`}`);
      process.exitCode = 1;
    }
  }),
);
