// Resolves designators and omitted braces by keeping a path of open lists, outermost first, each with the position
// that the next value will fill.
import { constantNumber } from "../constant";
import type { CType, Member } from "../ctype";
import { MAX_DESIGNATED_RANGE } from "../limits";
import type { Token } from "../token";
import type { Expression, Initializer, InitializerEntry, InitializerList } from "../tree";
import { findMember, INT, sameType, UNKNOWN } from "../types";
import { ParseFailure } from "./cursor";
import { parseAssignment, parseConditional } from "./expressions";
import type { Parser } from "./parser";
import { supplyAddress } from "./snippet";

/** initializer := assignment | `{` (designator* `=`? initializer) (`,` …)* `,`? `}`. Also gives `T[]` its length. */
export function parseInitializer(parser: Parser, type: CType): { initializer: Initializer; type: CType } {
  const initializer = parser.at("{") ? parseBraced(parser, type) : supplyAddress(parser, parseAssignment(parser), type);
  const sized = type.kind === "array" && type.length === undefined && initializer.type.kind === "array";
  return { initializer, type: sized ? { ...type, length: initializer.type.length } : type };
}

class OpenList {
  next = 0;
  last: Token;
  readonly #named = new Set<number>();
  readonly #entries = new Map<
    number,
    { readonly designator: Token | undefined; readonly value: Initializer | OpenList }
  >();

  constructor(
    readonly type: CType,
    readonly first: Token,
    readonly braced: boolean,
  ) {
    this.last = first;
  }

  get #members(): readonly Member[] | undefined {
    return this.type.kind === "record" && !this.type.record.partial ? this.type.record.members : undefined;
  }

  /** The type of the next position; undefined when the list is full. */
  slot(): CType | undefined {
    if (this.type.kind === "array") {
      return this.next < (this.type.length ?? Number.POSITIVE_INFINITY) ? this.type.element : undefined;
    }
    const members = this.#members;
    if (!members) return this.#memberAt(this.next)?.type ?? UNKNOWN;
    while (members[this.next]?.bitField && members[this.next]?.name === undefined) this.next++;
    return members[this.next]?.type;
  }

  /** Past a gap in a record, only a position that a designator chose is known to be a given member. */
  #memberAt(index: number): Member | undefined {
    if (this.type.kind !== "record") return undefined;
    const member = this.type.record.members?.[index];
    return member && (member.offset !== undefined || this.#members || this.#named.has(index)) ? member : undefined;
  }

  choose(member: Member): void {
    this.next = member.owner.members?.indexOf(member) ?? 0;
    this.#named.add(this.next);
  }

  set(value: Initializer | OpenList, designator: Token | undefined): void {
    if (this.#isUnion) this.#entries.clear();
    this.#entries.set(this.next, { designator, value });
  }

  get #isUnion(): boolean {
    return this.type.kind === "record" && this.type.record.keyword === "union";
  }

  advance(): void {
    this.next = this.#isUnion ? (this.#members?.length ?? this.next + 1) : this.next + 1;
  }

  /** The list at the next position, which earlier entries may have begun. */
  descend(type: CType, at: Token, designator: Token | undefined): OpenList {
    const earlier = this.#entries.get(this.next)?.value;
    if (earlier instanceof OpenList) {
      earlier.next = 0;
      return earlier;
    }
    const list = new OpenList(type, at, false);
    if (earlier?.kind === "list") for (const entry of earlier.entries) list.#entries.set(entry.index, entry);
    this.set(list, designator);
    return list;
  }

  close(): InitializerList {
    let length = 0;
    const entries = [...this.#entries].map(([index, { designator, value }]): InitializerEntry => {
      length = Math.max(length, index + 1);
      return {
        member: this.#memberAt(index),
        index,
        designator,
        value: value instanceof OpenList ? value.close() : value,
      };
    });
    const type = this.type.kind === "array" && this.type.length === undefined ? { ...this.type, length } : this.type;
    return { kind: "list", type, braced: this.braced, entries, first: this.first, last: this.last };
  }
}

function isAggregate(type: CType): boolean {
  return type.kind === "array" || type.kind === "record";
}

