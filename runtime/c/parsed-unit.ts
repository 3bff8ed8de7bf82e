import { finish, type SourceFile, type Steps } from "../report";
import type { RecordDefinition } from "./ctype";
import { BuiltinNames } from "./parse/builtin-names";
import { type ParsedItem, parseItem } from "./parse/items";
import { noProducts, Parser, type Products, type UnitContext } from "./parse/parser";
import { Scope } from "./parse/scope";
import { Script } from "./parse/script";
import { Preprocessor } from "./preprocess/preprocessor";
import { markRefusedUse, skipLoneUse } from "./refused-uses";
import type { Macro, Token } from "./token";
import type { CSymbol, FunctionDefinition, Item, SyntaxProblem, Variable } from "./tree";
import type { ForcedInclude, InactiveRegion, Inclusion, ParseOptions, TranslationUnit } from "./unit";

export interface UnitEntry {
  readonly parsed: ParsedItem | undefined;
  readonly products: Products;
}

/** Never fails: what cannot be read is listed in the unit's errors, or in its function's. */
export function parseUnit(options: ParseOptions): TranslationUnit {
  return finish(parseUnitInSteps(options));
}

export function* parseUnitInSteps(options: ParseOptions): Steps<TranslationUnit> {
  const preprocessor = new Preprocessor(options);
  const unit = new ParsedUnit(options, preprocessor, yield* preprocessor.expand());
  yield* unit.parse();
  return unit;
}

/** A unit together with the state that `reparseBody` needs. */
export class ParsedUnit implements TranslationUnit {
  readonly main: SourceFile;
  readonly snippet: boolean;
  readonly files: readonly SourceFile[];
  readonly inclusions: readonly Inclusion[];
  readonly forced: readonly ForcedInclude[];
  readonly macros: readonly Macro[];
  script: FunctionDefinition | undefined;
  readonly incomplete: string | undefined;
  inactive: readonly InactiveRegion[];
  tokens: readonly Token[];
  items: readonly Item[] = [];
  functions: readonly FunctionDefinition[] = [];
  globals: readonly Variable[] = [];
  records: readonly RecordDefinition[] = [];

  readonly preprocessor: Preprocessor;
  readonly context: UnitContext;
  readonly entries: UnitEntry[] = [];
  readonly #builtins: BuiltinNames;
  #errorsInItems: SyntaxProblem[] = [];

  constructor(options: ParseOptions, preprocessor: Preprocessor, tokens: readonly Token[]) {
    this.preprocessor = preprocessor;
    this.tokens = tokens;
    this.main = preprocessor.main.file;
    this.snippet = options.snippet ?? false;
    this.files = [...preprocessor.files.values()].map(({ file }) => file);
    this.inclusions = preprocessor.inclusions;
    this.forced = options.includes?.forced ?? [];
    this.inactive = preprocessor.inactive;
    this.macros = preprocessor.defined;
    this.incomplete = preprocessor.incomplete;

    this.#builtins = new BuiltinNames(options.builtins, preprocessor.macros.builtins);
    this.context = {
      origin: "user",
      snippet: this.snippet,
      fileScope: new Scope(this.#builtins),
      linked: new Map(),
      packing: preprocessor.pragmas.packing,
      start: { file: this.main, start: 0, end: 0 },
    };
  }

  *parse(): Steps<void> {
    const parser = new Parser(this.tokens, this.context);
    const script = this.snippet ? new Script(parser) : undefined;
    const { refusals } = this.preprocessor.state.budget;
    while (!parser.atEnd) {
      yield;
      parser.products = noProducts();
      const start = parser.index;
      const alone = refusals.size > 0 && skipLoneUse(parser, refusals);
      const parsed = alone ? undefined : script ? script.parseNext() : parseItem(parser);
      const entry = { parsed, products: parser.products };
      if (refusals.size === 0) this.entries.push(entry);
      else this.entries.push(...markRefusedUse(entry, this.tokens.slice(start, parser.index), refusals));
    }
    this.script = script?.finish();
    this.gather();
  }

  /** Brings the lists up to date with `entries`. */
  gather(): void {
    const [items, globals, records]: [Item[], Variable[], RecordDefinition[]] = [[], [], []];
    this.#errorsInItems = [];
    for (const { parsed, products } of this.entries) {
      if (parsed?.item) items.push(parsed.item);
      for (const variable of products.globals) globals.push(variable);
      for (const record of products.records) records.push(record);
      for (const error of products.errors) this.#errorsInItems.push(error);
    }
    this.items = items;
    this.functions = items.filter((item) => item.kind === "function");
    this.globals = globals;
    this.records = records;
  }

  get errors(): readonly SyntaxProblem[] {
    return [...this.preprocessor.state.errors, ...this.#errorsInItems, ...this.#builtins.problems];
  }

  lookup(name: string): CSymbol | undefined {
    return this.context.fileScope.symbol(name);
  }

  macro(name: string): Macro | undefined {
    return this.preprocessor.macros.get(name);
  }
}
