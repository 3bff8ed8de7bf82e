import {
  allParameters,
  type Block,
  type Expression,
  type Expressions,
  type Parameters,
  type Range,
  type Statements,
} from "../syntax/ast";
import { PythonSyntaxError } from "../syntax/error";
import { capturesOf, valuesOf } from "../syntax/patterns";
import { argumentValues, defaultValues, operandsOf } from "../syntax/walk";

/** `name` is looked up in the frame's namespace, then in the globals; a `free` variable is an outer scope's `cell`. */
export type Storage = "local" | "cell" | "free" | "global" | "name";

export class Scope {
  readonly parameters: string[] = [];
  readonly bound = new Set<string>();
  readonly used = new Set<string>();
  readonly declared = new Map<string, { readonly scope: "global" | "nonlocal"; readonly at: Range }>();
  readonly cells = new Set<string>();
  readonly free = new Set<string>();
  /** By the node that opens each. */
  readonly children = new Map<Range, Scope>();
  isGenerator = false;
  isAsync = false;
  hasAnnotations = false;

  constructor(
    readonly kind: "module" | "class" | "function" | "comprehension",
    readonly parent: Scope | undefined,
    readonly className: string | undefined,
  ) {}

  get isFunction(): boolean {
    return this.kind === "function" || this.kind === "comprehension";
  }

  /** Inside a class, `__secret` stands for `_Class__secret`. */
  mangle(name: string): string {
    const owner = this.className?.replace(/^_+/, "");
    return owner && name.startsWith("__") && !name.endsWith("__") && !name.includes(".") ? `_${owner}${name}` : name;
  }

  storageOf(name: string): Storage {
    const declared = this.declared.get(name)?.scope;
    if (declared) return declared === "global" ? "global" : "free";
    if (this.bound.has(name)) return this.isFunction ? (this.cells.has(name) ? "cell" : "local") : "name";
    if (this.free.has(name)) return "free";
    return this.isFunction ? "global" : "name";
  }

  child(node: Range): Scope {
    const child = this.children.get(node);
    if (!child) throw new Error("the node opens no scope");
    return child;
  }
}

export function analyseScopes(body: Block): Scope {
  const module = new Scope("module", undefined, undefined);
  visitBlock(module, body);
  resolve(module);
  return module;
}

function resolve(scope: Scope): void {
  for (const name of scope.used) {
    if (!scope.bound.has(name) && !scope.declared.has(name)) capture(scope, name);
  }
  for (const [name, { scope: declared, at }] of scope.declared) {
    if (declared === "nonlocal" && !capture(scope, name)) {
      throw new PythonSyntaxError(`no binding for nonlocal '${name}' found`, at);
    }
  }
  for (const child of scope.children.values()) resolve(child);
}

/** Makes `name` a cell of the outer scope that binds it, and free in every scope on the way there. */
function capture(scope: Scope, name: string): boolean {
  const outer = scope.parent;
  if (!outer) return false;
  if (outer.isFunction && outer.declared.get(name)?.scope === "global") return false;
  const binds = outer.isFunction
    ? outer.bound.has(name) && !outer.declared.has(name)
    : outer.kind === "class" && name === "__class__";
  if (binds) outer.cells.add(name);
  else if (!capture(outer, name)) return false;
  scope.free.add(name);
  return true;
}

function open(scope: Scope, node: Range, kind: Scope["kind"], className?: string): Scope {
  const child = new Scope(kind, scope, className ?? scope.className);
  scope.children.set(node, child);
  return child;
}

function openFunction(scope: Scope, node: Range, parameters: Parameters): Scope {
  const child = open(scope, node, "function");
  for (const { name } of allParameters(parameters)) {
    child.parameters.push(child.mangle(name));
    bind(child, name);
  }
  return child;
}

function bind(scope: Scope, name: string): void {
  scope.bound.add(scope.mangle(name));
}

function bindTargets(scope: Scope, ...targets: readonly (Expression | undefined)[]): void {
  for (const target of targets) {
    if (target?.kind === "name") bind(scope, target.name);
    else if (target?.kind === "starred") bindTargets(scope, target.value);
    else if (target?.kind === "tuple" || target?.kind === "list") bindTargets(scope, ...target.items);
    else visit(scope, target);
  }
}

function visit(scope: Scope, ...nodes: readonly (Expression | undefined)[]): void {
  for (const node of nodes) {
    if (!node) continue;
    for (const operand of operandsOf(node)) visit(scope, operand);
    if (node.kind === "name") {
      scope.used.add(scope.mangle(node.name));
      if (node.name === "super" && scope.isFunction) scope.used.add("__class__");
    } else if (node.kind === "lambda") visit(openFunction(scope, node, node.parameters), node.body);
    else if (node.kind === "comprehension") visitComprehension(scope, node);
    else if (node.kind === "await" && scope.kind === "comprehension") scope.isAsync = true;
    else if (node.kind === "named") bindNamed(scope, node);
    else if (node.kind === "yield" || node.kind === "yieldFrom") {
      if (scope.kind === "comprehension") throw new PythonSyntaxError("'yield' inside a comprehension", node);
      if (!scope.isFunction) throw new PythonSyntaxError("'yield' outside function", node);
      scope.isGenerator = true;
    }
  }
}

