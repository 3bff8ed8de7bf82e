// The parser takes more than a compiler does. This looks in ported code for what a compiler would not.
import {
  type CType,
  calleeOf,
  descendants,
  type Expression,
  type FunctionDefinition,
  type Node,
  textOf,
} from "../../../runtime/c";
import { refuse } from "../refusal";
import { isHandle } from "./handles/lifetimes";

/** The name, if the node is one that nothing declares. */
export function undeclaredName(node: Node): string | undefined {
  if (node.kind === "unknown") return node.name;
  return node.kind === "call" && calleeOf(node)?.origin === "undeclared" ? node.callee.first.text : undefined;
}

/** Each value that the node converts, with the type that it becomes; none for one that is used as a number or a pointer. */
function conversionsIn(
  fn: FunctionDefinition,
  node: Node,
): readonly (readonly [Expression | undefined, CType | undefined])[] {
  switch (node.kind) {
    case "assignment":
      return [[node.value, node.target.type]];
    case "return":
      return [[node.value, fn.type.result]];
    case "declaration":
      return node.declarators.map(({ initializer, type }) => [
        initializer?.kind === "list" ? undefined : initializer,
        type,
      ]);
    case "call":
      return (calleeOf(node)?.type.parameters ?? []).map(({ type }, position) => [node.arguments[position], type]);
    case "cast":
      return node.type.kind === "void" ? [] : [[node.operand, node.type]];
    case "unary":
      return [[node.operand, undefined]];
    case "binary":
    case "logical":
      return [
        [node.left, undefined],
        [node.right, undefined],
      ];
    case "conditional":
      return [
        [node.condition, undefined],
        [node.whenTrue, node.whenFalse.type],
      ];
    default:
      return "condition" in node ? [[node.condition, undefined]] : [];
  }
}

/** `excused`: the names that nothing declared before the port either. */
export function requireWellFormed(fn: FunctionDefinition, excused: ReadonlySet<string | undefined>): void {
  const fail = (node: Node): never => refuse(`its translation would not compile, at \`${textOf(node)}\``);
  for (const node of descendants(fn.body)) {
    const name = undeclaredName(node);
    if (name && !excused.has(name)) fail(node);
    const called = node.kind === "call" ? calleeOf(node)?.definition?.type : undefined;
    if (
      node.kind === "call" &&
      called?.prototyped &&
      !called.variadic &&
      called.parameters.length !== node.arguments.length
    )
      fail(node);
    for (const [value, type] of conversionsIn(fn, node)) {
      if (!value || value.type.kind === "unknown" || type?.kind === "unknown") continue;
      if (isHandle(value.type) !== (type !== undefined && isHandle(type))) fail(value);
    }
  }
}
