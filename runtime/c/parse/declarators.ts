import { constantNumber } from "../constant";
import type { CType, FunctionType, Parameter } from "../ctype";
import type { Token, TokenRange } from "../token";
import type { TypeName, Variable } from "../tree";
import { INT, pointerTo, UNKNOWN } from "../types";
import { type Attributes, atAttribute, parseAttributes, parseTrailingAttributes } from "./attributes";
import { parseAssignment } from "./expressions";
import { atKnownSpecifier, atQualifier, looksLikeMacro } from "./guesses";
import { KEYWORDS } from "./keywords";
import type { Parser } from "./parser";
import { parseSpecifiers, type Qualifiers } from "./specifiers";
import { newVariable } from "./symbols";

export interface ParsedDeclarator extends TokenRange {
  readonly name: Token | undefined;
  readonly type: CType;
  /** Its own, with those of its specifiers. */
  readonly attributes: Attributes;
  /** The variables of the parameter list nearest the name, for a function's body. */
  readonly parameters: readonly Variable[] | undefined;
}

/** One `*`, `[…]` or `(…)`. C writes them inside out, so they are gathered first and applied after. */
type Derivation = (type: CType) => CType;

interface Gathered {
  name: Token | undefined;
  parameters: readonly Variable[] | undefined;
  readonly attributes: Attributes;
  readonly naming: Naming;
}

type Naming = "named" | "abstract" | "either";

export function parseDeclarator(parser: Parser, base: CType, naming: Naming, outer: Attributes): ParsedDeclarator {
  const first = parser.peek();
  const gathered: Gathered = { name: undefined, parameters: undefined, attributes: { ...outer }, naming };
  const type = parseDerivations(parser, gathered).reduce((inner, derive) => derive(inner), base);
  const last = parser.previous;
  const { name, parameters, attributes } = gathered;
  parseTrailingAttributes(parser, attributes);
  if (name) skipTrailingMacros(parser, attributes);
  return { name, type: attributes.exotic ? UNKNOWN : type, attributes, parameters, first, last };
}

/** type-name := specifiers abstract-declarator */
export function parseTypeName(parser: Parser): TypeName {
  parser.enter();
  const specifiers = parseSpecifiers(parser);
  const { type } = parseDeclarator(parser, specifiers.type, "abstract", specifiers.attributes);
  return parser.leave({ type, first: specifiers.first, last: parser.previous });
}

/** declarator := (`*` qualifier*)* (name | `(` declarator `)`)? (array | parameters)* */
function parseDerivations(parser: Parser, gathered: Gathered): readonly Derivation[] {
  parser.enter();
  const pointers: Derivation[] = [];
  parseQualifiers(parser, gathered);
  while (parser.accept("*")) {
    const qualifiers = parseQualifiers(parser, gathered);
    pointers.push((target) => ({ kind: "pointer", target, ...qualifiers }));
  }

  let inner: readonly Derivation[] = [];
  if (atNestedDeclarator(parser, gathered.naming)) {
    parser.take();
    inner = parseDerivations(parser, gathered);
    parseAttributes(parser, gathered.attributes);
    parser.expect(")");
  } else if (gathered.naming === "named" || (gathered.naming === "either" && parser.atName())) {
    gathered.name = parser.expectName();
  }

  const suffixes: Derivation[] = [];
  while (parser.at("(") || (parser.at("[") && !atAttribute(parser))) {
    suffixes.unshift(parser.at("[") ? parseArray(parser) : parseParameters(parser, gathered));
  }
  return parser.leave([...pointers, ...suffixes, ...inner]);
}

function parseQualifiers(parser: Parser, gathered: Gathered): Qualifiers {
  const qualifiers: Qualifiers = {};
  for (;;) {
    parseAttributes(parser, gathered.attributes);
    const keyword = KEYWORDS.get(parser.peek().text);
    if (keyword?.role === "qualifier") {
      if (keyword.qualifier) qualifiers[keyword.qualifier] = true;
    } else if (!atCallingConvention(parser)) return qualifiers;
    parser.take();
  }
}

/** An unknown macro before the declared name, as in `int LIBCALL run(void)` and `void (LIBCALL *hook)(void)`. */
function atCallingConvention(parser: Parser): boolean {
  if (!parser.atName()) return false;
  const { text } = parser.peek();
  if (parser.at("*", 1)) return parser.atUnknownName();
  if (!parser.atName(1) || parser.typeNamed(1) || !parser.atUnknownName()) return false;
  return looksLikeMacro(text) || (!looksLikeMacro(parser.peek(1).text) && !parser.beginsLine(1));
}

