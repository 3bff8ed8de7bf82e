// Runs a unit's directives and expands its macros. A FileReader yields each file's active tokens, an Expander
// expands them, and this class keeps what the directives change: macros, included files and packing.
import { SourceFile, type Steps } from "../../report";
import { makeToken, tokenize } from "../lexer";
import { MAX_INCLUDE_DEPTH, TooLarge } from "../limits";
import { outermostName } from "../origin";
import type { Macro, Token } from "../token";
import type { ForcedInclude, InactiveRegion, IncludeRequest, Inclusion, ParseOptions, SourceText } from "../unit";
import { Runaway } from "./budget";
import { Expander, ExpansionState, type TokenSource } from "./expander";
import { type Directive, FileReader, includeGuard, type ReaderHost } from "./file-reader";
import { BuiltinMacros, builtinDefinition, MacroTable, readDefinition } from "./macro-table";
import { Pragmas } from "./pragmas";

export interface ReadFile {
  readonly file: SourceFile;
  /** Before preprocessing. */
  tokens: readonly Token[];
  readonly guard: string | undefined;
  readings: number;
}

const TOKENS_PER_STEP = 4000;
const IGNORED_DIRECTIVES = new Set(["", "line", "ident", "sccs", "warning", "assert", "unassert"]);

function directiveFor({ name, from }: ForcedInclude): Directive {
  const file = new SourceFile(from, `"${name}"`, true);
  const quoted = makeToken("string", file.text, { file, start: 0, end: file.text.length }, false, true);
  return { hash: quoted, name: "include", operands: [quoted], last: quoted };
}

export class Preprocessor implements ReaderHost {
  readonly macros: MacroTable;
  readonly state: ExpansionState;
  readonly pragmas: Pragmas;
  readonly files = new Map<string, ReadFile>();
  readonly inclusions: Inclusion[] = [];
  readonly inactive: InactiveRegion[] = [];
  readonly defined: Macro[] = [];
  /** The macro table's time at each `{` that is not from a macro: where a body may be expanded again. */
  readonly braceTimes = new WeakMap<Token, number>();
  /** Its time after each `#define` or `#undef` that ran without fault, by the `#`. */
  readonly definitionTimes = new WeakMap<Token, number>();
  readonly missingGuards = new Set<string>();
  /** Why preprocessing stopped early. */
  incomplete: string | undefined;
  readonly main: ReadFile;
  /** When each of `missingGuards` came, in its order. */
  readonly #missingTimes: number[] = [];
  #depth = 0;

  constructor(private readonly options: ParseOptions) {
    this.macros = new MacroTable(new BuiltinMacros(options.builtins));
    this.state = new ExpansionState(this.macros);
    this.pragmas = new Pragmas(this.macros);
    for (const define of options.defines ?? []) {
      const macro = builtinDefinition(define.includes("=") ? define.replace("=", " ") : `${define} 1`);
      if (macro) this.macros.set(macro.name, macro);
    }
    for (const header of options.implied ?? []) this.#includeBuiltin(header);
    this.main = this.#load(options.source);
  }

  *expand(): Steps<Token[]> {
    const output: Token[] = [];
    try {
      // As in gcc, every `-imacros` comes before any `-include`.
      const forced = this.options.includes?.forced ?? [];
      for (const header of forced.toSorted((a, b) => Number(b.macrosOnly) - Number(a.macrosOnly))) {
        const source = this.#include(directiveFor(header));
        if (source) yield* this.#expandInto(header.macrosOnly ? [] : output, source);
      }
      yield* this.#expandInto(output, this.#read(this.main));
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      this.incomplete = error.message;
    }
    return output;
  }

  run(directive: Directive): TokenSource | undefined {
    const { hash, name, operands } = directive;
    if (name === "include" || name === "include_next" || name === "import") return this.#include(directive);
    const errors = this.state.errors.length;
    if (name === "define") {
      const macro = readDefinition(operands, false);
      if (typeof macro === "string") this.#fail(hash, macro);
      else {
        this.macros.set(macro.name, macro);
        this.defined.push(macro);
      }
    } else if (name === "undef") this.macros.set(operands[0]?.text ?? "", undefined);
    else if (name === "pragma") this.pragmas.run(operands, hash.spelling.file);
    else if (name === "error") this.#fail(hash, `#error ${operands.map(({ text }) => text).join(" ")}`);
    else if (!IGNORED_DIRECTIVES.has(name) && !/^\d+$/.test(name)) this.#fail(hash, `unknown directive \`#${name}\``);
    if (this.state.errors.length === errors && (name === "define" || name === "undef"))
      this.definitionTimes.set(hash, this.macros.time);
    return undefined;
  }

