// Enters what a declarator declares into its scope, joining it to earlier declarations of the same thing.
import type { CType, FunctionType } from "../ctype";
import type { Token } from "../token";
import type { CSymbol, FunctionSymbol, Typedef, Variable } from "../tree";
import { UNKNOWN } from "../types";
import type { Attributes } from "./attributes";
import { compilerFunction } from "./compiler-functions";
import type { Parser } from "./parser";
import type { Specifiers } from "./specifiers";

/** The type of a name that is called and declared nowhere. */
export const UNDECLARED_FUNCTION: FunctionType = {
  kind: "function",
  result: UNKNOWN,
  parameters: [],
  variadic: false,
  prototyped: false,
};

export function newVariable(
  parser: Parser,
  token: Token,
  type: CType,
  storage: Variable["storage"],
  details: Partial<Pick<Variable, "linkage" | "threadLocal" | "defined" | "cleanup" | "alignment">> = {},
): Variable {
  return {
    kind: "variable",
    name: token.text,
    type,
    storage,
    linkage: details.linkage ?? "none",
    origin: parser.unit.origin,
    threadLocal: details.threadLocal ?? false,
    defined: details.defined ?? true,
    initializer: undefined,
    token,
    cleanup: details.cleanup,
    alignment: details.alignment,
  };
}

export interface Declared {
  readonly name: Token;
  readonly type: CType;
  readonly attributes: Attributes;
  /** A function's body or a variable's initialiser follows. */
  readonly defining: boolean;
}

export function declare(parser: Parser, specifiers: Specifiers, declared: Declared): CSymbol {
  if (specifiers.storage === "typedef") return declareTypedef(parser, declared);
  if (declared.type.kind === "function") return declareFunction(parser, specifiers, declared, declared.type);
  return declareVariable(parser, specifiers, declared);
}

function enter<T extends CSymbol>(parser: Parser, symbol: T): T {
  parser.scope.declare(symbol);
  return symbol;
}

export function declareTypedef(parser: Parser, { name: token, type, attributes }: Declared): Typedef {
  const name = token.text;
  if (type.kind === "record" && type.record.builtin === (parser.unit.origin === "builtin"))
    type.record.typedefName ??= name;
  const aliases = [name, ...(type.aliases ?? [])];
  const aliased = attributes.alignment ? { ...type, aliases, alignment: attributes.alignment } : { ...type, aliases };
  return enter(parser, { kind: "typedef", name, type: aliased, origin: parser.unit.origin, token });
}

export function declareFunction(
  parser: Parser,
  specifiers: Specifiers,
  { name: token, attributes, defining }: Declared,
  type: FunctionType,
): FunctionSymbol {
  const { linked, origin, fileScope } = parser.unit;
  const name = token.text;
  const internal = specifiers.storage === "static";
  const earlier = linked.get(name) ?? (defining || internal ? undefined : fileScope.outer?.symbol(name));
  // A second body for one name is an error, or an unknown macro that defines functions. Either way, keep both.
  if (earlier?.kind !== "function" || (defining && earlier.definition)) {
    const symbol: FunctionSymbol = {
      kind: "function",
      name,
      type,
      linkage: internal ? "internal" : "external",
      origin,
      noReturn: attributes.noReturn ?? false,
      runsAtLoad: attributes.runsAtLoad,
      runsAtExit: attributes.runsAtExit,
      token,
      definition: undefined,
    };
    if (earlier?.kind === "function") return symbol;
    linked.set(name, symbol);
    return enter(parser, symbol);
  }
  if (earlier.origin === "builtin" && origin === "user") return enter(parser, earlier);
  if (defining || !earlier.type.prototyped) {
    if (type.prototyped || !earlier.type.prototyped) earlier.type = type;
    earlier.token = token;
  }
  if (internal) earlier.linkage = "internal";
  earlier.origin = origin;
  earlier.runsAtLoad ??= attributes.runsAtLoad;
  earlier.runsAtExit ??= attributes.runsAtExit;
  earlier.noReturn ||= attributes.noReturn ?? false;
  return enter(parser, earlier);
}

function declareVariable(parser: Parser, specifiers: Specifiers, declared: Declared): Variable {
  const { name: token, type, attributes, defining } = declared;
  const { storage, threadLocal } = specifiers;
  const { linked, fileScope, snippet } = parser.unit;
  const details = { threadLocal, cleanup: attributes.cleanup, alignment: attributes.alignment };
  if (!parser.atFileScope && storage !== "extern") {
    const local = newVariable(parser, token, type, storage === "static" ? "static" : "automatic", details);
    if (storage === "static") parser.products.globals.push(local);
    return enter(parser, local);
  }

  const defined = defining || storage !== "extern";
  const earlier = linked.get(token.text) ?? (defined ? undefined : fileScope.outer?.symbol(token.text));
  const redeclaredInSnippet = snippet && defining && earlier?.kind === "variable" && earlier.initializer;
  if (earlier?.kind !== "variable" || redeclaredInSnippet) {
    const linkage = storage === "static" ? "internal" : "external";
    const variable = newVariable(parser, token, type, "static", { ...details, linkage, defined });
    linked.set(variable.name, variable);
    parser.products.globals.push(variable);
    return enter(parser, variable);
  }
  if (earlier.origin === "builtin") return enter(parser, earlier);
  if (type.kind !== "array" || type.length !== undefined) earlier.type = type;
  if (defining || (defined && !earlier.defined)) earlier.token = token;
  earlier.defined ||= defined;
  earlier.alignment ??= attributes.alignment;
  return enter(parser, earlier);
}

/** The symbol of a name that is called with no declaration in scope. A later declaration takes it over. */
export function undeclaredFunction(parser: Parser, token: Token): { symbol: FunctionSymbol; type: FunctionType } {
  const name = token.text;
  const known = compilerFunction(name);
  const type = known?.type ?? UNDECLARED_FUNCTION;
  const earlier = parser.unit.linked.get(name);
  if (earlier?.kind === "function") return { symbol: earlier, type };
  const symbol: FunctionSymbol = {
    kind: "function",
    name,
    type,
    linkage: "external",
    origin: known ? "compiler" : "undeclared",
    noReturn: known?.noReturn ?? false,
    token,
    definition: undefined,
  };
  if (!earlier) parser.unit.linked.set(name, symbol);
  return { symbol, type };
}
