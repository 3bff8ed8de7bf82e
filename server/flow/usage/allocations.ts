// Which allocator made the block that each `free` or `realloc` is given, through locals, members, globals and helpers.
import { type AllocatorFamily, apiFacts, type PythonVersion } from "../../../runtime/api";
import {
  type Call,
  type FunctionDefinition,
  functionNamedBy,
  type Initializer,
  isNullConstant,
  type Node,
  pointee,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Model } from "../../model";
import { apiCalled, Bindings, isLocal, isMember, type Place, type Site } from "../bindings";
import { formattedCall } from "./formatted-calls";

export interface Allocation {
  /** `object`: the buffer is part of a Python object, and is nobody's to free. */
  readonly family: AllocatorFamily | "object";
  readonly call: Call;
}

export interface Release {
  readonly site: Site<Call>;
  readonly family: AllocatorFamily;
  readonly allocations: readonly Allocation[];
  /** Whether the block is from one of `allocations` for sure, or is null or not on the heap. */
  readonly certain: boolean;
}

/** Undefined stands for a source that cannot be seen. */
type Sources = readonly (Allocation | undefined)[];

const UNSEEN: Sources = [undefined];
/** Places and helpers visited for one block. Past it the source counts as unseen. */
const MOST_VISITS = 200;

class Tracer {
  readonly #bindings: Bindings;
  readonly #seen = new Set<unknown>();

  constructor(
    readonly model: Model,
    readonly python: PythonVersion,
  ) {
    this.#bindings = Bindings.of(model);
  }

  sourcesOf({ node, fn }: Site<Initializer>): Sources {
    if (node.kind === "list") return node.entries.flatMap(({ value }) => this.sourcesOf({ node: value, fn }));
    const value = withoutCasts(node);
    if (isNullConstant(value) || value.type.kind === "array") return [];
    switch (value.kind) {
      case "address":
        return value.operand.kind === "name" ? [] : UNSEEN;
      case "assignment":
        return this.sourcesOf({ node: value.value, fn });
      case "conditional":
        return [value.whenTrue ?? value.condition, value.whenFalse].flatMap((arm) => this.sourcesOf({ node: arm, fn }));
      case "call":
        return this.#result({ node: value, fn });
      case "subscript":
        return value.array.type.kind === "array" ? this.#held({ node: value, fn }) : this.#element({ node: value, fn });
      case "name":
      case "member":
        return this.#held({ node: value, fn });
      default:
        return UNSEEN;
    }
  }

