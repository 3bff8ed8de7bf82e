// Yields a file's active tokens. It settles the conditional directives itself, and hands the others on.
import type { Token } from "../token";
import type { InactiveRegion } from "../unit";
import { Runaway } from "./budget";
import { evaluateCondition, type HeaderTest, isDefined } from "./condition";
import { type ExpansionState, listSource, type TokenSource } from "./expander";

export interface Directive {
  readonly hash: Token;
  readonly name: string;
  readonly operands: readonly Token[];
  readonly last: Token;
}

export interface ReaderHost {
  readonly state: ExpansionState;
  readonly inactive: InactiveRegion[];
  readonly hasHeader: HeaderTest;
  /** The likely guards of headers that were not found. The real build has them, so `#ifdef` finds these. */
  readonly missingGuards: ReadonlySet<string>;
  /** Returns the tokens that the directive inserts, if any. */
  run(directive: Directive): TokenSource | undefined;
}

const OPENERS = new Set(["if", "ifdef", "ifndef"]);
const BRANCHES = new Set(["elif", "elifdef", "elifndef", "else"]);

export function isConditional(name: string): boolean {
  return OPENERS.has(name) || BRANCHES.has(name) || name === "endif";
}

function startsDirective(token: Token): boolean {
  return token.startsLine && token.text === "#";
}

function directiveAt(tokens: readonly Token[], index: number): Directive & { readonly end: number } {
  let end = index + 1;
  while (end < tokens.length && !tokens[end]?.startsLine) end++;
  const name = end > index + 1 ? (tokens[index + 1]?.text ?? "") : "";
  return {
    hash: tokens[index] as Token,
    name,
    operands: tokens.slice(index + 2, end),
    last: tokens[end - 1] as Token,
    end,
  };
}

/** The index of the directive that ends the branch in which `from` lies. */
function branchEnd(tokens: readonly Token[], from: number): number {
  let depth = 0;
  for (let index = from; index < tokens.length; index++) {
    const name = tokens[index + 1];
    if (!startsDirective(tokens[index] as Token) || !name || name.startsLine) continue;
    if (OPENERS.has(name.text)) depth++;
    else if (name.text === "endif" ? depth-- === 0 : depth === 0 && BRANCHES.has(name.text)) return index;
  }
  return tokens.length;
}

/** The macro of an `#ifndef` that wraps the whole file. */
export function includeGuard(tokens: readonly Token[]): string | undefined {
  if (!tokens[0] || !startsDirective(tokens[0])) return undefined;
  const { name, operands, end } = directiveAt(tokens, 0);
  const words = operands.map(({ text }) => text).join(" ");
  const guard =
    name === "ifndef" ? words : name === "if" ? /^! defined (?:\( )?(\w+)(?: \))?$/.exec(words)?.[1] : undefined;
  const close = branchEnd(tokens, end);
  if (guard === undefined || close === tokens.length) return undefined;
  const closing = directiveAt(tokens, close);
  return closing.name === "endif" && closing.end === tokens.length ? guard : undefined;
}

/**
 * The `#define` and `#undef` lines among the tokens, each as its range of indexes. Undefined unless every other
 * directive is part of a whole conditional, so that nothing outside depends on it.
 */
export function definitionLines(tokens: readonly Token[]): (readonly [start: number, end: number])[] | undefined {
  const lines: [number, number][] = [];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (!startsDirective(token)) continue;
    const { name, operands, end } = directiveAt(tokens, index);
    if (OPENERS.has(name)) depth++;
    else if (name === "define" || name === "undef") lines.push([index, end]);
    else if (name === "pragma" && ["GCC", "clang", "omp", "warning"].includes(operands[0]?.text ?? "")) continue;
    else if (!isConditional(name) || depth === 0) return undefined;
    if (name === "endif") depth--;
  }
  return depth === 0 ? lines : undefined;
}

/** Undefined for an empty branch. */
export function regionOf(tokens: readonly Token[]): InactiveRegion | undefined {
  const [first, last] = [tokens[0]?.spelling, tokens.at(-1)?.spelling];
  if (!first || !last) return undefined;
  // Getters, so that the span follows its tokens when an edit moves them.
  const span = {
    file: first.file,
    get start(): number {
      return first.start;
    },
    get end(): number {
      return last.end;
    },
  };
  return { span, tokens };
}

/** The words of each directive among the tokens, a line to each. */
export function directivesIn(tokens: readonly Token[]): string {
  const lines = tokens.map((token, index) => {
    if (!startsDirective(token)) return "";
    const { name, operands } = directiveAt(tokens, index);
    return `${name} ${operands.map(({ text }) => text).join(" ")}\n`;
  });
  return lines.join("");
}

export class FileReader implements TokenSource {
  #index = 0;
  #inserted: TokenSource | undefined;
  readonly #open: { readonly hash: Token; taken: boolean }[] = [];

  constructor(
    private readonly tokens: readonly Token[],
    private readonly host: ReaderHost,
  ) {}

  next(): Token | undefined {
    for (;;) {
      if (this.#inserted) {
        const inserted = this.#inserted.next();
        if (inserted) return inserted;
        this.#inserted = undefined;
      }
      const token = this.#index < this.tokens.length ? this.tokens[this.#index] : undefined;
      if (!token) {
        for (const { hash } of this.#open.splice(0)) this.#fail(hash, "this conditional has no `#endif`");
        return undefined;
      }
      if (!startsDirective(token)) {
        this.#index++;
        return token;
      }
      const directive = directiveAt(this.tokens, this.#index);
      this.#index = directive.end;
      this.#obey(directive);
    }
  }

  /** A macro that runs away in a directive is left in the text, to cost what holds it. A condition is then false. */
  #obey(directive: Directive): void {
    const conditional = isConditional(directive.name);
    try {
      if (conditional) this.#conditional(directive);
      else this.#inserted = this.host.run(directive);
    } catch (error) {
      if (!(error instanceof Runaway)) throw error;
      this.#inserted = listSource([this.host.state.abandon(error, true)]);
      if (conditional) this.#skipBranch();
    }
  }

  #conditional(directive: Directive): void {
    const { hash, name } = directive;
    if (OPENERS.has(name)) this.#open.push({ hash, taken: false });
    const current = this.#open.at(-1);
    if (!current) this.#fail(hash, `\`#${name}\` has no \`#if\``);
    else if (name === "endif") this.#open.pop();
    else if (!current.taken && this.#holds(directive)) current.taken = true;
    else this.#skipBranch();
  }

  #holds({ hash, name, operands }: Directive): boolean {
    const { state, hasHeader, missingGuards } = this.host;
    if (name === "else" || (name === "ifdef" && missingGuards.has(operands[0]?.text ?? ""))) return true;
    if (name.endsWith("def")) return isDefined(operands[0]?.text ?? "", state) !== name.endsWith("ndef");
    return evaluateCondition(hash, operands, state, hasHeader);
  }

  #skipBranch(): void {
    const end = branchEnd(this.tokens, this.#index);
    const tokens = this.tokens.slice(this.#index, end);
    this.#index = end;
    const region = regionOf(tokens);
    if (region) this.host.inactive.push(region);
  }

  #fail(token: Token, message: string): void {
    this.host.state.errors.push({ token, message });
  }
}
