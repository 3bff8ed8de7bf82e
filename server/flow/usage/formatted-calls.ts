// Calls whose format is known where it is written.
import { type Format, type FormatCall, formatCall, type PythonVersion, readFormat } from "../../../runtime/api";
import {
  type Call,
  calleeOf,
  type Expression,
  type FunctionDefinition,
  isNullConstant,
  type StringLiteral,
  type Variable,
  withoutCasts,
} from "../../../runtime/c";
import type { Program } from "../../model";
import { variableOf } from "../bindings";

export interface FormattedCall {
  readonly call: Call;
  readonly fn: FunctionDefinition;
  readonly name: string;
  readonly shape: FormatCall;
  /** The format argument. */
  readonly at: Expression;
  /** Undefined for a null format, which some calls take for an empty one. */
  readonly literal: StringLiteral | undefined;
  readonly format: Format;
}

/** Whether a variable holds what it was initialised with: it is constant, or a local that its function never changes. */
export function keepsInitialValue(program: Program, fn: FunctionDefinition, variable: Variable): boolean {
  const { type, linkage } = variable;
  if (linkage !== "none" && type.kind !== "array") return type.isConst === true;
  const names = (node: Expression): boolean => variableOf(node.kind === "subscript" ? node.array : node) === variable;
  return (
    !program.nodesOfKind(fn, "assignment").some(({ target }) => names(target)) &&
    !program.nodesOfKind(fn, "address").some(({ operand }) => type.kind !== "array" && names(operand))
  );
}

function literalOf(program: Program, fn: FunctionDefinition, argument: Expression): StringLiteral | undefined {
  const variable = variableOf(argument);
  const isBuffer = variable?.type.kind === "array" && !variable.type.element.isConst;
  if (variable && (isBuffer || !keepsInitialValue(program, fn, variable))) return undefined;
  const written = variable ? variable.initializer : argument;
  const value = written && written.kind !== "list" ? withoutCasts(written) : undefined;
  return value?.kind === "string" ? value : undefined;
}

export function formattedCall(
  program: Program,
  fn: FunctionDefinition,
  call: Call,
  python: PythonVersion,
): FormattedCall | undefined {
  const symbol = calleeOf(call);
  const shape = symbol?.origin === "builtin" ? formatCall(symbol.name) : undefined;
  const at = shape && call.arguments[shape.format];
  if (!symbol || !shape || !at) return undefined;
  const literal = literalOf(program, fn, at);
  if (!literal && !(shape.grammar === "build" && isNullConstant(withoutCasts(at)))) return undefined;
  const text = literal?.text.replace(/\0.*/s, "") ?? "";
  return { call, fn, name: symbol.name, shape, at, literal, format: readFormat(shape, text, python) };
}
