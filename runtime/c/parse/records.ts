// Structs, unions and enums.
import { constantNumber, constantValue } from "../constant";
import type { CType, IntegerType, Member, RecordDefinition } from "../ctype";
import { layOutRecord, type MemberShape } from "../record-layout";
import type { Token, TokenRange } from "../token";
import type { Enumerator } from "../tree";
import * as types from "../types";
import { type Attributes, parseAttributes } from "./attributes";
import { ParseFailure } from "./cursor";
import { skipStaticAssertion } from "./declarations";
import { parseDeclarator } from "./declarators";
import { parseConditional } from "./expressions";
import { atKnownSpecifier, looksLikeMacro } from "./guesses";
import { deferBody } from "./lazy-record";
import { Parser } from "./parser";
import { skipBroken } from "./recovery";
import { parseSpecifiers } from "./specifiers";

/** tagged := (`struct` | `union` | `enum`) attribute* name? (`{` … `}` attribute*)? */
export function parseTagged(parser: Parser): CType {
  parser.enter();
  const keyword = parser.take();
  const attributes = parseAttributes(parser, {});
  if (parser.atUnknownName() && parser.atName(1) && parser.at("{", 2)) parser.take();
  const tag = parser.atName() ? parser.take().text : undefined;
  if (tag === undefined && !parser.at("{")) parser.fail("a name or `{`");
  const parse = keyword.text === "enum" ? parseEnum : parseRecord;
  return parser.leave(parse(parser, keyword, tag, attributes));
}

function parseRecord(parser: Parser, keyword: Token, tag: string | undefined, attributes: Attributes): CType {
  const defining = parser.at("{");
  const local = defining || (parser.at(";") && !parser.atFileScope);
  const earlier = tag === undefined ? undefined : local ? parser.scope.tags.get(tag) : parser.scope.tag(tag);
  const reusable =
    earlier?.kind === "record" && !(defining && earlier.record.token !== keyword && isDefined(earlier.record));
  const record = reusable ? earlier.record : newRecord(parser, keyword, tag);
  const type: CType = { kind: "record", record };
  if (!reusable && tag !== undefined) tagScope(parser, local).set(tag, type);
  if (!defining) return type;

  record.token = keyword;
  if (parser.unit.origin === "user") {
    parser.products.records.push(record);
    parseBody(parser, record, attributes);
    return type;
  }
  const { tokens, index, unit } = parser;
  parser.skipBracketed();
  parseAttributes(parser, {});
  deferBody(record, () => {
    const later = new Parser(tokens, unit);
    later.index = index;
    parseBody(later, record, attributes);
    unit.onBuiltinProblems?.(later.products.errors);
  });
  return type;
}

function isDefined(record: RecordDefinition): boolean {
  return !record.builtin && record.members !== undefined;
}

/** A tag first met in a prototype at file scope is almost always meant to be the file's, whatever C says. */
function tagScope(parser: Parser, local: boolean): Map<string, CType> {
  return local || parser.functionName !== undefined ? parser.scope.tags : parser.unit.fileScope.tags;
}

function newRecord(parser: Parser, token: Token, tag: string | undefined): RecordDefinition {
  return {
    keyword: token.text === "union" ? "union" : "struct",
    tag,
    typedefName: undefined,
    builtin: parser.unit.origin === "builtin",
    members: undefined,
    size: undefined,
    alignment: 1,
    partial: false,
    token,
    body: undefined,
  };
}

type Draft = MemberShape & Omit<Member, "owner" | "offset" | "bitField">;

function parseBody(parser: Parser, record: RecordDefinition, attributes: Attributes): void {
  const first = parser.expect("{");
  const drafts: Draft[] = [];
  /** How many members come before the first gap, past which no offset can be trusted. */
  let sound: number | undefined;
  while (!parser.at("}") && !parser.atEnd) {
    if (parser.accept(";") || skipStaticAssertion(parser)) continue;
    if (parser.acceptOmission()) {
      record.partial = true;
      continue;
    }
    if (parser.at("static") || parser.at("typedef")) break;
    const start = parser.index;
    const parsed = skipUnknownMembers(parser) ? undefined : parser.attempt(() => parseMembers(parser));
    if (parsed instanceof ParseFailure) skipBroken(parser, start, parsed);
    if (parsed && !(parsed instanceof ParseFailure)) drafts.push(...parsed);
    else sound ??= drafts.length;
  }
  record.body = { first, last: parser.expect("}") };
  parseAttributes(parser, attributes);

  const shape = {
    union: record.keyword === "union",
    alignment: attributes.alignment,
    maxAlignment: parser.unit.packing.get(record.token),
  };
  const layout = layOutRecord(shape, attributes.packed ? drafts.map((draft) => ({ ...draft, packed: true })) : drafts);
  record.members = drafts.map(({ name, type, token, declarator, specifiers, declaration }, index) => {
    const place = layout.places[index];
    const offset = shape.union || index < (sound ?? drafts.length) ? place?.offset : undefined;
    return { name, type, owner: record, offset, bitField: place?.bitField, token, declarator, specifiers, declaration };
  });
  record.partial ||= sound !== undefined;
  record.size = sound === undefined ? layout.size : undefined;
  record.alignment = layout.alignment;
}

