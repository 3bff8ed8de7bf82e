// An edit to what the parser never reads: a comment, white space, or the code of an inactive branch. Tokens only move.
import type { Span } from "../report";
import { tokenize } from "./lexer";
import type { ParsedUnit } from "./parsed-unit";
import { directivesIn, regionOf } from "./preprocess/file-reader";
import type { ReadFile } from "./preprocess/preprocessor";
import type { Token } from "./token";
import { replaced, shift } from "./token-edits";

/**
 * The file has its new text, and `changed` is in the old. Gives the means to undo it; or undefined, with nothing done, if
 * the edit changes a token that counts.
 */
export function replaceUnread(
  unit: ParsedUnit,
  read: ReadFile,
  changed: Span,
  growth: number,
): (() => void) | undefined {
  const { file, tokens } = read;
  const { inactive } = unit;
  const region = inactive.find(
    ({ span }) => span.file === file && span.start <= changed.end && changed.start <= span.end,
  );
  const from = region
    ? tokens.indexOf(region.tokens[0] as Token)
    : tokens.findLastIndex(({ spelling }) => spelling.end <= changed.start) + 1;
  const to = from + (region?.tokens.length ?? 0);
  const [previous, next] = [tokens[from - 1], tokens[to]];
  if (from < 0 || changed.start < (previous?.spelling.end ?? 0) || changed.end > (next?.spelling.start ?? changed.end))
    return undefined;

  // The tokens on either side are lexed too, since the edit may run into them.
  const nextStart = next && next.spelling.start + growth;
  const end = nextStart === undefined ? undefined : nextStart + 1;
  const inside = tokenize(file, { start: previous?.spelling.start, end, detached: true });
  if (previous && inside.shift()?.spelling.end !== previous.spelling.end) return undefined;
  const again = next && inside.pop();
  if (
    again?.spelling.start !== nextStart ||
    again?.startsLine !== next?.startsLine ||
    again?.spaceBefore !== next?.spaceBefore
  )
    return undefined;
  const fresh = regionOf(inside);
  if (
    !region !== !fresh ||
    inside[0]?.startsLine === false ||
    directivesIn(inside) !== directivesIn(region?.tokens ?? [])
  )
    return undefined;

  // What another configuration would call a type is a reason not to judge some functions.
  if ([...inside, ...(region?.tokens ?? [])].some(({ text }) => text === "typedef")) return undefined;

  shift(tokens, to, growth);
  read.tokens = replaced(tokens, from, to, inside);
  unit.inactive = inactive.map((each) => (each === region && fresh ? fresh : each));
  return () => {
    shift(tokens, to, -growth);
    read.tokens = tokens;
    unit.inactive = inactive;
  };
}
