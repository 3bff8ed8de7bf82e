// The units of the format strings that parse arguments and build values.
import { type Call, calleeOf, withoutCasts } from "../../../runtime/c";

export interface FormatUnit {
  readonly unit: string;
  /** The position in the call of its first argument. */
  readonly argument: number;
  readonly count: number;
  /** It follows a `|`. */
  readonly optional: boolean;
}

/** Where the format is, and the first argument that it describes. */
export const PARSERS: ReadonlyMap<string, readonly [format: number, first: number]> = new Map([
  ["PyArg_Parse", [1, 2]],
  ["PyArg_ParseTuple", [1, 2]],
  ["PyArg_ParseTupleAndKeywords", [2, 4]],
  ["HPyArg_Parse", [4, 5]],
  ["HPyArg_ParseKeywords", [5, 7]],
  ["HPyArg_ParseKeywordsDict", [5, 7]],
]);

export const BUILDERS: ReadonlyMap<string, readonly [format: number, first: number]> = new Map([
  ["Py_BuildValue", [0, 1]],
  ["PyObject_CallFunction", [1, 2]],
  ["PyObject_CallMethod", [2, 3]],
  ["PyEval_CallFunction", [1, 2]],
  ["PyEval_CallMethod", [2, 3]],
  ["_PyObject_CallMethodId", [2, 3]],
  ["PySys_Audit", [1, 2]],
  ["HPy_BuildValue", [1, 2]],
]);

function unitsIn(call: Call, table: typeof PARSERS, parsing: boolean): readonly FormatUnit[] | undefined {
  const [position, first] = table.get(calleeOf(call)?.name ?? "") ?? [];
  const given = position === undefined ? undefined : call.arguments[position];
  const format = given && withoutCasts(given);
  if (format?.kind !== "string" || first === undefined) return undefined;
  const units: FormatUnit[] = [];
  let argument = first;
  let optional = false;
  for (const [unit] of (parsing ? format.text.replace(/[:;].*/s, "") : format.text).matchAll(
    /e[st]#?|[^\s,:()[\]{}$][#*!&]?/g,
  )) {
    optional ||= unit === "|";
    if (unit === "|") continue;
    const count = 1 + (/[#!&]$/.test(unit) ? 1 : 0) + (/^e[st]/.test(unit) ? 1 : 0);
    units.push({ unit, argument, count, optional });
    argument += count;
  }
  return units;
}

/** Undefined unless the call parses arguments by a literal format. */
export function parseUnitsOf(call: Call): readonly FormatUnit[] | undefined {
  return unitsIn(call, PARSERS, true);
}

export function buildUnitsOf(call: Call): readonly FormatUnit[] | undefined {
  return unitsIn(call, BUILDERS, false);
}
