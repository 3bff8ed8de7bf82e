import type { Expression, FunctionDefinition, Variable } from "../tree";
import { descendants } from "../walk";
import { captureLengths } from "./arithmetic";
import { Builder } from "./builder";
import { successorsOf } from "./graph";
import type { BasicBlock, IrFunction, Register } from "./instructions";
import { homeOf, write } from "./places";
import { leaveScopes } from "./scopes";
import { lowerStatement } from "./statements";
import { operandType } from "./values";

/** Never throws: what is not understood becomes an `opaque` instruction. */
export function lowerFunction(definition: FunctionDefinition): IrFunction {
  const node = definition.body;
  try {
    return lower(definition, (builder) => {
      for (const statement of node.statements) lowerStatement(builder, statement);
    });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return lower(definition, (builder) => builder.opaque("this function is nested too deeply", node));
  }
}

function lower(definition: FunctionDefinition, lowerBody: (builder: Builder) => void): IrFunction {
  const node = definition.body;
  const builder = new Builder(definition, addressTaken(definition));
  const parameters = definition.parameters.map((parameter) => receive(builder, parameter));
  for (const { type } of definition.parameters) captureLengths(builder, type);
  lowerBody(builder);
  leaveScopes(builder, builder.scope, undefined, node);
  builder.finish({ kind: "return", value: undefined, node });
  for (const work of builder.deferred) work();
  const { registers, slots } = builder;
  return { definition, parameters, registers, slots, blocks: reachable(builder.blocks) };
}

function receive(builder: Builder, parameter: Variable): Register {
  const node = builder.definition;
  const home = homeOf(builder, parameter, node);
  if ("kind" in home) return home;
  const incoming = builder.register(operandType(parameter.type));
  write(builder, builder.slotPlace(home, node), incoming, node);
  return incoming;
}

function addressTaken(definition: FunctionDefinition): Set<Variable> {
  const variables = new Set<Variable>();
  for (const node of descendants(definition.body)) {
    if (node.kind !== "address") continue;
    let root: Expression = node.operand;
    while (root.kind === "member" && !root.arrow) root = root.object;
    if (root.kind === "name" && root.symbol.kind === "variable") variables.add(root.symbol);
  }
  return variables;
}

function reachable(blocks: readonly BasicBlock[]): BasicBlock[] {
  const seen = new Set(blocks.slice(0, 1));
  for (const block of seen) for (const next of successorsOf(block)) seen.add(next);
  // A `case` inside a broken statement has a block that was never started.
  const ordered = blocks.filter((block) => seen.delete(block)).concat([...seen]);
  ordered.forEach((block: { id: number }, id) => {
    block.id = id;
  });
  return ordered;
}
