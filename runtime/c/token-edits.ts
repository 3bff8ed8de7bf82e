// Changes to a file's list of tokens, after an edit to its text.
import type { Token } from "./token";

/** A call takes only so many arguments. */
const MOST_SPLICED = 20_000;

export function replaced(tokens: readonly Token[], start: number, end: number, by: readonly Token[]): Token[] {
  if (by.length <= MOST_SPLICED) return tokens.toSpliced(start, end - start, ...by);
  return tokens.slice(0, start).concat(by, tokens.slice(end));
}

export function shift(tokens: readonly Token[], from: number, by: number): void {
  for (let index = from; index < tokens.length; index++) {
    const { spelling } = tokens[index] as Token;
    spelling.start += by;
    spelling.end += by;
  }
}
