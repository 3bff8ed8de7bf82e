// Checks each project, shows what changed since the last run, and counts the true findings in a sample.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shuffled } from "./order";
import type { Project } from "./projects";
import { percent, readVerdicts } from "./verdicts";

const SAMPLE = 150;

interface Row {
  readonly severity: string;
  readonly message: string;
}

/** Findings by `file:line rule`. */
type Rows = Record<string, Row>;

function survey({ name, checks, show }: Project): Rows {
  const rows: Rows = {};
  const files = new Map<string, { readonly functions: number; readonly skipped: number }>();
  const started = process.cpuUsage().user;
  for (const check of checks()) {
    for (const { file, line, rule, severity, message } of check.findings) {
      const key = `${show(file)}:${line} ${rule}`;
      if (!rows[key] || rows[key].severity === "info") rows[key] = { severity, message };
    }
    for (const { file, functions, skipped } of check.coverage)
      if (functions >= (files.get(file)?.functions ?? 0)) files.set(file, { functions, skipped: skipped.length });
  }
  const total = (key: "functions" | "skipped"): number => [...files.values()].reduce((sum, file) => sum + file[key], 0);
  const counts = ["error", "warning", "info"].map(
    (wanted) => `${Object.values(rows).filter(({ severity }) => severity === wanted).length} ${wanted}`,
  );
  const seconds = ((process.cpuUsage().user - started) / 1e6).toFixed(1);
  console.log(
    `${name}: ${total("functions")} functions, ${total("skipped")} skipped; ${counts.join(", ")}; ${seconds} CPU seconds`,
  );
  return rows;
}

function showChanges(before: Rows, after: Rows): void {
  const only = (these: Rows, those: Rows, sign: string): void => {
    for (const [key, { severity, message }] of Object.entries(these))
      if (those[key]?.severity !== severity) console.log(`  ${sign} ${key} (${severity}): ${message}`);
  };
  only(before, after, "-");
  only(after, before, "+");
}

export function reportFindings(root: string, projects: readonly Project[], seed: number): void {
  const folder = join(root, ".cache/corpus");
  mkdirSync(folder, { recursive: true });
  const all: Rows = {};
  for (const project of projects) {
    const path = join(folder, `${project.name}.json`);
    const rows = survey(project);
    if (existsSync(path)) showChanges(JSON.parse(readFileSync(path, "utf8")), rows);
    writeFileSync(path, JSON.stringify(rows, undefined, 1));
    Object.assign(all, rows);
  }
  const verdicts = readVerdicts(root, "findings.tsv");
  const serious = Object.keys(all).filter((key) => all[key]?.severity !== "info");
  const sample = shuffled(serious, seed, (key) => key).slice(0, SAMPLE);
  const unread = sample.filter((key) => !verdicts.has(key));
  for (const key of unread) console.log(`no verdict: ${key}: ${all[key]?.message}`);
  const correct = sample.filter((key) => verdicts.get(key)?.verdict === "true");
  console.log(
    `\n${serious.length} errors and warnings. True in the sample: ${percent(correct.length, sample.length)}, with ${unread.length} unread.`,
  );
}
