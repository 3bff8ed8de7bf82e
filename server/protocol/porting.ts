import { plural, type Target } from "../../runtime/report";
import type { Place, Step } from "./places";
import type { ModuleVerdict } from "./port";

/** A request from the client, with a `uri`: how far an open document's extension is from each target. */
export const VERDICTS = "portwright/verdicts";

/** What stands between the code and a target other than HPy. */
export interface TargetVerdict<Finding = Required<Step>> {
  readonly target: Exclude<Target, "hpy">;
  readonly python: string;
  readonly findings: readonly (Finding & { readonly rule: string })[];
  /** How many functions could not be checked, so that no findings claims no more than it should. */
  readonly skipped: number;
}

export const TARGET_NAMES: Readonly<Record<TargetVerdict["target"], string>> = {
  "limited-api": "Limited API",
  "free-threaded": "Free threading",
};

export function targetSummary({ python, findings, skipped }: TargetVerdict<object>): string {
  const found = findings.length > 0 ? plural(findings.length, "finding") : "no findings";
  return `${found} for ${python}${skipped > 0 ? `, ${plural(skipped, "function")} not checked` : ""}`;
}

export interface Verdicts {
  readonly modules: readonly ModuleVerdict<Place>[];
  readonly targets: readonly TargetVerdict[];
}

/** The server's own command, which takes a URI and a `PortScope`. It checks the port, then asks the client to preview it. */
export const PORT = "portwright.applyPort";
