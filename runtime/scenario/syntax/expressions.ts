import {
  type Arguments,
  allParameters,
  type BinaryOperator,
  type Clause,
  type Comparison,
  codePointsOf,
  type Expression,
  type Expressions,
  type Keyword,
  type Literal,
  type Parameter,
  type Parameters,
  type Range,
} from "./ast";
import { Cursor } from "./cursor";
import type { StringPart } from "./strings";
import { checkTarget } from "./targets";
import { tokenizeEnclosed } from "./tokens";

/** From the loosest binding to the tightest. */
const BINARY_LEVELS: readonly (readonly BinaryOperator[])[] = [
  ["|"],
  ["^"],
  ["&"],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "//", "%", "@"],
];
const COMPARISONS = ["<", "<=", "==", "!=", ">", ">=", "in"] as const;
const OPENERS: ReadonlySet<string> = new Set("( [ { - + ~ * ... not lambda await None True False".split(" "));

export function startsExpression(cursor: Cursor): boolean {
  const { kind, text } = cursor.peek();
  return kind === "name" || kind === "number" || kind === "string" || OPENERS.has(text);
}

/** One item, or a tuple if there is a comma. */
function commaList(cursor: Cursor, item: (cursor: Cursor) => Expression): Expression {
  const first = item(cursor);
  if (!cursor.at(",")) return first;
  const items = [first];
  while (cursor.accept(",") && (startsExpression(cursor) || (item === sliceItem && cursor.at(":")))) {
    items.push(item(cursor));
  }
  return { kind: "tuple", items, ...cursor.since(first) };
}

function starredOr(cursor: Cursor, plain: (cursor: Cursor) => Expression): Expression {
  const first = cursor.peek();
  return cursor.accept("*") ? { kind: "starred", value: binary(cursor), ...cursor.since(first) } : plain(cursor);
}

function displayItem(cursor: Cursor): Expression {
  return starredOr(cursor, namedExpression);
}

export function matchSubject(cursor: Cursor): Expression {
  return commaList(cursor, displayItem);
}

export function expressionList(cursor: Cursor): Expression {
  return commaList(cursor, () => starredOr(cursor, expression));
}

export function target(cursor: Cursor): Expression {
  return starredOr(cursor, binary);
}

export function targetList(cursor: Cursor): Expression {
  return checkTarget(commaList(cursor, target), "assign to");
}

export function yieldOrList(cursor: Cursor): Expression {
  const first = cursor.peek();
  if (!cursor.accept("yield")) return expressionList(cursor);
  if (cursor.accept("from")) return { kind: "yieldFrom", value: expression(cursor), ...cursor.since(first) };
  const value = startsExpression(cursor) ? expressionList(cursor) : undefined;
  return { kind: "yield", value, ...cursor.since(first) };
}

export function namedExpression(cursor: Cursor): Expression {
  if (!cursor.at(":=", 1) || cursor.peek().kind !== "name") return expression(cursor);
  const first = cursor.peek();
  const name = cursor.name();
  cursor.next();
  return { kind: "named", name, value: expression(cursor), ...cursor.since(first) };
}

export function expression(cursor: Cursor): Expression {
  return cursor.deeper(() => {
    const first = cursor.peek();
    if (cursor.accept("lambda")) {
      return { kind: "lambda", parameters: parameters(cursor, ":"), body: expression(cursor), ...cursor.since(first) };
    }
    const whenTrue = logical(cursor, "or");
    if (!cursor.accept("if")) return whenTrue;
    const test = logical(cursor, "or");
    if (!cursor.accept("else")) cursor.fail("expected 'else' after 'if' expression", cursor.since(first));
    return { kind: "conditional", test, whenTrue, whenFalse: expression(cursor), ...cursor.since(first) };
  });
}

function logical(cursor: Cursor, operator: "and" | "or"): Expression {
  const first = cursor.peek();
  const left = operator === "or" ? logical(cursor, "and") : negation(cursor);
  if (!cursor.accept(operator)) return left;
  const right = cursor.deeper(() => logical(cursor, operator));
  return { kind: "logical", operator, left, right, ...cursor.since(first) };
}

