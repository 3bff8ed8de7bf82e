import type { FunctionDefinition } from "../c";
import { lowerFunction } from "../c/ir";
import { Code, headOf } from "./bytecode/code";
import type { StackEntry } from "./contract";

/** Each place in a function that `onLine` could report. None for one that a built-in header or macro wrote. */
export function statementsOf(definition: FunctionDefinition): StackEntry[] {
  const code = new Code(definition);
  if (!code.visible) return [];
  const instructions = lowerFunction(definition).blocks.flatMap((block) => block.instructions);
  return instructions.filter(({ kind }) => kind === "statement").map(({ node }) => code.entryFor(headOf(node)));
}
