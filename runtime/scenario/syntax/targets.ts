import type { Expression } from "./ast";
import { PythonSyntaxError } from "./error";

const DESCRIPTIONS: Partial<Record<Expression["kind"], string>> = {
  call: "function call",
  compare: "comparison",
  conditional: "conditional expression",
  dict: "dict literal",
  joined: "f-string expression",
  lambda: "lambda",
  list: "list",
  named: "named expression",
  set: "set display",
  starred: "starred",
  tuple: "tuple",
  yield: "yield expression",
};

export function describeExpression(node: Expression): string {
  if (node.kind === "literal") return /^(None|True|False)$/.test(node.value.type) ? node.value.type : "literal";
  if (node.kind !== "comprehension") return DESCRIPTIONS[node.kind] ?? "expression";
  return node.form === "generator" ? "generator expression" : `${node.form} comprehension`;
}

export function isSingleTarget(node: Expression): boolean {
  return node.kind === "name" || node.kind === "attribute" || node.kind === "subscript";
}

export function checkTarget(node: Expression, action: "assign to" | "delete"): Expression {
  if (isSingleTarget(node)) return node;
  if (node.kind === "starred" && action === "assign to") {
    throw new PythonSyntaxError("starred assignment target must be in a list or tuple", node);
  }
  if (node.kind !== "tuple" && node.kind !== "list") {
    throw new PythonSyntaxError(`cannot ${action} ${describeExpression(node)}`, node);
  }
  if (node.items.filter((item) => item.kind === "starred").length > 1) {
    throw new PythonSyntaxError("multiple starred expressions in assignment", node);
  }
  for (const item of node.items) {
    checkTarget(item.kind === "starred" && action === "assign to" ? item.value : item, action);
  }
  return node;
}
