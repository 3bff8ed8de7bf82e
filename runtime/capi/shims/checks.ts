// Type tests. Each dereferences its argument, so null is a fault.
import {
  hasBuffer,
  hasIndex,
  isCallable,
  isExceptionClass,
  isIterator,
  isMapping,
  isNumber,
  isSequence,
  isWeakProxy,
  type PyAny,
  PyContextVar,
  PyException,
  type Python,
  PyWeakRef,
} from "../../objects";
import { OBJECT, OPTIONAL } from "../parameters";
import { family, leaf, type Shims } from "../shim";

type TypeName = keyof Python["types"];
type Test = (object: PyAny) => boolean;

function instanceOf(...names: readonly TypeName[]): Test {
  return ({ py, type }) => names.some((name) => type.isSubtype(py.types[name]));
}

function exactly(...names: readonly TypeName[]): Test {
  return ({ py, type }) => names.some((name) => type === py.types[name]);
}

/** For a type that scenarios define, and that cannot be subclassed. */
function builtinNamed(name: string): Test {
  return ({ type }) => type.definition?.name === name;
}

/** Those with both a `_Check` and a `_CheckExact`. */
const SUBCLASSABLE: Readonly<Record<string, readonly TypeName[]>> = {
  // No `frozendict` can be made.
  PyAnyDict: ["dict"],
  PyFrozenDict: [],
  PyAnySet: ["set", "frozenset"],
  PyByteArray: ["bytearray"],
  PyBytes: ["bytes"],
  PyCFunction: ["builtinFunction"],
  PyComplex: ["complex"],
  PyDict: ["dict"],
  PyFloat: ["float"],
  PyFrozenSet: ["frozenset"],
  PyList: ["list"],
  PyLong: ["int"],
  PyModule: ["module"],
  PySet: ["set"],
  PyTuple: ["tuple"],
  PyType: ["type"],
  PyUnicode: ["str"],
};

const TESTS: Readonly<Record<string, Test>> = {
  PyBool_Check: exactly("bool"),
  PyCallIter_Check: exactly("callIterator"),
  PyCapsule_CheckExact: exactly("capsule"),
  PyDictItems_Check: instanceOf("dictItems"),
  PyDictKeys_Check: instanceOf("dictKeys"),
  PyDictValues_Check: instanceOf("dictValues"),
  PyDictViewSet_Check: instanceOf("dictKeys", "dictItems"),
  PyMemoryView_Check: exactly("memoryview"),
  PyMethod_Check: exactly("method"),
  PyRange_Check: exactly("range"),
  PySeqIter_Check: exactly("sequenceIterator"),
  PySlice_Check: exactly("slice"),
  PyWeakref_Check: (object) => object instanceof PyWeakRef,
  PyWeakref_CheckProxy: isWeakProxy,
  PyWeakref_CheckRef: instanceOf("weakref"),
  PyWeakref_CheckRefExact: exactly("weakref"),
  PyExceptionClass_Check: isExceptionClass,
  PyExceptionInstance_Check: (object) => object instanceof PyException,
  PyContextVar_CheckExact: (object) => object instanceof PyContextVar,

  PyAsyncGen_CheckExact: builtinNamed("async_generator"),
  PyCell_Check: builtinNamed("cell"),
  PyCode_Check: builtinNamed("code"),
  PyCoro_CheckExact: builtinNamed("coroutine"),
  PyFrame_Check: builtinNamed("frame"),
  PyFunction_Check: builtinNamed("function"),
  PyGen_Check: builtinNamed("generator"),
  PyGen_CheckExact: builtinNamed("generator"),
  PyInstanceMethod_Check: builtinNamed("instancemethod"),
  PyTraceBack_Check: builtinNamed("traceback"),

  PyAIter_Check: ({ type }) => type.slotPointer("am_anext") !== 0,
  PyIndex_Check: hasIndex,
  PyIter_Check: isIterator,
  PyObject_CheckBuffer: hasBuffer,
  PySequence_Check: isSequence,
};

const NULL_TOLERANT: Readonly<Record<string, Test>> = {
  PyCallable_Check: isCallable,
  PyMapping_Check: isMapping,
  PyNumber_Check: isNumber,
};

const check = (test: Test) => leaf([OBJECT], (_, object) => test(object));

export const CHECKS: Shims = {
  ...family("*_Check", SUBCLASSABLE, (names) => check(instanceOf(...names))),
  ...family("*_CheckExact", SUBCLASSABLE, (names) => check(exactly(...names))),
  ...family("*", TESTS, check),
  ...family("*", NULL_TOLERANT, (test) => leaf([OPTIONAL], (_, object) => object !== undefined && test(object))),
};
