/** UTF-16 offsets into the source; the end is exclusive. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** Text is kept as code points, since a JavaScript string would join two lone surrogates into one character. */
export type Literal =
  | { readonly type: "None" | "True" | "False" | "Ellipsis" }
  | { readonly type: "int"; readonly value: bigint }
  | { readonly type: "float"; readonly value: number }
  | { readonly type: "imaginary"; readonly value: number }
  | { readonly type: "str"; readonly value: readonly number[] }
  | { readonly type: "bytes"; readonly value: readonly number[] }
  | { readonly type: "tuple"; readonly items: readonly Literal[] };

export type BinaryOperator = "+" | "-" | "*" | "@" | "/" | "//" | "%" | "**" | "<<" | ">>" | "&" | "|" | "^";
export type UnaryOperator = "+" | "-" | "~" | "not";
export type Comparison = "<" | "<=" | "==" | "!=" | ">" | ">=" | "in" | "not in" | "is" | "is not";

export interface Parameter extends Range {
  readonly name: string;
  readonly annotation: Expression | undefined;
  readonly default: Expression | undefined;
}

export interface Parameters {
  /** The first `positionalOnly` of them stand before a `/`. */
  readonly positional: readonly Parameter[];
  readonly positionalOnly: number;
  readonly rest: Parameter | undefined;
  readonly keywordOnly: readonly Parameter[];
  readonly restKeywords: Parameter | undefined;
}

/** `**value` has no name. */
export interface Keyword {
  readonly name: string | undefined;
  readonly value: Expression;
}

export interface Arguments {
  readonly positional: readonly Expression[];
  readonly keywords: readonly Keyword[];
}

export interface Clause {
  readonly target: Expression;
  readonly iterable: Expression;
  readonly conditions: readonly Expression[];
  readonly async: boolean;
}

interface ExpressionFields {
  literal: { value: Literal };
  name: { name: string };
  joined: { parts: readonly Expression[] };
  formatted: { value: Expression; conversion: string | undefined; spec: Expression | undefined };
  tuple: { items: readonly Expression[] };
  list: { items: readonly Expression[] };
  set: { items: readonly Expression[] };
  /** `**value` has no key. */
  dict: { entries: readonly { readonly key: Expression | undefined; readonly value: Expression }[] };
  comprehension: {
    form: "list" | "set" | "dict" | "generator";
    key: Expression | undefined;
    value: Expression;
    clauses: readonly [Clause, ...Clause[]];
  };
  starred: { value: Expression };
  attribute: { value: Expression; name: string };
  subscript: { value: Expression; index: Expression };
  slice: { lower: Expression | undefined; upper: Expression | undefined; step: Expression | undefined };
  call: { callee: Expression } & Arguments;
  unary: { operator: UnaryOperator; operand: Expression };
  binary: { operator: BinaryOperator; left: Expression; right: Expression };
  logical: { operator: "and" | "or"; left: Expression; right: Expression };
  compare: { left: Expression; links: readonly { readonly operator: Comparison; readonly right: Expression }[] };
  conditional: { test: Expression; whenTrue: Expression; whenFalse: Expression };
  lambda: { parameters: Parameters; body: Expression };
  named: { name: string; value: Expression };
  yield: { value: Expression | undefined };
  yieldFrom: { value: Expression };
  await: { value: Expression };
}

export type Block = readonly Statement[];

export interface Handler extends Range {
  readonly type: Expression | undefined;
  readonly name: string | undefined;
  readonly body: Block;
}

export interface WithItem {
  readonly manager: Expression;
  readonly target: Expression | undefined;
}

export interface Alias {
  readonly name: string;
  readonly as: string | undefined;
}

export interface Pattern extends Range {
  readonly kind: "value" | "singleton" | "capture" | "star" | "or" | "sequence" | "mapping" | "instance";
  readonly parts: readonly Pattern[];
  /** The value to compare with, a mapping's keys, or the class. */
  readonly values: readonly Expression[];
  /** The attributes that an instance's last parts are matched against. */
  readonly keywords: readonly string[];
  /** What the subject is bound to; for a mapping, the name after `**`. */
  readonly name?: string | undefined;
}

export interface Case {
  readonly pattern: Pattern;
  readonly guard: Expression | undefined;
  readonly body: Block;
}

interface StatementFields {
  expression: { value: Expression };
  assign: { targets: readonly Expression[]; value: Expression };
  augmented: { target: Expression; operator: BinaryOperator; value: Expression };
  annotated: { target: Expression; annotation: Expression; value: Expression | undefined };
  delete: { targets: readonly Expression[] };
  pass: object;
  break: object;
  continue: object;
  return: { value: Expression | undefined };
  raise: { exception: Expression | undefined; cause: Expression | undefined };
  assert: { test: Expression; message: Expression | undefined };
  declare: { scope: "global" | "nonlocal"; names: readonly string[] };
  import: { modules: readonly Alias[] };
  importFrom: { module: string; level: number; names: readonly Alias[] | "*" };
  if: { test: Expression; body: Block; otherwise: Block };
  while: { test: Expression; body: Block; otherwise: Block };
  for: { target: Expression; iterable: Expression; body: Block; otherwise: Block; async?: boolean };
  try: { body: Block; handlers: readonly Handler[]; otherwise: Block; finally: Block; grouped: boolean };
  match: { subject: Expression; cases: readonly Case[] };
  with: { items: readonly WithItem[]; body: Block; async?: boolean };
  function: {
    name: string;
    decorators: readonly Expression[];
    parameters: Parameters;
    returns: Expression | undefined;
    body: Block;
    async?: boolean;
  };
  class: { name: string; decorators: readonly Expression[]; bases: Arguments; body: Block };
  /** Valid Python that is not modelled. It ends the run only if it is reached. */
  unmodelled: { feature: string };
}

type Nodes<Fields> = { [K in keyof Fields]: Readonly<{ kind: K } & Fields[K]> & Range };

export type Expressions = Nodes<ExpressionFields>;
export type Expression = Expressions[keyof Expressions];
export type Statements = Nodes<StatementFields>;
export type Statement = Statements[keyof Statements];

/** In the order that they take among a frame's variables. */
export function allParameters(parameters: Parameters): Parameter[] {
  const { positional, keywordOnly, rest, restKeywords } = parameters;
  return [...positional, ...keywordOnly, rest, restKeywords].filter((parameter) => parameter !== undefined);
}

export function textLiteral(text: string): Literal {
  return { type: "str", value: codePointsOf(text) };
}

export function codePointsOf(text: string): number[] {
  return Array.from(text, (character) => character.codePointAt(0) ?? 0);
}
