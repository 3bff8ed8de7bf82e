import { type IncludeResolver, parseUnitInSteps, type SourceText, type TranslationUnit } from "../c";
import { finish, type Steps } from "../report";
import { familyOf } from "./catalogue";
import { type Configuration, HPY_ABIS, type HpyAbi, minorVersion } from "./configuration";
import { abiMacro, Headers } from "./headers";

export interface ExtensionOptions {
  readonly source: SourceText;
  readonly configuration: Configuration;
  readonly includes?: IncludeResolver;
  /** Allow a snippet's liberties. */
  readonly snippet?: boolean;
  /** Built-in headers that count as included before the first line. */
  readonly implied?: readonly string[];
}

const COMMENTS_AND_LITERALS = /\/\*[\s\S]*?\*\/|\/\/.*|"(?!Python\.h")[^"\\\n]*(?:\\.[^"\\\n]*)*"|'(?:\\.|[^'\\\n])+'/g;

function usesCApi(text: string): boolean {
  const code = text.replace(COMMENTS_AND_LITERALS, " ");
  if (/\bPython\.h\b|\bHPy_(?:As|From)PyObject\b/.test(code)) return true;
  return (code.match(/\b_?Py[A-Z_]\w+/g) ?? []).some((name) => familyOf(name) === "capi");
}

/** The ABI that a unit was read under; undefined if it does not include `hpy.h`. */
export function hpyAbiOf(unit: TranslationUnit): HpyAbi | undefined {
  return unit.macro("HPy_H") && HPY_ABIS.find((abi) => unit.macro(abiMacro(abi)));
}

/** What chose between HPy's ABIs for a unit. If an edit changes it, the unit must be parsed afresh. */
export function abiEvidenceOf(unit: TranslationUnit): boolean {
  return hpyAbiOf(unit) !== undefined && unit.files.some(({ text }) => usesCApi(text));
}

/** A snippet needs no `#include`. */
function snippetHeaders(abi: HpyAbi): readonly string[] {
  const python = abi === "universal" ? [] : ["Python.h", "structmember.h"];
  return [...python, "hpy.h", "stdlib.h", "string.h", "stdio.h"];
}

const TESTS_LIMIT = /^[ \t]*#[ \t]*(?:el)?if.*\bPy_LIMITED_API\b/m;

/** Reads a C file with the built-in headers of the configured Python. */
export function parseExtension(options: ExtensionOptions): TranslationUnit {
  return finish(parseExtensionInSteps(options));
}

export function* parseExtensionInSteps(options: ExtensionOptions): Steps<TranslationUnit> {
  const unit = yield* parseInSomeAbi(options);
  const { configuration } = options;
  // Code that never asks is read with the whole API, so that its macros are still understood.
  if (!configuration.limited || unit.macro("Py_LIMITED_API") || !unit.files.some(({ text }) => TESTS_LIMIT.test(text)))
    return unit;
  const limit = `Py_LIMITED_API=0x03${minorVersion(configuration.python).toString(16).padStart(2, "0")}0000`;
  const defines = [...(configuration.defines ?? []), limit];
  return yield* parseInSomeAbi({ ...options, configuration: { ...configuration, defines } });
}

function* parseInSomeAbi({ configuration, ...options }: ExtensionOptions): Steps<TranslationUnit> {
  const parse = (abi: HpyAbi): Steps<TranslationUnit> =>
    parseUnitInSteps({
      ...options,
      implied: options.implied ?? (options.snippet ? snippetHeaders(abi) : undefined),
      defines: configuration.defines,
      builtins: new Headers(configuration, abi),
    });
  if (configuration.abi) return yield* parse(configuration.abi);
  if (usesCApi(options.source.text)) return yield* parse("hybrid");
  const unit = yield* parse("universal");
  const mixed = hpyAbiOf(unit) === "universal" && unit.files.slice(1).some((file) => usesCApi(file.text));
  return mixed ? yield* parse("hybrid") : unit;
}