function visitComprehension(scope: Scope, node: Expressions["comprehension"]): void {
  const child = open(scope, node, "comprehension");
  child.isGenerator = node.form === "generator";
  child.parameters.push(".0");
  bind(child, ".0");
  for (const clause of node.clauses) {
    if (clause !== node.clauses[0]) visit(child, clause.iterable);
    bindTargets(child, clause.target);
    visit(child, ...clause.conditions);
  }
  visit(child, node.key, node.value);
  child.isAsync ||= node.clauses.some((clause) => clause.async);
  if (child.isAsync && !child.isGenerator && scope.kind === "comprehension") scope.isAsync = true;
}

/** `:=` in a comprehension binds in the scope around it. */
function bindNamed(scope: Scope, node: Expressions["named"]): void {
  const name = scope.mangle(node.name);
  let owner = scope;
  for (; owner.kind === "comprehension" && owner.parent; owner = owner.parent) {
    if (owner.bound.has(name)) {
      throw new PythonSyntaxError(
        `assignment expression cannot rebind comprehension iteration variable '${name}'`,
        node,
      );
    }
  }
  owner.bound.add(name);
  if (owner === scope) return;
  if (owner.kind === "class") {
    throw new PythonSyntaxError("assignment expression within a comprehension cannot be used in a class body", node);
  }
  const global = owner.kind === "module" || owner.declared.get(name)?.scope === "global";
  scope.declared.set(name, { scope: global ? "global" : "nonlocal", at: node });
}

function declare(scope: Scope, node: Statements["declare"]): void {
  const fail = (message: string): never => {
    throw new PythonSyntaxError(message, node);
  };
  if (node.scope === "nonlocal" && !scope.parent) fail("nonlocal declaration not allowed at module level");
  for (const name of node.names.map((spelling) => scope.mangle(spelling))) {
    if (scope.parameters.includes(name)) fail(`name '${name}' is parameter and ${node.scope}`);
    if (scope.used.has(name)) fail(`name '${name}' is used prior to ${node.scope} declaration`);
    if (scope.bound.has(name)) fail(`name '${name}' is assigned to before ${node.scope} declaration`);
    if ((scope.declared.get(name)?.scope ?? node.scope) !== node.scope) fail(`name '${name}' is nonlocal and global`);
    scope.declared.set(name, { scope: node.scope, at: node });
  }
}

function visitBranches(scope: Scope, node: Statements["if" | "while"]): void {
  visit(scope, node.test);
  visitBlock(scope, node.body, node.otherwise);
}

type Visitors = { readonly [K in keyof Statements]?: (scope: Scope, node: Statements[K]) => void };

const VISITORS: Visitors = {
  expression: (scope, node) => visit(scope, node.value),
  return: (scope, node) => visit(scope, node.value),
  raise: (scope, node) => visit(scope, node.exception, node.cause),
  assert: (scope, node) => visit(scope, node.test, node.message),
  delete: (scope, node) => bindTargets(scope, ...node.targets),
  declare,
  if: visitBranches,
  while: visitBranches,
  assign(scope, node) {
    visit(scope, node.value);
    bindTargets(scope, ...node.targets);
  },
  augmented(scope, node) {
    visit(scope, node.value);
    bindTargets(scope, node.target);
  },
  annotated(scope, node) {
    scope.hasAnnotations = true;
    visit(scope, node.value, node.annotation);
    bindTargets(scope, node.target);
  },
  import(scope, node) {
    for (const module of node.modules) bind(scope, module.as ?? module.name.replace(/\..*/, ""));
  },
  importFrom(scope, node) {
    if (node.names !== "*") for (const alias of node.names) bind(scope, alias.as ?? alias.name);
    else if (scope.parent) throw new PythonSyntaxError("import * only allowed at module level", node);
  },
  for(scope, node) {
    visit(scope, node.iterable);
    bindTargets(scope, node.target);
    visitBlock(scope, node.body, node.otherwise);
  },
  try(scope, node) {
    visitBlock(scope, node.body, node.otherwise);
    for (const handler of node.handlers) {
      visit(scope, handler.type);
      if (handler.name) bind(scope, handler.name);
      visitBlock(scope, handler.body);
    }
    visitBlock(scope, node.finally);
  },
  match(scope, node) {
    visit(scope, node.subject);
    for (const { pattern, guard, body } of node.cases) {
      for (const name of capturesOf(pattern)) bind(scope, name);
      visit(scope, ...valuesOf(pattern), guard);
      visitBlock(scope, body);
    }
  },
  with(scope, node) {
    for (const item of node.items) {
      visit(scope, item.manager);
      bindTargets(scope, item.target);
    }
    visitBlock(scope, node.body);
  },
  function(scope, node) {
    bind(scope, node.name);
    const annotations = allParameters(node.parameters).map((parameter) => parameter.annotation);
    visit(scope, ...node.decorators, ...defaultValues(node.parameters), ...annotations, node.returns);
    const child = openFunction(scope, node, node.parameters);
    child.isAsync = node.async ?? false;
    visitBlock(child, node.body);
  },
  class(scope, node) {
    bind(scope, node.name);
    visit(scope, ...node.decorators, ...argumentValues(node.bases));
    visitBlock(open(scope, node, "class", node.name), node.body);
  },
};

function visitStatement<K extends keyof Statements>(scope: Scope, kind: K, node: Statements[K]): void {
  VISITORS[kind]?.(scope, node);
}

function visitBlock(scope: Scope, ...blocks: readonly Block[]): void {
  for (const node of blocks.flat()) visitStatement(scope, node.kind, node);
}
