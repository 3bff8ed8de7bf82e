// `_portwright`: what the library's Python cannot say in Python.

import { type Task, Unsupported } from "../../machine";
import {
  addFunctions,
  asSize,
  binaryOp,
  CONTEXT_VAR,
  concat,
  contains,
  GENERIC_ALIAS,
  getItem,
  index,
  inPlaceOp,
  isTrue,
  lengthHint,
  type Method,
  newFunction,
  newWeakProxy,
  noArgs,
  oneArg,
  Py,
  type PyAny,
  type PyDict,
  PyException,
  type Python,
  positional,
  richCompare,
  setItem,
  UNION,
  unaryOp,
} from "../../objects";
import { isKeyword } from "../syntax/keywords";
import { describeException, formatException } from "../tracebacks";
import { ASYNC_GENERATOR } from "../types/async-generator";
import { CELL } from "../types/cell";
import { CODE } from "../types/code";
import { COROUTINE } from "../types/coroutine";
import { FRAME } from "../types/frame";
import { FUNCTION } from "../types/function";
import { GENERATOR } from "../types/generator";
import { NAMESPACE } from "../types/namespace";
import { TRACEBACK } from "../types/traceback";
import { addValues, given, mapValues, type NativeModule, textOf } from "./define";
import { fileFunctions } from "./files";
import { inspectionFunctions } from "./inspection";
import { PROGRAM } from "./regex";
import { STRUCT_FUNCTIONS } from "./struct";
import { LOCK, THREAD_FUNCTIONS } from "./threads";
import { TWISTER } from "./twister";

/** On top of the run's own, so that a long suite is not taken for an endless loop. */
const STEPS_FOR_EACH_TEST = 2_000_000;

const BINARY = {
  add: "+",
  sub: "-",
  mul: "*",
  matmul: "@",
  truediv: "/",
  floordiv: "//",
  mod: "%",
  pow: "**",
  lshift: "<<",
  rshift: ">>",
  and_: "&",
  or_: "|",
  xor: "^",
} as const;
const COMPARISONS = { lt: "<", le: "<=", eq: "==", ne: "!=", gt: ">", ge: ">=" } as const;
const UNARY = { neg: "-", pos: "+", invert: "~", inv: "~" } as const;

function* asBool(py: Python, test: Task<boolean>, wanted: boolean): Task<PyAny> {
  return py.bool((yield* test) === wanted);
}

function operators(): Record<string, Method> {
  const inPlace = Object.entries(BINARY).map(([name, sign]) => [
    `i${name.replace("_", "")}`,
    positional(2, 2, (_py, _module, [a, b]) => inPlaceOp(sign, a, b)),
  ]);
  return {
    ...mapValues(BINARY, (sign) => positional(2, 2, (_py, _module, [a, b]) => binaryOp(sign, a, b))),
    ...mapValues(COMPARISONS, (sign) => positional(2, 2, (_py, _module, [a, b]) => richCompare(a, b, sign))),
    ...mapValues(UNARY, (sign) => oneArg((_py, _module, a) => unaryOp(sign, a))),
    ...Object.fromEntries(inPlace),
    is_: positional(2, 2, (py, _module, [a, b]) => py.bool(a === b)),
    is_not: positional(2, 2, (py, _module, [a, b]) => py.bool(a !== b)),
    truth: oneArg((py, _module, a) => asBool(py, isTrue(a), true)),
    not_: oneArg((py, _module, a) => asBool(py, isTrue(a), false)),
    contains: positional(2, 2, (py, _module, [a, b]) => asBool(py, contains(a, b), true)),
    getitem: positional(2, 2, (_py, _module, [a, b]) => getItem(a, b)),
    setitem: positional(3, 3, (_py, _module, [a, b, c]) => setItem(a, b, c)),
    delitem: positional(2, 2, (_py, _module, [a, b]) => setItem(a, b, undefined)),
    concat: positional(2, 2, (_py, _module, [a, b]) => concat(a, b)),
    index: oneArg(function* (py, _module, a) {
      return py.int((yield* index(a)).value);
    }),
    length_hint: positional(1, 2, function* (py, _module, [a, fallback]) {
      return py.int(yield* lengthHint(a, fallback ? yield* asSize(fallback) : 0));
    }),
  };
}