/** Whether the value initialises the whole of this type, and not just its first member. */
function fillsWhole(type: CType, value: Expression): boolean {
  if (!isAggregate(type) || value.type.kind === "unknown") return true;
  if (type.kind === "array") return value.kind === "string" && type.element.kind === "integer";
  return sameType(type, value.type) || (type.kind === "record" && !type.record.members);
}

function parseBraced(parser: Parser, type: CType): Initializer {
  parser.enter();
  const first = parser.expect("{");
  const wrapsString = type.kind === "array" && type.element.kind === "integer" && parser.peek().kind === "string";
  if ((!isAggregate(type) && type.kind !== "unknown") || (wrapsString && !parser.at("[", 1))) {
    return parser.leave(parseBracedScalar(parser, type, first));
  }

  const root = new OpenList(type, first, true);
  const path = [root];
  while (!parser.at("}")) {
    const omitted = parser.acceptOmission();
    const value = omitted ? undefined : parseEntry(parser, path);
    // A macro that was not found may well have ended in a comma.
    const mayHoldComma = omitted || value?.type.kind === "unknown";
    if (!parser.at("}") && !parser.accept(",") && !mayHoldComma) {
      if (parser.at("static") || parser.at("typedef")) parser.fail("`}`");
      parser.expectSeparator(",");
    }
  }
  root.last = parser.take();
  return parser.leave(root.close());
}

function parseBracedScalar(parser: Parser, type: CType, first: Token): Initializer {
  const close = parser.accept("}");
  if (close) return { kind: "integer", value: 0n, type: INT, first, last: close };
  const { initializer } = parseInitializer(parser, type);
  while (parser.accept(",") && !parser.at("}")) parseInitializer(parser, UNKNOWN);
  parser.expect("}");
  return initializer;
}

function parseEntry(parser: Parser, path: OpenList[]): Initializer {
  const start = parser.peek();
  const oldStyle = parser.atName() && parser.at(":", 1);
  const designator = parser.at(".") || parser.at("[") || oldStyle ? start : undefined;
  const repeats = designator ? parseDesignators(parser, path) : 0;
  const top = (): OpenList => path.at(-1) as OpenList;
  if (repeats === undefined) return parseInitializer(parser, UNKNOWN).initializer;

  while (path.length > 1 && !top().slot()) {
    path.pop();
    top().advance();
  }
  const expression = parser.at("{") ? undefined : parseAssignment(parser);
  let slot = top().slot();
  while (expression && slot && !fillsWhole(slot, expression)) {
    path.push(top().descend(slot, expression.first, designator));
    slot = top().slot();
  }
  const value = expression ? supplyAddress(parser, expression, slot ?? UNKNOWN) : parseBraced(parser, slot ?? UNKNOWN);
  for (let count = 0; count <= repeats && top().slot(); count++) {
    top().set(value, designator);
    top().advance();
  }
  for (const list of path) list.last = parser.previous;
  return value;
}

/** Moves `path` to the designated position. Gives how many more a range covers, or undefined if it is not known. */
function parseDesignators(parser: Parser, path: OpenList[]): number | undefined {
  const designator = parser.peek();
  path.length = 1;
  let list = path[0] as OpenList;
  let known = true;
  let repeats = 0;
  const descend = (): void => {
    if (!known) return;
    list = list.descend(list.slot() ?? UNKNOWN, designator, designator);
    path.push(list);
  };

  for (;;) {
    if (parser.accept("[")) {
      const low = constantNumber(parseConditional(parser));
      const high = parser.accept("...") ? constantNumber(parseConditional(parser)) : low;
      parser.expect("]");
      if (low === undefined || high === undefined || low < 0) known = false;
      else [list.next, repeats] = [low, high - low];
      if (repeats > MAX_DESIGNATED_RANGE)
        throw new ParseFailure(designator, `a range covers more than ${MAX_DESIGNATED_RANGE} elements`);
    } else {
      parser.accept(".");
      const name = parser.expectName().text;
      const members = list.type.kind === "record" ? findMember(list.type.record, name) : undefined;
      if (!members && list.type.kind === "record" && list.type.record.members) known = false;
      for (const [depth, member] of (members ?? []).entries()) {
        if (depth > 0) descend();
        list.choose(member);
      }
    }
    if (!parser.at(".") && !parser.at("[")) break;
    descend();
  }
  if (!parser.accept("=")) parser.accept(":");
  return known ? repeats : undefined;
}
