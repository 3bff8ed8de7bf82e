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

  label(name: string): string {
    return this.labels?.get(name) ?? (this.outer instanceof Scope ? this.outer.label(name) : name);
  }

  /** The scope as it is now, for parsing a body again later. Maps keep their order, so a count marks the moment. */
  snapshot(): () => Names {
    const [symbolCount, tagCount] = [this.symbols.size, this.tags.size];
    return () => {
      const past = new Scope(this.outer);
      copyFirst(this.symbols, symbolCount, past.symbols);
      copyFirst(this.tags, tagCount, past.tags);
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
