// Macro expansion. Each use pushes its result on a stack of token lists, and the macro is out of service until that
// list is used up; a name met meanwhile is marked inert, which is what ends recursion.
import { makeToken } from "../lexer";
import { spanOf, tokenRange } from "../origin";
import type { Macro, Token } from "../token";
import type { SyntaxProblem } from "../tree";
import { Budget, type Runaway } from "./budget";
import type { MacroLookup } from "./macro-table";
import { substitute } from "./substitute";

export interface TokenSource {
  next(): Token | undefined;
}

export function listSource(tokens: readonly Token[]): TokenSource {
  let index = 0;
  return { next: () => (index < tokens.length ? tokens[index++] : undefined) };
}

/** What the expanders of one run share. */
export class ExpansionState {
  readonly inUse = new Set<string>();
  readonly budget = new Budget();
  readonly errors: SyntaxProblem[] = [];
  /** Each use of `__LINE__`, with the value that it was given. */
  lines: { readonly token: Token; readonly line: number }[] = [];
  /** A macro's arguments ran on to the end of the input. */
  ranOut = false;
  depth = 0;
  counter = 0;

  constructor(readonly macros: MacroLookup) {}

  noteLine(token: Token): number {
    const line = lineOf(token);
    this.lines.push({ token, line });
    return line;
  }

  /** Ends the use that ran away, and gives the token that stands for it. */
  abandon(runaway: Runaway, ownLine: boolean): Token {
    const token = this.budget.refuse(runaway, this.inUse, ownLine);
    this.inUse.clear();
    this.depth = 0;
    return token;
  }
}

export function lineOf(token: Token): number {
  const { file, start } = spanOf(tokenRange(token));
  return file.position(start).line;
}

/** The date is fixed, as runs must be repeatable. */
const DYNAMIC_MACROS = new Map<string, (use: Token, state: ExpansionState) => string | number>([
  ["__LINE__", (use, state) => state.noteLine(use)],
  ["__COUNTER__", (_, state) => state.counter++],
  ["__FILE__", (use) => spanOf(tokenRange(use)).file.path],
  ["__FILE_NAME__", (use) => spanOf(tokenRange(use)).file.path.replace(/.*[\\/]/, "")],
  ["__DATE__", () => "Jan  1 1970"],
  ["__TIME__", () => "00:00:00"],
]);

export function isDynamicMacro(name: string): boolean {
  return DYNAMIC_MACROS.has(name);
}

interface Pending {
  readonly tokens: readonly Token[];
  index: number;
  readonly macro: Macro | undefined;
}

export class Expander implements TokenSource {
  readonly #pending: Pending[] = [];

  constructor(
    private readonly source: TokenSource,
    private readonly state: ExpansionState,
  ) {}

  static expandAll(tokens: readonly Token[], state: ExpansionState): Token[] {
    const expander = new Expander(listSource(tokens), state);
    const output: Token[] = [];
    for (let token = expander.next(); token; token = expander.next()) output.push(token);
    return output;
  }

  /** Drops what is left of the use that ran away, and gives the token that stands for it. */
  abandon(runaway: Runaway): Token {
    const start = this.#pending.findIndex(({ macro }) => macro);
    if (start >= 0) this.#pending.length = start;
    return this.state.abandon(runaway, false);
  }

  next(): Token | undefined {
    for (;;) {
      const token = this.nextUnexpanded();
      if (token?.kind !== "identifier" || token.inert) return token;
      const macro = this.state.macros.get(token.text);
      if (!macro) return token.text.startsWith("__") ? this.#dynamic(token) : token;
      if (!this.#enter(macro, token)) return token;
    }
  }

  nextUnexpanded(): Token | undefined {
    const { inUse } = this.state;
    const pending = this.#pending;
    let token: Token | undefined;
    while (pending.length > 0) {
      const top = pending[pending.length - 1] as Pending;
      if (top.index < top.tokens.length) {
        token = top.tokens[top.index++];
        break;
      }
      pending.pop();
      if (top.macro) inUse.delete(top.macro.name);
    }
    token ??= this.source.next();
    if (token?.kind !== "identifier" || token.inert || inUse.size === 0 || !inUse.has(token.text)) return token;
    const { kind, text, spelling, spaceBefore, startsLine, expansion, argument, parameter, synthetic } = token;
    const from = { expansion, argument, parameter, synthetic, inert: true };
    return makeToken(kind, text, spelling, spaceBefore, startsLine, from);
  }

  #dynamic(token: Token): Token {
    const value = DYNAMIC_MACROS.get(token.text)?.(token, this.state);
    if (value === undefined) return token;
    const kind = typeof value === "number" ? "number" : "string";
    const from = { ...token, synthetic: true };
    return makeToken(kind, JSON.stringify(value), token.spelling, token.spaceBefore, token.startsLine, from);
  }

  /** Starts a use of the macro; false, with nothing consumed, if the name is not followed by fitting arguments. */
  #enter(macro: Macro, name: Token): boolean {
    const consumed: Token[] = [];
    const written = macro.parameters ? this.#readArguments(macro, name, consumed) : [];
    if (!written) {
      this.#pending.push({ tokens: consumed, index: 0, macro: undefined });
      return false;
    }
    const wanted = macro.parameters?.length ?? 0;
    const restOmitted = written.length < wanted || (wanted === 1 && written[0]?.length === 0);
    const cache: Token[][] = [];
    const expanded = (index: number): Token[] => (cache[index] ??= this.#expandArgument(written[index] ?? []));
    const { budget, depth, inUse } = this.state;
    if (inUse.size === 0 && depth === 0) budget.startUse(name);
    budget.enter(macro, inUse.size, depth);
    budget.spend(consumed.length);
    const tokens = substitute(
      { macro, first: name, last: consumed.at(-1) ?? name },
      { written, restOmitted, expanded, budget },
    );
    inUse.add(macro.name);
    budget.spend(tokens.length);
    this.#pending.push({ tokens, index: 0, macro });
    return true;
  }

  #expandArgument(tokens: readonly Token[]): Token[] {
    this.state.depth++;
    const output = Expander.expandAll(tokens, this.state);
    this.state.depth--;
    return output;
  }

  #readArguments(macro: Macro, name: Token, consumed: Token[]): Token[][] | undefined {
    const wanted = macro.parameters?.length ?? 0;
    let current: Token[] = [];
    const written = [current];
    let parentheses = 0;
    let braces = 0;
    for (;;) {
      const token = this.nextUnexpanded();
      if (token) consumed.push(token);
      if (parentheses === 0 && token?.text !== "(") return undefined;
      if (token?.text === "{") braces++;
      // A half-typed call must not swallow the rest of the file, so the brace that ends its function ends it too.
      if (!token || (token.text === "}" && --braces < 0 && token.startsLine && !token.spaceBefore)) {
        this.state.ranOut ||= !token;
        this.state.errors.push({ token: name, message: `the arguments of \`${macro.name}\` are not closed` });
        return undefined;
      }
      if (token.text === "(" && ++parentheses === 1) continue;
      if (token.text === ")" && --parentheses === 0) break;
      if (token.text === "," && parentheses === 1 && !(macro.variadic && written.length === wanted)) {
        current = [];
        written.push(current);
      } else current.push(token);
    }
    const given = wanted === 0 && written.length === 1 && current.length === 0 ? 0 : written.length;
    if (given === wanted || (macro.variadic && given === wanted - 1)) return written;
    this.state.errors.push({ token: name, message: `\`${macro.name}\` takes ${wanted} arguments, not ${given}` });
    return undefined;
  }
}
