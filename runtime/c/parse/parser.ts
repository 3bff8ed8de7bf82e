// A recursive-descent parser that types each node as it makes it. The productions are plain functions in the files
// beside this one, and this class is the state that they share. A production that fails throws a ParseFailure, and
// the statement, member or declaration round it is recorded as broken.

import type { CType, RecordDefinition } from "../ctype";
import { outermostName } from "../origin";
import type { Spelling, Token } from "../token";
import type { Case, FunctionSymbol, Origin, SyntaxProblem, Variable } from "../tree";
import { Cursor, ParseFailure } from "./cursor";
import { KEYWORDS } from "./keywords";
import { Scope } from "./scope";

/** What all the parsers of one unit share. */
export interface UnitContext {
  readonly origin: Extract<Origin, "user" | "builtin">;
  readonly snippet: boolean;
  readonly fileScope: Scope;
  /** Functions and variables with linkage, wherever they were first declared or called. */
  readonly linked: Map<string, FunctionSymbol | Variable>;
  readonly packing: ReadonlyMap<Token, number>;
  /** Stands for a position when there is no token at all. */
  readonly start: Spelling;
  /** Built-in records are parsed late, when no item is there to hold their problems. */
  readonly onBuiltinProblems?: (problems: readonly SyntaxProblem[]) => void;
}

/** What one top-level item adds to its unit. */
export interface Products {
  readonly globals: Variable[];
  readonly records: RecordDefinition[];
  readonly errors: SyntaxProblem[];
}

export function noProducts(): Products {
  return { globals: [], records: [], errors: [] };
}

export class Parser extends Cursor {
  scope: Scope;
  products: Products = noProducts();
  functionName: string | undefined;
  /** The cases of the innermost `switch`. */
  cases: Case[] | undefined;
  localLabels = 0;
  /** False directly under an `if` or a loop, where a label must keep the statement that follows it. */
  labelsMayStandAlone = true;

  constructor(
    tokens: readonly Token[],
    readonly unit: UnitContext,
  ) {
    super(tokens, unit.start);
    this.scope = unit.fileScope;
  }

  get atFileScope(): boolean {
    return this.scope === this.unit.fileScope;
  }

  inScope<T>(parse: () => T): T {
    const outer = this.scope;
    this.scope = new Scope(outer);
    const result = parse();
    this.scope = outer;
    return result;
  }

  /** Runs a production. If it fails, everything but the position is as it was, and the failure is returned. */
  attempt<T>(parse: () => T): T | ParseFailure {
    const { scope, nesting, limit, cases, functionName } = this;
    try {
      return parse();
    } catch (error) {
      if (!(error instanceof ParseFailure)) throw error;
      Object.assign(this, { scope, nesting, limit, cases, functionName });
      return error;
    }
  }

  /** An identifier that is no keyword. */
  atName(ahead: number = 0): boolean {
    const token = this.peek(ahead);
    return token.kind === "identifier" && !KEYWORDS.has(token.text);
  }

  expectName(): Token {
    return this.atName() ? this.take() : this.fail("a name");
  }

  /** A name that nothing declares: most likely from a header that was not found. */
  atUnknownName(ahead: number = 0): boolean {
    return this.atName(ahead) && !this.scope.symbol(this.peek(ahead).text) && !this.typeNamed(ahead);
  }

  /** The type that the name stands for. A snippet may leave out a struct's `typedef`. */
  typeNamed(ahead: number = 0): CType | undefined {
    if (!this.atName(ahead)) return undefined;
    const { text } = this.peek(ahead);
    const symbol = this.scope.symbol(text);
    if (symbol) return symbol.kind === "typedef" ? symbol.type : undefined;
    return this.unit.snippet ? this.scope.tag(text) : undefined;
  }

  /** A snippet's `...`, which stands for anything left out. */
  acceptOmission(): Token | undefined {
    return this.unit.snippet && (this.at("...") || this.at("…")) ? this.take() : undefined;
  }

  /** A separator that is only missing from the end of a line costs no tree; a snippet may leave it out. */
  expectSeparator(text: ";" | ","): void {
    if (this.accept(text)) return;
    const endsLine = this.beginsLine() || this.at("}");
    if (!endsLine) this.fail(`\`${text}\``);
    if (!this.unit.snippet) this.products.errors.push({ token: this.previous, message: `\`${text}\` is missing` });
  }

  /** Whether the token, or the macro use that starts with it, is the first on its line. */
  beginsLine(ahead: number = 0): boolean {
    return lineStarter(this.peek(ahead), this.peek(ahead - 1)) !== undefined;
  }

  /** Whether it also stands in the first column, where top-level items do. */
  atMargin(ahead: number = 0): boolean {
    return lineStarter(this.peek(ahead), this.peek(ahead - 1))?.spaceBefore === false;
  }
}

function lineStarter(token: Token, previous: Token): Token | undefined {
  const written = outermostName(token);
  return written.startsLine && (written !== outermostName(previous) || token.kind === "end") ? written : undefined;
}
