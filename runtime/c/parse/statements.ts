import { producerOf } from "../origin";
import type { Token } from "../token";
import type { Block, Case, Expression, ExpressionStatement, Statement } from "../tree";
import { atAttribute, parseAttributes } from "./attributes";
import { ParseFailure } from "./cursor";
import { parseDeclaration, skipStaticAssertion } from "./declarations";
import { parseConditional, parseExpression } from "./expressions";
import { atDeclaration } from "./guesses";
import { KEYWORDS } from "./keywords";
import type { Parser } from "./parser";
import { skipBroken } from "./recovery";
import { UNDECLARED_FUNCTION } from "./symbols";

/** block := `{` statement* `}` */
export function parseBlock(parser: Parser): Block {
  const first = parser.expect("{");
  const statements = parser.inScope(() => parseStatements(parser));
  // At the end of a function that lacks a brace, the function's own error is enough.
  return { kind: "block", statements, first, last: parser.accept("}") ?? parser.previous };
}

export function parseStatements(parser: Parser): Statement[] {
  const statements: Statement[] = [];
  while (!parser.at("}") && !parser.atEnd) statements.push(parseOrSkipStatement(parser));
  return statements;
}

export function parseOrSkipStatement(parser: Parser): Statement {
  const start = parser.index;
  const parsed = parser.attempt(() => parseStatement(parser));
  return parsed instanceof ParseFailure ? skipBroken(parser, start, parsed) : parsed;
}

function parseStatement(parser: Parser): Statement {
  parser.enter();
  const first = parser.peek();
  if (first.text === "{") return parser.leave(parseBlock(parser));
  const keyword = KEYWORD_STATEMENTS.get(first.text);
  if (keyword) return parser.leave(keyword(parser, parser.take()));
  if (
    parser.accept(";") ??
    parser.acceptOmission() ??
    (skipStaticAssertion(parser) || skipStatementAttribute(parser))
  ) {
    return parser.leave({ kind: "empty", first, last: parser.previous });
  }
  if (parser.atName() && parser.at(":", 1)) return parser.leave(parseLabelled(parser));
  return parser.leave(atDeclaration(parser) ? parseDeclaration(parser) : parseExpressionStatement(parser));
}

/** `__attribute__((fallthrough));` */
function skipStatementAttribute(parser: Parser): boolean {
  if (!atAttribute(parser)) return false;
  const start = parser.index;
  parseAttributes(parser, {});
  if (parser.accept(";")) return true;
  parser.index = start;
  return false;
}

function parseLabelled(parser: Parser): Statement {
  const first = parser.take();
  parser.take();
  const statement = parseLabelTarget(parser);
  return { kind: "label", label: parser.scope.label(first.text), statement, first, last: parser.previous };
}

/** A label may end a block. A run of labels is flattened, so that a large `switch` does not nest deeply. */
function parseLabelTarget(parser: Parser): Statement {
  const atLabel = parser.at("case") || parser.at("default");
  const insideBlock = parser.labelsMayStandAlone;
  if (!parser.at("}") && !parser.atEnd && !(atLabel && insideBlock)) return parseStatement(parser);
  return { kind: "empty", first: parser.previous, last: parser.previous };
}

function parseExpressionStatement(parser: Parser): Statement {
  const first = parser.peek();
  const expression = parseExpression(parser);
  if (!parser.at(";") && isUnknownMacroUse(expression)) {
    const startsBody = parser.at("{") || (expression.kind === "call" && !parser.beginsLine() && !parser.at("}"));
    if (startsBody)
      return { kind: "unknown-loop", head: expression, body: parseBody(parser), first, last: parser.previous };
    // It may have ended in its own `;`.
    if (parser.beginsLine() || parser.at("}") || parser.peek().kind === "identifier") {
      return { kind: "expression", expression, first, last: parser.previous };
    }
  }
  parser.expectSeparator(";");
  return { kind: "expression", expression, first, last: parser.previous };
}

function isUnknownMacroUse(expression: Expression): boolean {
  if (expression.kind === "call") return expression.callee.type === UNDECLARED_FUNCTION;
  // A lone word in lower case is more likely half typed.
  return expression.kind === "unknown" && /[A-Z]/.test(expression.name ?? "");
}

/** The statement under an `if` or a loop. */
function parseBody(parser: Parser): Statement {
  const outer = parser.labelsMayStandAlone;
  parser.labelsMayStandAlone = parser.at("{");
  const body = parser.inScope(() => parseStatement(parser));
  parser.labelsMayStandAlone = outer;
  return body;
}

function parseCondition(parser: Parser): Expression {
  // `if HPy_IsNull(h) {`: the real macro supplies the parentheses that our call of the same name lacks.
  if (!parser.at("(") && producerOf(parser.peek())?.macro.builtin) return parseExpression(parser);
  parser.expect("(");
  const condition = parseExpression(parser);
  parser.expect(")");
  return condition;
}

/** An `else if` chain is read by a loop, since generated code has chains of hundreds. */
function parseIf(parser: Parser, keyword: Token): Statement {
  const arms: { first: Token; condition: Expression; whenTrue: Statement }[] = [];
  let whenFalse: Statement | undefined;
  const { nesting } = parser;
  for (let first: Token | undefined = keyword; first; ) {
    if (arms.length % 4 === 3) parser.enter();
    arms.push({ first, condition: parseCondition(parser), whenTrue: parseBody(parser) });
    if (!parser.accept("else")) break;
    first = parser.accept("if");
    if (!first) whenFalse = parseBody(parser);
  }
  parser.nesting = nesting;
  for (const { first, condition, whenTrue } of arms.reverse())
    whenFalse = { kind: "if", first, condition, whenTrue, whenFalse, last: parser.previous };
  return whenFalse as Statement;
}

