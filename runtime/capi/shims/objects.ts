// The object protocol: attributes, text, comparison, items and iteration.

import { Fault, type Task, Unsupported } from "../../machine";
import {
  ascii,
  attributeName,
  badInternalCall,
  bytesFromObject,
  COMPARE_OPS,
  type CompareOp,
  call,
  callMethod,
  callSpecial,
  compare,
  dir,
  format,
  getAttr,
  getItem,
  hash,
  hashAddress,
  hashFloat,
  hashUnits,
  hasInstanceDict,
  importModule,
  instanceDict,
  isInstance,
  isSequence,
  isSubclass,
  isTrue,
  iter,
  length,
  lengthHint,
  newCallIterator,
  newSequenceIterator,
  next,
  optionalAttr,
  type PyAny,
  PyBytes,
  PyDict,
  PyInt,
  PyStr,
  type Python,
  repr,
  richCompare,
  setAttr,
  setInstanceDict,
  setItem,
  sizeToC,
  str,
  writeUnraisable,
} from "../../objects";
import {
  bytesAt,
  CHECKED,
  CHECKED_STRING,
  nullError,
  OBJECT,
  OPTIONAL,
  type Output,
  type Parameter,
  RESULT,
  STRING,
  TEXT,
  VALUE,
} from "../parameters";
import { type Caller, family, leaf, named, type Shim, type Shims, shim } from "../shim";

/** The C stack's stand-in from 3.12, when calls in C stop counting towards `sys.getrecursionlimit()`. */
const C_RECURSION_LIMIT = 10_000;
/** No script sets a limit this low, so shallower calls need not ask for it. */
const SHALLOW = 16;

const NAME: Parameter<PyStr> = (caller, call, index) => attributeName(caller.py, OBJECT(caller, call, index));

/** The last argument, where versions differ in those before it. */
const LAST: Parameter<number> = (_, call) => Number(call.arguments.at(-1));

export const OPERATOR: Parameter<CompareOp> = (caller, call, index) => {
  const op = COMPARE_OPS[VALUE(caller, call, index)];
  if (!op)
    throw new Fault(
      "undefined-behaviour",
      `\`${caller.name}\` is given an operator that is not one of \`Py_LT\` to \`Py_GE\``,
    );
  return op;
};

/** Each function with a name as an object, and as a C string. */
function attributeShims(suffix: string, name: Parameter<PyStr>): Shims {
  return {
    [`PyObject_GetAttr${suffix}`]: shim([OBJECT, name], (_, object, key) => getAttr(object, key)),
    [`PyObject_SetAttr${suffix}`]: shim([OBJECT, name, OPTIONAL], setAttribute),
    [`PyObject_DelAttr${suffix}`]: shim([OBJECT, name], (_, object, key) => setAttr(object, key, undefined)),
    [`PyObject_GetOptionalAttr${suffix}`]: getOptional(name),
    [`PyObject_HasAttr${suffix}WithError`]: shim([OBJECT, name], function* (_, object, key) {
      return (yield* optionalAttr(object, key)) !== undefined;
    }),
  };
}

function setAttribute({ py, name }: Caller, object: PyAny, key: PyStr, value: PyAny | undefined): Task<void> {
  const { pending } = py.thread;
  if (!value && pending) {
    const message = `\`${name}\` is given the null result of a call that failed with \`${pending.typeName}\`, and deletes the attribute`;
    py.machine.report({ rule: "unchecked-null", message });
  }
  return setAttr(object, key, value);
}

function getOptional(name: Parameter<PyStr>): Shim {
  return shim([OBJECT, name, RESULT], function* (_, object, key, result) {
    return result(yield* optionalAttr(object, key));
  });
}

/** For the old functions that cannot fail. From 3.13 they report what they swallow. */
export function* swallowing<T>({ py, name }: Caller, work: () => Task<T>): Task<T | undefined> {
  try {
    return yield* work();
  } catch (error) {
    const exception = py.caught(error);
    if (py.minor >= 13) yield* writeUnraisable(exception, undefined, `in ${name}()`);
    return undefined;
  }
}

function hasAttribute(name: Parameter<PyAny>): Shim {
  return shim([OBJECT, name], function* (caller, object, key) {
    return (yield* swallowing(caller, () => optionalAttr(object, attributeName(caller.py, key)))) !== undefined;
  });
}

function shown(show: (object: PyAny) => Task<PyStr>): Shim {
  return shim([OPTIONAL], ({ py }, object) => (object ? show(object) : py.str("<NULL>")));
}

