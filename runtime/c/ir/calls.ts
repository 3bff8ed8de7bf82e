import { constantNumber } from "../constant";
import type { CType, FunctionType } from "../ctype";
import type { Call, Expression, Node } from "../tree";
import { calledType, decay, promoteArgument, unqualified } from "../types";
import { calleeOf } from "../walk";
import { type Builder, constant } from "./builder";
import { lowerValue, NOTHING } from "./expressions";
import type { Operand } from "./instructions";
import { isAggregate } from "./values";

/** Hints to the optimiser, whose value is their first argument. */
const HINTS: ReadonlySet<string> = new Set([
  "__builtin_expect",
  "__builtin_expect_with_probability",
  "__builtin_assume_aligned",
]);

/** Built-ins that do not evaluate their arguments, with the answers of gcc when it does not optimise. */
const QUERIES = new Map<string, (first: Expression, second: Expression | undefined) => number>([
  ["__builtin_constant_p", (first) => Number(first.kind === "string" || constantNumber(first) !== undefined)],
  ["__builtin_object_size", (_, mode) => (mode && (constantNumber(mode) ?? 0) >= 2 ? 0 : -1)],
]);

export function passedThrough(call: Call): Expression | undefined {
  return HINTS.has(calleeOf(call)?.name ?? "") ? call.arguments[0] : undefined;
}

export function lowerCall(builder: Builder, node: Call): Operand {
  const symbol = calleeOf(node);
  const [first, second] = node.arguments;
  if (first && passedThrough(node)) return builder.convert(lowerValue(builder, first), node.type, node);
  const query = symbol && QUERIES.get(symbol.name);
  if (first && query) return constant(node.type, query(first, second));

  const type = calledType(decay(node.callee.type));
  const callee = lowerValue(builder, node.callee);
  // Only a mark: evaluating it would read a parameter that may not have been passed.
  const given = symbol?.name === "__builtin_va_start" ? node.arguments.slice(0, 1) : node.arguments;
  const types = given.map((argument, index) => parameterType(type, index, argument.type));
  // The order is unspecified; gcc goes from last to first, and programs are tested against it.
  const values: Operand[] = [];
  for (const [index, argument] of [...given.entries()].reverse()) {
    values.unshift(builder.convert(lowerValue(builder, argument), types[index] as CType, argument));
  }
  const result = emitCall(builder, callee, type, values, types, node.type, node);
  if (symbol?.noReturn) builder.finish({ kind: "unreachable", node });
  return result;
}

function parameterType(type: FunctionType | undefined, index: number, given: CType): CType {
  const declared = type?.prototyped ? type.parameters[index]?.type : undefined;
  return declared && declared.kind !== "unknown" ? unqualified(declared) : promoteArgument(given);
}

export function emitCall(
  builder: Builder,
  callee: Operand,
  type: FunctionType | undefined,
  values: readonly Operand[],
  argumentTypes: readonly CType[],
  resultType: CType,
  node: Node,
): Operand {
  const resultAddress = isAggregate(resultType)
    ? builder.slotPlace(builder.slot(resultType, node), node).address
    : undefined;
  const target = resultAddress || resultType.kind === "void" ? undefined : builder.register(unqualified(resultType));
  builder.emit({
    kind: "call",
    callee,
    type,
    arguments: values,
    argumentTypes,
    resultType,
    target,
    resultAddress,
    node,
  });
  return target ?? resultAddress ?? NOTHING;
}
