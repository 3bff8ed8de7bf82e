import type { TranslationUnit } from "../../runtime/c";
import { compareNames, finish, messageOf, plural, type Steps } from "../../runtime/report";
import { Check, type OnEarly } from "./check";
import { remember } from "./collections";
import type { Environment } from "./environment";
import type { ExtensionGraph } from "./extensions";
import { generatorOf } from "./outline";
import { kindOf, NOT_C } from "./paths";
import { InputError, type Notice } from "./problems";
import { isExcluded, type Request } from "./selection";

/**
 * Files that were not asked for are read for context up to this many characters, the most directly linked first,
 * so that one file of a huge extension is still checked as fast as it is typed.
 */
const MAX_CONTEXT_CHARACTERS = 1_500_000;

/** A header that this many of its includers leave out is taken to be for another configuration. */
const MAX_INCLUDERS_TRIED = 8;

export interface PlannerServices {
  readonly environment: Environment;
  graphOf(path: string): ExtensionGraph;
  isCpp(path: string): boolean;
  unitOf(path: string): Steps<TranslationUnit>;
  /** These units are in use, and older ones may go. */
  retain(units: readonly TranslationUnit[]): void;
}

/** The order of the units must not depend on which of them was asked for. */
function byPath(left: TranslationUnit, right: TranslationUnit): number {
  return compareNames(left.main.path, right.main.path);
}

/** Decides which files are checked together, and sees that each one asked for is either checked or accounted for. */
export class Planner {
  readonly #wanted = new Set<string>();
  readonly #covered = new Set<string>();
  readonly #sizes = new Map<string, number>();
  #parts: readonly Request[] = [];

  constructor(
    private readonly services: PlannerServices,
    private readonly notify: (notice: Notice) => void,
  ) {}

  *checks(requests: readonly Request[]): Generator<Check> {
    for (const members of this.extensions(requests)) {
      const check = this.check(members);
      if (check) yield check;
    }
    yield* this.leftovers();
  }

  /** The check of one file, if it has one. It must be dropped when any file changes. */
  *checkInSteps(request: Request, onEarly?: OnEarly): Steps<Check | undefined> {
    const { path } = request;
    if (kindOf(path) === "source" || kindOf(path) === "header") yield* this.#guardedSteps(path, this.#read(path));
    const [members] = this.extensions([request]);
    if (members) return yield* this.#guardedSteps(path, this.#checkTogether(members, onEarly));
    return this.#parts.length > 0 ? yield* this.#guardedSteps(path, this.#checkPart(request)) : undefined;
  }

