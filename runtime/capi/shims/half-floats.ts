// IEEE 754 binary16.
import { FLAG, POINTER, VALUE } from "../parameters";
import { leaf, type Shims, shim } from "../shim";

const SIGN = 0x8000;
const INFINITY = 0x7c00;
const QUIET_NAN = 0x7e00;
/** The steps between one power of two and the next. */
const STEPS = 1024;
const LEAST_EXPONENT = -14;

/** Undefined if a finite value rounds to infinity. */
function magnitudeBits(magnitude: number): number | undefined {
  if (Number.isNaN(magnitude)) return QUIET_NAN;
  if (magnitude === Number.POSITIVE_INFINITY) return INFINITY;
  let exponent = LEAST_EXPONENT;
  while (magnitude >= 2 ** (exponent + 1)) exponent++;
  const steps = (magnitude / 2 ** exponent) * STEPS;
  const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  const bits = (exponent - LEAST_EXPONENT) * STEPS + rounded;
  return bits < INFINITY ? bits : undefined;
}

function magnitudeOf(bits: number): number {
  if (bits >= INFINITY) return bits === INFINITY ? Number.POSITIVE_INFINITY : Number.NaN;
  const doublings = Math.max(Math.floor(bits / STEPS) - 1, 0);
  return (bits / STEPS - doublings) * 2 ** (LEAST_EXPONENT + doublings);
}

export const HALF_FLOATS: Shims = {
  PyFloat_Pack2: shim([VALUE, POINTER, FLAG], ({ py }, value, target, littleEndian) => {
    const magnitude = magnitudeBits(Math.abs(value));
    if (magnitude === undefined) throw py.error("OverflowError", "float too large to pack with e format");
    const bits = magnitude | (value < 0 || Object.is(value, -0) ? SIGN : 0);
    const bytes = Uint8Array.of(bits, bits >> 8);
    py.memory.writeBytes(target, littleEndian ? bytes : bytes.reverse());
  }),
  PyFloat_Unpack2: leaf([POINTER, FLAG], ({ py }, source, littleEndian) => {
    const bits = new DataView(py.memory.readBytes(source, 2).buffer).getUint16(0, littleEndian);
    return (bits & SIGN ? -1 : 1) * magnitudeOf(bits & ~SIGN);
  }),
};
