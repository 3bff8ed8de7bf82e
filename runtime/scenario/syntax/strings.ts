import type { Range } from "./ast";
import { characterNamed } from "./character-names";
import { PythonSyntaxError } from "./error";

/** A replacement field of an f-string. The range is its expression's. */
export interface Field extends Range {
  /** The source text that `{x = }` repeats. */
  readonly echo: string | undefined;
  readonly conversion: string | undefined;
  readonly spec: readonly StringPart[] | undefined;
}

/** Code points, or a field. */
export type StringPart = number[] | Field;

export interface StringBody {
  readonly bytes: boolean;
  readonly parts: readonly StringPart[];
  readonly end: number;
}

export const STRING_START = /(rb|br|rf|fr|[rbfu])?('''|"""|'|")/iy;
const NUMERIC_ESCAPE = /[0-7]{1,3}|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}/y;
const TRUNCATED: Readonly<Record<string, string>> = { x: "\\xXX", u: "\\uXXXX", U: "\\UXXXXXXXX" };
const ESCAPES: Readonly<Record<string, number>> = {
  "\\": 92,
  "'": 39,
  '"': 34,
  a: 7,
  b: 8,
  f: 12,
  n: 10,
  r: 13,
  t: 9,
  v: 11,
};

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

class StringScanner {
  readonly #prefix: string;
  readonly #quote: string;
  #at: number;

  constructor(
    readonly text: string,
    readonly start: number,
  ) {
    const [opening = "", prefix = "", quote = ""] = matchAt(STRING_START, text, start) ?? [];
    this.#prefix = prefix.toLowerCase();
    this.#quote = quote;
    this.#at = start + opening.length;
  }

  run(): StringBody {
    const parts = this.#parts(false);
    return { bytes: this.#prefix.includes("b"), parts, end: this.#at + this.#quote.length };
  }

  #fail(message: string): never {
    throw new PythonSyntaxError(message, { start: this.start, end: this.start + 1 });
  }

  #parts(inSpec: boolean): StringPart[] {
    let points: number[] = [];
    const parts: StringPart[] = [points];
    while (!this.text.startsWith(this.#quote, this.#at)) {
      const character = this.text[this.#at];
      if (character === undefined || (this.#quote.length === 1 && "\r\n".includes(character))) {
        const line = this.text.slice(0, Math.min(this.#at, this.text.length - 1)).split(/\r\n?|\n/).length;
        const form = this.#quote.length === 1 ? "string" : "triple-quoted string";
        this.#fail(`unterminated ${form} literal (detected at line ${line})`);
      }
      if (character === "\\") this.#escape(points);
      else if (!this.#prefix.includes("f") || !"{}".includes(character)) points.push(this.#take());
      else if (!inSpec && this.text[this.#at + 1] === character) {
        this.#at++;
        points.push(this.#take());
      } else if (character === "{") {
        points = [];
        parts.push(this.#field(), points);
      } else if (inSpec) break;
      else this.#fail("f-string: single '}' is not allowed");
    }
    return parts;
  }

  #take(): number {
    const point = this.text.codePointAt(this.#at) ?? 0;
    if (point > 0x7f && this.#prefix.includes("b")) this.#fail("bytes can only contain ASCII literal characters");
    this.#at += point > 0xffff || this.text.startsWith("\r\n", this.#at) ? 2 : 1;
    return point === 13 ? 10 : point;
  }

  #escape(points: number[]): void {
    const letter = this.text[++this.#at] ?? "";
    const simple = ESCAPES[letter];
    if (letter === "" || "{}".includes(letter) || (this.#prefix.includes("b") && "uUN".includes(letter))) {
      points.push(92);
    } else if (this.#prefix.includes("r")) points.push(92, this.#take());
    else if ("\r\n".includes(letter)) this.#take();
    else if (simple !== undefined) {
      this.#at++;
      points.push(simple);
    } else if (letter === "N")
      points.push(
        characterNamed(this.#accept(/N\{[^}\n]+\}/y)?.slice(2, -1) ?? this.#fail("malformed \\N character escape")),
      );
    else points.push(this.#numericEscape(letter));
  }

  #numericEscape(letter: string): number {
    const digits = matchAt(NUMERIC_ESCAPE, this.text, this.#at)?.[0];
    const form = TRUNCATED[letter];
    if (digits === undefined) return form ? this.#fail(`truncated ${form} escape`) : 92;
    this.#at += digits.length;
    const point = form ? Number.parseInt(digits.slice(1), 16) : Number.parseInt(digits, 8);
    if (point > 0x10ffff) this.#fail("illegal Unicode character");
    return this.#prefix.includes("b") ? point & 0xff : point;
  }

  #field(): Field {
    const start = ++this.#at;
    this.#skipExpression();
    const end = this.#at;
    if (this.text.slice(start, end).trim() === "") this.#fail("f-string: empty expression not allowed");
    const equals = this.#accept(/=\s*/y);
    const echo = equals === undefined ? undefined : this.text.slice(start, this.#at);
    const conversion = this.#accept(/!\w*/y)?.slice(1);
    if (conversion !== undefined && !/^[sra]$/.test(conversion)) {
      this.#fail("f-string: invalid conversion character: expected 's', 'r', or 'a'");
    }
    const spec = this.#accept(/:/y) ? this.#parts(true) : undefined;
    if (!this.#accept(/\}/y)) this.#fail("f-string: expecting '}'");
    return { start, end, echo, spec, conversion: conversion ?? (echo && !spec ? "r" : undefined) };
  }

  #accept(pattern: RegExp): string | undefined {
    const text = matchAt(pattern, this.text, this.#at)?.[0];
    this.#at += text?.length ?? 0;
    return text;
  }

  #skipExpression(): void {
    for (let depth = 0; ; ) {
      const character = this.text[this.#at] ?? this.#fail("f-string: expecting '}'");
      if (matchAt(STRING_START, this.text, this.#at)) this.#at = scanString(this.text, this.#at).end;
      else if (!this.#accept(/[=!<>]=|\w+/y)) {
        if (depth === 0 && "}!:=".includes(character)) return;
        if ("([{".includes(character)) depth++;
        else if (")]}".includes(character) && --depth < 0) this.#fail(`f-string: unmatched '${character}'`);
        this.#at++;
      }
    }
  }
}

/** Decodes the string literal whose prefix begins at `start`. */
export function scanString(text: string, start: number): StringBody {
  return new StringScanner(text, start).run();
}
