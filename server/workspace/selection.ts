import { dirname, resolve } from "node:path";
import { uniqueBy } from "./collections";
import { enclosingFolder, listSources, Patterns } from "./discovery";
import { isFolder, realPath } from "./disk";
import type { Environment, WorkspaceOptions } from "./environment";
import { isCatchAll, isInside, isOnDisk } from "./paths";
import type { Notice } from "./problems";
import type { SettingsLayer } from "./settings";

export interface Request {
  readonly path: string;
  /** The user asked for this very file, not for a folder that holds it. */
  readonly named: boolean;
}

export interface SelectOptions {
  /** Named files count as found in a folder, as suits a list that a tool has made. */
  readonly forceExclude?: boolean;
}

/** With no editor to say what the workspace is, it is the project round each path, and the current folder. */
export function commandLineOptions(paths: readonly string[], cwd: string, overrides: SettingsLayer): WorkspaceOptions {
  const folders = paths.map((path) => (isOnDisk(path) ? (isFolder(path) ? path : dirname(path)) : cwd));
  const holdsPaths = !isCatchAll(cwd) && folders.some((folder) => isInside(cwd, folder));
  const roots = new Set([...folders.map(enclosingFolder), ...(holdsPaths ? [resolve(cwd)] : [])]);
  return { folders: [...roots].map((path) => ({ path })), overrides, home: cwd };
}

/** The files that some paths stand for. A file reached by several links counts once, under its own name if it can. */
export function selectFiles(
  environment: Environment,
  paths: readonly string[],
  { forceExclude }: SelectOptions = {},
): { requests: Request[]; notices: Notice[] } {
  const notices: Notice[] = [];
  const named: string[] = [];
  const found: string[] = [];
  const consider = (file: string): void => {
    if (isExcluded(environment, file)) return;
    if (environment.contextOf(file).project.contains(file)) found.push(file);
    else notices.push({ level: "note", file, message: "not checked: it is a link that leads out of the project" });
  };
  for (const path of paths) {
    if (!isOnDisk(path) || !isFolder(path)) {
      if (!forceExclude || !isOnDisk(path)) named.push(path);
      else consider(path);
      continue;
    }
    const listing = listSources(path, { searching: false });
    notices.push(...listing.notices);
    if (listing.files.length === 0)
      notices.push({ level: "note", file: path, message: "holds no C files, or only ones that are ignored" });
    listing.files.forEach(consider);
  }
  const isLink = (path: string): number => Number(realPath(path) !== path);
  const requests = [
    ...named.map((path) => ({ path, named: true })),
    ...found.sort((a, b) => isLink(a) - isLink(b)).map((path) => ({ path, named: false })),
  ];
  return { requests: uniqueBy(requests, ({ path }) => (isOnDisk(path) ? realPath(path) : path)), notices };
}

export function isExcluded(environment: Environment, path: string): boolean {
  const { exclude } = environment.contextOf(path).settings;
  return exclude !== undefined && (new Patterns(exclude.folder, exclude.patterns).excludes(path) ?? false);
}
