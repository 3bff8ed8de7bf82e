// The type of each kind of operation. An operand that is unknown, or does not fit, makes the result unknown.
import { isNullConstant } from "../constant";
import type { CType, Member } from "../ctype";
import type { TokenRange } from "../token";
import type { Binary, Call, Expression, MemberAccess, Subscript } from "../tree";
import * as types from "../types";
import { compilerFunction } from "./compiler-functions";
import { qualify } from "./specifiers";

/** The integer promotions, under which a narrow bit-field is an `int` whatever it was declared as. */
export function promotedType(expression: Expression): CType {
  const width = expression.kind === "member" ? expression.path.at(-1)?.bitField?.width : undefined;
  if (width === undefined || width > 32 || expression.type.kind !== "integer") return types.promote(expression.type);
  return width < 32 || expression.type.signed ? types.INT : types.UNSIGNED_INT;
}

const COMPARISONS = new Set(["==", "!=", "<", "<=", ">", ">="]);

export function operandType(operator: Binary["operator"], left: Expression, right: Expression): CType {
  const [first, second] = [promotedType(left), promotedType(right)];
  if (operator === "<<" || operator === ">>") return first;
  if (first.kind === "pointer") return first;
  return second.kind === "pointer" ? second : types.commonType(first, second);
}

export function binary(operator: Binary["operator"], left: Expression, right: Expression, range: TokenRange): Binary {
  const operands = operandType(operator, left, right);
  let type = operands;
  if (COMPARISONS.has(operator)) type = types.INT;
  else if (operator === "-" && operands.kind === "pointer") {
    if (types.pointee(right.type)) type = types.LONG;
    else if (right.type.kind === "unknown" && right.kind !== "unknown") type = types.UNKNOWN;
  }
  return { kind: "binary", operator, left, right, operandType: operands, type, first: range.first, last: range.last };
}

export function conditionalType(whenTrue: Expression, whenFalse: Expression): CType {
  const [first, second] = [promotedType(whenTrue), promotedType(whenFalse)];
  if (first.kind === "void" || second.kind === "void") return types.VOID;
  if (first.kind === "pointer" && second.kind === "pointer") {
    if (isNullConstant(whenTrue)) return second;
    return second.target.kind === "void" && !isNullConstant(whenFalse) ? second : first;
  }
  if (first.kind === "pointer" || first.kind === "record") return first;
  return second.kind === "pointer" || second.kind === "record" ? second : types.commonType(first, second);
}

export function dereferencedType(operand: Expression): CType {
  return types.pointee(types.decay(operand.type)) ?? types.UNKNOWN;
}

export function memberAccess(object: Expression, arrow: boolean, range: TokenRange): MemberAccess {
  const holder = arrow ? dereferencedType(object) : object.type;
  const name = range.last.text;
  const path: readonly Member[] = (holder.kind === "record" && types.findMember(holder.record, name)) || [];
  const declared = path.at(-1)?.type ?? types.UNKNOWN;
  const type = holder.isConst ? qualify(declared, { isConst: true }) : declared;
  return { kind: "member", object, arrow, name, path, type, first: range.first, last: range.last };
}

export function subscript(left: Expression, right: Expression, range: TokenRange): Subscript {
  const [array, index] = types.pointee(right.type) && left.type.kind === "integer" ? [right, left] : [left, right];
  return { kind: "subscript", array, index, type: dereferencedType(array), first: range.first, last: range.last };
}

export function call(callee: Expression, given: readonly Expression[], range: TokenRange): Call {
  const [target] = given;
  const builtin = callee.kind === "name" ? compilerFunction(callee.symbol.name) : undefined;
  const result = builtin?.returnsPointee && target ? dereferencedType(target) : types.calledType(callee.type)?.result;
  const type = types.unqualified(result ?? types.UNKNOWN);
  return { kind: "call", callee, arguments: given, type, first: range.first, last: range.last };
}
