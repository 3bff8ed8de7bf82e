import type { PyException } from "./kinds";
import type { Bound } from "./references";

/** A value, or the Python exception that was raised instead. */
export type PyResult<T> = Ok<T> | Raised;

export interface Ok<T> {
  readonly ok: true;
  readonly value: T;
  unwrap(): T;
}

export interface Raised {
  readonly ok: false;
  readonly error: Bound<PyException>;
  /** Throws a `PythonError`. */
  unwrap(): never;
}

/** What `unwrap` throws. It holds only text, so it may outlive the attachment. */
export class PythonError extends Error {
  override readonly name = "PythonError";

  constructor(
    readonly type: string,
    message: string,
  ) {
    super(message);
  }
}
