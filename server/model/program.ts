import {
  childrenOf,
  descendants,
  type FunctionDefinition,
  type FunctionSymbol,
  isEvaluated,
  type Member,
  type Node,
  producerOf,
  type TranslationUnit,
  type Variable,
} from "../../runtime/c";

type Linkable = FunctionSymbol | Variable;

/**
 * A definition never changes, and outlives the edits to other bodies, so what is worked out from it alone serves every
 * later model. The result must hold no model, and no line or offset.
 */
export function perDefinition<T>(compute: (fn: FunctionDefinition) => T): (fn: FunctionDefinition) => T {
  const known = new WeakMap<FunctionDefinition, T>();
  return (fn) => {
    let result = known.get(fn);
    if (result === undefined && !known.has(fn)) {
      result = compute(fn);
      known.set(fn, result);
    }
    return result as T;
  };
}

export const evaluatedNodes = perDefinition((fn) => descendants(fn.body, isEvaluated));
const nodesByKind = perDefinition((fn) => {
  const byKind = new Map<Node["kind"], Node[]>();
  for (const node of evaluatedNodes(fn)) append(byKind, node.kind, node);
  return byKind;
});

const NO_NODES: readonly Node[] = [];

export function nodesOfKind<Kind extends Node["kind"]>(
  fn: FunctionDefinition,
  kind: Kind,
): readonly (Node & { kind: Kind })[] {
  return (nodesByKind(fn).get(kind) ?? NO_NODES) as (Node & { kind: Kind })[];
}

/** The parent of each node of a body that can run. */
export const parentsIn = perDefinition((fn): ReadonlyMap<Node, Node> => {
  const parents = new Map<Node, Node>();
  for (const parent of evaluatedNodes(fn)) {
    if (parent.kind === "name") continue;
    for (const child of childrenOf(parent)) parents.set(child, parent);
  }
  return parents;
});

/** The module that a function initialises, if it is an init function. */
export function initialisedModule(fn: FunctionDefinition): string | undefined {
  return /^(?:PyInit|HPyInit|PyModExport)_(\w+)$/.exec(fn.symbol.name)?.[1];
}

/** Whether a built-in macro such as `HPyType_HELPERS` wrote the definition. */
export function isGenerated(fn: FunctionDefinition): boolean {
  return producerOf(fn.body.first)?.macro.builtin ?? false;
}

export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}

/** Units, linked. A non-static name links only when exactly one unit defines it, and never between two modules. */
export class Program {
  /** Every definition, and each snippet's top-level statements. */
  readonly functions: readonly FunctionDefinition[];
  readonly #units = new Map<FunctionDefinition | Variable, TranslationUnit>();
  readonly #exported = new Map<string, (FunctionDefinition | Variable)[]>();
  readonly #moduleUnits = new Set<TranslationUnit>();
  readonly #members = new Map<string, Member>();
  readonly #canonical = new Map<Member, Member>();

  constructor(readonly units: readonly TranslationUnit[]) {
    this.functions = units.flatMap((unit) => (unit.script ? [...unit.functions, unit.script] : unit.functions));
    for (const unit of units) {
      if (unit.script) this.#units.set(unit.script, unit);
      for (const fn of unit.functions) {
        this.#units.set(fn, unit);
        if (fn.symbol.linkage === "external") append(this.#exported, fn.symbol.name, fn);
        if (initialisedModule(fn)) this.#moduleUnits.add(unit);
      }
      for (const variable of unit.globals) {
        this.#units.set(variable, unit);
        if (variable.linkage === "external" && variable.defined) append(this.#exported, variable.name, variable);
      }
    }
  }

  unitOf(fn: FunctionDefinition): TranslationUnit {
    const unit = this.#units.get(fn);
    if (!unit) throw new Error(`\`${fn.symbol.name}\` is not a function of this program`);
    return unit;
  }

  /** Undefined for a local or a built-in variable. */
  unitOfGlobal(variable: Variable): TranslationUnit | undefined {
    return this.#units.get(variable);
  }

  /** Whether code of both units can be in one extension. */
  belongTogether(left: TranslationUnit, right: TranslationUnit): boolean {
    return left === right || !this.#moduleUnits.has(left) || !this.#moduleUnits.has(right);
  }

  definitionOf(symbol: FunctionSymbol, from: TranslationUnit): FunctionDefinition | undefined {
    if (symbol.origin === "builtin" || symbol.origin === "compiler") return undefined;
    if (symbol.definition) return this.#units.has(symbol.definition) ? symbol.definition : undefined;
    const linked = this.#link(symbol, from);
    return linked?.kind === "function" ? linked : undefined;
  }

  /** The one object that stands for a variable in every unit. */
  variable(variable: Variable): Variable {
    const from = variable.defined ? undefined : this.#units.get(variable);
    const linked = from && this.#link(variable, from);
    return linked?.kind === "variable" ? linked : variable;
  }

  /** The one object that stands for a member in every unit that includes its struct. */
  member(member: Member): Member {
    if (this.units.length === 1 || member.owner.builtin) return member;
    const known = this.#canonical.get(member);
    if (known) return known;
    const { file, start } = member.token.spelling;
    const key = `${file.path}:${start}:${member.owner.typedefName ?? member.owner.tag}:${member.name}`;
    const first = this.#members.get(key) ?? member;
    this.#members.set(key, first);
    this.#canonical.set(member, first);
    return first;
  }

  /** The same, for what may be either. */
  place(place: Variable | Member): Variable | Member {
    return "owner" in place ? this.member(place) : this.variable(place);
  }

  /** The nodes of a body that can run, parents first. */
  nodesOf(fn: FunctionDefinition): readonly Node[] {
    return evaluatedNodes(fn);
  }

  /** Those of one kind, without a pass over the rest. */
  nodesOfKind<Kind extends Node["kind"]>(fn: FunctionDefinition, kind: Kind): readonly (Node & { kind: Kind })[] {
    return nodesOfKind(fn, kind);
  }

  #link(symbol: Linkable, from: TranslationUnit): FunctionDefinition | Variable | undefined {
    const candidates = symbol.linkage === "external" ? this.#exported.get(symbol.name) : undefined;
    const only = candidates?.length === 1 ? candidates[0] : undefined;
    const home = only && this.#units.get(only);
    return home && this.belongTogether(from, home) ? only : undefined;
  }
}
