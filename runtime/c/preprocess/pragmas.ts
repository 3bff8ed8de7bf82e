import { SourceFile } from "../../report";
import { tokenize } from "../lexer";
import type { Macro, Token } from "../token";
import type { TokenSource } from "./expander";
import type { MacroTable } from "./macro-table";

export function isPragmaOperator(token: Token): boolean {
  return token.text === "_Pragma" || token.text === "__pragma";
}

/** The tokens of the pragma that follows `_Pragma` or MSVC's `__pragma`. */
export function readPragmaOperand(source: TokenSource): readonly Token[] {
  const operand: Token[] = [];
  let depth = 0;
  for (let token = source.next(); token; token = source.next()) {
    if (token.text === "(") depth++;
    if (token.text === ")") depth--;
    if (depth <= 0) break;
    operand.push(token);
  }
  const quoted = operand[1];
  if (quoted?.kind !== "string") return operand.slice(1);
  return tokenize(new SourceFile("<pragma>", quoted.text.slice(1, -1).replace(/\\(["\\])/g, "$1"), true));
}

/** The pragmas that change what code means: `once`, `pack`, `push_macro` and `pop_macro`. */
export class Pragmas {
  readonly once = new Set<SourceFile>();
  /** The largest member alignment, by the `struct` or `union` keywords that stand under a `#pragma pack`. */
  readonly packing = new Map<Token, number>();
  /** Whether any `#pragma pack` was met. */
  packs = false;
  #pack: number | undefined;
  readonly #savedPacks: (number | undefined)[] = [];
  readonly #savedMacros = new Map<string, (Macro | undefined)[]>();

  constructor(private readonly macros: MacroTable) {}

  /** Looks at an output token; true if it began a pragma operator, which is then consumed. */
  consume(token: Token, source: TokenSource): boolean {
    if (token.kind !== "identifier") return false;
    if (this.#pack && (token.text === "struct" || token.text === "union")) this.packing.set(token, this.#pack);
    if (!isPragmaOperator(token)) return false;
    this.run(readPragmaOperand(source), token.spelling.file);
    return true;
  }

  run(tokens: readonly Token[], file: SourceFile): void {
    const [name, , operand = ""] = tokens.map(({ text }) => text);
    const macro = operand.slice(1, -1);
    if (name === "once") this.once.add(file);
    else if (name === "pack") this.#setPack(operand, tokens.find(({ kind }) => kind === "number")?.text);
    else if (name === "push_macro") {
      this.#savedMacros.set(macro, [...(this.#savedMacros.get(macro) ?? []), this.macros.get(macro)]);
    } else if (name === "pop_macro") {
      const saved = this.#savedMacros.get(macro);
      if (saved?.length) this.macros.set(macro, saved.pop());
    }
  }

  #setPack(action: string, value: string | undefined): void {
    this.packs = true;
    if (action === "push") this.#savedPacks.push(this.#pack);
    if (action === "pop") this.#pack = this.#savedPacks.pop();
    else if (value !== undefined || action !== "push") this.#pack = Number(value) || undefined;
  }
}
