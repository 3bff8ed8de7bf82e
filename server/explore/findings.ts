import { spanOf, type TranslationUnit } from "../../runtime/c";
import { type Finding, type Location, locate, type RunFinding, type Severity } from "../../runtime/report";

const RANKS: Readonly<Record<Severity, number>> = { info: 0, warning: 1, error: 2 };

export function milder(one: Severity, other: Severity): Severity {
  return RANKS[one] <= RANKS[other] ? one : other;
}

/**
 * The script that Portwright wrote is never at fault. A finding on one of its lines is moved to the C that its story
 * blames, so that the many places where one mistake is felt make one finding.
 */
export function movedToC(finding: RunFinding, scriptPath: string, units: readonly TranslationUnit[]): RunFinding {
  const inC = finding.file === scriptPath ? finding.related.filter(({ file }) => file !== scriptPath) : [];
  const blamed = inC.find(({ message }) => /not seen to own$|returned the reference that/.test(message)) ?? inC.at(-1);
  if (!blamed) return finding;
  const { file, line, column, endLine, endColumn } = finding;
  const felt = { file, line, column, endLine, endColumn, message: "the script meets it here" };
  const { message: _, ...place } = blamed;
  return { ...finding, ...place, function: functionAround(blamed, units) ?? null, related: [...finding.related, felt] };
}

export function contains(extent: Location, { file, line }: Pick<Location, "file" | "line">): boolean {
  return file === extent.file && line >= extent.line && line <= extent.endLine;
}

function functionAround(place: Location, units: readonly TranslationUnit[]): string | undefined {
  return units.flatMap((unit) => unit.functions).findLast((each) => contains(locate(spanOf(each)), place))?.symbol.name;
}

export function placeOf({ rule, line, column, file }: Finding): string {
  return [rule, line, column, file].join(" ");
}

/** The findings of several runs, one for each rule and place: the gravest, and of those the first. */
export class MergedFindings<Source> {
  readonly #byPlace = new Map<string, { finding: RunFinding; severity: Severity; source: Source }>();

  /** `ceiling` is the most that they can be, given what it took to bring them about. */
  add(
    findings: readonly RunFinding[],
    ceiling: Severity,
    source: Source,
    placed: (finding: RunFinding) => RunFinding,
  ): void {
    for (const finding of findings) {
      const severity = milder(finding.severity, ceiling);
      const place = placeOf(placed(finding));
      const known = this.#byPlace.get(place);
      if (!known || RANKS[known.severity] < RANKS[severity]) this.#byPlace.set(place, { finding, severity, source });
    }
  }

  get all(): { readonly finding: RunFinding; readonly severity: Severity; readonly source: Source }[] {
    return [...this.#byPlace.values()];
  }
}
