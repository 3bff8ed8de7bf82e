// The state that changes after import with nothing but the GIL to keep threads apart.
import { formatCall } from "../../../runtime/api";
import {
  type Call,
  type Expression,
  type FunctionDefinition,
  type Member,
  type Node,
  pointee,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { append, functionsOf, type Model } from "../../model";
import { apiCalled, Bindings, type Place, type Site } from "../bindings";
import { type Guard, Guards } from "./guards";
import { phasesOf, type Reach } from "./phases";
import { type StatePlace, StatePlaces } from "./state-places";

export interface StateUse extends Site<Node> {
  readonly place: Exclude<StatePlace, { kind: "parameter" }>;
  readonly writes: boolean;
}

/** One global, or all the members of one struct. */
export interface UnguardedState {
  /** Writes first. */
  readonly uses: readonly [StateUse, ...StateUse[]];
  /** A write that does hold a guard, if there is one. */
  readonly guarded: StateUse | undefined;
}

const WRITES_FIRST =
  /^(?:Py_(?:CLEAR|X?SETREF)|PyMem_Resize|(?:__builtin_)?(?:mem(?:cpy|move|set)|strn?(?:cpy|cat)|v?sn?printf|qsort)|PyOS_v?snprintf)$/;

interface Write extends Site<Node> {
  readonly place: StatePlace;
}

class Search {
  readonly #bindings: Bindings;
  readonly #guards: Guards;
  readonly #places: StatePlaces;
  readonly #writes = new Map<FunctionDefinition, readonly Write[]>();
  readonly #methods: ReadonlySet<FunctionDefinition>;

  constructor(readonly model: Model) {
    this.#bindings = Bindings.of(model);
    this.#guards = Guards.of(model);
    this.#places = new StatePlaces(model);
    this.#methods = new Set(model.types.flatMap(functionsOf));
  }

  run(): readonly UnguardedState[] {
    const byState = new Map<Variable | Member["owner"], StateUse[]>();
    for (const fn of phasesOf(this.model).afterImport.functions) {
      for (const { node, place } of this.#writesIn(fn)) {
        if (place.kind === "parameter" || !this.#reach(place).functions.has(fn)) continue;
        append(byState, place.kind === "global" ? place.variable : place.member.owner, {
          node,
          fn,
          place,
          writes: true,
        });
      }
    }
    return [...byState.values()].flatMap((writes) => {
      const [first, ...others] = [...writes, ...this.#readsOf(writes)].filter((use) => !this.#isGuarded(use));
      return first ? [{ uses: [first, ...others] as const, guarded: writes.find((use) => this.#isGuarded(use)) }] : [];
    });
  }

  #reach({ kind }: StatePlace): Reach {
    const { afterImport, inUse } = phasesOf(this.model);
    return kind === "global" ? afterImport : inUse;
  }

  #isGuarded(use: StateUse): boolean {
    const counts = (guard: Guard): boolean => use.place.kind !== "global" || !this.#isPerObject(guard);
    return this.#guards.covers(use, counts, this.#reach(use.place));
  }

  /** Each instance has its own, so it does not keep two instances from one global. */
  #isPerObject({ kind, on, fn }: Guard): boolean {
    if (!this.#methods.has(fn) || on.length === 0) return false;
    return on.every((node) => {
      const place = this.#places.behind({ node, fn });
      return place?.kind === (kind === "section" ? "parameter" : "member") && !this.#isModuleState(place);
    });
  }

  #isModuleState(place: StatePlace): boolean {
    return place.kind === "member" && this.model.modules.some(({ state }) => state?.record === place.member.owner);
  }

  #writesIn(fn: FunctionDefinition): readonly Write[] {
    let writes = this.#writes.get(fn);
    if (writes) return writes;
    this.#writes.set(fn, []);
    const { program } = this.model;
    const stored = (node: Node, target: Expression): readonly Write[] => {
      const place = target.type.isAtomic ? undefined : this.#places.of({ node: target, fn });
      return place ? [{ node, fn, place }] : [];
    };
    writes = [
      ...program.nodesOfKind(fn, "assignment").flatMap((node) => stored(node, node.target)),
      ...program.nodesOfKind(fn, "increment").flatMap((node) => stored(node, node.operand)),
      ...program.nodesOfKind(fn, "call").flatMap((node) =>
        this.#writtenArguments({ node, fn }).flatMap((argument) => {
          const place = this.#places.behind({ node: argument, fn });
          return place ? [{ node, fn, place }] : [];
        }),
      ),
    ].sort((left, right) => left.node.first.spelling.start - right.node.first.spelling.start);
    this.#writes.set(fn, writes);
    return writes;
  }

  /** The pointers that a call writes through. A helper that takes a lock for it does so safely. */
  #writtenArguments(site: Site<Call>): readonly Expression[] {
    const given = site.node.arguments;
    const name = apiCalled(site.node);
    const parse = formatCall(name);
    if (parse?.grammar === "parse")
      return given.slice(parse.first).filter((argument) => {
        const target = withoutCasts(argument).kind === "address" ? pointee(withoutCasts(argument).type) : undefined;
        return target !== undefined && target.kind !== "function" && !target.aliases?.includes("PyTypeObject");
      });
    return WRITES_FIRST.test(name) ? given.slice(0, 1) : this.#writtenByHelper(site);
  }

  #writtenByHelper(site: Site<Call>): readonly Expression[] {
    const helper = this.#bindings.definitionCalled(site);
    if (!helper) return [];
    const open = this.#writesIn(helper).filter(
      (write) => write.place.kind === "parameter" && this.#guards.at(write).length === 0,
    );
    return site.node.arguments.filter((_, index) =>
      open.some(({ place }) => place.kind === "parameter" && place.variable === helper.parameters[index]),
    );
  }

  /** The reads of what these write. Taking an address, as an atomic load or a lock call does, is none. */
  #readsOf(writes: readonly StateUse[]): readonly StateUse[] {
    const members = new Set(writes.map(({ place }) => place.member));
    const written = new Set(writes.map(({ node }) => node));
    return [...new Set(writes.map(({ place }) => holderOf(place)))].flatMap((holder) =>
      this.#bindings.usesOf(holder).flatMap((use) => {
        const { node, place } = this.#widened(use, holder);
        const user = this.#bindings.parentOf({ node, fn: use.fn });
        const isWrite = user && written.has(user) && (user.kind !== "assignment" || user.target === node);
        if (!place || isWrite || user?.kind === "address" || node.type.isAtomic) return [];
        const changes = members.has(place.member) || members.has(undefined);
        return changes && this.#reach(place).functions.has(use.fn) ? [{ node, fn: use.fn, place, writes: false }] : [];
      }),
    );
  }

  /** The largest lvalue round a use that is still part of the same holder: `table.rows[i]` for `table`. */
  #widened({ node, fn }: Site, holder: Place): { node: Expression; place: StateUse["place"] | undefined } {
    const outer = this.#bindings.parentOf({ node, fn });
    const isPart = outer?.kind === "member" || (outer?.kind === "subscript" && outer.array === node);
    const wider = isPart ? this.#widened({ node: outer, fn }, holder) : undefined;
    if (wider?.place) return wider;
    const place = this.#places.of({ node, fn });
    return { node, place: place && place.kind !== "parameter" && holderOf(place) === holder ? place : undefined };
  }
}

function holderOf(place: StateUse["place"]): Place {
  return place.kind === "global" ? place.variable : place.member;
}

function search(model: Model): readonly UnguardedState[] {
  return new Search(model).run();
}

export function unguardedState(model: Model): readonly UnguardedState[] {
  return model.shared(search);
}
