// Which global, or which member of a shared object, an lvalue is part of.
import { apiFacts, formatCall } from "../../../runtime/api";
import { type Expression, type Member, pointee, sameRecord, type Variable, withoutCasts } from "../../../runtime/c";
import { isGenerated, type Model } from "../../model";
import { apiCalled, Bindings, type Site } from "../bindings";
import { isInstanceStruct } from "../holders";
import { phasesOf } from "./phases";

export type StatePlace =
  /** `member`: the one that is touched, if the variable is a struct. */
  | { readonly kind: "global"; readonly variable: Variable; readonly member?: Member }
  /** A member of an instance or of a module's state. */
  | { readonly kind: "member"; readonly member: Member; readonly object: Site }
  /** Whatever a helper's caller points it to. */
  | { readonly kind: "parameter"; readonly variable: Variable };

/** Copies of a pointer that are followed back to its source. */
const MOST_STEPS = 6;

export class StatePlaces {
  readonly #bindings: Bindings;

  constructor(readonly model: Model) {
    this.#bindings = Bindings.of(model);
  }

  /** Undefined for the stack, for an object that is still being made, and for what cannot be traced. */
  of({ node, fn }: Site, steps: number = MOST_STEPS): StatePlace | undefined {
    const { program } = this.model;
    switch (node.kind) {
      case "name": {
        const variable = node.symbol.kind === "variable" ? program.variable(node.symbol) : undefined;
        const isShared = variable?.storage === "static" && variable.origin === "user" && !variable.threadLocal;
        return isShared ? { kind: "global", variable } : undefined;
      }
      case "member": {
        const [first] = node.path;
        if (!first) return undefined;
        const member = program.member(first);
        const object = { node: node.object, fn };
        if (node.arrow && this.#isObject(node.object))
          return !member.owner.builtin && this.#isShared(object, steps)
            ? { kind: "member", member, object }
            : undefined;
        const outer = node.arrow ? this.behind(object, steps) : this.of(object, steps);
        return outer?.kind === "global" && !outer.member ? { ...outer, member } : outer;
      }
      case "subscript":
        return this.behind({ node: node.array, fn }, steps);
      case "dereference":
        return this.behind({ node: node.operand, fn }, steps);
      default:
        return undefined;
    }
  }

  /** What a pointer leads into. A block on the heap counts as part of the place that holds its address. */
  behind({ node, fn }: Site, steps: number = MOST_STEPS): StatePlace | undefined {
    const value = withoutCasts(node);
    if (value.kind === "address") return this.of({ node: value.operand, fn }, steps);
    if (value.kind === "binary") return this.behind({ node: value.left, fn }, steps);
    if (value.kind === "increment") return this.behind({ node: value.operand, fn }, steps);
    if (value.kind !== "name" || value.symbol.kind !== "variable" || value.symbol.storage === "static")
      return this.of({ node: value, fn }, steps);
    if (value.type.kind === "array" || steps === 0) return undefined;
    if (value.symbol.storage === "parameter") return { kind: "parameter", variable: value.symbol };
    // With a second source, the block may have been taken out of its place, as a free list's is.
    const [only, another] = this.#bindings.valuesOf(value.symbol);
    return only && !another && only.node.kind !== "list" ? this.behind({ node: only.node, fn }, steps - 1) : undefined;
  }

  /** Whether it points to a Python object, or to a module's state. */
  #isObject(pointer: Expression): boolean {
    const target = pointee(pointer.type);
    if (target?.kind !== "record") return false;
    const isState = this.model.modules.some(({ state }) => state?.record && sameRecord(state.record, target.record));
    return target.record.builtin || isState || isInstanceStruct(this.model, target);
  }

  /** Whether another thread may have the object too: it came from Python, and was not just made. */
  #isShared({ node, fn }: Site, steps: number): boolean {
    const bindings = this.#bindings;
    const value = withoutCasts(node);
    const anyShared = (sites: readonly Site[]): boolean =>
      steps > 0 && sites.some((site) => this.#isShared(site, steps - 1));
    if (value.kind === "call") {
      const helper = bindings.definitionCalled({ node: value, fn });
      const facts = apiFacts(apiCalled(value));
      if (helper && !isGenerated(helper)) return anyShared(bindings.resultsOf(helper));
      if (facts?.result.kind === "borrowed" || /GetModuleState|^PyModule_GetState/.test(facts?.name ?? "")) return true;
      const passesOn = helper !== undefined || /NewRef$|GetTypeData$/.test(facts?.name ?? "");
      return (
        passesOn && anyShared(value.arguments.slice(helper ? 1 : 0, helper ? 2 : 1).map((each) => ({ node: each, fn })))
      );
    }
    if (value.kind !== "name" || value.symbol.kind !== "variable")
      return value.kind === "member" || value.kind === "subscript";
    const variable = value.symbol;
    const { inUse } = phasesOf(this.model);
    if (variable.storage === "static" || (variable.storage === "parameter" && inUse.entries.has(fn))) return true;
    const isParsed = bindings.usesOf(variable).some((use) => {
      const [address, call] = bindings.ancestorsOf(use).filter(({ kind }) => kind !== "cast");
      return address?.kind === "address" && formatCall(apiCalled(call))?.grammar === "parse";
    });
    const given = bindings.argumentsOf(variable).filter((site) => inUse.functions.has(site.fn));
    const stored = bindings.valuesOf(variable).filter((site): site is Site => site.node.kind !== "list");
    // A free list hands out objects that nobody else has, beside newly allocated ones.
    const isMade = stored.some((site) => apiFacts(apiCalled(withoutCasts(site.node)))?.allocator);
    return isParsed || (!isMade && anyShared([...given, ...stored]));
  }
}
