// The top level of a file.
import type { Declaration, Item } from "../tree";
import { ParseFailure } from "./cursor";
import { finishDeclaration, parseFirstDeclarator, skipStaticAssertion } from "./declarations";
import { atFunctionBody, type FunctionHead, parseFunctionBody, parseFunctionHead } from "./functions";
import { atKnownSpecifier } from "./guesses";
import { isAsmKeyword } from "./keywords";
import type { Parser } from "./parser";
import { skipBroken } from "./recovery";
import type { Names } from "./scope";
import { parseSpecifiers } from "./specifiers";

export interface ParsedItem {
  readonly item: Item;
  /** For a function, the file's scope as it was at its body. */
  readonly scopeAtBody?: () => Names;
}

/** item := function-definition | declaration. Undefined for what declares nothing, such as a stray `;`. */
export function parseItem(parser: Parser): ParsedItem | undefined {
  if (parser.accept(";") ?? parser.acceptOmission() ?? skipStaticAssertion(parser)) return undefined;
  const start = parser.index;
  const head = parser.attempt(() => (skipUnknownMacro(parser) ? undefined : parseHead(parser)));
  if (head instanceof ParseFailure) return { item: skipBroken(parser, start, head) };
  if (head?.kind !== "function") return head && { item: head };
  const scopeAtBody = parser.scope.snapshot();
  return { item: parseFunctionBody(parser, head, parser.scope), scopeAtBody };
}

function parseHead(parser: Parser): Declaration | FunctionHead {
  const specifiers = parseSpecifiers(parser);
  const declarator = parseFirstDeclarator(parser, specifiers);
  if (declarator?.type.kind === "function" && atFunctionBody(parser, declarator.type)) {
    return parseFunctionHead(parser, specifiers, declarator, declarator.type);
  }
  return finishDeclaration(parser, specifiers, declarator);
}

/** Top-level assembler, or a macro that was not found and stands on lines of its own: `LIB_REGISTER(x, "y")`. */
function skipUnknownMacro(parser: Parser): boolean {
  if (!parser.atUnknownName() && !isAsmKeyword(parser.peek().text)) return false;
  const after = parser.at("(", 1) && !parser.at("*", 2) ? (parser.closerAhead(1) ?? 0) + 1 : 1;
  const beforeItem =
    atKnownSpecifier(parser, after) ||
    parser.peek(after).kind === "end" ||
    (after > 1 && beforeAnotherMacro(parser, after));
  if (!parser.at(";", after) && !(parser.beginsLine(after) && beforeItem && !atOldStyleDefinition(parser, after)))
    return false;
  parser.index += after;
  return true;
}

/** As against `EXPORT(int)` on the line above a function's name. */
function beforeAnotherMacro(parser: Parser, ahead: number): boolean {
  if (!parser.atUnknownName(ahead)) return false;
  const close = parser.at("(", ahead + 1) ? parser.closerAhead(ahead + 1) : undefined;
  return close === undefined || !parser.at("{", close + 1) || parser.peek(ahead).text === parser.peek().text;
}

/** `main(argc) int argc; {`, with no return type. */
function atOldStyleDefinition(parser: Parser, after: number): boolean {
  if (after === 1) return false;
  let ahead = after;
  while (!["{", "=", "(", ""].includes(parser.peek(ahead).text)) ahead++;
  return parser.at("{", ahead) && parser.at(";", ahead - 1);
}
