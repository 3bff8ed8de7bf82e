// What an unknown name must be, judged by what surrounds it. Headers of other libraries are often missing, and the
// code that uses their types and macros is still worth checking.
import type { CType } from "../ctype";
import { KEYWORDS } from "./keywords";
import type { Parser } from "./parser";

export function unknownTypeNamed(name: string): CType {
  return { kind: "unknown", aliases: [name] };
}

export function looksLikeMacro(name: string): boolean {
  return !/[a-z]/.test(name) || name.startsWith("__");
}

/** A keyword or typedef name that can only begin specifiers. */
export function atKnownSpecifier(parser: Parser, ahead: number = 0): boolean {
  const token = parser.peek(ahead);
  if (token.kind !== "identifier") return false;
  const role = KEYWORDS.get(token.text)?.role;
  return role ? role !== "statement" && role !== "expression" : parser.typeNamed(ahead) !== undefined;
}

export function atQualifier(parser: Parser, ahead: number = 0): boolean {
  return KEYWORDS.get(parser.peek(ahead).text)?.role === "qualifier";
}

function pastPointers(parser: Parser, ahead: number): number {
  let offset = ahead;
  while (parser.at("*", offset) || atQualifier(parser, offset)) offset++;
  return offset;
}

/** `(*name)(` or `(*name)[`, with or without the name. */
function atPointerGroup(parser: Parser, ahead: number): boolean {
  if (!parser.at("(", ahead) || !parser.at("*", ahead + 1)) return false;
  const close = parser.closerAhead(ahead);
  return close !== undefined && close - ahead <= 7 && (parser.at("(", close + 1) || parser.at("[", close + 1));
}

const AFTER_DECLARATOR = new Set([";", ",", "=", "[", "(", ""]);

/** One or more macros that were not found and must stand for nothing, since an operand follows: `TRACE p->count++`. */
export function atEmptyMacro(parser: Parser): boolean {
  let ahead = 0;
  while (parser.atUnknownName(ahead) && parser.atName(ahead + 1)) ahead++;
  if (ahead > 0 && (parser.at("->", ahead + 1) || parser.at(".", ahead + 1))) return true;
  if (ahead > 0 && parser.at("(", -1) && parser.atUnknownName(ahead) && parser.at("(", ahead + 1)) return true;
  const steps = parser.at("++", ahead + 1) || parser.at("--", ahead + 1);
  return steps && parser.atUnknownName(ahead) && (parser.atName(ahead + 2) || parser.at("(", ahead + 2));
}

/** Whether a block's next statement is a declaration. */
export function atDeclaration(parser: Parser): boolean {
  if (parser.at(":", 1)) return false;
  if (parser.at("__extension__")) return atKnownSpecifier(parser, 1);
  if (atKnownSpecifier(parser)) return true;
  if (!parser.atUnknownName()) return false;
  if (atKnownSpecifier(parser, 1)) return true;
  if (parser.atName(1)) {
    if (atEmptyMacro(parser)) return false;
    // A macro that stands alone before a statement reads like a type before a name.
    if (parser.at("(", 2) && parser.functionName !== undefined) return false;
    return !parser.beginsLine(1) || parser.atUnknownName(1) || parser.at("(", 2);
  }
  const name = pastPointers(parser, 1);
  if (atPointerGroup(parser, name)) return true;
  return (
    name > 1 && parser.atName(name) && (AFTER_DECLARATOR.has(parser.peek(name + 1).text) || parser.atName(name + 1))
  );
}

/** Whether the `(` here encloses a type name. After `sizeof`, nothing that follows can tell. */
export function atParenthesisedType(parser: Parser, measured: boolean): boolean {
  if (!parser.at("(")) return false;
  if (atKnownSpecifier(parser, 1)) return true;
  if (!parser.atUnknownName(1)) return false;
  const close = pastPointers(parser, 2);
  if (atPointerGroup(parser, close)) return true;
  if (!parser.at(")", close)) return false;
  if (close > 2 || measured) return true;

  const operand = parser.peek(close + 1);
  if (operand.kind !== "punctuator") return operand.kind !== "end" && KEYWORDS.get(operand.text)?.role !== "statement";
  if (["(", "{", "~", "!"].includes(operand.text)) return true;
  // `(X) - 1` may be a cast or a subtraction; either way, the result is unknown.
  return ["-", "+", "*", "&", "++", "--"].includes(operand.text) && !looksLikeMacro(parser.peek(1).text);
}
