import { basename, dirname } from "node:path";
import { familyOf } from "../../runtime/api";
import type { Steps } from "../../runtime/report";
import { reachable, remember } from "./collections";
import type { Documents } from "./documents";
import { changedLines } from "./edits";
import type { Environment } from "./environment";
import { generatorOf, type Include, includesIn, type Outline, outlineOf } from "./outline";
import { distanceBetween, kindOf, nearestFirst } from "./paths";
import type { Project } from "./project";

/** One text of a file, with what is read from it on demand. */
class Scan {
  readonly #code: string;
  #includes: readonly Include[] | undefined;
  #outline: Outline | undefined;

  constructor(readonly text: string) {
    this.#code = generatorOf(text) ? "" : text;
  }

  get includes(): readonly Include[] {
    this.#includes ??= includesIn(this.#code);
    return this.#includes;
  }

  get outline(): Outline {
    this.#outline ??= outlineOf(this.#code);
    return this.#outline;
  }
}

/** The scan of each file's current text. */
export class Outlines {
  readonly #known = new Map<string, Scan>();

  constructor(private readonly documents: Documents) {}

  of(path: string): Outline {
    return this.scanOf(path).outline;
  }

  scanOf(path: string): Scan {
    const text = this.documents.tryRead(path) ?? "";
    const known = this.#known.get(path);
    if (known?.text === text) return known;
    const scan = new Scan(text);
    this.#known.set(path, scan);
    return scan;
  }
}

/**
 * Which of a project's files make one extension, judged by their includes and the names that link them.
 * A *main* is a `.c` file that no other includes.
 */
export class ExtensionGraph {
  readonly #files: ReadonlySet<string>;
  readonly #scans = new Map<string, Scan>();
  readonly #texts = new Map<string, string>();
  readonly #included = new Map<string, readonly string[]>();
  readonly #parts = new Map<string, ReadonlySet<string>>();
  readonly #isModule = new Map<string, boolean>();
  readonly #needs = new Map<string, readonly string[]>();
  readonly #linkedUses = new Map<Outline, readonly string[]>();
  readonly #modulesNeeded = new Map<string, readonly string[]>();
  readonly #extensions = new Map<string, ReadonlySet<string>>();
  #mains: ReadonlySet<string> | undefined;
  #definers: Map<string, Set<string>> | undefined;

