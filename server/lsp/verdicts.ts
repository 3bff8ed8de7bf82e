import type { Location } from "../../runtime/report";
import type { Place, Verdict, Verdicts } from "../protocol";
import type { Check } from "../workspace";
import { portsIn } from "../workspace/port";
import { targetVerdicts } from "../workspace/target-findings";
import type { Uris } from "./places";

/** Null for C that has nothing to do with Python. */
export function verdictsOf(check: Check, uris: Uris): Verdicts | null {
  if (!check.usesApi) return null;
  const placed = ({ at, obstacles, ...rest }: Verdict<Location>): Verdict<Place> => ({
    ...rest,
    at: at && uris.place(at),
    obstacles: obstacles.map((obstacle) => ({ ...obstacle, at: obstacle.at && uris.place(obstacle.at) })),
  });
  return {
    modules: portsIn(check).map(({ verdict }) => ({
      ...verdict,
      ...placed(verdict),
      at: verdict.at && uris.place(verdict.at),
      types: verdict.types.map(placed),
      functions: verdict.functions.map((fn) => ({ ...fn, at: uris.place(fn.at) })),
    })),
    targets: targetVerdicts(check).map(({ findings, ...rest }) => ({
      ...rest,
      findings: findings.map((finding) => ({
        rule: finding.rule,
        message: finding.message,
        place: uris.place(finding),
      })),
    })),
  };
}
