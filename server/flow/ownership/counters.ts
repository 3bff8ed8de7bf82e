// A loop's counter is widened after one lap, where a flag gets two. `retried++` makes a flag, though.
import {
  type CType,
  constantValue,
  type Expression,
  type FunctionDefinition,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { type IrFunction, isComparison } from "../../../runtime/c/ir";
import { nodesOfKind } from "../../model";
import { variableOf } from "../bindings";
import type { Context } from "./context";
import type { Cell, State } from "./state";
import { type Id, resourceOf } from "./values";

/** The registers of the variables that `++` raises, and that nothing could tell to be one rather than two. */
export function countersOf({ definition, registers }: IrFunction): ReadonlySet<number> {
  const raised = nodesOfKind(definition, "increment").filter(({ step }) => step > 0);
  if (raised.length === 0) return new Set();
  const counters = new Set(raised.map(({ operand }) => variableOf(operand)));
  for (const value of exactUses(definition)) counters.delete(variableUsed(value));
  return new Set(registers.filter(({ variable }) => variable && counters.has(variable)).map(({ id }) => id));
}

/** `++i` counts as a use of `i`. */
function variableUsed(expression: Expression | undefined): Variable | undefined {
  const node = expression && withoutCasts(expression);
  return variableOf(node?.kind === "increment" ? node.operand : node);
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

/** Whether a number of the function's own has gone past the few values that the earlier state gives it. */
export function hasCountedOn({ ir, slots }: Context, earlier: State, later: State): boolean {
  const outgrows = (old: Id | undefined, fresh: Id | undefined): boolean => {
    const before = earlier.of(old ?? 0);
    const after = later.of(fresh ?? 0);
    return Number.isFinite(before.high - before.low) && (after.low < before.low || after.high > before.high);
  };
  const inRegister = (register: number): boolean =>
    isNumber(ir.registers[register]?.type) && outgrows(earlier.registers.get(register), later.registers.get(register));
  const inMemory = ({ base, key, value, holder, stored }: Cell): boolean =>
    stored === true && isNumber((holder ?? slots.get(base))?.type) && outgrows(value, later.cell(base, key)?.value);
  return earlier.registers.keys.some(inRegister) || earlier.cells.some(inMemory);
}

/** A struct of one member is held as that member. */
function isNumber(type: CType | undefined): boolean {
  return type?.kind === "integer" || (type?.kind === "record" && !resourceOf(type));
}
