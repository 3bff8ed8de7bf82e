// C numbers as bytes, for `struct` and `array`.
import type { PyAny, Python } from "../../objects";

export interface Scalar {
  readonly kind: "signed" | "unsigned" | "float";
  readonly size: number;
}

const NATIVE_SIZES: Readonly<Record<string, number>> = { b: 1, h: 2, i: 4, l: 8, q: 8, n: 8, f: 4, d: 8 };

/** By its `struct` code. */
export function scalarOf(code: string, native: boolean): Scalar | undefined {
  if (code === "P") return native ? { kind: "unsigned", size: 8 } : undefined;
  const letter = code.toLowerCase();
  const size = !native && letter === "l" ? 4 : NATIVE_SIZES[letter];
  if (size === undefined || (!native && letter === "n") || code === "F" || code === "D") return undefined;
  return { kind: letter === "f" || letter === "d" ? "float" : code === letter ? "signed" : "unsigned", size };
}

export function rangeOf({ kind, size }: Scalar): [min: bigint, max: bigint] {
  const span = 1n << BigInt(8 * size);
  return kind === "signed" ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
}

/** Least significant byte first. */
export function encodeScalar({ size }: Scalar, value: number | bigint): Uint8Array {
  const view = new DataView(new ArrayBuffer(8));
  if (typeof value === "bigint") view.setBigUint64(0, value, true);
  else if (size === 4) view.setFloat32(0, value, true);
  else view.setFloat64(0, value, true);
  return new Uint8Array(view.buffer, 0, size);
}

export function decodeScalar(py: Python, { kind, size }: Scalar, bytes: Uint8Array): PyAny {
  const view = new DataView(new ArrayBuffer(8));
  new Uint8Array(view.buffer).set(bytes);
  if (kind === "float") return py.float(size === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true));
  const bits = view.getBigUint64(0, true);
  return py.int(kind === "signed" ? BigInt.asIntN(8 * size, bits) : bits);
}
