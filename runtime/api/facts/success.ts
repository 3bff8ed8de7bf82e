import type { ErrorValue, SuccessValue } from "./types";

/** Calls that answer a question with 0 or 1. */
const ANSWERS =
  /_(?:Check\w*(?<!Signals|ABIInfo_Check)|Contains\w*|Has(?:Attr|Key|Feature)\w*|Is(?:[A-Z]\w*)?|In|Not|RichCompareBool|TypeCheck|Tailmatch|Equal\w*|EQ|Discard|Next|NextItem|NextEntry|Send|ReprEnter|Pop|PopString|GetOptional\w+|Get\w*Ref|SetDefaultRef|LookupAttr\w*|GetBaseByToken|\w*ExceptionMatches|ImportFrozenModule\w*|IS_TYPE)$/;
const NATURALS = /(?:_GET_(?:SIZE|LENGTH)|_NARGS|AddWatcher|_AsFileDescriptor|_GetFlags|ByteArray_Size)$/;

/** What a C API or HPy function's integer result is when the call has not failed. */
export function successValue(name: string, declaration: string, error: ErrorValue): SuccessValue {
  const result = /^(\w+) \(/.exec(declaration)?.[1] ?? "";
  const isSize = /^H?Py_ssize_t$/.test(result);
  if (result !== "int" && result !== "PySendResult" && !isSize) return "any";
  if (ANSWERS.test(name) && error !== "unknown") return "boolean";
  if (NATURALS.test(name) || (isSize && error === "minus-one")) return "natural";
  if (error === "minus-one" || error === "nonzero") return "zero";
  // A path converter asks to be called again for clean-up, with a value other than 1.
  return error === "zero" && !name.startsWith("PyUnicode_FS") ? "boolean" : "any";
}
