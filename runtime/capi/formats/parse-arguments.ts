// Matches a call's arguments to a format of `PyArg_ParseTuple`, by position and by keyword.

import { type Task, Unsupported } from "../../machine";
import {
  type FormatArguments,
  isSequence,
  isTask,
  length,
  type PyAny,
  PyByteArray,
  PyBytes,
  PyError,
  PyStr,
  PyTuple,
  sequenceItem,
  settle,
} from "../../objects";
import { plural } from "../../report";
import type { Caller } from "../shim";
import { mustBe, PARSE_UNITS, type Parse, Refusal } from "./parse-units";
import { nearestName } from "./suggestions";

/** A unit, or the items of a parenthesis. */
type Item = string | readonly Item[];

interface Format {
  readonly items: readonly Item[];
  /** Where `|` is. */
  readonly required: number | undefined;
  /** Where `$` is. */
  readonly positional: number | undefined;
  /** What follows `:`. */
  readonly name: string | undefined;
  /** What follows `;`. */
  readonly message: string | undefined;
}

export type KeywordArguments = readonly (readonly [name: PyAny, value: PyAny])[];

const formatCache = (): Map<string, Format> => new Map();

function readFormat({ state, py }: Caller, text: string, values: FormatArguments): Format {
  const known = state.part(formatCache).get(text);
  if (known) return known;
  const [, units = "", mark, rest] = /^([^:;]*)([:;])?(.*)$/s.exec(text) ?? [];
  const open: Item[][] = [[]];
  const marks = new Map<string, number>();
  for (const token of units.match(/e[st]#?|.[#*!&]?/gs) ?? []) {
    const items = open.at(-1) ?? [];
    if (token === "(") open.push([]);
    else if (token === ")" && open.length > 1) open.at(-2)?.push(open.pop() ?? []);
    else if ((token === "|" || token === "$") && open.length === 1) marks.set(token, items.length);
    else items.push(token);
  }
  if (open.length > 1) {
    values.mismatch(`the format \`${text}\` lacks a \`)\``);
    throw py.error("SystemError", "missing ')' in getargs format");
  }
  const format = {
    items: open[0] ?? [],
    required: marks.get("|"),
    positional: marks.get("$"),
    name: mark === ":" ? rest : undefined,
    message: mark === ";" ? rest : undefined,
  };
  state.part(formatCache).set(text, format);
  return format;
}

function* convert(parse: Parse, item: Item, argument: PyAny): Task<void> {
  if (typeof item !== "string") return yield* convertSequence(parse, item, argument);
  const unit = PARSE_UNITS[item];
  if (!unit) {
    if (/^[uZ]/.test(item) && argument.py.minor < 12)
      throw new Unsupported(`the format unit \`${item}\` is not modelled`);
    parse.values.mismatch(`\`${item}\` is not a format unit`);
    throw new Refusal("(impossible<bad format char>)");
  }
  const work = unit.convert(parse, argument, item);
  if (isTask(work)) yield* work;
}

function* convertSequence(parse: Parse, items: readonly Item[], argument: PyAny): Task<void> {
  const { py } = argument;
  const isModern = py.minor >= 14;
  const isText =
    argument instanceof PyBytes || (isModern && (argument instanceof PyStr || argument instanceof PyByteArray));
  if (!isSequence(argument) || isText)
    throw mustBe(`${items.length}-item ${isModern ? "tuple" : "sequence"}`, argument);
  const count = yield* length(argument);
  const noun = isModern && argument instanceof PyTuple ? "tuple" : "sequence";
  if (count !== items.length) throw new Refusal(`must be ${noun} of length ${items.length}, not ${count}`);
  for (const [position, item] of items.entries()) {
    try {
      yield* convert(parse, item, yield* sequenceItem(argument, position));
    } catch (error) {
      if (error instanceof Refusal) error.items.unshift(position);
      throw error;
    }
  }
}

function skip(values: FormatArguments, item: Item): void {
  if (typeof item !== "string") for (const inner of item) skip(values, inner);
  else for (let left = PARSE_UNITS[item]?.arity ?? 1; left > 0; left--) values.take(item);
}

/** `position` counts from 1; the one argument of `PyArg_Parse` has none. */
function* convertAt(parse: Parse, format: Format, item: Item, argument: PyAny, position?: number): Task<void> {
  try {
    yield* convert(parse, item, argument);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const [first, ...inner] = position === undefined ? error.items : [position - 1, ...error.items];
    const place = `argument${first === undefined ? "" : ` ${first + 1}`}${inner.map((index) => `, item ${index}`).join("")}`;
    const message =
      format.message ?? `${format.name === undefined ? "" : `${format.name}() `}${place} ${error.problem}`;
    throw argument.py.error(error.problem.startsWith("(") ? "SystemError" : "TypeError", message);
  }
}

function* parsing(
  caller: Caller,
  text: string,
  values: FormatArguments,
  body: (parse: Parse, format: Format) => Task<void>,
): Task<boolean> {
  const parse: Parse = { caller, values, cleanups: [] };
  try {
    yield* body(parse, readFormat(caller, text, values));
    return true;
  } catch (error) {
    if (error instanceof PyError) for (const cleanup of parse.cleanups) yield* settle(cleanup());
    throw error;
  }
}

function title({ name }: Format, otherwise: string = "function"): string {
  return name === undefined ? otherwise : `${name}()`;
}

export function parsePositional(
  caller: Caller,
  args: readonly PyAny[],
  text: string,
  values: FormatArguments,
): Task<boolean> {
  return parsing(caller, text, values, function* (parse, format) {
    const most = format.items.length;
    const least = format.required ?? most;
    if (args.length < least || args.length > most) {
      const bound = least === most ? "exactly" : args.length < least ? "at least" : "at most";
      const wanted = plural(args.length < least ? least : most, "argument");
      throw caller.py.error(
        "TypeError",
        format.message ?? `${title(format)} takes ${bound} ${wanted} (${args.length} given)`,
      );
    }
    for (const [index, argument] of args.entries()) {
      const item = index === format.positional ? "$" : (format.items[index] as Item);
      yield* convertAt(parse, format, item, argument, index + 1);
    }
  });
}

/** `PyArg_Parse`: one object, and a format of one item. */
export function parseOne(
  caller: Caller,
  argument: PyAny | undefined,
  text: string,
  values: FormatArguments,
): Task<boolean> {
  const { py } = caller;
  return parsing(caller, text, values, function* (parse, format) {
    const [item, extra] = format.items;
    if (extra || format.required === 0) throw py.error("SystemError", "old style getargs format uses new features");
    if (item && argument) return yield* convertAt(parse, format, item, argument);
    if (item || argument)
      throw py.error("TypeError", `${title(format)} takes ${item ? "at least one argument" : "no arguments"}`);
  });
}

export interface KeywordCall {
  readonly args: readonly PyAny[];
  readonly kwargs: KeywordArguments;
  /** The keyword list; a positional-only parameter has an empty name. */
  readonly names: readonly string[];
}

export function parseWithKeywords(
  caller: Caller,
  call: KeywordCall,
  text: string,
  values: FormatArguments,
): Task<boolean> {
  return parsing(caller, text, values, (parse, format) => matchKeywords(parse, format, call));
}

function keywordValue({ kwargs }: KeywordCall, name: string): PyAny | undefined {
  return name === "" ? undefined : kwargs.find(([key]) => key instanceof PyStr && key.text === name)?.[1];
}

function* matchKeywords(parse: Parse, format: Format, call: KeywordCall): Task<void> {
  const { py } = parse.caller;
  const { args, kwargs, names } = call;
  const refuse = (problem: string): PyError => py.error("TypeError", `${title(format)} ${problem}`);
  const takes = (bound: string, count: number): PyError =>
    refuse(`takes ${bound} ${plural(count, "positional argument")} (${args.length} given)`);
  const malformed = (message: string): PyError => {
    parse.values.mismatch(
      `the format has ${plural(format.items.length, "unit")} and the keyword list ${plural(names.length, "name")}`,
    );
    return py.error("SystemError", message);
  };
  const unnamed = names.lastIndexOf("") + 1;
  const required = format.required ?? Number.POSITIVE_INFINITY;
  if (names.slice(0, unnamed).some((name) => name !== ""))
    throw py.error("SystemError", "Empty keyword parameter name");
  if (args.length + kwargs.length > names.length) {
    const most = plural(names.length, args.length === 0 ? "keyword argument" : "argument");
    throw refuse(`takes at most ${most} (${args.length + kwargs.length} given)`);
  }

  let unused = kwargs.length;
  for (const [index, name] of names.entries()) {
    if (index === format.positional && index < args.length) {
      throw index === 0
        ? refuse("takes no positional arguments")
        : takes(required <= index ? "at most" : "exactly", index);
    }
    const item = format.items[index];
    if (!item) throw malformed(`More keyword list entries (${names.length}) than format specifiers (${index})`);
    const argument = args[index] ?? keywordValue(call, name);
    if (argument) {
      if (index >= args.length) unused--;
      yield* convertAt(parse, format, item, argument, index + 1);
    } else if (index < required) {
      if (index >= unnamed) throw refuse(`missing required argument '${name}' (pos ${index + 1})`);
      const least = Math.min(unnamed, required);
      throw takes(least < (format.positional ?? names.length) ? "at least" : "exactly", least);
    } else if (unused === 0) {
      return;
    } else {
      skip(parse.values, item);
    }
  }
  if (format.items.length > names.length && ![format.required, format.positional].includes(names.length)) {
    const remaining = format.items.slice(names.length).join("") + (format.name === undefined ? "" : `:${format.name}`);
    throw malformed(`more argument specifiers than keyword list entries (remaining format:'${remaining}')`);
  }
  if (unused > 0) throw strayKeyword(parse, format, call);
}

function strayKeyword({ caller: { py } }: Parse, format: Format, call: KeywordCall): PyError {
  const { args, kwargs, names } = call;
  const twice = names.findIndex((name, index) => index < args.length && keywordValue(call, name));
  if (twice >= 0) {
    return py.error(
      "TypeError",
      `argument for ${title(format)} given by name ('${names[twice]}') and position (${twice + 1})`,
    );
  }
  const stray = kwargs.find(([key]) => !(key instanceof PyStr) || key.text === "" || !names.includes(key.text))?.[0];
  if (!(stray instanceof PyStr)) return py.error("TypeError", "keywords must be strings");
  const callee = title(format, "this function");
  if (py.minor < 13) return py.error("TypeError", `'${stray.text}' is an invalid keyword argument for ${callee}`);
  const nearest = nearestName(
    stray.text,
    names.filter((name) => name !== ""),
  );
  const hint = nearest === undefined ? "" : `. Did you mean '${nearest}'?`;
  return py.error("TypeError", `${callee} got an unexpected keyword argument '${stray.text}'${hint}`);
}
