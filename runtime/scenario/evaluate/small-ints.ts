// Loop counters and indices are most of a script's arithmetic. These give undefined where the general path must decide.
import { type Bound, type CompareOp, ordered, type PyAny, PyInt } from "../../objects";
import type { BinaryOperator } from "../syntax/ast";

const LIMIT = 2n ** 62n;

const OPERATIONS: ReadonlyMap<BinaryOperator, (left: bigint, right: bigint) => bigint | undefined> = new Map([
  ["+", (left: bigint, right: bigint): bigint | undefined => left + right],
  ["-", (left, right) => left - right],
  ["*", (left, right) => left * right],
  ["//", (left, right) => (left >= 0n && right > 0n ? left / right : undefined)],
  ["%", (left, right) => (left >= 0n && right > 0n ? left % right : undefined)],
]);

function isSmall(value: PyAny): value is PyInt {
  return value instanceof PyInt && value.value < LIMIT && value.value > -LIMIT && value.type === value.py.types.int;
}

export function quickArithmetic(operator: BinaryOperator, left: PyAny, right: PyAny): Bound | undefined {
  const result = isSmall(left) && isSmall(right) ? OPERATIONS.get(operator)?.(left.value, right.value) : undefined;
  return result === undefined ? undefined : left.py.int(result);
}

export function quickComparison(operator: CompareOp, left: PyAny, right: PyAny): Bound | undefined {
  return isSmall(left) && isSmall(right)
    ? left.py.bool(ordered(operator, Number(left.value - right.value)))
    : undefined;
}
