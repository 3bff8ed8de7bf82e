import { type CType, integerOperation, sizeOf, wrapTo } from "../../runtime/c";

const COMPARISONS: Readonly<Record<string, (left: bigint, right: bigint) => boolean>> = {
  "==": (left, right) => left === right,
  "!=": (left, right) => left !== right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
};

/** A binary operator on known integers, done in `type`. Undefined where C leaves the result undefined. */
export function compute(operator: string, type: CType, left: bigint, right: bigint): bigint | undefined {
  if (type.kind === "float") return undefined;
  const [first, second] = [wrapTo(type, left), wrapTo(type, right)];
  const compare = COMPARISONS[operator];
  if (compare) return compare(first, second) ? 1n : 0n;
  const result = integerOperation(operator, first, second, 8 * (sizeOf(type) ?? 8));
  return result === undefined ? undefined : wrapTo(type, result);
}
