import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isAvailable } from "../../runtime/report";
import { applyEdits } from "../../server/rewrite";
import { checkUnits } from "../../server/rules";
import { DESTRUCTION_RULES } from "../../server/rules/destruction/list";
import { type Fixture, OPTIONS, parse } from "./harness";

/** What the rules about destruction find. Of the porting rules, only `rule` is on. */
export function teardownFindings(source: Fixture, rule = "") {
  const rules = DESTRUCTION_RULES.filter(
    ({ id }) => id === rule || !["dealloc-decref", "dealloc-runtime-call"].includes(id),
  );
  const { findings, files } = checkUnits(parse(source), OPTIONS, rules);
  const [skipped] = files.flatMap((file) => file.skipped).filter(({ reason }) => reason.includes("failed"));
  if (skipped) throw new Error(`${skipped.function}: ${skipped.reason}`);
  return findings;
}

/** The text after the fix of the rule's first finding. It throws the reason if that is disabled. */
export function fixedOnce(source: string, rule: string) {
  const [fix] =
    teardownFindings(source, rule)
      .find((finding) => finding.rule === rule)
      ?.fixes() ?? [];
  if (!fix || !isAvailable(fix)) throw new Error(fix?.disabled ?? `no ${rule} finding`);
  return applyEdits(source, fix.edits);
}

export const GUIDE_ABIS = ["hybrid", "universal"] as const;

/** The guide's code blocks in one language, for one of its modules, joined. */
export function guideCode(language: "c" | "python", abi: (typeof GUIDE_ABIS)[number]) {
  const guide = readFileSync(join(import.meta.dirname, "../../docs/dealloc-guide.md"), "utf8");
  const blocks = [...guide.matchAll(/^```(.*)\n([^`]*)^```$/gm)].filter(([, label]) => label === `${language} ${abi}`);
  if (blocks.length === 0) throw new Error(`the guide has no ${language} block for ${abi}`);
  return blocks.map(([, , code]) => code).join("\n");
}
