// The last step: `Python.h` goes, and with it every name that only it gave.
import { familyOf, Headers } from "../../../runtime/api";
import { descendants, spanOf, type Token, type TranslationUnit, tokenize } from "../../../runtime/c";
import { contains, type SourceFile, type Span } from "../../../runtime/report";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { layOut, lineEnd, lineStart } from "../style";
import { isBackport } from "./body/objects";
import { settle, versionGroups } from "./conditionals";
import { chooseHelperNames } from "./helpers";
import { removeMacros } from "./macro-uses";
import { refuseInstances } from "./pure-types";
import { removeUnused } from "./references";
import type { Revision } from "./revision";
import { undeclaredName } from "./well-formed";

const RENAMED: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    "Py_ssize_t Py_hash_t Py_UCS4 Py_LT Py_LE Py_EQ Py_NE Py_GT Py_GE PY_SSIZE_T_MAX PY_SSIZE_T_MIN Py_TPFLAGS_DEFAULT Py_TPFLAGS_BASETYPE Py_TPFLAGS_HAVE_GC"
      .split(" ")
      .map((name) => [name, `H${name}`]),
  ),
  ...Object.fromEntries(
    ["PyMem_", "PyMem_Raw", "PyObject_"].flatMap((family) =>
      ["Malloc", "Calloc", "Realloc", "Free"].map((call) => [family + call, call.toLowerCase()]),
    ),
  ),
  PyMem_MALLOC: "malloc",
  PyMem_REALLOC: "realloc",
  PyMem_FREE: "free",
  PyMem_Del: "free",
  PyOS_snprintf: "snprintf",
  PyOS_vsnprintf: "vsnprintf",
  Py_uhash_t: "size_t",
  Py_uintptr_t: "uintptr_t",
  Py_intptr_t: "intptr_t",
  Py_UCS1: "uint8_t",
  Py_UCS2: "uint16_t",
  PY_LONG_LONG: "long long",
  PY_LLONG_MAX: "LLONG_MAX",
  PY_LLONG_MIN: "LLONG_MIN",
  PY_ULLONG_MAX: "ULLONG_MAX",
  PY_SIZE_MAX: "SIZE_MAX",
  Py_UNREACHABLE: "abort",
  Py_HUGE_VAL: "HUGE_VAL",
  Py_NAN: "NAN",
  Py_IS_NAN: "isnan",
  Py_IS_INFINITY: "isinf",
  Py_IS_FINITE: "isfinite",
  Py_MATH_PI: "3.14159265358979323846",
  Py_MATH_E: "2.7182818284590452354",
};

/** Macros that are written out, from their arguments. */
const WRITTEN_OUT: Readonly<Record<string, (first: string, rest: string) => string>> = {
  PyDoc_STRVAR: (name, text) => `static const char ${name}[] =${text}`,
  PyDoc_STR: (text) => text,
  Py_UNUSED: (name) => name,
  Py_LOCAL_INLINE: (type) => `static inline ${type}`,
  Py_CHARMASK: (value) => `((unsigned char)(${value}))`,
  PyMem_New: (type, count) => `((${type} *)calloc(${count.trim()}, sizeof(${type})))`,
};

/** Macros that the file now defines for itself: the new name, and the rest of the `#define`. */
const DEFINED: Readonly<Record<string, readonly [string, string]>> = {
  Py_MIN: ["MIN_OF", "(a, b) ((b) < (a) ? (b) : (a))"],
  Py_MAX: ["MAX_OF", "(a, b) ((b) < (a) ? (a) : (b))"],
  Py_ABS: ["ABS_OF", "(x) ((x) < 0 ? -(x) : (x))"],
  Py_ARRAY_LENGTH: ["ARRAY_LENGTH", "(array) (sizeof(array) / sizeof(*(array)))"],
  PyMem_Resize: [
    "RESIZE",
    "(block, T, n) ((block) = (size_t)(n) > SIZE_MAX / sizeof(T) ? NULL : (T *)realloc(block, (n) * sizeof(T) + 1))",
  ],
  Py_TPFLAGS_IMMUTABLETYPE: [
    "TPFLAGS_IMMUTABLETYPE",
    " (1UL << 8) /* CPython's flag, which HPy passes on but has no name for */",
  ],
};

