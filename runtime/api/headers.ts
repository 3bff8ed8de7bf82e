import type { BuiltinHeaders } from "../c";
import { type ApiFamily, FAMILIES, limitedRange, TABLES } from "./catalogue";
import {
  type Configuration,
  HPY_ABIS,
  type HpyAbi,
  isFreeThreaded,
  minorVersion,
  PYTHON_VERSIONS,
} from "./configuration";
import { callDeclaration, declarationText, macroText } from "./definitions";
import { HEADERS as PYTHON_HEADERS } from "./generated/cpython";
import { LIBC_HEADERS as HPY_LIBC_HEADERS, PARTS as HPY_PARTS } from "./generated/hpy";
import { HEADERS as LIBC_HEADERS, PROVIDERS } from "./generated/libc";
import { HPY_HELPER_MACROS } from "./macros/hpy";
import { DECLARATION_KINDS, inView, LIMITED_ONLY, MACRO_KINDS, type Row, rowsNamed } from "./table";

type MacroValue = (name: string) => string | undefined;

interface Found {
  readonly family: ApiFamily;
  readonly row: Row;
}

/** Headers that define their macros without the rest of `Python.h`. */
const STANDALONE = ["pyconfig.h", "patchlevel.h"];

export function abiMacro(abi: HpyAbi): string {
  return `HPY_ABI_${abi.toUpperCase()}`;
}

