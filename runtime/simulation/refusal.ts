import { spanOf, type TranslationUnit } from "../c";
import { locate, type RunResult } from "../report";
import { withMissingHeaders } from "./missing-headers";

/** Why these units cannot be run at all. A function that is broken stops a run only when it is reached. */
export function refusalOf(units: readonly TranslationUnit[]): Pick<RunResult, "outcome" | "stop"> | undefined {
  for (const unit of units) {
    if (unit.incomplete)
      return { outcome: "limit", stop: { message: `${unit.main.path} was not read to its end: ${unit.incomplete}` } };
    // What a declaration would have held is needed as soon as the module is loaded.
    const refused = unit.items.find((item) => item.kind === "broken" && item.refused);
    if (refused?.kind === "broken")
      return { outcome: "limit", stop: { message: refused.reason, at: locate(spanOf(refused)) } };
    const stated = unit.errors.find(({ message }) => message.startsWith("#error"));
    if (stated) {
      const at = locate(spanOf({ first: stated.token, last: stated.token }));
      return {
        outcome: "unsupported",
        stop: withMissingHeaders({ message: `the build would stop at \`${stated.message}\``, at }, [unit]),
      };
    }
  }
  return undefined;
}
