import { makeToken } from "../lexer";
import { MAX_NESTING } from "../limits";
import type { Spelling, Token } from "../token";
import type { SyntaxProblem } from "../tree";

/** Unwinds to the nearest statement, member or declaration, where parsing goes on. It needs no stack trace. */
export class ParseFailure implements SyntaxProblem {
  constructor(
    readonly token: Token,
    readonly message: string,
  ) {}
}

const CLOSERS = new Map(Object.entries({ "(": ")", "[": "]", "{": "}" }));

export function isCloser(token: Token): boolean {
  return token.text === ")" || token.text === "]" || token.text === "}";
}

export function isOpener(token: Token): boolean {
  return CLOSERS.has(token.text);
}

/** A position in a list of tokens. Past `limit`, every token is of kind `end`. */
export class Cursor {
  index = 0;
  limit: number;
  nesting = 0;
  readonly #end: Token;

  constructor(
    readonly tokens: readonly Token[],
    fallback: Spelling,
  ) {
    this.limit = tokens.length;
    this.#end = makeToken("end", "", tokens.at(-1)?.spelling ?? fallback, true, true);
  }

  peek(ahead: number = 0): Token {
    const index = this.index + ahead;
    return (index < this.limit ? this.tokens[index] : undefined) ?? this.#end;
  }

  get previous(): Token {
    return this.tokens[this.index - 1] ?? this.#end;
  }

  get atEnd(): boolean {
    return this.index >= this.limit;
  }

  at(text: string, ahead: number = 0): boolean {
    const index = this.index + ahead;
    return (index < this.limit && index >= 0 ? (this.tokens[index] as Token).text : "") === text;
  }

  take(): Token {
    return this.index < this.limit ? (this.tokens[this.index++] as Token) : this.#end;
  }

  accept(text: string): Token | undefined {
    const { index, tokens } = this;
    if (index >= this.limit || (tokens[index] as Token).text !== text) return undefined;
    this.index = index + 1;
    return tokens[index];
  }

  expect(text: string): Token {
    return this.accept(text) ?? this.fail(`\`${text}\``);
  }

  failure(expected: string): ParseFailure {
    const found = this.atEnd ? "the end" : `\`${this.peek().text}\``;
    return new ParseFailure(this.atEnd ? this.previous : this.peek(), `expected ${expected}, found ${found}`);
  }

  fail(expected: string): never {
    throw this.failure(expected);
  }

  /** Call on entering a production that can recur. Recovery resets the count, so `leave` needs no `finally`. */
  enter(): void {
    if (++this.nesting > MAX_NESTING) throw new ParseFailure(this.peek(), `code nests more than ${MAX_NESTING} deep`);
  }

  leave<T>(result: T): T {
    this.nesting--;
    return result;
  }

  /** How far ahead the bracket at `ahead` is closed. Parentheses hold no bare `;`, unless they are a macro's. */
  closerAhead(ahead: number, mayHoldStatements: boolean = false): number | undefined {
    const opener = this.peek(ahead).text;
    const closer = CLOSERS.get(opener);
    let depth = 0;
    let braces = 0;
    const { tokens, index, limit } = this;
    for (let offset = ahead; index + offset < limit; offset++) {
      const { text } = tokens[index + offset] as Token;
      if (text === opener) depth++;
      else if (text === closer && --depth === 0) return offset;
      else if (opener === "{") continue;
      else if (text === "{") braces++;
      else if ((text === "}" && --braces < 0) || (text === ";" && braces === 0 && !mayHoldStatements)) break;
    }
    return undefined;
  }

  /** Passes the bracket here and all that it encloses. */
  skipBracketed(): void {
    const close = this.closerAhead(0);
    if (close === undefined) throw new ParseFailure(this.peek(), `this \`${this.peek().text}\` is not closed`);
    this.index += close + 1;
  }
}
