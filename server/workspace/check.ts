import type { PythonVersion } from "../../runtime/api";
import type { TranslationUnit } from "../../runtime/c";
import {
  type Finding,
  finish,
  type Location,
  locate,
  type SourceFile,
  type Steps,
  type TextEdit,
} from "../../runtime/report";
import { contractProblemsIn } from "../flow/ownership";
import type { Model } from "../model";
import { type CheckedFinding, type CheckResult, checkUnitsInSteps, concernsPython, type FileCoverage } from "../rules";
import { remember, uniqueBy } from "./collections";
import { applyEdits } from "./edits";
import type { Environment, FileContext } from "./environment";
import type { Notice } from "./problems";
import { Suppressions } from "./suppression";
import { tryInBodies } from "./trial";
import { parseFile } from "./units";

export interface MissingHeader extends Location {
  readonly name: string;
  /** It exists, but outside the workspace and the include paths. */
  readonly outOfBounds: boolean;
}

/** About 2,000 lines. */
const MOST_TOKENS_OF_A_SHORT_CHECK = 15_000;

/** In a long check, it is given the findings of the rules that need no ownership analysis, as soon as they are known. */
export type OnEarly = (findings: readonly Finding[]) => void;

/** All that every rule finds in some units. */
export interface Survey {
  readonly syntaxErrors: number;
  readonly findings: readonly Finding[];
}

/** The result of checking the files of one extension together. It is valid until one of them is edited. */
export class Check {
  /** Those that concern the files asked for, less the suppressed ones. */
  readonly findings: readonly CheckedFinding[];
  readonly coverage: readonly FileCoverage[];
  /** The one that the rules used, so its analyses are already made. */
  readonly model: Model | undefined;
  /** Every file that was read. */
  readonly files: ReadonlyMap<string, SourceFile>;
  readonly #suppressions = new Map<string, Suppressions>();
  #survey: Survey | undefined;

  static *inSteps(
    environment: Environment,
    context: FileContext,
    units: readonly TranslationUnit[],
    shown: ReadonlySet<string>,
    { edited = new Map(), onEarly }: { readonly edited?: ReadonlyMap<string, string>; readonly onEarly?: OnEarly } = {},
  ): Steps<Check> {
    const of = (result: CheckResult): Check => new Check(environment, context, units, shown, edited, result);
    const isLong = units.reduce((sum, { tokens }) => sum + tokens.length, 0) > MOST_TOKENS_OF_A_SHORT_CHECK;
    const early = isLong && onEarly ? (result: CheckResult): void => onEarly(of(result).findings) : undefined;
    return of(yield* runRules(context, units, context.settings.rules, early));
  }

  private constructor(
    private readonly environment: Environment,
    readonly context: FileContext,
    readonly units: readonly TranslationUnit[],
    /** The files to report on. The rest are read only for what they define. */
    readonly shown: ReadonlySet<string>,
    /** Text that fixes have made, which stands in for the files' own. */
    private readonly edited: ReadonlyMap<string, string>,
    result: CheckResult,
  ) {
    this.files = new Map(units.flatMap((unit) => unit.files.map((file) => [file.path, file] as const)));
    this.model = result.model;
    if (!context.settings.rules) this.#survey = { syntaxErrors: syntaxErrors(units), findings: result.findings };
    const mains = new Set(units.map(({ main }) => main.path).filter((path) => shown.has(path)));
    this.findings = result.findings.filter(
      (finding) =>
        (shown.has(finding.file) || finding.related.some(({ file }) => mains.has(file))) &&
        !this.suppressionsOf(finding.file).silences(finding),
    );
    this.coverage = result.files.filter(({ file }) => shown.has(file));
  }

  get notices(): Notice[] {
    return [...this.shown].flatMap((path) => {
      const file = this.files.get(path);
      const contracts = file ? contractProblemsIn(file) : [];
      return [
        ...this.suppressionsOf(path).notices,
        ...contracts.map((problem) => ({ level: "warning", file: path, ...problem }) as const),
      ];
    });
  }

