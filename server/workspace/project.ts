import { basename } from "node:path";
import { groupBy } from "./collections";
import { listSources } from "./discovery";
import { realPath } from "./disk";
import { isInside, nearestFirst, slashed } from "./paths";

/** The files that may belong together: those under one `pyproject.toml`, repository or workspace folder. */
export class Project {
  readonly #realBoundary: string;
  #files: readonly string[] | undefined;
  #byName: ReadonlyMap<string, string[]> | undefined;

  constructor(
    readonly root: string,
    /** The workspace folder that holds it. Nothing outside is read, unless it is on an include path. */
    readonly boundary: string,
  ) {
    this.#realBoundary = realPath(boundary);
  }

  get files(): readonly string[] {
    this.#files ??= listSources(this.root, { searching: true }).files.filter((path) => this.contains(path));
    return this.#files;
  }

  /** With symbolic links followed, so that a link cannot lead out. */
  contains(path: string): boolean {
    return isInside(this.#realBoundary, realPath(path));
  }

  /** The file nearest to `from` whose path ends with `name`. */
  search(name: string, from: string): string | undefined {
    this.#byName ??= groupBy(this.files, (path) => basename(path));
    const suffix = `/${name.replace(/^(\.\.?\/)+/, "")}`;
    const matches = this.#byName.get(basename(name))?.filter((path) => path !== from && slashed(path).endsWith(suffix));
    return matches && nearestFirst(from, matches)[0];
  }
}
