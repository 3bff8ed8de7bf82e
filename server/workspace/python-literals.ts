// Follows a build script's literals through its names and branches. Nothing is run, and whatever would need running is unknown.
import {
  allParameters,
  type Block,
  type Expression,
  type Expressions,
  type Literal,
  type Statement,
} from "../../runtime/scenario/syntax/ast";
import { parseModule } from "../../runtime/scenario/syntax/statements";
import {
  afterMethod,
  bounded,
  callMethod,
  callOuter,
  common,
  compare,
  folderOf,
  itemsOf,
  joined,
  operate,
  outerValue,
  textOf,
  truthOf,
  type Value,
} from "./python-values";

export interface LiteralCall {
  readonly positional: readonly Value[];
  readonly keywords: ReadonlyMap<string, Value>;
  /** It stands under a condition that is unknown. */
  readonly conditional: boolean;
}

/** One way through the script. */
interface Path {
  names: Map<string, Value>;
  readonly conditional: boolean;
  /** It has returned or raised. */
  ended?: boolean;
}

interface Definition {
  readonly body: Block;
  readonly parameters: readonly string[];
  readonly conditional: boolean;
}

/** The calls of the functions whose names match, but for those on other platforms. Throws if the text is not Python. */
export function literalCalls(text: string, names: RegExp): LiteralCall[] {
  const script = new Script(names);
  script.scope(parseModule(text), { names: new Map(), conditional: false });
  return script.calls;
}

class Script {
  readonly calls: LiteralCall[] = [];
  /** The dotted name that each imported name stands for. */
  readonly #imports = new Map<string, string>();
  #definitions: Definition[] = [];

  constructor(private readonly wanted: RegExp) {}

  /** A function is not followed from its callers. It is read once, when the names round it have their last values. */
  scope(body: Block, path: Path): void {
    const definitions: Definition[] = [];
    this.#definitions = definitions;
    this.#block(body, path);
    for (const { body: inner, parameters, conditional } of definitions)
      this.scope(inner, {
        names: new Map([...path.names, ...parameters.map((name) => [name, undefined] as const)]),
        conditional,
      });
  }

