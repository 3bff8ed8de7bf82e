import type { Target } from "../../runtime/report";
import type { Place, Step } from "./places";
import type { ModuleVerdict } from "./port";

/** A request from the client, with a `uri`: how far an open document's extension is from each target. */
export const VERDICTS = "portwright/verdicts";

/** What stands between the code and a target other than HPy. */
export interface TargetVerdict {
  readonly target: Exclude<Target, "hpy">;
  readonly python: string;
  readonly findings: readonly (Required<Step> & { readonly rule: string })[];
  /** How many functions could not be checked, so that no findings claims no more than it should. */
  readonly skipped: number;
}

export interface Verdicts {
  readonly modules: readonly ModuleVerdict<Place>[];
  readonly targets: readonly TargetVerdict[];
}

/** The server's own command, which takes a URI and a `PortScope`. It checks the port, then asks the client to preview it. */
export const PORT = "portwright.applyPort";
