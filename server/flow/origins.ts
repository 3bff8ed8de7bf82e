// What memory an lvalue may lie in, and whether that memory outlives the call from Python.
import { apiFacts } from "../../runtime/api";
import { type Call, type Expression, type Initializer, pointee, type Variable, withoutCasts } from "../../runtime/c";
import { isGenerated, type Model } from "../model";
import { apiCalled, Bindings, isLocal, type Site } from "./bindings";
import { isInstanceStruct } from "./holders";

export interface Block {
  readonly kind: "heap";
  /** The allocating call, then the calls of the helpers that returned its result. */
  readonly calls: readonly [Site<Call>, ...Site<Call>[]];
}

export type Storage =
  | { readonly kind: "stack"; readonly variable: Variable | undefined }
  | { readonly kind: "global"; readonly variable: Variable }
  /** `made` is the allocating call, if it is one of the C API's. */
  | { readonly kind: "instance"; readonly made?: Site<Call> }
  | Block;

/** Nodes visited for one question. Past it the answer is only some of the memory, which is never a false alarm. */
const VISIT_LIMIT = 2000;

/** The calls that keep a pointer after they return. */
const KEEPERS = /^(H?PyCapsule_(New|Set\w*)|PyLong_FromVoidPtr|pthread_setspecific|tss_set|PyThread_tss_set)$/;
const INSTANCE_DATA = /^(_HPy_AsStruct_\w+|HPy_AsStruct\w*|PyObject_GetTypeData)$/;
const INSTANCE_ALLOCATORS = /^_?PyObject_(GC_)?New(Var)?$/;

export class Origins {
  readonly #bindings: Bindings;
  readonly #open = new Set<Initializer>();
  #visits = 0;
  #stores: readonly { readonly target: Site | undefined; readonly blocks: readonly Block[] }[] | undefined;

  private constructor(readonly model: Model) {
    this.#bindings = Bindings.of(model);
  }

  static of(model: Model): Origins {
    return model.shared(Origins.build);
  }

  private static build(model: Model): Origins {
    return new Origins(model);
  }

  /** Empty if nothing is known. */
  storageOf({ node, fn }: Site): readonly Storage[] {
    switch (node.kind) {
      case "name": {
        if (node.symbol.kind !== "variable") return [];
        const variable = this.model.program.variable(node.symbol);
        return [isLocal(variable) ? { kind: "stack", variable } : { kind: "global", variable }];
      }
      case "member":
        return node.arrow ? this.pointees({ node: node.object, fn }) : this.storageOf({ node: node.object, fn });
      case "subscript":
        return this.pointees({ node: node.array, fn });
      case "dereference":
        return this.pointees({ node: node.operand, fn });
      case "compound-literal":
        return [{ kind: "stack", variable: undefined }];
      default:
        return [];
    }
  }

  /** The memory that a pointer may lead into. */
  pointees({ node, fn }: Site<Initializer>): readonly Storage[] {
    if (this.#open.size === 0) this.#visits = 0;
    if (this.#open.has(node) || ++this.#visits > VISIT_LIMIT) return [];
    this.#open.add(node);
    try {
      if (node.kind === "list") return node.entries.flatMap(({ value }) => this.pointees({ node: value, fn }));
      const found = this.#resolve({ node, fn });
      const target = pointee(node.type);
      return found.length === 0 && target && isInstanceStruct(this.model, target) ? [{ kind: "instance" }] : found;
    } finally {
      this.#open.delete(node);
    }
  }

  /** Whether it is still there when the call from Python has returned. A block is if lasting memory points to it. */
  outlivesCall(storage: Storage, seen: Set<unknown> = new Set()): boolean {
    if (storage.kind !== "heap") return storage.kind !== "stack";
    return this.#pointerStores().some((store) => {
      if (seen.has(store) || !store.blocks.some((block) => mayBeSame(block, storage))) return false;
      seen.add(store);
      return !store.target || this.storageOf(store.target).some((holder) => this.outlivesCall(holder, seen));
    });
  }