function negation(cursor: Cursor): Expression {
  const first = cursor.peek();
  if (cursor.accept("not")) {
    return { kind: "unary", operator: "not", operand: cursor.deeper(() => negation(cursor)), ...cursor.since(first) };
  }
  const left = binary(cursor);
  const links = [];
  for (let operator = comparison(cursor); operator; operator = comparison(cursor)) {
    links.push({ operator, right: binary(cursor) });
  }
  return links.length === 0 ? left : { kind: "compare", left, links, ...cursor.since(first) };
}

function comparison(cursor: Cursor): Comparison | undefined {
  if (cursor.accept("is")) return cursor.accept("not") ? "is not" : "is";
  if (cursor.at("in", 1) && cursor.accept("not") && cursor.accept("in")) return "not in";
  return COMPARISONS.find((operator) => cursor.accept(operator));
}

export function binary(cursor: Cursor, lowest: number = 0): Expression {
  const first = cursor.peek();
  let left = factor(cursor);
  for (;;) {
    const level = BINARY_LEVELS.findIndex((operators) => operators.some((operator) => cursor.at(operator)));
    const operator = level >= lowest ? BINARY_LEVELS[level]?.find((text) => cursor.accept(text)) : undefined;
    if (!operator) return left;
    left = { kind: "binary", operator, left, right: binary(cursor, level + 1), ...cursor.since(first) };
  }
}

function factor(cursor: Cursor): Expression {
  const first = cursor.peek();
  const operand = (): Expression => cursor.deeper(() => factor(cursor));
  const operator = (["-", "+", "~"] as const).find((sign) => cursor.accept(sign));
  if (operator) return { kind: "unary", operator, operand: operand(), ...cursor.since(first) };
  const left: Expression = cursor.accept("await")
    ? { kind: "await", value: primary(cursor), ...cursor.since(first) }
    : primary(cursor);
  return cursor.accept("**")
    ? { kind: "binary", operator: "**", left, right: operand(), ...cursor.since(first) }
    : left;
}

function primary(cursor: Cursor): Expression {
  const first = cursor.peek();
  for (let value = atom(cursor); ; ) {
    if (cursor.accept(".")) value = { kind: "attribute", value, name: cursor.name(), ...cursor.since(first) };
    else if (cursor.accept("(")) {
      value = { kind: "call", callee: value, ...callArguments(cursor), ...cursor.since(first) };
    } else if (cursor.accept("[")) {
      const index = commaList(cursor, sliceItem);
      close(cursor, "]");
      value = { kind: "subscript", value, index, ...cursor.since(first) };
    } else return value;
  }
}

function close(cursor: Cursor, bracket: string): void {
  if (cursor.accept(bracket)) return;
  cursor.fail(startsExpression(cursor) ? "invalid syntax. Perhaps you forgot a comma?" : "invalid syntax");
}

function sliceItem(cursor: Cursor): Expression {
  const first = cursor.peek();
  const optional = (): Expression | undefined => (startsExpression(cursor) ? expression(cursor) : undefined);
  const lower = cursor.at(":") ? undefined : displayItem(cursor);
  if (!cursor.accept(":")) return lower ?? cursor.fail();
  const upper = optional();
  return { kind: "slice", lower, upper, step: cursor.accept(":") ? optional() : undefined, ...cursor.since(first) };
}

/** From after the opening parenthesis to after the closing one. */
export function callArguments(cursor: Cursor): Arguments {
  const positional: Expression[] = [];
  const keywords: Keyword[] = [];
  while (!cursor.at(")")) {
    const first = cursor.peek();
    if (cursor.accept("**")) keywords.push({ name: undefined, value: expression(cursor) });
    else if (cursor.accept("*"))
      positional.push({ kind: "starred", value: expression(cursor), ...cursor.since(first) });
    else if (cursor.at("=", 1) && first.kind === "name") {
      const name = cursor.name();
      if (keywords.some((keyword) => keyword.name === name)) cursor.fail(`keyword argument repeated: ${name}`, first);
      cursor.next();
      keywords.push({ name, value: expression(cursor) });
    } else {
      const value = namedExpression(cursor);
      if (keywords.length > 0) cursor.fail("positional argument follows keyword argument", value);
      const generator = comprehension(cursor, "generator", undefined, value, first);
      if (generator && (positional.length > 0 || !cursor.at(")"))) {
        cursor.fail("Generator expression must be parenthesized", generator);
      }
      positional.push(generator ?? value);
    }
    if (!cursor.accept(",")) break;
  }
  close(cursor, ")");
  return { positional, keywords };
}

