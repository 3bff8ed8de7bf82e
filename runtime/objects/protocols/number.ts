import type { Task } from "../../machine/task";
import type { SlotsOfSignature } from "../classes/slots";
import { warn, wrongResult } from "../errors";
import type { Borrowed, Bound, PyAny, PyError } from "../object";
import { PyFloat, PyInt } from "../storage/numbers";
import type { ExceptionName } from "../types/exception-names";

/** `PY_SSIZE_T_MAX` as a double, which rounds it up by one. */
export const MAX_SIZE: number = 2 ** 63;
const MAX_SIZE_EXACT = (1n << 63n) - 1n;

export function sizeToC(size: number): number | bigint {
  return size >= MAX_SIZE ? MAX_SIZE_EXACT : size;
}

export const OPERATORS = {
  "+": ["nb_add", "nb_inplace_add"],
  "-": ["nb_subtract", "nb_inplace_subtract"],
  "*": ["nb_multiply", "nb_inplace_multiply"],
  "/": ["nb_true_divide", "nb_inplace_true_divide"],
  "//": ["nb_floor_divide", "nb_inplace_floor_divide"],
  "%": ["nb_remainder", "nb_inplace_remainder"],
  "@": ["nb_matrix_multiply", "nb_inplace_matrix_multiply"],
  "<<": ["nb_lshift", "nb_inplace_lshift"],
  ">>": ["nb_rshift", "nb_inplace_rshift"],
  "&": ["nb_and", "nb_inplace_and"],
  "|": ["nb_or", "nb_inplace_or"],
  "^": ["nb_xor", "nb_inplace_xor"],
  divmod: ["nb_divmod", undefined],
} as const;

export const UNARY_OPERATORS = {
  "-": "nb_negative",
  "+": "nb_positive",
  "~": "nb_invert",
  abs: "nb_absolute",
} as const;

export type BinaryOperator = keyof typeof OPERATORS | "**";
export type UnaryOperator = keyof typeof UNARY_OPERATORS;

/** Tries each operand's slot once; the right one's first if its class derives from the left one's. */
function* tryOperands(
  name: SlotsOfSignature<"operator" | "power">,
  left: PyAny,
  right: PyAny,
  third: PyAny,
): Task<Bound | undefined> {
  const { py, type } = left;
  const other = right.type;
  const ours = type.slot(name);
  const theirs = other === type ? undefined : other.slot(name);
  const slots = theirs === ours || !theirs ? [ours] : other.isSubtype(type) ? [theirs, ours] : [ours, theirs];
  if (third !== py.None && !slots.includes(third.type.slot(name))) slots.push(third.type.slot(name));
  for (const slot of slots) {
    const result = slot && (yield* py.scope(() => slot(py, left, right, third)));
    if (result && result !== py.NotImplemented) return result;
  }
  return undefined;
}

function unsupportedOperands(symbol: string, left: PyAny, right: PyAny): PyError {
  return left.py.error(
    "TypeError",
    `unsupported operand type(s) for ${symbol}: '${left.typeName}' and '${right.typeName}'`,
  );
}

/** `+` and `*` fall back on the sequence slots. */
function* trySequences(operator: BinaryOperator, left: PyAny, right: PyAny, inPlace: boolean): Task<Bound | undefined> {
  const { py, type } = left;
  if (operator === "+") {
    const concat = (inPlace ? type.slot("sq_inplace_concat") : undefined) ?? type.slot("sq_concat");
    return concat && (yield* py.scope(() => concat(py, left, right)));
  }
  if (operator !== "*") return undefined;
  const own = (inPlace ? type.slot("sq_inplace_repeat") : undefined) ?? type.slot("sq_repeat");
  const repeat = own ?? right.type.slot("sq_repeat");
  if (!repeat) return undefined;
  const [sequence, times] = own ? [left, right] : [right, left];
  if (!hasIndex(times)) throw py.error("TypeError", `can't multiply sequence by non-int of type '${times.typeName}'`);
  const count = yield* asSize(times, "OverflowError");
  return yield* py.scope(() => repeat(py, sequence, count));
}

export function* binaryOp(operator: BinaryOperator, left: Borrowed, right: Borrowed): Task<Bound> {
  if (operator === "**") return yield* power(left, right);
  const result =
    (yield* tryOperands(OPERATORS[operator][0], left, right, left.py.None)) ??
    (yield* trySequences(operator, left, right, false));
  if (!result) throw unsupportedOperands(operator === "divmod" ? "divmod()" : operator, left, right);
  return result;
}

