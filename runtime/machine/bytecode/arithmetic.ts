// Bytecode for operators and conversions.
import { type ArithmeticOperator, type ComparisonOperator, integerOperation } from "../../c";
import { isComparison } from "../../c/ir";
import { type Assembler, ZERO } from "./assembler";
import type { Step } from "./code";
import { divisionFault, shiftFault } from "./faults";
import { Op } from "./opcodes";
import {
  convertScalar,
  INT32,
  INT64,
  isUninitialised,
  markUninitialised,
  REGISTER_WORDS,
  type Representation,
  readAddress,
  readInteger,
  readScalar,
  writeAddress,
  writeScalar,
} from "./registers";
import { emitSoftwareBinary, emitSoftwareConversion, emitSoftwareUnary } from "./software-floats";

export type Operator = ArithmeticOperator | ComparisonOperator;

/** By operator: the 32-bit, 64-bit and floating operations. */
const ARITHMETIC: Readonly<Record<ArithmeticOperator, readonly [Op, Op | undefined, Op?]>> = {
  "+": [Op.Add32, Op.Add64, Op.AddFloat],
  "-": [Op.Subtract32, Op.Subtract64, Op.SubtractFloat],
  "*": [Op.Multiply32, Op.Multiply64, Op.MultiplyFloat],
  "/": [Op.Divide32, undefined, Op.DivideFloat],
  "%": [Op.Divide32, undefined],
  "&": [Op.And, Op.And],
  "|": [Op.Or, Op.Or],
  "^": [Op.Xor, Op.Xor],
  "<<": [Op.ShiftLeft32, Op.ShiftLeft64],
  ">>": [Op.ShiftRight32, Op.ShiftRight64],
};

/** Each comparison of integers as `==` or `<`. */
export const COMPARISONS: Readonly<
  Record<ComparisonOperator, { equality: boolean; swapped: boolean; inverted: boolean }>
> = {
  "==": { equality: true, swapped: false, inverted: false },
  "!=": { equality: true, swapped: false, inverted: true },
  "<": { equality: false, swapped: false, inverted: false },
  ">": { equality: false, swapped: true, inverted: false },
  "<=": { equality: false, swapped: true, inverted: true },
  ">=": { equality: false, swapped: false, inverted: true },
};

export function emitBinary(
  assembler: Assembler,
  operator: Operator,
  held: Representation,
  d: number,
  a: number,
  b: number,
): void {
  if (held.format) emitSoftwareBinary(assembler, operator, held, d, a, b);
  else if (isComparison(operator)) emitComparison(assembler, operator, held, d, a, b);
  else emitArithmetic(assembler, operator, held, d, a, b);
}

function emitArithmetic(
  assembler: Assembler,
  operator: ArithmeticOperator,
  held: Representation,
  d: number,
  a: number,
  b: number,
): void {
  const [narrow, wide, floating] = ARITHMETIC[operator];
  if (held.kind === "float" && floating) assembler.emit(floating, d, a, b, Number(held.bits === 32));
  else if (held.bits > 64) assembler.step(exactStep(operator, held, d, a, b));
  else if (held.bits > 32 && wide === undefined) emitDivide64(assembler, operator, held, d, a, b);
  else if (wide === undefined) assembler.emit(narrow, d, a, b, Number(operator === "%"), Number(held.signed));
  else assembler.emit(held.bits > 32 ? wide : narrow, d, a, b, held.signed ? -1 : 0);
}

function emitComparison(
  assembler: Assembler,
  operator: ComparisonOperator,
  held: Representation,
  d: number,
  a: number,
  b: number,
): void {
  const { equality, swapped, inverted } = COMPARISONS[operator];
  const [left, right] = swapped ? [b, a] : [a, b];
  if (held.kind === "float") {
    // With NaN, `a <= b` is not the inverse of `b < a`.
    if (equality) assembler.emit(Op.EqualFloat, d, left, right, Number(inverted));
    else if (inverted) assembler.emit(Op.LessOrEqualFloat, d, right, left);
    else assembler.emit(Op.LessFloat, d, left, right);
  } else if (held.bits > 64) {
    assembler.step(({ thread, base }) => {
      const [x, y] = [readInteger(thread, base + left, held), readInteger(thread, base + right, held)];
      const unknown = isUninitialised(thread, base + a, held) || isUninitialised(thread, base + b, held);
      writeScalar(thread, base + d, INT32, Number((equality ? x === y : x < y) !== inverted));
      if (unknown) markUninitialised(thread, base + d, INT32);
    });
  } else {
    const [equal, less] = held.bits > 32 ? [Op.Equal64, Op.Less64] : [Op.Equal32, Op.Less32];
    assembler.emit(equality ? equal : less, d, left, right, Number(inverted), held.signed ? 0 : 1 << 31);
  }
}

