import { constantNumber } from "../constant";
import type { FunctionSymbol } from "../tree";
import { alignOf } from "../types";
import { parseTypeName } from "./declarators";
import { parseConditional } from "./expressions";
import { atParenthesisedType } from "./guesses";
import { isAsmKeyword, KEYWORDS } from "./keywords";
import type { Parser } from "./parser";

/** The attributes that change layout or control flow. The rest are read and dropped. */
export interface Attributes {
  packed?: boolean;
  alignment?: number;
  noReturn?: boolean;
  runsAtLoad?: number;
  runsAtExit?: number;
  cleanup?: FunctionSymbol;
  /** `vector_size` or `mode`, which make a type that is not modelled. */
  exotic?: boolean;
}

const LARGEST_ALIGNMENT = 16;
const DEFAULT_PRIORITY = 65535;

export function atAttribute(parser: Parser): boolean {
  return KEYWORDS.get(parser.peek().text)?.role === "attribute" || (parser.at("[") && parser.at("[", 1));
}

/** attribute* := `__attribute__((…))` | `__declspec(…)` | `[[…]]` | `_Alignas(…)` */
export function parseAttributes(parser: Parser, into: Attributes): Attributes {
  while (atAttribute(parser)) {
    if (parser.accept("_Alignas")) {
      raiseAlignment(parser, into);
      continue;
    }
    if (!parser.at("[")) parser.take();
    const end = parser.index + (parser.closerAhead(0) ?? parser.fail("a closed attribute"));
    while (parser.index < end) {
      if (parser.peek().kind === "identifier") parseOne(parser, into);
      else parser.take();
    }
    parser.index = end + 1;
  }
  return into;
}

/** After a declarator there may also be an assembler name. */
export function parseTrailingAttributes(parser: Parser, into: Attributes): Attributes {
  parseAttributes(parser, into);
  if (!isAsmKeyword(parser.peek().text) || !parser.at("(", 1)) return into;
  parser.take();
  parser.skipBracketed();
  return parseAttributes(parser, into);
}

function parseOne(parser: Parser, into: Attributes): void {
  const name = parser.take().text.replace(/^__|__$/g, "");
  if (name === "packed") into.packed = true;
  else if (name === "noreturn") into.noReturn = true;
  else if (name === "constructor") into.runsAtLoad = priority(parser);
  else if (name === "destructor") into.runsAtExit = priority(parser);
  else if (name === "vector_size" || name === "mode") into.exotic = true;
  else if (name === "cleanup") {
    const symbol = parser.scope.symbol(parser.peek(1).text);
    if (symbol?.kind === "function") into.cleanup = symbol;
  } else if (name === "aligned" || name === "align") {
    if (parser.at("(")) raiseAlignment(parser, into);
    else into.alignment = LARGEST_ALIGNMENT;
    return;
  }
  if (parser.at("(")) parser.skipBracketed();
}

function priority(parser: Parser): number {
  if (!parser.at("(") || parser.at(")", 1)) return DEFAULT_PRIORITY;
  parser.take();
  const value = constantNumber(parseConditional(parser));
  parser.expect(")");
  return value ?? DEFAULT_PRIORITY;
}

function raiseAlignment(parser: Parser, into: Attributes): void {
  const isType = atParenthesisedType(parser, false);
  parser.expect("(");
  const alignment = isType ? alignOf(parseTypeName(parser).type) : constantNumber(parseConditional(parser));
  parser.expect(")");
  if (alignment) into.alignment = Math.max(into.alignment ?? 1, alignment);
}
