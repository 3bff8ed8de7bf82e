import { BINARY_PRECEDENCE } from "../operators";
import type { Token } from "../token";
import type { ArithmeticOperator, Binary, Expression, TypeName, UnaryOperator } from "../tree";
import * as types from "../types";
import { parseTypeName } from "./declarators";
import { atEmptyMacro, atParenthesisedType } from "./guesses";
import { parseInitializer } from "./initializers";
import type { Parser } from "./parser";
import { parsePostfix } from "./postfix";
import { parsePrimary } from "./primary";
import { declareByAssignment, supplyAddress } from "./snippet";
import { binary, conditionalType, dereferencedType, operandType, promotedType } from "./typing";

const ASSIGNMENTS = new Set(["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="]);

/** expression := assignment (`,` assignment)* */
export function parseExpression(parser: Parser): Expression {
  const first = parser.peek();
  let left = parseAssignment(parser);
  while (parser.accept(",")) {
    const right = parseAssignment(parser);
    left = { kind: "comma", left, right, type: types.decay(right.type), first, last: parser.previous };
  }
  return left;
}

/** assignment := conditional (assignment-operator assignment)? */
export function parseAssignment(parser: Parser): Expression {
  const first = parser.peek();
  // Tables hold most of a large file's expressions.
  if (first.kind === "number" && parser.at(",", 1)) return parsePrimary(parser);
  const written = parseConditional(parser);
  if (!ASSIGNMENTS.has(parser.peek().text)) return written;
  parser.enter();
  const operator = (parser.take().text.slice(0, -1) || undefined) as ArithmeticOperator | undefined;
  const value = supplyAddress(parser, parseAssignment(parser), written.type);
  const target = operator ? written : declareByAssignment(parser, written, value);
  const type = types.unqualified(target.type);
  const operands = operator ? operandType(operator, target, value) : type;
  return parser.leave({
    kind: "assignment",
    operator,
    target,
    value,
    operandType: operands,
    type,
    first,
    last: parser.previous,
  });
}

/** conditional := binary (`?` expression? `:` conditional)? */
export function parseConditional(parser: Parser): Expression {
  const first = parser.peek();
  const condition = parseBinary(parser, 1);
  if (!parser.accept("?")) return condition;
  parser.enter();
  const whenTrue = parser.at(":") ? undefined : parseExpression(parser);
  parser.expect(":");
  const whenFalse = parseConditional(parser);
  const type = conditionalType(whenTrue ?? condition, whenFalse);
  return parser.leave({ kind: "conditional", condition, whenTrue, whenFalse, type, first, last: parser.previous });
}

/** binary := cast (binary-operator cast)*, by precedence climbing */
function parseBinary(parser: Parser, lowest: number): Expression {
  const first = parser.peek();
  const { nesting } = parser;
  let left = parseCast(parser);
  for (let length = 1; ; length++) {
    const operator = parser.peek().text;
    const precedence = BINARY_PRECEDENCE.get(operator) ?? 0;
    if (precedence < lowest) break;
    // A long chain is a deep tree for whatever walks it later, though real code has far longer chains than nests.
    if (length % 4 === 0) parser.enter();
    parser.take();
    const right = parseBinary(parser, precedence + 1);
    const last = parser.previous;
    left =
      operator === "&&" || operator === "||"
        ? { kind: "logical", operator, left, right, type: types.INT, first, last }
        : binary(operator as Binary["operator"], left, right, { first, last });
  }
  parser.nesting = nesting;
  return left;
}

/** cast := `(` type-name `)` (cast | braced-initializer postfix*) | unary */
function parseCast(parser: Parser): Expression {
  parser.enter();
  if (!parser.at("(") || !atParenthesisedType(parser, false)) return parser.leave(parseUnary(parser));
  const first = parser.peek();
  const typeName = parseParenthesisedType(parser);
  if (parser.at("{")) return parser.leave(parseCompoundLiteral(parser, typeName, first));
  const operand = parseCast(parser);
  return parser.leave({
    kind: "cast",
    typeName,
    operand,
    type: types.unqualified(typeName.type),
    first,
    last: parser.previous,
  });
}

function parseParenthesisedType(parser: Parser): TypeName {
  parser.expect("(");
  const typeName = parseTypeName(parser);
  parser.expect(")");
  return typeName;
}

function parseCompoundLiteral(parser: Parser, typeName: TypeName, first: Token): Expression {
  const { initializer, type } = parseInitializer(parser, typeName.type);
  return parsePostfix(parser, { kind: "compound-literal", initializer, type, first, last: parser.previous }, first);
}

/** unary := unary-operator cast | `&&` label | measure | primary postfix* */
function parseUnary(parser: Parser): Expression {
  while (mayFollowEmptyMacro(parser.peek(1)) && atEmptyMacro(parser)) parser.take();
  const first = parser.peek();
  const operator = first.text;
  if (operator === "sizeof") return parseMeasure(parser, "sizeof");
  if (operator === "_Alignof" || operator === "__alignof" || operator === "__alignof__")
    return parseMeasure(parser, "alignof");
  if (parser.accept("&&")) {
    const last = parser.expectName();
    return { kind: "label-address", label: parser.scope.label(last.text), type: types.VOID_POINTER, first, last };
  }
  if (!PREFIXES.has(operator)) return parsePostfix(parser, parsePrimary(parser), first);

  parser.take();
  const operand = parseCast(parser);
  const last = parser.previous;
  switch (operator) {
    case "__extension__":
      return operand;
    case "__real__":
    case "__imag__":
      return { kind: "unknown", name: operator, type: types.UNKNOWN, first, last };
    case "&":
      return { kind: "address", operand, type: types.pointerTo(operand.type), first, last };
    case "*":
      return { kind: "dereference", operand, type: dereferencedType(operand), first, last };
    case "++":
    case "--": {
      const step = operator === "++" ? 1 : -1;
      return { kind: "increment", step, prefix: true, operand, type: types.unqualified(operand.type), first, last };
    }
    default: {
      const type = operator === "!" ? types.INT : promotedType(operand);
      return { kind: "unary", operator: operator as UnaryOperator, operand, type, first, last };
    }
  }
}

function mayFollowEmptyMacro({ kind, text }: Token): boolean {
  return kind === "identifier" || text === "++" || text === "--";
}

const PREFIXES = new Set(["&", "*", "+", "-", "~", "!", "++", "--", "__extension__", "__real__", "__imag__"]);

/** measure := (`sizeof` | `_Alignof`) (`(` type-name `)` | unary) */
function parseMeasure(parser: Parser, kind: "sizeof" | "alignof"): Expression {
  parser.enter();
  const first = parser.take();
  const open = parser.peek();
  const typeName = atParenthesisedType(parser, true) ? parseParenthesisedType(parser) : undefined;
  let operand: Expression | undefined;
  if (!typeName) operand = parseUnary(parser);
  else if (parser.at("{")) operand = parseCompoundLiteral(parser, typeName, open);
  const measured = operand ? { type: operand.type, first: operand.first, last: operand.last } : (typeName as TypeName);
  return parser.leave({ kind, measured, operand, type: types.SIZE, first, last: parser.previous });
}
