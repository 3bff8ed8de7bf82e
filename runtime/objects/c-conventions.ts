// What the C API and HPy name and word alike.
import type { BinaryOperator, PyError } from "./core";
import type { Python } from "./python";

/** By the last word of their functions' names, as in `PyNumber_Add` and `HPy_InPlaceAdd`. */
export const C_OPERATORS: Readonly<Record<string, BinaryOperator>> = {
  Add: "+",
  Subtract: "-",
  Multiply: "*",
  MatrixMultiply: "@",
  FloorDivide: "//",
  TrueDivide: "/",
  Remainder: "%",
  Lshift: "<<",
  Rshift: ">>",
  And: "&",
  Or: "|",
  Xor: "^",
};

/** The real message starts with a place in the interpreter's source, which differs from build to build. */
export function badInternalCall(py: Python): PyError {
  return py.error("SystemError", "bad argument to internal function");
}

export function badArgument(py: Python): PyError {
  return py.error("TypeError", "bad argument type for built-in operation");
}
