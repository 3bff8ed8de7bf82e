// Compiling the bundle, and then each function when it is first called, is a third of a short check. So the bytecode
// that a run ends with is kept in the user's cache folder for the next. The cache is never needed: any failure is ignored.
import * as fs from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { Script } from "node:vm";
import { isMainThread, threadId } from "node:worker_threads";

const MAX_ENTRIES = 16;
/** A server may be killed before it exits, so it saves once it has warmed up. */
const SAVE_AFTER_MS = 15_000;
/** The first runs in each folder add to an entry, since earlier ones may have called little of what this project needs. */
const TRAINING_RUNS = 3;
/** An entry ends with this many counts of such runs, one for each hash of a folder. */
const COUNTS = 251;
/** The build writes it on the bundle's last line. */
const BUILD_ID = /\/\/ build (\w+)\n$/;

/** Runs a bundle that is one function of the CommonJS variables. Each `purpose` has an entry of its own, as each calls other functions. */
export function runCached(bundle: string, purpose: string, saves: boolean = isMainThread): void {
  // The build leaves no character above ASCII, and this is the quickest decoding.
  const source = fs.readFileSync(bundle, "latin1");
  const build = BUILD_ID.exec(source.slice(-100))?.[1];
  const folder = build && cacheFolder();
  const entry = folder && join(folder, `${purpose}-${build}-${process.versions.v8}-${process.arch}.bytecode`);
  const saved = entry ? attempt(() => fs.readFileSync(entry)) : undefined;
  const script = new Script(source, { filename: bundle, cachedData: saved?.subarray(0, -COUNTS) });
  const counts = Buffer.alloc(COUNTS, script.cachedDataRejected === false ? saved?.subarray(-COUNTS) : 0);
  const place = Buffer.from(attempt(process.cwd) ?? "").reduce((hash, byte) => (hash * 31 + byte) % COUNTS, 0);
  const runs = counts[place] ?? 0;
  if (entry && saves && runs < TRAINING_RUNS) {
    const flags = cachedDataVersionTag();
    const save = (): void => {
      // The next start would refuse what was saved under other flags.
      if (cachedDataVersionTag() !== flags) return;
      counts[place] = runs + 1;
      attempt(() => write(entry, Buffer.concat([script.createCachedData(), counts])));
    };
    process.once("exit", save);
    setTimeout(save, SAVE_AFTER_MS).unref();
  }
  const module = { exports: {} };
  script.runInThisContext()(createRequire(bundle), module, module.exports, bundle, dirname(bundle));
}

function cacheFolder(): string | undefined {
  const { PORTWRIGHT_NO_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (PORTWRIGHT_NO_CACHE) return undefined;
  return attempt(() => join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), ".cache"), "portwright", "bytecode"));
}

/** In one step, since V8 trusts what it is given. The oldest entries make room. */
function write(entry: string, bytes: Buffer): void {
  const folder = dirname(entry);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const temporary = `${entry}.${process.pid}.${threadId}.tmp`;
  fs.writeFileSync(temporary, bytes, { flush: true });
  fs.renameSync(temporary, entry);
  const entries = fs.readdirSync(folder).map((name) => ({ name, time: fs.statSync(join(folder, name)).mtimeMs }));
  for (const { name } of entries.sort((a, b) => b.time - a.time).slice(MAX_ENTRIES)) fs.rmSync(join(folder, name));
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
