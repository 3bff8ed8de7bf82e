// What `int(x)`, `float(x)`, `complex(x)` and `bytes(x)` do with one argument; the C API has a function for each.
import type { Task } from "../../machine/task";
import {
  asDouble,
  askLength,
  BufferFlag,
  bufferBytes,
  call,
  forEach,
  hasBuffer,
  hasIndex,
  index,
  iter,
  lookupSpecial,
  type PyAny,
  PyBytes,
  PyFloat,
  PyInt,
  PyStr,
  reprText,
  settle,
  warn,
} from "../core";
import { PyComplex } from "./complex-storage";
import { raising } from "./define";
import { byteValue, pointsOf } from "./operands";
import type { Complex } from "./pure/complex";
import { numeralOf, parseDouble, parseInteger } from "./pure/number-text";
import { reprBytes } from "./pure/repr";
import { textOf } from "./pure/units";

export function isNumber(value: PyAny): boolean {
  const { type } = value;
  return hasIndex(value) || !!type.slot("nb_int") || !!type.slot("nb_float") || value instanceof PyComplex;
}

function* warnOfSubclass(result: PyAny, method: string, expected: string): Task<void> {
  const message =
    `${method} returned non-${expected} (type ${result.typeName}).  The ability to return an instance of a strict ` +
    `subclass of ${expected} is deprecated, and may be removed in a future version of Python.`;
  yield* warn(result.py, "DeprecationWarning", message);
}

/** `source` is a str or has a buffer. */
export function* intFromText(source: PyAny, base: number): Task<PyInt> {
  const { py } = source;
  const units = source instanceof PyStr ? pointsOf(source) : yield* bufferBytes(source);
  const value = raising(py, () => parseInteger(source instanceof PyStr ? numeralOf(units) : textOf(units), base));
  if (value !== undefined) return py.int(value);
  const shown = source instanceof PyStr ? yield* reprText(source) : reprBytes(units);
  throw py.error("ValueError", `invalid literal for int() with base ${base}: ${[...shown].slice(0, 200).join("")}`);
}

export function* toInt(value: PyAny): Task<PyInt> {
  const { py } = value;
  const exact = (result: PyInt): PyInt => (result.type === py.types.int ? result : py.int(result.value));
  const slot = value.type.slot("nb_int");
  if (slot) {
    const result = yield* settle(slot(py, value));
    if (!(result instanceof PyInt)) throw py.error("TypeError", `__int__ returned non-int (type ${result.typeName})`);
    if (result.type !== py.types.int) yield* warnOfSubclass(result, "__int__", "int");
    return exact(result);
  }
  if (hasIndex(value)) return exact(yield* index(value));
  const truncate = yield* lookupSpecial(value, "__trunc__");
  if (truncate) {
    yield* warn(py, "DeprecationWarning", "The delegation of int() to __trunc__ is deprecated.");
    const result = yield* call(truncate, []);
    if (!hasIndex(result)) throw py.error("TypeError", `__trunc__ returned non-Integral (type ${result.typeName})`);
    return exact(yield* index(result));
  }
  if (value instanceof PyStr || hasBuffer(value)) return yield* intFromText(value, 10);
  const expected = "a string, a bytes-like object or a real number";
  throw py.error("TypeError", `int() argument must be ${expected}, not '${value.typeName}'`);
}

export function* floatFromText(source: PyAny): Task<PyFloat> {
  const { py } = source;
  if (!(source instanceof PyStr || hasBuffer(source))) {
    throw py.error("TypeError", `float() argument must be a string or a real number, not '${source.typeName}'`);
  }
  const value = parseDouble(source instanceof PyStr ? numeralOf(pointsOf(source)) : textOf(yield* bufferBytes(source)));
  if (value !== undefined) return py.float(value);
  throw py.error("ValueError", `could not convert string to float: ${yield* reprText(source)}`);
}

export function* toFloat(value: PyAny): Task<PyFloat> {
  const { py } = value;
  const slot = value.type.slot("nb_float");
  if (!slot) return hasIndex(value) ? py.float(yield* asDouble(value)) : yield* floatFromText(value);
  const result = yield* settle(slot(py, value));
  const method = `${value.typeName}.__float__`;
  if (!(result instanceof PyFloat))
    throw py.error("TypeError", `${method} returned non-float (type ${result.typeName})`);
  if (result.type === py.types.float) return result;
  yield* warnOfSubclass(result, method, "float");
  return py.float(result.value);
}

export function* complexFromMethod(value: PyAny): Task<PyComplex | undefined> {
  const { py } = value;
  const method = yield* lookupSpecial(value, "__complex__");
  if (!method) return undefined;
  const result = yield* call(method, []);
  if (!(result instanceof PyComplex)) {
    throw py.error("TypeError", `__complex__ returned non-complex (type ${result.typeName})`);
  }
  if (result.type !== py.types.complex) yield* warnOfSubclass(result, "__complex__", "complex");
  return result;
}

/** As `PyComplex_AsCComplex`. */
export function* asComplex(value: PyAny): Task<Complex> {
  const complex = value instanceof PyComplex ? value : yield* complexFromMethod(value);
  return complex?.value ?? { real: yield* asDouble(value), imag: 0 };
}

export function* bytesFromMethod(value: PyAny): Task<PyBytes | undefined> {
  const method = yield* lookupSpecial(value, "__bytes__");
  if (!method) return undefined;
  const result = yield* call(method, []);
  if (result instanceof PyBytes) return result;
  throw value.py.error("TypeError", `__bytes__ returned non-bytes (type ${result.typeName})`);
}

/** The contents of a buffer, or the integers of an iterable. `refusal` is for what is neither. */
export function* gatherBytes(source: PyAny, refusal: string, outOfRange?: string, presize = false): Task<Uint8Array> {
  const { py } = source;
  if (hasBuffer(source)) return yield* bufferBytes(source, BufferFlag.FULL_RO);
  let iterator: PyAny;
  try {
    iterator = yield* iter(source);
  } catch (error) {
    py.caught(error, "TypeError");
    throw py.error("TypeError", refusal);
  }
  if (presize) yield* askLength(source);
  const bytes: number[] = [];
  yield* forEach(iterator, function* (item) {
    bytes.push(yield* byteValue(item, outOfRange));
  });
  return new Uint8Array(bytes);
}

/** As `PyBytes_FromObject`. */
export function* bytesFromObject(source: PyAny): Task<PyBytes> {
  const { py } = source;
  if (source instanceof PyBytes && source.type === py.types.bytes) return source;
  const refusal = `cannot convert '${source.typeName}' object to bytes`;
  if (source instanceof PyStr) throw py.error("TypeError", refusal);
  return py.bytes(yield* gatherBytes(source, refusal, "bytes must be in range(0, 256)", true));
}
