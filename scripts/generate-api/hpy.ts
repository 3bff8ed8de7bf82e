import { HPY_ABIS } from "../../runtime/api/configuration";
import { MACRO_KINDS } from "../../runtime/api/table";
import { preprocess } from "./compiler";
import { libcIncludes, type PythonHeaders } from "./cpython";
import { type Entry, survey, TableWriter } from "./entries";
import type { LibcTable } from "./libc";

/** The C functions that CPython calls on HPy's behalf; the simulator calls the user's functions directly. */
const TRAMPOLINES = /^_HPyFunc_(?:TRAMPOLINE|args)_|^_HPyFunc_DECLARE_|^ctx_/;

/** One view for each ABI. */
export function surveyHpy(folder: string, python: PythonHeaders, libc: LibcTable, clang: string) {
  const table = new TableWriter();
  const capi = preprocess({ headers: ["Python.h", "structmember.h"], flags: [...python.flags, "-DPY_SSIZE_T_CLEAN"] });
  const keeps = (name: string, isMacro: boolean): boolean => {
    if (TRAMPOLINES.test(name)) return false;
    if (/HPy|HPY|^cpy_|^FORBIDDEN_|^_Py_TPFLAGS_H\w+(?:TYPE|TAG)$/.test(name)) return true;
    return isMacro
      ? !libc.macros.has(name) && !capi.macros.has(name)
      : !libc.declared.has(name) && !capi.identifiers.has(name);
  };
  const probe = (abi: string) => ({
    headers: ["hpy.h"],
    flags: [`-I${folder}`, `-DHPY_ABI_${abi.toUpperCase()}`, ...python.flags],
  });
  const key = ({ name, kind }: Entry): string => `${name} ${kind}`;
  const entries = (abi: string): Entry[] => survey(probe(abi), { clang, keeps, detailed: true });
  const hybrid = entries("hybrid");
  // The CPython ABI takes the hybrid declarations, so that one `HPyContext` serves every run.
  const declarations = hybrid.filter(({ kind }) => !MACRO_KINDS.includes(kind));
  const shared = new Set(declarations.map(key));
  const cpython = [...declarations, ...entries("cpython").filter((entry) => !shared.has(key(entry)))];
  const views = { universal: entries("universal"), hybrid, cpython };
  for (const [view, abi] of HPY_ABIS.entries()) {
    for (const entry of views[abi]) table.add(entry, view, "");
  }
  const universal = preprocess(probe("universal"));
  const parts = new Set(universal.includes.map(({ header }) => header).filter((header) => header.startsWith("hpy/")));
  return { rows: table.text(), parts: [...parts], libc: libcIncludes(universal, folder) };
}