function namedTypes(py: Python): Record<string, PyAny> {
  const own = {
    AsyncGeneratorType: ASYNC_GENERATOR,
    GenericAlias: GENERIC_ALIAS,
    CellType: CELL,
    CodeType: CODE,
    CoroutineType: COROUTINE,
    FrameType: FRAME,
    FunctionType: FUNCTION,
    LambdaType: FUNCTION,
    GeneratorType: GENERATOR,
    TracebackType: TRACEBACK,
  };
  const { builtinFunction, mappingproxy, method, module } = py.types;
  const singletons = { NoneType: py.None, EllipsisType: py.Ellipsis, NotImplementedType: py.NotImplemented };
  return {
    ...mapValues(own, (definition) => py.typeOf(definition)),
    ...(py.minor >= 10 && mapValues(singletons, (value) => value.type)),
    ...(py.minor >= 10 && { UnionType: py.typeOf(UNION) }),
    ClassMethodDescriptorType: py.types.classMethodDescriptor,
    GetSetDescriptorType: py.types.getSetDescriptor,
    MemberDescriptorType: py.types.memberDescriptor,
    MethodDescriptorType: py.types.methodDescriptor,
    MethodWrapperType: py.types.methodWrapper,
    WrapperDescriptorType: py.types.slotWrapper,
    BuiltinFunctionType: builtinFunction,
    BuiltinMethodType: builtinFunction,
    MappingProxyType: mappingproxy,
    MethodType: method,
    ModuleType: module,
  };
}

function dictOf(py: Python, values: Readonly<Record<string, PyAny>>): PyDict {
  const dict = py.dict();
  for (const [name, value] of Object.entries(values)) dict.setString(name, value);
  return dict;
}

export const supportModule: NativeModule = (module, interpreter) => {
  const { py } = module;
  addValues(module, {
    ContextVar: py.typeOf(CONTEXT_VAR),
    LockType: py.typeOf(LOCK),
    Program: py.typeOf(PROGRAM),
    SimpleNamespace: py.typeOf(NAMESPACE),
    Twister: py.typeOf(TWISTER),
    WeakRef: py.types.weakref,
    ProxyTypes: py.tuple([py.types.weakProxy, py.types.callableWeakProxy]),
    types: dictOf(py, namedTypes(py)),
    operators: dictOf(
      py,
      mapValues(operators(), (method, name) => newFunction(py, name, method, module, "_operator")),
    ),
  });
  addFunctions(module, {
    ...THREAD_FUNCTIONS,
    ...STRUCT_FUNCTIONS,
    ...fileFunctions(interpreter),
    ...inspectionFunctions(interpreter),
    at_shutdown: oneArg((_py, _module, callback) => void interpreter.shutdownCallbacks.push(new Py(callback))),
    proxy: positional(1, 2, (_py, _module, [target, callback]) => newWeakProxy(target, given(callback))),
    getweakrefs: oneArg((_py, _module, target) => py.list(target.weakReferences ?? [])),
    allow_test: noArgs(() => py.machine.allow(STEPS_FOR_EACH_TEST)),
    is_keyword: oneArg((_py, _module, text) => py.bool(isKeyword(textOf(text, "text")))),
    unsupported: oneArg((_py, _module, feature) => {
      throw new Unsupported(`${textOf(feature, "feature")} is not modelled`);
    }),
    format_exception: oneArg(function* (_py, _module, exception) {
      if (!(exception instanceof PyException)) throw py.error("TypeError", "an exception is required");
      return py.str(yield* formatException(exception, interpreter.options.readLine));
    }),
    summarise: oneArg(function* (_py, _module, exception) {
      if (!(exception instanceof PyException)) throw py.error("TypeError", "an exception is required");
      return py.str(yield* describeException(exception));
    }),
    // The file, line and globals of the frame that many levels above the one that asks.
    caller: oneArg(function* (_py, _module, levels) {
      let { frame } = interpreter;
      for (let left = yield* asSize(levels); frame && left > 0; left--) frame = frame.caller;
      const at = frame?.describe().at;
      return py.tuple([py.str(at?.file ?? "sys"), py.int(at?.line ?? 1), frame?.globals ?? py.dict()]);
    }),
  });
};
