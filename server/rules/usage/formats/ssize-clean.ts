// `PY_SSIZE_T_CLEAN`, which `#` units need before Python 3.13.
import { minorVersion, type PythonVersion } from "../../../../runtime/api";
import type { Inclusion, TranslationUnit } from "../../../../runtime/c";

const MACRO = "PY_SSIZE_T_CLEAN";

/** The directive that brings in `Python.h`, then the one that brings in its file, and so on to the main file. */
function routeToPython({ inclusions }: TranslationUnit): readonly Inclusion[] {
  const route: Inclusion[] = [];
  let next = inclusions.find(({ name }) => /(?:^|\/)Python\.h$/.test(name));
  while (next && !route.includes(next)) {
    route.push(next);
    const { file } = next.first.spelling;
    next = inclusions.find(({ resolved }) => resolved === file);
  }
  return route;
}

/** The `#include` before which the macro is missing; undefined if it is defined in time, or may be. */
export function lacksCleanBefore(unit: TranslationUnit, python: PythonVersion): Inclusion | undefined {
  const route = routeToPython(unit);
  const [include] = route;
  if (!include || unit.snippet || minorVersion(python) >= 13) return undefined;
  const macro = unit.macro(MACRO);
  if (!macro) {
    const earlier = unit.inclusions.slice(0, unit.inclusions.indexOf(include));
    return earlier.some(({ resolved }) => resolved === "missing") ? undefined : include;
  }
  const { file, start } = macro.token.spelling;
  // A forced header comes before the file's first line.
  if (file === unit.main && route.at(-1)?.first.spelling.file.builtin) return include;
  return route.some(({ first }) => first.spelling.file === file && first.spelling.start < start) ? include : undefined;
}
