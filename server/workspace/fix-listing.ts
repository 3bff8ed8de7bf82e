import type { Fix } from "../../runtime/report";
import type { CheckedFinding } from "../rules";
import type { Check } from "./check";
import { verifiedFixes } from "./fixes";

export const FIX_LISTINGS = ["auto", "all", "none"] as const;
export type FixListing = (typeof FIX_LISTINGS)[number];

/**
 * A fix that ports a type reads the whole extension again at each of its steps. Above this size, working out those of
 * mere information would take many times as long as the check.
 */
const MAX_CHARACTERS_FOR_INFORMATION = 64 * 1024;

/** The verified fixes that a report shows. A finding is left out of the map if its fixes were not worked out. */
export function listedFixes(
  check: Check,
  findings: readonly CheckedFinding[],
  listing: FixListing,
): Map<CheckedFinding, Fix[]> {
  if (listing === "none") return new Map();
  const size = [...check.files.values()].reduce((sum, { text }) => sum + text.length, 0);
  const listsAll = listing === "all" || size <= MAX_CHARACTERS_FOR_INFORMATION;
  return verifiedFixes(check, listsAll ? findings : findings.filter(({ severity }) => severity !== "info"));
}
