import { apiConstant, apiDeclaration, apiNames, Headers, PYTHON_VERSIONS, type PythonVersion } from "../runtime/api";

const HEADERS = ["Python.h", "structmember.h", "datetime.h", "hpy.h"];
const HOSTS = ["source.c", "source.cpp", "source.hpy"];

/** Macros that return, jump or open a block, which a reader must not take for plain calls. */
const CONTROL = /^(?:H?Py_RETURN_|H?Py_VISIT$|H?Py_(?:BEGIN|END|BLOCK|UNBLOCK)_|Py_TRASHCAN_|Py_UNREACHABLE$)/;
const PRIVATE = /^_/;

/** Scopes that the usual themes colour, each ending in a part of our own for those who want to tell them apart. */
const SCOPES = {
  control: "keyword.control.python-api",
  constant: "variable.other.constant.python-api",
  macro: "entity.name.function.preprocessor.python-api",
  type: "support.type.python-api",
} as const;

type Category = keyof typeof SCOPES;

function categoryOf(python: PythonVersion, headers: Headers, name: string): Category | undefined {
  if (PRIVATE.test(name)) return undefined;
  if (apiConstant(python, name) !== undefined) return "constant";
  if (headers.macro(name) !== undefined) return CONTROL.test(name) ? "control" : "macro";
  return apiDeclaration(python, name)?.kind === "typedef" ? "type" : undefined;
}

/** The grammar that is injected into C to colour the macros, constants and types of HPy and the C API. */
export function apiGrammar(): object {
  const categories = new Map<string, Category | undefined>();
  for (const python of PYTHON_VERSIONS) {
    const headers = new Headers({ python }, "hybrid");
    for (const header of HEADERS) headers.include(header, () => undefined);
    for (const name of [...apiNames(python, "hpy"), ...apiNames(python, "capi")]) {
      // `Python.h` also defines what `configure` found, under names that any C project may use.
      if (/Py|^PY|^HPY|^METH_|^SHAPE$/.test(name) && !categories.get(name))
        categories.set(name, categoryOf(python, headers, name));
    }
  }
  const patterns = Object.entries(SCOPES).map(([category, scope]) => {
    const names = [...categories].filter(([, own]) => own === category).map(([name]) => name);
    return { name: scope, match: `\\b${alternation(names.sort())}\\b` };
  });
  const injectionSelector = HOSTS.map((host) => `L:${host} -comment -string`).join(", ");
  return { scopeName: "source.portwright.api", injectionSelector, patterns };
}

/** Shared prefixes are written once, so that a word which is none of the names fails within a few characters. */
function alternation(words: readonly string[]): string {
  if (words.length === 1) return words[0] ?? "";
  const initials = [...new Set(words.map((word) => word.charAt(0)))].filter(Boolean);
  const branches = initials.map(
    (initial) => initial + alternation(words.filter((word) => word.startsWith(initial)).map((word) => word.slice(1))),
  );
  const optional = words.includes("");
  return branches.length === 1 && !optional ? (branches[0] ?? "") : `(?:${branches.join("|")})${optional ? "?" : ""}`;
}
