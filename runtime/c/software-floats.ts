// The floating types that JavaScript lacks: `long double` and the complex ones. A value travels as its bits in memory.
import type { CType, FloatType } from "./ctype";
import {
  absolute,
  add,
  compareExact,
  decodeFloat,
  divide,
  type Exact,
  encodeFloat,
  exact,
  type FloatSize,
  multiply,
  negate,
  parseExact,
  roundTo,
  standIn,
  subtract,
} from "./exact";
import type { FloatLiteral } from "./tree";

export type SoftwareType = FloatType & { readonly size: FloatSize };
/** A real value has an imaginary part of 0. */
export type Parts = readonly [real: Exact, imaginary: Exact];

export function isSoftwareFloat(type: CType): type is SoftwareType {
  return type.kind === "float" && type.size !== 2 && (type.size === 16 || type.complex === true);
}

export function packParts([real, imaginary]: Parts, { size, complex }: SoftwareType): bigint {
  return encodeFloat(real, size) | (complex ? encodeFloat(imaginary, size) << BigInt(8 * size) : 0n);
}

export function unpackParts(bits: bigint, { size, complex }: SoftwareType): Parts {
  return [decodeFloat(bits, size), complex ? decodeFloat(bits >> BigInt(8 * size), size) : 0];
}

/** A literal of a complex type, such as `2.0i`, is imaginary. */
export function literalParts({ first, type }: FloatLiteral): Parts {
  const value = parseExact(first.text);
  return type.kind === "float" && type.complex ? [0, value] : [value, 0];
}

export function isNonZero(parts: Parts): boolean {
  return parts.some((part) => part !== 0);
}

const OPERATIONS: Readonly<Record<string, (x: Exact, y: Exact) => Exact>> = {
  "+": add,
  "-": subtract,
  "*": multiply,
  "/": divide,
};

const isInfinite = (x: Exact): boolean => x === Infinity || x === -Infinity;

/** For `+`, `-`, `*` and `/`. Each step of a product or a quotient is rounded where gcc's run-time library rounds it. */
export function operateOnParts(operator: string, left: Parts, right: Parts, { size, complex }: SoftwareType): Parts {
  const [a, b] = left;
  const [c, d] = right;
  const step = (x: Exact, sign: string, y: Exact): Exact =>
    roundTo(OPERATIONS[sign]?.(x, y) ?? Number.NaN, operator === "/" && size === 4 ? 8 : size);
  if (!complex) return [step(a, operator, c), 0];
  if (operator === "+" || operator === "-") return [step(a, operator, c), step(b, operator, d)];
  // A real or an imaginary factor leaves no `0 * infinity` to spoil the other part.
  if (d === 0) return [step(a, operator, c), step(b, operator, c)];
  if (operator === "*") {
    if (b === 0) return [step(a, "*", c), step(a, "*", d)];
    return [step(step(a, "*", c), "-", step(b, "*", d)), step(step(a, "*", d), "+", step(b, "*", c))];
  }
  if (right.some(isInfinite) && !left.some(isInfinite)) return [0 * standIn(a), 0 * standIn(b)];
  // Smith's method, which divides by the larger part of the divisor first.
  const turned = compareExact(absolute(c), absolute(d)) < 0;
  const [p, q, larger, smaller] = turned ? [b, negate(a), d, negate(c)] : [a, b, c, d];
  const ratio = step(smaller, "/", larger);
  const divisor = step(step(smaller, "*", ratio), "+", larger);
  return [step(step(step(q, "*", ratio), "+", p), "/", divisor), step(step(q, "-", step(p, "*", ratio)), "/", divisor)];
}

export function compareParts(operator: string, [a, b]: Parts, [c, d]: Parts): boolean {
  const order = compareExact(a, c);
  if (operator === "==" || operator === "!=") return (order === 0 && compareExact(b, d) === 0) === (operator === "==");
  return (order === 0 && operator.endsWith("=")) || order === (operator.startsWith("<") ? -1 : 1);
}

export function realParts(value: number | bigint): Parts {
  return [exact(value), 0];
}
