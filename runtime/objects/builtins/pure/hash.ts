const IMAGINARY_FACTOR = 1000003n;

export function hashComplexParts(real: bigint, imaginary: bigint): bigint {
  const hash = BigInt.asIntN(64, real + IMAGINARY_FACTOR * imaginary);
  return hash === -1n ? -2n : hash;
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
