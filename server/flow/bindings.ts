// Where each variable and member is used and what it is given, whatever the path.
import {
  type Call,
  calleeOf,
  childrenOf,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  type Member,
  type Node,
  type Variable,
  withoutCasts,
} from "../../runtime/c";
import { append, isGenerated, type Model } from "../model";

export type Place = Variable | Member;

/** A node, with the function that it stands in. */
export interface Site<T extends Node = Expression> {
  readonly node: T;
  readonly fn: FunctionDefinition;
}

export function isMember(place: Place): place is Member {
  return "owner" in place;
}

export function isLocal({ storage }: Variable): boolean {
  return storage !== "static";
}

/** The variable that an expression names, casts aside. */
export function variableOf(node: Initializer | undefined): Variable | undefined {
  const inner = node && node.kind !== "list" ? withoutCasts(node) : undefined;
  return inner?.kind === "name" && inner.symbol.kind === "variable" ? inner.symbol : undefined;
}

/** The name of the API or libc function that a node calls; "" for anything else. */
export function apiCalled(node: Node | undefined): string {
  const symbol = node?.kind === "call" ? calleeOf(node) : undefined;
  return symbol && !symbol.definition ? symbol.name : "";
}

export class Bindings {
  readonly #uses = new Map<Place, Site[]>();
  readonly #values = new Map<Place, Site<Initializer>[]>();
  readonly #calls = new Map<string, Site<Call>[]>();
  readonly #functions = new Map<Variable, FunctionDefinition>();
  readonly #parents = new Map<FunctionDefinition, Map<Node, Node>>();
  /** The functions that the user wrote. */
  readonly functions: readonly FunctionDefinition[];

  private constructor(readonly model: Model) {
    this.functions = model.program.functions.filter((fn) => !isGenerated(fn));
    for (const fn of this.functions) {
      for (const parameter of fn.parameters) this.#functions.set(parameter, fn);
      for (const node of model.program.nodesOf(fn)) this.#note(node, fn);
    }
  }

  static of(model: Model): Bindings {
    return model.shared(Bindings.build);
  }

  private static build(model: Model): Bindings {
    return new Bindings(model);
  }

  /** The variable or member that an lvalue is, or is an element of, or is pointed to by. */
  placeOf(node: Expression): Place | undefined {
    const { program } = this.model;
    switch (node.kind) {
      case "name":
        return node.symbol.kind === "variable" ? program.variable(node.symbol) : undefined;
      case "member": {
        const member = node.path.at(-1);
        return member && program.member(member);
      }
      case "subscript":
        return this.placeOf(node.array);
      case "binary":
        return this.placeOf(node.left);
      case "cast":
      case "address":
      case "dereference":
      case "increment":
        return this.placeOf(node.operand);
      default:
        return undefined;
    }
  }

  usesOf(place: Place): readonly Site[] {
    return this.#uses.get(place) ?? [];
  }

  /** What functions assign to it or initialise it with; for an array, to its elements. */
  valuesOf(place: Place): readonly Site<Initializer>[] {
    return this.#values.get(place) ?? [];
  }

  /** The calls of the API or libc functions whose names match. */
  callsTo(names: RegExp): readonly Site<Call>[] {
    return [...this.#calls].flatMap(([name, sites]) => (names.test(name) ? sites : []));
  }

  /** What the direct calls of its function pass for a parameter. */
  argumentsOf(parameter: Variable): readonly (Site & { readonly call: Call })[] {
    const fn = this.#functions.get(parameter);
    if (!fn) return [];
    return this.model.calls.directCallsOf(fn).flatMap(({ call, caller }) => {
      const node = call.arguments[fn.parameters.indexOf(parameter)];
      return node ? [{ node, fn: caller, call }] : [];
    });
  }

  definitionCalled({ node, fn }: Site<Call>): FunctionDefinition | undefined {
    const { program } = this.model;
    const symbol = calleeOf(node);
    return symbol && program.definitionOf(symbol, program.unitOf(fn));
  }

  resultsOf(fn: FunctionDefinition): readonly Site[] {
    return this.model.program
      .nodesOf(fn)
      .flatMap((node) => (node.kind === "return" && node.value ? [{ node: node.value, fn }] : []));
  }

  parentOf({ node, fn }: Site<Node>): Node | undefined {
    let parents = this.#parents.get(fn);
    if (!parents) {
      parents = new Map();
      for (const parent of this.model.program.nodesOf(fn))
        for (const child of childrenOf(parent)) parents.set(child, parent);
      this.#parents.set(fn, parents);
    }
    return parents.get(node);
  }

  /** Its parent, that one's parent, and so on to the function's body. */
  ancestorsOf({ node, fn }: Site<Node>): readonly Node[] {
    const found: Node[] = [];
    for (let parent = this.parentOf({ node, fn }); parent; parent = this.parentOf({ node: parent, fn }))
      found.push(parent);
    return found;
  }

  /** The nearest ancestor that is no cast. */
  userOf(site: Site<Node>): Node | undefined {
    return this.ancestorsOf(site).find(({ kind }) => kind !== "cast");
  }

  /** Whether one node of a function is written before another. */
  precedes(fn: FunctionDefinition, earlier: Node, later: Node): boolean {
    const nodes = this.model.program.nodesOf(fn);
    return nodes.indexOf(earlier) < nodes.indexOf(later);
  }

  #note(node: Node, fn: FunctionDefinition): void {
    if (node.kind === "name" || node.kind === "member") {
      const place = this.placeOf(node);
      if (place) append(this.#uses, place, { node, fn });
    } else if (node.kind === "call" && apiCalled(node)) append(this.#calls, apiCalled(node), { node, fn });
    else if (node.kind === "assignment" && !node.operator) {
      let target = node.target;
      while (target.kind === "subscript" && target.array.type.kind === "array") target = target.array;
      const place = target.kind === "name" || target.kind === "member" ? this.placeOf(target) : undefined;
      if (place) append(this.#values, place, { node: node.value, fn });
    } else if (node.kind === "declaration") {
      for (const { symbol, initializer } of node.declarators)
        if (symbol.kind === "variable" && initializer) append(this.#values, symbol, { node: initializer, fn });
    } else if (node.kind === "list") {
      for (const { member, value } of node.entries)
        if (member) append(this.#values, this.model.program.member(member), { node: value, fn });
    }
  }
}