function* toBytes({ py }: Caller, object: PyAny | undefined): Task<PyAny> {
  if (!object) return py.bytes(new TextEncoder().encode("<NULL>"));
  const made = object.type === py.types.bytes ? object : yield* callSpecial(object, "__bytes__");
  if (!made || made instanceof PyBytes) return made ?? (yield* bytesFromObject(object));
  throw py.error("TypeError", `__bytes__ returned non-bytes (type ${made.typeName})`);
}

function dictOf(py: Python, object: PyAny): PyDict {
  const dict = instanceDict(object);
  if (!dict) throw py.error("AttributeError", "This object has no __dict__");
  return dict;
}

function* nextItem(iterator: PyAny): Task<PyAny | undefined> {
  if (iterator.type.slot("tp_iternext")) return yield* next(iterator);
  throw new Fault(
    "unchecked-downcast",
    `\`PyIter_Next\` needs an iterator, and is given an object of type \`${iterator.typeName}\``,
  );
}

/** Gives `PYGEN_NEXT` (1) or `PYGEN_RETURN` (0). */
function* send({ py }: Caller, iterator: PyAny, value: PyAny, result: Output): Task<boolean> {
  if (iterator.type.fromExtension && iterator.type.pointerField("tp_as_async") !== 0)
    throw new Unsupported("`am_send` is not modelled");
  try {
    return result(
      yield* value === py.None && iterator.type.slot("tp_iternext")
        ? callMethod(iterator, "__next__")
        : callMethod(iterator, "send", [value]),
    );
  } catch (error) {
    result(yield* getAttr(py.caught(error, "StopIteration"), "value"));
    return false;
  }
}

function* fileDescriptor({ py }: Caller, object: PyAny): Task<number> {
  const method = object instanceof PyInt ? undefined : yield* optionalAttr(object, "fileno");
  const result = method ? yield* call(method) : object;
  if (!(result instanceof PyInt))
    throw py.error(
      "TypeError",
      method ? "fileno() returned a non-integer" : "argument must be an int, or have a fileno() method.",
    );
  if (result.value !== BigInt.asIntN(32, result.value))
    throw py.error("OverflowError", "Python int too large to convert to C int");
  if (result.value < 0n) throw py.error("ValueError", `file descriptor cannot be a negative integer (${result.value})`);
  return Number(result.value);
}

const recursionDepths = (): Map<unknown, number> => new Map();

function* enterRecursiveCall({ py, state }: Caller, where: string): Task<void> {
  const depths = state.part(recursionDepths);
  const depth = (depths.get(py.thread) ?? 0) + 1;
  let limit = C_RECURSION_LIMIT;
  if (py.minor < 12 && depth > SHALLOW) {
    const set = yield* callMethod(yield* importModule(py, "sys"), "getrecursionlimit");
    limit = Number(set.downcast(PyInt)?.value) - py.thread.depth;
  }
  if (depth > limit) throw py.error("RecursionError", `maximum recursion depth exceeded${where}`);
  depths.set(py.thread, depth);
}