  /** False the second time, as what was found the first time is already in the answer. */
  #visit(key: unknown): boolean {
    return !this.#seen.has(key) && this.#seen.add(key).size > 0;
  }

  #result(site: Site<Call>): Sources {
    const facts = apiFacts(apiCalled(site.node));
    // A block that is resized with the wrong call is still the first allocator's.
    const [resized] = facts?.allocator?.role === "reallocate" ? site.node.arguments : [];
    const earlier = resized ? this.sourcesOf({ ...site, node: resized }).filter((each) => each !== undefined) : [];
    if (earlier.length > 0) return earlier;
    if (facts?.allocator) return [{ family: facts.allocator.family, call: site.node }];
    if (facts?.pointsInto !== undefined) return [{ family: "object", call: site.node }];
    if (facts?.name === "PyCapsule_GetPointer") return this.#encapsulated(site.fn);
    const callee = this.#bindings.definitionCalled(site);
    if (!callee || this.#seen.size > MOST_VISITS) return UNSEEN;
    return this.#visit(callee) ? this.#bindings.resultsOf(callee).flatMap((result) => this.sourcesOf(result)) : [];
  }

  /** The pointers of the capsules whose destructor this is. */
  #encapsulated(destructor: FunctionDefinition): Sources {
    const made = this.#bindings.callsTo(/^PyCapsule_New$/).flatMap(({ node, fn }) => {
      const [pointer, , given] = node.arguments;
      return pointer && given && functionNamedBy(given) === destructor.symbol ? [{ node: pointer, fn }] : [];
    });
    return made.length > 0 ? made.flatMap((pointer) => this.sourcesOf(pointer)) : UNSEEN;
  }

  /** An element of a block of pointers: what is stored through the same variable or member. */
  #element({ node }: Site): Sources {
    const place = this.#bindings.placeOf(node);
    if (!place || (!isMember(place) && place.storage === "parameter")) return UNSEEN;
    if (!this.#visit(node)) return [];
    const stored = this.#bindings.usesOf(place).flatMap((use) => {
      const element = this.#bindings.parentOf(use);
      const store = element && this.#bindings.parentOf({ node: element, fn: use.fn });
      const isStore = element?.kind === "subscript" && store?.kind === "assignment" && store.target === element;
      return isStore ? this.sourcesOf({ node: store.value, fn: use.fn }) : [];
    });
    return stored.length > 0 ? stored : UNSEEN;
  }

  #held(use: Site): Sources {
    const place = this.#bindings.placeOf(use.node);
    if (!place || this.#seen.size > MOST_VISITS) return UNSEEN;
    const isOwn = !isMember(place) && isLocal(place);
    if (!this.#visit(isOwn ? use.node : place)) return [];
    if (isMember(place) ? place.owner.builtin || place.owner.keyword === "union" : !place.defined) return UNSEEN;
    const given = isOwn ? this.#reaching(place, use) : this.#bindings.valuesOf(place);
    const found = [...given.flatMap((value) => this.sourcesOf(value)), ...this.#filledIn(place)];
    // An untyped member is a slot for anything, so its stores say little about one load.
    const isGeneric = isMember(place) && pointee(place.type)?.kind === "void";
    if (isGeneric && new Set(found.map((each) => each?.family)).size > 1) return UNSEEN;
    return found.length === 0 && given.length === 0 ? UNSEEN : found;
  }

  /** The values that a local may have at a use: those stored before it, back to one that no path skips. */
  #reaching(variable: Variable, use: Site): readonly Site<Initializer>[] {
    const bindings = this.#bindings;
    const around = bindings.ancestorsOf(use);
    const earlier = bindings
      .valuesOf(variable)
      .filter(({ node }) => bindings.precedes(use.fn, node, use.node) && !around.includes(node));
    const hasJumps = this.model.program.nodesOfKind(use.fn, "label").length > 0;
    const last = earlier.findLastIndex((value) => {
      const block = bindings
        .ancestorsOf(value)
        .find(({ kind }) => /^(?:block|if|case|conditional|logical)$/.test(kind));
      return !hasJumps && variable.type.kind !== "array" && block?.kind === "block" && around.includes(block);
    });
    return last >= 0 ? earlier.slice(last) : [...bindings.argumentsOf(variable), ...earlier];
  }

  /** What is written through its address. */
  #filledIn(place: Place): Sources {
    const taken = this.#bindings.usesOf(place).filter((use) => this.#bindings.parentOf(use)?.kind === "address");
    return taken.flatMap((use): Sources => {
      const address = this.#bindings.parentOf(use) as Node;
      const call = this.#bindings.userOf({ node: address, fn: use.fn });
      if (call?.kind !== "call") return UNSEEN;
      const index = call.arguments.findIndex((argument) => withoutCasts(argument) === address);
      const facts = apiFacts(apiCalled(call));
      if (facts?.allocator?.role === "reallocate") return [];
      const units = formattedCall(this.model.program, use.fn, call, this.python)?.format.units ?? [];
      const role = units.flatMap((unit) => unit.arguments).find((each) => each.index === index)?.role;
      if (role === "allocated-output") return [{ family: "PyMem", call }];
      if (role === "text-output") return [{ family: "object", call }];
      return this.#writtenBy({ node: call, fn: use.fn }, index);
    });
  }

  /** What a helper stores through one of its parameters. */
  #writtenBy(site: Site<Call>, index: number): Sources {
    const parameter = this.#bindings.definitionCalled(site)?.parameters[index];
    if (!parameter) return UNSEEN;
    if (!this.#visit(parameter)) return [];
    return this.#bindings.usesOf(parameter).flatMap((use) => {
      const target = this.#bindings.parentOf(use);
      const store = target && this.#bindings.parentOf({ node: target, fn: use.fn });
      if (target?.kind !== "dereference") return target?.kind === "call" ? UNSEEN : [];
      return store?.kind === "assignment" && store.target === target
        ? this.sourcesOf({ ...use, node: store.value })
        : [];
    });
  }
}

const ALLOCATORS = /alloc|free$|dup$|_Del$|^PyMem_|^_?PyObject_(?:GC_)?New/i;

/** Each call that frees or resizes a block, with where the block may come from. */
export function releasesIn(model: Model, python: PythonVersion): readonly Release[] {
  return Bindings.of(model)
    .callsTo(ALLOCATORS)
    .flatMap((site) => {
      const name = apiCalled(site.node);
      const allocator = apiFacts(name)?.allocator;
      const [first] = site.node.arguments;
      if (!allocator || allocator.role === "allocate" || !first) return [];
      const inner = withoutCasts(first);
      const block = name === "PyMem_Resize" && inner.kind === "address" ? inner.operand : inner;
      const sources = new Tracer(model, python).sourcesOf({ node: block, fn: site.fn });
      const allocations = sources.filter((source) => source !== undefined);
      return [{ site, family: allocator.family, allocations, certain: allocations.length === sources.length }];
    });
}
