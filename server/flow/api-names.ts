// The names of the C API that the user's code spells out, wherever they stand: calls, types, constants, macros.
import { familyOf } from "../../runtime/api";
import {
  type Expansion,
  type Item,
  producerOf,
  type Token,
  type TokenRange,
  type TranslationUnit,
  tokenRange,
} from "../../runtime/c";
import { append, type Model } from "../model";

export interface NameUse {
  readonly name: string;
  /** The name as written, which may be in the body of one of the user's macros. */
  readonly token: Token;
  /** With a function-like macro's arguments. */
  readonly at: TokenRange;
  readonly item: Item;
  readonly unit: TranslationUnit;
}

/** Any name of this form is listed, even if no version has it. Other names of the API must be in its table. */
const API_PREFIX = /^_?(?:Py[A-Z_]|PY_)/;
/** Leaves out the few plain words that the API has as typedefs (`digit`, `setter`), as they also make good variables. */
const DISTINCTIVE = /^[A-Z]|(?:func|proc)$/;

/** An item outlives the edits to others. */
const USES = new WeakMap<Item, readonly NameUse[]>();

function isWritten(token: Token): boolean {
  return !producerOf(token)?.macro.builtin;
}

function isApiName(name: string): boolean {
  return API_PREFIX.test(name) || (DISTINCTIVE.test(name) && familyOf(name) === "capi");
}

function usesAmong(unit: TranslationUnit, item: Item, start: number, end: number): readonly NameUse[] {
  const { tokens } = unit;
  const uses: NameUse[] = [];
  const seen = new Set<Expansion>();
  for (let index = start; index < end; index++) {
    const token = tokens[index] as Token;
    for (let use = token.expansion && producerOf(token); use && !seen.has(use); use = producerOf(use.first)) {
      seen.add(use);
      const { name, builtin } = use.macro;
      if (builtin && isWritten(use.first) && isApiName(name))
        uses.push({ name, token: use.first, at: use, item, unit });
    }
    if (token.kind !== "identifier" || !isWritten(token) || !isApiName(token.text)) continue;
    const previous = index > start ? tokens[index - 1]?.text : undefined;
    if (previous !== "." && previous !== "->" && unit.lookup(token.text)?.origin !== "user")
      uses.push({ name: token.text, token, at: tokenRange(token), item, unit });
  }
  return uses;
}

function gather({ program }: Model): ReadonlyMap<string, readonly NameUse[]> {
  const byName = new Map<string, NameUse[]>();
  for (const unit of program.units) {
    let cursor = 0;
    for (const item of unit.items) {
      let uses = USES.get(item);
      if (!uses) {
        cursor = Math.max(unit.tokens.indexOf(item.first, cursor), cursor);
        uses = usesAmong(unit, item, cursor, unit.tokens.indexOf(item.last, cursor) + 1);
        USES.set(item, uses);
      }
      for (const use of uses) append(byName, use.name, use);
    }
  }
  return byName;
}

/** Each name with its uses, in source order. Names that the user's code declares for itself are left out. */
export function apiNamesUsed(model: Model): ReadonlyMap<string, readonly NameUse[]> {
  return model.shared(gather);
}

/** One use for each place where a name is written, however often the macro or header that holds it is expanded. */
export function oncePerSpelling<T extends { readonly token: Token }>(uses: readonly T[]): readonly T[] {
  const seen = new Set<string>();
  return uses.filter(({ token: { spelling } }) => {
    const key = `${spelling.start}:${spelling.file.path}`;
    return !seen.has(key) && seen.add(key);
  });
}
