// Installs the libraries if they are missing, then builds. `npm start` and `npm test` run it on a fresh clone, and
// npm runs it for an install from git, where a global install leaves the devDependencies out.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

if (!Object.keys(devDependencies).every((name) => existsSync(join(root, "node_modules", name)))) {
  console.error("Installing the libraries that the build needs…");
  const install = "npm ci --global=false --prefix . --include=dev --ignore-scripts --no-audit --no-fund";
  execSync(install, { cwd: root, stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
