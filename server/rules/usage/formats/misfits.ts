// The arguments of one call that are not what their units take, and the edit that reconciles them.
import type { FormatUnit, PythonVersion } from "../../../../runtime/api";
import { type Expression, pointerTo, sizeOf, textOf, typeText } from "../../../../runtime/c";
import type { Severity } from "../../../../runtime/report";
import type { FormattedCall } from "../../../flow/usage";
import { type Editor, refuse } from "../../../rewrite";
import { castValue, type Respelling, respell, retypeLocal } from "../../../rewrite/usage";
import { code } from "../../wording";
import { isOutput, type Misfit, misfitOf, writtenType } from "./fit";
import { matchingUnit } from "./matching-unit";

export interface WrongArgument {
  readonly unit: FormatUnit;
  readonly wanted: FormatUnit["arguments"][number];
  readonly argument: Expression;
  readonly misfit: Misfit;
}

export function wrongArguments({ call, format }: FormattedCall): readonly WrongArgument[] {
  return format.units.flatMap((unit) =>
    unit.arguments.flatMap((wanted) => {
      const argument = call.arguments[wanted.index];
      const misfit = argument && misfitOf(wanted, argument);
      return argument && misfit ? [{ unit, wanted, argument, misfit }] : [];
    }),
  );
}

export function severityOf({ shape }: FormattedCall, { misfit }: WrongArgument): Severity {
  if (misfit !== "width") return shape.grammar === "text" ? "warning" : "error";
  // All that goes wrong in text is a large or negative number in a message.
  return shape.grammar === "text" ? "info" : "warning";
}

export function describe({ unit, wanted, argument, misfit }: WrongArgument): string {
  const [piece, given] = [code(unit.text), code(textOf(argument))];
  if (wanted.role === "converter") return `${piece} takes a function first, but ${given} is none`;
  const type = isOutput(wanted) ? writtenType(argument) : undefined;
  const actual = code(typeText(type ?? argument.type));
  if (!isOutput(wanted)) {
    const loss = sizeOf(argument.type) === 8 ? "a large value is cut short" : "its upper half is whatever was there";
    const effect = misfit === "width" ? `, so ${loss}` : "";
    return `${piece} reads ${code(wanted.type)}, but ${given} is ${actual}${effect}`;
  }
  if (!type) return `${piece} writes ${code(wanted.type)} through a pointer, but ${given} is ${actual}`;
  const effects = {
    kind: "",
    overrun: ", so the memory after it is overwritten",
    width: ", so only part of it is set",
  };
  return `${piece} writes ${code(wanted.type)}, but ${given} points to ${actual}${effects[misfit]}`;
}

function lacksAmpersand(wanted: WrongArgument["wanted"], argument: Expression): boolean {
  const isPlace = /^(?:name|member|subscript)$/.test(argument.kind) && argument.type.kind !== "array";
  const address: Expression = { ...argument, kind: "address", operand: argument, type: pointerTo(argument.type) };
  return isPlace && (isOutput(wanted) || wanted.role === "type") && !misfitOf(wanted, address);
}

/** Changes each unit to fit its argument, or else the argument to fit its unit. */
export function reconcile(
  editor: Editor,
  formatted: FormattedCall,
  wrong: readonly WrongArgument[],
  python: PythonVersion,
): void {
  const { fn, literal } = formatted;
  const home = editor.program.unitOf(fn);
  const changes: Respelling[] = [];
  for (const { unit, wanted, argument, misfit } of wrong) {
    const to = unit.arguments.length === 1 ? matchingUnit(formatted, unit, argument, python) : undefined;
    if (lacksAmpersand(wanted, argument)) editor.replace(home, argument, `&${textOf(argument)}`);
    else if (to) changes.push({ offset: unit.offset, from: unit.text, to });
    else if (misfit === "kind") refuse(`no unit of this kind takes ${code(textOf(argument))}`);
    else if (isOutput(wanted)) retypeLocal(editor, fn, argument, wanted.type);
    else castValue(editor, home, argument, wanted.type);
  }
  if (literal && changes.length > 0) respell(editor, home, literal, changes);
}
