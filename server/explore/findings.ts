import type { Finding, Note, Severity } from "../../runtime/report";

const RANKS: Readonly<Record<Severity, number>> = { info: 0, warning: 1, error: 2 };

/** What a run took to bring its findings about. */
export interface Provocation {
  /** The most that such a finding can be. */
  readonly ceiling: Severity;
  readonly notes: readonly Note[];
}

export function milder(one: Severity, other: Severity): Severity {
  return RANKS[one] <= RANKS[other] ? one : other;
}

/** The findings of several runs, one for each rule and place: the gravest, and of those the first. */
export class MergedFindings {
  readonly #byPlace = new Map<string, Finding>();

  add(findings: readonly Finding[], { ceiling, notes }: Provocation): void {
    for (const finding of findings) {
      const place = [finding.rule, finding.line, finding.column, finding.file].join(" ");
      const severity = milder(finding.severity, ceiling);
      const known = this.#byPlace.get(place);
      if (known && RANKS[known.severity] >= RANKS[severity]) continue;
      this.#byPlace.set(place, { ...finding, severity, related: [...notes, ...finding.related] });
    }
  }

  get all(): Finding[] {
    return [...this.#byPlace.values()];
  }
}
