// Which of the locations that an extension touches are shared between its objects.
import type { FunctionDefinition, Member } from "../../runtime/c";
import { append, isContextPointer } from "../model";
import { isHandle } from "./holders";
import { extended, type Location, locationsIn, type Numbering, sourceOf, stepsKey } from "./locations";
import type { Held } from "./lock-calls";
import type { Access } from "./memory-events";

/** The accesses of one entry point. */
export interface Run {
  readonly entry: FunctionDefinition;
  readonly role: "destroy" | "import" | "other";
  readonly accesses: readonly Access[];
}

/** Shared memory. A block on the heap is known by the member that is touched, whichever pointer led to it. */
export interface SharedState {
  readonly kind: "global" | "heap";
  readonly key: string;
  readonly location: Location;
}

const COUNT_NAME = /(^|_)n?(refs?|ref_?(count|cnt|ct)|rc|users|owners|shares)(_|$)/i;

function membersIn({ steps }: Location): readonly Member[] {
  return steps.filter((step) => step !== "pointee");
}

export class Sharing {
  /** The globals that objects' members point to. */
  readonly #aliases = new Map<Member, Location[]>();
  /** The members through which two objects reach one block. */
  readonly #sharedPointers = new Set<Member>();
  /** The members that are given a pointer that was not just allocated. */
  readonly #borrowing = new Set<Member>();
  /** Those that are given one that was. */
  readonly #allocated = new Set<Member>();
  #pointsToObjects = false;
  readonly #referenceCounts = new Set<Member>();
  /** The writes to each global after import. */
  readonly #writes = new Map<string, { readonly access: Access; readonly run: Run }[]>();

  constructor(
    runs: readonly Run[],
    readonly numbers: Numbering,
  ) {
    for (const run of runs.filter(({ role }) => role !== "import")) {
      for (const access of run.accesses)
        if (access.effect !== "read") append(this.#writes, access.location.key, { access, run });
    }
    for (const run of runs) for (const access of run.accesses) this.#noteStore(access, run);
    const all = runs.flatMap(({ accesses }) => accesses);
    for (const { location, effect } of runs.flatMap(({ role, accesses }) => (role === "destroy" ? accesses : []))) {
      const count = effect === "decrement" && location.steps.includes("pointee") && membersIn(location).at(-1);
      if (!count) continue;
      const raised = all.filter((other) => other.effect === "increment" && membersIn(other.location).at(-1) === count);
      if (raised.some((other) => other.location.root.kind === "global" || COUNT_NAME.test(count.name ?? "")))
        this.#referenceCounts.add(count);
    }
  }

  /** Whether the write only happens while some flag or pointer is still unset, which is once, before any use. */
  isInitialisation({ unset }: Access): boolean {
    return [...unset].some((flag) =>
      this.#writes
        .get(flag)
        ?.every(
          ({ access, run }) =>
            run.role !== "destroy" &&
            access.effect === "write" &&
            access.unset.has(flag) &&
            access.stored.some(({ key }) => key !== "0"),
        ),
    );
  }

  /** Empty for what belongs to one object or one thread. `loosely`: also heap state that is only possibly shared. */
  statesAt(location: Location, loosely: boolean): readonly SharedState[] {
    const { root, steps } = location;
    const types = [...(root.kind === "global" ? [root.variable] : []), ...membersIn(location)].map(({ type }) => type);
    // A saved context or handle is a mistake with or without a lock.
    if (types.some((type) => isContextPointer(type) || isHandle(type))) return [];
    if (root.kind === "global") {
      if (root.variable.threadLocal || root.variable.origin !== "user") return [];
      if (this.#isFixedRoute(location)) return [{ kind: "global", key: location.key, location }];
    } else if (root.kind !== "object") return [];
    const pointers = steps.filter((step, index) => step !== "pointee" && steps[index + 1] === "pointee");
    const aliased = steps.flatMap((step, index) =>
      (step === "pointee" || steps[index + 1] !== "pointee" || root.kind === "global"
        ? []
        : (this.#aliases.get(step) ?? [])
      ).map((target) =>
        extended(target.index ? { ...target, index: "own" } : target, steps.slice(index + 2), this.numbers),
      ),
    );
    if (aliased.length > 0) return aliased.flatMap((target) => this.statesAt(target, loosely));
    const last = steps.findLastIndex((step) => step !== "pointee");
    const member = membersIn(location).at(-1);
    const shared =
      (pointers.length > 0 && member && this.#referenceCounts.has(member)) ||
      pointers.some((step) => step !== "pointee" && this.#sharedPointers.has(step));
    if (!member || !(shared || loosely)) return [];
    return [{ kind: "heap", key: `heap${stepsKey(steps.slice(last), this.numbers)}`, location }];
  }

  /** Whether two threads that hold these exclude each other. */
  excludes(left: Held, right: Held): boolean {
    if ((left.shared && right.shared) || this.#isPrivate(left) || this.#isPrivate(right)) return false;
    const [first, second] = [left.location, right.location];
    const isPlain = (lock: Location | undefined): lock is Location => lock?.root.kind === "global";
    if (!isPlain(first) || !isPlain(second) || first.key === second.key) return true;
    // A global pointer may lead to a lock that also has a name.
    return first.steps.includes("pointee") !== second.steps.includes("pointee");
  }

  /** A lock of which each object or call has its own. */
  #isPrivate({ location }: Held): boolean {
    if (!location) return false;
    const { root, steps } = location;
    if (root.kind === "global") return root.variable.threadLocal;
    if (root.kind === "stack") return !steps.includes("pointee");
    if (root.kind === "fresh") return false;
    // An object's own lock is shared if others point to the object.
    if (!steps.includes("pointee")) return !this.#pointsToObjects;
    const members = membersIn(location);
    const counted = [...this.#referenceCounts].some((count) => members.some(({ owner }) => owner === count.owner));
    const stored = members.some((member) => this.#allocated.has(member));
    return stored && !counted && !members.some((member) => this.#borrowing.has(member));
  }

  /** Whether every pointer on the way keeps its value. What a changing one leads to, such as a list's node, changes hands. */
  #isFixedRoute({ key }: Location): boolean {
    return [...key.matchAll(/\*/g)].every(({ index }) =>
      (this.#writes.get(key.slice(0, index)) ?? []).every(({ access }) => this.isInitialisation(access)),
    );
  }

  #noteStore({ location, stored, effect }: Access, run: Run): void {
    const holder = location.steps.at(-1);
    if (effect !== "write" || location.root.kind !== "object" || !holder || holder === "pointee") return;
    if (holder.type.kind !== "pointer") return;
    for (const target of locationsIn(stored)) {
      (target.root.kind === "fresh" ? this.#allocated : this.#borrowing).add(holder);
      if (target.root.kind === "global" && this.#isFixedRoute(target)) append(this.#aliases, holder, target);
      if (target.root.kind !== "object" || target.rootKey === location.rootKey) continue;
      const source = sourceOf(target);
      const moved = run.accesses.some((other) => other.effect === "write" && other.location.key === source?.key);
      if (moved) continue;
      this.#sharedPointers.add(holder);
      const origin = source?.steps.at(-1);
      if (origin && origin !== "pointee") this.#sharedPointers.add(origin);
      this.#pointsToObjects ||= !target.steps.includes("pointee");
    }
  }
}
