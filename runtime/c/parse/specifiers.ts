import type { CType, FloatType } from "../ctype";
import type { TypeName } from "../tree";
import * as types from "../types";
import { type Attributes, atAttribute, parseAttributes } from "./attributes";
import { parseTypeName } from "./declarators";
import { parseExpression } from "./expressions";
import { atKnownSpecifier, atParenthesisedType, atQualifier, looksLikeMacro, unknownTypeNamed } from "./guesses";
import { KEYWORDS, type StorageClass } from "./keywords";
import type { Parser } from "./parser";
import { parseTagged } from "./records";

export interface Specifiers extends TypeName {
  readonly storage: StorageClass | undefined;
  readonly threadLocal: boolean;
  /** GNU's `__auto_type`. */
  readonly inferred: boolean;
  /** No type was written, so it is `int`. */
  readonly implicit: boolean;
  readonly attributes: Attributes;
}

export type Qualifiers = Partial<Record<"isConst" | "isVolatile" | "isAtomic", boolean>>;

/** An array's qualifiers belong to its elements. */
export function qualify(type: CType, qualifiers: Qualifiers): CType {
  if (!qualifiers.isConst && !qualifiers.isVolatile && !qualifiers.isAtomic) return type;
  return type.kind === "array" ? { ...type, element: qualify(type.element, qualifiers) } : { ...type, ...qualifiers };
}

/** specifiers := (storage-class | qualifier | type-word | struct | enum | typeof | typedef-name | attribute)* */
export function parseSpecifiers(parser: Parser): Specifiers {
  const first = parser.peek();
  const words: string[] = [];
  const qualifiers: Qualifiers = {};
  const attributes: Attributes = {};
  let named: CType | undefined;
  let storage: StorageClass | undefined;
  let threadLocal = false;

  for (;;) {
    const keyword = KEYWORDS.get(parser.peek().text);
    if (atAttribute(parser)) parseAttributes(parser, attributes);
    else if (keyword?.role === "tag") named = parseTagged(parser);
    else if (keyword?.role === "typeof") named = parseTypeof(parser);
    else if (parser.at("_Atomic") && parser.at("(", 1)) named = qualify(parseTypeof(parser), { isAtomic: true });
    else if (parser.accept("__extension__")) continue;
    else if (keyword && keyword.role !== "statement" && keyword.role !== "expression") {
      parser.take();
      if (keyword.role === "storage") storage = keyword.storage;
      else if (keyword.role === "type") words.push(keyword.word);
      else if (keyword.role === "qualifier" && keyword.qualifier) qualifiers[keyword.qualifier] = true;
      else if (keyword.role === "thread") threadLocal = true;
      else if (keyword.role === "noreturn") attributes.noReturn = true;
    } else if (!parser.atName()) break;
    else if (named || words.length > 0) {
      if (!parser.atUnknownName() || !beforeMoreSpecifiers(parser) || parser.beginsLine(1)) break;
      parser.take();
    } else {
      const before = parser.index;
      named = parseTypedefName(parser);
      if (parser.index === before) break;
    }
  }

  const implicit = !named && words.length === 0;
  const type = qualify(named ?? typeFromWords(words), qualifiers);
  const inferred = words.includes("__auto_type");
  return { type, storage, threadLocal, inferred, implicit, attributes, first, last: parser.previous };
}

function beforeMoreSpecifiers(parser: Parser): boolean {
  const role = KEYWORDS.get(parser.peek(1).text)?.role;
  return role === "type" || role === "storage" || role === "decoration";
}

/** Consumes a typedef name, an unknown type or an unknown macro that decorates one; or nothing, at a declarator. */
function parseTypedefName(parser: Parser): CType | undefined {
  const { text } = parser.peek();
  const known = parser.typeNamed();
  if (known) {
    parser.take();
    return known;
  }
  if (!parser.atUnknownName()) return undefined;

  if (parser.at("(", 1) && !parser.at("*", 2)) {
    // `EXPORT(int) f(void)` and `DEPRECATED("why") int f(void)`, but not the old-style `f(a) int a; {`.
    const close = parser.closerAhead(1);
    if (close === undefined) return undefined;
    const decorates = atKnownSpecifier(parser, close + 1);
    if (decorates && !looksLikeMacro(text)) return undefined;
    if (!decorates && !parser.atName(close + 1) && !parser.at("*", close + 1)) return undefined;
    parser.index += close + 1;
    return decorates ? undefined : unknownTypeNamed(text);
  }

  let next = 1;
  while (atQualifier(parser, next)) next++;
  const redeclaresTypedef = parser.typeNamed(next) && [";", ",", ")", "=", "["].includes(parser.peek(next + 1).text);
  const beforeType =
    (atKnownSpecifier(parser, next) &&
      !redeclaresTypedef &&
      KEYWORDS.get(parser.peek(next).text)?.role !== "attribute") ||
    (looksLikeMacro(text) && beforeUnknownType(parser, next));
  parser.take();
  return beforeType ? undefined : unknownTypeNamed(text);
}

/** `API lib_size count(void)`, as against `DWORD WINAPI run(void)` and `BOOL done UNUSED;`. */
function beforeUnknownType(parser: Parser, ahead: number): boolean {
  if (!parser.atUnknownName(ahead)) return false;
  if (parser.at("*", ahead + 1) || atKnownSpecifier(parser, ahead + 1)) return !isAttributeAt(parser, ahead + 1);
  return (
    parser.atName(ahead + 1) && !looksLikeMacro(parser.peek(ahead).text) && !looksLikeMacro(parser.peek(ahead + 1).text)
  );
}

function isAttributeAt(parser: Parser, ahead: number): boolean {
  return KEYWORDS.get(parser.peek(ahead).text)?.role === "attribute";
}

/** typeof := `typeof` `(` (type-name | expression) `)` */
function parseTypeof(parser: Parser): CType {
  parser.enter();
  parser.take();
  const isType = atParenthesisedType(parser, true);
  parser.expect("(");
  const { type } = isType ? parseTypeName(parser) : parseExpression(parser);
  parser.expect(")");
  return parser.leave(type);
}

const FLOAT_WORDS = new Map<string, FloatType["size"]>([
  ["float", 4],
  ["double", 8],
  ["_Float16", 2],
  ["_Float32", 4],
  ["_Float64", 8],
  ["_Float128", 16],
  ["__float128", 16],
]);

function typeFromWords(words: readonly string[]): CType {
  const has = (word: string): boolean => words.includes(word);
  const longs = words.filter((word) => word === "long").length;
  if (has("void")) return types.VOID;
  if (has("_Bool")) return types.BOOL;
  const floatSize = FLOAT_WORDS.get(words.find((word) => FLOAT_WORDS.has(word)) ?? "");
  if (has("_Complex")) return { kind: "float", size: longs > 0 ? 16 : (floatSize ?? 8), complex: true };
  if (floatSize) return { kind: "float", size: longs > 0 ? 16 : floatSize };

  const signed = !has("unsigned");
  if (has("char")) return signed && !has("signed") ? types.CHAR : types.integerType("char", signed);
  if (has("short")) return types.integerType("short", signed);
  if (has("__int128")) return types.integerType("int128", signed);
  if (longs > 1 || has("__int64")) return types.integerType("long long", signed);
  return types.integerType(longs > 0 ? "long" : "int", signed);
}
