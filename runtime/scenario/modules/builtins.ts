import {
  addFunctions,
  ascii,
  asSize,
  binaryOp,
  call,
  callMethod,
  EXCEPTION_NAMES,
  format,
  getAttr,
  hash,
  importModule,
  index,
  isCallable,
  isInstance,
  isSubclass,
  iter,
  length,
  lookupSpecial,
  type Method,
  newCallIterator,
  oneArg,
  optionalAttr,
  type PyAny,
  PyByteArray,
  PyBytes,
  PyStr,
  positional,
  power,
  repr,
  setAttr,
  settle,
  strFromCodePoints,
  unaryOp,
  variadic,
  withKeywords,
} from "../../objects";
import { asyncIterator, nextAwaitable } from "../types/coroutine";
import { addValues, given, mapValues, type NativeModule, textOf } from "./define";
import { ITERATOR_TYPES } from "./iterators";
import { realNamesOf } from "./real-names";
import { REDUCTIONS } from "./reductions";
import { reflectionFunctions } from "./reflection";
import { printFunction } from "./streams";
import { EXIT } from "./sys";

const TYPE_NAMES = [
  "bool",
  "bytearray",
  "bytes",
  "classmethod",
  "complex",
  "dict",
  "float",
  "frozenset",
  "int",
  "list",
  "memoryview",
  "object",
  "property",
  "range",
  "set",
  "slice",
  "staticmethod",
  "str",
  "super",
  "tuple",
  "type",
] as const;

function attributeName(name: PyAny): PyStr {
  if (name instanceof PyStr) return name;
  throw name.py.error("TypeError", `attribute name must be string, not '${name.typeName}'`);
}

function inRadix(prefix: string, radix: number): Method {
  return oneArg(function* (py, _module, number) {
    const { value } = yield* index(number);
    return py.str(value < 0n ? `-${prefix}${(-value).toString(radix)}` : `${prefix}${value.toString(radix)}`);
  });
}

function unitsOf(text: PyAny): ArrayLike<number> {
  if (text instanceof PyStr) return text.codePoints();
  if (text instanceof PyBytes || text instanceof PyByteArray) return text.bytes();
  throw text.py.error("TypeError", `ord() expected string of length 1, but ${text.typeName} found`);
}

function iterateUntil(producer: PyAny, sentinel: PyAny): PyAny {
  if (!isCallable(producer)) throw producer.py.error("TypeError", "iter(v, w): v must be callable");
  return newCallIterator(producer, sentinel);
}

