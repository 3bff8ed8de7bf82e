// The patterns of a `match` statement.
import type { Expression, Pattern, Range } from "./ast";
import type { Cursor } from "./cursor";
import { binary, startsExpression } from "./expressions";

const SINGLETONS = ["None", "True", "False"];

/** What follows `case`: a pattern, or a sequence without brackets. */
export function casePattern(cursor: Cursor): Pattern {
  const first = cursor.peek();
  const items = [sequenceItem(cursor)];
  const isSequence = cursor.at(",");
  while (cursor.accept(",") && startsExpression(cursor)) items.push(sequenceItem(cursor));
  if (isSequence) return sequence(cursor, items, first);
  return items[0] && items[0].kind !== "star" ? items[0] : cursor.fail();
}

/** The names that a pattern binds, in order. */
export function capturesOf(pattern: Pattern): string[] {
  const parts = pattern.kind === "or" ? pattern.parts.slice(0, 1) : pattern.parts;
  return [...parts.flatMap(capturesOf), ...(pattern.name === undefined ? [] : [pattern.name])];
}

/** The expressions that a pattern evaluates. */
export function valuesOf(pattern: Pattern): Expression[] {
  return [...pattern.values, ...pattern.parts.flatMap(valuesOf)];
}

function node(cursor: Cursor, first: Range, kind: Pattern["kind"], fields: Partial<Pattern>): Pattern {
  return { kind, parts: [], values: [], keywords: [], ...fields, ...cursor.since(first) };
}

function captureName(cursor: Cursor): string | undefined {
  return cursor.accept("_") ? undefined : cursor.name();
}

function sequenceItem(cursor: Cursor): Pattern {
  const first = cursor.peek();
  return cursor.accept("*") ? node(cursor, first, "star", { name: captureName(cursor) }) : pattern(cursor);
}

function sequence(cursor: Cursor, parts: readonly Pattern[], first: Range): Pattern {
  const stars = parts.filter(({ kind }) => kind === "star");
  if (stars.length > 1) cursor.fail("multiple starred names in sequence pattern", first);
  return node(cursor, first, "sequence", { parts });
}

function pattern(cursor: Cursor): Pattern {
  const first = cursor.peek();
  const head = cursor.deeper(() => closedPattern(cursor));
  const parts = [head];
  while (cursor.accept("|")) parts.push(cursor.deeper(() => closedPattern(cursor)));
  const choice = parts.length > 1 ? node(cursor, first, "or", { parts }) : head;
  if (!cursor.accept("as")) return choice;
  if (cursor.at("_")) cursor.fail("cannot use '_' as a target");
  return node(cursor, first, "capture", { parts: [choice], name: cursor.name() });
}

function listUntil(cursor: Cursor, closer: string, item: () => void): void {
  while (!cursor.at(closer)) {
    item();
    if (!cursor.accept(",")) break;
  }
  if (!cursor.accept(closer)) cursor.fail();
}

function closedPattern(cursor: Cursor): Pattern {
  const first = cursor.peek();
  if (cursor.accept("(")) {
    const inner = cursor.at(")") ? sequence(cursor, [], first) : casePattern(cursor);
    return cursor.accept(")") ? inner : cursor.fail();
  }
  if (cursor.accept("[")) {
    const items: Pattern[] = [];
    listUntil(cursor, "]", () => items.push(sequenceItem(cursor)));
    return sequence(cursor, items, first);
  }
  if (cursor.accept("{")) return mapping(cursor, first);
  if (first.kind === "name" && !cursor.at(".", 1) && !cursor.at("(", 1)) {
    return node(cursor, first, "capture", { name: captureName(cursor) });
  }
  const value = constant(cursor);
  if (first.kind === "name" && cursor.accept("(")) return instance(cursor, value, first);
  return node(cursor, first, SINGLETONS.includes(first.text) ? "singleton" : "value", { values: [value] });
}

function isLiteral(value: Expression): boolean {
  if (value.kind === "unary") return value.operator === "-" && value.operand.kind === "literal";
  if (value.kind !== "binary") return value.kind === "literal" && value.value.type !== "Ellipsis";
  const { left, operator, right } = value;
  return "+-".includes(operator) && isLiteral(left) && right.kind === "literal" && right.value.type === "imaginary";
}

/** A literal or a dotted name. */
function constant(cursor: Cursor): Expression {
  const first = cursor.peek();
  if (first.kind !== "name") {
    const value = binary(cursor, 1);
    return isLiteral(value) ? value : cursor.fail("patterns may only match literals and attribute lookups", value);
  }
  let value: Expression = { kind: "name", name: cursor.name(), ...cursor.since(first) };
  while (cursor.accept(".")) value = { kind: "attribute", value, name: cursor.name(), ...cursor.since(first) };
  return value;
}

function mapping(cursor: Cursor, first: Range): Pattern {
  const values: Expression[] = [];
  const parts: Pattern[] = [];
  let name: string | undefined;
  listUntil(cursor, "}", () => {
    if (name !== undefined) cursor.fail();
    if (cursor.accept("**")) {
      name = captureName(cursor) ?? cursor.fail();
      return;
    }
    const key = constant(cursor);
    if (key.kind === "name" || !cursor.accept(":")) cursor.fail();
    values.push(key);
    parts.push(pattern(cursor));
  });
  return node(cursor, first, "mapping", { values, parts, name });
}

function instance(cursor: Cursor, cls: Expression, first: Range): Pattern {
  const keywords: string[] = [];
  const parts: Pattern[] = [];
  listUntil(cursor, ")", () => {
    if (cursor.at("=", 1)) {
      const keyword = cursor.name();
      if (keywords.includes(keyword)) cursor.fail(`attribute name repeated in class pattern: ${keyword}`);
      keywords.push(keyword);
      cursor.next();
    } else if (keywords.length > 0) cursor.fail("positional patterns follow keyword patterns");
    parts.push(pattern(cursor));
  });
  return node(cursor, first, "instance", { values: [cls], parts, keywords });
}