  /** False for C that has nothing to do with Python. */
  get usesApi(): boolean {
    return this.units.some(concernsPython);
  }

  textOf(path: string): string {
    return this.files.get(path)?.text ?? "";
  }

  suppressionsOf(path: string): Suppressions {
    return remember(this.#suppressions, path, () => new Suppressions(path, this.textOf(path)));
  }

  /** The branches of `#if` that no unit took. */
  inactiveIn(path: string): Location[] {
    const perUnit = this.units
      .filter((unit) => unit.files.some((file) => file.path === path))
      .map((unit) => unit.inactive.filter(({ span }) => span.file.path === path).map(({ span }) => span));
    const everywhere = (perUnit[0] ?? []).filter(({ start, end }) =>
      perUnit.every((spans) => spans.some((other) => other.start <= start && end <= other.end)),
    );
    return uniqueBy(everywhere, ({ start }) => String(start)).map(locate);
  }

  get missingHeaders(): MissingHeader[] {
    const missing = this.units.flatMap((unit) =>
      unit.inclusions.flatMap(({ name, first, last, resolved }) => {
        const { file, start } = first.spelling;
        if (resolved !== "missing" || !this.shown.has(file.path)) return [];
        const { includes } = this.environment.contextOf(unit.main.path);
        const outOfBounds = includes.isOutOfBounds({ name, angled: false, from: file.path, next: false });
        return [{ ...locate({ file, start, end: Math.max(start, last.spelling.end) }), name, outOfBounds }];
      }),
    );
    return uniqueBy(missing, ({ file, line }) => `${file}:${line}`);
  }

  /** What every rule finds, selected or not: as things stand, or with some edits made. */
  survey(edits?: readonly TextEdit[]): Survey {
    const of = (units: readonly TranslationUnit[]): Survey => ({
      syntaxErrors: syntaxErrors(units),
      findings: finish(runRules(this.context, units)).findings,
    });
    if (!edits) {
      this.#survey ??= of(this.units);
      return this.#survey;
    }
    return (
      tryInBodies(this.units, edits, () => of(this.units)) ??
      of(this.#unitsWith(applyEdits(edits, (path) => this.textOf(path))))
    );
  }

  /** The same check with some files' text replaced. */
  after(edited: ReadonlyMap<string, string>): Check {
    const all = new Map([...this.edited, ...edited]);
    return finish(Check.inSteps(this.environment, this.context, this.#unitsWith(edited), this.shown, { edited: all }));
  }

  /** The same files as another Python would see them. */
  unitsFor(python: PythonVersion): readonly TranslationUnit[] {
    if (python === this.context.configuration.python) return this.units;
    return this.units.map(({ main }) => finish(parseFile(this.environment, main.path, this.edited, python)));
  }

  #unitsWith(edited: ReadonlyMap<string, string>): TranslationUnit[] {
    const all = new Map([...this.edited, ...edited]);
    const differs = ({ path, text }: SourceFile): boolean => (edited.get(path) ?? text) !== text;
    return this.units.map((unit) =>
      unit.files.some(differs) ? finish(parseFile(this.environment, unit.main.path, all)) : unit,
    );
  }
}

function runRules(
  { configuration, settings: { targets, targetsNamed } }: FileContext,
  units: readonly TranslationUnit[],
  rules?: readonly string[],
  onEarly?: (result: CheckResult) => void,
): Steps<CheckResult> {
  const enabled = rules && ((rule: string) => rules.includes(rule));
  return checkUnitsInSteps(units, { configuration, targets, targetsNamed, enabled, onEarly });
}

function syntaxErrors(units: readonly TranslationUnit[]): number {
  const inUnit = (unit: TranslationUnit): number =>
    unit.errors.length +
    (unit.script?.errors.length ?? 0) +
    unit.functions.reduce((sum, { errors }) => sum + errors.length, 0);
  return units.reduce((sum, unit) => sum + inUnit(unit), 0);
}
