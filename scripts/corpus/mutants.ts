// Deletes one release, incref or null check at a time, and counts the mutants that draw a new finding in their function.
import { spanOf } from "../../runtime/c";
import type { Finding } from "../../runtime/report";
import { checkUnits } from "../../server/rules";
import { OWNERSHIP_RULES } from "../../server/rules/ownership/list";
import type { Check } from "../../server/workspace";
import { tryInBodies } from "../../server/workspace/trial";
import { shuffled } from "./order";
import type { Project } from "./projects";
import { type MutantKind, type Site, sitesIn } from "./sites";
import { percent, readVerdicts } from "./verdicts";

interface Mutant extends Site {
  readonly key: string;
  readonly check: Check;
}

/** A file that several extensions include is mutated in the first. */
function mutantsOf({ checks, show }: Project): readonly Mutant[] {
  const found = new Map<string, Mutant>();
  for (const check of checks([...RULES])) {
    for (const unit of check.usesApi ? check.units : []) {
      const functions = unit.functions.filter((fn) => fn.errors.length === 0 && check.shown.has(spanOf(fn).file.path));
      for (const site of functions.flatMap((fn) => sitesIn(unit, fn))) {
        const key = `${show(site.edit.file)}:${site.line} ${site.kind}`;
        if (!found.has(key)) found.set(key, { ...site, key, check });
      }
    }
  }
  return [...found.values()];
}

/** The rules that a lost release, incref or null check can draw. The others would only make the run slower. */
const RULES = new Set([...OWNERSHIP_RULES.map(({ id }) => id), "dealloc-field-leak", "heap-type-not-released"]);

/** A finding is new if its rule, line or wording is: a leak that gains an exit says so. */
function isCaught({ check, edit, function: name }: Mutant): boolean {
  const options = {
    ...check.context.settings,
    configuration: check.context.configuration,
    enabled: (rule: string) => RULES.has(rule),
  };
  const within = (findings: readonly Finding[]): string[] =>
    findings
      .filter((finding) => finding.function === name && finding.file === edit.file)
      .map(({ rule, line, message }) => `${rule} ${line} ${message}`);
  const before = new Set(within(check.findings));
  const after = tryInBodies(check.units, [edit], () => checkUnits(check.units, options)) ?? check.survey([edit]);
  return within(after.findings.filter(({ rule }) => RULES.has(rule))).some((finding) => !before.has(finding));
}

export function reportMutants(root: string, projects: readonly Project[], seed: number, count: number): void {
  const verdicts = readVerdicts(root, "mutants.tsv");
  const all = shuffled(projects.flatMap(mutantsOf), seed, ({ key }) => key);
  const tried: { readonly kind: MutantKind; readonly miss: string | undefined }[] = [];
  let correct = 0;
  for (const mutant of all) {
    if (tried.length === count) break;
    const { key, kind } = mutant;
    const { verdict, reason = "no verdict" } = verdicts.get(key) ?? {};
    if (verdict === "correct") correct++;
    else if (isCaught(mutant)) tried.push({ kind, miss: undefined });
    else {
      tried.push({ kind, miss: reason });
      console.log(`missed: ${key} in ${mutant.function}: ${reason}`);
    }
  }
  console.log(`\n${all.length} places; ${correct} of those drawn leave the code correct, and are not counted.`);
  for (const wanted of [undefined, "release", "incref", "null check"]) {
    const some = tried.filter(({ kind }) => wanted === undefined || kind === wanted);
    console.log(
      `${wanted ?? "all"}: ${percent(some.filter(({ miss }) => miss === undefined).length, some.length)} caught`,
    );
  }
}
