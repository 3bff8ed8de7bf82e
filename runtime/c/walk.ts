import type { Call, Expression, FunctionSymbol, Node } from "./tree";

/** The nodes directly inside one, in source order. Operands that are never evaluated (`sizeof`, `offsetof`) count too. */
export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case "member":
      return [node.object];
    case "subscript":
      return [node.array, node.index];
    case "call":
      return node.arguments.toSpliced(0, 0, node.callee);
    case "unary":
    case "dereference":
    case "address":
    case "increment":
    case "cast":
      return [node.operand];
    case "sizeof":
    case "alignof":
      return present(node.operand);
    case "binary":
    case "logical":
    case "comma":
      return [node.left, node.right];
    case "assignment":
      return [node.target, node.value];
    case "conditional":
    case "if":
      return present(node.condition, node.whenTrue, node.whenFalse);
    case "offsetof":
      return [node.designator];
    case "compound-literal":
      return [node.initializer];
    case "statement-expression":
      return [node.block];
    case "va-arg":
      return [node.list];
    case "list":
      return node.entries.map((entry) => entry.value);
    case "declaration":
      return node.declarators.map(({ initializer }) => initializer).filter((value) => value !== undefined);
    case "block":
      return node.statements;
    case "expression":
      return [node.expression];
    case "while":
      return [node.condition, node.body];
    case "do":
      return [node.body, node.condition];
    case "for":
      return present(node.setup, node.condition, node.step, node.body);
    case "switch":
      return [node.subject, node.body];
    case "case":
      return present(node.value, node.through, node.statement);
    case "label":
      return [node.statement];
    case "goto":
      return typeof node.target === "string" ? NONE : [node.target];
    case "return":
      return present(node.value);
    case "unknown-loop":
      return [node.head, node.body];
    case "function":
      return [node.body];
    default:
      return NONE;
  }
}

const NONE: readonly Node[] = [];

function present(...nodes: readonly (Node | undefined)[]): readonly Node[] {
  return nodes.filter((node) => node !== undefined);
}

/** The node and everything inside it, parents first, without going into the nodes that `enter` refuses. */
export function descendants(root: Node, enter?: (node: Node) => boolean): readonly Node[] {
  const found: Node[] = [];
  const pending: Node[] = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node);
    if (node.kind === "name" || (enter && !enter(node))) continue;
    const children = childrenOf(node);
    for (let index = children.length - 1; index >= 0; index--) pending.push(children[index] as Node);
  }
  return found;
}

/** For `descendants`: false for the nodes whose operands never run. */
export function isEvaluated(node: Node): boolean {
  return node.kind !== "sizeof" && node.kind !== "alignof" && node.kind !== "offsetof";
}

export function withoutCasts(expression: Expression): Expression {
  let inner = expression;
  while (inner.kind === "cast") inner = inner.operand;
  return inner;
}

/** The function that an expression names: `f`, `&f`, `*f` or a cast of one. */
export function functionNamedBy(expression: Expression): FunctionSymbol | undefined {
  let inner = expression;
  while (inner.kind === "cast" || inner.kind === "address" || inner.kind === "dereference") inner = inner.operand;
  return inner.kind === "name" && inner.symbol.kind === "function" ? inner.symbol : undefined;
}

/** Undefined for a call through a pointer. */
export function calleeOf(call: Call): FunctionSymbol | undefined {
  return functionNamedBy(call.callee);
}
