// Folds arithmetic constant expressions. Undefined means "not a constant that we know".
import type { CType } from "./ctype";
import { isSoftwareFloat } from "./software-floats";
import type { Binary, Expression } from "./tree";
import { alignOf, pathOffset, pointee, sizeOf } from "./types";

/** The value of an integer constant expression, or of a constant cast to a pointer. */
export function constantValue(expression: Expression): bigint | undefined {
  const value = fold(expression);
  return typeof value === "bigint" ? value : undefined;
}

export function constantNumber(expression: Expression): number | undefined {
  const value = fold(expression);
  return value === undefined ? undefined : Number(value);
}

/** `0`, `NULL` or a cast of one. */
export function isNullConstant(expression: Expression): boolean {
  return constantValue(expression) === 0n;
}

/** Wraps to the range of an integer or pointer type. */
export function wrapTo(type: CType, value: bigint): bigint {
  if (type.kind !== "integer") return BigInt.asUintN(64, value);
  if (type.rank === "bool") return value === 0n ? 0n : 1n;
  return type.signed ? BigInt.asIntN(type.size * 8, value) : BigInt.asUintN(type.size * 8, value);
}

type Value = bigint | number;

function convert(type: CType, value: Value | undefined): Value | undefined {
  if (value === undefined) return undefined;
  if (type.kind === "float" && !isSoftwareFloat(type))
    return type.size === 4 ? Math.fround(Number(value)) : Number(value);
  if (type.kind !== "integer" && type.kind !== "pointer") return undefined;
  if (typeof value === "bigint") return wrapTo(type, value);
  if (type.kind === "integer" && type.rank === "bool") return truth(value !== 0);
  return Number.isFinite(value) ? wrapTo(type, BigInt(Math.trunc(value))) : undefined;
}

function truth(condition: boolean): bigint {
  return condition ? 1n : 0n;
}

function isTrue(value: Value): boolean {
  return value !== 0n && value !== 0;
}

function fold(expression: Expression): Value | undefined {
  switch (expression.kind) {
    case "integer":
      return expression.value;
    case "float":
      return convert(expression.type, expression.value);
    case "name":
      return expression.symbol.kind === "enumerator" ? expression.symbol.value : undefined;
    case "cast":
      return convert(expression.type, fold(expression.operand) ?? arrayAddress(expression.operand));
    case "sizeof":
    case "alignof": {
      const size = sizeOf(expression.measured.type);
      if (size === undefined) return undefined;
      return BigInt(expression.kind === "sizeof" ? size : alignOf(expression.measured.type));
    }
    case "offsetof":
      return placeAddress(expression.designator, true);
    case "address":
      return placeAddress(expression.operand, false);
    case "unary": {
      const value = fold(expression.operand);
      if (value === undefined) return undefined;
      if (expression.operator === "!") return truth(!isTrue(value));
      return convert(
        expression.type,
        expression.operator === "-" ? -value : expression.operator === "~" ? ~value : value,
      );
    }
    case "logical": {
      const left = fold(expression.left);
      if (left === undefined) return undefined;
      const decided = isTrue(left) === (expression.operator === "||") ? left : fold(expression.right);
      return decided === undefined ? undefined : truth(isTrue(decided));
    }
    case "conditional": {
      const condition = fold(expression.condition);
      if (condition === undefined) return undefined;
      const chosen = isTrue(condition) ? (expression.whenTrue ?? expression.condition) : expression.whenFalse;
      return convert(expression.type, fold(chosen));
    }
    case "binary":
      return foldBinary(expression);
    default:
      return undefined;
  }
}

function foldBinary({ operator, operandType, type, left: first, right: second }: Binary): Value | undefined {
  const left = convert(operandType, fold(first));
  if (left === undefined) return undefined;
  const right = operator === "<<" || operator === ">>" ? fold(second) : convert(operandType, fold(second));
  if (right === undefined) return undefined;
  switch (operator) {
    case "==":
      return truth(left === right);
    case "!=":
      return truth(left !== right);
    case "<":
      return truth(left < right);
    case "<=":
      return truth(left <= right);
    case ">":
      return truth(left > right);
    case ">=":
      return truth(left >= right);
  }
  if (typeof left === "number" || typeof right === "number") {
    return convert(type, FLOAT_OPERATIONS[operator]?.(Number(left), Number(right)));
  }
  if (operandType.kind === "pointer") {
    const stride = BigInt(sizeOf(operandType.target) ?? 0);
    if (stride === 0n || !pointee(first.type)) return undefined;
    if (pointee(second.type)) return BigInt.asIntN(64, left - right) / stride;
    return wrapTo(type, left + (operator === "-" ? -right : right) * stride);
  }
  return convert(type, integerOperation(operator, left, right, (sizeOf(operandType) ?? 8) * 8));
}

const FLOAT_OPERATIONS: Readonly<Record<string, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

/** Undefined for division by zero and for an oversized shift. The caller wraps the result. */
export function integerOperation(operator: string, left: bigint, right: bigint, bits: number): bigint | undefined {
  switch (operator) {
    case "+":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return right === 0n ? undefined : left / right;
    case "%":
      return right === 0n ? undefined : left % right;
    case "&":
      return left & right;
    case "|":
      return left | right;
    case "^":
      return left ^ right;
    case "<<":
      return right < 0n || right >= bits ? undefined : left << right;
    case ">>":
      return right < 0n || right >= bits ? undefined : left >> right;
    default:
      return undefined;
  }
}

function arrayAddress(expression: Expression): bigint | undefined {
  return expression.type.kind === "array" ? placeAddress(expression, false) : undefined;
}

/** The address of a place reached from a constant pointer, as in `&((T *)0)->a`, or from `offsetof`'s record. */
function placeAddress(place: Expression, inOffsetOf: boolean): bigint | undefined {
  const add = (base: bigint | undefined, offset: number | undefined): bigint | undefined =>
    base === undefined || offset === undefined ? undefined : base + BigInt(offset);
  switch (place.kind) {
    case "unknown":
      return inOffsetOf ? 0n : undefined;
    case "dereference":
      return constantValue(place.operand);
    case "member":
      return add(
        place.arrow ? constantValue(place.object) : placeAddress(place.object, inOffsetOf),
        pathOffset(place.path),
      );
    case "subscript": {
      const base =
        place.array.type.kind === "array" ? placeAddress(place.array, inOffsetOf) : constantValue(place.array);
      const index = constantValue(place.index);
      const stride = sizeOf(place.type);
      return index === undefined || stride === undefined ? undefined : add(base, Number(index) * stride);
    }
    default:
      return undefined;
  }
}
