// `Py_BuildValue`. All arguments are read before anything is built, so that an `N` is released even after a failure.
import { callPointer, type Task } from "../../machine";
import {
  type FormatArguments,
  fromC,
  isTask,
  type Maybe,
  newComplex,
  type PyAny,
  type Python,
  resultFromC,
} from "../../objects";
import { complexFromBytes } from "../c-memory";
import { bytesAt, nullError } from "../parameters";
import type { Caller } from "../shim";
import { strFromOrdinal, stringAt, wideStringAt } from "../text";
import { lengthSize, refuseIntLength } from "./lengths";

type Builder = () => Maybe<PyAny>;
type Unit = (caller: Caller, values: FormatArguments, unit: string) => Builder;

function integer(size: 4 | 8, signed: boolean, make = (py: Python, value: bigint): PyAny => py.int(value)): Unit {
  return ({ py }, values, unit) => {
    const value = values.integer(unit, size, signed);
    return () => make(py, value);
  };
}

const double: Unit = ({ py }, values, unit) => {
  const value = values.double(unit);
  return () => py.float(value);
};

function text(make: (py: Python, data: number, length: number) => PyAny): Unit {
  return (caller, values, unit) => {
    const { py } = caller;
    const data = values.pointer(unit);
    const size = unit.endsWith("#") ? lengthSize(caller) : undefined;
    const length = size ? Number(values.integer(unit, size, true)) : -1;
    const build = (): PyAny => (data === 0 ? py.None : make(py, data, length));
    if (size !== 4) return build;
    return function* () {
      yield* refuseIntLength(caller, values);
      return build();
    };
  };
}

function object(steals: boolean): Unit {
  return ({ py }, values, unit) => {
    const address = values.pointer(unit);
    const given = address !== 0 && (steals ? fromC(py, address) : py.objectAt(address));
    return () => {
      if (given) return given;
      throw nullError(py, "NULL object passed to Py_BuildValue");
    };
  };
}

const converted: Unit = ({ py }, values, unit) => {
  const converter = values.pointer(unit);
  const argument = values.pointer(unit);
  return function* () {
    return resultFromC(py, Number(yield* callPointer(converter, argument)), converter);
  };
};

function spelled(names: string, unit: Unit): Record<string, Unit> {
  return Object.fromEntries(names.split(" ").map((name) => [name, unit]));
}

const UNITS: Readonly<Record<string, Unit>> = {
  ...spelled("b B h i", integer(4, true)),
  ...spelled("H I", integer(4, false)),
  ...spelled("n l L", integer(8, true)),
  ...spelled("k K", integer(8, false)),
  ...spelled("f d", double),
  ...spelled("s z U s# z# U#", text(stringAt)),
  ...spelled("u u#", text(wideStringAt)),
  ...spelled(
    "y y#",
    text((py, data, length) => py.bytes(length < 0 ? py.memory.readCString(data) : bytesAt(py, data, length))),
  ),
  ...spelled("O S", object(false)),
  ...spelled("O& N& S&", converted),
  N: object(true),
  c: integer(4, true, (py, value) => py.bytes(Uint8Array.of(Number(value)))),
  C: integer(4, true, (py, value) => strFromOrdinal(py, Number(value))),
  p: integer(4, true, (py, value) => py.bool(value !== 0n)),
  D: ({ py }, values, unit) => {
    const address = values.pointer(unit);
    return () => newComplex(py, complexFromBytes(py.memory.readBytes(address, 16)));
  },
};

function* dictOf(py: Python, items: readonly PyAny[]): Task<PyAny> {
  const dict = py.dict();
  for (let index = 0; index < items.length; index += 2)
    yield* dict.set(items[index] as PyAny, items[index + 1] as PyAny);
  return dict;
}

const BRACKETS: Readonly<Record<string, readonly [close: string, make: (py: Python, items: PyAny[]) => Maybe<PyAny>]>> =
  {
    "(": [")", (py, items) => py.tuple(items)],
    "[": ["]", (py, items) => py.list(items)],
    "{": ["}", dictOf],
  };

function* buildAll(builders: readonly Builder[]): Task<PyAny[]> {
  const items: PyAny[] = [];
  for (const build of builders) {
    const item = build();
    items.push(isTask(item) ? yield* item : item);
  }
  return items;
}

/** The values at the top level of a format. */
export function buildValues(caller: Caller, format: string, values: FormatArguments): Task<PyAny[]> {
  const { py } = caller;
  const tokens = format.match(/[^\s,:][#&]?/g) ?? [];
  const refuse = (message: string): never => {
    values.mismatch(`the format \`${format}\` is not valid`);
    throw py.error("SystemError", message);
  };
  const readUntil = (close: string | undefined): Builder[] => {
    const builders: Builder[] = [];
    for (let token = tokens.shift(); token !== close; token = tokens.shift()) {
      if (token === undefined) return refuse("unmatched paren in format");
      builders.push(readItem(token));
    }
    return builders;
  };
  const readItem = (token: string): Builder => {
    const bracket = BRACKETS[token];
    if (!bracket) {
      const unit = token === "p" && py.minor < 14 ? undefined : UNITS[token];
      if (unit) return unit(caller, values, token);
      return refuse(")]}".includes(token) ? "Unmatched paren in format" : "bad format char passed to Py_BuildValue");
    }
    const builders = readUntil(bracket[0]);
    if (token === "{" && builders.length % 2 !== 0) refuse("Bad dict format");
    return function* () {
      const made = bracket[1](py, yield* buildAll(builders));
      return isTask(made) ? yield* made : made;
    };
  };
  return buildAll(readUntil(undefined));
}

export function* buildValue(caller: Caller, format: string, values: FormatArguments): Task<PyAny> {
  const items = yield* buildValues(caller, format, values);
  return items.length > 1 ? caller.py.tuple(items) : (items[0] ?? caller.py.None);
}
