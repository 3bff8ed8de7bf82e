import { plural } from "../../runtime/report";
import type { Comparison } from "../protocol";

/** What was compared and what came of it, then any detail. */
export function comparisonLines({ scenario, result, lines, releases, detail }: Comparison): readonly string[] {
  const name = scenario === "generated" ? "A scenario made from the module" : scenario;
  const compared = `${plural(lines, "line")} of output${releases > 0 ? ` and the order of ${plural(releases, "release")}` : ""}`;
  const summary = {
    same: `the same, in ${compared}.`,
    reworded: `the same, in ${compared}, but for the words of exceptions:`,
    different: "it differs:",
    unknown:
      lines > 0 ? `the same for ${plural(lines, "line")}, and the rest was not compared:` : "it was not compared:",
  }[result];
  return [`${name}: ${summary}`, ...(detail ? [detail] : [])];
}