/** Unknown macros after a declarator, as in `void die(void) NORETURN;`. */
function skipTrailingMacros(parser: Parser, attributes: Attributes): void {
  while (parser.atUnknownName() && looksLikeMacro(parser.peek().text)) {
    const after = parser.at("(", 1) ? (parser.closerAhead(1) ?? 0) + 1 : 1;
    const ends = [";", ",", "=", "{", ")"].includes(parser.peek(after).text);
    if (!ends && (parser.beginsLine() || !parser.atUnknownName(after) || !looksLikeMacro(parser.peek(after).text)))
      return;
    parser.index += after;
    parseTrailingAttributes(parser, attributes);
  }
}

function atNestedDeclarator(parser: Parser, naming: Naming): boolean {
  if (!parser.at("(")) return false;
  if (naming === "named" || ["*", "(", "["].includes(parser.peek(1).text)) return true;
  const keyword = KEYWORDS.get(parser.peek(1).text);
  if (keyword) return keyword.role === "attribute" || (keyword.role === "qualifier" && !keyword.qualifier);
  if (!parser.atName(1) || parser.typeNamed(1)) return false;
  return naming === "either" ? parser.at(")", 2) || parser.at("(", (parser.closerAhead(0) ?? 0) + 1) : false;
}

/** array := `[` (`static` | qualifier)* (`*` | assignment)? `]` */
function parseArray(parser: Parser): Derivation {
  parser.take();
  while (parser.at("static") || atQualifier(parser)) parser.take();
  if (parser.at("]", 1)) parser.accept("*");
  const written = parser.at("]") ? undefined : parseAssignment(parser);
  parser.expect("]");
  const length = written && constantNumber(written);
  if (written && (length === undefined || length < 0)) {
    return (element) => ({ kind: "array", element, length: undefined, lengthExpression: written });
  }
  return (element) => ({ kind: "array", element, length });
}

/** parameters := `(` (`void` | names | parameter (`,` parameter)* (`,` `...`)?)? `)` */
function parseParameters(parser: Parser, gathered: Gathered): Derivation {
  const first = parser.take();
  const parameters: Parameter[] = [];
  const variables: Variable[] = [];
  const prototyped = !parser.at(")") && !atNameList(parser);
  let variadic = false;

  parser.inScope(() => {
    if (parser.at(")", 1) && (parser.at("void") || parser.typeNamed()?.kind === "void")) parser.take();
    while (!parser.at(")")) {
      if (parser.accept("...") ?? parser.acceptOmission()) variadic = true;
      else {
        const parameter = prototyped ? parseParameter(parser) : { name: parser.take(), type: INT };
        const variable = newVariable(parser, parameter.name ?? parser.previous, parameter.type, "parameter");
        if (parameter.name) parser.scope.declare(variable);
        parameters.push(parameter);
        variables.push(parameter.name ? variable : { ...variable, name: "" });
      }
      if (!parser.accept(",")) break;
    }
  });
  const parameterList = { first, last: parser.expect(")") };
  gathered.parameters ??= variables;
  return (result): FunctionType => ({ kind: "function", result, parameters, variadic, prototyped, parameterList });
}

/** The names of an old-style definition, which its parameter declarations or its body must follow. */
function atNameList(parser: Parser): boolean {
  let ahead = 0;
  for (; parser.atName(ahead) && !parser.typeNamed(ahead); ahead += 2) {
    if (parser.at(",", ahead + 1)) continue;
    if (!parser.at(")", ahead + 1)) return false;
    const after = ahead + 2;
    const isAttribute = KEYWORDS.get(parser.peek(after).text)?.role === "attribute";
    return parser.at("{", after) || (atKnownSpecifier(parser, after) && !isAttribute) || parser.atName(after);
  }
  return false;
}

function parseParameter(parser: Parser): Parameter {
  const start = parser.index;
  if (parser.at("static") || parser.at("typedef")) parser.fail("a parameter");
  const specifiers = parseSpecifiers(parser);
  const { name, type } = parseDeclarator(parser, specifiers.type, "either", specifiers.attributes);
  if (parser.index === start) parser.fail("a parameter");
  return { name, type: parameterType(type), range: { first: specifiers.first, last: parser.previous } };
}

export function parameterType(type: CType): CType {
  if (type.kind === "function") return pointerTo(type);
  if (type.kind !== "array") return type;
  // Keep the name of an array typedef such as `va_list`, since that is what the user wrote.
  return type.aliases ? { ...pointerTo(type.element), aliases: type.aliases } : pointerTo(type.element);
}
