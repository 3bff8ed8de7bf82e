import { SourceFile } from "../../report";
import type { CType } from "../ctype";
import { tokenize } from "../lexer";
import { Expander, ExpansionState } from "../preprocess/expander";
import type { MacroLookup } from "../preprocess/macro-table";
import type { CSymbol, SyntaxProblem } from "../tree";
import type { BuiltinHeaders } from "../unit";
import { parseItem } from "./items";
import { Parser, type UnitContext } from "./parser";
import { Scope } from "./scope";

/** The types that gcc knows without a header. */
const COMPILER_TYPES = new Map([
  [
    "__builtin_va_list",
    `typedef struct __va_list_tag {
      unsigned gp_offset, fp_offset; void *overflow_arg_area, *reg_save_area;
    } __builtin_va_list[1];`,
  ],
  ["__int128_t", "typedef __int128 __int128_t;"],
  ["__uint128_t", "typedef unsigned __int128 __uint128_t;"],
]);

/** The scope outside the file's. It parses each built-in declaration when its name is first looked up. */
export class BuiltinNames extends Scope {
  /** Mistakes in the built-in text, which its own tests look for. */
  readonly problems: SyntaxProblem[] = [];
  readonly #asked = new Set<string>();
  readonly #parsed = new Set<string>();
  readonly #unit: UnitContext;

  constructor(
    private readonly headers: BuiltinHeaders,
    private readonly macros: MacroLookup,
  ) {
    super(undefined);
    this.#unit = {
      origin: "builtin",
      snippet: false,
      fileScope: this,
      linked: new Map(),
      packing: new Map(),
      start: { file: new SourceFile("<built-in>", "", true), start: 0, end: 0 },
      onBuiltinProblems: (problems) => this.problems.push(...problems),
    };
  }

  override symbol(name: string): CSymbol | undefined {
    if (!this.symbols.has(name) && this.#firstAsk(name))
      this.#parse(COMPILER_TYPES.get(name) ?? this.headers.declaration(name));
    return this.symbols.get(name);
  }

  override tag(name: string): CType | undefined {
    if (this.#firstAsk(`tag ${name}`)) this.#parse(this.headers.tagDefinition(name));
    return this.tags.get(name);
  }

  #firstAsk(key: string): boolean {
    return this.#asked.size < this.#asked.add(key).size;
  }

  #parse(text: string | undefined): void {
    if (text === undefined || this.#parsed.has(text)) return;
    this.#parsed.add(text);
    const state = new ExpansionState(this.macros);
    const parser = new Parser(
      Expander.expandAll(tokenize(new SourceFile("<built-in>", text, true)), state),
      this.#unit,
    );
    while (!parser.atEnd) {
      const item = parseItem(parser)?.item;
      if (item?.kind === "function") this.problems.push(...item.errors);
    }
    this.problems.push(...state.errors, ...parser.products.errors);
  }
}
