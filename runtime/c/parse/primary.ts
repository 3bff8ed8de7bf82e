import { constantValue } from "../constant";
import type { CType } from "../ctype";
import { characterLiteral, elementType, floatLiteral, integerLiteral, literalUnits, unitsText } from "../literals";
import type { Token } from "../token";
import type { Expression } from "../tree";
import * as types from "../types";
import { ParseFailure } from "./cursor";
import { parseTypeName } from "./declarators";
import { parseAssignment, parseExpression } from "./expressions";
import type { Parser } from "./parser";
import { parsePostfix } from "./postfix";
import { parseBlock } from "./statements";
import { undeclaredFunction } from "./symbols";
import { memberAccess } from "./typing";

/** primary := name | constant | string+ | `(` expression `)` | `(` block `)` | a form in SPECIAL_FORMS */
export function parsePrimary(parser: Parser): Expression {
  const first = parser.peek();
  if (first.kind === "string" || (parser.peek(1).kind === "string" && parser.atUnknownName()))
    return parseString(parser);
  if (first.kind === "character")
    return { kind: "integer", ...characterLiteral(first.text), first, last: parser.take() };
  if (first.kind === "number") return parseNumber(parser);
  if (parser.accept("(")) return parseParenthesised(parser, first);
  if (parser.acceptOmission()) return { kind: "unknown", name: undefined, type: types.UNKNOWN, first, last: first };

  const form = SPECIAL_FORMS.get(first.text);
  if (!form) return parser.atName() ? parseName(parser) : parser.fail("an expression");
  parser.take();
  parser.expect("(");
  const build = form(parser);
  return build(first, parser.expect(")"));
}

function parseNumber(parser: Parser): Expression {
  const token = parser.take();
  const integer = integerLiteral(token.text);
  if (integer) return { kind: "integer", value: integer.value, type: integer.type, first: token, last: token };
  const float = floatLiteral(token.text);
  if (!float) throw new ParseFailure(token, `\`${token.text}\` is not a number`);
  return { kind: "float", value: float.value, type: float.type, first: token, last: token };
}

/** An unknown macro among the parts, such as a format from a missing header, makes the text unknown. */
function parseString(parser: Parser): Expression {
  const first = parser.peek();
  const parts: string[] = [];
  let unknown: string | undefined;
  for (;;) {
    if (parser.peek().kind === "string") parts.push(parser.take().text);
    else if (parser.atUnknownName() && (!parser.beginsLine() || !parser.at("(", 1)) && !parser.atName(1)) {
      unknown = parser.take().text;
      if (parser.at("(")) parser.skipBracketed();
    } else break;
  }
  const last = parser.previous;
  const element = parts.map(elementType).find(({ size }) => size > 1) ?? types.CHAR;
  if (unknown) return { kind: "unknown", name: unknown, type: types.pointerTo(element), first, last };
  const units: number[] = [];
  for (const part of parts) literalUnits(part, element.size, units);
  return stringLiteral(units, element, first, last);
}

function stringLiteral(units: readonly number[], element: CType, first: Token, last: Token): Expression {
  const text = unitsText(units, types.sizeOf(element) ?? 1);
  return { kind: "string", units, text, type: types.arrayOf(element, units.length + 1), first, last };
}

function parseParenthesised(parser: Parser, first: Token): Expression {
  if (!parser.at("{")) {
    const inner = parseExpression(parser);
    parser.expect(")");
    return inner;
  }
  const block = parseBlock(parser);
  let final = block.statements.at(-1);
  while (final?.kind === "label") final = final.statement;
  const type = final?.kind === "expression" ? types.decay(final.expression.type) : types.VOID;
  return { kind: "statement-expression", block, type, first, last: parser.expect(")") };
}

const FUNCTION_NAMES = new Set(["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"]);

function parseName(parser: Parser): Expression {
  const symbol = parser.scope.symbol(parser.peek().text);
  if (symbol?.kind === "typedef") return parser.fail("an expression");
  const token = parser.take();
  if (symbol) return { kind: "name", symbol, type: symbol.type, first: token, last: token };
  if (FUNCTION_NAMES.has(token.text)) {
    return stringLiteral(literalUnits(`"${parser.functionName ?? ""}"`, 1), types.CHAR, token, token);
  }
  if (parser.at("(")) return { kind: "name", ...undeclaredFunction(parser, token), first: token, last: token };
  return { kind: "unknown", name: token.text, type: types.UNKNOWN, first: token, last: token };
}

/** Reads what stands between a form's parentheses; the node is built once they are closed. */
type Form = (parser: Parser) => (first: Token, last: Token) => Expression;

function truthOf(value: boolean): ReturnType<Form> {
  return (first, last) => ({ kind: "integer", value: value ? 1n : 0n, type: types.INT, first, last });
}

function chosen(expression: Expression | undefined): ReturnType<Form> {
  return (first, last) => expression ?? { kind: "unknown", name: first.text, type: types.UNKNOWN, first, last };
}

function after<T>(parser: Parser, separator: string, parse: (parser: Parser) => T): T {
  parser.expect(separator);
  return parse(parser);
}

const SPECIAL_FORMS = new Map<string, Form>(
  Object.entries({
    __builtin_offsetof(parser) {
      const typeName = parseTypeName(parser);
      parser.expect(",");
      const name = parser.expectName();
      const record: Expression = { kind: "unknown", name: undefined, type: typeName.type, first: name, last: name };
      const designator = parsePostfix(parser, memberAccess(record, false, { first: name, last: name }), name);
      return (first, last) => ({ kind: "offsetof", typeName, designator, type: types.SIZE, first, last });
    },
    __builtin_va_arg(parser) {
      const list = parseAssignment(parser);
      const { type } = after(parser, ",", parseTypeName);
      return (first, last) => ({ kind: "va-arg", list, type, first, last });
    },
    __builtin_types_compatible_p(parser) {
      return truthOf(types.sameType(parseTypeName(parser).type, after(parser, ",", parseTypeName).type));
    },
    __builtin_constant_p(parser) {
      return truthOf(constantValue(parseAssignment(parser)) !== undefined);
    },
    __builtin_choose_expr(parser) {
      const condition = constantValue(parseAssignment(parser));
      const [whenTrue, whenFalse] = [after(parser, ",", parseAssignment), after(parser, ",", parseAssignment)];
      return chosen(condition === undefined ? undefined : condition ? whenTrue : whenFalse);
    },
    _Generic(parser) {
      const subject = types.decay(parseAssignment(parser).type);
      let match: Expression | undefined;
      let fallback: Expression | undefined;
      while (parser.accept(",")) {
        const type = parser.accept("default") ? undefined : parseTypeName(parser).type;
        const value = after(parser, ":", parseAssignment);
        if (!type) fallback = value;
        else if (!type.isConst && sameQualifiedTarget(subject, type)) match ??= value;
      }
      return chosen(subject.kind === "unknown" ? undefined : (match ?? fallback));
    },
  } satisfies Record<string, Form>),
);

function sameQualifiedTarget(left: CType, right: CType): boolean {
  if (left.kind !== "pointer" || right.kind !== "pointer") return types.sameType(left, right);
  const qualifiersMatch =
    !left.target.isConst === !right.target.isConst && !left.target.isVolatile === !right.target.isVolatile;
  return qualifiersMatch && sameQualifiedTarget(left.target, right.target);
}
