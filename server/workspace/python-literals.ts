// What a Python script says in literals. Nothing is run, and whatever would need running is unknown.
import type { Block, Expression, Expressions, Statement } from "../../runtime/scenario/syntax/ast";
import { parseModule } from "../../runtime/scenario/syntax/statements";
import { remember } from "./collections";

/** `null` is `None`, and `undefined` is unknown. A list may have unknown items, and lack those that are added later. */
export type Literal = string | null | undefined | readonly Literal[];

export interface LiteralCall {
  readonly positional: readonly Literal[];
  readonly keywords: ReadonlyMap<string, Literal>;
  /** It stands under an `if`, so it may be for another platform. */
  readonly conditional: boolean;
}

type Node = Expression | Statement;

/** Names followed for one value, which also stops a cycle. */
const MAX_DEPTH = 12;
/** Expressions evaluated in all, since a few names can double a list many times over. */
const MAX_STEPS = 100_000;

/** The calls of the functions whose names match. Throws if the text is not Python. */
export function literalCalls(text: string, names: RegExp): LiteralCall[] {
  const module = parseModule(text);
  const script = new Script(module);
  const calls: LiteralCall[] = [];
  walk(module, false, (node, conditional) => {
    if (node.kind === "call" && names.test(lastName(node.callee)))
      calls.push({ ...script.argumentsOf(node), conditional });
  });
  return calls;
}

function walk(value: unknown, conditional: boolean, visit: (node: Node, conditional: boolean) => void): void {
  if (typeof value !== "object" || value === null) return;
  const kind = "kind" in value ? value.kind : undefined;
  if (kind) visit(value as Node, conditional);
  if (kind === "literal") return;
  for (const part of Object.values(value)) walk(part, conditional || kind === "if" || kind === "conditional", visit);
}

function lastName(callee: Expression): string {
  return callee.kind === "name" || callee.kind === "attribute" ? callee.name : "";
}

class Script {
  /** Every value that a name is given; undefined for one that is computed, such as a loop's. */
  readonly #values = new Map<string, (Expression | undefined)[]>();
  /** The lists that are always added to a name's. */
  readonly #additions = new Map<string, Expression[]>();
  #budget = MAX_STEPS;

  constructor(module: Block) {
    const give = (name: string, value?: Expression): void => void remember(this.#values, name, () => []).push(value);
    const bind = (target: Expression, value?: Expression): void => {
      if (target.kind === "name") give(target.name, value);
      else if (target.kind === "tuple" || target.kind === "list") for (const item of target.items) bind(item);
    };
    walk(module, false, (node) => {
      if (node.kind === "assign") for (const target of node.targets) bind(target, node.value);
      else if (node.kind === "annotated" && node.value) bind(node.target, node.value);
      else if (node.kind === "for") bind(node.target);
      else if (node.kind === "function") for (const { name } of node.parameters.positional) give(name);
      else if (
        node.kind === "call" &&
        node.callee.kind === "attribute" &&
        /^(remove|pop|clear)$/.test(node.callee.name)
      )
        bind(node.callee.value);
    });
    for (const statement of module) this.#noteAddition(statement);
  }

  argumentsOf({ positional, keywords }: Expressions["call"]): Omit<LiteralCall, "conditional"> {
    const named = keywords.flatMap(({ name, value }) => (name ? [[name, value] as const] : this.#entriesOf(value)));
    return {
      positional: positional.map((value) => this.#evaluate(value, 0)),
      keywords: new Map(named.map(([name, value]) => [name, this.#evaluate(value, 0)])),
    };
  }

  #noteAddition(statement: Statement): void {
    const add = (target: Expression, list: Expression): void => {
      if (target.kind === "name") remember(this.#additions, target.name, () => []).push(list);
    };
    if (statement.kind === "augmented" && statement.operator === "+") add(statement.target, statement.value);
    if (statement.kind !== "expression" || statement.value.kind !== "call") return;
    const { callee, positional, start, end } = statement.value;
    if (callee.kind !== "attribute" || !positional[0]) return;
    if (callee.name === "extend") add(callee.value, positional[0]);
    if (callee.name === "append") add(callee.value, { kind: "list", items: positional, start, end });
  }

  #onlyValueOf(name: string): Expression | undefined {
    const values = this.#values.get(name);
    return values?.length === 1 ? values[0] : undefined;
  }

  /** Of `**options`. */
  #entriesOf(options: Expression): (readonly [string, Expression])[] {
    const value = options.kind === "name" ? this.#onlyValueOf(options.name) : options;
    if (value?.kind === "call" && lastName(value.callee) === "dict")
      return value.keywords.flatMap(({ name, value: inner }) => (name ? [[name, inner] as const] : []));
    return (value?.kind === "dict" ? value.entries : []).flatMap(({ key, value: inner }) => {
      const name = this.#evaluate(key, 0);
      return typeof name === "string" ? [[name, inner] as const] : [];
    });
  }

  #evaluate(node: Expression | undefined, depth: number): Literal {
    if (!node || depth > MAX_DEPTH || --this.#budget < 0) return undefined;
    const of = (inner: Expression | undefined): Literal => this.#evaluate(inner, depth);
    switch (node.kind) {
      case "literal":
        return literalValue(node.value);
      case "list":
      case "tuple":
        return node.items.flatMap((item) => (item.kind === "starred" ? itemsOf(of(item.value)) : [of(item)]));
      case "binary":
        return node.operator === "+" ? sum(of(node.left), of(node.right)) : undefined;
      case "name": {
        const parts = [this.#onlyValueOf(node.name), ...(this.#additions.get(node.name) ?? [])];
        return parts.map((part) => this.#evaluate(part, depth + 1)).reduce(sum);
      }
      case "call": {
        const parts = lastName(node.callee) === "join" && !isText(node.callee) ? node.positional.map(of) : [undefined];
        return parts.every((part) => typeof part === "string") ? parts.join("/") : undefined;
      }
      default:
        return undefined;
    }
  }
}

/** `",".join(…)`, as against `os.path.join(…)`. */
function isText(callee: Expression): boolean {
  return callee.kind === "attribute" && callee.value.kind === "literal";
}

function literalValue(value: Expressions["literal"]["value"]): Literal {
  if (value.type === "str") return value.value.map((point) => String.fromCodePoint(point)).join("");
  if (value.type === "tuple") return value.items.map(literalValue);
  if (value.type === "int") return String(value.value);
  return value.type === "None" ? null : undefined;
}

export function itemsOf(value: Literal): readonly Literal[] {
  return Array.isArray(value) ? value : [undefined];
}

function sum(left: Literal, right: Literal): Literal {
  if (typeof left === "string" && typeof right === "string") return left + right;
  return Array.isArray(left) || Array.isArray(right) ? [...itemsOf(left), ...itemsOf(right)] : undefined;
}
