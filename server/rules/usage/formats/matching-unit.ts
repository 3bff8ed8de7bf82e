// The unit that does fit the arguments given.
import { type FormatUnit, type PythonVersion, readFormat } from "../../../../runtime/api";
import { type CType, decay, type Expression, isNamed, promoteArgument } from "../../../../runtime/c";
import type { FormattedCall } from "../../../flow/usage";
import { misfitOf, writtenType } from "./fit";

/** For each integer type: its parse unit, its build unit and its directive. */
const INTEGERS: Readonly<Record<string, readonly [parse: string, build: string, text: string]>> = {
  char: ["b", "i", "d"],
  "unsigned char": ["b", "i", "d"],
  short: ["h", "i", "d"],
  "unsigned short": ["H", "i", "d"],
  int: ["i", "i", "d"],
  "unsigned int": ["I", "I", "u"],
  long: ["l", "l", "ld"],
  "unsigned long": ["k", "k", "lu"],
  "long long": ["L", "L", "lld"],
  "unsigned long long": ["K", "K", "llu"],
  Py_ssize_t: ["n", "n", "zd"],
  size_t: ["k", "k", "zu"],
};

function spellings(type: CType): readonly [parse: string, build: string, text: string] | undefined {
  if (type.kind === "float") return [type.size === 4 ? "f" : "d", "d", ""];
  if (type.kind === "pointer" && type.target.kind === "integer") return ["s", "s", "s"];
  if (type.kind !== "integer") return ["O", "O", "S"];
  if (["Py_ssize_t", "HPy_ssize_t", "ssize_t"].some((name) => isNamed(type, name))) return INTEGERS.Py_ssize_t;
  return INTEGERS[isNamed(type, "size_t") ? "size_t" : `${type.signed ? "" : "unsigned "}${type.rank}`];
}

/** These mean more than "a number of this size", so the variable is what must change. */
const KEEPS_UNIT = /^[pcC]$|[#*!&]$|^%.*[cpxXo]$/;

export function matchingUnit(
  { shape }: FormattedCall,
  unit: Pick<FormatUnit, "text">,
  argument: Expression,
  python: PythonVersion,
): string | undefined {
  const type = shape.grammar === "parse" ? writtenType(argument) : promoteArgument(decay(argument.type));
  // A buffer or a string that is given where its address belongs is no number.
  const isText = shape.grammar === "parse" && /^[szyO]/.test(unit.text) && type?.kind === "integer" && type.size === 1;
  const found = type && !isText && !KEEPS_UNIT.test(unit.text) ? spellings(type) : undefined;
  if (!found) return undefined;
  const flags = /^%[^a-zA-Z]*/.exec(unit.text)?.[0];
  const text = flags ? flags + found[2] : found[shape.grammar === "parse" ? 0 : 1];
  const [wanted, another] = readFormat(shape, text, python).units[0]?.arguments ?? [];
  return wanted && !another && !misfitOf(wanted, argument) ? text : undefined;
}
