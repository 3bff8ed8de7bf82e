// Whether a C argument is what a format unit takes.
import type { FormatArgument } from "../../../../runtime/api";
import {
  type CType,
  constantValue,
  decay,
  type Expression,
  isNamed,
  isNullConstant,
  pointee,
  promoteArgument,
  withoutCasts,
} from "../../../../runtime/c";
import { isField, isHandle } from "../../../flow";

/**
 * `kind`: a number where a pointer belongs, and the like. `overrun`: more bytes are written than there are.
 * `width`: an integer of another size, which is right for some values.
 */
export type Misfit = "kind" | "overrun" | "width";

const NUMBERS: readonly (readonly [RegExp, kind: "integer" | "float", size: number])[] = [
  [/^(?:unsigned )?char$/, "integer", 1],
  [/^(?:unsigned )?short$/, "integer", 2],
  [/^(?:unsigned )?int$/, "integer", 4],
  [/long$|_t$/, "integer", 8],
  [/^float$/, "float", 4],
  [/^double$/, "float", 8],
];

function isVague(type: CType): boolean {
  return type.kind === "unknown" || type.kind === "void";
}

function numberMisfit(wanted: string, actual: CType, written: boolean): Misfit | undefined {
  const [, kind, size = 0] = NUMBERS.find(([names]) => names.test(wanted)) ?? [];
  if (actual.kind !== kind) return "kind";
  if (actual.size === size) return undefined;
  return written && actual.size < size ? "overrun" : kind === "float" ? "kind" : "width";
}

function pointerFits(wanted: string, actual: CType): boolean {
  const target = pointee(actual);
  if (wanted === "void *") return actual.kind === "pointer" || (actual.kind === "integer" && actual.size === 8);
  if (!target || isVague(target)) return target !== undefined;
  if (wanted.endsWith("char *")) return target.kind === "integer" ? target.size === 1 : target.kind === "array";
  if (wanted.endsWith("wchar_t *")) return target.kind === "integer" && target.size === 4;
  return target.kind === "record" && !isHandle(target);
}

function typeMisfit(wanted: string, actual: CType, written: boolean): Misfit | undefined {
  // A field where an object belongs is `field-misuse`.
  if (isVague(actual) || isField(actual)) return undefined;
  if (wanted.endsWith("*")) return pointerFits(wanted, actual) ? undefined : "kind";
  if (/^(?:HPy|Py_buffer|Py_complex)$/.test(wanted)) return isNamed(actual, wanted) ? undefined : "kind";
  return numberMisfit(wanted, actual, written);
}

/** What an output points to. A cast of an address does not change the size of what is there. */
export function writtenType(argument: Expression): CType | undefined {
  const inner = withoutCasts(argument);
  let type = pointee(decay(inner.kind === "address" ? inner.type : argument.type));
  while (type?.kind === "array") type = type.element;
  return type;
}

function outputMisfit(wanted: string, argument: Expression): Misfit | undefined {
  const type = writtenType(argument);
  if (!type) return "kind";
  const misfit = typeMisfit(wanted, type, true);
  // The address of a struct is that of its first member, and a union's is that of each.
  const record = type.kind === "record" && !type.record.builtin ? type.record : undefined;
  const starts = record?.members?.filter(({ offset }) => offset === 0) ?? [];
  return misfit && !starts.some((member) => !typeMisfit(wanted, member.type, true)) ? misfit : undefined;
}

/** A small constant is passed in the same bits whatever its type. */
function isSmallConstant(argument: Expression): boolean {
  const value = constantValue(argument);
  return value !== undefined && value >= 0n && value < 2n ** 31n;
}

export function isOutput({ role }: FormatArgument): boolean {
  return role.endsWith("-output");
}

export function misfitOf(wanted: FormatArgument, argument: Expression): Misfit | undefined {
  const actual = promoteArgument(decay(argument.type));
  const takesPointer = isOutput(wanted) || wanted.type.endsWith("*");
  if (actual.kind === "unknown" || (takesPointer && isNullConstant(withoutCasts(argument)))) return undefined;
  if (isOutput(wanted)) return outputMisfit(wanted.type, argument);
  if (wanted.role === "converter") {
    const target = pointee(actual);
    return target && (target.kind === "function" || isVague(target)) ? undefined : "kind";
  }
  const misfit = typeMisfit(wanted.type, actual, false);
  return misfit === "width" && isSmallConstant(argument) ? undefined : misfit;
}
