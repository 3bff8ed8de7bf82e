// Where each variable and member is used and what it is given, whatever the path.
import {
  type Call,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  type Member,
  type Node,
  type Variable,
  withoutCasts,
} from "../../runtime/c";
import { append, evaluatedNodes, isGenerated, type Model, nodesOfKind, parentsIn, perDefinition } from "../model";

export type Place = Variable | Member;

/** A node, with the function that it stands in. */
export interface Site<T extends Node = Expression> {
  readonly node: T;
  readonly fn: FunctionDefinition;
}

export function isMember(place: Place | undefined): place is Member {
  return place !== undefined && "owner" in place;
}

export function isLocal({ storage }: Variable): boolean {
  return storage !== "static";
}

/** The variable that an expression names, casts aside. */
export function variableOf(node: Initializer | undefined): Variable | undefined {
  const inner = node && node.kind !== "list" ? withoutCasts(node) : undefined;
  return inner?.kind === "name" && inner.symbol.kind === "variable" ? inner.symbol : undefined;
}

/** The calls that release their first argument, or what it points to. */
export const RELEASES = /^Py_(X?DECREF|CLEAR|X?SETREF|DecRef)$/;

/** What an argument names, or is the address of, casts aside. */
export function operandOf(argument: Expression | undefined): Expression | undefined {
  const node = argument && withoutCasts(argument);
  return node?.kind === "address" ? withoutCasts(node.operand) : node;
}

/** The name of the API or libc function that a node calls; "" for anything else. */
export function apiCalled(node: Node | undefined): string {
  const symbol = node?.kind === "call" ? calleeOf(node) : undefined;
  return symbol && !symbol.definition ? symbol.name : "";
}

/** The variable or member that an lvalue is, or is an element of, or is pointed to by, as its own unit knows it. */
function writtenPlace(node: Expression): Place | undefined {
  switch (node.kind) {
    case "name":
      return node.symbol.kind === "variable" ? node.symbol : undefined;
    case "member":
      return node.path.at(-1);
    case "subscript":
      return writtenPlace(node.array);
    case "binary":
      return writtenPlace(node.left);
    case "cast":
    case "address":
    case "dereference":
    case "increment":
      return writtenPlace(node.operand);
    default:
      return undefined;
  }
}

interface Mentions {
  readonly uses: Site[];
  readonly values: Site<Initializer>[];
}

const mentionsIn = perDefinition((fn): ReadonlyMap<Place, Mentions> => {
  const mentions = new Map<Place, Mentions>();
  const of = (place: Place | undefined): Mentions | undefined => {
    if (place && !mentions.has(place)) mentions.set(place, { uses: [], values: [] });
    return place && mentions.get(place);
  };
  for (const node of evaluatedNodes(fn)) {
    if (node.kind === "name" || node.kind === "member") of(writtenPlace(node))?.uses.push({ node, fn });
    else if (node.kind === "assignment" && !node.operator) {
      let target = node.target;
      while (target.kind === "subscript" && target.array.type.kind === "array") target = target.array;
      if (target.kind === "name" || target.kind === "member")
        of(writtenPlace(target))?.values.push({ node: node.value, fn });
    } else if (node.kind === "declaration") {
      for (const { symbol, initializer } of node.declarators)
        if (symbol.kind === "variable" && initializer) of(symbol)?.values.push({ node: initializer, fn });
    } else if (node.kind === "list") {
      for (const { member, value } of node.entries) of(member)?.values.push({ node: value, fn });
    }
  }
  return mentions;
});

const apiCallsIn = perDefinition((fn): ReadonlyMap<string, readonly Site<Call>[]> => {
  const calls = new Map<string, Site<Call>[]>();
  for (const node of nodesOfKind(fn, "call")) if (apiCalled(node)) append(calls, apiCalled(node), { node, fn });
  return calls;
});

export class Bindings {
  /** One entry for each function that mentions the place, until a question merges them. */
  readonly #mentions = new Map<Place, Mentions[]>();
  readonly #functions = new Map<Variable, FunctionDefinition>();
  #calls: Map<string, (readonly Site<Call>[])[]> | undefined;
  /** The functions that the user wrote. */
  readonly functions: readonly FunctionDefinition[];

  private constructor(readonly model: Model) {
    this.functions = model.program.functions.filter((fn) => !isGenerated(fn));
    const note = (mentions: Mentions, place: Place): void =>
      append(this.#mentions, model.program.place(place), mentions);
    for (const fn of this.functions) {
      for (const parameter of fn.parameters) this.#functions.set(parameter, fn);
      mentionsIn(fn).forEach(note);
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
    const place = writtenPlace(node);
    return place && this.model.program.place(place);
  }

  usesOf(place: Place): readonly Site[] {
    return this.#mentionsOf(place).uses;
  }

  /** What functions assign to it or initialise it with; for an array, to its elements. */
  valuesOf(place: Place): readonly Site<Initializer>[] {
    return this.#mentionsOf(place).values;
  }

  #mentionsOf(place: Place): Mentions {
    const parts = this.#mentions.get(place) ?? [];
    if (parts.length === 1) return parts[0] as Mentions;
    const all: Mentions = { uses: [], values: [] };
    for (const { uses, values } of parts) {
      for (const use of uses) all.uses.push(use);
      for (const value of values) all.values.push(value);
    }
    this.#mentions.set(place, [all]);
    return all;
  }

  /** The calls of the API or libc functions whose names match. */
  callsTo(names: RegExp): readonly Site<Call>[] {
    if (!this.#calls) {
      this.#calls = new Map();
      for (const fn of this.functions) for (const [name, sites] of apiCallsIn(fn)) append(this.#calls, name, sites);
    }
    return [...this.#calls].flatMap(([name, sites]) => (names.test(name) ? sites.flat() : []));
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
    return nodesOfKind(fn, "return").flatMap(({ value }) => (value ? [{ node: value, fn }] : []));
  }

  parentOf({ node, fn }: Site<Node>): Node | undefined {
    return parentsIn(fn).get(node);
  }

  /** Its parent, that one's parent, and so on to the function's body. */
  ancestorsOf({ node, fn }: Site<Node>): readonly Node[] {
    const found: Node[] = [];
    const parents = parentsIn(fn);
    for (let parent = parents.get(node); parent; parent = parents.get(parent)) found.push(parent);
    return found;
  }

  /** The nearest ancestor that is no cast. */
  userOf({ node, fn }: Site<Node>): Node | undefined {
    const parents = parentsIn(fn);
    let user = parents.get(node);
    while (user?.kind === "cast") user = parents.get(user);
    return user;
  }

  /** Whether one node of a function is written before another. */
  precedes(fn: FunctionDefinition, earlier: Node, later: Node): boolean {
    const nodes = this.model.program.nodesOf(fn);
    return nodes.indexOf(earlier) < nodes.indexOf(later);
  }
}
