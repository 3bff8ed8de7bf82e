// What to pass to a C function, as Python source, worked out from how it reads its arguments.
import { apiConstant, type PythonVersion } from "../../runtime/api";
import {
  type Call,
  calleeOf,
  constantNumber,
  descendants,
  type FunctionDefinition,
  withoutCasts,
} from "../../runtime/c";
import type { Method, Model } from "../model";

/** Stands for an argument of which nothing is known. The scenario tries each of its samples there. */
export const ANYTHING = "value";

export type ArgumentList = readonly string[];

/** Where each parser takes its format. */
const FORMAT_POSITIONS: ReadonlyMap<string, number> = new Map([
  ["PyArg_ParseTuple", 1],
  ["PyArg_ParseTupleAndKeywords", 2],
  ["HPyArg_Parse", 4],
  ["HPyArg_ParseKeywords", 5],
  ["HPyArg_ParseKeywordsDict", 5],
]);

const UNIT = /e[st]#?|[a-zA-Z][#*!&]?|[()|$]/g;
const VALUES: readonly (readonly [unit: RegExp, source: string])[] = [
  [/^[bBhHiIlkLKn]$/, "2"],
  [/^[fdD]$/, "1.5"],
  [/^(?:[szuZU]|e[st])/, '"text"'],
  [/^(?:y|S)/, 'b"bytes"'],
  [/^(?:w|Y)/, 'bytearray(b"bytes")'],
  [/^c$/, 'b"c"'],
  [/^C$/, '"c"'],
  [/^p$/, "True"],
];
const UNKNOWN_COUNTS = [0, 1, 2];
const MAX_COUNT = 8;

/** The shortest list that a format allows, and the longest that needs no keyword. */
export function argumentsOfFormat(format: string): ArgumentList[] {
  const open: string[][] = [];
  let items: string[] = [];
  let required: string[] | undefined;
  for (const [unit] of format.replace(/[:;].*/s, "").matchAll(UNIT)) {
    if (unit === "$") break;
    if (unit === "|") required = [...items];
    else if (unit === "(") {
      open.push(items);
      items = [];
    } else if (unit === ")") items = [...(open.pop() ?? []), `(${items.map((item) => `${item},`).join(" ")})`];
    else items.push(VALUES.find(([pattern]) => pattern.test(unit))?.[1] ?? ANYTHING);
  }
  return required && required.length < items.length ? [required, items] : [items];
}

function unknowns(counts: readonly number[]): ArgumentList[] {
  return [...new Set(counts)]
    .filter((count) => count >= 0 && count <= MAX_COUNT)
    .map((count) => Array<string>(count).fill(ANYTHING));
}

function argumentsOfParser(call: Call): ArgumentList[] | undefined {
  const name = calleeOf(call)?.name.replace(/^_(.*)_SizeT$/, "$1") ?? "";
  if (name === "PyArg_UnpackTuple")
    return unknowns(call.arguments.slice(2, 4).map((bound) => constantNumber(bound) ?? 1));
  const given = call.arguments[FORMAT_POSITIONS.get(name) ?? -1];
  const format = given && withoutCasts(given);
  return format?.kind === "string" ? argumentsOfFormat(format.text) : undefined;
}

/** The numbers of arguments that a function tells apart, as in `nargs != 2`. */
function countsTested(definition: FunctionDefinition): number[] {
  return descendants(definition.body).flatMap((node) => {
    if (node.kind !== "binary" || !/^[=!<>]=?$/.test(node.operator)) return [];
    const left = withoutCasts(node.left);
    const isCount =
      left.kind === "name" &&
      left.type.kind === "integer" &&
      definition.parameters.some((each) => each === left.symbol);
    const count = isCount ? constantNumber(node.right) : undefined;
    if (count === undefined) return [];
    return node.operator === ">" || count === 0 ? [count, count + 1] : [count];
  });
}

/** For a function that takes any number of arguments. The parser may be in a helper. */
export function argumentsOf(model: Model, definition: FunctionDefinition | undefined): ArgumentList[] {
  const reached = definition ? [definition, ...model.calls.reachableFrom(definition)] : [];
  for (const caller of reached) {
    const parsed = model.calls.callsIn(caller).flatMap(({ call }) => argumentsOfParser(call) ?? []);
    if (parsed.length > 0) return parsed;
  }
  const tested = definition ? countsTested(definition) : [];
  return unknowns(tested.length > 0 ? tested : UNKNOWN_COUNTS);
}

export function argumentsOfMethod(model: Model, method: Method, python: PythonVersion): ArgumentList[] {
  const convention = method.convention?.value ?? 0;
  const is = (name: "NOARGS" | "O"): boolean =>
    method.api === "hpy"
      ? convention === apiConstant(python, `HPyFunc_${name}`)
      : (convention & (apiConstant(python, `METH_${name}`) ?? 0)) !== 0;
  if (is("NOARGS")) return [[]];
  return is("O") ? [[ANYTHING]] : argumentsOf(model, method.definition);
}
