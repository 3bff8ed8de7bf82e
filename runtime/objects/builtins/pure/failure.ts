export type FailureType =
  "TypeError" | "ValueError" | "IndexError" | "LookupError" | "OverflowError" | "ZeroDivisionError" | "MemoryError";

/** A Python exception, described by code that has no object layer at hand. The bindings raise it for real. */
export class Failure extends Error {
  constructor(
    readonly type: FailureType,
    message: string,
  ) {
    super(message);
  }
}

export function fail(type: FailureType, message: string): never {
  throw new Failure(type, message);
}

/** The attributes of a `UnicodeEncodeError` or `UnicodeDecodeError`. */
export class CodecFailure extends Error {
  constructor(
    readonly type: "UnicodeEncodeError" | "UnicodeDecodeError",
    readonly encoding: string,
    readonly object: Uint8Array | Uint16Array | Uint32Array,
    readonly start: number,
    readonly end: number,
    readonly reason: string,
  ) {
    super(reason);
  }
}