  #resolve({ node, fn }: Site): readonly Storage[] {
    const of = (inner: Expression): readonly Storage[] => this.pointees({ node: inner, fn });
    if (node.type.kind === "array") return this.storageOf({ node, fn });
    switch (node.kind) {
      case "address":
        return this.storageOf({ node: node.operand, fn });
      case "cast":
      case "increment":
        return of(node.operand);
      case "binary":
        return of(node.left.type.kind === "integer" ? node.right : node.left);
      case "comma":
        return of(node.right);
      case "assignment":
        return of(node.value);
      case "conditional":
        return [...of(node.whenTrue ?? node.condition), ...of(node.whenFalse)];
      case "call":
        return this.#result({ node, fn });
      case "subscript":
        return node.array.type.kind === "array" ? this.#loaded({ node, fn }) : [];
      case "name":
      case "member":
        return this.#loaded({ node, fn });
      default:
        return [];
    }
  }

  #loaded(site: Site): readonly Storage[] {
    const place = this.#bindings.placeOf(site.node);
    if (!place || ("owner" in place && place.owner.builtin)) return [];
    const given = [...this.#bindings.valuesOf(place), ...("owner" in place ? [] : this.#bindings.argumentsOf(place))];
    const found = given.flatMap((value) => this.pointees(value));
    if (given.length > 0) return found;
    // Nothing in sight sets the pointer, but what it leads to lasts as long as its holder does.
    return this.storageOf(site).filter(({ kind }) => kind === "global" || kind === "instance");
  }

  #result(site: Site<Call>): readonly Storage[] {
    const name = apiCalled(site.node);
    if (INSTANCE_DATA.test(name)) return [{ kind: "instance" }];
    if (INSTANCE_ALLOCATORS.test(name)) return [{ kind: "instance", made: site }];
    if (name === "alloca" || name === "__builtin_alloca") return [{ kind: "stack", variable: undefined }];
    if (name && apiFacts(name)?.allocator) return [{ kind: "heap", calls: [site] }];
    const callee = this.#bindings.definitionCalled(site);
    if (!callee) return [];
    if (isGenerated(callee)) return [{ kind: "instance" }];
    return this.#bindings
      .resultsOf(callee)
      .flatMap((result) => this.pointees(result))
      .map((storage): Storage => {
        const isOwn = storage.kind === "heap" && storage.calls.at(-1)?.fn === callee;
        return isOwn ? { kind: "heap", calls: [...storage.calls, site] } : storage;
      });
  }

  /** Each store of a heap pointer. One with no target is handed to something that keeps it. */
  #pointerStores(): readonly { readonly target: Site | undefined; readonly blocks: readonly Block[] }[] {
    if (this.#stores) return this.#stores;
    const { program, calls } = this.model;
    const store = (target: Site | undefined, value: Site): { target: Site | undefined; blocks: readonly Block[] } => ({
      target,
      blocks: this.pointees(value).filter((storage) => storage.kind === "heap"),
    });
    const assigned = this.#bindings.functions.flatMap((fn) =>
      program.nodesOf(fn).flatMap((node) => {
        if (node.kind !== "assignment" || withoutCasts(node.value).type.kind !== "pointer") return [];
        return [store({ node: node.target, fn }, { node: node.value, fn })];
      }),
    );
    const kept = this.#bindings
      .callsTo(KEEPERS)
      .flatMap(({ node, fn }) => node.arguments.map((argument) => store(undefined, { node: argument, fn })));
    // A snippet does not show who takes a function's result.
    const returned = this.#bindings.functions
      .filter((fn) => program.unitOf(fn).snippet && calls.directCallsOf(fn).length === 0)
      .flatMap((fn) => this.#bindings.resultsOf(fn).map((result) => store(undefined, result)));
    this.#stores = [...assigned, ...kept, ...returned].filter(({ blocks }) => blocks.length > 0);
    return this.#stores;
  }
}

function mayBeSame(left: Block, right: Block): boolean {
  return left.calls.every(({ node }, index) => (right.calls[index]?.node ?? node) === node);
}
