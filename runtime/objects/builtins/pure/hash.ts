import { decompose } from "./float";
import { absolute } from "./integer";

const MODULUS = (1n << 61n) - 1n;
const INFINITY_HASH = 314159n;
const IMAGINARY_FACTOR = 1000003n;

/** -1 means an error in C, so no object hashes to it. */
const avoidError = (hash: bigint): bigint => (hash === -1n ? -2n : hash);

export function hashInteger(value: bigint): bigint {
  return avoidError(value % MODULUS);
}

/** A NaN hashes by identity from 3.10 on, which is the caller's business. */
export function hashFloat(value: number): bigint {
  if (Number.isNaN(value)) return 0n;
  if (!Number.isFinite(value)) return value > 0 ? INFINITY_HASH : -INFINITY_HASH;
  const { mantissa, exponent } = decompose(value);
  const magnitude = (absolute(mantissa) << BigInt(((exponent % 61) + 61) % 61)) % MODULUS;
  return avoidError(value < 0 ? -magnitude : magnitude);
}

export function hashComplexParts(real: bigint, imaginary: bigint): bigint {
  return avoidError(BigInt.asIntN(64, real + IMAGINARY_FACTOR * imaginary));
}

/** The hash of a frozenset, from those of its elements in any order. */
export function hashUnordered(hashes: readonly bigint[]): bigint {
  let mixed = BigInt(hashes.length + 1) * 1927868237n;
  for (const hash of hashes) mixed ^= (hash ^ 89869747n ^ (hash << 16n)) * 3644798167n;
  mixed = BigInt.asUintN(64, mixed);
  mixed ^= (mixed >> 11n) ^ (mixed >> 25n);
  const result = BigInt.asIntN(64, mixed * 69069n + 907133923n);
  return result === -1n ? 590923713n : result;
}
