import { createHash } from "node:crypto";

/** A seeded random order in which each item keeps its place, whatever others come or go. */
export function shuffled<T>(items: readonly T[], seed: number, keyOf: (item: T) => string): T[] {
  const rank = (item: T): string =>
    createHash("sha256")
      .update(`${seed} ${keyOf(item)}`)
      .digest("hex");
  const ranked = items.map((item) => ({ item, rank: rank(item) }));
  return ranked.sort((left, right) => left.rank.localeCompare(right.rank)).map(({ item }) => item);
}
