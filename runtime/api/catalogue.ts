// Questions about the generated tables that need no translation unit.
import { HPY_ABIS, PYTHON_VERSIONS, type PythonVersion } from "./configuration";
import { ROWS as CPYTHON } from "./generated/cpython";
import { ROWS as HPY } from "./generated/hpy";
import { ROWS as LIBC } from "./generated/libc";
import { inView, type Row, rowsNamed, rowsStartingWith } from "./table";

export type ApiFamily = "capi" | "hpy" | "libc";

export const TABLES: Readonly<Record<ApiFamily, string>> = { capi: CPYTHON, hpy: HPY, libc: LIBC };
export const FAMILIES: readonly ApiFamily[] = ["capi", "hpy", "libc"];

const GNU_DIALECT = 1;

/** The view in which a table has the most to say about a Python version. */
function widestView(family: ApiFamily, python: PythonVersion): number {
  if (family === "capi") return PYTHON_VERSIONS.indexOf(python);
  return family === "hpy" ? HPY_ABIS.indexOf("hybrid") : GNU_DIALECT;
}

export function findRow(python: PythonVersion, name: string, kinds: string): Row | undefined {
  for (const family of FAMILIES) {
    const view = widestView(family, python);
    const row = rowsNamed(TABLES[family], name).find((each) => kinds.includes(each.kind) && inView(each, view));
    if (row) return row;
  }
  return undefined;
}

export function familyOf(name: string): ApiFamily | undefined {
  return FAMILIES.find((family) => rowsNamed(TABLES[family], name).length > 0);
}

/** Every name of a family: functions, macros, variables, types and enumerators. */
export function apiNames(python: PythonVersion, family: ApiFamily): string[] {
  const view = widestView(family, python);
  const rows = rowsStartingWith(TABLES[family], "").filter((row) => row.kind !== "s" && inView(row, view));
  return [...new Set(rows.map((row) => row.name))];
}

function numberIn({ text }: Row): number | undefined {
  if (text.startsWith('"')) return undefined;
  const value = Number.parseFloat(text.replace("(", ""));
  return /\dL*-1\)$/.test(text) ? value - 1 : value;
}

/** The value of a constant macro or an enumerator. Above 2^53 it is the nearest double. */
export function apiConstant(python: PythonVersion, name: string): number | undefined {
  const row = findRow(python, name, "ce");
  if (row) return numberIn(row);
  const alias = findRow(python, name, "a")?.text;
  return alias && alias !== name ? apiConstant(python, alias) : undefined;
}

/** The numeric constants whose names start with `prefix`, such as `Py_tp_` or `HPyFunc_`. */
export function apiConstants(python: PythonVersion, prefix: string): Map<string, number> {
  const constants = new Map<string, number>();
  for (const family of FAMILIES) {
    for (const row of rowsStartingWith(TABLES[family], prefix)) {
      const counts = "ce".includes(row.kind) && inView(row, widestView(family, python));
      const value = counts ? numberIn(row) : undefined;
      if (value !== undefined) constants.set(row.name, value);
    }
  }
  return constants;
}

/** The values of `Py_LIMITED_API`, as minor versions, under which a C API row exists. */
export function limitedRange(row: Row): { readonly least: number; readonly most: number } | undefined {
  const [, least, most] = /@(\d+)(?:-(\d+))?$/.exec(row.scope) ?? [];
  return least ? { least: Number(least), most: most ? Number(most) : Number.POSITIVE_INFINITY } : undefined;
}

/** Whether the headers of `python` offer a name when `Py_LIMITED_API` is 3.`minor`. */
export function isInLimitedApi(python: PythonVersion, name: string, minor: number): boolean {
  // The limited API is that of the build with a GIL.
  const view = PYTHON_VERSIONS.indexOf(python.replace("t", "") as PythonVersion);
  return rowsNamed(CPYTHON, name).some((row) => {
    const range = inView(row, view) ? limitedRange(row) : undefined;
    return range !== undefined && range.least <= minor && minor <= range.most;
  });
}

export interface Availability {
  readonly versions: readonly PythonVersion[];
  /** The least minor version of `Py_LIMITED_API` that offers it, in the newest headers that have it. */
  readonly limitedSince: number | undefined;
}

/** Which Pythons have a C API name; undefined if none has. */
export function availability(name: string): Availability | undefined {
  const rows = rowsNamed(CPYTHON, name);
  if (rows.length === 0) return undefined;
  const versions = PYTHON_VERSIONS.filter((_, view) => rows.some((row) => inView(row, view)));
  const newest = PYTHON_VERSIONS.findLastIndex((python) => !python.endsWith("t") && versions.includes(python));
  const levels = rows.flatMap((row) => (newest >= 0 && inView(row, newest) ? (limitedRange(row)?.least ?? []) : []));
  return { versions, limitedSince: levels.length > 0 ? Math.min(...levels) : undefined };
}
