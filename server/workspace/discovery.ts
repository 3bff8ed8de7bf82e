import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";
import { causeOf, entriesOf, isFile, readText, statOf } from "./disk";
import { ancestors, isCatchAll, isInside, kindOf, slashed } from "./paths";
import type { Notice } from "./problems";

/** A search gives up after this many entries, so that a file opened in a huge folder is still checked at once. */
const MAX_SEARCHED_ENTRIES = 200_000;

const PROJECT_MARKERS = [".git", "portwright.toml", "pyproject.toml", "setup.py", "setup.cfg"];
const FOREIGN_FOLDERS = new Set(["node_modules", "site-packages", "__pycache__"]);
const ENVIRONMENT_MARKERS = new Set(["pyvenv.cfg", "conda-meta"]);

/** Patterns as in `.gitignore`, relative to a folder. */
export class Patterns {
  readonly #matcher: Ignore;

  constructor(
    readonly folder: string,
    patterns: string | readonly string[],
  ) {
    this.#matcher = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  }

  /** Undefined if no pattern speaks of the path. */
  excludes(path: string, isFolder: boolean = false): boolean | undefined {
    if (path === this.folder || !isInside(this.folder, path)) return undefined;
    const { ignored, unignored } = this.#matcher.test(slashed(relative(this.folder, path)) + (isFolder ? "/" : ""));
    return ignored || unignored ? ignored : undefined;
  }
}

export interface Listing {
  readonly files: readonly string[];
  readonly notices: readonly Notice[];
}

/** The C, C++ and snippet files under a folder, but for those that are ignored, hidden or in a Python environment. */
export function listSources(root: string, { searching }: { readonly searching: boolean }): Listing {
  const files: string[] = [];
  const notices: Notice[] = [];
  const descend = !(searching && isCatchAll(root));
  let budget = searching ? MAX_SEARCHED_ENTRIES : Number.POSITIVE_INFINITY;
  const queue = [{ folder: root, inherited: inheritedPatterns(root) }];
  for (const { folder, inherited } of queue) {
    if (budget <= 0) break;
    try {
      const entries = entriesOf(folder);
      budget -= entries.length;
      if (folder !== root && entries.some(({ name }) => ENVIRONMENT_MARKERS.has(name))) continue;
      const patterns = entries.some(({ name }) => name === ".gitignore")
        ? [...inherited, ...gitignoreOf(folder)]
        : inherited;
      for (const entry of entries) {
        if (entry.name.startsWith(".")) continue;
        const path = join(folder, entry.name);
        if (entry.isDirectory()) {
          if (!descend || FOREIGN_FOLDERS.has(entry.name) || isIgnored(patterns, path, true)) continue;
          queue.push({ folder: path, inherited: patterns });
        } else if (kindOf(path) && (entry.isFile() || isFile(path)) && !isIgnored(patterns, path, false)) {
          files.push(path);
        }
      }
    } catch (error) {
      notices.push({ level: "failure", file: folder, message: `cannot be read: ${causeOf(error)}` });
    }
  }
  return { files: files.sort(), notices };
}

function isIgnored(patterns: readonly Patterns[], path: string, isFolder: boolean): boolean {
  return patterns.map((each) => each.excludes(path, isFolder)).findLast((verdict) => verdict !== undefined) ?? false;
}

function gitignoreOf(folder: string): Patterns[] {
  try {
    return [new Patterns(folder, readText(join(folder, ".gitignore")).text)];
  } catch {
    // As for git, a file that is missing or unreadable ignores nothing.
    return [];
  }
}

/** The ignore files above a folder apply, unless they ignore the folder itself, which was asked for after all. */
function inheritedPatterns(folder: string): Patterns[] {
  const top = repositoryOf(folder) ?? projectRootOf(folder);
  if (!top || top === folder) return [];
  const above = [...ancestors(dirname(folder))].filter((each) => isInside(top, each)).reverse();
  const patterns = above.flatMap(gitignoreOf);
  return isIgnored(patterns, folder, true) ? [] : patterns;
}

function nearestWith(folder: string, names: readonly string[]): string | undefined {
  for (const candidate of ancestors(folder)) {
    if (isCatchAll(candidate)) break;
    if (names.some((name) => statOf(join(candidate, name)))) return candidate;
  }
  return undefined;
}

export function repositoryOf(folder: string): string | undefined {
  return nearestWith(folder, [".git"]);
}

export function projectRootOf(folder: string): string | undefined {
  return nearestWith(folder, PROJECT_MARKERS);
}

/** What stands for the workspace of a folder that no editor has opened. */
export function enclosingFolder(folder: string): string {
  return repositoryOf(folder) ?? projectRootOf(folder) ?? folder;
}
