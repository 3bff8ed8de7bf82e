import type { Coverage } from "../protocol";
import type { Check, Notice } from "../workspace";
import { rangeOf } from "./places";

const MENTIONS_API = /\b(?:Python\.h|hpy\.h|PyObject|HPy|pybind11|nanobind)\b/;

/** What the check of one document left out, and why. */
export function coverageOf(
  path: string,
  text: string,
  check: Check | undefined,
  notices: readonly Notice[],
): Pick<Coverage, "state" | "functions" | "skipped" | "inactive" | "remarks"> {
  const nothing = { functions: 0, skipped: [], inactive: [], remarks: [] };
  if (!(check ? check.usesApi : MENTIONS_API.test(text))) return { ...nothing, state: "unrelated" };
  const remarks = notices.filter(({ file }) => file === path).map(({ message }) => ({ message }));
  if (!check) return { ...nothing, state: "unchecked", remarks };

  const own = check.coverage.find(({ file }) => file === path);
  const headers = check.missingHeaders
    .filter(({ file }) => file === path)
    .map(({ name, line, outOfBounds }) => ({
      line: line - 1,
      message: `${name} ${outOfBounds ? "is outside the workspace" : "was not found"}; add its folder to portwright.include`,
    }));
  return {
    state: "checked",
    functions: own?.functions ?? 0,
    skipped: own?.skipped.map(({ function: name, line, reason }) => ({ name, line: line - 1, reason })) ?? [],
    inactive: check.inactiveIn(path).map(rangeOf),
    remarks: [...remarks, ...headers],
  };
}
