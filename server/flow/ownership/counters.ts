// A loop's counter is widened after one lap, where a flag gets two. `retried++` makes a flag, though.
import { constantValue, type Expression, type FunctionDefinition, withoutCasts } from "../../../runtime/c";
import { type IrFunction, isComparison } from "../../../runtime/c/ir";
import { nodesOfKind, perDefinition } from "../../model";
import type { Context } from "./context";
import type { State } from "./state";

/** The registers of the variables that `++` raises, and that nothing could tell to be one rather than two. */
export function countersOf({ definition, registers }: IrFunction): ReadonlySet<number> {
  const raised = nodesOfKind(definition, "increment").filter(({ step }) => step > 0);
  if (raised.length === 0) return new Set();
  const counters = new Set(raised.map(({ operand }) => symbolOf(operand)));
  for (const value of exactUses(definition)) counters.delete(symbolOf(value));
  return new Set(registers.filter(({ variable }) => variable && counters.has(variable)).map(({ id }) => id));
}

function symbolOf(expression: Expression | undefined): object | undefined {
  const node = expression && withoutCasts(expression);
  return node?.kind === "increment" ? symbolOf(node.operand) : node?.kind === "name" ? node.symbol : undefined;
}

/** What is compared with a constant other than zero, or handed on to code that may do so. */
function exactUses(fn: FunctionDefinition): readonly (Expression | undefined)[] {
  const comparisons = nodesOfKind(fn, "binary").filter(({ operator }) => isComparison(operator));
  return [
    ...comparisons.map(({ left, right }) => (constantValue(right) ? left : constantValue(left) ? right : undefined)),
    ...nodesOfKind(fn, "switch").map(({ subject }) => subject),
    ...nodesOfKind(fn, "return").map(({ value }) => value),
    ...nodesOfKind(fn, "assignment").map(({ value }) => value),
  ];
}

const steppedIn = perDefinition(
  (fn) =>
    new Set([
      ...nodesOfKind(fn, "increment").map(({ operand }) => symbolOf(operand)),
      ...nodesOfKind(fn, "assignment")
        .filter(({ operator, value }) => operator || withoutCasts(value).kind === "binary")
        .map(({ target }) => symbolOf(target)),
    ]),
);

/** Whether a variable that the function steps has gone past the few values that the earlier state gives it. */
export function hasCountedOn({ ir }: Context, earlier: State, later: State): boolean {
  const stepped = steppedIn(ir.definition);
  return earlier.registers.keys.some((register) => {
    const variable = ir.registers[register]?.variable;
    if (variable?.type.kind !== "integer" || !stepped.has(variable)) return false;
    const before = earlier.of(earlier.registers.get(register) ?? 0);
    const after = later.of(later.registers.get(register) ?? 0);
    return Number.isFinite(before.high - before.low) && (after.low < before.low || after.high > before.high);
  });
}
