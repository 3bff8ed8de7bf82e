// Parsing arguments and building values.
import { type Address, Fault, type Task } from "../../machine";
import { badInternalCall, type FormatArguments, type PyAny, PyDict, PyStr, PyTuple, type Python } from "../../objects";
import { plural } from "../../report";
import { Struct } from "../c-memory";
import { buildValue } from "../formats/build-value";
import { parseOne, parsePositional, parseWithKeywords } from "../formats/parse-arguments";
import { A_DICT, A_TUPLE } from "../kinds";
import {
  OBJECT,
  OPTIONAL,
  OPTIONAL_TEXT,
  objectsAt,
  type Parameter,
  POINTER,
  REQUIRED,
  REST,
  TEXT,
  tested,
  VA_LIST,
  VALUE,
} from "../parameters";
import { type Caller, named, type Shim, type Shims, shim } from "../shim";

function keywordList({ py, name }: Caller, list: Address): string[] {
  if (list === 0) throw badInternalCall(py);
  const allocation = py.memory.allocationAt(list);
  const names: string[] = [];
  for (let entry = list; ; entry += 8) {
    if (allocation && entry === allocation.base + allocation.size)
      throw new Fault("format-mismatch", `the keyword list of \`${name}\` does not end with \`NULL\``);
    const keyword = py.memory.readPointer(entry);
    if (keyword === 0) return names;
    names.push(py.readText(keyword));
  }
}

function parseTuple(rest: Parameter<FormatArguments>): Shim {
  const tuple = tested(A_TUPLE, (py) =>
    py.error("SystemError", "new style getargs format but argument is not a tuple"),
  );
  return shim([tuple, TEXT, rest], (caller, args, format, values) =>
    parsePositional(caller, args.items(), format, values),
  );
}

const ARGS = tested(A_TUPLE, badInternalCall, REQUIRED);

function parseTupleAndDict(
  caller: Caller,
  args: PyTuple,
  kwargs: PyAny | undefined,
  format: string,
  list: Address,
  values: FormatArguments,
): Task<boolean> {
  if (kwargs && !(kwargs instanceof PyDict)) throw badInternalCall(caller.py);
  const call = { args: args.items(), kwargs: kwargs?.entries() ?? [], names: keywordList(caller, list) };
  return parseWithKeywords(caller, call, format, values);
}

/** The format and the keyword list in a `_PyArg_Parser`. */
const PARSER: Parameter<[format: string, list: Address]> = (caller, call, index) => {
  const parser = new Struct(caller.py, "_PyArg_Parser", POINTER(caller, call, index));
  return [caller.py.readText(parser.word("format")), parser.word("keywords")];
};

function unpack(
  py: Python,
  args: readonly PyAny[],
  name: string | undefined,
  least: number,
  most: number,
  values: FormatArguments,
): true {
  checkCount(py, name, args.length, least, most);
  for (const { address } of args) py.memory.writePointer(values.output("O", { kind: "pointer", size: 8 }), address);
  return true;
}

function parseVector(
  caller: Caller,
  array: Address,
  count: number,
  keywords: PyAny | undefined,
  format: string,
  list: Address,
  values: FormatArguments,
): Task<boolean> {
  const { py } = caller;
  if (keywords && !(keywords instanceof PyTuple)) throw badInternalCall(py);
  const given = objectsAt(py, array, count + (keywords?.length ?? 0));
  const kwargs = keywords?.items().map((name, index) => [name, given[count + index] as PyAny] as const) ?? [];
  return parseWithKeywords(
    caller,
    { args: given.slice(0, count), kwargs, names: keywordList(caller, list) },
    format,
    values,
  );
}

function checkCount(py: Python, name: string | undefined, count: number, least: number, most: number): true {
  if (count >= least && count <= most) return true;
  const [bound, wanted] = count < least ? ["at least ", least] : ["at most ", most];
  const amount = `${least === most ? "" : bound}${plural(wanted, name === undefined ? "element" : "argument")}`;
  throw py.error(
    "TypeError",
    name === undefined
      ? `unpacked tuple should have ${amount}, but has ${count}`
      : `${name} expected ${amount}, got ${count}`,
  );
}

function takesNo(kind: "keyword" | "positional"): Shim {
  return shim([TEXT, OPTIONAL], ({ py }, name, given) => {
    const count = given instanceof PyDict ? given.size : given instanceof PyTuple ? given.length : 0;
    if (count > 0) throw py.error("TypeError", `${name}() takes no ${kind} arguments`);
    return true;
  });
}

export const ARGUMENTS: Shims = {
  PyArg_ParseTuple: parseTuple(REST),
  PyArg_VaParse: parseTuple(VA_LIST),
  PyArg_ParseTupleAndKeywords: shim([ARGS, OPTIONAL, TEXT, VALUE, REST], parseTupleAndDict),
  PyArg_VaParseTupleAndKeywords: shim([ARGS, OPTIONAL, TEXT, VALUE, VA_LIST], parseTupleAndDict),
  _PyArg_ParseTupleAndKeywordsFast: shim([ARGS, OPTIONAL, PARSER, REST], (caller, args, kwargs, parser, values) =>
    parseTupleAndDict(caller, args, kwargs, ...parser, values),
  ),
  _PyArg_ParseStackAndKeywords: shim(
    [VALUE, VALUE, OPTIONAL, PARSER, REST],
    (caller, array, count, names, parser, values) => parseVector(caller, array, count, names, ...parser, values),
  ),
  PyArg_Parse: shim([OPTIONAL, TEXT, REST], parseOne),
  ...named(
    "PyArg_ParseArray _PyArg_ParseStack",
    shim([VALUE, VALUE, TEXT, REST], (caller, array, count, format, values) =>
      parsePositional(caller, objectsAt(caller.py, array, count), format, values),
    ),
  ),
  PyArg_ParseArrayAndKeywords: shim([VALUE, VALUE, OPTIONAL, TEXT, VALUE, REST], parseVector),
  PyArg_UnpackTuple: shim([OBJECT, OPTIONAL_TEXT, VALUE, VALUE, REST], ({ py }, args, name, least, most, values) => {
    if (!(args instanceof PyTuple)) throw py.error("SystemError", "PyArg_UnpackTuple() argument list is not a tuple");
    return unpack(py, args.items(), name, least, most, values);
  }),
  _PyArg_UnpackStack: shim([VALUE, VALUE, OPTIONAL_TEXT, VALUE, VALUE, REST], ({ py }, array, count, ...rest) =>
    unpack(py, objectsAt(py, array, count), ...rest),
  ),
  PyArg_ValidateKeywordArguments: shim([tested(A_DICT)], ({ py }, kwargs) => {
    if (kwargs.keys().every((key) => key instanceof PyStr)) return true;
    throw py.error("TypeError", "keywords must be strings");
  }),
  _PyArg_CheckPositional: shim([OPTIONAL_TEXT, VALUE, VALUE, VALUE], ({ py }, ...values) => checkCount(py, ...values)),
  _PyArg_NoKeywords: takesNo("keyword"),
  _PyArg_NoPositional: takesNo("positional"),
  Py_BuildValue: shim([TEXT, REST], buildValue),
  Py_VaBuildValue: shim([TEXT, VA_LIST], buildValue),
};
