import { bitLength } from "../../../c/exact";
import { fail } from "./failure";
import { integerRatio, libraryPower } from "./float";
import { formatDouble } from "./float-text";
import { ratioToFloat } from "./integer";
import { parseDouble, trimSpaces, UNSIGNED_FLOAT, withoutUnderscores } from "./number-text";

export interface Complex {
  readonly real: number;
  readonly imag: number;
}

const ONE: Complex = { real: 1, imag: 0 };

export function complexProduct(a: Complex, b: Complex): Complex {
  return { real: a.real * b.real - a.imag * b.imag, imag: a.real * b.imag + a.imag * b.real };
}

/** Smith's method, which avoids overflow on the way. Undefined for a zero divisor. */
export function complexQuotient(a: Complex, b: Complex): Complex | undefined {
  if (b.real === 0 && b.imag === 0) return undefined;
  if (Math.abs(b.real) >= Math.abs(b.imag)) {
    const ratio = b.imag / b.real;
    const scale = b.real + b.imag * ratio;
    return { real: (a.real + a.imag * ratio) / scale, imag: (a.imag - a.real * ratio) / scale };
  }
  const ratio = b.real / b.imag;
  const scale = b.real * ratio + b.imag;
  return { real: (a.real * ratio + a.imag) / scale, imag: (a.imag * ratio - a.real) / scale };
}

/** Correctly rounded, as the C library's nearly always is and `Math.hypot` often is not. */
function hypotenuse(x: number, y: number): number {
  if (!Number.isFinite(x) || !Number.isFinite(y) || x === 0 || y === 0) return Math.hypot(x, y);
  const [[a, b], [c, d]] = [integerRatio(x), integerRatio(y)];
  const square = ((a * d) ** 2n + (c * b) ** 2n) << 256n;
  let root = 1n << BigInt((bitLength(square) >> 1) + 1);
  while (root * root > square) root = (root + square / root) >> 1n;
  return ratioToFloat(root, (b * d) << 128n);
}

export function complexMagnitude({ real, imag }: Complex): number {
  const result = hypotenuse(real, imag);
  if (result === Infinity && Number.isFinite(real) && Number.isFinite(imag)) {
    fail("OverflowError", "absolute value too large");
  }
  return result;
}

function wholePower(base: Complex, exponent: number): Complex | undefined {
  let result = ONE;
  for (let rest = Math.abs(exponent), factor = base; rest > 0; rest >>= 1, factor = complexProduct(factor, factor)) {
    if (rest & 1) result = complexProduct(result, factor);
  }
  return exponent > 0 ? result : complexQuotient(ONE, result);
}

function polarPower(base: Complex, exponent: Complex): Complex | undefined {
  if (base.real === 0 && base.imag === 0) {
    return exponent.imag !== 0 || exponent.real < 0 ? undefined : { real: 0, imag: 0 };
  }
  const radius = hypotenuse(base.real, base.imag);
  const angle = Math.atan2(base.imag, base.real);
  let length = libraryPower(radius, exponent.real);
  let phase = angle * exponent.real;
  if (exponent.imag !== 0) {
    length /= Math.exp(angle * exponent.imag);
    phase += exponent.imag * Math.log(radius);
  }
  return { real: length * Math.cos(phase), imag: length * Math.sin(phase) };
}

export function complexPower(base: Complex, exponent: Complex): Complex {
  const whole = exponent.imag === 0 && Number.isInteger(exponent.real) && Math.abs(exponent.real) <= 100;
  const result = whole ? wholePower(base, exponent.real) : polarPower(base, exponent);
  if (!result) fail("ZeroDivisionError", "0.0 to a negative or complex power");
  if (Math.abs(result.real) === Infinity || Math.abs(result.imag) === Infinity) {
    fail("OverflowError", "complex exponentiation");
  }
  return result;
}

export function reprComplex({ real, imag }: Complex): string {
  const part = (value: number): string => formatDouble(value, { type: "r", precision: 0 });
  if (Object.is(real, 0)) return `${part(imag)}j`;
  return `(${part(real)}${part(imag).replace(/^(?!-)/, "+")}j)`;
}

const COMPLEX = new RegExp(`^(?:([+-]?${UNSIGNED_FLOAT})(?=[+-]|$))?(?:([+-]?${UNSIGNED_FLOAT}?)j)?$`, "i");

/** Undefined when an underscore is misplaced, which has a message of its own. */
export function parseComplex(source: string): Complex | undefined {
  const text = withoutUnderscores(trimSpaces(source));
  if (text === undefined) return undefined;
  const [, real, imag] = COMPLEX.exec(trimSpaces(text.replace(/^\((.*)\)$/s, "$1"))) ?? [];
  if (real === undefined && imag === undefined) fail("ValueError", "complex() arg is a malformed string");
  return { real: parseDouble(real ?? "0") ?? 0, imag: parseDouble(imag ?? "0") ?? Number(`${imag}1`) };
}
