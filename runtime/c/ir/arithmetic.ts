// Operators on values, with pointer scaling and run-time sizes made explicit.
import type { CType } from "../ctype";
import type { ArithmeticOperator, ComparisonOperator, Node } from "../tree";
import { INT, LONG, sizeOf, UNSIGNED_LONG, unqualified } from "../types";
import { type Builder, constant } from "./builder";
import { lowerValue } from "./expressions";
import type { Operand } from "./instructions";
import { unknownSize } from "./places";

type Operator = ArithmeticOperator | ComparisonOperator;

const COMPARISONS: ReadonlySet<string> = new Set(["==", "!=", "<", "<=", ">", ">="]);

export function isComparison(operator: Operator): operator is ComparisonOperator {
  return COMPARISONS.has(operator);
}

/** `left operator right`, done in `type`. */
export function operate(
  builder: Builder,
  operator: Operator,
  left: Operand,
  right: Operand,
  type: CType,
  node: Node,
): Operand {
  const [leftPoints, rightPoints] = [left.type.kind === "pointer", right.type.kind === "pointer"];
  if (operator === "-" && left.type.kind === "pointer" && rightPoints) {
    const [end, start] = [builder.convert(left, LONG, node), builder.convert(right, LONG, node)];
    const bytes = operate(builder, "-", end, start, LONG, node);
    if (sizeOf(left.type.target) === 1) return bytes;
    return operate(builder, "/", bytes, sizeValue(builder, left.type.target, node), LONG, node);
  }
  if (leftPoints && (operator === "+" || operator === "-")) {
    return offsetPointer(builder, left, right, operator === "+" ? 1 : -1, node);
  }
  if (rightPoints && operator === "+") return offsetPointer(builder, right, left, 1, node);
  // With an unknown operand there is no common type; the other keeps its own, so that analysis can follow it.
  const convert = (operand: Operand, to: CType): Operand =>
    to.kind === "unknown" ? operand : builder.convert(operand, to, node);
  return builder.define({
    kind: "binary",
    operator,
    left: convert(left, type),
    right: convert(right, operator === "<<" || operator === ">>" ? INT : type),
    target: builder.register(isComparison(operator) ? INT : unqualified(type)),
    node,
  });
}

export function offsetPointer(builder: Builder, base: Operand, count: Operand, sign: 1 | -1, node: Node): Operand {
  if (base.type.kind !== "pointer") return builder.opaque("this is not a pointer", node, undefined, [base, count]);
  const stride = sizeOf(base.type.target);
  let index = builder.convert(count, LONG, node);
  if (stride === undefined)
    index = operate(builder, "*", index, sizeValue(builder, base.type.target, node), LONG, node);
  const target = builder.register(unqualified(base.type));
  return builder.define({ kind: "element", target, base, index, stride: sign * (stride ?? 1), node });
}

export function sizeValue(builder: Builder, type: CType, node: Node): Operand {
  const size = sizeOf(type);
  if (size !== undefined) return constant(UNSIGNED_LONG, size);
  if (type.kind === "array") {
    const { length, lengthExpression } = type;
    const count =
      length === undefined
        ? lengthExpression && (builder.lengths.get(lengthExpression) ?? lowerValue(builder, lengthExpression))
        : constant(UNSIGNED_LONG, length);
    if (count) return operate(builder, "*", count, sizeValue(builder, type.element, node), UNSIGNED_LONG, node);
  }
  return builder.opaque(unknownSize(type), node, UNSIGNED_LONG);
}

/** Evaluates the lengths of the variable-length arrays in a type that is being declared. */
export function captureLengths(builder: Builder, type: CType): void {
  if (type.kind === "pointer") captureLengths(builder, type.target);
  if (type.kind !== "array") return;
  captureLengths(builder, type.element);
  const node = type.lengthExpression;
  if (!node || type.length !== undefined || builder.lengths.has(node)) return;
  builder.lengths.set(node, builder.snapshot(lowerValue(builder, node), node));
}
