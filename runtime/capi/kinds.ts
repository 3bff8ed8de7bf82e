// The concrete kinds of object that parameters ask for.
import {
  PyBuiltinFunction,
  PyByteArray,
  PyBytes,
  PyDict,
  PyException,
  PyFloat,
  PyInt,
  PyList,
  PyMemoryView,
  PyMethod,
  PyModule,
  PySequence,
  PySet,
  PySlice,
  PyStr,
  PyTuple,
  PyWeakRef,
} from "../objects";
import type { Kind } from "./parameters";

export const A_BYTEARRAY: Kind<PyByteArray> = [PyByteArray, "a `bytearray`"];
export const A_BYTES: Kind<PyBytes> = [PyBytes, "a `bytes`"];
export const A_C_FUNCTION: Kind<PyBuiltinFunction> = [PyBuiltinFunction, "a built-in function"];
export const A_DICT: Kind<PyDict> = [PyDict, "a `dict`"];
export const A_FLOAT: Kind<PyFloat> = [PyFloat, "a `float`"];
export const A_LIST: Kind<PyList> = [PyList, "a `list`"];
export const A_LIST_OR_TUPLE: Kind<PySequence> = [PySequence, "a `list` or a `tuple`"];
export const A_MEMORYVIEW: Kind<PyMemoryView> = [PyMemoryView, "a `memoryview`"];
export const A_METHOD: Kind<PyMethod> = [PyMethod, "a bound method"];
export const A_MODULE: Kind<PyModule> = [PyModule, "a module"];
export const A_SET: Kind<PySet> = [PySet, "a `set`"];
export const A_SLICE: Kind<PySlice> = [PySlice, "a `slice`"];
export const A_STR: Kind<PyStr> = [PyStr, "a `str`"];
export const A_TUPLE: Kind<PyTuple> = [PyTuple, "a `tuple`"];
export const A_WEAK_REFERENCE: Kind<PyWeakRef> = [PyWeakRef, "a weak reference"];
export const AN_EXCEPTION: Kind<PyException> = [PyException, "an exception"];
export const AN_INT: Kind<PyInt> = [PyInt, "an `int`"];
