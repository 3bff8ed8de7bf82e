import { spanOf, type TranslationUnit } from "../c";
import { locate, type RunResult } from "../report";

/** Why these units cannot be run at all. A function that is broken stops a run only when it is reached. */
export function refusalOf(units: readonly TranslationUnit[]): Pick<RunResult, "outcome" | "stop"> | undefined {
  for (const unit of units) {
    if (unit.incomplete)
      return { outcome: "limit", stop: { message: `${unit.main.path} was not read to its end: ${unit.incomplete}` } };
    const stated = unit.errors.find(({ message }) => message.startsWith("#error"));
    if (stated) {
      const at = locate(spanOf({ first: stated.token, last: stated.token }));
      return { outcome: "unsupported", stop: { message: `the build would stop at \`${stated.message}\``, at } };
    }
  }
  return undefined;
}
