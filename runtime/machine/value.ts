/** A pointer's 64 bits as a signed number: the allocation's id, then `OFFSET_BITS` of offset. Null is 0. */
export type Address = number;

/** 28 bits of offset leave 25 for ids in a number's 53, so host code needs no bigint for pointers. */
export const OFFSET_BITS = 28;

/**
 * A C value as host code sees it. Pointers, floats and integers of up to 32 bits are numbers; 64-bit integers are
 * bigints, and so are the bits of a `long double` or a complex number.
 * A struct with one scalar member, such as `HPy`, is that scalar; any other is its bytes.
 * The machine converts what it is given to the type that the C code declared, so a number will do for any integer.
 */
export type CValue = number | bigint | Uint8Array;
