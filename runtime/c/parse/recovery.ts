// Where parsing goes on after a mistake, and where a function ends when its braces do not match.

import type { Token } from "../token";
import type { Broken } from "../tree";
import type { ParseFailure } from "./cursor";
import { atKnownSpecifier } from "./guesses";
import { KEYWORDS } from "./keywords";
import type { Parser } from "./parser";

/** Records the failure, and passes the rest of the statement or member that began at `start`. */
export function skipBroken(parser: Parser, start: number, failure: ParseFailure): Broken {
  const failedAt = parser.index;
  parser.index = start;
  const first = parser.peek();
  let braces = 0;
  let inInitializer = false;
  while (!parser.atEnd) {
    const past = parser.index > start && parser.index >= failedAt && braces === 0;
    if (braces === 0 && parser.at("}") && parser.index > start) break;
    if (past && parser.beginsLine() && beginsStatement(parser)) break;
    const { text } = parser.take();
    if (text === "=" && braces === 0) inInitializer = true;
    else if (text === "{") braces++;
    else if (text === "}") braces = Math.max(0, braces - 1);
    const ends = text === ";" || (text === "}" && !inInitializer && (!parser.atFileScope || parser.beginsLine()));
    if (ends && braces === 0 && parser.index >= failedAt) break;
    // An initialiser or struct that lost its `}` ends where the next item begins.
    if (parser.atFileScope && parser.index >= failedAt && beginsItem(parser, 0)) break;
  }
  parser.products.errors.push(failure);
  const definition = parser.atFileScope ? definedName(parser.tokens.slice(start, parser.index)) : undefined;
  return { kind: "broken", reason: failure.message, definition, first, last: parser.previous };
}

/** If the tokens look like a function with its body, the name before their first parenthesis. */
function definedName(tokens: readonly Token[]): Token | undefined {
  const open = tokens.findIndex(({ text }) => text === "{" || text === "=");
  if (tokens[open]?.text !== "{" || tokens[open - 1]?.text !== ")") return undefined;
  return tokens.find(
    ({ kind, text }, index) => kind === "identifier" && !KEYWORDS.has(text) && tokens[index + 1]?.text === "(",
  );
}

const STATEMENT_KEYWORDS = new Set(["if", "for", "while", "do", "switch", "return", "goto", "break", "continue"]);

function beginsStatement(parser: Parser): boolean {
  return STATEMENT_KEYWORDS.has(parser.peek().text) || atKnownSpecifier(parser);
}

/** A declaration in the first column, just after a `;` or `}`, or one that says `static` or `typedef`. */
function beginsItem(parser: Parser, ahead: number): boolean {
  if (!parser.atMargin(ahead) || !atKnownSpecifier(parser, ahead)) return false;
  return ["static", "typedef"].includes(parser.peek(ahead).text) || [";", "}"].includes(parser.peek(ahead - 1).text);
}

export interface BodyExtent {
  /** The index after the body's last token. */
  readonly end: number;
  readonly problem?: string;
}

/** For the `{` here. While someone types, braces rarely match, and the layout of the text is the better guide. */
export function bodyExtent(parser: Parser): BodyExtent {
  const close = parser.closerAhead(0);
  if (close !== undefined) return withSurplusBrace(parser, close);
  const problem = "a `}` is missing";
  for (let ahead = 1; parser.index + ahead < parser.limit; ahead++) {
    if (parser.at("{", ahead)) continue;
    const afterBrace = parser.at("}", ahead - 1) && parser.atMargin(ahead - 1) && parser.atMargin(ahead);
    if (afterBrace || (ahead > 1 && beginsItem(parser, ahead))) return { end: parser.index + ahead, problem };
  }
  return { end: parser.limit, problem };
}

/** If indented text follows the closing brace, up to an unmatched one, it is the rest of this body. */
function withSurplusBrace(parser: Parser, close: number): BodyExtent {
  const whole = { end: parser.index + close + 1 };
  if (parser.atMargin(close) || parser.unit.snippet) return whole;
  let depth = 0;
  for (let ahead = close + 1; parser.index + ahead < parser.limit; ahead++) {
    const { text } = parser.peek(ahead);
    if (text === "{") depth++;
    if (text === "}") depth--;
    if (!parser.atMargin(ahead) || parser.at(":", ahead + 1)) continue;
    return text === "}" && depth < 0 ? { end: parser.index + ahead + 1, problem: "there is a `}` too many" } : whole;
  }
  return whole;
}