/** The minor version that a value of `Py_LIMITED_API` asks for. Anything below 3.2, `1` or nothing included, is 3.2. */
export function limitedMinor(value: string, newest: number, macroValue: MacroValue): number {
  const text = (/^\s*\(?\s*([A-Za-z_]\w*)\s*\)?\s*$/.test(value) && macroValue(value.replace(/\W/g, ""))) || value;
  if (text.includes("PY_VERSION_HEX")) return newest;
  const packed = /PACK_\w*VERSION\s*\(\s*3\s*,\s*(\d+)/.exec(text)?.[1];
  const minor = packed ? Number(packed) : (Number(/0x[\da-f]+|\d+/i.exec(text)?.[0]) >> 16) & 0xff;
  return Math.min(Math.max(minor, 2), newest);
}

/** The built-in headers of one unit: which have been included, and so which rows of the tables are visible. */
export class Headers implements BuiltinHeaders {
  /** A bit for each of `LIBC_HEADERS`. */
  private libc = 0n;
  private gnu = false;
  private assertions = true;
  private readonly python = new Set<string>();
  private limited: number | undefined;
  private abi: HpyAbi | undefined;
  /** The build defines these, or `hpy.h` does. */
  private readonly extraMacros = new Map<string, string>();
  private readonly visible = new Map<string, Found[]>();

  /** `defaultAbi` serves if neither the configuration nor the code has chosen one when `hpy.h` is included. */
  constructor(
    private readonly configuration: Configuration,
    private readonly defaultAbi: HpyAbi = "universal",
  ) {
    if (configuration.abi) this.defineAbi(configuration.abi);
  }

  include(header: string, macroValue: MacroValue): boolean {
    this.visible.clear();
    if (LIBC_HEADERS.includes(header)) this.includeLibc([header], macroValue);
    else if (header === "hpy.h" || HPY_PARTS.includes(header)) this.includeHpy(macroValue);
    else return this.includePython(header.replace(/^python3[\d.t]*\//, ""), macroValue);
    return true;
  }

  copy(): Headers {
    const owned = { python: new Set(this.python), extraMacros: new Map(this.extraMacros), visible: new Map() };
    return Object.assign(new Headers(this.configuration, this.defaultAbi), this, owned);
  }

  macro(name: string): string | undefined {
    const extra = this.extraMacros.get(name);
    if (extra !== undefined) return `${name} ${extra}`;
    const found = this.find(name, MACRO_KINDS) ?? this.helperMacro(name);
    if (!found || this.hiddenByLimit(found)) return undefined;
    const { python } = this.configuration;
    const build = { minor: minorVersion(python), freeThreaded: isFreeThreaded(python), assertions: this.assertions };
    return macroText(found.family, found.row, this.find(name, "f")?.row, build);
  }

  /** What `Py_LIMITED_API` hides stays declared, so that code which uses it is still understood, and can be reported. */
  declaration(name: string): string | undefined {
    const declared = this.find(name, DECLARATION_KINDS);
    const macro = this.find(name, "m");
    if (!macro) return declared && declarationText(declared.row);
    // Without its macro, a call that we give other arguments or another result would be misread.
    if (this.hiddenByLimit(macro) && /^Py(?:Tuple|List)_GET_ITEM$|^Py_X?SETREF$/.test(name)) return undefined;
    return callDeclaration(macro.family, name, declared?.row);
  }

  tagDefinition(tag: string): string | undefined {
    return this.find(tag, "s")?.row.text;
  }

  private includeLibc(headers: readonly string[], macroValue: MacroValue): void {
    // The first header settles the dialect.
    if (this.libc === 0n) this.gnu = this.python.has("pyconfig.h") || macroValue("_GNU_SOURCE") !== undefined;
    if (headers.includes("assert.h")) this.assertions = macroValue("NDEBUG") === undefined;
    for (const header of headers) this.libc |= 1n << BigInt(LIBC_HEADERS.indexOf(header));
  }

  private includePython(header: string, macroValue: MacroValue): boolean {
    const { parts = "", libc = {} } = PYTHON_HEADERS[this.configuration.python] ?? {};
    if (STANDALONE.includes(header)) {
      this.python.add(header);
      return true;
    }
    if (!Object.hasOwn(libc, header) && !parts.split(" ").includes(header)) return false;
    if (!this.python.has("Python.h")) {
      const limit = macroValue("Py_LIMITED_API");
      if (limit !== undefined) {
        this.limited = limitedMinor(limit, minorVersion(this.configuration.python), macroValue);
        this.python.add(LIMITED_ONLY);
      }
    }
    for (const name of [...STANDALONE, "Python.h", header]) {
      const brought = this.python.has(name) ? undefined : libc[name];
      this.python.add(name);
      if (brought) this.includeLibc(brought.split(" "), macroValue);
    }
    return true;
  }

  private includeHpy(macroValue: MacroValue): void {
    if (this.abi) return;
    const chosen = HPY_ABIS.find((abi) => macroValue(abiMacro(abi)) !== undefined);
    this.abi = chosen ?? this.configuration.abi ?? this.defaultAbi;
    this.defineAbi(this.abi);
    if (this.abi !== "universal") {
      // Too late to matter if `Python.h` came first.
      if (!this.python.has("Python.h")) this.extraMacros.set("PY_SSIZE_T_CLEAN", "");
      this.includePython("Python.h", macroValue);
    }
    this.includeLibc(HPY_LIBC_HEADERS, macroValue);
  }

  private defineAbi(chosen: HpyAbi): void {
    for (const abi of HPY_ABIS) this.extraMacros.delete(abiMacro(abi));
    this.extraMacros.set("HPY", "1").set(abiMacro(chosen), "1");
  }

  private helperMacro(name: string): Found | undefined {
    if (!this.abi || !HPY_HELPER_MACROS.test(name)) return undefined;
    return { family: "hpy", row: { name, kind: "m", views: 0, scope: "", text: "..." } };
  }

  private hiddenByLimit({ family, row }: Found): boolean {
    if (family !== "capi" || this.limited === undefined) return false;
    const range = limitedRange(row);
    return !range || this.limited < range.least || this.limited > range.most;
  }

  private find(name: string, kinds: string): Found | undefined {
    let rows = this.visible.get(name);
    if (!rows) {
      rows = [];
      for (const family of FAMILIES)
        for (const row of rowsNamed(TABLES[family], name)) if (this.sees(family, row)) rows.push({ family, row });
      this.visible.set(name, rows);
    }
    return rows.length === 0 ? undefined : rows.find(({ row }) => kinds.includes(row.kind));
  }

  private sees(family: ApiFamily, row: Row): boolean {
    if (family === "hpy") return this.abi !== undefined && inView(row, HPY_ABIS.indexOf(this.abi));
    if (family === "libc") {
      if (!inView(row, Number(this.gnu))) return false;
      // What the compiler predefines has no scope.
      return row.scope === "" || (BigInt(`0x${PROVIDERS[Number(row.scope)]}`) & this.libc) !== 0n;
    }
    if (!inView(row, PYTHON_VERSIONS.indexOf(this.configuration.python))) return false;
    const providers = row.scope.replace(/@.*/, "") || "Python.h";
    return providers.split(",").some((header) => this.python.has(header));
  }
}
