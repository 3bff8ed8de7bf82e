// Where a unit names its functions and variables, and the removal of those that nothing names any more.
import {
  type CSymbol,
  childrenOf,
  type Declaration,
  type Declarator,
  type FunctionDefinition,
  type Item,
  type Name,
  type Node,
  spanOf,
  type TranslationUnit,
} from "../../../runtime/c";
import { append } from "../../model";
import type { Editor } from "../editor";
import { refuse } from "../refusal";
import { commentsIn, lineEnd, lineStart, startsLine, withComments } from "../style";
import type { Revision } from "./revision";

export interface Reference {
  readonly node: Name;
  readonly item: Item;
}

export class UnitIndex {
  readonly #references = new Map<CSymbol, Reference[]>();
  readonly #parents = new Map<Node, Node>();

  private constructor(readonly unit: TranslationUnit) {
    for (const item of unit.items) {
      const pending: Node[] = [item];
      for (let node = pending.pop(); node; node = pending.pop()) {
        if (node.kind === "name") append(this.#references, node.symbol, { node, item });
        for (const child of childrenOf(node).toReversed()) {
          this.#parents.set(child, node);
          pending.push(child);
        }
      }
    }
  }

  static of({ model, unit }: Pick<Revision, "model" | "unit">): UnitIndex {
    const known = model.shared(noIndexes);
    const index = known.get(unit) ?? new UnitIndex(unit);
    known.set(unit, index);
    return index;
  }

  referencesTo(symbol: CSymbol): readonly Reference[] {
    return this.#references.get(symbol) ?? [];
  }

  parentOf(node: Node): Node | undefined {
    return this.#parents.get(node);
  }

  /** The node's parent, its parent, and so on to the top-level item. */
  ancestorsOf(node: Node): readonly Node[] {
    const parent = this.#parents.get(node);
    return parent ? [parent, ...this.ancestorsOf(parent)] : [];
  }

  /** The nearest ancestor that is no cast, and its child that leads to the node. */
  useOf(node: Node): { readonly user: Node | undefined; readonly operand: Node } {
    const user = this.#parents.get(node);
    return user?.kind === "cast" ? this.useOf(user) : { user, operand: node };
  }

  /** Whether the name is what a call calls. */
  isCalled(node: Name): boolean {
    const { user, operand } = this.useOf(node);
    return user?.kind === "call" && user.callee === operand;
  }

  declarationsOf(symbol: CSymbol): readonly { readonly item: Declaration; readonly declarator: Declarator }[] {
    return this.unit.items.flatMap((item) =>
      item.kind === "declaration"
        ? item.declarators.filter((each) => each.symbol === symbol).map((declarator) => ({ item, declarator }))
        : [],
    );
  }
}

export function positionIn(nodes: readonly Node[], node: Node | undefined): number {
  return node ? nodes.indexOf(node) : -1;
}

function noIndexes(): Map<TranslationUnit, UnitIndex> {
  return new Map();
}

/** A comment of one word, such as the `tp_dealloc` beside a positional initialiser, means nothing without its code. */
export function isLabelComment(comment: string): boolean {
  return /^\/[*/]+\s*\w*\s*(\*\/)?$/.test(comment);
}

/** Deletes a top-level item and the blank line after it. Its comments stay, unless they only label it. */
export function removeItem(editor: Editor, unit: TranslationUnit, item: Item): void {
  if (item.kind === "declaration" && item.declarators.length > 1) {
    refuse(`\`${item.declarators[0]?.name.text}\` shares its declaration with another name`);
  }
  const { file, start, end } = spanOf(item);
  const span = { file, start, end: end + (/^[ \t]*;/.exec(file.text.slice(end, end + 8))?.[0].length ?? 0) };
  editor.span(unit, { first: item.first, last: item.first.expansion || item.last.expansion ? item.last : item.first });
  const { newline } = editor.style(unit, file);
  const kept = commentsIn(file.text.slice(start, end)).filter((comment) => !isLabelComment(comment));
  const below = lineEnd(file, span.end);
  if (kept.length > 0 || !startsLine(span) || file.text.slice(span.end, below).trim() !== "") {
    editor.replaceSpan(span, kept.map((comment) => comment + newline).join(""));
    return;
  }
  const top = lineStart(file, start);
  const isBlank = (from: number, to: number): boolean => file.text.slice(from, to).trim() === "";
  const standsApart = isBlank(lineStart(file, Math.max(top - 1, 0)), top) && isBlank(below, lineEnd(file, below));
  editor.replaceSpan({ file, start: top, end: standsApart ? lineEnd(file, below) : below }, "");
}

/** Deletes those of the named functions and variables that nothing else refers to, with their declarations. */
export function removeUnused(revision: Revision, names: Iterable<string>, comments?: "with comments"): void {
  const { unit } = revision;
  const index = UnitIndex.of(revision);
  const itemsOf = (symbol: CSymbol): readonly Item[] => [
    ...index.declarationsOf(symbol).map(({ item }) => item),
    ...(symbol.kind === "function" && symbol.definition ? [symbol.definition] : []),
  ];
  const inInactiveCode = new Set(unit.inactive.flatMap(({ tokens }) => tokens.map(({ text }) => text)));
  const candidates = [...new Set(names)]
    .flatMap((name) => unit.lookup(name) ?? [])
    .filter((symbol) => symbol.origin === "user" && !inInactiveCode.has(symbol.name))
    .filter(
      (symbol) => !("linkage" in symbol && symbol.linkage === "external" && revision.isUsedElsewhere(symbol.name)),
    );

  const dead = new Set(candidates);
  for (let size = -1; size !== dead.size; ) {
    size = dead.size;
    const deadItems = new Set([...dead].flatMap(itemsOf));
    for (const symbol of dead)
      if (index.referencesTo(symbol).some(({ item }) => !deadItems.has(item))) dead.delete(symbol);
  }
  revision.step((editor) => {
    for (const item of [...dead].flatMap(itemsOf)) {
      if (comments) removeWithComments(editor, item);
      else removeItem(editor, unit, item);
    }
  });
}

export function functionNamed(unit: TranslationUnit, name: string | undefined): FunctionDefinition | undefined {
  const symbol = name === undefined ? undefined : unit.lookup(name);
  return symbol?.kind === "function" ? symbol.definition : undefined;
}

/** Deletes an item that a port wrote, with its comment and the blank line after it. */
export function removeWithComments(editor: Editor, item: Item): void {
  const { file, start, end } = withComments(spanOf(item));
  const below = lineEnd(file, end);
  editor.replaceSpan({ file, start, end: file.text.slice(end, below).trim() === "" ? below : end }, "");
}
