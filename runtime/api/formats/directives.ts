// The `%` directives of `PyUnicode_FromFormat`, `PyBytes_FromFormat` and HPy's copy of the first.
import type { FormatArgument, FormatCall } from "./types";
import { taking } from "./units";

export const DIRECTIVE = /%[-+ #0]*(?:\d+|\*)?(?:\.(?:\d+|\*)?)?(?:ll|hh|[hlLztj])?.?/gs;

/** What each version accepts, newest first. */
const TEXT_DIALECTS: readonly (readonly [since: number, RegExp])[] = [
  [13, /^%(?:[%cp]|[-#0]*[\d.*]*(?:(?:ll|[lztj])?[diuoxX]|l?[sV]|[USRATN]))$/],
  [12, /^%(?:[%cp]|[-0]*[\d.*]*(?:(?:ll|[lztj])?[diuoxX]|l?[sV]|[USRA]))$/],
  [0, /^%(?:\d*%|[\d.]*(?:(?:ll|[lz])?[diu]|[cxpsUVSRA]))$/],
];
const HPY_DIALECT = /^%(?:[%cp]|[\d.]*(?:(?:ll|[lz])?[diu]|[xsUVSRA]))$/;
const BYTES_DIALECT = /^%[^a-zA-Z%]*(?:[lz][du]|[cduixsp%])$/;

const SIZES: Readonly<Record<string, readonly [signed: string, unsigned: string]>> = {
  "": ["int", "unsigned int"],
  l: ["long", "unsigned long"],
  ll: ["long long", "unsigned long long"],
  z: ["Py_ssize_t", "size_t"],
  t: ["ptrdiff_t", "size_t"],
  j: ["intmax_t", "uintmax_t"],
};

/** The directives that `PyUnicode_FromFormat` accepts in Python 3.`minor`. */
export function textDialect(minor: number): RegExp {
  return TEXT_DIALECTS.find(([since]) => minor >= since)?.[1] as RegExp;
}

function convertedBy(directive: string, object: string): FormatArgument[] {
  const [, size = "", conversion = ""] = /(ll|[lztj])?(.)$/s.exec(directive) ?? [];
  const text = taking("text", size === "l" ? "const wchar_t *" : "const char *");
  if (conversion === "%") return [];
  if (conversion === "s") return [text];
  if (conversion === "p") return [taking("value", "void *")];
  if (conversion === "V") return [taking("object", object), text];
  if ("SRA".includes(conversion)) return [taking("object", object)];
  if ("UTN".includes(conversion)) return [taking("required-object", object)];
  return [taking("value", SIZES[size]?.["dic".includes(conversion) ? 0 : 1] ?? "int")];
}

/** The C arguments that a directive takes; undefined if this function does not know it. */
export function argumentsOfDirective(call: FormatCall, minor: number, directive: string): FormatArgument[] | undefined {
  const dialect = call.grammar === "bytes" ? BYTES_DIALECT : call.family === "hpy" ? HPY_DIALECT : textDialect(minor);
  if (!dialect.test(directive)) return undefined;
  const stars = call.grammar === "text" ? (directive.match(/\*/g) ?? []) : [];
  return [
    ...stars.map(() => taking("value", "int")),
    ...convertedBy(directive, call.family === "hpy" ? "HPy" : "PyObject *"),
  ];
}