const PYTHON_HEADERS = /(^|\/)(Python|structmember|pythread|patchlevel)\.h$/;
/** What `Python.h` includes. */
const STANDARD_HEADERS =
  "stddef stdint stdarg stdbool stdlib stdio string errno limits float assert math ctype inttypes time wchar unistd"
    .split(" ")
    .map((name) => `${name}.h`);

export function dropPythonHeader(revision: Revision): void {
  const other = revision.model.program.units.find(
    (each) =>
      each !== revision.unit &&
      revision.model.program.belongTogether(each, revision.unit) &&
      each.inclusions.some(({ name }) => PYTHON_HEADERS.test(name)),
  );
  if (other) refuse(`\`${other.main.path.replace(/.*[\\/]/, "")}\` includes \`Python.h\` too`);
  const missing = revision.unit.inclusions.find(({ resolved }) => resolved === "missing");
  if (missing) refuse(`\`${missing.name}\` was not found, and may need \`Python.h\``);
  // One universal binary serves every version.
  revision.step((editor) => settle(editor, revision.unit, versionGroups(revision)));
  const backports = revision.unit.functions.filter((fn) => isBackport(fn) && spanOf(fn).file === revision.unit.main);
  removeUnused(
    revision,
    backports.map(({ symbol }) => symbol.name),
    "with comments",
  );
  const legacyMacros = revision.unit.macros.filter(({ body }) =>
    body.some(({ text }) => isPythonName(revision.unit, text)),
  );
  removeMacros(revision, new Set(legacyMacros.map(({ name }) => name)));
  const known = unknownNames(revision.unit);
  refuseInstances(revision, chooseHelperNames(revision).context);
  const definitions = new Map<string, string>();
  while (revision.step((editor) => respell(revision, editor, definitions)));

  const { unit } = revision;
  const left = unit.files
    .flatMap(codeTokens)
    .find(({ text }) => isPythonName(unit, text) && text !== "PY_SSIZE_T_CLEAN");
  if (left) {
    // Its line has moved, so it is quoted.
    const { file, start } = left.spelling;
    const isInactive = unit.inactive.some(({ span }) => contains(span, left.spelling));
    const line = file.lineText(file.position(start).line).replace(/\\$/, "").trim();
    refuse(
      `only \`Python.h\` has \`${left.text}\`, which ${isInactive ? "an inactive `#if` branch" : "the code"} uses in \`${line}\``,
    );
  }
  revision.step((editor) => {
    const { file, end } = hpyInclusion(unit);
    const below = lineEnd(file, end);
    const includes =
      /^(?:[ \t]*#[ \t]*include[ \t]*(?:<|"structmember).*(?:\r\n?|\n))*/.exec(file.text.slice(below))?.[0] ?? "";
    if (definitions.size > 0)
      editor.insert(file, below + includes.length, layOut(editor.style(unit, file), ["", ...definitions.values()]));
    const lines = unit.inclusions.filter(({ name }) => PYTHON_HEADERS.test(name)).map(({ first }) => first);
    for (const { spelling } of [
      ...lines,
      ...unit.macros.flatMap(({ name, token }) => (name === "PY_SSIZE_T_CLEAN" ? [token] : [])),
    ]) {
      const { file, start } = spelling;
      editor.replaceSpan({ file, start: lineStart(file, start), end: lineEnd(file, start) }, "");
    }
  });
  const lost = [...unknownNames(revision.parseFor("universal"))].filter((name) => !known.has(name));
  const words = new Set(revision.unit.files.flatMap(codeTokens).map(({ text }) => text));
  const headers = new Set([
    ...lost.map((name) => headerOf(revision, name)),
    ...(words.has("offsetof") ? ["stddef.h"] : []),
  ]);
  revision.step((editor) => {
    const { inclusions } = revision.unit;
    const { file, end } = hpyInclusion(revision.unit);
    const wanted = [...headers].filter((header) => !inclusions.some(({ name }) => name === header)).sort();
    const style = editor.style(revision.unit, file);
    // The includes that follow may need these.
    if (wanted.length > 0)
      editor.insert(
        file,
        lineEnd(file, end),
        layOut(
          style,
          wanted.map((header) => `#include <${header}>`),
        ),
      );
  });
  const unknown = [...unknownNames(revision.parseFor("universal"))].find((name) => !known.has(name));
  if (unknown) refuse(`\`${unknown}\` is declared only through \`Python.h\``);
}

function hpyInclusion({ inclusions }: TranslationUnit): Span {
  return (inclusions.find(({ name }) => /(^|\/)hpy\.h$/.test(name)) ?? refuse("`hpy.h` is not included")).last.spelling;
}

function isPythonName(unit: TranslationUnit, name: string): boolean {
  const isOwn = unit.lookup(name)?.origin === "user" || unit.macro(name)?.builtin === false;
  return (
    /^_?(Py|PY)[A-Z_]|^HPy_(As|From)PyObject$|^legacy_(slots|methods)$|^HPyType_(LEGACY_HELPERS|BuiltinShape_Legacy)$/.test(
      name,
    ) &&
    (familyOf(name) !== undefined || name.startsWith("legacy_")) &&
    !isOwn
  );
}

function codeTokens(file: SourceFile): readonly Token[] {
  return tokenize(file).filter(({ kind }) => kind !== "end");
}

/** One round: what lies inside a macro that is written out waits for the next. */
function respell({ unit }: Revision, editor: Editor, definitions: Map<string, string>): void {
  for (const file of unit.files) {
    const tokens = codeTokens(file);
    for (let at = 0; at < tokens.length; at++) {
      const { text, spelling } = tokens[at] as Token;
      if (!isPythonName(unit, text)) continue;
      const [renamed, defined, write] = [RENAMED[text], DEFINED[text], WRITTEN_OUT[text]];
      if (renamed) editor.replaceSpan(spelling, renamed);
      else if (defined) {
        if (!definitions.has(text)) definitions.set(text, `#define ${editor.freshName(unit, defined[0])}${defined[1]}`);
        editor.replaceSpan(spelling, /^#define (\w+)/.exec(definitions.get(text) ?? "")?.[1] ?? text);
      } else if (write && tokens[at + 1]?.text === "(") {
        const { comma, closing } = argumentsAt(tokens, at + 1);
        const between = (from: Token | undefined, to: Token | undefined): string =>
          file.text.slice(from?.spelling.end, to?.spelling.start);
        const replacement = write(
          between(tokens[at + 1], comma ?? closing).trim(),
          comma ? between(comma, closing).replace(/(?<=")\s+$/, "") : "",
        );
        editor.replaceSpan({ ...spelling, end: closing.spelling.end }, replacement);
        at = tokens.indexOf(closing);
      }
    }
  }
}

function argumentsAt(
  tokens: readonly Token[],
  opening: number,
): { readonly comma: Token | undefined; readonly closing: Token } {
  let [depth, comma] = [0, undefined as Token | undefined];
  for (const token of tokens.slice(opening)) {
    if (token.text === "(") depth++;
    else if (token.text === "," && depth === 1) comma ??= token;
    else if (token.text === ")" && --depth === 0) return { comma, closing: token };
  }
  return refuse("a parenthesis is not closed");
}

/** The identifiers that the parser read, and that nothing declares. */
function unknownNames(unit: TranslationUnit): ReadonlySet<string> {
  const nodes = unit.items.flatMap((item) => descendants(item));
  const declared = nodes.flatMap((node) =>
    node.kind === "declaration" || node.kind === "function"
      ? [node.specifiers]
      : node.kind === "cast"
        ? [node.typeName]
        : [],
  );
  const members = unit.records.flatMap((record) => record.members ?? []).filter(({ type }) => type.kind === "unknown");
  const isUnknown = ({ type }: (typeof declared)[number]): boolean =>
    (type.kind === "pointer" ? type.target : type).kind === "unknown";
  return new Set([
    ...nodes.flatMap((node) => undeclaredName(node) ?? []),
    ...declared.filter(isUnknown).flatMap(({ type }) => (type.kind === "pointer" ? type.target : type).aliases ?? []),
    ...members.flatMap(({ type }) => type.aliases ?? []),
  ]);
}

function headerOf({ configuration }: Revision, name: string): string {
  const declares = (header: string): boolean => {
    const headers = new Headers(configuration);
    headers.include(header, () => undefined);
    return headers.macro(name) !== undefined || headers.declaration(name) !== undefined;
  };
  return STANDARD_HEADERS.find(declares) ?? refuse(`\`${name}\` is declared only through \`Python.h\``);
}
