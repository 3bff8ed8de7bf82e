// What int, float and complex have in common.
import { type Method, oneArg, type PyAny, type Python, str, strFromCodePoints } from "../core";
import { pointsOf, strArgument } from "./operands";
import type { Units } from "./pure/units";

/** Makes binary slots for a type whose operands `read` accepts; they decline any other. */
export function binarySlots<V>(read: (value: PyAny) => V | undefined) {
  return (operate: (py: Python, left: V, right: V) => PyAny) =>
    (py: Python, first: PyAny, second: PyAny): PyAny => {
      const left = read(first);
      const right = left === undefined ? undefined : read(second);
      return left === undefined || right === undefined ? py.NotImplemented : operate(py, left, right);
    };
}

export function formatMethod<V, T extends PyAny & { readonly value: V }>(
  format: (value: V, spec: Units, typeName: string) => Units,
): Method<T> {
  return oneArg<T>((py, self, value) => {
    const spec = pointsOf(strArgument(value, "__format__() argument"));
    return spec.length === 0 ? str(self) : strFromCodePoints(py, format(self.value, spec, self.typeName));
  });
}

/** JavaScript compares a bigint with a number exactly. */
export function signOfDifference(left: number | bigint, right: number | bigint): number {
  return left < right ? -1 : left > right ? 1 : 0;
}
