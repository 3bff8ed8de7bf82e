// What to pass to a C function, as Python source, worked out from how it reads its arguments.
import { apiConstant, formatCall, type PythonVersion, readFormat } from "../../runtime/api";
import {
  type Call,
  calleeOf,
  constantNumber,
  type Expression,
  type FunctionDefinition,
  functionNamedBy,
  withoutCasts,
} from "../../runtime/c";
import type { CallSite, Method, Model } from "../model";
import { itemPlace, outputPlace, parameterPlace, type Use } from "./places";
import { isPlainName, tupleOf } from "./python-text";
import { ANYTHING, textOf, UNKNOWN, type ValueReader, type Values } from "./values";

export type ArgumentList = readonly string[];

export interface Arguments {
  /** The usual ones, the shortest first. They need no keyword. */
  readonly lists: readonly ArgumentList[];
  /** Other right ones: the values that the C tells apart, and keywords. */
  readonly variants: readonly ArgumentList[];
  readonly wrong: readonly ArgumentList[];
}

export interface Reader {
  readonly model: Model;
  readonly python: PythonVersion;
  readonly values: ValueReader;
}

const UNIT = /e[st]#?|[a-zA-Z][#*!&]?|[()|$]/g;
const INTEGER = /^[bBhHiIlkLKn]$/;
const TEXT = /^(?:[szuZ]|e[st])/;
const VALUES: readonly (readonly [unit: RegExp, source: string])[] = [
  [INTEGER, "2"],
  [/^[fdD]$/, "1.5"],
  [TEXT, '"text"'],
  [/^U$/, '"text"'],
  [/^(?:y|S)/, 'b"bytes"'],
  [/^(?:w|Y)/, 'bytearray(b"bytes")'],
  [/^c$/, 'b"c"'],
  [/^C$/, '"c"'],
  [/^p$/, "True"],
];
const UNKNOWN_COUNTS = [0, 1, 2];
const MAX_COUNT = 8;

const usualFor = (unit: string): string => VALUES.find(([pattern]) => pattern.test(unit))?.[1] ?? ANYTHING;

interface Parsed {
  readonly items: readonly string[];
  readonly required: number;
  readonly positional: number;
}

/** `given` supplies the value of the unit at an offset, in place of the usual one. */
function parse(format: string, given: (offset: number) => string | undefined): Parsed {
  const open: string[][] = [];
  let items: string[] = [];
  const marks = new Map<string, number>();
  for (const { 0: unit, index } of format.replace(/[:;].*/s, "").matchAll(UNIT)) {
    if (unit === "|" || unit === "$") marks.set(unit, items.length);
    else if (unit === "(") {
      open.push(items);
      items = [];
    } else if (unit === ")") items = [...(open.pop() ?? []), `(${items.map((item) => `${item},`).join(" ")})`];
    else items.push(given(index) ?? usualFor(unit));
  }
  const positional = marks.get("$") ?? items.length;
  return { items, positional, required: Math.min(marks.get("|") ?? positional, positional) };
}

/** The shortest list that a format allows, and the longest that needs no keyword. */
export function argumentsOfFormat(
  format: string,
  given: (offset: number) => string | undefined = () => undefined,
): ArgumentList[] {
  const { items, required, positional } = parse(format, given);
  return [...new Set([required, positional])].map((count) => items.slice(0, count));
}

/** Varies one argument at a time, in the longest list. `write` takes the source of each. */
function combine<Key>(
  all: ReadonlyMap<Key, Values>,
  write: (given: (key: Key) => string | undefined) => ArgumentList[],
): Arguments {
  const usual = (key: Key): string | undefined => all.get(key)?.right[0];
  const varied = (others: (values: Values) => readonly string[]): ArgumentList[] =>
    [...all].flatMap(([at, values]) =>
      others(values).flatMap((other) => write((key) => (key === at ? other : usual(key))).slice(-1)),
    );
  return { lists: write(usual), variants: varied(({ right }) => right.slice(1)), wrong: varied(({ wrong }) => wrong) };
}

/** For a function that takes each of these numbers of objects. */
export function ofObjects(values: readonly Values[], counts: readonly number[] = [values.length]): Arguments {
  const lengths = [...new Set(counts)].filter((count) => count >= 0 && count <= MAX_COUNT).sort((a, b) => a - b);
  return combine(new Map(values.entries()), (given) =>
    lengths.map((length) => Array.from({ length }, (_, at) => given(at) ?? ANYTHING)),
  );
}

