// An expression that is no part of any file, such as one typed into a debugger.
import { SourceFile } from "../report";
import { tokenize } from "./lexer";
import { TooLarge } from "./limits";
import { ParseFailure } from "./parse/cursor";
import { parseExpression } from "./parse/expressions";
import { Parser } from "./parse/parser";
import { Scope } from "./parse/scope";
import { ParsedUnit } from "./parsed-unit";
import { Expander, ExpansionState } from "./preprocess/expander";
import type { Expression, Variable } from "./tree";
import type { TranslationUnit } from "./unit";

/** Reads it with the unit's macros and names, and `locals` over those. It declares nothing in the unit. */
export function parseExpressionIn(
  unit: TranslationUnit,
  text: string,
  locals: readonly Variable[],
): Expression | { readonly problem: string } {
  if (!(unit instanceof ParsedUnit)) return { problem: "the file was not parsed" };
  const fileScope = new Scope(unit.context.fileScope);
  for (const variable of locals) fileScope.declare(variable);
  try {
    const state = new ExpansionState(unit.preprocessor.macros);
    const tokens = Expander.expandAll(tokenize(new SourceFile("<expression>", text)), state);
    const parser = new Parser(tokens, { ...unit.context, snippet: false, fileScope, linked: new Map() });
    const parsed = parser.attempt(() => {
      const expression = parseExpression(parser);
      return parser.atEnd ? expression : parser.fail("the end of the expression");
    });
    const problem = state.errors[0] ?? (parsed instanceof ParseFailure ? parsed : undefined);
    return problem ? { problem: problem.message } : (parsed as Expression);
  } catch (error) {
    if (error instanceof TooLarge) return { problem: error.message };
    throw error;
  }
}
