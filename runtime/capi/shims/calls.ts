// Calling objects.
import { type Address, Fault, type Task } from "../../machine";
import {
  attributeName,
  call as callObject,
  type FormatArguments,
  getAttr,
  isCallable,
  type Keywords,
  keywordsOf,
  type PyAny,
  PyDict,
  type PyStr,
  PyTuple,
  type Python,
  reprText,
  TypeFlag,
  vectorcall,
} from "../../objects";
import { buildValues } from "../formats/build-value";
import { A_DICT, A_STR, A_TUPLE } from "../kinds";
import {
  assume,
  assumed,
  CHECKED,
  CHECKED_STRING,
  OBJECT,
  OPTIONAL,
  OPTIONAL_TEXT,
  objectsAt,
  type Parameter,
  REST,
  VALUE,
  WIDE,
} from "../parameters";
import { type Caller, leaf, named, type Shims, shim } from "../shim";

const TUPLE = assumed(A_TUPLE);

/** `nargsf`, less `PY_VECTORCALL_ARGUMENTS_OFFSET`. */
const COUNT: Parameter<number> = (caller, call, index) => Number(BigInt.asUintN(63, WIDE(caller, call, index)));

const KEYWORDS: Parameter<Keywords | undefined> = (caller, call, index) => {
  const dict = OPTIONAL(caller, call, index);
  return keywordsOf(dict && assume(caller, dict, A_DICT));
};

/** Objects up to a null. */
const OBJECTS: Parameter<PyAny[]> = (caller, call, index) => {
  const end = call.arguments.findIndex((value, position) => position >= index && Number(value) === 0);
  if (end < 0) throw new Fault("format-mismatch", `the arguments of \`${caller.name}\` do not end with \`NULL\``);
  const values = REST(caller, call, index);
  return Array.from({ length: end - index }, () => caller.py.objectAt(values.pointer("an argument")));
};

/** An exception that was set before the call is taken for the callee's, and so the call fails. */
function* call(callable: PyAny, args?: readonly PyAny[], kwargs?: Keywords): Task<PyAny> {
  const { py } = callable;
  const result = yield* callObject(callable, args, kwargs);
  const cause = py.takePending();
  if (!cause) return result;
  const noun = py.minor >= 10 ? "an exception" : "an error";
  const error = py.error("SystemError", `${yield* reprText(callable)} returned a result with ${noun} set`);
  error.exception.cause = cause;
  error.exception.context = cause;
  throw error;
}

function* callMethod(object: PyAny, name: PyStr, args?: readonly PyAny[], kwargs?: Keywords): Task<PyAny> {
  return yield* call(yield* getAttr(object, name), args, kwargs);
}

/** A format that builds just one tuple gives that tuple's items. */
function* callFormatted(
  caller: Caller,
  callable: PyAny,
  format: string | undefined,
  values: FormatArguments,
): Task<PyAny> {
  const built = yield* buildValues(caller, format ?? "", values);
  return yield* call(callable, built.length === 1 && built[0] instanceof PyTuple ? built[0].items() : built);
}

function vectorArguments(
  caller: Caller,
  array: Address,
  count: number,
  names: PyAny | undefined,
): [PyAny[], Keywords | undefined] {
  const keys = names ? assume(caller, names, A_TUPLE).items() : [];
  const values = objectsAt(caller.py, array, count + keys.length);
  const pairs = keys.map((key, index) => [assume(caller, key, A_STR).text, values[count + index] as PyAny] as const);
  return [values.slice(0, count), pairs.length > 0 ? new Map(pairs) : undefined];
}

function vectorcallPointer({ py, type, address }: PyAny): Address {
  const offset = type.sizeField("tp_vectorcall_offset");
  return offset > 0 ? py.memory.readPointer(address + offset) : 0;
}

function callWithTuple(py: Python, callable: PyAny, args: PyAny | undefined, kwargs?: PyAny): Task<PyAny> {
  if (args && !(args instanceof PyTuple)) throw py.error("TypeError", "argument list must be a tuple");
  if (kwargs && !(kwargs instanceof PyDict)) throw py.error("TypeError", "keyword list must be a dictionary");
  return call(callable, args?.items(), keywordsOf(kwargs));
}

