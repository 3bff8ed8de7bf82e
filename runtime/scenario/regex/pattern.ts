// `re` has its own engine: JavaScript's differs in what groups capture, and its time cannot be counted in steps.
import { Unsupported } from "../../machine";

export const Flag = { i: 2, m: 8, s: 16, u: 32, x: 64, a: 256 } as const;

export type Pattern =
  | { readonly kind: "character"; readonly accepts: (character: string) => boolean }
  | { readonly kind: "position"; readonly accepts: (text: readonly string[], at: number) => boolean }
  | { readonly kind: "sequence" | "choice"; readonly parts: readonly Pattern[] }
  | { readonly kind: "group"; readonly number: number; readonly body: Pattern }
  | { readonly kind: "backreference"; readonly number: number }
  | { readonly kind: "look"; readonly behind: boolean; readonly negated: boolean; readonly body: Pattern }
  | {
      readonly kind: "repeat";
      readonly min: number;
      readonly max: number;
      readonly lazy: boolean;
      readonly body: Pattern;
    };

/** A pattern that `re.compile` refuses. */
export class PatternError extends Error {}

type Test = (character: string) => boolean;

const CLASSES: Readonly<Record<string, readonly [unicode: RegExp, ascii: RegExp]>> = {
  d: [/\p{Nd}/u, /\d/],
  w: [/[\p{L}\p{N}_]/u, /\w/],
  s: [/\p{White_Space}/u, /[ \t-\r]/],
};
const CONTROLS: Readonly<Record<string, string>> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const QUANTIFIER = /[*+?]|\{(\d*),(\d*)\}|\{(\d+)\}/y;

export class PatternParser {
  readonly names = new Map<string, number>();
  groups = 0;
  #at = 0;

  constructor(
    private readonly source: string,
    private flags: number,
  ) {}

  parse(): Pattern {
    const pattern = this.#choice();
    return this.#at < this.source.length ? this.#fail("unbalanced parenthesis", this.#at) : pattern;
  }

