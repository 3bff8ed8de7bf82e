const LOOSEST_FIRST = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"];

/** From 1, for `||`, upwards. */
export const BINARY_PRECEDENCE: ReadonlyMap<string, number> = new Map(
  LOOSEST_FIRST.flatMap((level, index) => level.split(" ").map((operator) => [operator, index + 1] as const)),
);
