// Turns generated rows and our own macro tables into the C text that the front end reads.
import { type ApiFamily, familyOf, findRow, TABLES } from "./catalogue";
import type { PythonVersion } from "./configuration";
import type { Build, Definition, MacroDefinitions } from "./macros/build";
import { CPYTHON_MACROS } from "./macros/cpython";
import { HPY_MACROS } from "./macros/hpy";
import { intrinsicDeclaration, sameNamedCall } from "./macros/intrinsics";
import { LIBC_MACROS } from "./macros/libc";
import { DECLARATION_KINDS, type Row, rowsNamed } from "./table";

const MACROS: Readonly<Record<ApiFamily, MacroDefinitions>> = {
  capi: CPYTHON_MACROS,
  hpy: HPY_MACROS,
  libc: LIBC_MACROS,
};

function lookUp(table: Readonly<Record<string, Definition>>, name: string): Definition | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

/** The function behind a macro that stays a call; undefined if the macro expands to something else. */
export function callDeclaration(family: ApiFamily, name: string, real: Row | undefined): string | undefined {
  // `isnan` is declared for old programs, but the macro is what C promises.
  const ours = real && family !== "libc" ? undefined : intrinsicDeclaration(name);
  if (ours ?? real) return ours ?? real?.text;
  if (lookUp(MACROS[family].functionLike, name) !== undefined) return undefined;
  return rowsNamed(TABLES[family], name).findLast((row) => row.kind === "f")?.text;
}

function functionLike(family: ApiFamily, row: Row, real: Row | undefined, build: Build): string {
  if (row.text === "empty") return "(...)";
  const definition = lookUp(MACROS[family].functionLike, row.name);
  if (definition !== undefined) return typeof definition === "string" ? definition : definition(build);
  const declaration = callDeclaration(family, row.name, real);
  // With no definition it is a call to a function that nothing declares: unknown, not guessed.
  return declaration ? sameNamedCall(row.name, declaration) : `(...) ${row.name}(__VA_ARGS__)`;
}

/** What would follow `#define`. `real` is the function of the same name in this build, if there is one. */
export function macroText(family: ApiFamily, row: Row, real: Row | undefined, build: Build): string {
  if (row.kind === "m") return row.name + functionLike(family, row, real, build);
  const fixed = row.kind === "c" || (row.kind === "a" && row.text === "");
  const definition = fixed ? undefined : lookUp(MACROS[family].objectLike, row.name);
  const body = typeof definition === "function" ? definition(build) : definition;
  return `${row.name} ${body ?? (row.kind === "o" ? row.name : row.text)}`;
}

export function declarationText(row: Row): string {
  return row.kind === "e" ? `enum { ${row.name} = ${row.text} };` : row.text;
}

export interface ApiDeclaration {
  readonly kind: "function" | "variable" | "typedef" | "enumerator";
  readonly text: string;
}

const KINDS: Readonly<Record<string, ApiDeclaration["kind"]>> = { v: "variable", t: "typedef", e: "enumerator" };

/** How a name is declared, whichever header provides it. A macro that stays a call counts as a function. */
export function apiDeclaration(python: PythonVersion, name: string): ApiDeclaration | undefined {
  const row = findRow(python, name, DECLARATION_KINDS);
  const kind = (row && KINDS[row.kind]) ?? "function";
  if (row && kind !== "function") return { kind, text: declarationText(row) };
  const macro = findRow(python, name, "m");
  const family = familyOf(name);
  const text = macro && family ? callDeclaration(family, name, row) : row?.text;
  return text === undefined ? undefined : { kind, text: text.replace(`(${name})`, name) };
}
