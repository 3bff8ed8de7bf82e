import type { CType } from "../ctype";
import { isScalar, pointerTo } from "../types";

/** The type itself if it is a scalar, or the scalar that a struct such as `HPy` wraps. */
export function scalarOf(type: CType): CType | undefined {
  if (type.kind !== "record") return isScalar(type) ? type : undefined;
  const { keyword, members, partial, size } = type.record;
  const only = members?.length === 1 && keyword === "struct" && !partial ? members[0] : undefined;
  const scalar = only && !only.bitField ? scalarOf(only.type) : undefined;
  return scalar && size === (scalar.kind === "integer" || scalar.kind === "float" ? scalar.size : 8)
    ? scalar
    : undefined;
}

/** Whether a value of the type is handled by the address of its bytes. */
export function isAggregate(type: CType): boolean {
  return type.kind === "array" || (type.kind === "record" && !scalarOf(type));
}

/** The type of the operand that stands for a value. */
export function operandType(type: CType): CType {
  return isAggregate(type) ? pointerTo(type) : type;
}
