// `float` and `complex`, and the conversions between numbers and text.
import { ERANGE, errnoAddress } from "../../libc";
import type { Address } from "../../machine";
import {
  asComplex,
  asDouble,
  badArgument,
  badInternalCall,
  floatFromText,
  formatDouble,
  newComplex,
  PyComplex,
  PyFloat,
  type Python,
  parseDouble,
  raising,
} from "../../objects";
import { complexFromBytes, complexToBytes, latin1, newPyMemString, utf8 } from "../c-memory";
import { A_FLOAT } from "../kinds";
import { assumed, FLAG, OBJECT, OPTIONAL, POINTER, STRUCT, VALUE } from "../parameters";
import { type Caller, family, leaf, named, type Shim, type Shims, shim } from "../shim";

/** `Py_DTSF_*`. */
const Style = { SIGN: 1, ADD_DOT_0: 2, ALTERNATE: 4 } as const;
const FLOAT_PREFIX = /^[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?|nan)/i;

function doubleToString(
  caller: Caller,
  value: number,
  code: number,
  precision: number,
  flags: number,
  kind: Address,
): Address {
  const { py } = caller;
  const type = String.fromCharCode(code);
  if (!"eEfFgGr".includes(type) || (type === "r" && precision !== 0)) throw badInternalCall(py);
  const style = {
    type,
    precision,
    dotZero: (flags & Style.ADD_DOT_0) !== 0,
    alternate: (flags & Style.ALTERNATE) !== 0,
  };
  const text = raising(py, () => formatDouble(value, style));
  if (kind !== 0) py.memory.writeInt(kind, 4, Number.isNaN(value) ? 2 : Number(!Number.isFinite(value)));
  return newPyMemString(caller, utf8(flags & Style.SIGN && !text.startsWith("-") ? `+${text}` : text));
}

function stringToDouble(py: Python, start: Address, end: Address, overflow: Address): number {
  const text = latin1(py.memory.readCString(start));
  const prefix = FLOAT_PREFIX.exec(text)?.[0] ?? "";
  if (end !== 0) py.memory.writePointer(end, start + prefix.length);
  const value = end !== 0 || prefix === text ? parseDouble(prefix) : undefined;
  if (value === undefined) throw py.error("ValueError", `could not convert string to float: '${text.slice(0, 200)}'`);
  if (overflow === 0 || Number.isFinite(value) || /n/i.test(prefix)) return value;
  throw py.error("OverflowError", `value too large to convert to float: '${text.slice(0, 200)}'`);
}

function pack(size: 4 | 8): Shim {
  return shim([VALUE, POINTER, FLAG], ({ py }, value, target, littleEndian) => {
    if (size === 4 && Number.isFinite(value) && !Number.isFinite(Math.fround(value)))
      throw py.error("OverflowError", "float too large to pack with f format");
    const bytes = new Uint8Array((size === 4 ? Float32Array : Float64Array).of(value).buffer);
    py.memory.writeBytes(target, littleEndian ? bytes : bytes.reverse());
  });
}

function unpack(size: 4 | 8): Shim {
  return leaf([POINTER, FLAG], ({ py }, source, littleEndian) => {
    const view = new DataView(py.memory.readBytes(source, size).buffer);
    return size === 4 ? view.getFloat32(0, littleEndian) : view.getFloat64(0, littleEndian);
  });
}

/** Sets `errno` to what `choose` makes of its present value. */
function adjustErrno(py: Python, choose: (errno: number) => number): void {
  const address = errnoAddress(py.machine);
  py.memory.writeInt(address, 4, choose(py.memory.readInt(address, 4, true)));
}

const isInfinite = (value: number): boolean => Math.abs(value) === Number.POSITIVE_INFINITY;

/** The macros that tidy `errno` after a mathematical function, until Python 3.10. */
const ERRNO_MACROS: Shims = {
  ...named(
    "Py_SET_ERRNO_ON_MATH_ERROR Py_SET_ERANGE_IF_OVERFLOW",
    leaf([VALUE], ({ py }, x) => adjustErrno(py, (errno) => errno || (isInfinite(x) ? ERANGE : 0))),
  ),
  Py_ADJUST_ERANGE1: leaf([VALUE], ({ py }, x) =>
    adjustErrno(py, (errno) => (errno === 0 && isInfinite(x) ? ERANGE : errno === ERANGE && x === 0 ? 0 : errno)),
  ),
  Py_ADJUST_ERANGE2: leaf([VALUE, VALUE], ({ py }, ...parts) =>
    adjustErrno(py, (errno) => (parts.some(isInfinite) ? errno || ERANGE : errno === ERANGE ? 0 : errno)),
  ),
  Py_OVERFLOWED: leaf(
    [VALUE],
    ({ py }, x) => x !== 0 && (isInfinite(x) || py.memory.readInt(errnoAddress(py.machine), 4, true) === ERANGE),
  ),
};

export const FLOATS: Shims = {
  ...ERRNO_MACROS,
  PyFloat_FromDouble: shim([VALUE], ({ py }, value) => py.float(value)),
  PyFloat_FromString: shim([OBJECT], (_, text) => floatFromText(text)),
  PyFloat_AsDouble: shim([OPTIONAL], ({ py }, object) => {
    if (!object) throw badArgument(py);
    return object instanceof PyFloat ? object.value : asDouble(object);
  }),
  PyFloat_AS_DOUBLE: leaf([assumed(A_FLOAT)], (_, float) => float.value),
  PyFloat_GetMax: leaf([], () => Number.MAX_VALUE),
  PyFloat_GetMin: leaf([], () => 2 ** -1022),
  ...family("PyFloat_Pack*", { 4: 4, 8: 8 } as const, pack),
  ...family("PyFloat_Unpack*", { 4: 4, 8: 8 } as const, unpack),
  ...family("_PyFloat_Pack*", { 4: 4, 8: 8 } as const, pack),
  ...family("_PyFloat_Unpack*", { 4: 4, 8: 8 } as const, unpack),
  PyOS_double_to_string: shim([VALUE, VALUE, VALUE, VALUE, VALUE], doubleToString),
  PyOS_string_to_double: shim([POINTER, VALUE, VALUE], ({ py }, ...values) => stringToDouble(py, ...values)),

  PyComplex_FromDoubles: shim([VALUE, VALUE], ({ py }, real, imag) => newComplex(py, { real, imag })),
  PyComplex_FromCComplex: shim([STRUCT], ({ py }, bytes) => newComplex(py, complexFromBytes(bytes))),
  PyComplex_AsCComplex: {
    ...shim([OBJECT], function* (_, object) {
      return complexToBytes(yield* asComplex(object));
    }),
    errorValue: complexToBytes({ real: -1, imag: 0 }),
  },
  // Until 3.13 these two do not look for `__complex__`.
  PyComplex_RealAsDouble: shim([OBJECT], function* ({ py }, object) {
    return py.minor >= 13 || object instanceof PyComplex ? (yield* asComplex(object)).real : yield* asDouble(object);
  }),
  PyComplex_ImagAsDouble: shim([OBJECT], function* ({ py }, object) {
    return py.minor >= 13 || object instanceof PyComplex ? (yield* asComplex(object)).imag : 0;
  }),
};
