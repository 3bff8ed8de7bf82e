import type { CType } from "../ctype";
import type { CSymbol } from "../tree";

/** Where names come from: a block, the file, or the built-in headers. */
export interface Names {
  symbol(name: string): CSymbol | undefined;
  tag(name: string): CType | undefined;
}

export class Scope implements Names {
  /** Most blocks declare nothing, so these are made on demand. */
  #symbols: Map<string, CSymbol> | undefined;
  #tags: Map<string, CType> | undefined;
  /** For each declaration that took the place of another, in order, the means to give a copy the earlier one. */
  #undoings: ((past: Scope) => void)[] | undefined;
  /** GNU's `__label__` names, with the unique name that each stands for. */
  labels: Map<string, string> | undefined;

  constructor(readonly outer: Names | undefined) {}

  get symbols(): Map<string, CSymbol> {
    this.#symbols ??= new Map();
    return this.#symbols;
  }

  get tags(): Map<string, CType> {
    this.#tags ??= new Map();
    return this.#tags;
  }

  symbol(name: string): CSymbol | undefined {
    return this.#symbols?.get(name) ?? this.outer?.symbol(name);
  }

  tag(name: string): CType | undefined {
    return this.#tags?.get(name) ?? this.outer?.tag(name);
  }

  declare(symbol: CSymbol): void {
    const earlier = this.symbols.get(symbol.name);
    if (earlier && earlier !== symbol) this.#onUndo((past) => restore(past.symbols, symbol.name, earlier));
    this.symbols.set(symbol.name, symbol);
  }

  declareTag(tag: string, type: CType): void {
    const earlier = this.tags.get(tag);
    if (earlier && earlier !== type) this.#onUndo((past) => restore(past.tags, tag, earlier));
    this.tags.set(tag, type);
  }

  #onUndo(undo: (past: Scope) => void): void {
    this.#undoings ??= [];
    this.#undoings.push(undo);
  }

  label(name: string): string {
    return this.labels?.get(name) ?? (this.outer instanceof Scope ? this.outer.label(name) : name);
  }

  /** The scope as it is now, for parsing a body again later. Maps keep their order, so a count marks the moment. */
  snapshot(): () => Names {
    const [symbolCount, tagCount] = [this.symbols.size, this.tags.size];
    const replacedCount = this.#undoings?.length ?? 0;
    return () => {
      const past = new Scope(this.outer);
      copyFirst(this.symbols, symbolCount, past.symbols);
      copyFirst(this.tags, tagCount, past.tags);
      for (const undo of this.#undoings?.slice(replacedCount).reverse() ?? []) undo(past);
      return past;
    };
  }
}

function copyFirst<T>(from: ReadonlyMap<string, T>, count: number, to: Map<string, T>): void {
  for (const [name, value] of from) {
    if (to.size === count) return;
    to.set(name, value);
  }
}

function restore<T>(names: Map<string, T>, name: string, earlier: T): void {
  if (names.has(name)) names.set(name, earlier);
}