/** Doubles are exact, and quick, while both operands are small. */
function emitDivide64(
  assembler: Assembler,
  operator: ArithmeticOperator,
  held: Representation,
  d: number,
  a: number,
  b: number,
): void {
  const exact = exactStep(operator, held, d, a, b);
  const least = held.signed ? -Number.MAX_SAFE_INTEGER : 0;
  assembler.step((frame) => {
    const { thread, base } = frame;
    const x = readAddress(thread, base + a);
    const y = readAddress(thread, base + b);
    const small = x >= least && x <= Number.MAX_SAFE_INTEGER && y > 0 && y <= Number.MAX_SAFE_INTEGER;
    if (!small || isUninitialised(thread, base + a, held) || isUninitialised(thread, base + b, held)) exact(frame);
    else writeAddress(thread, base + d, operator === "%" ? x % y : (x - (x % y)) / y);
  });
}

function exactStep(operator: ArithmeticOperator, held: Representation, d: number, a: number, b: number): Step {
  const shifts = operator === "<<" || operator === ">>";
  const divides = operator === "/" || operator === "%";
  const right = shifts ? INT32 : held;
  const least = -(1n << BigInt(held.bits - 1));
  return (frame) => {
    const { thread, base } = frame;
    if (shifts || divides) frame.require(b, right);
    const unknown = isUninitialised(thread, base + a, held) || isUninitialised(thread, base + b, right);
    const [x, y] = [readInteger(thread, base + a, held), readInteger(thread, base + b, right)];
    if (divides && (y === 0n || (x === least && y === -1n))) throw divisionFault(frame, y === 0n);
    const result = integerOperation(operator, x, y, held.bits);
    if (result === undefined) throw shiftFault(frame, Number(y), 0, held.bits);
    writeScalar(thread, base + d, held, result);
    if (unknown) markUninitialised(thread, base + d, held);
  };
}

export function emitUnary(assembler: Assembler, operator: "-" | "~", held: Representation, d: number, a: number): void {
  if (held.format) emitSoftwareUnary(assembler, operator, held, d, a);
  else if (operator === "~") emitBinary(assembler, "^", held, d, a, assembler.constant(held, -1n));
  else if (held.kind === "float") assembler.emit(Op.Xor, d, a, assembler.constant(INT64, 1n << 63n));
  else emitBinary(assembler, "-", held, d, assembler.constant(held, 0n), a);
}

export function emitMove(assembler: Assembler, registers: number, d: number, a: number): void {
  for (let at = 0; at < registers * REGISTER_WORDS; at += REGISTER_WORDS) assembler.emit(Op.Move, d + at, a + at);
}

export function emitConversion(
  assembler: Assembler,
  to: Representation,
  from: Representation,
  d: number,
  a: number,
): void {
  if (to === from) {
    emitMove(assembler, to.words / REGISTER_WORDS, d, a);
  } else if (to.format || from.format) {
    emitSoftwareConversion(assembler, to, from, d, a);
  } else if (to.kind === "bool") {
    emitComparison(assembler, "!=", from, d, a, assembler.constant(from, 0n));
  } else if (to.kind === "float" || from.kind === "float" || to.bits > 64) {
    const read = from.kind === "pointer" ? readInteger : readScalar;
    assembler.step(({ thread, base }) => {
      const unknown = isUninitialised(thread, base + a, from);
      const value = read(thread, base + a, from);
      writeScalar(thread, base + d, to, convertScalar(value, to));
      if (unknown) markUninitialised(thread, base + d, to);
    });
  } else if (to.bits < 32) {
    assembler.emit(to.signed ? Op.NarrowSigned : Op.NarrowUnsigned, d, a, ZERO, 32 - to.bits);
  } else {
    assembler.emit(to.bits > 32 && from.bits <= 32 ? Op.Widen : Op.Move, d, a, ZERO, from.signed ? -1 : 0);
  }
}
