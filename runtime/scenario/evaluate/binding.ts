// Matches a call's arguments to a Python function's parameters.

import { Unsupported } from "../../machine";
import type { Arguments, Borrowed, Keywords, PyAny, PyError } from "../../objects";
import { plural } from "../../report";
import { newCell } from "../types/cell";
import type { PyFunction } from "../types/function";
import { Frame } from "./frame";

type Values = (PyAny | undefined)[];

function refusal(callee: PyFunction, problem: string): PyError {
  const { py } = callee;
  return py.error("TypeError", `${py.minor >= 10 ? callee.qualifiedName : callee.name}() ${problem}`);
}

/** The real function may well take an argument that its model does not. */
function refuseIfLibrary({ code, qualifiedName }: PyFunction, what: string): void {
  if (!code.file.builtin) return;
  throw new Unsupported(`\`${code.file.path.slice(1, -1)}.${qualifiedName}\` with ${what} is not modelled`);
}

function tooMany(callee: PyFunction, given: number, values: Values): PyError {
  refuseIfLibrary(callee, plural(given, "argument"));
  const { positional, keywordOnly } = callee.code.signature;
  const optional = callee.defaults.get()?.length ?? 0;
  const takes = optional
    ? `from ${positional - optional} to ${positional} positional arguments`
    : plural(positional, "positional argument");
  const named = values.slice(positional, positional + keywordOnly).filter((value) => value).length;
  const got = named
    ? `${plural(given, "positional argument")} (and ${plural(named, "keyword-only argument")}) were`
    : `${given} ${given === 1 ? "was" : "were"}`;
  return refusal(callee, `takes ${takes} but ${got} given`);
}

function requireFilled(callee: PyFunction, values: Values, from: number, to: number, kind: string): void {
  const missing = [];
  for (let at = from; at < to; at++) if (!values[at]) missing.push(`'${callee.code.variables[at]?.name}'`);
  if (missing.length === 0) return;
  const list = new Intl.ListFormat("en-US").format(missing);
  throw refusal(callee, `missing ${plural(missing.length, `required ${kind} argument`)}: ${list}`);
}

function bindKeywords(callee: PyFunction, kwargs: Keywords | undefined, values: Values): void {
  const { signature, variables } = callee.code;
  const named = signature.positional + signature.keywordOnly;
  const others = signature.restKeywords ? callee.py.dict() : undefined;
  const positionOf = (name: string): number => variables.findIndex((each) => each.index < named && each.name === name);
  for (const [name, value] of kwargs ?? []) {
    const at = positionOf(name);
    if (at >= signature.positionalOnly) {
      if (values[at]) throw refusal(callee, `got multiple values for argument '${name}'`);
      values[at] = value;
    } else if (others) others.setString(name, value);
    else {
      const misplaced = variables.slice(0, signature.positionalOnly).filter((each) => kwargs?.has(each.name));
      if (misplaced.length === 0) refuseIfLibrary(callee, `the argument \`${name}\``);
      if (misplaced.length === 0) throw refusal(callee, `got an unexpected keyword argument '${name}'`);
      const names = misplaced.map((each) => each.name).join(", ");
      throw refusal(callee, `got some positional-only arguments passed as keyword arguments: '${names}'`);
    }
  }
  if (others) values[named + Number(signature.rest)] = others;
}

function bindDefaults(callee: PyFunction, values: Values): void {
  const { signature, variables } = callee.code;
  const named = signature.positional + signature.keywordOnly;
  const defaults = callee.defaults.get();
  const firstOptional = signature.positional - (defaults?.length ?? 0);
  for (let at = Math.max(firstOptional, 0); at < signature.positional; at++)
    values[at] ??= defaults?.at(at - firstOptional);
  for (let at = signature.positional; at < named; at++) {
    values[at] ??= callee.keywordDefaults.get()?.getString(variables[at]?.name ?? "");
  }
  requireFilled(callee, values, 0, signature.positional, "positional");
  requireFilled(callee, values, signature.positional, named, "keyword-only");
}

/** The frame takes references of its own, and must then be run. */
export function bindCall(
  callee: Borrowed<PyFunction>,
  args: Arguments,
  kwargs?: Keywords,
  namespace?: Borrowed,
): Frame {
  const { py, code } = callee;
  const { positional, keywordOnly, rest, restKeywords } = code.signature;
  const values: Values = code.variables.map(({ index }) => (index < positional ? args[index] : undefined));
  if (rest) values[positional + keywordOnly] = py.tuple(args.slice(positional));
  if (kwargs || restKeywords) bindKeywords(callee, kwargs, values);
  if (args.length > positional && !rest) throw tooMany(callee, args.length, values);
  if (args.length < positional || keywordOnly > 0) bindDefaults(callee, values);
  let captured = 0;
  for (const { storage, index } of code.variables) {
    if (storage === "cell") values[index] = newCell(py, values[index]);
    else if (storage === "free") values[index] = callee.closure.value.at(captured++);
  }
  return new Frame(callee.interpreter, callee, values, namespace);
}
