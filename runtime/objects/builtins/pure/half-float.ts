// IEEE 754 binary16.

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

/** Undefined if a finite value is too large. */
export function encodeHalf(value: number): number | undefined {
  const magnitude = magnitudeBits(Math.abs(value));
  return magnitude === undefined ? undefined : magnitude | (value < 0 || Object.is(value, -0) ? SIGN : 0);
}

export function decodeHalf(bits: number): number {
  return (bits & SIGN ? -1 : 1) * magnitudeOf(bits & ~SIGN);
}
