import type { SourceFile, Span } from "../report";

/** Keywords are identifiers until the parser looks at them. `other` is a stray character or an unclosed quote. */
export type TokenKind = "identifier" | "number" | "character" | "string" | "punctuator" | "other" | "end";

/**
 * Where a token was written. These are the only positions in a unit: nodes hold tokens, and tokens hold these,
 * so an edit moves every later position by shifting them.
 */
export interface Spelling extends Span {
  readonly file: SourceFile;
  start: number;
  end: number;
}

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  /** In a macro's body if the token came from one. A pasted or stringified token has its first part's. */
  readonly spelling: Spelling;
  readonly spaceBefore: boolean;
  readonly startsLine: boolean;
  /** The last macro use that the token went through. */
  readonly expansion: Expansion | undefined;
  /** If it went through `expansion` as an argument, the token as it was before. */
  readonly argument: Token | undefined;
  /** With `argument`, where the parameter that it replaced stands in the macro's body. */
  readonly parameter: Spelling | undefined;
  /** Made by `#`, `##` or a macro such as `__LINE__`, so its text is written nowhere. */
  readonly synthetic: boolean;
  /** It named a macro while that macro was being expanded, so it never expands. */
  readonly inert: boolean;
}

export interface Macro {
  readonly name: string;
  /** Undefined for an object-like macro. A variadic macro's last parameter is `__VA_ARGS__` unless it is named. */
  readonly parameters: readonly string[] | undefined;
  readonly variadic: boolean;
  readonly body: readonly Token[];
  /** The name in the `#define`. */
  readonly token: Token;
  /** From a built-in header, the compiler or `-D`. */
  readonly builtin: boolean;
}

/** One use of a macro. */
export interface Expansion {
  readonly macro: Macro;
  /** The macro's name at the use. */
  readonly first: Token;
  /** The closing parenthesis, or the name again. */
  readonly last: Token;
}

/** Every node keeps its first and last token. Parentheses round an expression belong to its parent. */
export interface TokenRange {
  readonly first: Token;
  readonly last: Token;
}