export const OBJECTS: Shims = {
  ...attributeShims("", NAME),
  ...attributeShims("String", STRING),
  _PyObject_LookupAttr: getOptional(NAME),
  PyObject_HasAttr: hasAttribute(OBJECT),
  PyObject_HasAttrString: hasAttribute(STRING),
  PyObject_GenericGetDict: shim([OBJECT], ({ py }, object) => dictOf(py, object)),
  PyObject_GenericSetDict: shim([OBJECT, OPTIONAL], ({ py }, object, dict) => {
    dictOf(py, object);
    if (!dict) throw py.error("TypeError", "cannot delete __dict__");
    if (!(dict instanceof PyDict))
      throw py.error("TypeError", `__dict__ must be set to a dictionary, not a '${dict.typeName}'`);
    setInstanceDict(object, dict);
  }),
  _PyObject_GetDictPtr: leaf([OBJECT], (_, object) => {
    if (!hasInstanceDict(object)) return 0;
    if (object.type.dictOffset > 0) return object.address + object.type.dictOffset;
    throw new Unsupported("`_PyObject_GetDictPtr` of a dictionary that the interpreter manages is not modelled");
  }),
  PyObject_Dir: shim([OBJECT], (_, object) => dir(object)),
  PyObject_Type: shim([CHECKED], (_, object) => object.type),
  PyObject_IsInstance: shim([OBJECT, OBJECT], (_, object, cls) => isInstance(object, cls)),
  PyObject_IsSubclass: shim([OBJECT, OBJECT], (_, derived, cls) => isSubclass(derived, cls)),

  ...family("PyObject_*", { Repr: repr, Str: str, ASCII: ascii }, shown),
  PyObject_Bytes: shim([OPTIONAL], toBytes),
  PyObject_Format: shim([OBJECT, OPTIONAL], ({ py }, object, spec) => {
    if (spec && !(spec instanceof PyStr))
      throw py.error("SystemError", `Format specifier must be a string, not ${spec.typeName}`);
    return format(object, spec);
  }),
  Py_ReprEnter: leaf(
    [OBJECT],
    ({ py: { thread } }, object) => thread.printing.has(object) || void thread.printing.add(object),
  ),
  Py_ReprLeave: leaf([OBJECT], ({ py }, object) => void py.thread.printing.delete(object)),
  Py_EnterRecursiveCall: shim([TEXT], enterRecursiveCall),
  Py_LeaveRecursiveCall: leaf([], ({ py, state }) => {
    const depths = state.part(recursionDepths);
    depths.set(py.thread, (depths.get(py.thread) ?? 0) - 1);
  }),

  PyObject_IsTrue: shim([OBJECT], (_, object) => isTrue(object)),
  PyObject_Not: shim([OBJECT], function* (_, object) {
    return !(yield* isTrue(object));
  }),
  PyObject_RichCompare: shim([OPTIONAL, OPTIONAL, OPERATOR], ({ py }, left, right, op) => {
    if (!left || !right) throw nullError(py, "bad argument to internal function");
    return richCompare(left, right, op);
  }),
  PyObject_RichCompareBool: shim([OPTIONAL, OPTIONAL, OPERATOR], ({ py }, left, right, op) => {
    if (!left || !right) throw nullError(py, "bad argument to internal function");
    return compare(left, right, op);
  }),
  PyObject_Hash: shim([OBJECT], (_, object) => hash(object)),
  ...named(
    "Py_HashPointer _Py_HashPointer PyObject_GenericHash",
    leaf([VALUE], (_, address) => hashAddress(address)),
  ),
  ...named(
    "Py_HashBuffer _Py_HashBytes",
    leaf([VALUE, VALUE], ({ py }, data, size) => hashUnits(bytesAt(py, data, size))),
  ),
  _Py_HashDouble: leaf([VALUE, LAST], (_, object, value) =>
    Number.isNaN(value) && !Number.isNaN(object) ? hashAddress(object) : hashFloat(value),
  ),

  PyObject_Size: shim([CHECKED], function* (_, object) {
    return sizeToC(yield* length(object));
  }),
  PyObject_LengthHint: shim([OBJECT, VALUE], (_, object, fallback) => lengthHint(object, fallback)),
  PyObject_GetItem: shim([CHECKED, CHECKED], (_, object, key) => getItem(object, key)),
  PyObject_SetItem: shim([CHECKED, CHECKED, CHECKED], (_, object, key, value) => setItem(object, key, value)),
  PyObject_DelItem: shim([CHECKED, CHECKED], (_, object, key) => setItem(object, key, undefined)),
  PyObject_DelItemString: shim([CHECKED, CHECKED_STRING], (_, object, key) => setItem(object, key, undefined)),
  PyObject_AsFileDescriptor: shim([OBJECT], fileDescriptor),

  PyObject_GetIter: shim([OBJECT], (_, object) => iter(object)),
  PyObject_GetAIter: shim([OBJECT], function* ({ py }, object) {
    const slot = object.type.slot("am_aiter");
    if (!slot) throw py.error("TypeError", `'${object.typeName}' object is not an async iterable`);
    const iterator = yield* py.scope(() => slot(py, object));
    if (iterator.type.slot("am_anext")) return iterator;
    throw py.error("TypeError", `aiter() returned not an async iterator of type '${iterator.typeName}'`);
  }),
  PyIter_Next: shim([OBJECT], (_, iterator) => nextItem(iterator)),
  PyIter_NextItem: shim([OBJECT, RESULT], function* ({ py }, iterator, result) {
    if (!iterator.type.slot("tp_iternext"))
      throw py.error("TypeError", `expected an iterator, got '${iterator.typeName}'`);
    return result(yield* next(iterator));
  }),
  PyIter_Send: shim([OBJECT, OBJECT, RESULT], send),
  PySeqIter_New: shim([OBJECT], ({ py }, sequence) => {
    if (!isSequence(sequence)) throw badInternalCall(py);
    return newSequenceIterator(sequence);
  }),
  PyCallIter_New: shim([OBJECT, OBJECT], (_, callable, sentinel) => newCallIterator(callable, sentinel)),
};