  missingGuardsAsOf(time: number): ReadonlySet<string> {
    return new Set([...this.missingGuards].filter((_, index) => (this.#missingTimes[index] ?? 0) <= time));
  }

  readonly hasHeader = (tokens: readonly Token[], next: boolean): boolean => {
    const request = this.#request(tokens, next);
    return request !== undefined && this.#resolve(request) !== "missing";
  };

  *#expandInto(output: Token[], source: TokenSource): Steps<void> {
    const expander = new Expander(source, this.state);
    while (this.#expandSome(output, expander)) yield;
  }

  /** False at the end. */
  #expandSome(output: Token[], expander: Expander): boolean {
    try {
      for (let count = 0; count < TOKENS_PER_STEP; count++) {
        const token = expander.next();
        if (!token) return false;
        if (token.text === "{" && !token.expansion) this.braceTimes.set(token, this.macros.time);
        if (!this.pragmas.consume(token, expander)) output.push(token);
      }
    } catch (error) {
      if (!(error instanceof Runaway)) throw error;
      output.length = output.findLastIndex((token) => outermostName(token) !== error.use) + 1;
      output.push(expander.abandon(error));
    }
    return true;
  }

  #include({ hash, name, operands, last }: Directive): TokenSource | undefined {
    const request = this.#request(operands, name === "include_next");
    // A name that is no macro comes from another header that was not found.
    const header = request?.name ?? (operands[0]?.kind === "identifier" ? operands[0].text : undefined);
    if (header === undefined) return this.#fail(hash, "`#include` needs a file name");
    const found = request ? this.#resolve(request) : "missing";
    const record = (resolved: Inclusion["resolved"], repeated: boolean): void => {
      this.inclusions.push({ name: header, first: hash, last, resolved, repeated });
    };
    if (found === "missing") {
      this.missingGuards.add(header.replace(/.*\//, "").replace(/\W/g, "_").toUpperCase());
      if (this.#missingTimes.length < this.missingGuards.size) this.#missingTimes.push(this.macros.tick());
    }
    if (typeof found === "string") return void record(found, false);

    const included = this.files.get(found.path) ?? this.#load(found);
    const guarded = included.guard !== undefined && this.macros.get(included.guard) !== undefined;
    const skipped = included.readings > 0 && (guarded || this.pragmas.once.has(included.file));
    record(included.file, included.readings > 0 && !skipped);
    if (skipped) return undefined;
    if (this.#depth >= MAX_INCLUDE_DEPTH) throw new TooLarge(`includes nest more than ${MAX_INCLUDE_DEPTH} deep`);
    return this.#read(included);
  }

  #request(operands: readonly Token[], next: boolean): IncludeRequest | undefined {
    const [written] = operands;
    const tokens = written?.kind === "identifier" ? Expander.expandAll(operands, this.state) : operands;
    const [first] = tokens;
    if (!written || !first) return undefined;
    const from = written.spelling.file.path;
    if (first.kind === "string") return { name: first.text.slice(1, -1), angled: false, from, next };
    const close = tokens.findIndex(({ text }) => text === ">");
    if (first.text !== "<" || close < 0) return undefined;
    const parts = tokens.slice(1, close).map(({ text, spaceBefore }) => (spaceBefore ? ` ${text}` : text));
    return { name: parts.join("").trim(), angled: true, from, next };
  }

  #resolve(request: IncludeRequest): SourceText | "builtin" | "missing" {
    const { includes } = this.options;
    const found = includes?.find(request);
    if (found) return found;
    return this.#includeBuiltin(request.name) ? "builtin" : (includes?.guess?.(request) ?? "missing");
  }

  #includeBuiltin(name: string): boolean {
    const valueOfMacro = (macro: string): string | undefined =>
      this.macros
        .own(macro)
        ?.body.map(({ text }) => text)
        .join(" ");
    const before = this.options.builtins.copy();
    if (!this.options.builtins.include(name, valueOfMacro)) return false;
    this.macros.noteInclusion(before);
    return true;
  }

  #load({ path, text }: SourceText): ReadFile {
    const file = new SourceFile(path, text);
    const tokens = tokenize(file);
    const read = { file, tokens, guard: includeGuard(tokens), readings: 0 };
    this.files.set(path, read);
    return read;
  }

  #read(read: ReadFile): TokenSource {
    this.state.budget.count(read.tokens.length);
    // A second reading gets tokens of its own, since a token must have one place in the output.
    const reader = new FileReader(read.readings++ === 0 ? read.tokens : tokenize(read.file), this);
    let open = true;
    this.#depth++;
    return {
      next: () => {
        const token = reader.next();
        if (!token && open) {
          open = false;
          this.#depth--;
        }
        return token;
      },
    };
  }

  #fail(token: Token, message: string): undefined {
    this.state.errors.push({ token, message });
  }
}
