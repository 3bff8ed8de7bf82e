import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RULE_TARGETS } from "../../runtime/report";

const ROOT = join(import.meta.dirname, "../fixtures/cases");

export function caseFile(path: string) {
  return readFileSync(join(ROOT, path), "utf8");
}

/** The paths under the cases' folder that end in the suffix, without it. */
export function casesEndingIn(suffix: string) {
  const paths = readdirSync(ROOT, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(suffix));
  return paths.map((path) => path.slice(0, -suffix.length)).sort();
}

/** A case or page is correct without being ported, so every porting rule but its own is off. */
export function optionsFor(name: string) {
  const [own] = name.split("/");
  const targets = RULE_TARGETS[own]?.length > 0 ? RULE_TARGETS[own] : undefined;
  return {
    enabled: (rule) => rule === own || RULE_TARGETS[rule].length === 0,
    ...(targets && { targets }),
    ...(targets?.includes("free-threaded") && { python: "3.14t" }),
  };
}
