// The liberties of a snippet: C as people paste it into a discussion. Each function here does nothing in a C file.
import type { CType } from "../ctype";
import type { Declaration, Expression, Initializer, Node } from "../tree";
import { arrayOf, decay, pointerTo, sameType, UNKNOWN, unqualified } from "../types";
import { descendants, isEvaluated } from "../walk";
import { parseInitializer } from "./initializers";
import type { Parser } from "./parser";
import type { Specifiers } from "./specifiers";
import { type Declared, newVariable } from "./symbols";

/** `struct { … } Point;` means a typedef: nobody names such a variable with a capital. */
export function lacksTypedef(parser: Parser, specifiers: Specifiers, { name, type, defining }: Declared): boolean {
  if (!parser.unit.snippet || defining || specifiers.storage || type.kind !== "record") return false;
  return specifiers.last.text === "}" && (/^[A-Z]|_t$|Object$/.test(name.text) || name.text === type.record.tag);
}

/** A struct where a pointer to it is wanted lacks its `&`. */
export function supplyAddress(parser: Parser, value: Expression, wanted: CType): Expression {
  if (!parser.unit.snippet || wanted.kind !== "pointer" || value.type.kind !== "record") return value;
  if (!sameType(wanted.target, value.type) || value.kind === "call") return value;
  return { kind: "address", operand: value, type: pointerTo(value.type), first: value.first, last: value.last };
}

/** `f({ 0 })`: a braced list where an argument belongs is a literal of the parameter's type. */
export function parseBracedArgument(parser: Parser, wanted: CType): Expression | undefined {
  if (!parser.unit.snippet || !parser.at("{")) return undefined;
  const first = parser.peek();
  const { initializer, type } = parseInitializer(
    parser,
    wanted.kind === "pointer" ? arrayOf(wanted.target, undefined) : wanted,
  );
  return { kind: "compound-literal", initializer, type, first, last: parser.previous };
}

/** Assigning to an undeclared name declares it, with the value's type. */
export function declareByAssignment(parser: Parser, target: Expression, value: Expression): Expression {
  if (!parser.unit.snippet || target.kind !== "unknown" || target.name === undefined) return target;
  const type = value.type.kind === "void" ? UNKNOWN : unqualified(decay(value.type));
  const symbol = newVariable(parser, target.first, type, "static");
  parser.unit.fileScope.declare(symbol);
  parser.products.globals.push(symbol);
  return { kind: "name", symbol, type, first: target.first, last: target.last };
}

/** Marks the variables whose initialisers must run, in order with the statements; true if there are any. */
export function markScriptVariables(declaration: Declaration): boolean {
  let found = false;
  for (const { symbol, initializer } of declaration.declarators) {
    if (symbol.kind !== "variable" || !initializer || !needsRunning(initializer)) continue;
    symbol.storage = "script";
    found = true;
  }
  return found;
}

function needsRunning(initializer: Initializer): boolean {
  const mayRun = (node: Node): boolean =>
    isEvaluated(node) && !(node.kind === "address" && node.operand.kind === "name");
  return descendants(initializer, mayRun).some((node) => {
    if (node.kind === "name") return node.symbol.kind === "variable" && node.type.kind !== "array";
    return ["call", "assignment", "increment", "statement-expression"].includes(node.kind);
  });
}
