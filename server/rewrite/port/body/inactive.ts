// A function may have `#if` branches that were not compiled. It is ported only if they need no change.
import { apiFacts } from "../../../../runtime/api";
import {
  descendants,
  type FunctionDefinition,
  spanOf,
  type Token,
  type TranslationUnit,
  tokenize,
  typeText,
  type Variable,
} from "../../../../runtime/c";
import { contains, spanText } from "../../../../runtime/report";
import { refuse } from "../../refusal";
import { groupSpan, groupsIn, settle, versionGroups } from "../conditionals";
import { graphOf } from "../handles/graph";
import { Lifetimes, releaserOf } from "../handles/lifetimes";
import { functionNamed } from "../references";
import type { Revision } from "../revision";
import { hasTranslation } from "./api-calls";
import { involvesObjects } from "./objects";

const UNTRANSLATED = "it has an inactive `#if` branch, which would not be translated";
const JUMPS = /^(return|goto|break|continue|case|default|Py_(RETURN|BEGIN|END|BLOCK|UNBLOCK)_\w+)$/;

function regionsOf(unit: TranslationUnit, fn: FunctionDefinition): readonly (readonly Token[])[] {
  return unit.inactive.filter(({ span }) => contains(spanOf(fn), span)).map(({ tokens }) => tokens);
}

/** The words of the branches, and of the author's macros that they use. */
function wordsOf(unit: TranslationUnit, fn: FunctionDefinition): ReadonlySet<string> {
  const words = new Set(
    regionsOf(unit, fn)
      .flat()
      .map(({ text }) => text),
  );
  const all = words.size > 0 ? unit.files.flatMap((file) => tokenize(file)) : [];
  const definitions = all.flatMap(({ text }, at) => (text === "define" && all[at - 1]?.text === "#" ? at + 1 : []));
  for (const word of words) {
    for (const start of definitions.filter((at) => all[at]?.text === word))
      for (let at = start; all[at] && !all[at]?.startsLine; at++) words.add(all[at]?.text ?? "");
  }
  return words;
}

function localsOf(fn: FunctionDefinition): readonly Variable[] {
  const declared = descendants(fn.body).flatMap((node) => (node.kind === "declaration" ? node.declarators : []));
  return [...fn.parameters, ...declared.flatMap(({ symbol }) => (symbol.kind === "variable" ? symbol : []))];
}

/** Where the branch of this Python becomes HPy, which is the same on every version, the other branches go. */
export function settleVersions(revision: Revision, functions: readonly FunctionDefinition[]): void {
  const { unit } = revision;
  if (!functions.some((fn) => /^[ \t]*#[ \t]*if/m.test(spanText(spanOf(fn))))) return;
  const groups = versionGroups(revision);
  const isVersioned = ({ kind, text }: Token): boolean => {
    const declared = kind === "identifier" ? (unit.macro(text) ?? unit.lookup(text))?.token : undefined;
    const facts = apiFacts(text);
    return (
      (facts !== undefined && !hasTranslation(text) && !/^Py_(X?(INC|DEC|SET|New)[Rr][Ee][Ff]|CLEAR)$/.test(text)) ||
      (declared !== undefined && groups.some(({ group }) => contains(groupSpan(group), declared.spelling)))
    );
  };
  const written = tokenize(unit.main);
  const chosen = groups.filter(
    ({ group, taken }) =>
      functions.some((fn) => contains(spanOf(fn), groupSpan(group))) &&
      !written.some((token) => taken && contains(taken, token.spelling) && isVersioned(token)),
  );
  if (revision.step((editor) => settle(editor, unit, chosen)))
    revision.advice.add(
      `Ported code that tested Python's version now does on all of them what it did on ${revision.configuration.python}.`,
    );
}

/**
 * Refuses if a branch jumps, as handles would have to be closed there. Else it gives the test, for after the port,
 * that the branches still fit.
 */
export function watchInactive({ unit }: Revision, fn: FunctionDefinition): (after: Revision) => void {
  const words = wordsOf(unit, fn);
  if (words.size === 0) return () => undefined;
  const endsStatement = (tokens: readonly Token[]): boolean => {
    const last = tokens.at(-1);
    return /^[;},]$/.test(last?.text ?? "") || tokens.findLast(({ startsLine }) => startsLine)?.text === "#";
  };
  const objects = unit.globals.filter(({ type }) => involvesObjects(type)).map(({ name }) => name);
  if (
    [...words].some((word) => JUMPS.test(word) || objects.includes(word)) ||
    !regionsOf(unit, fn).every(endsStatement)
  )
    refuse(UNTRANSLATED);
  const shapeOf = (each: FunctionDefinition): string => {
    const whole = spanOf(each);
    const groups = groupsIn(whole.file)
      .map(groupSpan)
      .filter((span) => contains(whole, span));
    const locals = localsOf(each).filter(({ name }) => words.has(name));
    return [...groups.map(spanText), ...locals.map(({ type, name }) => typeText(type, name)).sort()]
      .join()
      .replace(/\s/g, "");
  };
  const [before, { name }] = [shapeOf(fn), fn.symbol];
  return (after) => {
    const ported = functionNamed(after.unit, name) ?? refuse(UNTRANSLATED);
    const lifetimes = new Lifetimes(ported, graphOf(ported));
    const mayDangle = (local: Variable): boolean =>
      words.has(local.name) &&
      [local, ...lifetimes.lendersOf(local)].some((each) => releaserOf(each) && each.storage !== "parameter");
    if (shapeOf(ported) !== before || localsOf(ported).some(mayDangle)) refuse(UNTRANSLATED);
  };
}
