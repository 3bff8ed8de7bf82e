import type { Token } from "../token";
import type { Expression } from "../tree";
import { calledType, UNKNOWN, unqualified } from "../types";
import { isCloser, isOpener, ParseFailure } from "./cursor";
import { parseAssignment, parseExpression } from "./expressions";
import { looksLikeMacro } from "./guesses";
import type { Parser } from "./parser";
import { parseBracedArgument, supplyAddress } from "./snippet";
import { UNDECLARED_FUNCTION } from "./symbols";
import { call, memberAccess, subscript } from "./typing";

/** postfix := `[` expression `]` | `(` arguments `)` | (`.` | `->`) name | `++` | `--` */
export function parsePostfix(parser: Parser, start: Expression, first: Token): Expression {
  const { nesting } = parser;
  for (let node = start; ; parser.enter()) {
    const { text } = parser.peek();
    if (text === "(") {
      const given = parseArguments(parser, node);
      node = call(node, given, { first, last: parser.previous });
    } else if (text === "[") {
      parser.take();
      const index = parseExpression(parser);
      node = subscript(node, index, { first, last: parser.expect("]") });
    } else if (text === "." || text === "->") {
      parser.take();
      node = memberAccess(node, text === "->", { first, last: parser.expectName() });
    } else if (text === "++" || text === "--") {
      const step = text === "++" ? 1 : -1;
      node = {
        kind: "increment",
        step,
        prefix: false,
        operand: node,
        type: unqualified(node.type),
        first,
        last: parser.take(),
      };
    } else {
      parser.nesting = nesting;
      return node;
    }
  }
}

function parseArguments(parser: Parser, callee: Expression): readonly Expression[] {
  const parameters = calledType(callee.type)?.parameters ?? [];
  const mayBeMacro =
    callee.type === UNDECLARED_FUNCTION && parser.closerAhead(0, looksLikeMacro(callee.first.text)) !== undefined;
  const given: Expression[] = [];
  parser.take();
  if (parser.accept(")")) return given;
  do {
    const wanted = parameters[given.length]?.type ?? UNKNOWN;
    if (mayBeMacro) given.push(parseMacroArgument(parser));
    else given.push(parseBracedArgument(parser, wanted) ?? supplyAddress(parser, parseAssignment(parser), wanted));
  } while (parser.accept(","));
  parser.expect(")");
  return given;
}

/** An undeclared callee may be a macro from a missing header, whose arguments can be types or anything else. */
function parseMacroArgument(parser: Parser): Expression {
  const start = parser.index;
  const first = parser.peek();
  const parsed = parser.attempt(() => parseAssignment(parser));
  if (!(parsed instanceof ParseFailure) && (parser.at(",") || parser.at(")"))) return parsed;
  parser.index = start;
  while (!parser.at(",") && !isCloser(parser.peek()) && !parser.atEnd) {
    if (isOpener(parser.peek())) parser.skipBracketed();
    else parser.take();
  }
  return {
    kind: "unknown",
    name: undefined,
    type: UNKNOWN,
    first,
    last: parser.index > start ? parser.previous : first,
  };
}