const FUNCTIONS: Readonly<Record<string, Method>> = {
  abs: oneArg((_py, _module, value) => unaryOp("abs", value)),
  exit: EXIT,
  quit: EXIT,
  ascii: oneArg((_py, _module, value) => ascii(value)),
  repr: oneArg((_py, _module, value) => repr(value)),
  callable: oneArg((py, _module, value) => py.bool(isCallable(value))),
  id: oneArg((py, _module, value) => py.int(value.address)),
  bin: inRadix("0b", 2),
  oct: inRadix("0o", 8),
  hex: inRadix("0x", 16),
  divmod: positional(2, 2, (_py, _module, [left, right]) => binaryOp("divmod", left, right)),
  pow: withKeywords(["base", "exp", "mod"], 2, (py, _module, [base, exponent, modulus]) =>
    power(base, exponent, modulus ?? py.None),
  ),
  format: positional(1, 2, (_py, _module, [value, spec]) =>
    format(value, spec ? textOf(spec, "format() argument 2") : ""),
  ),
  iter: positional(1, 2, (_py, _module, [source, sentinel]) =>
    sentinel ? iterateUntil(source, sentinel) : iter(source),
  ),
  setattr: positional(3, 3, (_py, _module, [object, name, value]) => setAttr(object, attributeName(name), value)),
  delattr: positional(2, 2, (_py, _module, [object, name]) => setAttr(object, attributeName(name), undefined)),
  getattr: positional(2, 3, function* (_py, _module, [object, name, fallback]) {
    if (!fallback) return yield* getAttr(object, attributeName(name));
    return (yield* optionalAttr(object, attributeName(name))) ?? fallback;
  }),
  hasattr: positional(2, 2, function* (py, _module, [object, name]) {
    return py.bool((yield* optionalAttr(object, attributeName(name))) !== undefined);
  }),
  hash: oneArg(function* (py, _module, value) {
    return py.int(yield* hash(value));
  }),
  len: oneArg(function* (py, _module, value) {
    return py.int(yield* length(value));
  }),
  isinstance: positional(2, 2, function* (py, _module, [value, classes]) {
    return py.bool(yield* isInstance(value, classes));
  }),
  issubclass: positional(2, 2, function* (py, _module, [value, classes]) {
    return py.bool(yield* isSubclass(value, classes));
  }),
  chr: oneArg(function* (py, _module, value) {
    const point = yield* asSize(value);
    if (py.minor < 13 && point !== (point | 0))
      throw py.error("OverflowError", "Python int too large to convert to C int");
    if (point < 0 || point > 0x10ffff) throw py.error("ValueError", "chr() arg not in range(0x110000)");
    return strFromCodePoints(py, [point]);
  }),
  ord: oneArg((py, _module, text) => {
    const units = unitsOf(text);
    if (units.length === 1) return py.int(units[0] ?? 0);
    throw py.error("TypeError", `ord() expected a character, but string of length ${units.length} found`);
  }),
  next: positional(1, 2, function* (py, _module, [iterator, fallback]) {
    const step = iterator.type.slot("tp_iternext");
    if (!step) throw py.error("TypeError", `'${iterator.typeName}' object is not an iterator`);
    try {
      const item = (yield* settle(step(py, iterator))) ?? fallback;
      if (item) return item;
    } catch (error) {
      if (!fallback) throw error;
      py.caught(error, "StopIteration");
      return fallback;
    }
    throw py.error("StopIteration");
  }),
  round: withKeywords(["number", "ndigits"], 1, function* (py, _module, [number, ndigits]) {
    const method = yield* lookupSpecial(number, "__round__");
    if (!method) throw py.error("TypeError", `type ${number.typeName} doesn't define __round__ method`);
    const digits = given(ndigits);
    return yield* call(method, digits ? [digits] : []);
  }),
};

const ASYNC_FUNCTIONS: Readonly<Record<string, Method>> = {
  aiter: oneArg((py, _module, iterable) => {
    if (iterable.type.slot("am_aiter")) return asyncIterator(iterable);
    throw py.error("TypeError", `'${iterable.typeName}' object is not an async iterable`);
  }),
  anext: positional(1, 2, function* (py, _module, [iterator, fallback]) {
    if (!iterator.type.slot("am_anext"))
      throw py.error("TypeError", `'${iterator.typeName}' object is not an async iterator`);
    const awaitable = yield* nextAwaitable(iterator);
    return fallback
      ? yield* callMethod(yield* importModule(py, "types"), "_next_or", [awaitable, fallback])
      : awaitable;
  }),
};

export const builtinsModule: NativeModule = (module, interpreter) => {
  const { py } = module;
  addFunctions(module, {
    ...FUNCTIONS,
    ...REDUCTIONS,
    ...reflectionFunctions(interpreter),
    open: variadic(function* (_py, _module, args, kwargs) {
      return yield* call(yield* getAttr(yield* interpreter.importer.importModule("io"), "open"), args, kwargs);
    }),
    print: printFunction(interpreter),
  });
  if (py.minor >= 10) addFunctions(module, ASYNC_FUNCTIONS);
  addValues(
    module,
    mapValues(ITERATOR_TYPES, (definition) => py.typeOf(definition)),
  );
  for (const name of TYPE_NAMES) module.dict.setString(name, py.types[name]);
  const inThisVersion = realNamesOf(py, "builtins");
  for (const name of EXCEPTION_NAMES) if (inThisVersion.has(name)) module.dict.setString(name, py.exceptionType(name));
  const { None, True, False, Ellipsis, NotImplemented } = py;
  const osError = py.exceptionType("OSError");
  addValues(module, {
    None,
    True,
    False,
    Ellipsis,
    NotImplemented,
    __debug__: True,
    IOError: osError,
    EnvironmentError: osError,
  });
};
