// Each limit is far above real code, and keeps hostile or runaway input from exhausting time, memory or the stack.

/** gcc's own default. */
export const MAX_INCLUDE_DEPTH = 200;
/** Tokens that one unit may read or make, before and during expansion. SQLite's amalgamation makes about 2 million. */
export const MAX_TOKENS = 12_000_000;
/**
 * Tokens that one macro use in ordinary text may make, with all the uses inside it; and characters in a token that its
 * `#` or `##` makes, each of which can double the length.
 */
export const MAX_PER_USE = 1_000_000;
/** Each use that is refused halves that for the rest of its unit, down to this. */
export const MIN_PER_USE = 15_625;
/** The same, for a use that goes through a macro which has run away before. */
export const MAX_PER_REPEATED_USE = 1000;
/** Nested macro arguments, parentheses, blocks, declarators or initialisers. C11 promises 63 to 127. */
export const MAX_NESTING = 400;
/** Elements that one `[first ... last]` designator may fill. */
export const MAX_DESIGNATED_RANGE = 65_536;

/** Preprocessing cannot go on; what was read so far is still parsed. */
export class TooLarge extends Error {}
