import type { Macro, Token } from "../token";
import { type Directive, definitionLines } from "./file-reader";
import type { MacroLookup } from "./macro-table";
import type { Preprocessor } from "./preprocessor";

/**
 * The macros that an edited body sees. It may define its own, if those lines read and run just as before: then they
 * keep their old tokens, which the macro table and any later expansions hold, and only move.
 */
export class BodyDefinitions implements MacroLookup {
  #macros: MacroLookup;
  readonly #ran = new Set<Token>();

  private constructor(
    private readonly preprocessor: Preprocessor,
    time: number,
    /** The new body, with the old tokens in its definitions. */
    readonly tokens: readonly Token[],
    private readonly twins: readonly (readonly [old: Token, fresh: Token])[],
  ) {
    this.#macros = preprocessor.macros.asOf(time);
  }

  /** Undefined if the edit touches a definition, or either body has a directive that reaches further. */
  static between(
    preprocessor: Preprocessor,
    time: number,
    before: readonly Token[],
    after: readonly Token[],
  ): BodyDefinitions | undefined {
    const [oldLines, newLines] = [definitionLines(before), definitionLines(after)];
    if (!oldLines || oldLines.length !== newLines?.length) return undefined;
    const tokens = [...after];
    const twins: [Token, Token][] = [];
    for (const [line, [start, end]] of newLines.entries()) {
      const old = before.slice(...(oldLines[line] ?? []));
      if (old.length !== end - start) return undefined;
      for (const [index, token] of old.entries()) {
        const fresh = after[start + index] as Token;
        if (fresh.text !== token.text || fresh.spaceBefore !== token.spaceBefore) return undefined;
        twins.push([token, fresh]);
        tokens[start + index] = token;
      }
    }
    return new BodyDefinitions(preprocessor, time, tokens, twins);
  }

  get(name: string): Macro | undefined {
    return this.#macros.get(name);
  }

  run({ hash }: Directive): undefined {
    this.#ran.add(hash);
    const time = this.preprocessor.definitionTimes.get(hash);
    if (time !== undefined) this.#macros = this.preprocessor.macros.asOf(time);
  }

  /** False if the edit has made a definition active, or inactive. */
  get ranAsBefore(): boolean {
    return this.twins.every(([old]) => this.#ran.has(old) === this.preprocessor.definitionTimes.has(old));
  }

  /** Moves the old tokens to where they are now written; a second call moves them back. */
  swapPlaces(): void {
    for (const [{ spelling: old }, { spelling: fresh }] of this.twins)
      [old.start, old.end, fresh.start, fresh.end] = [fresh.start, fresh.end, old.start, old.end];
  }
}
