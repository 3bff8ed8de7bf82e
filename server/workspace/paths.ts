import { homedir, tmpdir } from "node:os";
import { dirname, extname, isAbsolute, relative, sep } from "node:path";
import { compareNames } from "../../runtime/report";

export const STANDARD_INPUT = "<stdin>";

export const NOT_C = "it is not a C file; Portwright reads .c, .h and .hpy files, and what they include";

export type FileKind = "source" | "header" | "snippet" | "c++";

const KINDS: ReadonlyMap<string, FileKind> = new Map([
  [".c", "source"],
  [".h", "header"],
  [".inc", "header"],
  [".inl", "header"],
  [".hpy", "snippet"],
  ...[".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".mm"].map((extension) => [extension, "c++"] as const),
]);

/** Files on disk go by their absolute path. Any other name is text with no file: standard input, an unsaved buffer. */
export function isOnDisk(path: string): boolean {
  return isAbsolute(path);
}

export function kindOf(path: string): FileKind | undefined {
  return isOnDisk(path) ? KINDS.get(extname(path).toLowerCase()) : "snippet";
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

/** The folder, then each one above it. */
export function* ancestors(folder: string): Generator<string> {
  for (let current = folder; ; current = dirname(current)) {
    yield current;
    if (dirname(current) === current) return;
  }
}

/** A folder that holds unrelated things, and so is no project. */
export function isCatchAll(folder: string): boolean {
  return dirname(folder) === folder || isInside(folder, homedir()) || folder === tmpdir();
}

export function slashed(path: string): string {
  return path.split(sep).join("/");
}

/** Nearest to `from` first: by the folders to climb, then by those to descend. */
export function nearestFirst(from: string, paths: Iterable<string>): string[] {
  return [...paths]
    .map((path) => ({ path, distance: distanceBetween(from, path) }))
    .sort((a, b) => a.distance - b.distance || compareNames(a.path, b.path))
    .map(({ path }) => path);
}

export function distanceBetween(from: string, to: string): number {
  const steps = relative(dirname(from), dirname(to)).split(sep).filter(Boolean);
  return steps.reduce((sum, step) => sum + (step === ".." ? 1000 : 1), 0);
}