  #fail(message: string, at: number): never {
    throw new PatternError(`${message} at position ${at}`);
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.source);
    this.#at += found?.[0].length ?? 0;
    return found;
  }

  #character(): string {
    return this.#take(/./suy)?.[0] ?? "";
  }

  #choice(): Pattern {
    const parts = [this.#sequence()];
    while (this.#take(/\|/y)) parts.push(this.#sequence());
    return { kind: "choice", parts };
  }

  #sequence(): Pattern {
    const parts: Pattern[] = [];
    for (;;) {
      if (this.flags & Flag.x) this.#take(/(?:\s|#.*)*/y);
      if (this.#take(/(?=[|)]|$)/y)) return { kind: "sequence", parts };
      const start = this.#at;
      const quantifier = this.#take(QUANTIFIER);
      parts.push(quantifier ? this.#repeat(parts.pop(), quantifier, start) : this.#atom());
    }
  }

  #repeat(body: Pattern | undefined, [sign, low, high, exact]: RegExpExecArray, start: number): Pattern {
    if (!body || body.kind === "position") this.#fail("nothing to repeat", start);
    if (body.kind === "repeat") this.#fail("multiple repeat", start);
    if (this.#take(/\+/y)) throw new Unsupported("A possessive quantifier in a regular expression is not modelled.");
    const min = sign === "+" ? 1 : Number(exact ?? low ?? 0);
    const max = sign === "?" ? 1 : Number(exact || high || Number.POSITIVE_INFINITY);
    if (min > max) this.#fail("min repeat greater than max repeat", start + 1);
    return { kind: "repeat", min, max, lazy: this.#take(/\?/y) !== null, body };
  }

  #atom(): Pattern {
    const start = this.#at;
    const character = this.#character();
    const [multiline, dotAll] = [Boolean(this.flags & Flag.m), Boolean(this.flags & Flag.s)];
    if (character === "(") return this.#group(start);
    if (character === "[") return this.#set(start);
    if (character === "\\") return this.#escape(start);
    if (character === ".") return { kind: "character", accepts: (other) => dotAll || other !== "\n" };
    if (character === "^") return position((text, at) => at === 0 || (multiline && text[at - 1] === "\n"));
    if (character !== "$") return { kind: "character", accepts: this.#folded((other) => other === character) };
    return position((text, at) => at === text.length || (text[at] === "\n" && (multiline || at === text.length - 1)));
  }

  #folded(test: Test): Test {
    return this.flags & Flag.i
      ? (other) => test(other) || test(other.toLowerCase()) || test(other.toUpperCase())
      : test;
  }

  #group(start: number): Pattern {
    const global = this.#take(/\?([aimsux]+)\)|\?#[^)]*\)/y);
    for (const letter of global?.[1] ?? "") this.flags |= Flag[letter as keyof typeof Flag];
    if (global) return { kind: "sequence", parts: [] };
    const reference = this.#take(/\?P=(\w+)\)/y)?.[1];
    if (reference) {
      const number = this.names.get(reference) ?? this.#fail(`unknown group name '${reference}'`, start + 4);
      return { kind: "backreference", number };
    }
    const [extension, behind, look, name] = this.#take(/\?(?::|(<?)([=!])|P<(\w+)>)/y) ?? [];
    if (!extension && this.#take(/\?/y)) throw new Unsupported("This `(?` form of regular expression is not modelled.");
    const number = !extension || name ? ++this.groups : undefined;
    if (name) this.names.set(name, this.groups);
    const body = this.#choice();
    if (!this.#take(/\)/y)) this.#fail("missing ), unterminated subpattern", start);
    if (look) return { kind: "look", behind: Boolean(behind), negated: look === "!", body };
    return number ? { kind: "group", number, body } : body;
  }

  #escape(start: number): Pattern {
    const anchor = this.#take(/[AZbB]/y)?.[0];
    const word = this.#class("w");
    if (anchor === "A" || anchor === "Z") return position((text, at) => at === (anchor === "A" ? 0 : text.length));
    if (anchor) return position((text, at) => (word(text[at - 1] ?? "") !== word(text[at] ?? "")) === (anchor === "b"));
    const number = Number(this.#take(/(?![0-7]{3})[1-9]\d?/y)?.[0]);
    if (number > this.groups) this.#fail(`invalid group reference ${number}`, start + 1);
    if (number) return { kind: "backreference", number };
    const member = this.#escaped(start);
    return { kind: "character", accepts: typeof member === "string" ? this.#folded((one) => one === member) : member };
  }

  #class(letter: string): Test {
    const members = CLASSES[letter.toLowerCase()]?.[this.flags & Flag.a ? 1 : 0];
    return (character) => members?.test(character) === (letter === letter.toLowerCase());
  }

  #escaped(start: number): string | Test {
    const code = this.#take(/([0-7]{1,3})|x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}/y);
    if (code)
      return String.fromCodePoint(code[1] ? Number.parseInt(code[1], 8) : Number.parseInt(code[0].slice(1), 16));
    const letter = this.#character() || this.#fail("bad escape (end of pattern)", start);
    if (CLASSES[letter.toLowerCase()]) return this.#class(letter);
    return CONTROLS[letter] ?? (/[a-z\d]/i.test(letter) ? this.#fail(`bad escape \\${letter}`, start) : letter);
  }

  #set(start: number): Pattern {
    const negated = this.#take(/\^/y) !== null;
    const member = (): string | Test => {
      const character = this.#character() || this.#fail("unterminated character set", start);
      return character === "\\" ? this.#escaped(this.#at - 1) : character;
    };
    const point = (character: string): number => character.codePointAt(0) ?? -1;
    const tests: Test[] = [];
    do {
      const from = this.#at;
      const low = member();
      const high = this.#take(/-(?!\])/y) ? member() : low;
      if (typeof low !== "string" && low === high) tests.push(low);
      else if (typeof low === "string" && typeof high === "string" && point(low) <= point(high)) {
        tests.push((character) => point(low) <= point(character) && point(character) <= point(high));
      } else this.#fail(`bad character range ${this.source.slice(from, this.#at)}`, from);
    } while (!this.#take(/\]/y));
    const listed = this.#folded((character) => tests.some((test) => test(character)));
    return { kind: "character", accepts: (character) => listed(character) !== negated };
  }
}

function position(accepts: (text: readonly string[], at: number) => boolean): Pattern {
  return { kind: "position", accepts };
}
