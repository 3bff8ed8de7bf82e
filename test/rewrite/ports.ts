import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isAvailable } from "../../runtime/report";
import { applyEdits } from "../../server/rewrite";
import { findingsIn } from "../rules/harness";

const FOLDER = join(import.meta.dirname, "../fixtures/ports");

/** Correct C API modules, each with a script that prints what it can observe. */
export const PORTS = readdirSync(FOLDER)
  .filter((file) => file.endsWith(".c"))
  .map((file) => ({
    name: file.slice(0, -2),
    source: readFileSync(join(FOLDER, file), "utf8"),
    script: readFileSync(join(FOLDER, file.replace(/c$/, "py")), "utf8"),
  }));

/** Applies a rule's fixes until none is offered. Gives the text, and why each fix that is left is disabled. */
export function fixRule(rule: string, source: string) {
  let text = source;
  const advice = [];
  for (let round = 0; round < 10; round++) {
    const fixes = findingsIn(text).flatMap((finding) => (finding.rule === rule ? finding.fixes() : []));
    const fix = fixes.find(isAvailable);
    if (!fix) return { text, advice: advice.join(" "), refusals: fixes.map(({ disabled }) => disabled) };
    advice.push(fix.advice);
    text = applyEdits(text, fix.edits);
  }
  throw new Error(`the fixes of ${rule} did not settle`);
}
