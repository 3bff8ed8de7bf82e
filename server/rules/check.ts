import type { Configuration } from "../../runtime/api";
import { type FunctionDefinition, spanOf, type TokenRange, type TranslationUnit } from "../../runtime/c";
import {
  compareNames,
  contains,
  type Fix,
  finish,
  type Location,
  locate,
  messageOf,
  type Note,
  RULE_TARGETS,
  type Severity,
  type SourceFile,
  type Span,
  type Steps,
  type Target,
} from "../../runtime/report";
import { OwnershipAnalysis } from "../flow/ownership";
import { append, isGenerated, Model } from "../model";
import type { CheckedFinding, CheckOptions, CheckResult } from "./contract";
import { Coverage } from "./coverage";
import { RULES } from "./list";
import { OWNERSHIP_RULES } from "./ownership/list";
import type { Owner, Report, Rule, RuleContext } from "./rule";

const PYTHON_HEADER = /(^|\/)(Python|hpy)\.h$/;
const PYTHON_NAME = /^(PyObject(_HEAD)?|PyTypeObject|Py_ssize_t|Py_X?(DE|IN)CREF|HPy|HPyContext|HPyDef_\w+)$/;

/** The functions in which each rule's `eachFunction` found nothing. */
const CLEAN = new WeakMap<Rule, WeakSet<FunctionDefinition>>();

/** Whether the unit reaches `Python.h` or `hpy.h`, or uses their names. */
export function concernsPython(unit: TranslationUnit): boolean {
  return (
    unit.snippet ||
    unit.inclusions.some(({ name }) => PYTHON_HEADER.test(name)) ||
    unit.tokens.some(({ text }) => PYTHON_NAME.test(text))
  );
}

/** Checks the units of one or more extensions together. It never throws: what fails is listed among the skipped. */
export function checkUnits(
  units: readonly TranslationUnit[],
  options: CheckOptions,
  rules: readonly Rule[] = RULES,
): CheckResult {
  return finish(checkUnitsInSteps(units, options, rules));
}

export function* checkUnitsInSteps(
  units: readonly TranslationUnit[],
  options: CheckOptions,
  rules: readonly Rule[] = RULES,
): Steps<CheckResult> {
  const coverage = new Coverage();
  const concerned = units.filter(concernsPython);
  for (const unit of units) coverage.add(unit, concerned.includes(unit));
  const [fallback] = concerned;
  yield;
  // Plain C files take part, as an extension's helpers may be in them.
  const models = fallback ? modelsOf(units, coverage) : [];

  const findings = new Map<string, CheckedFinding>();
  const result = (): CheckResult => ({
    findings: [...findings.values()].sort(byPosition),
    files: coverage.files(),
    model: models.length === 1 ? models[0] : undefined,
  });
  const chosen = rules.filter((rule) => isOn(rule, options));
  const slow = chosen.filter((rule) => OWNERSHIP_RULES.includes(rule));
  for (const model of models) {
    const home = model.program.units.find((unit) => concerned.includes(unit));
    if (!home) continue;
    for (const failure of model.failures) coverage.skip(failure.function, failure.reason, home);
    for (const rule of [...chosen.filter((each) => !slow.includes(each)), ...slow]) {
      yield;
      if (rule === slow[0]) {
        options.onEarly?.(result());
        yield* analyseOwnership(model, options.configuration);
      }
      const guarded = (owner: Owner, check: () => void): void => {
        try {
          check();
        } catch (error) {
          coverage.skip(owner, `the rule \`${rule.id}\` failed: ${messageOf(error)}`, home);
        }
      };
      const each: RuleContext["each"] = (subjects, owner, check) => {
        const reports: Report[] = [];
        for (const subject of subjects) guarded(owner(subject), () => reports.push(...check(subject)));
        return reports;
      };
      const eachFunction: RuleContext["eachFunction"] = (check) => {
        const clean = CLEAN.get(rule) ?? new WeakSet();
        CLEAN.set(rule, clean);
        return each(
          model.program.functions.filter((fn) => !clean.has(fn)),
          (fn) => fn,
          (fn) => {
            const reports = [...check(fn)];
            if (reports.length === 0) clean.add(fn);
            return reports;
          },
        );
      };
      guarded({ label: `(${rule.id})`, at: undefined }, () => {
        for (const report of rule.check({ model, configuration: options.configuration, each, eachFunction })) {
          const finding = findingOf(rule, report, model, options);
          const key = finding && `${rule.id}:${finding.line}:${finding.column}:${finding.function}:${finding.file}`;
          if (finding && key && !findings.has(key)) findings.set(key, finding);
        }
      });
    }
  }
  return result();
}

