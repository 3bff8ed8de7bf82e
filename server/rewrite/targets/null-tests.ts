// What an `if` says about a pointer, and whether a statement can be left by its end.
import {
  type Expression,
  isNullConstant,
  type Node,
  type Statement,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import { variableOf } from "../../flow";

export interface NullTest {
  /** The branch that runs only if the pointer is null. */
  readonly whenNull: Statement | undefined;
  readonly otherwise: Statement | undefined;
  /** Nothing else is tested, so `otherwise` never runs with null. */
  readonly isExact: boolean;
}

/** True if the test holds when the variable is null, false if when it is not; undefined if it is about something else. */
function holdsForNull(test: Expression, variable: Variable): boolean | undefined {
  if (variableOf(test) === variable) return false;
  if (test.kind === "unary" && test.operator === "!") return variableOf(test.operand) === variable || undefined;
  const isComparison =
    test.kind === "binary" && variableOf(test.left) === variable && isNullConstant(withoutCasts(test.right));
  return isComparison && /^[=!]=$/.test(test.operator) ? test.operator === "==" : undefined;
}

export function branchesOn(node: Node | undefined, variable: Variable): NullTest | undefined {
  if (node?.kind !== "if") return undefined;
  const { condition, whenTrue, whenFalse } = node;
  if (condition.kind === "logical" && condition.operator === "&&" && holdsForNull(condition.left, variable))
    return { whenNull: whenTrue, otherwise: whenFalse, isExact: false };
  const holds = holdsForNull(condition, variable);
  if (holds === undefined) return undefined;
  return { whenNull: holds ? whenTrue : whenFalse, otherwise: holds ? whenFalse : whenTrue, isExact: true };
}

export function leaves(statement: Statement | undefined): boolean {
  if (statement?.kind === "block") return leaves(statement.statements.at(-1));
  if (statement?.kind === "if") return leaves(statement.whenTrue) && leaves(statement.whenFalse);
  return statement !== undefined && /^(?:return|goto|break|continue)$/.test(statement.kind);
}
