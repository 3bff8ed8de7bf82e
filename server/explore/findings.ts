import type { Finding, RunFinding, Severity } from "../../runtime/report";

const RANKS: Readonly<Record<Severity, number>> = { info: 0, warning: 1, error: 2 };

export function milder(one: Severity, other: Severity): Severity {
  return RANKS[one] <= RANKS[other] ? one : other;
}

export function placeOf({ rule, line, column, file }: Finding): string {
  return [rule, line, column, file].join(" ");
}

/** The findings of several runs, one for each rule and place: the gravest, and of those the first. */
export class MergedFindings<Source> {
  readonly #byPlace = new Map<string, { finding: RunFinding; severity: Severity; source: Source }>();

  /** `ceiling` is the most that they can be, given what it took to bring them about. */
  add(findings: readonly RunFinding[], ceiling: Severity, source: Source): void {
    for (const finding of findings) {
      const severity = milder(finding.severity, ceiling);
      const known = this.#byPlace.get(placeOf(finding));
      if (!known || RANKS[known.severity] < RANKS[severity])
        this.#byPlace.set(placeOf(finding), { finding, severity, source });
    }
  }

  get all(): { readonly finding: RunFinding; readonly severity: Severity; readonly source: Source }[] {
    return [...this.#byPlace.values()];
  }
}
