// The "Did you mean" of an unknown keyword.
const EDIT_COST = 2;
const CASE_COST = 1;

function distance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index * EDIT_COST);
  for (const [line, letter] of [...from].entries()) {
    const next = [(line + 1) * EDIT_COST];
    for (const [column, other] of [...to].entries()) {
      const change = letter === other ? 0 : letter.toLowerCase() === other.toLowerCase() ? CASE_COST : EDIT_COST;
      next.push(Math.min((row[column] ?? 0) + change, Math.min(row[column + 1] ?? 0, next[column] ?? 0) + EDIT_COST));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}

/** The first of the closest names, if no more than about a third of the letters differ. */
export function nearestName(given: string, names: readonly string[]): string | undefined {
  const scored = names.map((name) => ({ name, cost: distance(given, name) }));
  const close = scored.filter(({ name, cost }) => cost <= ((given.length + name.length + 3) * EDIT_COST) / 6);
  return close.sort((a, b) => a.cost - b.cost)[0]?.name;
}
