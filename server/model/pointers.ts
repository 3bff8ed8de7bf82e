// Which functions a pointer may hold. Levels of indirection are not told apart: a pointer, the array that it walks and
// the elements are one place. Structs are told apart by the variable, member or call that holds them, so that two
// types which give one container different callbacks do not get each other's.
import {
  type Assignment,
  type Call,
  type CType,
  calleeOf,
  constantNumber,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  type InitializerList,
  type Member,
  type MemberAccess,
  type RecordDefinition,
  sameType,
  type TranslationUnit,
  type Variable,
} from "../../runtime/c";
import type { Callee, CallSite } from "./call-graph";
import { append, nodesOfKind, type Program, perDefinition } from "./program";

/** Nodes visited for one question. Past it the answer is only some of the functions, which is never a false alarm. */
const VISIT_LIMIT = 4000;

type Place = Variable | Member;

/** A struct or array that may hold functions. */
interface Holder {
  readonly kind: "holder";
  readonly scope: Scope;
  readonly list?: InitializerList;
  readonly place?: Place;
  /** The function that made it, whose parameters `scope` binds. */
  readonly maker?: FunctionDefinition;
}

export type Referent = ({ readonly kind: "function" } & Callee) | Holder;

/** Where an expression stands. `known` answers for the expressions that the asker knows more about. */
export interface Scope {
  readonly unit: TranslationUnit;
  readonly known?: (node: Expression) => readonly Referent[] | undefined;
}

interface Index {
  readonly stores: Map<Place, { readonly node: Assignment; readonly fn: FunctionDefinition }[]>;
  readonly entries: Map<Member, { readonly value: Initializer; readonly unit: TranslationUnit }[]>;
  readonly parameters: Map<Variable, FunctionDefinition>;
}

const LEADS_TO_FUNCTION = new WeakMap<RecordDefinition, boolean>();

/** Whether a value of the type can lead to a function, other than through the API's own structs. */
export function mayLeadToFunction(type: CType, depth: number = 0): boolean {
  if (type.kind === "pointer")
    return (depth === 0 && type.target.kind === "void") || mayLeadToFunction(type.target, depth);
  if (type.kind === "array") return mayLeadToFunction(type.element, depth);
  if (type.kind !== "record") return type.kind === "function";
  const { record } = type;
  const members = depth < 2 && !record.builtin ? record.members : undefined;
  if (!members) return false;
  const known = depth === 0 ? LEADS_TO_FUNCTION.get(record) : undefined;
  const leads = known ?? members.some((member) => mayLeadToFunction(member.type, depth + 1));
  if (depth === 0) LEADS_TO_FUNCTION.set(record, leads);
  return leads;
}

export class Pointers {
  #index: Index | undefined;
  #visits = 0;
  readonly #open = new Set<Initializer>();
  /** How often a cycle or the limit has cut an answer short. */
  #cuts = 0;
  /** What callers pass for a parameter: for good if the answer was whole, else for the present question. */
  readonly #passed = new Map<Variable, readonly Referent[]>();
  readonly #partlyPassed = new Map<Variable, readonly Referent[]>();
  readonly #scopes = new Map<FunctionDefinition, readonly Scope[]>();

  constructor(
    readonly program: Program,
    readonly directCallsOf: (fn: FunctionDefinition) => readonly CallSite[],
  ) {}

  functions(node: Expression, unit: TranslationUnit, known?: Scope["known"]): readonly Callee[] {
    // Nearly every call names its function.
    if (node.kind === "name" && node.symbol.kind === "function" && !known?.(node)) {
      const definition = this.program.definitionOf(node.symbol, unit);
      const callee = { kind: "function", symbol: node.symbol, named: node, definition };
      return !definition || this.program.belongTogether(unit, this.program.unitOf(definition)) ? [callee] : [];
    }
    const found = elements(this.referents(node, { unit, known }), (value, scope) => this.#of(value, scope));
    const callees = new Map<unknown, Callee>();
    for (const referent of found) {
      if (referent.kind !== "function") continue;
      const home = referent.definition && this.program.unitOf(referent.definition);
      if (!home || this.program.belongTogether(unit, home)) callees.set(referent.named ?? referent.symbol, referent);
    }
    return [...callees.values()];
  }

  referents(node: Initializer, scope: Scope): readonly Referent[] {
    if (this.#open.size === 0) {
      this.#visits = 0;
      this.#partlyPassed.clear();
    }
    return this.#of(node, scope);
  }

  #of(node: Initializer, scope: Scope): readonly Referent[] {
    if (node.kind === "list") return [{ kind: "holder", list: node, scope }];
    if (this.#open.has(node) || ++this.#visits > VISIT_LIMIT) {
      this.#cuts++;
      return [];
    }
    this.#open.add(node);
    try {
      return scope.known?.(node) ?? this.#resolve(node, scope);
    } finally {
      this.#open.delete(node);
    }
  }

