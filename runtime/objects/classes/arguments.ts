// Argument checks for built-in functions, with the messages of CPython's own.
import { plural } from "../../report";
import type { PyAny, PyError } from "../object";
import type { Python } from "../python";
import type { Arguments, Keywords } from "./slots";

type Optional = readonly (PyAny | undefined)[];

/** Arguments of which the first `N` are certain. */
export type Parameters<N extends number> = N extends 1
  ? readonly [PyAny, ...Optional]
  : N extends 2
    ? readonly [PyAny, PyAny, ...Optional]
    : N extends 3
      ? readonly [PyAny, PyAny, PyAny, ...Optional]
      : Optional;

export function rejectKeywords(py: Python, name: string, kwargs: Keywords | undefined): void {
  if (kwargs?.size) throw py.error("TypeError", `${name}() takes no keyword arguments`);
}

export function unknownKeyword(py: Python, name: string, keyword: string): PyError {
  if (py.minor >= 13) return py.error("TypeError", `${name}() got an unexpected keyword argument '${keyword}'`);
  return py.error("TypeError", `'${keyword}' is an invalid keyword argument for ${name}()`);
}

export function checkPositional<N extends number>(
  py: Python,
  name: string,
  args: Arguments,
  min: N,
  max: number,
  kwargs?: Keywords,
): Parameters<N> {
  rejectKeywords(py, name, kwargs);
  if (args.length < min || args.length > max) {
    const [bound, limit] = args.length < min ? ["at least ", min] : ["at most ", max];
    const expected = `${min === max ? "" : bound}${plural(limit, "argument")}`;
    throw py.error("TypeError", `${name} expected ${expected}, got ${args.length}`);
  }
  return args as Optional as Parameters<N>;
}

/** One entry for each name in `parameters`, which may also hold `/` and `*`. */
export function bindArguments<N extends number>(
  py: Python,
  name: string,
  parameters: readonly string[],
  required: N,
  args: Arguments,
  kwargs: Keywords | undefined,
): Parameters<N> {
  const names = parameters.filter((parameter) => parameter !== "/" && parameter !== "*");
  const positionalOnly = Math.max(parameters.indexOf("/"), 0);
  const star = parameters.filter((parameter) => parameter !== "/").indexOf("*");
  const maxPositional = star < 0 ? names.length : star;
  const minPositional = Math.min(positionalOnly, required);
  const given = args.length + (kwargs?.size ?? 0);
  const refuse = (message: string): unknown => py.error("TypeError", message);
  const takes = (bound: string, limit: number): unknown =>
    refuse(`${name}() takes ${bound} ${plural(limit, "positional argument")} (${args.length} given)`);

  if (given > names.length) {
    const noun = args.length === 0 ? "keyword argument" : "argument";
    throw refuse(`${name}() takes at most ${plural(names.length, noun)} (${given} given)`);
  }
  if (args.length > maxPositional) {
    if (maxPositional === 0) throw refuse(`${name}() takes no positional arguments`);
    throw takes(required < maxPositional ? "at most" : "exactly", maxPositional);
  }
  if (args.length < minPositional) throw takes(minPositional < maxPositional ? "at least" : "exactly", minPositional);

  const bound = names.map((parameter, i) => args[i] ?? (i < positionalOnly ? undefined : kwargs?.get(parameter)));
  const missing = bound.findIndex((value, i) => i < required && !value);
  if (missing >= 0) throw refuse(`${name}() missing required argument '${names[missing]}' (pos ${missing + 1})`);
  for (const keyword of kwargs?.keys() ?? []) {
    const position = names.indexOf(keyword);
    if (position < positionalOnly) throw unknownKeyword(py, name, keyword);
    if (position < args.length) {
      throw refuse(`argument for ${name}() given by name ('${keyword}') and position (${position + 1})`);
    }
  }
  return bound as Optional as Parameters<N>;
}
