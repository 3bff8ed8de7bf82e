import type { Declaration, Declarator } from "../tree";
import { decay, UNKNOWN, unqualified } from "../types";
import { type ParsedDeclarator, parseDeclarator } from "./declarators";
import { parseAssignment } from "./expressions";
import { parseInitializer } from "./initializers";
import type { Parser } from "./parser";
import { lacksTypedef } from "./snippet";
import { parseSpecifiers, qualify, type Specifiers } from "./specifiers";
import { declare, declareTypedef } from "./symbols";

/** Static assertions are the compiler's business. */
export function skipStaticAssertion(parser: Parser): boolean {
  if (!parser.at("_Static_assert") && !(parser.at("static_assert") && parser.atUnknownName())) return false;
  if (!parser.at("(", 1) || parser.closerAhead(1) === undefined) return false;
  parser.take();
  parser.skipBracketed();
  parser.accept(";");
  return true;
}

/** declaration := specifiers (declarator (`=` initializer)? (`,` …)*)? `;` */
export function parseDeclaration(parser: Parser): Declaration {
  const specifiers = parseSpecifiers(parser);
  return finishDeclaration(parser, specifiers, parseFirstDeclarator(parser, specifiers));
}

export function parseFirstDeclarator(parser: Parser, specifiers: Specifiers): ParsedDeclarator | undefined {
  const bodyOnly = specifiers.last.text === "}" && parser.beginsLine() && !parser.at("*") && !parser.at(";", 1);
  if (parser.at(";") || (bodyOnly && parser.unit.snippet)) return undefined;
  return parseDeclarator(parser, specifiers.type, "named", specifiers.attributes);
}

export function finishDeclaration(
  parser: Parser,
  specifiers: Specifiers,
  head: ParsedDeclarator | undefined,
): Declaration {
  const declarators: Declarator[] = [];
  for (let parsed = head; parsed; ) {
    declarators.push(completeDeclarator(parser, specifiers, parsed));
    parsed = parser.accept(",") && parseDeclarator(parser, specifiers.type, "named", specifiers.attributes);
  }
  parser.expectSeparator(";");
  return { kind: "declaration", specifiers, declarators, first: specifiers.first, last: parser.previous };
}

function completeDeclarator(parser: Parser, specifiers: Specifiers, parsed: ParsedDeclarator): Declarator {
  const { first, last, attributes } = parsed;
  const name = parsed.name ?? parser.fail("a name");
  const defining = parser.accept("=") !== undefined;
  const inferredFrom = defining && specifiers.inferred ? parseAssignment(parser) : undefined;
  const type = inferredFrom
    ? qualify(unqualified(decay(inferredFrom.type)), { isConst: parsed.type.isConst })
    : parsed.type;
  const declared = { name, type, attributes, defining };
  const symbol = lacksTypedef(parser, specifiers, declared)
    ? declareTypedef(parser, declared)
    : declare(parser, specifiers, declared);
  if (!defining) return { symbol, name, type, initializer: undefined, first, last };

  if (symbol.kind !== "variable") return parser.fail("`;`");
  // If the value cannot be read, the variable stays declared, and must not pass for one that starts at zero.
  symbol.initializer = { kind: "unknown", name: undefined, type: UNKNOWN, first: parser.peek(), last: parser.peek() };
  const initialized = inferredFrom ? { initializer: inferredFrom, type } : parseInitializer(parser, symbol.type);
  symbol.type = initialized.type;
  symbol.initializer = initialized.initializer;
  return { symbol, name, type, initializer: initialized.initializer, first, last };
}