  #resolve(node: Expression, scope: Scope): readonly Referent[] {
    const of = (inner: Initializer | undefined): readonly Referent[] => (inner ? this.#of(inner, scope) : []);
    switch (node.kind) {
      case "name": {
        const { symbol } = node;
        if (symbol.kind !== "function") return symbol.kind === "variable" ? this.#variable(symbol, scope) : [];
        return [{ kind: "function", symbol, named: node, definition: this.program.definitionOf(symbol, scope.unit) }];
      }
      case "cast":
      case "address":
      case "dereference":
      case "increment":
        return of(node.operand);
      case "subscript":
        return elements(of(node.array), (value, inner) => this.#of(value, inner), constantNumber(node.index));
      case "member":
        return this.#member(node, scope);
      case "conditional":
        return [...of(node.whenTrue ?? node.condition), ...of(node.whenFalse)];
      case "binary":
        return of(node.left);
      case "comma":
        return of(node.right);
      case "assignment":
        return of(node.value);
      case "compound-literal":
        return of(node.initializer);
      case "call":
        return this.#result(node, scope);
      default:
        return [];
    }
  }

  #variable(declared: Variable, scope: Scope): readonly Referent[] {
    const variable = this.program.variable(declared);
    const index = this.#indexed();
    const home = this.program.unitOfGlobal(variable);
    const found: Referent[] = variable.type.kind === "record" ? [{ kind: "holder", place: variable, scope }] : [];
    if (variable.initializer) found.push(...this.#of(variable.initializer, home ? { unit: home } : scope));
    for (const { node, fn } of index.stores.get(variable) ?? []) {
      if (this.#visits > VISIT_LIMIT) break;
      found.push(...this.#of(node.value, home ? { unit: this.program.unitOf(fn) } : scope));
    }
    const fn = index.parameters.get(variable);
    return fn ? [...found, ...this.#passedFor(variable, fn)] : found;
  }

  #passedFor(parameter: Variable, fn: FunctionDefinition): readonly Referent[] {
    const known = this.#passed.get(parameter) ?? this.#partlyPassed.get(parameter);
    if (known && !this.#passed.has(parameter)) this.#cuts++;
    if (known) return known;
    const cuts = this.#cuts;
    const position = fn.parameters.indexOf(parameter);
    const found = new Set<Referent>();
    this.#partlyPassed.set(parameter, []);
    for (const { call, caller } of this.directCallsOf(fn)) {
      if (this.#visits > VISIT_LIMIT) break;
      const argument = call.arguments[position];
      for (const referent of argument ? this.#of(argument, { unit: this.program.unitOf(caller) }) : [])
        found.add(referent);
    }
    const referents = [...found];
    (cuts === this.#cuts && this.#visits <= VISIT_LIMIT ? this.#passed : this.#partlyPassed).set(parameter, referents);
    return referents;
  }

  #member(node: MemberAccess, scope: Scope): readonly Referent[] {
    const written = node.path.at(-1);
    if (!written || written.owner.builtin) return [];
    const member = this.program.member(written);
    const holders = this.#holders(node.object, scope);
    const found: Referent[] = member.type.kind === "record" ? [{ kind: "holder", place: member, scope }] : [];

    for (const holder of holders) {
      const entry = holder.list && entryFor(holder.list, node.name);
      if (entry) found.push(...this.#of(entry, holder.scope));
    }
    if (holders.length === 0) {
      for (const { value, unit } of this.#indexed().entries.get(member) ?? []) found.push(...this.#of(value, { unit }));
    }
    const stores = this.#indexed().stores.get(member) ?? [];
    const makers = holders.filter(({ maker }) => maker && stores.some(({ fn }) => fn === maker));
    for (const { node: store, fn } of stores) {
      const own = makers.filter((holder) => holder.maker === fn).map((holder) => holder.scope);
      for (const inner of own.length > 0 ? own : this.#callScopes(fn)) {
        if (this.#visits > VISIT_LIMIT) return found;
        const targets = store.target.kind === "member" ? this.#holders(store.target.object, inner) : [];
        const made: readonly Holder[] =
          targets.length === 0 && fillsOwnResult(fn, store) ? [{ kind: "holder", maker: fn, scope: inner }] : targets;
        if (own.length > 0 || mayOverlap(holders, made)) found.push(...this.#of(store.value, inner));
      }
    }
    return found;
  }

  #holders(node: Expression, scope: Scope): readonly Holder[] {
    const found = elements(this.#of(node, scope), (value, inner) => this.#of(value, inner));
    return found.filter((referent) => referent.kind === "holder");
  }

  /** One scope for each call of the function, so that its arguments are taken together. */
  #callScopes(fn: FunctionDefinition): readonly Scope[] {
    let scopes = this.#scopes.get(fn);
    if (!scopes) {
      const sites = this.directCallsOf(fn);
      scopes = sites.map(({ call, caller }) => this.#bind(fn, call, { unit: this.program.unitOf(caller) }));
      if (scopes.length === 0) scopes = [{ unit: this.program.unitOf(fn) }];
      this.#scopes.set(fn, scopes);
    }
    return scopes;
  }

  #bind(fn: FunctionDefinition, call: Call, outer: Scope): Scope {
    const known = (node: Expression): readonly Referent[] | undefined => {
      const variable = node.kind === "name" && node.symbol.kind === "variable" ? node.symbol : undefined;
      const argument = variable && call.arguments[fn.parameters.indexOf(variable)];
      return argument && this.#of(argument, outer);
    };
    return { unit: this.program.unitOf(fn), known };
  }

  #result(call: Call, scope: Scope): readonly Referent[] {
    const symbol = calleeOf(call);
    const maker = symbol && this.program.definitionOf(symbol, scope.unit);
    if (!maker) return [];
    const inner = this.#bind(maker, call, scope);
    const found = this.program
      .nodesOfKind(maker, "return")
      .flatMap(({ value }) => (value ? this.#of(value, inner) : []));
    const fresh = found.length === 0 && call.type.kind === "pointer" && call.type.target.kind === "record";
    return fresh ? [{ kind: "holder", maker, scope: inner }] : found;
  }

  #indexed(): Index {
    if (this.#index) return this.#index;
    const index: Index = { stores: new Map(), entries: new Map(), parameters: new Map() };
    const noteEntries = (list: InitializerList, unit: TranslationUnit): void => {
      for (const { member, value } of list.entries) {
        if (member && !member.owner.builtin) append(index.entries, this.program.member(member), { value, unit });
      }
    };
    for (const fn of this.program.functions) {
      for (const parameter of fn.parameters) index.parameters.set(parameter, fn);
      for (const list of this.program.nodesOfKind(fn, "list")) noteEntries(list, this.program.unitOf(fn));
      for (const store of storesIn(fn)) append(index.stores, this.program.place(store.place), store);
    }
    for (const unit of this.program.units) {
      for (const { initializer, type } of unit.globals) {
        if (!initializer || !mayLeadToFunction(type)) continue;
        for (const node of descendants(initializer)) if (node.kind === "list") noteEntries(node, unit);
      }
    }
    this.#index = index;
    return index;
  }
}

/** The assignments of what is no number, each with its target as the function's own unit knows it. */
const storesIn = perDefinition((fn) =>
  nodesOfKind(fn, "assignment").flatMap((node) => {
    const place = node.type.kind === "integer" || node.type.kind === "float" ? undefined : placeOf(node.target);
    return place ? [{ node, fn, place }] : [];
  }),
);

function placeOf(target: Expression): Place | undefined {
  if (target.kind === "name") return target.symbol.kind === "variable" ? target.symbol : undefined;
  if (target.kind === "subscript") return placeOf(target.array);
  if (target.kind === "dereference") return placeOf(target.operand);
  return target.kind === "member" ? target.path.at(-1) : undefined;
}

function isArray(referent: Referent): referent is Holder & { readonly list: InitializerList } {
  return referent.kind === "holder" && referent.list?.type.kind === "array";
}

/** Replaces each array by its elements, or by the one at `index`. */
function elements(
  referents: readonly Referent[],
  resolve: (value: Initializer, scope: Scope) => readonly Referent[],
  index?: number,
): readonly Referent[] {
  if (!referents.some(isArray)) return referents;
  return referents.flatMap((referent) => {
    if (!isArray(referent)) return [referent];
    const entries = referent.list.entries.filter((entry) => index === undefined || entry.index === index);
    return elements(
      entries.flatMap((entry) => resolve(entry.value, referent.scope)),
      resolve,
    );
  });
}

function entryFor(list: InitializerList, name: string): Initializer | undefined {
  for (const { member, value } of list.entries) {
    if (member?.name === name) return value;
    const inner = member && !member.name && value.kind === "list" ? entryFor(value, name) : undefined;
    if (inner) return inner;
  }
  return undefined;
}

/** Whether the store is into the struct that a constructor is about to return. */
function fillsOwnResult(fn: FunctionDefinition, { target }: Assignment): boolean {
  const object = target.kind === "member" ? target.object : undefined;
  const isLocal = object?.kind === "name" && object.symbol.kind === "variable" && object.symbol.storage === "automatic";
  return isLocal && sameType(object.type, fn.type.result);
}

/** Whether a store into one of `targets` can be seen through one of `holders`. None stands for any. */
function mayOverlap(holders: readonly Holder[], targets: readonly Holder[]): boolean {
  if (holders.length === 0) return true;
  if (targets.length === 0) return holders.some((holder) => !holder.maker && !holder.list);
  const identity = (holder: Holder): unknown => holder.place ?? holder.list ?? holder.maker;
  return holders.some((holder) => targets.some((target) => identity(holder) === identity(target)));
}
