// The `#if` groups of the module's file, and the removal of those that only ask which Python it is.
import { minorVersion, parseExtension } from "../../../runtime/api";
import { spanOf, type Token, type TranslationUnit, tokenize } from "../../../runtime/c";
import { contains, type SourceFile, type Span, spanText } from "../../../runtime/report";
import type { Editor } from "../editor";
import { indentationAt, lineEnd, lineStart } from "../style";
import type { Revision } from "./revision";

interface Directive {
  readonly name: string;
  readonly operands: readonly Token[];
  /** Its whole lines. */
  readonly span: Span;
  /** The groups that it lies in. */
  readonly within: readonly Group[];
}

export interface Group {
  /** From `#if` to `#endif`. */
  readonly directives: Directive[];
}

export interface VersionGroup {
  readonly group: Group;
  /** The branch that the configured Python takes, if it takes one. */
  readonly taken: Span | undefined;
  /** Whether another Python that HPy runs on takes another. */
  readonly varies: boolean;
}

const GIL_DISABLED = "Py_GIL_DISABLED";
const VERSION_MACROS = ["PY_MAJOR_VERSION", "PY_MINOR_VERSION", "PY_MICRO_VERSION", "PY_VERSION_HEX"];
/** HPy 0.9 needs Python 3.8. */
const MINOR_VERSIONS = [8, 9, 10, 11, 12, 13, 14, 15];

function directivesIn(file: SourceFile): { readonly all: readonly Directive[]; readonly groups: readonly Group[] } {
  const lines: Token[][] = [];
  for (const token of tokenize(file)) {
    if (token.kind === "end") break;
    if (token.startsLine || lines.length === 0) lines.push([]);
    lines.at(-1)?.push(token);
  }
  const [all, groups, open]: [Directive[], Group[], Group[]] = [[], [], []];
  for (const [hash, word, ...operands] of lines) {
    if (hash?.text !== "#" || !word) continue;
    const name = word.text;
    // A comment that begins on the directive's line belongs to it.
    const last = (operands.at(-1) ?? word).spelling.end;
    const comments = /^(?:[ \t]*\/\*[\s\S]*?\*\/)*/.exec(file.text.slice(last))?.[0].length ?? 0;
    const span = { file, start: lineStart(file, hash.spelling.start), end: lineEnd(file, last + comments) };
    const own = name.startsWith("if") ? { directives: [] } : /^(el|endif)/.test(name) ? open.pop() : undefined;
    const directive = { name, operands, span, within: [...open] };
    all.push(directive);
    own?.directives.push(directive);
    if (own) (name === "endif" ? groups : open).push(own);
  }
  return { all, groups };
}

export function groupsIn(file: SourceFile): readonly Group[] {
  return directivesIn(file).groups;
}

export function groupSpan({ directives }: Group): Span {
  const [{ span }] = directives as [Directive];
  return { ...span, end: directives.at(-1)?.span.end ?? span.end };
}

function namesIn(tokens: readonly Token[]): readonly string[] {
  return tokens.flatMap(({ kind, text }) => (kind === "identifier" && text !== "defined" ? text : []));
}

/** Nothing matters after a test for Python 2 and an `&&`. */
function decidingNames(condition: readonly Token[]): readonly string[] {
  const text = condition.map((token) => token.text).join("");
  const isForPython2 = /^\(?(PY_MAJOR_VERSION(<3|[<=]=2)|PY_VERSION_HEX<=?0x0?2\w{6})\)?&&[^|?]*$/.test(text);
  return namesIn(condition).slice(0, isForPython2 ? 1 : undefined);
}