  /** The `.c` files of each extension asked for, the largest extension first. Nothing is parsed yet. */
  extensions(requests: readonly Request[]): string[][] {
    const accepted = requests.filter((request) => this.#guarded(request.path, () => this.#accepts(request)));
    this.want(accepted.map(({ path }) => path));
    const isMain = ({ path }: Request): boolean =>
      kindOf(path) === "snippet" || this.services.graphOf(path).mains.has(path);
    this.#parts = accepted.filter((request) => !isMain(request));
    const extensions: string[][] = [];
    for (const { path } of accepted.filter(isMain)) {
      const members = this.#covered.has(path) ? undefined : this.#guarded(path, () => this.#membersOf(path));
      if (!members) continue;
      this.cover(members.filter((member) => this.#wanted.has(member)));
      // Files that only C++ calls each lead to their module. Checked one by one, they would repeat all its work.
      const host =
        members.length > 1 && extensions.find((other) => this.services.graphOf(path).canJoin(other, members));
      if (host) host.push(...members.filter((member) => !host.includes(member)));
      else extensions.push(members);
    }
    return extensions.sort((a, b) => this.sizeOf(b) - this.sizeOf(a));
  }

  /** Characters, with those of what the files include. */
  sizeOf(members: readonly string[]): number {
    const { environment, graphOf } = this.services;
    const files = members.flatMap((path) => (kindOf(path) === "snippet" ? path : [...graphOf(path).partsOf(path)]));
    return files.reduce(
      (sum, path) => sum + remember(this.#sizes, path, () => environment.documents.tryRead(path)?.length ?? 0),
      0,
    );
  }

  /** The files to report on. Another thread's planner is told them, in place of the requests. */
  get wanted(): readonly string[] {
    return [...this.#wanted];
  }

  want(paths: readonly string[]): void {
    for (const path of paths) this.#wanted.add(path);
  }

  cover(paths: Iterable<string>): void {
    for (const path of paths) this.#covered.add(path);
  }

  /** Undefined after a failure, of which a notice is given. */
  check(members: readonly string[]): Check | undefined {
    return finish(this.#guardedSteps(members[0] ?? "", this.#checkTogether(members)));
  }

  /** Once the extensions are checked: the headers and included files that none of them has reached. */
  *leftovers(): Generator<Check> {
    // Among headers that nothing compiles, one that includes the others goes first and covers them.
    const reach = ({ path }: Request): number => this.services.graphOf(path).partsOf(path).size;
    for (const request of this.#parts.toSorted((a, b) => reach(b) - reach(a))) {
      const check =
        !this.#covered.has(request.path) && finish(this.#guardedSteps(request.path, this.#checkPart(request)));
      if (check) yield check;
    }
  }

  *#read(path: string): Steps<void> {
    yield* this.services.graphOf(path).read();
  }

  #accepts({ path, named }: Request): boolean {
    const { environment, graphOf, isCpp } = this.services;
    environment.contextOf(path).notices.forEach(this.notify);
    if (kindOf(path) === "c++" && environment.documents.exists(path))
      return this.#skip(path, "Portwright reads C, not C++");
    const text = environment.documents.read(path);
    if (kindOf(path) === "snippet") return true;
    if (!kindOf(path) && graphOf(path).includersOf(path).length === 0) {
      throw new InputError(NOT_C);
    }
    if (kindOf(path) === "header" && isCpp(path)) return this.#skip(path, "Portwright reads C, not C++");
    if (named) return true;
    const generator = generatorOf(text);
    if (generator) return this.#skip(path, `${generator} generated it; name the file to check it anyway`);
    return (
      !graphOf(path).isAmalgamation(path) || this.#skip(path, "it only gathers modules that are checked one by one")
    );
  }

  /** A header, or a `.c` file that another includes. */
  *#checkPart({ path, named }: Request): Steps<Check | undefined> {
    const graph = this.services.graphOf(path);
    const includers = graph.includersOf(path);
    for (const includer of includers.slice(0, MAX_INCLUDERS_TRIED)) {
      if (this.#covered.has(includer)) continue;
      if ((yield* this.services.unitOf(includer)).files.some((file) => file.path === path))
        return yield* this.#checkTogether(this.#membersOf(includer));
    }
    if (named) return yield* this.#checkTogether([path]);
    if (includers.length > 0) this.#skip(path, "it is included only under an `#if` that is false here");
    else if (graph.isIncludedByCpp(path)) this.#skip(path, "only C++ includes it");
    else return yield* this.#checkTogether([path]);
    return undefined;
  }

  #membersOf(main: string): string[] {
    if (kindOf(main) === "snippet") return [main];
    const { environment, graphOf } = this.services;
    const linked = graphOf(main).extensionOf(main);
    let room = MAX_CONTEXT_CHARACTERS;
    const members = linked.filter((path) => {
      if (path === main || this.#wanted.has(path)) return true;
      const size = environment.documents.tryRead(path)?.length ?? Number.POSITIVE_INFINITY;
      if (size > room) return false;
      room -= size;
      return true;
    });
    if (members.length < linked.length) {
      const left = plural(linked.length - members.length, "file");
      this.notify({
        level: "note",
        file: main,
        message: `${left} of its extension went unread, to save time; a check of the folder reads all`,
      });
    }
    return members;
  }

  *#checkTogether([first = "", ...others]: readonly string[], onEarly?: OnEarly): Steps<Check> {
    const { environment, unitOf } = this.services;
    const context = environment.contextOf(first);
    const units = [yield* unitOf(first)];
    for (const path of others) {
      const unit = yield* this.#guardedSteps(path, unitOf(path));
      if (unit) units.push(unit);
    }
    const isOwn = (path: string): boolean => context.project.contains(path) && !isExcluded(environment, path);
    const shown = new Set(
      units.flatMap(({ main, files }) =>
        files
          .map(({ path }) => path)
          .filter((path) => this.#wanted.has(path) || (this.#wanted.has(main.path) && isOwn(path))),
      ),
    );
    this.cover(shown);
    for (const unit of units) if (shown.has(unit.main.path)) this.#noteUnreadForced(unit);
    units.sort(byPath);
    this.services.retain(units);
    return yield* Check.inSteps(environment, context, units, shown, { onEarly });
  }

  /** A forced include has no line at which it could be listed as missing. */
  #noteUnreadForced({ main, inclusions }: TranslationUnit): void {
    for (const { name, first, resolved } of inclusions) {
      const { builtin, path: from } = first.spelling.file;
      if (!builtin || resolved !== "missing") continue;
      const { includes } = this.services.environment.contextOf(main.path);
      const isOutside = includes.isOutOfBounds({ name, from, angled: false, next: false });
      const fate = isOutside ? "is outside the workspace and its include paths" : "was not found";
      this.notify({
        level: "note",
        file: main.path,
        message: `checked without the forced include ${name}, which ${fate}`,
      });
    }
  }

  #skip(file: string, reason: string): false {
    this.notify({ level: "note", file, message: `not checked: ${reason}` });
    return false;
  }

  /** A failure costs one file, not the run. */
  #guarded<T>(file: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      return this.#fail(file, error);
    }
  }

  *#guardedSteps<T>(file: string, work: Steps<T>): Steps<T | undefined> {
    try {
      return yield* work;
    } catch (error) {
      return this.#fail(file, error);
    }
  }

  #fail(file: string, error: unknown): undefined {
    const cause = error instanceof InputError ? error.message : `internal error: ${messageOf(error)}`;
    const trace = error instanceof Error && !(error instanceof InputError) ? error.stack : undefined;
    this.notify({ level: "failure", file, message: `cannot be checked: ${cause}`, trace });
    this.#covered.add(file);
    return undefined;
  }
}
