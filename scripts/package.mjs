// Makes the .vsix. It holds what the npm package does, less the library, which the editor never loads. vsce has no way to
// leave out part of `files`, so the rest is copied to a folder of its own.
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX, listFiles, PackageManager } from "@vscode/vsce";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const stage = join(root, "out/vsix");
const LIBRARY = /^dist\/(library\.js$|types\/)/;

const { scripts, devDependencies, exports, ...manifest } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
rmSync(stage, { recursive: true, force: true });
mkdirSync(stage, { recursive: true });
for (const file of await listFiles({ cwd: root, packageManager: PackageManager.None }))
  if (!LIBRARY.test(file)) cpSync(join(root, file), join(stage, file));
writeFileSync(join(stage, "package.json"), JSON.stringify(manifest, null, 2));
// The editor shows the README by itself, where its pictures and its links to the manual would be dead.
const readme = readFileSync(join(root, "README.md"), "utf8")
  .replace(/^## Manual$.*^(?=MIT)/ms, "")
  .replace(/^```sh\nnpm start.*?(?=^## )/ms, "")
  .replace(/^!\[.*\n\n/gm, "")
  .replace(/\[([^\]]*)\]\(docs\/[^)]*\)/g, "$1");
writeFileSync(join(stage, "README.md"), readme);
await createVSIX({
  cwd: stage,
  packagePath: join(root, `${manifest.name}-${manifest.version}.vsix`),
  dependencies: false,
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
