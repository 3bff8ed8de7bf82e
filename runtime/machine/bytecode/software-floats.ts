// Bytecode for `long double` and the complex types.
import { negate, toNumber, truncate } from "../../c/exact";
import { isComparison } from "../../c/ir";
import {
  compareParts,
  isNonZero,
  operateOnParts,
  type Parts,
  packParts,
  realParts,
  type SoftwareType,
  unpackParts,
} from "../../c/software-floats";
import { STEP_COST } from "../limits";
import type { Operator } from "./arithmetic";
import type { Assembler } from "./assembler";
import { INT32, isUninitialised, markUninitialised, type Representation, readScalar, writeScalar } from "./registers";

/** C's conversion from these types, as `convertScalar` is from the others. A software result is its bits. */
export function convertParts(parts: Parts, to: Representation): number | bigint {
  const [real] = parts;
  if (to.format) return packParts(parts, to.format);
  if (to.kind === "bool") return Number(isNonZero(parts));
  if (to.kind === "float") return toNumber(real, to.bits === 32 ? 4 : 8);
  const least = -(1n << BigInt((to.bits === 32 && !to.signed ? 64 : to.bits) - 1));
  const whole = typeof real !== "number" ? truncate(real) : real === 0 ? 0n : least;
  return whole < least || whole >= (to.signed ? -least : -2n * least) ? least : whole;
}

/** The result is uninitialised if any bit of an operand is. */
function emitComputed(
  assembler: Assembler,
  to: Representation,
  d: number,
  from: Representation,
  operands: readonly number[],
  compute: (...values: Parts[]) => Parts,
): void {
  assembler.step(({ thread, base, processor }) => {
    const unknown = operands.some((register) => isUninitialised(thread, base + register, from));
    const values = operands.map((register) => {
      const value = readScalar(thread, base + register, from);
      return from.format ? unpackParts(BigInt(value), from.format) : realParts(value);
    });
    writeScalar(thread, base + d, to, convertParts(compute(...values), to));
    if (unknown) markUninitialised(thread, base + d, to);
    processor.scheduler.fuel -= STEP_COST.softwareFloat;
  });
}

export function emitSoftwareConversion(
  assembler: Assembler,
  to: Representation,
  from: Representation,
  d: number,
  a: number,
): void {
  emitComputed(assembler, to, d, from, [a], (value) => value);
}

export function emitSoftwareBinary(
  assembler: Assembler,
  operator: Operator,
  held: Representation,
  d: number,
  a: number,
  b: number,
): void {
  if (isComparison(operator)) {
    emitComputed(assembler, INT32, d, held, [a, b], (x, y) => realParts(Number(compareParts(operator, x, y))));
  } else {
    emitComputed(assembler, held, d, held, [a, b], (x, y) =>
      operateOnParts(operator, x, y, held.format as SoftwareType),
    );
  }
}

/** GNU's `~` is the conjugate. */
export function emitSoftwareUnary(
  assembler: Assembler,
  operator: "-" | "~",
  held: Representation,
  d: number,
  a: number,
): void {
  emitComputed(assembler, held, d, held, [a], ([real, imaginary]) => [
    operator === "-" ? negate(real) : real,
    negate(imaginary),
  ]);
}
