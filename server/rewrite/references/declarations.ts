// Edits of the declarations of a variable or a member.
import {
  type Declarator,
  descendants,
  type Item,
  macrosOf,
  type TokenRange,
  type TranslationUnit,
  tokensIn,
} from "../../../runtime/c";
import { isMember, type Place } from "../../flow";
import type { Model } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";

export interface Declared {
  readonly unit: TranslationUnit;
  /** Through the `;`. */
  readonly whole: TokenRange;
  readonly specifiers: TokenRange;
  /** Everything that it declares, each with its initialiser. */
  readonly items: readonly { readonly place: Place | undefined; readonly range: TokenRange }[];
}

/** Each declaration as it is written: a header's comes once. */
export function declarationsOf({ program }: Model, place: Place): readonly Declared[] {
  const inUnit = (unit: TranslationUnit): readonly Declared[] => {
    if (isMember(place)) {
      const members = unit.records.flatMap((record) => record.members ?? []);
      const member = members.find((each) => program.member(each) === place);
      const siblings = members.filter(({ declaration }) => declaration === member?.declaration);
      const items = siblings.map((each) => ({ place: program.member(each), range: each.declarator }));
      return member ? [{ unit, whole: member.declaration, specifiers: member.specifiers, items }] : [];
    }
    const item = ({ symbol, first, last, initializer }: Declarator): Declared["items"][number] => ({
      place: symbol.kind === "variable" ? program.variable(symbol) : undefined,
      range: { first, last: initializer?.last ?? last },
    });
    return [...unit.items, ...(unit.script ? [unit.script] : [])]
      .flatMap((top) => (top.kind === "function" ? descendants(top) : [top]))
      .flatMap((node) =>
        node.kind === "declaration"
          ? [{ unit, whole: node, specifiers: node.specifiers, items: node.declarators.map(item) }]
          : [],
      )
      .filter(({ items }) => items.some((each) => each.place === place));
  };
  const found = program.units.flatMap(inUnit);
  const key = ({ whole }: Declared): string => `${whole.last.spelling.start}:${whole.last.spelling.file.path}`;
  return found.filter((each, index) => found.findIndex((other) => key(other) === key(each)) === index);
}

/** Replaces the word that names the type, in a declaration that declares nothing but `places`. */
export function retype(editor: Editor, declared: Declared, places: readonly Place[], from: string, to: string): void {
  const stranger = declared.items.find(({ place }) => !place || !places.includes(place));
  if (stranger) refuse(`\`${places[0]?.name}\` shares its declaration with \`${stranger.place?.name}\``);
  const word = tokensIn(declared.unit, declared.specifiers).find(({ text }) => text === from);
  editor.replace(
    declared.unit,
    word ? { first: word, last: word } : refuse(`\`${places[0]?.name}\` is declared through a typedef`),
    to,
  );
}

export function removeDeclaration(editor: Editor, { unit, whole, items }: Declared, place: Place): void {
  const index = items.findIndex((item) => item.place === place);
  const [previous, own, next] = [items[index - 1], items[index], items[index + 1]].map(
    (item) => item && editor.span(unit, item.range),
  );
  if (own && next) editor.replaceSpan({ ...own, end: next.start }, "");
  else if (own && previous) editor.replaceSpan({ ...own, start: previous.end }, "");
  else editor.remove(unit, whole);
}

/** For a function, the `HPyDef_*` that stands directly above it, which nothing should come between. */
export function startOfDefinition(unit: TranslationUnit, item: Item): Item {
  const use = (each: Item | undefined): unknown => {
    const outermost = each && macrosOf(each.first).at(-1);
    return outermost?.macro.name.startsWith("HPyDef_") ? outermost : undefined;
  };
  const above = item.kind === "function" ? use(unit.items[unit.items.indexOf(item) - 1]) : use(item);
  return (above ? unit.items.find((each) => use(each) === above) : undefined) ?? item;
}
