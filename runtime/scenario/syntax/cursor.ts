import type { Range } from "./ast";
import { PythonSyntaxError } from "./error";
import type { Token } from "./tokens";

const MAX_NESTING = 400;

/** A position in a list of tokens that ends with an `end` token. */
export class Cursor {
  index = 0;
  #nesting = 0;

  constructor(
    readonly text: string,
    readonly tokens: readonly Token[],
  ) {}

  peek(ahead: number = 0): Token {
    const end = this.text.length;
    return this.tokens[this.index + ahead] ?? { kind: "end", text: "", start: end, end };
  }

  next(): Token {
    const token = this.peek();
    this.index++;
    return token;
  }

  /** Whether the keyword or operator `text` comes next. */
  at(text: string, ahead: number = 0): boolean {
    return this.peek(ahead).text === text;
  }

  accept(text: string): boolean {
    const found = this.at(text);
    if (found) this.index++;
    return found;
  }

  acceptKind(kind: Token["kind"]): boolean {
    const found = this.peek().kind === kind;
    if (found) this.index++;
    return found;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.fail(`expected '${text}'`);
  }

  name(): string {
    return this.peek().kind === "name" ? this.next().text.normalize("NFKC") : this.fail();
  }

  /** From `first` to the last token taken. */
  since(first: Range): Range {
    return { start: first.start, end: this.peek(-1).end };
  }

  fail(message: string = "invalid syntax", range: Range = this.peek()): never {
    throw new PythonSyntaxError(message, range);
  }

  /** Bounds the parser's recursion, so that no source overflows the JavaScript stack. */
  deeper<T>(parse: () => T): T {
    if (this.#nesting >= MAX_NESTING) this.fail("too many nested expressions");
    this.#nesting++;
    try {
      return parse();
    } finally {
      this.#nesting--;
    }
  }
}