/** The slow part of those rules, a function at a time. They then find the results kept. */
function* analyseOwnership(model: Model, configuration: Configuration): Steps<void> {
  try {
    yield* OwnershipAnalysis.of(model, configuration).inSteps();
  } catch {
    // The rule will meet the failure again, and report it.
  }
}

/** One model of all the units; if that fails, one of each, so that a unit's failure costs only that unit. */
function modelsOf(units: readonly TranslationUnit[], coverage: Coverage): readonly Model[] {
  try {
    return [new Model(units)];
  } catch (error) {
    const [unit] = units;
    if (!unit || units.length > 1) return units.flatMap((one) => modelsOf([one], coverage));
    const reason = `what the file defines could not be read: ${messageOf(error)}`;
    const functions = unit.functions.filter((fn) => !isGenerated(fn));
    for (const owner of functions.length > 0 ? functions : [{ label: "(file)", at: undefined }])
      coverage.skip(owner, reason, unit);
    return [];
  }
}

function isOn({ id }: Rule, { targets, enabled }: CheckOptions): boolean {
  const blocked: readonly Target[] = RULE_TARGETS[id];
  return (blocked.length === 0 || blocked.some((target) => targets.includes(target))) && (enabled?.(id) ?? true);
}

function byPosition(left: CheckedFinding, right: CheckedFinding): number {
  return (
    compareNames(left.file, right.file) ||
    left.line - right.line ||
    left.column - right.column ||
    compareNames(left.rule, right.rule)
  );
}

function locationOf(range: TokenRange): Location | undefined {
  const span = spanOf(range);
  return span.file.builtin ? undefined : locate(span);
}

function functionSpans({ program }: Model): ReadonlyMap<SourceFile, readonly { fn: FunctionDefinition; span: Span }[]> {
  const spans = new Map<SourceFile, { fn: FunctionDefinition; span: Span }[]>();
  for (const { functions } of program.units) {
    for (const fn of functions) {
      const span = spanOf(fn);
      if (!isGenerated(fn)) append(spans, span.file, { fn, span });
    }
  }
  return spans;
}

function findingOf(rule: Rule, report: Report, model: Model, options: CheckOptions): CheckedFinding | undefined {
  const span = spanOf(report.at);
  const unit = model.program.units.find(({ files }) => files.includes(span.file));
  if (!unit || span.file.builtin) return undefined;
  const around = (model.shared(functionSpans).get(span.file) ?? [])
    .filter((each) => contains(each.span, span))
    .map(({ fn }) => fn);
  // One macro use may write several functions.
  const holder =
    around.length > 1 ? around.find((fn) => model.program.nodesOf(fn).some((node) => node === report.at)) : around[0];

  const related = new Map<string, Note>();
  // Many chains through one helper repeat its steps.
  const located = new Map<TokenRange, string>();
  for (const { at, message } of report.notes ?? []) {
    if (located.get(at) === message) continue;
    located.set(at, message);
    const location = locationOf(at);
    if (!location) continue;
    const { file, line, column, endLine, endColumn } = location;
    related.set(`${line}:${column}:${file}:${message}`, { file, line, column, endLine, endColumn, message });
  }
  let fixes: readonly Fix[] | undefined;
  return {
    ...locate(span),
    rule: rule.id,
    severity: RULE_TARGETS[rule.id].length > 0 ? portingSeverity(unit, options) : (report.severity ?? "error"),
    message: report.message,
    function: holder?.symbol.name ?? null,
    related: [...related.values()],
    mayHaveFixes: report.fixes !== undefined,
    fixes: () => {
      fixes ??= fixesOf(report);
      return fixes;
    },
  };
}

function portingSeverity(unit: TranslationUnit, { targetsNamed }: CheckOptions): Severity {
  // A snippet has `hpy.h` implied.
  return targetsNamed || unit.snippet || unit.inclusions.some(({ name }) => /(^|\/)hpy\.h$/.test(name))
    ? "warning"
    : "info";
}

function fixesOf(report: Report): readonly Fix[] {
  try {
    return report.fixes?.() ?? [];
  } catch (error) {
    return [{ title: "Fix this finding", disabled: `working out the edit failed: ${messageOf(error)}` }];
  }
}
