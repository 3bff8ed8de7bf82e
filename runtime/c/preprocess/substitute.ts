// Fills a macro's body with its arguments: `#`, `##`, `__VA_OPT__` and GNU's comma.
import { SourceFile } from "../../report";
import { makeToken, tokenize } from "../lexer";
import type { Expansion, Token } from "../token";
import type { Budget } from "./budget";

export interface Arguments {
  readonly written: readonly (readonly Token[])[];
  /** The variable arguments were left out altogether, comma and all. */
  readonly restOmitted: boolean;
  readonly budget: Budget;
  expanded(index: number): readonly Token[];
}

export function substitute(use: Expansion, given: Arguments): Token[] {
  const tokens = fill(use.macro.body, use, given);
  const head = tokens[0];
  if (head) tokens[0] = makeToken(head.kind, head.text, head.spelling, hasSpace(use.first), false, head);
  return tokens;
}

function hasSpace(token: Token): boolean {
  return token.spaceBefore || token.startsLine;
}

function fill(body: readonly Token[], use: Expansion, given: Arguments): Token[] {
  const { parameters, variadic } = use.macro;
  const rest = variadic && parameters ? parameters.length - 1 : undefined;
  const indexOf = (token: Token | undefined): number =>
    token?.kind === "identifier" && parameters ? parameters.indexOf(token.text) : -1;
  const fromBody = { expansion: use };
  const output: Token[] = [];
  let pasting = false;
  // Whether the left operand of a coming `##` is an empty argument, which leaves nothing to paste to.
  let leftIsEmpty = true;

  for (let position = 0; position < body.length; position++) {
    const token = body[position] as Token;
    const following = body[position + 1];
    if (token.text === "##" && position > 0 && following) {
      pasting = true;
      continue;
    }
    const index = indexOf(token);
    if (index < 0 && !pasting && token.text !== "#" && token.text !== "__VA_OPT__") {
      output.push(makeToken(token.kind, token.text, token.spelling, token.spaceBefore, false, fromBody));
      leftIsEmpty = false;
      continue;
    }
    let piece: readonly Token[];
    if (token.text === "#" && following && indexOf(following) >= 0) {
      piece = [stringify(given.written[indexOf(following)] ?? [], token, use, given.budget)];
      position++;
    } else if (token.text === "__VA_OPT__" && rest !== undefined && following?.text === "(") {
      const close = closingParenthesis(body, position + 1);
      piece = given.expanded(rest).length > 0 ? fill(body.slice(position + 2, close), use, given) : [];
      position = close;
    } else if (index >= 0) {
      const argument = pasting || following?.text === "##" ? (given.written[index] ?? []) : given.expanded(index);
      given.budget.expect(output.length + argument.length);
      piece = argument.map((each, place) => pass(each, place === 0 ? token : each, token, use));
      if (pasting && index === rest && body[position - 2]?.text === ",") {
        if (given.restOmitted) output.pop();
        pasting = false;
      }
    } else {
      piece = [makeToken(token.kind, token.text, token.spelling, token.spaceBefore, false, fromBody)];
    }

    const head = piece[0];
    const left = pasting && !leftIsEmpty && head ? output.pop() : undefined;
    if (left && head) output.push(...paste(left, head, given.budget));
    for (let place = left ? 1 : 0; place < piece.length; place++) output.push(piece[place] as Token);
    leftIsEmpty = piece.length === 0 && (leftIsEmpty || !pasting);
    pasting = false;
  }
  return output;
}

function pass(argument: Token, spacing: Token, parameter: Token, expansion: Expansion): Token {
  const { kind, text, spelling, synthetic, inert } = argument;
  const from = { expansion, argument, parameter: parameter.spelling, synthetic, inert };
  return makeToken(kind, text, spelling, hasSpace(spacing), false, from);
}

function closingParenthesis(tokens: readonly Token[], open: number): number {
  let depth = 0;
  for (let position = open; position < tokens.length; position++) {
    if (tokens[position]?.text === "(") depth++;
    else if (tokens[position]?.text === ")" && --depth === 0) return position;
  }
  return tokens.length;
}

function stringify(argument: readonly Token[], hash: Token, expansion: Expansion, budget: Budget): Token {
  budget.expectText(argument.reduce((length, { text }) => length + text.length, 0));
  budget.spend(argument.length);
  const parts = argument.map((token, index) => {
    const quoted = token.kind === "string" || token.kind === "character";
    return (index > 0 && hasSpace(token) ? " " : "") + (quoted ? token.text.replace(/["\\]/g, "\\$&") : token.text);
  });
  const from = { expansion, argument: argument[0], parameter: hash.spelling, synthetic: true };
  return makeToken("string", `"${parts.join("")}"`, (argument[0] ?? hash).spelling, hash.spaceBefore, false, from);
}

/** The result counts as a use of the argument that went into it, so that nobody edits that argument unawares. */
function paste(left: Token, right: Token, budget: Budget): readonly Token[] {
  const text = left.text + right.text;
  budget.expectText(text.length);
  const bothWords = left.kind === "identifier" && /^\w+$/.test(right.text);
  const [joined, extra] = bothWords ? [left] : tokenize(new SourceFile("<paste>", text, true));
  if (!joined || extra) return [left, right];
  const { expansion, argument, parameter, spelling } = left.argument || !right.argument ? left : right;
  const from = { expansion, argument, parameter, synthetic: true };
  return [makeToken(joined.kind, text, spelling, left.spaceBefore, false, from)];
}
