import { Readable } from "node:stream";
import { main } from "../../server/cli/program";
import { DIST } from "../workspace/folder";

/** Runs a command line in this process. `run` uses the worker that the build left in dist/. */
export async function portwright(cwd, args, { stdin = "", isTTY = false, env = {} } = {}) {
  const chunks = { stdout: [], stderr: [] };
  const sink = (name) => ({ isTTY, write: (data) => chunks[name].push(Buffer.from(data)) });
  const exit = await main(typeof args === "string" ? args.split(" ").filter(Boolean) : args, {
    cwd,
    env,
    stdin: () => Readable.from([Buffer.from(stdin)]),
    stdout: sink("stdout"),
    stderr: sink("stderr"),
    dist: DIST,
  });
  const bytes = Buffer.concat(chunks.stdout);
  return { exit, bytes, stdout: bytes.toString(), stderr: Buffer.concat(chunks.stderr).toString() };
}

/** `check --format json`, with each finding also as `file:line rule`. */
export async function check(folder, args = "", options = {}) {
  const result = await portwright(folder.root, `check ${args} --format json`, options);
  if (!result.stdout) throw new Error(`exit ${result.exit}: ${result.stderr}`);
  const { diagnostics, files } = JSON.parse(result.stdout);
  const found = diagnostics.map(({ file, line, rule }) => `${file}:${line} ${rule}`);
  return {
    ...result,
    diagnostics,
    files,
    found,
    rules: diagnostics.map(({ rule }) => rule),
    checked: files.map(({ file }) => file),
  };
}
