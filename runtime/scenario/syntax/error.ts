import type { Range } from "./ast";

export type SyntaxErrorClass = "SyntaxError" | "IndentationError" | "TabError";

/** Source that CPython would refuse too. */
export class PythonSyntaxError extends Error {
  constructor(
    message: string,
    readonly range: Range,
    readonly className: SyntaxErrorClass = "SyntaxError",
  ) {
    super(message);
  }
}
