// The descriptors under `open`, for the files that a run keeps in its memory.
import { type Task, Unsupported } from "../../machine";
import { asSize, type Method, makeException, oneArg, type PyAny, PyBytes, positional } from "../../objects";
import type { Interpreter } from "../interpreter";
import { textOf } from "./define";

/** A negative result is an `errno`, negated. */
export interface Descriptors {
  /** Takes a mode of `fopen`. */
  open(path: string, mode: string): number;
  /** Stops early after the byte `until`. */
  read(descriptor: number, length: number, until?: number): Uint8Array;
  write(descriptor: number, bytes: Uint8Array): void;
  seek(descriptor: number, offset: number, whence: number): number;
  close(descriptor: number): void;
}

export function fileFunctions({ py, options }: Interpreter): Record<string, Method> {
  const files = (): Descriptors => {
    if (!options.descriptors) throw new Unsupported("`open` is not modelled");
    return options.descriptors;
  };
  function* checked(result: number, ...path: PyAny[]): Task<PyAny> {
    if (result >= 0) return py.int(result);
    const details = py.tuple([py.int(-result), py.str(options.errorText(-result)), ...path]);
    throw py.raise(yield* makeException(py.exceptionType("OSError"), details));
  }
  return {
    file_open: positional(2, 2, (_py, _module, [path, mode]) =>
      checked(files().open(textOf(path, "path"), textOf(mode, "mode")), path),
    ),
    file_read: positional(2, 3, function* (_py, _module, [descriptor, length, until]) {
      return py.bytes(files().read(yield* asSize(descriptor), yield* asSize(length), until && (yield* asSize(until))));
    }),
    file_write: positional(2, 2, function* (_py, _module, [descriptor, data]) {
      if (!(data instanceof PyBytes)) throw py.error("TypeError", "bytes are required");
      files().write(yield* asSize(descriptor), data.bytes());
    }),
    file_seek: positional(3, 3, function* (_py, _module, [descriptor, offset, whence]) {
      return yield* checked(files().seek(yield* asSize(descriptor), yield* asSize(offset), yield* asSize(whence)));
    }),
    file_close: oneArg(function* (_py, _module, descriptor) {
      files().close(yield* asSize(descriptor));
    }),
  };
}