  /** `extra` are files that the project's listing lacks, such as ignored ones that were named. */
  constructor(
    project: Project,
    extra: readonly string[],
    private readonly environment: Environment,
    private readonly outlines: Outlines,
  ) {
    this.#files = new Set([...project.files, ...extra]);
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  get mains(): ReadonlySet<string> {
    if (!this.#mains) {
      const sources = [...this.#files].filter((path) => kindOf(path) === "source");
      const separate = sources.length === 1 ? sources : sources.filter((path) => !this.isAmalgamation(path));
      const includes = (a: string, b: string): boolean => this.partsOf(a).has(b);
      const included = new Set(
        separate.flatMap((path) => [...this.partsOf(path)].filter((part) => !includes(part, path))),
      );
      this.#mains = new Set(separate.filter((path) => !included.has(path)));
    }
    return this.#mains;
  }

  /** Reads the sources as far as the questions below would, one at a time. */
  *read(): Steps<void> {
    const sources = this.#mains ? [] : [...this.#files].filter((path) => kindOf(path) === "source");
    for (const path of sources) {
      yield;
      this.partsOf(path);
    }
    for (const main of this.#definers || this.mains.size === 1 ? [] : this.mains) {
      yield;
      this.#outline(main);
    }
  }

  /** It only gathers several modules for a static build. Each is checked by itself. */
  isAmalgamation(path: string): boolean {
    const sources = [...this.partsOf(path)].filter((part) => part !== path && kindOf(part) === "source");
    const isModule = (part: string): boolean => this.#outline(part).definesModule;
    return sources.length > 1 && !isModule(path) && sources.filter(isModule).length > 1;
  }

  /** The mains that include a file in any branch: one of the same name first, then the nearest. */
  includersOf(path: string): string[] {
    const includers = nearestFirst(
      path,
      [...this.mains].filter((main) => main !== path && this.partsOf(main).has(path)),
    );
    const isTwin = (main: string): boolean => basename(main, ".c") === basename(path, ".h");
    return [...includers.filter(isTwin), ...includers.filter((main) => !isTwin(main))];
  }

  isIncludedByCpp(path: string): boolean {
    return [...this.#files].some((file) => kindOf(file) === "c++" && this.partsOf(file).has(path));
  }

  /** The mains that are linked with `main`, itself first and then by how directly they are linked to it. */
  extensionOf(main: string): string[] {
    if (this.mains.size === 1 && this.mains.has(main)) return [main];
    const owners = this.definesModule(main)
      ? [main]
      : [...this.mains].filter((other) => this.definesModule(other) && this.#closure(other).has(main));
    const members = this.#closure(nearestFirst(main, owners)[0] ?? main);
    const users = (path: string): string[] => [...members].filter((other) => this.#needsOf(other).includes(path));
    return [
      ...reachable([main], (path) => [...this.#needsOf(path).filter((other) => members.has(other)), ...users(path)]),
    ];
  }

  definesModule(main: string): boolean {
    return remember(this.#isModule, main, () =>
      [...this.partsOf(main)].some((part) => this.#outline(part).definesModule),
    );
  }

  /** Whether two sets of mains share a module, and define no name twice when they are linked together. */
  canJoin(left: readonly string[], right: readonly string[]): boolean {
    if (!right.some((main) => left.includes(main) && this.definesModule(main))) return false;
    const definers = this.#allDefiners();
    const isTaken = (name: string): boolean =>
      name !== "main" && [...(definers.get(name) ?? [])].some((main) => left.includes(main));
    const added = right.filter((main) => !left.includes(main));
    return !added.some((main) => [...this.#outline(main).exports].some(isTaken));
  }

  /** Whether an edit may have changed the answers, so that the graph must be made again. */
  isStaleFor(path: string): boolean {
    const before = this.#scans.get(path);
    if (!before || this.#onlyStatementsChanged(path)) return false;
    const after = this.outlines.scanOf(path);
    return before !== after && this.#linkage(before) !== this.#linkage(after);
  }

  /** Most keystrokes change an indented line, and none of its braces or links, and need no new scan. */
  #onlyStatementsChanged(path: string): boolean {
    const text = this.environment.documents.tryRead(path) ?? "";
    const [before, after] = changedLines(this.#texts.get(path) ?? "", text).map((lines) =>
      [...lines.matchAll(/^\S.*|#.*|[{}]|\/[*/]|\*\/|\bextern\b|(\w+)(?:\s*\()?/gm)]
        .filter(([, name]) => name === undefined || this.#definers?.has(name))
        .map(([part]) => part),
    );
    this.#texts.set(path, text);
    return before?.join("\n") === after?.join("\n");
  }

  #linkage({ includes, outline: { exports, uses, foreign, statics, definesModule } }: Scan): string {
    const linked = [...uses].filter((name) => this.#definers?.has(name) && !statics.has(name)).sort();
    const declared = [...foreign].filter((name) => this.#definers?.has(name)).sort();
    return JSON.stringify([includes, [...exports], linked, declared, definesModule]);
  }

  /** `start` and the mains that it needs. Two modules are never merged. */
  #closure(start: string): ReadonlySet<string> {
    return remember(this.#extensions, start, () => {
      const isModule = this.definesModule(start);
      let hasModule = isModule;
      return reachable([start], (path) =>
        this.#needsOf(path).filter((other) => {
          if (!this.definesModule(other)) return !isModule || !this.#servesNearerModule(other, start);
          const isFirst = !hasModule;
          hasModule = true;
          return isFirst;
        }),
      );
    });
  }

  /** It cannot be linked without another module, which is nearer to it. So `module` only imports its names from there. */
  #servesNearerModule(main: string, module: string): boolean {
    const needed = remember(this.#modulesNeeded, main, () =>
      [...reachable([main], (path) => (this.definesModule(path) ? [] : this.#needsOf(path)))].filter((path) =>
        this.definesModule(path),
      ),
    );
    const distance = distanceBetween(main, module);
    return !needed.includes(module) && needed.some((other) => distanceBetween(main, other) < distance);
  }

  #needsOf(main: string): readonly string[] {
    return remember(this.#needs, main, () => {
      if (this.mains.size === 1 && this.mains.has(main)) return [];
      const outlines = [...this.partsOf(main)].map((part) => this.#outline(part));
      const definers = this.#allDefiners();
      const needs = new Set<string>();
      for (const name of new Set(outlines.flatMap((outline) => this.#linkedUsesIn(outline)))) {
        if (outlines.some(({ exports, statics }) => exports.has(name) || statics.has(name))) continue;
        // One file's global `x` or `next` would link it to every file that has such a local or member.
        if (!name.includes("_") && !outlines.some(({ foreign }) => foreign.has(name))) continue;
        const [nearest, next] = nearestFirst(main, definers.get(name) ?? []);
        if (!nearest || (next && distanceBetween(main, nearest) === distanceBetween(main, next))) continue;
        // A public header makes a macro of each name that it offers to other extensions through a capsule.
        const isImported = outlines.some(({ macros }) => macros.has(name)) && dirname(nearest) !== dirname(main);
        if (!isImported) needs.add(nearest);
      }
      return [...needs];
    });
  }

  /** A header is part of many files. */
  #linkedUsesIn(outline: Outline): readonly string[] {
    const definers = this.#allDefiners();
    return remember(this.#linkedUses, outline, () => [...outline.uses].filter((name) => definers.has(name)));
  }

  #allDefiners(): ReadonlyMap<string, ReadonlySet<string>> {
    if (!this.#definers) {
      this.#definers = new Map();
      for (const main of this.mains) {
        for (const part of this.partsOf(main)) {
          if (kindOf(part) !== "source") continue;
          for (const name of this.#outline(part).exports) {
            // The API is built in, even in a project that carries a copy of HPy's helpers.
            const isApi = name.includes("Py") && familyOf(name) !== undefined;
            if (!isApi) remember(this.#definers, name, () => new Set()).add(main);
          }
        }
      }
    }
    return this.#definers;
  }

  /** The file and all that it includes. */
  partsOf(path: string): ReadonlySet<string> {
    return remember(this.#parts, path, () => reachable([path], (part) => this.#includedBy(part)));
  }

  #includedBy(from: string): readonly string[] {
    return remember(this.#included, from, () => {
      const { includes, project } = this.environment.contextOf(from);
      const written = this.#scan(from).includes.map(({ name, angled }) => ({ name, angled, from, next: false }));
      return [...(kindOf(from) === "source" ? includes.forced : []), ...written]
        .flatMap((request) => includes.locate(request) ?? [])
        .filter((path) => this.#files.has(path) || project.contains(path));
    });
  }

  #outline(path: string): Outline {
    return this.#scan(path).outline;
  }

  #scan(path: string): Scan {
    return remember(this.#scans, path, () => {
      const scan = this.outlines.scanOf(path);
      this.#texts.set(path, scan.text);
      return scan;
    });
  }
}
