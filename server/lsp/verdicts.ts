import { type CancellationToken, LSPErrorCodes, ResponseError } from "vscode-languageserver/node";
import type { Location } from "../../runtime/report";
import type { Place, Verdict, Verdicts } from "../protocol";
import { Cancelled, type Workspace } from "../workspace";
import { type FileVerdicts, verdictsFor } from "../workspace/verdict-worker";
import { pathOf, type Uris } from "./places";

/** How far a file can be ported. Null for C that has nothing to do with Python. */
export async function verdictsOf(
  workspace: Workspace,
  uri: string,
  uris: Uris,
  dist: string,
  token: CancellationToken,
): Promise<Verdicts | null> {
  const cancellation = new AbortController();
  token.onCancellationRequested(() => cancellation.abort());
  try {
    if (token.isCancellationRequested) throw new Cancelled();
    const verdicts = await verdictsFor(workspace, pathOf(uri), dist, cancellation.signal);
    return verdicts && withPlaces(verdicts, uris);
  } catch (error) {
    throw error instanceof Cancelled ? new ResponseError(LSPErrorCodes.RequestCancelled, "cancelled") : error;
  }
}

function withPlaces({ modules, targets }: FileVerdicts, uris: Uris): Verdicts {
  const placed = ({ at, obstacles, ...rest }: Verdict<Location>): Verdict<Place> => ({
    ...rest,
    at: at && uris.place(at),
    obstacles: obstacles.map((obstacle) => ({ ...obstacle, at: obstacle.at && uris.place(obstacle.at) })),
  });
  return {
    modules: modules.map((verdict) => ({
      ...verdict,
      ...placed(verdict),
      at: verdict.at && uris.place(verdict.at),
      types: verdict.types.map(placed),
      functions: verdict.functions.map((fn) => ({ ...fn, at: uris.place(fn.at) })),
    })),
    targets: targets.map(({ findings, ...rest }) => ({
      ...rest,
      findings: findings.map((finding) => ({
        rule: finding.rule,
        message: finding.message,
        place: uris.place(finding),
      })),
    })),
  };
}