  #block(block: Block, path: Path): void {
    for (const statement of block) if (!path.ended) this.#statement(statement, path);
  }

  /** Keeps what holds after any one of the blocks. */
  #either(blocks: readonly Block[], path: Path): void {
    const ways = blocks.map((block) => {
      const way: Path = { names: new Map(path.names), conditional: true };
      this.#block(block, way);
      return way;
    });
    const [first, ...rest] = ways.filter(({ ended }) => !ended);
    path.ended = !first;
    if (!first) return;
    path.names = first.names;
    for (const { names } of rest)
      for (const name of new Set([...names.keys(), ...first.names.keys()]))
        first.names.set(name, common(first.names.get(name), names.get(name)));
  }

  #statement(node: Statement, path: Path): void {
    const of = (expression: Expression): Value => this.#evaluate(expression, path);
    switch (node.kind) {
      case "expression":
        of(node.value);
        break;
      case "assign": {
        const value = of(node.value);
        for (const target of node.targets) this.#assign(target, value, path);
        break;
      }
      case "annotated":
        if (node.value) this.#assign(node.target, of(node.value), path);
        break;
      case "augmented":
        this.#assign(node.target, operate(node.operator, of(node.target), of(node.value)), path);
        break;
      case "delete":
        for (const target of node.targets) this.#assign(target, undefined, path);
        break;
      case "return":
      case "raise":
        if (node.kind === "return" && node.value) of(node.value);
        path.ended = true;
        break;
      case "import":
        for (const { name, as } of node.modules) if (as) this.#imports.set(as, name);
        break;
      case "importFrom":
        for (const { name, as } of node.names === "*" ? [] : node.names)
          this.#imports.set(as ?? name, `${node.module}.${name}`);
        break;
      case "if": {
        const truth = truthOf(of(node.test));
        if (truth === undefined) this.#either([node.body, node.otherwise], path);
        else this.#block(truth ? node.body : node.otherwise, path);
        break;
      }
      case "for":
      case "while":
        if (node.kind === "for") this.#assign(node.target, undefined, path);
        this.#either([node.body, []], path);
        break;
      case "match":
        this.#either([...node.cases.map(({ body }) => body), []], path);
        break;
      case "try":
        this.#either([[...node.body, ...node.otherwise], ...node.handlers.map(({ body }) => body)], path);
        this.#block(node.finally, path);
        break;
      case "with":
        for (const { target } of node.items) if (target) this.#assign(target, undefined, path);
        this.#block(node.body, path);
        break;
      case "function":
      case "class": {
        const parameters = node.kind === "function" ? allParameters(node.parameters).map(({ name }) => name) : [];
        this.#definitions.push({ body: node.body, parameters, conditional: path.conditional });
        path.names.set(node.name, undefined);
        break;
      }
    }
  }

  #assign(target: Expression, value: Value, path: Path): void {
    if (target.kind === "name") path.names.set(target.name, bounded(value));
    else if (target.kind === "tuple" || target.kind === "list")
      for (const item of target.items) this.#assign(item, undefined, path);
    else if (target.kind === "subscript") {
      const [holder, key] = [this.#evaluate(target.value, path), this.#evaluate(target.index, path)];
      const changed =
        holder instanceof Map && typeof key === "string" ? new Map(holder).set(key, bounded(value)) : undefined;
      this.#assign(target.value, changed, path);
    }
  }

  /** Such as `os.path.join`, if the script has not set its first name. */
  #dotted(node: Expression, path: Path): string | undefined {
    if (node.kind === "name")
      return path.names.has(node.name) ? undefined : (this.#imports.get(node.name) ?? node.name);
    const owner = node.kind === "attribute" && this.#dotted(node.value, path);
    return owner ? `${owner}.${node.name}` : undefined;
  }

  #items(nodes: readonly Expression[], path: Path): Value[] {
    return nodes.flatMap((node) =>
      node.kind === "starred" ? itemsOf(this.#evaluate(node.value, path)) : [this.#evaluate(node, path)],
    );
  }

  #evaluate(node: Expression, path: Path): Value {
    const of = (inner: Expression): Value => bounded(this.#evaluate(inner, path));
    const dotted = this.#dotted(node, path);
    if (dotted) return outerValue(dotted);
    switch (node.kind) {
      case "literal":
        return literalValue(node.value);
      case "name":
        return path.names.get(node.name);
      case "attribute":
        return node.name === "parent" ? folderOf(of(node.value)) : undefined;
      case "list":
      case "tuple":
      case "set":
        return this.#items(node.items, path);
      case "dict":
        return new Map(node.entries.flatMap(({ key, value }) => entriesOf(key && (textOf(of(key)) ?? ""), of(value))));
      case "subscript": {
        const [holder, key] = [of(node.value), of(node.index)];
        return holder instanceof Map ? holder.get(textOf(key) ?? "") : undefined;
      }
      case "joined":
        return joined(node.parts.map(of), "");
      case "formatted":
        return node.conversion || node.spec ? undefined : of(node.value);
      case "binary":
        return operate(node.operator, of(node.left), of(node.right));
      case "unary": {
        const truth = node.operator === "not" ? truthOf(of(node.operand)) : undefined;
        return truth === undefined ? undefined : !truth;
      }
      case "logical": {
        const [left, right, decisive] = [of(node.left), of(node.right), node.operator === "or"];
        if (truthOf(left) !== undefined) return truthOf(left) === decisive ? left : right;
        return right === decisive ? decisive : undefined;
      }
      case "compare": {
        const [link, another] = node.links;
        return link && !another ? compare(link.operator, of(node.left), of(link.right)) : undefined;
      }
      case "conditional": {
        const truth = truthOf(of(node.test));
        if (truth !== undefined) return of(truth ? node.whenTrue : node.whenFalse);
        const way = { ...path, conditional: true };
        return common(this.#evaluate(node.whenTrue, way), this.#evaluate(node.whenFalse, way));
      }
      case "comprehension": {
        const inner = { ...path, names: new Map(path.names) };
        for (const { target } of node.clauses) this.#assign(target, undefined, inner);
        this.#evaluate(node.value, inner);
        return undefined;
      }
      case "call":
        return this.#call(node, path);
      default:
        return undefined;
    }
  }

  #call({ callee, ...written }: Expressions["call"], path: Path): Value {
    const positional = this.#items(written.positional, path);
    const keywords = new Map(
      written.keywords.flatMap(({ name, value }) => entriesOf(name, this.#evaluate(value, path))),
    );
    if ((callee.kind === "name" || callee.kind === "attribute") && this.wanted.test(callee.name))
      this.calls.push({ positional, keywords, conditional: path.conditional });
    const receiver = callee.kind === "attribute" ? this.#evaluate(callee.value, path) : undefined;
    const dotted = this.#dotted(callee, path);
    if (dotted && receiver === undefined) return callOuter(dotted, positional, keywords);
    if (callee.kind !== "attribute") return undefined;
    const after = afterMethod(receiver, callee.name, keywords.size > 0 ? [keywords] : positional);
    if (after !== receiver) this.#assign(callee.value, after, path);
    return callMethod(receiver, callee.name, positional);
  }
}

/** With no key, it is `**value`. */
function entriesOf(key: string | undefined, value: Value): (readonly [string, Value])[] {
  return key === undefined ? [...(value instanceof Map ? value : [])] : [[key, value]];
}

function literalValue(value: Literal): Value {
  if (value.type === "str") return value.value.map((point) => String.fromCodePoint(point)).join("");
  if (value.type === "tuple") return value.items.map(literalValue);
  if (value.type === "int") return value.value;
  if (value.type === "True" || value.type === "False") return value.type === "True";
  return value.type === "None" ? null : undefined;
}
