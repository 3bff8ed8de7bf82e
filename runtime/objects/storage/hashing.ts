// Numbers hash exactly as in CPython. Strings and bytes need not, since CPython's hashes of them change with each process.

const MODULUS = (1n << 61n) - 1n;
const INFINITY_HASH = 314159n;

/** -1 means an error to C, so no hash has that value. */
export function validHash(hash: bigint): bigint {
  return hash === -1n ? -2n : hash;
}

export function hashInt(value: bigint): bigint {
  return validHash(value % MODULUS);
}

/** NaN hashes to 0 here; from Python 3.10 the caller should hash its address instead. */
export function hashFloat(value: number): bigint {
  if (Number.isNaN(value)) return 0n;
  if (!Number.isFinite(value)) return value > 0 ? INFINITY_HASH : -INFINITY_HASH;
  let scaled = value;
  let halvings = 0;
  for (; !Number.isInteger(scaled); halvings++) scaled *= 2;
  // Dividing by 2 is multiplying by 2^60, because 2^61 is 1 in this modulus.
  return hashInt(BigInt(scaled) << BigInt((61 - (halvings % 61)) % 61));
}

export function hashAddress(address: number): bigint {
  const bits = BigInt.asUintN(64, BigInt(address));
  return validHash(BigInt.asIntN(64, (bits >> 4n) | (bits << 60n)));
}

/** Two rounds of FNV-1a, one for each half. */
export function hashUnits(units: ArrayLike<number>): bigint {
  if (units.length === 0) return 0n;
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let i = 0; i < units.length; i++) {
    low = Math.imul(low ^ (units[i] ?? 0), 0x01000193);
    high = Math.imul(high ^ (low >>> 13), 0x01000193);
  }
  return validHash((BigInt(high) << 32n) | BigInt(low >>> 0));
}

const PRIME_1 = 11400714785074694791n;
const PRIME_2 = 14029467366897019727n;
const PRIME_5 = 2870177450012600261n;

/** The xxHash variant that tuples use, from the hashes of the items. */
export function hashTuple(hashes: readonly bigint[]): bigint {
  let state = PRIME_5;
  for (const hash of hashes) {
    state = BigInt.asUintN(64, state + hash * PRIME_2);
    state = BigInt.asUintN(64, ((state << 31n) | (state >> 33n)) * PRIME_1);
  }
  const hash = BigInt.asIntN(64, state + (BigInt(hashes.length) ^ PRIME_5 ^ 3527539n));
  return hash === -1n ? 1546275796n : hash;
}