/** The groups that test nothing but the version, directly or through a macro such as `IS_PY3`. */
export function versionGroups({ unit, configuration }: Revision): readonly VersionGroup[] {
  const { all, groups } = directivesIn(unit.main);
  // HPy 0.9 has no free-threaded build.
  const known = new Set([...VERSION_MACROS, GIL_DISABLED]);
  const asksVersion = ({ directives }: Group): boolean => {
    const names = directives.flatMap(({ name, operands }) => (name === "endif" ? [] : decidingNames(operands)));
    return names.length > 0 && names.every((name) => known.has(name));
  };
  const definitions = all.filter(({ name }) => name === "define" || name === "undef");
  const follows = ({ operands, within }: Directive): boolean => {
    const names = namesIn(operands.slice(1));
    return within.length + names.length > 0 && within.every(asksVersion) && names.every((name) => known.has(name));
  };
  for (const { operands } of definitions) {
    const name = operands[0]?.text ?? "";
    const isOwn = (unit.macro(name)?.token.spelling.file ?? unit.main) === unit.main;
    if (isOwn && definitions.filter((each) => each.operands[0]?.text === name).every(follows)) known.add(name);
  }

  const chosen = groups.filter(asksVersion);
  if (chosen.length === 0) return [];
  // The preprocessor answers for each version: on these directives alone, with a name declared in each branch.
  const skeleton = all.map((directive, position) => {
    if (definitions.includes(directive))
      return known.has(directive.operands[0]?.text ?? "") ? `${spanText(directive.span)}\n` : "";
    const isChosen = chosen.some(({ directives }) => directives.includes(directive));
    return isChosen ? `${spanText(directive.span)}\nint after${position};\n` : "";
  });
  const units = new Map(MINOR_VERSIONS.map((minor) => [minor, asVersion(minor, skeleton.join(""))]));
  return chosen.flatMap((group) => {
    const { directives } = group;
    const reaches = (minor: number, directive: Directive | undefined): boolean =>
      directive !== undefined && units.get(minor)?.lookup(`after${all.indexOf(directive)}`) !== undefined;
    const branchOf = (minor: number): number => directives.findIndex((each) => reaches(minor, each));
    const own = branchOf(minorVersion(configuration.python));
    if (own < 0) return [];
    const [opening, closing] = [directives[own], directives[own + 1]];
    const taken = opening && closing && { ...opening.span, start: opening.span.end, end: closing.span.start };
    return { group, taken, varies: MINOR_VERSIONS.map(branchOf).some((branch) => branch >= 0 && branch !== own) };
  });
}

function asVersion(minor: number, text: string): TranslationUnit {
  const values = [3, minor, 0, 0x030000f0 + minor * 0x10000];
  const defines = VERSION_MACROS.map((name, at) => `${name}=${values[at]}`);
  return parseExtension({ source: { path: "version.c", text }, configuration: { python: "3.11", defines } });
}

/** Deletes the code that is for a Python on which HPy does not run. True if there was any. */
export function dropDeadBranches(revision: Revision): boolean {
  const dead = versionGroups(revision).filter(({ varies }) => !varies);
  const tested = dead.flatMap(({ group }) => group.directives).flatMap(({ operands }) => namesIn(operands));
  if (tested.includes(GIL_DISABLED))
    revision.advice.add(`HPy 0.9 has no free-threaded build, so the code under \`${GIL_DISABLED}\` is gone.`);
  return revision.step((editor) => settle(editor, revision.unit, dead));
}

/** Leaves of each group only the branch that is taken. */
export function settle(editor: Editor, unit: TranslationUnit, groups: readonly VersionGroup[]): void {
  const cuts = groups.flatMap(({ group, taken }) => {
    const whole = groupSpan(group);
    if (!taken) return [withBlankLine(whole)];
    return [
      { ...whole, end: taken.start },
      { ...whole, start: taken.end },
    ];
  });
  const margins = new Map<number, number>();
  for (const { group, taken } of groups) {
    const excess = taken ? excessMargin(unit, groupSpan(group), taken) : 0;
    for (let at = taken?.start ?? 0; taken && excess > 0 && at < taken.end; at = lineEnd(unit.main, at))
      margins.set(at, (margins.get(at) ?? 0) + excess);
  }
  const { main: file } = unit;
  for (const cut of cuts) editor.replaceSpan(cut, "");
  for (const [start, excess] of margins) {
    const continues = /\\(\r\n?|\n)$/.test(file.text.slice(Math.max(start - 3, 0), start));
    if (!continues)
      editor.replaceSpan({ file, start, end: start + Math.min(excess, indentationAt(file, start).length) }, "");
  }
}

/** What stood between two blank lines leaves only one. */
function withBlankLine(span: Span): Span {
  const { file, start, end } = span;
  const below = lineEnd(file, end);
  const around = file.text.slice(lineStart(file, Math.max(start - 1, 0)), start) + file.text.slice(end, below);
  return around.trim() === "" ? { ...span, end: below } : span;
}

/** How much further the branch is indented than the code around it. */
function excessMargin(unit: TranslationUnit, whole: Span, taken: Span): number {
  const first = /^[ \t]*(?=\S)/m.exec(spanText(taken))?.[0].length ?? 0;
  const own = indentationAt(whole.file, whole.start).length;
  return own > 0 || !unit.items.some((item) => contains(spanOf(item), whole)) ? first - own : 0;
}