function valuesOfUnit(
  { model, values }: Reader,
  fn: FunctionDefinition,
  unit: string,
  given: readonly (Expression | undefined)[],
): Values {
  const [first, second] = given;
  const also = (right: readonly string[]): Values => ({ right: [...new Set(right)], wrong: [] });
  if (INTEGER.test(unit)) return also(["2", ...values.numbers(outputPlace(fn, first))]);
  if (TEXT.test(unit))
    return also([...values.words(outputPlace(fn, first)), '"text"', ...(/^[zZ]/.test(unit) ? ["None"] : [])]);
  if (unit === "p") return also(["True", "False"]);
  if (unit === "O") return values.object(outputPlace(fn, first));
  if (unit === "O!") {
    const [instance, used] = [values.ofType(first), values.object(outputPlace(fn, second))];
    // How it is used says more of a container than its type does.
    const isAlike = instance !== undefined && /^[[({]/.test(instance) && used.right[0]?.[0] === instance[0];
    return isAlike || instance === undefined ? used : also([instance]);
  }
  const symbol = unit === "O&" && first ? functionNamedBy(first) : undefined;
  const converter = symbol && model.program.definitionOf(symbol, model.program.unitOf(fn));
  return converter ? values.object(parameterPlace(converter, 0)) : UNKNOWN;
}

function keywordsOf(list: Expression | undefined): string[] {
  const name = list && withoutCasts(list);
  const initializer = name?.kind === "name" && name.symbol.kind === "variable" ? name.symbol.initializer : undefined;
  const entries = initializer?.kind === "list" ? initializer.entries : [];
  return entries.map(({ value }) => (value.kind === "list" ? "" : (textOf(value) ?? "")));
}

function argumentsOfParser(reader: Reader, { call, caller }: CallSite): Arguments | undefined {
  const name = calleeOf(call)?.name ?? "";
  if (name === "PyArg_UnpackTuple") {
    const outputs = call.arguments.slice(4).map((pointer) => reader.values.object(outputPlace(caller, pointer)));
    return ofObjects(
      outputs,
      call.arguments.slice(2, 4).map((bound) => constantNumber(bound) ?? 1),
    );
  }
  const shape = formatCall(name);
  const format =
    shape?.grammar === "parse" && name !== "PyArg_Parse" ? textOf(call.arguments[shape.format]) : undefined;
  if (!shape || format === undefined) return undefined;
  const units = readFormat(shape, format, reader.python).units.map(({ text, offset, arguments: taken }) => {
    const given = taken.map(({ index }) => call.arguments[index]);
    return [offset, valuesOfUnit(reader, caller, text, given)] as const;
  });
  const all = new Map(units);
  const found = combine(all, (given) => argumentsOfFormat(format, given));
  const named = byKeyword(
    parse(format, (offset) => all.get(offset)?.right[0]),
    call,
    shape.keywords,
  );
  return { ...found, variants: [...found.variants, ...named] };
}

/** Tuples for a parser that is given one of the arguments, and not all of them. */
export function tuplesFor(reader: Reader, { call, fn }: Use): string[] {
  const lists = argumentsOfParser(reader, { call, caller: fn })?.lists ?? [];
  return lists.toReversed().map((list) => tupleOf(list.map((each) => (each === ANYTHING ? "Thing()" : each))));
}

/** The optional arguments by their names. */
function byKeyword({ items, required }: Parsed, call: Call, position: number | undefined): ArgumentList[] {
  const names = keywordsOf(call.arguments[position ?? -1]).slice(required, items.length);
  if (
    names.length === 0 ||
    required + names.length < items.length ||
    !names.every(isPlainName) ||
    new Set(names).size < names.length
  )
    return [];
  return [items.map((item, at) => (at < required ? item : `${names[at - required]}=${item}`))];
}

/** The numbers of arguments that a function tells apart, as in `nargs != 2`. */
function countsTested(model: Model, definition: FunctionDefinition): number[] {
  const isParameter = (expression: Expression | undefined): boolean =>
    expression?.kind === "name" && definition.parameters.some((each) => each === expression.symbol);
  return model.program.nodesOf(definition).flatMap((node) => {
    if (node.kind !== "binary" || !/^[=!<>]=?$/.test(node.operator)) return [];
    const left = withoutCasts(node.left);
    const isCount =
      left.kind === "call"
        ? /^PyTuple_(GET_SIZE|Size)$/.test(calleeOf(left)?.name ?? "") &&
          isParameter(left.arguments.map(withoutCasts)[0])
        : left.type.kind === "integer" && isParameter(left);
    const count = isCount ? constantNumber(node.right) : undefined;
    if (count === undefined) return [];
    return node.operator === ">" || count === 0 ? [count, count + 1] : [count];
  });
}

/** For a function that takes any number of arguments. The parser may be in a helper, and there may be several. */
export function argumentsOf(reader: Reader, definition: FunctionDefinition | undefined): Arguments {
  const { model, values } = reader;
  if (!definition) return ofObjects([], UNKNOWN_COUNTS);
  for (const caller of model.calls.reachableFrom(definition)) {
    const parsed = model.calls.callsIn(caller).flatMap((site) => argumentsOfParser(reader, site) ?? []);
    const all = (part: keyof Arguments): ArgumentList[] => parsed.flatMap((each) => each[part]);
    if (parsed.length > 0) return { lists: all("lists"), variants: all("variants"), wrong: all("wrong") };
  }
  const tested = countsTested(model, definition);
  const counts = tested.length > 0 ? tested : UNKNOWN_COUNTS;
  const length = Math.min(Math.max(...counts), MAX_COUNT);
  return ofObjects(
    Array.from({ length }, (_, at) => values.object(itemPlace(definition, at))),
    counts,
  );
}

/** For a function that is given objects after `self`. */
export function argumentsAfterSelf(
  { values }: Reader,
  definition: FunctionDefinition | undefined,
  api: Method["api"],
  count: number,
): Values[] {
  const first = api === "hpy" ? 2 : 1;
  return Array.from({ length: count }, (_, at) =>
    definition ? values.object(parameterPlace(definition, first + at)) : UNKNOWN,
  );
}

export function argumentsOfMethod(reader: Reader, { api, convention, definition }: Method): Arguments {
  const flags = convention?.value ?? 0;
  const is = (name: "NOARGS" | "O"): boolean =>
    api === "hpy"
      ? flags === apiConstant(reader.python, `HPyFunc_${name}`)
      : (flags & (apiConstant(reader.python, `METH_${name}`) ?? 0)) !== 0;
  if (is("NOARGS")) return ofObjects([]);
  return is("O") ? ofObjects(argumentsAfterSelf(reader, definition, api, 1)) : argumentsOf(reader, definition);
}
