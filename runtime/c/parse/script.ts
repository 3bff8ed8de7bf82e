// A snippet's top-level statements, gathered into one function.
import { makeToken } from "../lexer";
import type { Token } from "../token";
import type { FunctionDefinition, FunctionSymbol, Statement, SyntaxProblem, Variable } from "../tree";
import { functionType, pointerTo, UNKNOWN, VOID } from "../types";
import { atAttribute } from "./attributes";
import { atDeclaration } from "./guesses";
import { type ParsedItem, parseItem } from "./items";
import type { Parser } from "./parser";
import { markScriptVariables } from "./snippet";
import { parseOrSkipStatement } from "./statements";
import { newVariable } from "./symbols";

const SCRIPT_NAME = "<snippet>";

export class Script {
  readonly #statements: Statement[] = [];
  readonly #errors: SyntaxProblem[] = [];
  readonly #context: Variable;

  constructor(private readonly parser: Parser) {
    const context = parser.scope.symbol("HPyContext");
    this.#context = newVariable(parser, this.#word("ctx"), pointerTo(context?.type ?? UNKNOWN), "parameter");
  }

  /** Parses the next item or statement. Only an item is returned. */
  parseNext(): ParsedItem | undefined {
    const { parser } = this;
    // A selection may end blocks that began above it.
    if (parser.accept(";") ?? parser.accept("}") ?? parser.acceptOmission()) return undefined;
    const isItem = atAttribute(parser) || atDeclaration(parser) || atUntypedDefinition(parser);
    // Functions have a context only if they declare one.
    const { symbols } = parser.scope;
    const lent = !symbols.has("ctx") && !(isItem && definesFunction(parser));
    if (lent) symbols.set("ctx", this.#context);
    const parsed = isItem ? parseItem(parser) : undefined;
    if (!isItem) this.#add(parser.inScope(() => parseOrSkipStatement(parser)));
    else if (parsed?.item.kind === "declaration" && markScriptVariables(parsed.item)) this.#add(parsed.item);
    if (symbols.get("ctx") === this.#context) symbols.delete("ctx");
    return parsed;
  }

  #add(statement: Statement): void {
    this.#statements.push(statement);
    this.#errors.push(...this.parser.products.errors.splice(0));
  }

  finish(): FunctionDefinition | undefined {
    const [first, last] = [this.#statements[0]?.first, this.#statements.at(-1)?.last];
    if (!first || !last) return undefined;
    const name = this.#word(SCRIPT_NAME, first);
    const type = functionType(VOID, [this.#context.type]);
    const symbol: FunctionSymbol = {
      kind: "function",
      name: SCRIPT_NAME,
      type,
      linkage: "internal",
      origin: "user",
      noReturn: false,
      token: name,
      definition: undefined,
    };
    symbol.definition = {
      kind: "function",
      symbol,
      name,
      type,
      specifiers: { type: VOID, first, last: first },
      parameters: [this.#context],
      body: { kind: "block", statements: this.#statements, first, last },
      errors: this.#errors,
      first,
      last,
    };
    return symbol.definition;
  }

  #word(text: string, at?: Token): Token {
    const from = { ...at, synthetic: true };
    return makeToken("identifier", text, at?.spelling ?? this.parser.unit.start, false, false, from);
  }
}

/** `Point_dealloc(Point *self) {`, from a selection that missed the line with the return type. */
function atUntypedDefinition(parser: Parser): boolean {
  if (!parser.atUnknownName() || !parser.at("(", 1)) return false;
  return (
    parser.at("{", (parser.closerAhead(1) ?? 0) + 1) && parser.atName(2) && (parser.at("*", 3) || parser.atName(3))
  );
}

function definesFunction(parser: Parser): boolean {
  let ahead = 0;
  while (!["{", "=", ";", ""].includes(parser.peek(ahead).text)) ahead++;
  return parser.at("{", ahead);
}