/** An unknown macro that stands for members, as `PyObject_HEAD` does. */
function skipUnknownMembers(parser: Parser): boolean {
  if (!parser.atUnknownName()) return false;
  const after = parser.at("(", 1) && !parser.at("*", 2) ? (parser.closerAhead(1) ?? 0) + 1 : 1;
  const beforeMember = atKnownSpecifier(parser, after) || (parser.atName(after) && !parser.at(";", after + 1));
  if (!parser.at(";", after) && !parser.at("}", after) && !(parser.beginsLine(after) && beforeMember)) return false;
  parser.index += after;
  return true;
}

/** members := specifiers (declarator? (`:` width)?) (`,` …)* `;` */
function parseMembers(parser: Parser): readonly Draft[] {
  const start = parser.index;
  const specifiers = parseSpecifiers(parser);
  if (parser.index === start) parser.fail("a member");
  const declaration = { first: specifiers.first, last: specifiers.last };
  const drafts: Draft[] = [];
  const add = (name: Token | undefined, type: CType, declarator: TokenRange, attributes: Attributes): void => {
    const width = parser.accept(":") ? (constantNumber(parseConditional(parser)) ?? "unknown") : undefined;
    const { alignment, packed = false } = parseAttributes(parser, attributes);
    const token = name ?? specifiers.first;
    const named = name !== undefined;
    drafts.push({
      type,
      named,
      width,
      alignment,
      packed,
      name: name?.text,
      token,
      declarator,
      specifiers,
      declaration,
    });
  };

  if (parser.at(";")) {
    // Only a struct with no tag is an anonymous member, though MSVC takes a typedef name too.
    const { type } = specifiers;
    if (type.kind === "record" && (type.aliases || !type.record.tag))
      add(undefined, type, specifiers, specifiers.attributes);
  } else {
    do {
      const declarator = parseDeclarator(
        parser,
        specifiers.type,
        parser.at(":") ? "abstract" : "named",
        specifiers.attributes,
      );
      add(declarator.name, declarator.type, declarator, declarator.attributes);
    } while (parser.accept(","));
  }
  parser.expectSeparator(";");
  declaration.last = parser.previous;
  return drafts;
}

/** enum := `{` name attribute* (`=` conditional)? (`,` …)* `,`? `}` */
function parseEnum(parser: Parser, _keyword: Token, tag: string | undefined, attributes: Attributes): CType {
  const enumTag = tag ?? "";
  if (!parser.accept("{")) return parser.scope.tag(enumTag) ?? { ...types.UNSIGNED_INT, enumTag };
  const values: bigint[] = [];
  let next: bigint | undefined = 0n;
  while (!parser.at("}")) {
    if (parser.acceptOmission()) next = undefined;
    else if (parser.at("(", 1) && parser.atUnknownName() && looksLikeMacro(parser.peek().text)) {
      parser.take();
      parser.skipBracketed();
      next = undefined;
    } else {
      const token = parser.expectName();
      parseAttributes(parser, {});
      const value: bigint | undefined = parser.accept("=") ? constantValue(parseConditional(parser)) : next;
      const type = value === undefined || fits(types.INT, [value]) ? types.INT : smallestType([value], false);
      const symbol: Enumerator = {
        kind: "enumerator",
        name: token.text,
        type,
        value,
        origin: parser.unit.origin,
        token,
      };
      parser.scope.declare(symbol);
      if (value !== undefined) values.push(value);
      next = value === undefined ? undefined : value + 1n;
    }
    if (!parser.at("}")) parser.expectSeparator(",");
  }
  parser.take();
  const type = { ...smallestType(values, parseAttributes(parser, attributes).packed ?? false), enumTag };
  if (tag !== undefined) parser.scope.declareTag(tag, type);
  return type;
}

function fits({ size, signed }: IntegerType, values: readonly bigint[]): boolean {
  return values.every((value) => value === (signed ? BigInt.asIntN : BigInt.asUintN)(size * 8, value));
}

/** gcc makes an enum unsigned unless a value is negative. */
function smallestType(values: readonly bigint[], packed: boolean): IntegerType {
  const signed = values.some((value) => value < 0n);
  const ranks = packed ? (["char", "short", "int"] as const) : (["int"] as const);
  const candidates = ranks.map((rank) => types.integerType(rank, signed));
  return candidates.find((type) => fits(type, values)) ?? types.integerType("long", signed);
}
