// Holds macro expansion to its limits. A use that passes one is refused alone, and later uses are given less room, so
// that a file full of them takes little longer than a file with one.
import { makeToken } from "../lexer";
import { MAX_NESTING, MAX_PER_REPEATED_USE, MAX_PER_USE, MAX_TOKENS, MIN_PER_USE, TooLarge } from "../limits";
import { outermostName } from "../origin";
import type { Macro, Spelling, Token } from "../token";

/** One use of a macro has passed a limit. What follows it can still be read. */
export class Runaway extends TooLarge {
  constructor(
    /** The macro's name, in ordinary text. */
    readonly use: Token,
    message: string,
  ) {
    super(message);
  }
}

export class Budget {
  /** Why each use was refused, by the spelling of the token that stands for it. */
  readonly refusals = new Map<Spelling, string>();
  /** The macros that were being expanded when a use was refused. */
  readonly #suspects = new Set<string>();
  #made = 0;
  #perUse = MAX_PER_USE;
  #use: Token | undefined;
  #lastEntered = "";
  #madeBeforeUse = 0;
  /** Of the present use: in tokens, and in characters of one token. */
  #allowance = MAX_PER_USE;

  count(tokens: number): void {
    this.#made += tokens;
    if (this.#made > MAX_TOKENS) throw new TooLarge(`the file expands to more than ${MAX_TOKENS} tokens`);
  }

  startUse(name: Token): void {
    this.#use = name;
    this.#madeBeforeUse = this.#made;
    this.#allowance = this.#perUse;
  }

  enter(macro: Macro, macrosInUse: number, argumentsDeep: number): void {
    this.#lastEntered = macro.name;
    if (this.#suspects.size > 0 && this.#suspects.has(macro.name)) this.#allowance = MAX_PER_REPEATED_USE;
    if (macrosInUse >= MAX_NESTING) this.#stop(`goes through more than ${MAX_NESTING} macros`);
    if (argumentsDeep >= MAX_NESTING) this.#stop(`has arguments that nest more than ${MAX_NESTING} deep`);
  }

  spend(tokens: number): void {
    this.expect(tokens + 1);
    this.count(tokens + 1);
  }

  /** For tokens that are about to be made. */
  expect(tokens: number): void {
    if (this.#made - this.#madeBeforeUse + tokens > this.#allowance)
      this.#stop(`expands to more than ${this.#allowance} tokens${this.#whyLower}`);
  }

  /** For the text of a token that `#` or `##` makes. */
  expectText(length: number): void {
    if (length > this.#allowance)
      this.#stop(`makes a token of more than ${this.#allowance} characters${this.#whyLower}`);
  }

  /** Gives the token that stands for the use. The parser takes it for a macro from a header that was not found. */
  refuse({ use, message }: Runaway, macrosInUse: Iterable<string>, ownLine: boolean): Token {
    if (this.#allowance === this.#perUse) this.#perUse = Math.max(MIN_PER_USE, this.#perUse / 2);
    for (const name of [...macrosInUse, this.#lastEntered]) this.#suspects.add(name);
    const spelling = { ...use.spelling };
    this.refusals.set(spelling, message);
    const from = { synthetic: true, inert: true };
    return makeToken("identifier", use.text, spelling, !ownLine && use.spaceBefore, ownLine || use.startsLine, from);
  }

  get #whyLower(): string {
    return this.#allowance < MAX_PER_USE ? ", the limit after an earlier use ran away" : "";
  }

  #stop(excess: string): never {
    const use = outermostName(this.#use as Token);
    throw new Runaway(use, `a use of \`${use.text}\` ${excess}`);
  }
}