function comprehension(
  cursor: Cursor,
  form: Expressions["comprehension"]["form"],
  key: Expression | undefined,
  value: Expression,
  first: Range,
): Expression | undefined {
  const clauses: Clause[] = [];
  while (cursor.at("for") || cursor.at("async")) {
    if (value.kind === "starred") cursor.fail("iterable unpacking cannot be used in comprehension", value);
    const async = cursor.accept("async");
    cursor.expect("for");
    const target = targetList(cursor);
    cursor.expect("in");
    const iterable = logical(cursor, "or");
    const conditions = [];
    while (cursor.accept("if")) conditions.push(logical(cursor, "or"));
    clauses.push({ target, iterable, conditions, async });
  }
  const [outer, ...inner] = clauses;
  return outer && { kind: "comprehension", form, key, value, clauses: [outer, ...inner], ...cursor.since(first) };
}

function atom(cursor: Cursor): Expression {
  const token = cursor.peek();
  const literal = (value: Literal): Expression => ({ kind: "literal", value, ...cursor.since(token) });
  if (token.kind === "name") return { kind: "name", name: cursor.name(), ...cursor.since(token) };
  if (token.kind === "number") return literal(numberLiteral(cursor.next().text));
  if (token.kind === "string") return strings(cursor);
  if (cursor.accept("...")) return literal({ type: "Ellipsis" });
  const type = (["None", "True", "False"] as const).find((name) => cursor.accept(name));
  if (type) return literal({ type });
  const display = DISPLAYS.get(token.text) ?? cursor.fail();
  cursor.next();
  const node = display.parse(cursor, token);
  close(cursor, display.closer);
  return node.start === token.start ? { ...node, ...cursor.since(token) } : node;
}

function numberLiteral(spelling: string): Literal {
  const text = spelling.replaceAll("_", "").toLowerCase();
  if (/^(0[xob].*|\d+)$/.test(text)) return { type: "int", value: BigInt(text) };
  return { type: text.endsWith("j") ? "imaginary" : "float", value: Number.parseFloat(text) };
}

function remainingItems(cursor: Cursor, head: Expression): Expression[] {
  const items = [head];
  while (cursor.accept(",") && startsExpression(cursor)) items.push(displayItem(cursor));
  return items;
}

function parenthesised(cursor: Cursor, open: Range): Expression {
  if (cursor.at(")")) return { kind: "tuple", items: [], ...cursor.since(open) };
  if (cursor.at("yield")) return yieldOrList(cursor);
  const head = displayItem(cursor);
  if (cursor.at(",")) return { kind: "tuple", items: remainingItems(cursor, head), ...cursor.since(open) };
  return comprehension(cursor, "generator", undefined, head, open) ?? head;
}

function listOrSet(cursor: Cursor, kind: "list" | "set", head: Expression, open: Range): Expression {
  const built = comprehension(cursor, kind, undefined, head, open);
  return built ?? { kind, items: remainingItems(cursor, head), ...cursor.since(open) };
}

function bracketed(cursor: Cursor, open: Range): Expression {
  if (cursor.at("]")) return { kind: "list", items: [], ...cursor.since(open) };
  return listOrSet(cursor, "list", displayItem(cursor), open);
}

