// The model-labelled verdicts on findings and mutants: a row each, of a key, a verdict and a reason.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Verdict {
  readonly verdict: string;
  readonly reason: string;
}

export function readVerdicts(root: string, name: string): ReadonlyMap<string, Verdict> {
  const [, ...rows] = readFileSync(join(root, "scripts/corpus", name), "utf8")
    .trimEnd()
    .split("\n");
  return new Map(
    rows.map((row) => {
      const [key = "", verdict = "", reason = ""] = row.split("\t");
      return [key, { verdict, reason }];
    }),
  );
}

export function percent(part: number, whole: number): string {
  return `${part} of ${whole} (${whole === 0 ? "-" : ((100 * part) / whole).toFixed(1)}%)`;
}
