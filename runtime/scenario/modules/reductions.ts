// The built-in functions that consume an iterable.
import type { Task } from "../../machine";
import {
  binaryOp,
  bindArguments,
  call,
  compare,
  forEach,
  getAttr,
  isTrue,
  type Method,
  oneArg,
  type PyAny,
  PyByteArray,
  PyBytes,
  PyFloat,
  PyStr,
  type Python,
  variadic,
  withKeywords,
} from "../../objects";
import { given } from "./define";

function quantifier(decisive: boolean): Method {
  return oneArg(function* (py, _module, iterable) {
    let found = false;
    yield* forEach(iterable, function* (item) {
      found = (yield* isTrue(item)) === decisive;
      return !found;
    });
    return py.bool(found === decisive);
  });
}

function extremum(name: string, beats: "<" | ">"): Method {
  return variadic(function* (py, _module, args, kwargs) {
    const [only] = args;
    if (!only) throw py.error("TypeError", `${name} expected at least 1 argument, got 0`);
    const [key, fallback] = bindArguments(py, name, ["*", "key", "default"], 0, [], kwargs);
    if (fallback && args.length > 1) {
      throw py.error("TypeError", `Cannot specify a default for ${name}() with multiple positional arguments`);
    }
    const measure = given(key);
    const best = py.list([]);
    yield* forEach(args.length > 1 ? py.tuple(args) : only, function* (item) {
      const value = measure ? yield* call(measure, [item]) : item;
      if (best.length === 0 || (yield* compare(value, best.at(0), beats))) best.splice(0, best.length, [value, item]);
    });
    const result = best.length > 0 ? best.at(1) : fallback;
    if (result) return result;
    throw py.error(
      "ValueError",
      `${name}() ${py.minor >= 12 ? "iterable argument is empty" : "arg is an empty sequence"}`,
    );
  });
}

const UNSUMMABLE = [
  [PyStr, "strings [use ''.join(seq) instead]"],
  [PyBytes, "bytes [use b''.join(seq) instead]"],
  [PyByteArray, "bytearray [use b''.join(seq) instead]"],
] as const;

function* sum(py: Python, iterable: PyAny, first: PyAny): Task<PyAny> {
  const refusal = UNSUMMABLE.find(([storage]) => first instanceof storage);
  if (refusal) throw py.error("TypeError", `sum() can't sum ${refusal[1]}`);
  const total = py.list([first]);
  const exactFloat = (value: PyAny): number | undefined =>
    value.type === py.types.float ? value.downcast(PyFloat)?.value : undefined;
  // From 3.12, the rounding errors of a sum of floats are added back.
  let lost = 0;
  yield* forEach(iterable, function* (item) {
    const [a, b] = [exactFloat(total.at(0)), exactFloat(item)];
    if (py.minor >= 12 && a !== undefined && b !== undefined) {
      lost += Math.abs(a) >= Math.abs(b) ? a - (a + b) + b : b - (a + b) + a;
    }
    total.set(0, yield* binaryOp("+", total.at(0), item));
  });
  return lost !== 0 && Number.isFinite(lost) ? yield* binaryOp("+", total.at(0), py.float(lost)) : total.at(0);
}

export const REDUCTIONS: Readonly<Record<string, Method>> = {
  all: quantifier(false),
  any: quantifier(true),
  min: extremum("min", "<"),
  max: extremum("max", ">"),
  sum: withKeywords(["iterable", "/", "start"], 1, (py, _module, [iterable, first]) =>
    sum(py, iterable, first ?? py.int(0)),
  ),
  sorted: variadic(function* (py, _module, args, kwargs) {
    if (args.length !== 1) throw py.error("TypeError", `sorted expected 1 argument, got ${args.length}`);
    const list = yield* call(py.types.list, args);
    yield* call(yield* getAttr(list, "sort"), [], kwargs);
    return list;
  }),
};