export function* inPlaceOp(operator: BinaryOperator, left: Borrowed, right: Borrowed): Task<Bound> {
  const { py } = left;
  if (operator === "**") return yield* power(left, right, py.None, true);
  const [plain, inPlace] = OPERATORS[operator];
  const slot = inPlace && left.type.slot(inPlace);
  const changed = slot && (yield* py.scope(() => slot(py, left, right)));
  if (changed && changed !== py.NotImplemented) return changed;
  const result =
    (yield* tryOperands(plain, left, right, py.None)) ?? (yield* trySequences(operator, left, right, true));
  if (!result) throw unsupportedOperands(`${operator}=`, left, right);
  return result;
}

export function* power(
  base: Borrowed,
  exponent: Borrowed,
  modulus: Borrowed = base.py.None,
  inPlace: boolean = false,
): Task<Bound> {
  const { py } = base;
  const slot = inPlace ? base.type.slot("nb_inplace_power") : undefined;
  const changed = slot && (yield* py.scope(() => slot(py, base, exponent, modulus)));
  const result =
    changed && changed !== py.NotImplemented ? changed : yield* tryOperands("nb_power", base, exponent, modulus);
  if (result) return result;
  const symbol = inPlace ? "**=" : "** or pow()";
  if (modulus === py.None) throw unsupportedOperands(symbol, base, exponent);
  const types = [base, exponent, modulus].map((operand) => `'${operand.typeName}'`).join(", ");
  throw py.error("TypeError", `unsupported operand type(s) for ${symbol}: ${types}`);
}

export function* unaryOp(operator: UnaryOperator, operand: Borrowed): Task<Bound> {
  const { py } = operand;
  const slot = operand.type.slot(UNARY_OPERATORS[operator]);
  if (slot) return yield* py.scope(() => slot(py, operand));
  throw py.error(
    "TypeError",
    `bad operand type for ${operator === "abs" ? "abs()" : `unary ${operator}`}: '${operand.typeName}'`,
  );
}

export function hasIndex(object: Borrowed): boolean {
  return object instanceof PyInt || object.type.slotPointer("nb_index") !== 0;
}

/** The result may be a `bool`, or of another subclass of `int`. */
export function* index(object: Borrowed): Task<Bound<PyInt>> {
  const { py } = object;
  if (object instanceof PyInt) return py.hold(object);
  const slot = object.type.slot("nb_index");
  if (!slot) throw py.error("TypeError", `'${object.typeName}' object cannot be interpreted as an integer`);
  const result = yield* py.scope(() => slot(py, object));
  const int = result.downcast(PyInt);
  if (!int)
    throw wrongResult(object, "__index__", "an int", result, `__index__ returned non-int (type ${result.typeName})`);
  if (int.type !== py.types.int) yield* warnOfSubclass("__index__", "int", int);
  return int;
}

function warnOfSubclass(method: string, kind: string, result: PyAny): Task<void> {
  const ability = `The ability to return an instance of a strict subclass of ${kind} is deprecated`;
  const text = `${method} returned non-${kind} (type ${result.typeName}).  ${ability}, and may be removed in a future version of Python.`;
  return warn(result.py, "DeprecationWarning", text);
}

/** A `Py_ssize_t`, exact up to 2^53. */
export function* asSize(object: Borrowed, overflow: ExceptionName | "clamp" = "OverflowError"): Task<number> {
  const { value } = object instanceof PyInt ? object : yield* index(object);
  if (value <= MAX_SIZE_EXACT && value >= -MAX_SIZE_EXACT - 1n) return Number(value);
  if (overflow === "clamp") return value < 0n ? -MAX_SIZE : MAX_SIZE;
  throw object.py.error(overflow, `cannot fit '${object.typeName}' into an index-sized integer`);
}

/** As `PyFloat_AsDouble`. */
export function* asDouble(object: Borrowed): Task<number> {
  const { py, type } = object;
  if (object instanceof PyFloat) return object.value;
  const slot = type.slot("nb_float");
  if (!slot) {
    if (!hasIndex(object)) throw py.error("TypeError", `must be real number, not ${type.name}`);
    const value = Number((yield* index(object)).value);
    if (!Number.isFinite(value)) throw py.error("OverflowError", "int too large to convert to float");
    return value;
  }
  const result = yield* py.scope(() => slot(py, object));
  const float = result.downcast(PyFloat);
  if (!float)
    throw wrongResult(
      object,
      "__float__",
      "a float",
      result,
      `${type.name}.__float__ returned non-float (type ${result.typeName})`,
    );
  if (float.type !== py.types.float) yield* warnOfSubclass(`${type.name}.__float__`, "float", float);
  return float.value;
}