function braced(cursor: Cursor, open: Range): Expression {
  const entries = [];
  while (!cursor.at("}")) {
    if (cursor.accept("**")) entries.push({ key: undefined, value: binary(cursor) });
    else {
      const key = displayItem(cursor);
      if (entries.length === 0 && !cursor.at(":")) return listOrSet(cursor, "set", key, open);
      if (!cursor.accept(":")) cursor.fail("':' expected after dictionary key");
      const value = expression(cursor);
      const built = entries.length === 0 && comprehension(cursor, "dict", key, value, open);
      if (built) return built;
      entries.push({ key, value });
    }
    if (!cursor.accept(",")) break;
  }
  return { kind: "dict", entries, ...cursor.since(open) };
}

const DISPLAYS = new Map([
  ["(", { closer: ")", parse: parenthesised }],
  ["[", { closer: "]", parse: bracketed }],
  ["{", { closer: "}", parse: braced }],
]);

function strings(cursor: Cursor): Expression {
  const first = cursor.peek();
  const parts: StringPart[] = [];
  for (let body = first.string; body; body = cursor.peek().string) {
    if (body.bytes !== first.string?.bytes) cursor.fail("cannot mix bytes and nonbytes literals");
    parts.push(...body.parts);
    cursor.next();
  }
  const range = cursor.since(first);
  if (!parts.every((part) => Array.isArray(part))) return joined(cursor.text, parts, range);
  return { kind: "literal", value: { type: first.string?.bytes ? "bytes" : "str", value: parts.flat() }, ...range };
}

function joined(text: string, pieces: readonly StringPart[], range: Range): Expression {
  const literal = (value: readonly number[]): Expression[] =>
    value.length === 0 ? [] : [{ kind: "literal", value: { type: "str", value }, ...range }];
  const parts = pieces.flatMap((piece): Expression[] => {
    if (Array.isArray(piece)) return literal(piece);
    const inner = new Cursor(text, tokenizeEnclosed(text, piece));
    const head = yieldOrList(inner);
    const value = comprehension(inner, "generator", undefined, head, head) ?? head;
    if (inner.peek().kind !== "end") inner.fail("f-string: invalid syntax");
    const spec = piece.spec && joined(text, piece.spec, range);
    const field: Expression = { kind: "formatted", value, conversion: piece.conversion, spec, ...range };
    return [...literal(codePointsOf(piece.echo ?? "")), field];
  });
  return { kind: "joined", parts, ...range };
}

/** Up to and with `closer`, which is a colon for a lambda. */
export function parameters(cursor: Cursor, closer: ")" | ":"): Parameters {
  const positional: Parameter[] = [];
  const keywordOnly: Parameter[] = [];
  let positionalOnly = 0;
  let starred = false;
  let rest: Parameter | undefined;
  let restKeywords: Parameter | undefined;
  const parameter = (mayDefault: boolean): Parameter => {
    const first = cursor.peek();
    const name = cursor.name();
    const annotation = closer === ")" && cursor.accept(":") ? starredOr(cursor, expression) : undefined;
    const value = mayDefault && cursor.accept("=") ? expression(cursor) : undefined;
    return { name, annotation, default: value, ...cursor.since(first) };
  };
  while (!cursor.at(closer)) {
    if (restKeywords) cursor.fail("arguments cannot follow var-keyword argument");
    if (!starred && positionalOnly === 0 && positional.length > 0 && cursor.accept("/")) {
      positionalOnly = positional.length;
    } else if (cursor.accept("**")) restKeywords = parameter(false);
    else if (!starred && cursor.accept("*")) {
      starred = true;
      if (cursor.peek().kind === "name") rest = parameter(false);
    } else {
      const next = parameter(true);
      if (!starred && !next.default && positional.at(-1)?.default) {
        cursor.fail("non-default argument follows default argument", next);
      }
      (starred ? keywordOnly : positional).push(next);
    }
    if (!cursor.accept(",")) break;
  }
  if (starred && !rest && keywordOnly.length === 0) cursor.fail("named arguments must follow bare *");
  close(cursor, closer);
  const result = { positional, positionalOnly, rest, keywordOnly, restKeywords };
  const repeated = allParameters(result).find(({ name }, at, all) => all.findIndex((one) => one.name === name) < at);
  if (repeated) cursor.fail(`duplicate argument '${repeated.name}' in function definition`, repeated);
  return result;
}
