// `npm start`: packages the extension, then opens examples/ in VS Code with it, or shows them in the terminal.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const vsix = join(root, `${name}-${version}.vsix`);
const onWindows = process.platform === "win32";

const EDITORS = ["code", "code-insiders", "codium"];

/** Each command with the exit code that it must give: the examples have mistakes on purpose. */
const TOUR = [
  ["Porting problems", ["check", "examples"], 1],
  ["A clean run", ["run", "examples/ring.c", "--scenario", "examples/ring.py"], 0],
  ["A fault, caught as it happens", ["run", "examples/shout.c", "--scenario", "examples/shout.py"], 1],
  ["A snippet, and the life of its objects", ["run", "examples/counter.hpy"], 0],
];

function run(command, args, stdio = "inherit") {
  // On Windows, npm and the editors are batch files, which only a shell can start.
  if (!onWindows || command === process.execPath) return spawnSync(command, args, { cwd: root, stdio });
  const line = [command, ...args].map((word) => (/^[\w-]+$/.test(word) ? word : `"${word}"`)).join(" ");
  return spawnSync(line, { cwd: root, stdio, shell: true });
}

function findEditor() {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const paths = EDITORS.flatMap((editor) =>
    folders.map((folder) => join(folder, onWindows ? `${editor}.cmd` : editor)),
  );
  return paths.find(existsSync);
}

function openInEditor() {
  const editor = findEditor();
  if (!editor) return false;
  const examples = join(root, "examples");
  const args = ["--new-window", `--extensionDevelopmentPath=${root}`, examples, join(examples, "canvas.c")];
  if (run(editor, args).status !== 0) return false;
  console.log("Opened examples/ in a window that has Portwright loaded. Its README.md says what to try.");
  return true;
}

function showInTerminal() {
  console.log("No VS Code could be started from the PATH, so here are the examples in the terminal.");
  for (const [title, args, expected] of TOUR) {
    console.log(`\n=== ${title}\n$ portwright ${args.join(" ")}\n`);
    const { status } = run(process.execPath, ["dist/cli.js", ...args], ["ignore", 1, 1]);
    if (status !== expected) throw new Error(`portwright ${args.join(" ")} exited with ${status}, not ${expected}`);
  }
}

console.log("Packaging the extension…");
const packaged = run("npm", ["run", "package"], "pipe");
if (packaged.status !== 0) {
  console.error(`${packaged.stdout ?? ""}${packaged.stderr ?? packaged.error}`);
  process.exit(1);
}
if (!openInEditor()) showInTerminal();
console.log(
  `\nTo install the extension:\n  code --install-extension "${vsix}"\nor choose "Extensions: Install from VSIX…" in VS Code.`,
);
