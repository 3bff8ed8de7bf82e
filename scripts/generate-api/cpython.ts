import { existsSync } from "node:fs";
import { join } from "node:path";
import { minorVersion, PYTHON_VERSIONS, type PythonVersion } from "../../runtime/api/configuration";
import { LIMITED_ONLY } from "../../runtime/api/table";
import { type Preprocessed, preprocess } from "./compiler";
import { type Entry, macroEntry, provides, survey, TableWriter } from "./entries";
import { LIBC_HEADERS, type LibcTable } from "./libc";

export interface PythonHeaders {
  readonly python: PythonVersion;
  readonly folder: string;
  readonly flags: readonly string[];
}

/** Headers that can be read before `Python.h`. */
const STANDALONE = ["pyconfig.h", "patchlevel.h"];
/** Headers that may add names after it. */
const EXTRAS = "structmember.h datetime.h frameobject.h pythread.h marshal.h opcode.h osdefs.h errcode.h".split(" ");
/** Parts of `Python.h` that projects include by name. Plain names such as `object.h` are likelier to be their own. */
const PARTS =
  /^(?:py\w+|\w+object|structseq|compile|traceback|ceval|code|eval|modsupport|abstract|longintrepr|typeslots|sysmodule|cpython\/\w+)\.h$/;

export interface CPythonTable {
  readonly rows: string;
  /** By version: the headers that `Python.h` covers or that add to it, and the C library headers that each includes. */
  readonly headers: Record<string, { parts: string; libc: Record<string, string> }>;
}

export function libcIncludes(headers: Preprocessed, folder: string): string[] {
  const direct = headers.includes.filter(
    ({ from, header }) => from.startsWith(folder) && LIBC_HEADERS.includes(header),
  );
  return [...new Set(direct.map(({ header }) => header))];
}

/** A row's scope is its headers (none for `Python.h`), then `@least-most`: the values of `Py_LIMITED_API` that keep it. */
export function surveyCPython(installs: readonly PythonHeaders[], libc: LibcTable, clang: string): CPythonTable {
  const table = new TableWriter();
  const headers: CPythonTable["headers"] = {};
  for (const { python, folder, flags } of installs) {
    const minor = minorVersion(python);
    const extras = EXTRAS.filter((header) => existsSync(join(folder, header)));
    const all = ["Python.h", ...extras];
    const core = preprocess({ headers: ["Python.h"], flags });
    const first = new Map(STANDALONE.map((header) => [header, preprocess({ headers: [header], flags })]));
    const after = new Map(extras.map((header) => [header, preprocess({ headers: ["Python.h", header], flags })]));
    // Free-threaded headers refuse the limited API, so they take the answers of the build with a GIL.
    const gilFlags = installs.find((other) => `${other.python}t` === python)?.flags ?? flags;
    const levels = Array.from({ length: minor - 1 }, (_, i) => i + 2);
    const limit = (n: number) => ({ headers: all, flags: [...gilFlags, `-DPy_LIMITED_API=${0x3000000 + (n << 16)}`] });
    const limited = new Map(levels.map((n) => [n, preprocess(limit(n))]));
    const keeps = (name: string, isMacro: boolean): boolean => !(isMacro ? libc.macros : libc.declared).has(name);
    const add = (entry: Entry, providers: readonly string[]): void => {
      const kept = entry.kind === "l" ? [] : [...limited].filter(([, seen]) => provides(seen, entry)).map(([n]) => n);
      const range = kept.length === 0 ? "" : `@${kept[0]}${kept.at(-1) === minor ? "" : `-${kept.at(-1)}`}`;
      table.add(entry, PYTHON_VERSIONS.indexOf(python), providers.join(",") + range);
    };
    for (const entry of survey({ headers: all, flags }, { clang, keeps, detailed: true })) {
      const candidates = [...(provides(core, entry) ? first : after)];
      add(
        entry,
        candidates.filter(([, seen]) => provides(seen, entry)).map(([name]) => name),
      );
    }
    const unlimited = preprocess({ headers: all, flags: gilFlags }).macros;
    for (const [name, macro] of new Map([...limited.values()].flatMap(({ macros }) => [...macros]))) {
      const limitedOnly = macro.parameters && name.startsWith("Py") && !unlimited.has(name);
      if (limitedOnly) add(macroEntry(name, macro, undefined), [LIMITED_ONLY]);
    }
    const own = core.includes.filter(({ from }) => from.startsWith(folder)).map(({ header }) => header);
    const parts = new Set(own.filter((header) => PARTS.test(header) && existsSync(join(folder, header))));
    const base = libcIncludes(core, folder);
    const added = [...after].map(([header, seen]) => [
      header,
      libcIncludes(seen, folder)
        .filter((name) => !base.includes(name))
        .join(" "),
    ]);
    headers[python] = {
      parts: [...parts].join(" "),
      libc: { "Python.h": base.join(" "), ...Object.fromEntries(added) },
    };
  }
  return { rows: table.text(), headers };
}
