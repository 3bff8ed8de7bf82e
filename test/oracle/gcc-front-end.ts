// What gcc makes of a C file, beside what the front end makes of it.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseUnit, tokenize } from "../../runtime/c";
import { SourceFile } from "../../runtime/report";

function gcc(args, input = "") {
  return spawnSync("gcc", args, { encoding: "utf8", input, maxBuffer: 1 << 28 });
}

export function readSource(path) {
  return { path, text: readFileSync(path, "utf8") };
}

/** Searches as gcc does: beside the includer for a quoted name, then the folders in order. */
export function searchFolders(folders) {
  return {
    find({ name, angled, from, next }) {
      const after = next ? folders.findIndex((folder) => from === join(folder, name)) + 1 : 0;
      const candidates = [...(angled || next ? [] : [dirname(from)]), ...folders.slice(after)];
      const path = candidates
        .map((folder) => resolve(folder, name))
        .find((each) => existsSync(each) && statSync(each).isFile());
      return path ? readSource(path) : undefined;
    },
  };
}

let compiler;

function describeCompiler() {
  const { stdout, stderr } = gcc(["-dM", "-E", "-v", "-xc", "-"]);
  const lines = [...stdout.matchAll(/^#define (\w+)(.*)$/gm)];
  const folders = /<\.\.\.> search starts here:\n(.*)\nEnd of search/s.exec(stderr)[1].split("\n");
  return {
    macros: new Map(lines.map(([, name, rest]) => [name, name + rest])),
    folders: folders.map((each) => each.trim()),
  };
}

/** Parses with the real system headers and gcc's predefined macros in place of the built-in headers. */
export function parseWithRealHeaders(path, folders, defines = []) {
  compiler ??= describeCompiler();
  const nothing = () => undefined;
  const builtins = {
    include: () => false,
    macro: (name) => compiler.macros.get(name),
    declaration: nothing,
    tagDefinition: nothing,
    copy() {
      return this;
    },
  };
  return parseUnit({
    source: readSource(path),
    builtins,
    defines,
    includes: searchFolders([...folders, ...compiler.folders]),
  });
}

function flags(folders, defines) {
  return [...folders.map((folder) => `-I${folder}`), ...defines.map((define) => `-D${define}`)];
}

/** Undefined if gcc cannot preprocess the file. */
export function gccTokens(path, folders, defines = []) {
  const { status, stdout } = gcc(["-E", "-P", ...flags(folders, defines), path]);
  if (status !== 0) return undefined;
  return tokenize(new SourceFile("gcc", stdout.replace(/^\s*#\s*pragma.*$/gm, ""))).map(({ text }) => text);
}

/** The names of the functions that the file itself defines; undefined if gcc cannot compile it. */
export function gccDefinitions(path, folders, defines = []) {
  const scratch = mkdtempSync(join(tmpdir(), "portwright-"));
  try {
    const listing = join(scratch, "listing");
    if (gcc(["-fsyntax-only", "-w", "-aux-info", listing, ...flags(folders, defines), path]).status !== 0)
      return undefined;
    const rows = readFileSync(listing, "utf8").matchAll(/^\/\* (.*):\d+:[NO]F \*\/.*?(\w+) \((?!\*)/gm);
    return [...rows].filter(([, file]) => file === path).map(([, , name]) => name);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** The first difference between two lists of tokens, with some context; undefined if there is none. */
export function firstDifference(ours, theirs) {
  const index = ours.findIndex((text, at) => text !== theirs[at]);
  if (index < 0 && ours.length === theirs.length) return undefined;
  const around = (tokens) => tokens.slice(Math.max(0, index - 8), index + 8).join(" ");
  return { ours: around(ours), gcc: around(theirs) };
}