export const CALLS: Shims = {
  ...named(
    "PyObject_Call PyCFunction_Call",
    shim([OBJECT, TUPLE, KEYWORDS], (_, callable, args, kwargs) => call(callable, args.items(), kwargs)),
  ),
  PyObject_CallObject: shim([OBJECT, OPTIONAL], ({ py }, callable, args) => callWithTuple(py, callable, args)),
  PyEval_CallObjectWithKeywords: shim([OBJECT, OPTIONAL, OPTIONAL], ({ py }, ...values) =>
    callWithTuple(py, ...values),
  ),
  ...named(
    "PyObject_CallNoArgs _PyObject_CallNoArg",
    shim([OBJECT], (_, callable) => call(callable)),
  ),
  PyObject_CallOneArg: shim([OBJECT, OBJECT], (_, callable, argument) => call(callable, [argument])),
  PyObject_CallFunctionObjArgs: shim([CHECKED, OBJECTS], (_, callable, args) => call(callable, args)),
  ...named("PyObject_CallFunction PyEval_CallFunction", shim([CHECKED, OPTIONAL_TEXT, REST], callFormatted)),

  ...named(
    "PyObject_CallMethod PyEval_CallMethod",
    shim([CHECKED, CHECKED_STRING, OPTIONAL_TEXT, REST], function* (caller, object, name, format, values) {
      const method = yield* getAttr(object, name);
      if (!isCallable(method))
        throw caller.py.error("TypeError", `attribute of type '${method.typeName}' is not callable`);
      return yield* callFormatted(caller, method, format, values);
    }),
  ),
  PyObject_CallMethodObjArgs: shim([CHECKED, CHECKED, OBJECTS], ({ py }, object, name, args) =>
    callMethod(object, attributeName(py, name), args),
  ),
  PyObject_CallMethodNoArgs: shim([OBJECT, OBJECT], ({ py }, object, name) =>
    callMethod(object, attributeName(py, name)),
  ),
  PyObject_CallMethodOneArg: shim([OBJECT, OBJECT, OBJECT], ({ py }, object, name, argument) =>
    callMethod(object, attributeName(py, name), [argument]),
  ),

  PyObject_Vectorcall: shim([OBJECT, VALUE, COUNT, OPTIONAL], (caller, callable, ...vector) =>
    call(callable, ...vectorArguments(caller, ...vector)),
  ),
  PyObject_VectorcallDict: shim([OBJECT, VALUE, COUNT, KEYWORDS], ({ py }, callable, array, count, kwargs) =>
    call(callable, objectsAt(py, array, count), kwargs),
  ),
  _PyObject_FastCall: shim([OBJECT, VALUE, VALUE], ({ py }, callable, array, count) =>
    call(callable, objectsAt(py, array, count)),
  ),
  PyObject_VectorcallMethod: shim([OBJECT, VALUE, COUNT, OPTIONAL], (caller, name, ...vector) => {
    const [[self, ...args], kwargs] = vectorArguments(caller, ...vector);
    if (!self)
      throw new Fault("undefined-behaviour", "`PyObject_VectorcallMethod` is given no object to call the method of");
    return callMethod(self, attributeName(caller.py, name), args, kwargs);
  }),
  PyVectorcall_NARGS: leaf([COUNT], (_, count) => count),
  PyVectorcall_Function: leaf([OBJECT], (_, callable) =>
    callable.type.hasFlag(TypeFlag.HAVE_VECTORCALL) ? vectorcallPointer(callable) : 0,
  ),
  PyVectorcall_Call: shim([OBJECT, TUPLE, KEYWORDS], ({ py }, callable, args, kwargs) => {
    if (!callable.type.fromExtension && !callable.type.fromPython) return call(callable, args.items(), kwargs);
    const target = vectorcallPointer(callable);
    if (target === 0) throw py.error("TypeError", `'${callable.typeName}' object does not support vectorcall`);
    return vectorcall(target, callable, args.items(), kwargs);
  }),
};
