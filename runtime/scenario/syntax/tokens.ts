import type { Range } from "./ast";
import { PythonSyntaxError } from "./error";
import { isKeyword } from "./keywords";
import { STRING_START, type StringBody, scanString } from "./strings";

export interface Token extends Range {
  readonly kind: "name" | "keyword" | "number" | "string" | "operator" | "newline" | "indent" | "dedent" | "end";
  readonly text: string;
  readonly string?: StringBody;
}

const NAME = /[\p{XID_Start}_]\p{XID_Continue}*/uy;
const NUMBER =
  /0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|(?:\d(?:_?\d)*(?:\.(?:\d(?:_?\d)*)?)?|\.\d(?:_?\d)*)(?:e[+-]?\d(?:_?\d)*)?j?/iy;
const OPERATOR = /\.\.\.|->|:=|!=|(?:\*\*|\/\/|<<|>>|[-+*/%&|^@<>=])=?|[~()[\]{},:;.]/y;
const BLANK = /(?:[ \t\f]|\\(?:\r\n?|\n))*(?:#[^\r\n]*)?/y;
const LINE_END = /\r\n?|\n/y;
const MARGIN = /[ \t\f]*/y;
const EMPTY_REST = /(?:#[^\r\n]*)?(?:\r\n?|\n|$)/y;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };
const MAX_BRACKETS = 200;
const MAX_INDENTS = 100;

/** A margin measured with tabs as 8 and as 1: the two must agree on which line is deeper. */
interface Margin {
  readonly wide: number;
  readonly narrow: number;
}

class Tokenizer {
  readonly #tokens: Token[] = [];
  readonly #brackets: Token[] = [];
  readonly #margins: Margin[] = [];
  #at: number;

  constructor(
    readonly text: string,
    readonly range: Range,
    readonly enclosed: boolean,
  ) {
    this.#at = range.start;
  }

  run(): Token[] {
    if (!this.enclosed) this.#startLine();
    for (this.#skip(BLANK); this.#at < this.range.end; this.#skip(BLANK)) {
      const start = this.#at;
      if (!this.#skip(LINE_END)) this.#token();
      else if (!this.enclosed && this.#brackets.length === 0) {
        this.#tokens.push({ kind: "newline", text: "", start, end: start + 1 });
        this.#startLine();
      }
    }
    const open = this.#brackets.at(-1);
    if (open) throw new PythonSyntaxError(`'${open.text}' was never closed`, open);
    const last = this.#tokens.at(-1);
    if (!this.enclosed && last && last.kind !== "newline") this.#push("newline", "");
    for (const _ of this.#margins) this.#push("dedent", "");
    this.#push("end", "");
    return this.#tokens;
  }

  #match(pattern: RegExp): string {
    pattern.lastIndex = this.#at;
    return pattern.exec(this.text)?.[0].slice(0, this.range.end - this.#at) ?? "";
  }

  #skip(pattern: RegExp): string {
    const text = this.#match(pattern);
    this.#at += text.length;
    return text;
  }

  #push(kind: Token["kind"], text: string): Token {
    const token = { kind, text, start: this.#at, end: this.#at + text.length };
    this.#tokens.push(token);
    this.#at = token.end;
    return token;
  }

  #here(): Range {
    return { start: this.#at, end: this.#at + 1 };
  }

  #startLine(): void {
    let spaces = this.#skip(MARGIN);
    while (this.#skip(EMPTY_REST)) spaces = this.#skip(MARGIN);
    if (this.#at >= this.range.end) return;
    spaces = spaces.slice(spaces.lastIndexOf("\f") + 1);
    const wide = [...spaces].reduce((width, space) => (space === "\t" ? width + 8 - (width % 8) : width + 1), 0);
    const current = (): Margin => this.#margins.at(-1) ?? { wide: 0, narrow: 0 };
    let consistent = spaces.length > current().narrow;
    if (wide > current().wide) {
      if (this.#margins.push({ wide, narrow: spaces.length }) >= MAX_INDENTS) {
        throw new PythonSyntaxError("too many levels of indentation", this.#here(), "IndentationError");
      }
      this.#push("indent", "");
    } else {
      for (; wide < current().wide; this.#margins.pop()) this.#push("dedent", "");
      if (wide !== current().wide) {
        const message = "unindent does not match any outer indentation level";
        throw new PythonSyntaxError(message, this.#here(), "IndentationError");
      }
      consistent = spaces.length === current().narrow;
    }
    if (!consistent) {
      throw new PythonSyntaxError("inconsistent use of tabs and spaces in indentation", this.#here(), "TabError");
    }
  }

  #token(): void {
    if (this.#match(STRING_START)) {
      const string = scanString(this.text, this.#at);
      this.#tokens.push({ kind: "string", text: "", start: this.#at, end: string.end, string });
      this.#at = string.end;
      return;
    }
    const name = this.#match(NAME);
    const number = this.#match(NUMBER);
    const operator = this.#match(OPERATOR);
    if (name) this.#push(isKeyword(name) ? "keyword" : "name", name);
    else if (number) this.#checkNumber(this.#push("number", number));
    else if (operator) this.#balance(this.#push("operator", operator));
    else throw new PythonSyntaxError(describeStray(this.text.codePointAt(this.#at) ?? 0), this.#here());
  }

  #checkNumber(token: Token): void {
    const glued = this.#match(NAME);
    if (glued && !isKeyword(glued)) throw new PythonSyntaxError("invalid decimal literal", token);
    if (/^0[0_]*[1-9][\d_]*$/.test(token.text)) {
      const message =
        "leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers";
      throw new PythonSyntaxError(message, token);
    }
  }

  #balance(token: Token): void {
    if (CLOSERS[token.text]) {
      if (this.#brackets.push(token) > MAX_BRACKETS) throw new PythonSyntaxError("too many nested parentheses", token);
    } else if (")]}".includes(token.text)) {
      const open = this.#brackets.pop();
      if (!open) throw new PythonSyntaxError(`unmatched '${token.text}'`, token);
      if (CLOSERS[open.text] !== token.text) {
        const message = `closing parenthesis '${token.text}' does not match opening parenthesis '${open.text}'`;
        throw new PythonSyntaxError(message, token);
      }
    }
  }
}

function describeStray(point: number): string {
  if (point === 0x5c) return "unexpected character after line continuation character";
  if (point === 0) return "source code cannot contain null bytes";
  if (point < 0x80) return "invalid syntax";
  return `invalid character '${String.fromCodePoint(point)}' (U+${point.toString(16).toUpperCase().padStart(4, "0")})`;
}

export function tokenize(text: string): Token[] {
  return new Tokenizer(text, { start: 0, end: text.length }, false).run();
}

/** Reads a range as if it stood in parentheses, where line ends and margins mean nothing. */
export function tokenizeEnclosed(text: string, range: Range): Token[] {
  return new Tokenizer(text, range, true).run();
}