function parseFor(parser: Parser, first: Token): Statement {
  return parser.inScope((): Statement => {
    parser.expect("(");
    const setup = atDeclaration(parser) ? parseDeclaration(parser) : parseForSetup(parser);
    const condition = parser.at(";") ? undefined : parseExpression(parser);
    parser.expect(";");
    const step = parser.at(")") ? undefined : parseExpression(parser);
    parser.expect(")");
    return { kind: "for", setup, condition, step, body: parseBody(parser), first, last: parser.previous };
  });
}

function parseForSetup(parser: Parser): ExpressionStatement | undefined {
  const first = parser.peek();
  if (parser.accept(";")) return undefined;
  return { kind: "expression", expression: parseExpression(parser), first, last: parser.expect(";") };
}

function parseSwitch(parser: Parser, first: Token): Statement {
  const subject = parseCondition(parser);
  const outer = parser.cases;
  const cases: Case[] = [];
  parser.cases = cases;
  const body = parseBody(parser);
  parser.cases = outer;
  return { kind: "switch", subject, body, cases, first, last: parser.previous };
}

function parseCase(parser: Parser, first: Token): Statement {
  const { cases } = parser;
  if (!cases && !parser.unit.snippet) throw new ParseFailure(first, `\`${first.text}\` is not inside a \`switch\``);
  const value = first.text === "case" ? parseConditional(parser) : undefined;
  const through = parser.accept("...") && parseConditional(parser);
  parser.expect(":");
  const position = cases?.length ?? 0;
  const statement = parseLabelTarget(parser);
  if (!cases) return statement;
  const node: Case = { kind: "case", value, through, statement, first, last: parser.previous };
  cases.splice(position, 0, node);
  return node;
}

/** A barrier for the compiler, or the pause in a spin loop, with no operands. */
const ONLY_A_HINT = /^\("(pause)?"(:+"memory")?$/;

/** GNU's `asm volatile (…);` and MSVC's `__asm { … }` or `__asm instruction`. */
function parseAsm(parser: Parser, first: Token): Statement {
  while (KEYWORDS.has(parser.peek().text) && !parser.beginsLine()) parser.take();
  const length = parser.at("(") ? (parser.closerAhead(0) ?? 0) : 0;
  const body = Array.from({ length }, (_, ahead) => parser.peek(ahead).text).join("");
  if (parser.at("(") || parser.at("{")) parser.skipBracketed();
  else while (!parser.beginsLine() && !parser.at("}")) parser.take();
  parser.accept(";");
  return { kind: ONLY_A_HINT.test(body) ? "empty" : "asm", first, last: parser.previous };
}

/** MSVC's `__try`. The guarded block runs, then `__finally`'s; a handler may or may not. */
function parseTry(parser: Parser, first: Token): Statement {
  const guarded = parseBlock(parser);
  const keyword = parser.accept("__finally") ?? parser.expect("__except");
  const condition = keyword.text === "__except" ? parseCondition(parser) : undefined;
  const body = parseBlock(parser);
  const handler: Statement = condition
    ? { kind: "unknown-loop", head: condition, body, first: keyword, last: body.last }
    : body;
  return { kind: "block", statements: [guarded, handler], first, last: body.last };
}

function parseLocalLabels(parser: Parser, first: Token): Statement {
  parser.scope.labels ??= new Map();
  do {
    const { text } = parser.expectName();
    parser.scope.labels.set(text, `${text}#${++parser.localLabels}`);
  } while (parser.accept(","));
  return { kind: "empty", first, last: parser.expect(";") };
}

/** Ends a statement at its `;`. */
function ended(parser: Parser): Token {
  parser.expectSeparator(";");
  return parser.previous;
}

type KeywordStatement = (parser: Parser, first: Token) => Statement;

const KEYWORD_STATEMENTS = new Map<string, KeywordStatement>(
  Object.entries({
    if: parseIf,
    for: parseFor,
    switch: parseSwitch,
    case: parseCase,
    default: parseCase,
    asm: parseAsm,
    _asm: parseAsm,
    __asm: parseAsm,
    __asm__: parseAsm,
    __try: parseTry,
    __label__: parseLocalLabels,
    __leave: (parser, first) => ({ kind: "asm", first, last: ended(parser) }),
    break: (parser, first) => ({ kind: "break", first, last: ended(parser) }),
    continue: (parser, first) => ({ kind: "continue", first, last: ended(parser) }),
    while(parser, first) {
      return {
        kind: "while",
        condition: parseCondition(parser),
        body: parseBody(parser),
        first,
        last: parser.previous,
      };
    },
    do(parser, first) {
      const body = parseBody(parser);
      parser.expect("while");
      return { kind: "do", body, condition: parseCondition(parser), first, last: ended(parser) };
    },
    goto(parser, first) {
      const target = parser.accept("*") ? parseExpression(parser) : parser.scope.label(parser.expectName().text);
      return { kind: "goto", target, first, last: ended(parser) };
    },
    return(parser, first) {
      const value = parser.at(";") || parser.at("}") || parser.atEnd ? undefined : parseExpression(parser);
      return { kind: "return", value, first, last: ended(parser) };
    },
  } satisfies Record<string, KeywordStatement>),
);
