import { basename, dirname, join, resolve } from "node:path";
import type { ForcedInclude, IncludeRequest, IncludeResolver, SourceText } from "../../runtime/c";
import { remember, uniqueBy } from "./collections";
import type { ForcedHeader } from "./compile-commands";
import { isFile, realPath } from "./disk";
import type { Documents } from "./documents";
import { isInside, isOnDisk } from "./paths";
import type { Project } from "./project";

/** The built-in headers stand for these and for their folders, even where the real ones are installed. */
const API_HEADERS = ["Python.h", "hpy.h"];

/** The name of the file that a forced include counts as written in. */
const COMMAND_LINE = "<command line>";

/** Finds headers inside the workspace and the include paths, and nowhere else. */
export class IncludeSearch {
  readonly forced: readonly (ForcedInclude & IncludeRequest)[];
  readonly #folders: readonly string[];
  readonly #realFolders: readonly string[];
  readonly #ownFolders: readonly string[];
  readonly #answers = new Map<string, string | undefined>();

  constructor(
    private readonly project: Project,
    includePaths: readonly string[],
    /** The workspace's folders, with their links followed. They are not searched, but a path may lead into them. */
    workspaceFolders: readonly string[],
    private readonly documents: Documents,
    compiled: { readonly path: string; readonly forced: readonly ForcedHeader[] },
  ) {
    this.#folders = includePaths.filter((folder) => !API_HEADERS.some((name) => isFile(join(folder, name))));
    this.#realFolders = [...includePaths.map(realPath), ...workspaceFolders];
    this.#ownFolders = includePaths.filter((folder) => project.contains(folder) || this.#folders.includes(folder));
    const requests = compiled.forced.map(({ name, folder = dirname(compiled.path), macrosOnly }) => ({
      // The built-in header stands for the real one, wherever that is said to be.
      name: API_HEADERS.find((header) => header === basename(name.replaceAll("\\", "/"))) ?? name,
      from: join(folder, COMMAND_LINE),
      angled: false,
      next: false,
      macrosOnly,
    }));
    // Two sources may name one header, and a setting for every file reaches that header too.
    this.forced = uniqueBy(
      requests,
      (request) => `${request.macrosOnly} ${this.locate(request) ?? request.name}`,
    ).filter((request) => this.locate(request) !== compiled.path);
  }

  /** `read` lets a fix be tried on text that is not yet the file's. */
  resolver(read: (path: string) => string | undefined): IncludeResolver {
    const load = (path: string | undefined): SourceText | undefined => {
      const text = path === undefined ? undefined : read(path);
      return path === undefined || text === undefined ? undefined : { path, text };
    };
    return {
      forced: this.forced,
      find: (request) => load(this.#find(request)),
      guess: (request) => load(this.#guess(request)),
    };
  }

  locate(request: IncludeRequest): string | undefined {
    return this.#find(request) ?? this.#guess(request);
  }

  /** The header is where the directive says, but out of bounds. */
  isOutOfBounds(request: IncludeRequest): boolean {
    const path = resolve(this.#folderOf(request), nameOf(request));
    return !request.angled && isFile(path) && !this.#mayRead(path);
  }

  #find(request: IncludeRequest): string | undefined {
    return this.#answer("find", request, () => {
      // A system folder has its own `<stdio.h>`, which must not displace the built-in one.
      const paths = this.#ownFolders.filter((folder) => !request.angled || this.project.contains(folder));
      return this.#firstIn(request.angled || request.next ? paths : [this.#folderOf(request), ...paths], request);
    });
  }

  #guess(request: IncludeRequest): string | undefined {
    return this.#answer("guess", request, () => {
      const found = this.#firstIn(this.#folders, request);
      if (found || request.next || !isOnDisk(request.from)) return found;
      return this.project.search(nameOf(request), request.from);
    });
  }

  #answer(stage: string, request: IncludeRequest, compute: () => string | undefined): string | undefined {
    if (API_HEADERS.includes(basename(nameOf(request)))) return undefined;
    const { from, name, angled, next } = request;
    return remember(this.#answers, [stage, from, name, angled, next].join("\0"), compute);
  }

  #firstIn(folders: readonly string[], request: IncludeRequest): string | undefined {
    const paths = folders.map((folder) => resolve(folder, nameOf(request)));
    const start = request.next ? paths.indexOf(request.from) + 1 : 0;
    return paths.slice(start).find((path) => this.documents.exists(path) && this.#mayRead(path));
  }

  #folderOf({ from }: IncludeRequest): string {
    return isOnDisk(from) ? dirname(from) : this.project.root;
  }

  #mayRead(path: string): boolean {
    return this.project.contains(path) || this.#realFolders.some((folder) => isInside(folder, realPath(path)));
  }
}

function nameOf(request: IncludeRequest): string {
  return request.name.replaceAll("\\", "/");
}
