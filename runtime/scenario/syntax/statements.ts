// The parser is written by hand because @lezer/python rejects valid code (a bare `yield`, `1.`, `with a as (b, c)`,
// `lambda a, /, b`), and recovers from invalid code where a scenario needs the error's cause and place.
import type { Alias, BinaryOperator, Block, Expression, Handler, Range, Statement, WithItem } from "./ast";
import { Cursor } from "./cursor";
import { PythonSyntaxError } from "./error";
import {
  callArguments,
  expression,
  expressionList,
  matchSubject,
  namedExpression,
  parameters,
  startsExpression,
  target,
  targetList,
  yieldOrList,
} from "./expressions";
import { casePattern } from "./patterns";
import { checkTarget, describeExpression, isSingleTarget } from "./targets";
import { tokenize, tokenizeEnclosed } from "./tokens";

/** Called just after its keyword, `first`. */
type StatementParser = (cursor: Cursor, first: Range) => Statement;

const AUGMENTED: readonly BinaryOperator[] = ["+", "-", "*", "@", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"];

export function parseModule(text: string): Block {
  return statementsUntil(new Cursor(text, tokenize(text)), "end");
}

/** What `eval` takes. */
export function parseExpression(text: string): Expression {
  const cursor = new Cursor(text, tokenizeEnclosed(text, { start: 0, end: text.length }));
  const value = expressionList(cursor);
  return cursor.peek().kind === "end" ? value : cursor.fail();
}

function statementsUntil(cursor: Cursor, closer: "end" | "dedent"): Block {
  const body: Statement[] = [];
  while (!cursor.acceptKind(closer)) {
    const first = cursor.peek();
    if (first.kind === "indent") throw new PythonSyntaxError("unexpected indent", first, "IndentationError");
    const compound = COMPOUND.get(first.text) ?? (startsMatch(cursor) ? matchStatement : undefined);
    body.push(...(compound ? [compound(cursor, cursor.next())] : simpleLine(cursor)));
  }
  return body;
}

function simpleLine(cursor: Cursor): Block {
  const line = [];
  do {
    const parse = SIMPLE.get(cursor.peek().text);
    line.push(parse ? parse(cursor, cursor.next()) : assignment(cursor));
  } while (cursor.accept(";") && cursor.peek().kind !== "newline");
  return cursor.acceptKind("newline") ? line : cursor.fail();
}

function block(cursor: Cursor): Block {
  cursor.expect(":");
  if (!cursor.acceptKind("newline")) return simpleLine(cursor);
  if (cursor.acceptKind("indent")) return statementsUntil(cursor, "dedent");
  throw new PythonSyntaxError("expected an indented block", cursor.peek(), "IndentationError");
}

function optionalBlock(cursor: Cursor, keyword: string): Block {
  return cursor.accept(keyword) ? block(cursor) : [];
}

function separated<T>(cursor: Cursor, item: (cursor: Cursor) => T, closer?: string): T[] {
  const items = [item(cursor)];
  while (cursor.accept(",") && !(closer && cursor.at(closer))) items.push(item(cursor));
  return items;
}

function assignment(cursor: Cursor): Statement {
  const first = cursor.peek();
  if (first.text === "type" && cursor.peek(1).kind === "name") {
    while (cursor.peek().kind !== "newline") cursor.next();
    return { kind: "unmodelled", feature: "the `type` statement", ...cursor.since(first) };
  }
  const head = yieldOrList(cursor);
  if (cursor.accept(":")) {
    if (!isSingleTarget(head)) cursor.fail("illegal target for annotation", head);
    const annotation = expression(cursor);
    const value = cursor.accept("=") ? yieldOrList(cursor) : undefined;
    return { kind: "annotated", target: head, annotation, value, ...cursor.since(first) };
  }
  const operator = AUGMENTED.find((text) => cursor.accept(`${text}=`));
  if (operator) {
    if (!isSingleTarget(head)) {
      cursor.fail(`'${describeExpression(head)}' is an illegal expression for augmented assignment`, head);
    }
    return { kind: "augmented", target: head, operator, value: yieldOrList(cursor), ...cursor.since(first) };
  }
  const targets = [];
  let value = head;
  for (; cursor.accept("="); value = yieldOrList(cursor)) targets.push(checkTarget(value, "assign to"));
  if (targets.length > 0) return { kind: "assign", targets, value, ...cursor.since(first) };
  if (head.kind === "name" && head.name === "print" && startsExpression(cursor)) {
    cursor.fail("Missing parentheses in call to 'print'. Did you mean print(...)?", head);
  }
  return { kind: "expression", value, ...cursor.since(first) };
}

function dottedName(cursor: Cursor): string {
  let name = cursor.name();
  while (cursor.accept(".")) name += `.${cursor.name()}`;
  return name;
}

function aliased(cursor: Cursor, name: string): Alias {
  return { name, as: cursor.accept("as") ? cursor.name() : undefined };
}

function importFrom(cursor: Cursor, first: Range): Statement {
  let level = 0;
  while (cursor.at(".") || cursor.at("...")) level += cursor.next().text.length;
  const module = level > 0 && cursor.at("import") ? "" : dottedName(cursor);
  cursor.expect("import");
  if (cursor.accept("*")) return { kind: "importFrom", module, level, names: "*", ...cursor.since(first) };
  const enclosed = cursor.accept("(");
  const names = separated(cursor, () => aliased(cursor, cursor.name()), ")");
  if (enclosed) cursor.expect(")");
  return { kind: "importFrom", module, level, names, ...cursor.since(first) };
}

function declaration(scope: "global" | "nonlocal"): StatementParser {
  return (cursor, first) => {
    const names = separated(cursor, () => cursor.name());
    return { kind: "declare", scope, names, ...cursor.since(first) };
  };
}

const SIMPLE: ReadonlyMap<string, StatementParser> = new Map(
  Object.entries<StatementParser>({
    pass: (cursor, first) => ({ kind: "pass", ...cursor.since(first) }),
    break: (cursor, first) => ({ kind: "break", ...cursor.since(first) }),
    continue: (cursor, first) => ({ kind: "continue", ...cursor.since(first) }),
    global: declaration("global"),
    nonlocal: declaration("nonlocal"),
    from: importFrom,
    import(cursor, first) {
      const modules = separated(cursor, () => aliased(cursor, dottedName(cursor)));
      return { kind: "import", modules, ...cursor.since(first) };
    },
    return(cursor, first) {
      const value = startsExpression(cursor) ? expressionList(cursor) : undefined;
      return { kind: "return", value, ...cursor.since(first) };
    },
    raise(cursor, first) {
      const exception = startsExpression(cursor) ? expression(cursor) : undefined;
      const cause = exception && cursor.accept("from") ? expression(cursor) : undefined;
      return { kind: "raise", exception, cause, ...cursor.since(first) };
    },
    assert(cursor, first) {
      const test = expression(cursor);
      const message = cursor.accept(",") ? expression(cursor) : undefined;
      return { kind: "assert", test, message, ...cursor.since(first) };
    },
    del: (cursor, first) => ({
      kind: "delete",
      targets: [checkTarget(expressionList(cursor), "delete")],
      ...cursor.since(first),
    }),
  }),
);

// A compound statement's range is its header, which is what a traceback or a finding should point at.

function ifStatement(cursor: Cursor, first: Range): Statement {
  const test = namedExpression(cursor);
  const range = cursor.since(first);
  const body = block(cursor);
  const otherwise = cursor.at("elif")
    ? [cursor.deeper(() => ifStatement(cursor, cursor.next()))]
    : optionalBlock(cursor, "else");
  return { kind: "if", test, body, otherwise, ...range };
}

function tryStatement(cursor: Cursor, first: Range): Statement {
  const range = cursor.since(first);
  const body = block(cursor);
  const handlers: Handler[] = [];
  let grouped = false;
  while (cursor.at("except")) {
    const previous = handlers.at(-1);
    if (previous && !previous.type) cursor.fail("default 'except:' must be last", previous);
    const keyword = cursor.next();
    const starred = cursor.accept("*");
    if (previous && starred !== grouped)
      cursor.fail("cannot have both 'except' and 'except*' on the same 'try'", keyword);
    if (starred && cursor.at(":")) cursor.fail("expected one or more exception types");
    grouped = starred;
    const type = cursor.at(":") ? undefined : expression(cursor);
    if (cursor.at(",")) cursor.fail("multiple exception types must be parenthesized", type);
    const name = cursor.accept("as") ? cursor.name() : undefined;
    handlers.push({ type, name, ...cursor.since(keyword), body: block(cursor) });
  }
  if (handlers.length === 0 && !cursor.at("finally")) cursor.fail("expected 'except' or 'finally' block");
  const otherwise = optionalBlock(cursor, "else");
  const last = optionalBlock(cursor, "finally");
  return { kind: "try", body, handlers, otherwise, finally: last, grouped, ...range };
}

function withItem(cursor: Cursor): WithItem {
  const manager = expression(cursor);
  return { manager, target: cursor.accept("as") ? checkTarget(target(cursor), "assign to") : undefined };
}

/** A parenthesis after `with` may enclose the items, or only begin the first. */
function withItems(cursor: Cursor): WithItem[] {
  const restart = cursor.index;
  if (cursor.accept("(")) {
    try {
      const items = separated(cursor, withItem, ")");
      if (cursor.accept(")") && cursor.at(":")) return items;
    } catch (error) {
      if (!(error instanceof PythonSyntaxError)) throw error;
    }
    cursor.index = restart;
  }
  return separated(cursor, withItem);
}

function skipCompound(cursor: Cursor, feature: string, first: Range): Statement {
  const range = cursor.since(first);
  while (cursor.next().kind !== "newline");
  for (let depth = Number(cursor.acceptKind("indent")); depth > 0; ) {
    const { kind } = cursor.next();
    depth += Number(kind === "indent") - Number(kind === "dedent");
  }
  return { kind: "unmodelled", feature, ...range };
}

/** `match` is a keyword only at the start of a line that ends in a colon. */
function startsMatch(cursor: Cursor): boolean {
  if (!cursor.at("match")) return false;
  let ahead = 1;
  while (cursor.peek(ahead).kind !== "newline") ahead++;
  return cursor.at(":", ahead - 1) && cursor.at("case", ahead + 2);
}

function matchStatement(cursor: Cursor, first: Range): Statement {
  const subject = matchSubject(cursor);
  const range = cursor.since(first);
  cursor.expect(":");
  if (!cursor.acceptKind("newline") || !cursor.acceptKind("indent")) cursor.fail();
  const cases = [];
  while (!cursor.acceptKind("dedent")) {
    if (!cursor.accept("case")) cursor.fail();
    const pattern = casePattern(cursor);
    const guard = cursor.accept("if") ? namedExpression(cursor) : undefined;
    cases.push({ pattern, guard, body: block(cursor) });
  }
  return { kind: "match", subject, cases, ...range };
}

function functionStatement(cursor: Cursor, first: Range): Statement {
  const name = cursor.name();
  if (cursor.at("[")) return skipCompound(cursor, "a type parameter", first);
  cursor.expect("(");
  const list = parameters(cursor, ")");
  const returns = cursor.accept("->") ? expression(cursor) : undefined;
  const range = cursor.since(first);
  return { kind: "function", name, decorators: [], parameters: list, returns, body: block(cursor), ...range };
}

function classStatement(cursor: Cursor, first: Range): Statement {
  const name = cursor.name();
  if (cursor.at("[")) return skipCompound(cursor, "a type parameter", first);
  const bases = cursor.accept("(") ? callArguments(cursor) : { positional: [], keywords: [] };
  return { kind: "class", name, decorators: [], bases, ...cursor.since(first), body: block(cursor) };
}

function compoundOf(cursor: Cursor, keywords: readonly string[]): Statement {
  const parse = keywords.some((keyword) => cursor.at(keyword)) ? COMPOUND.get(cursor.peek().text) : undefined;
  return parse ? parse(cursor, cursor.next()) : cursor.fail();
}

function decorated(cursor: Cursor): Statement {
  const decorators = [];
  do {
    decorators.push(namedExpression(cursor));
    if (!cursor.acceptKind("newline")) cursor.fail();
  } while (cursor.accept("@"));
  const definition = compoundOf(cursor, ["def", "class", "async"]);
  return "decorators" in definition ? { ...definition, decorators } : definition;
}

const COMPOUND: ReadonlyMap<string, StatementParser> = new Map(
  Object.entries<StatementParser>({
    if: ifStatement,
    try: tryStatement,
    def: functionStatement,
    class: classStatement,
    "@": decorated,
    with: (cursor, first) => ({ kind: "with", items: withItems(cursor), ...cursor.since(first), body: block(cursor) }),
    while(cursor, first) {
      const test = namedExpression(cursor);
      const range = cursor.since(first);
      return { kind: "while", test, body: block(cursor), otherwise: optionalBlock(cursor, "else"), ...range };
    },
    for(cursor, first) {
      const target = targetList(cursor);
      cursor.expect("in");
      const iterable = expressionList(cursor);
      const range = cursor.since(first);
      return { kind: "for", target, iterable, body: block(cursor), otherwise: optionalBlock(cursor, "else"), ...range };
    },
    async(cursor, first) {
      const inner = compoundOf(cursor, ["def", "for", "with"]);
      const canWait = inner.kind === "function" || inner.kind === "for" || inner.kind === "with";
      return canWait ? { ...inner, async: true, start: first.start } : inner;
    },
  }),
);
